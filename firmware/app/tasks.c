#include "firmware/app/tasks.h"

#include "firmware/chip/cpu.h"
#include "firmware/chip/stacks.h"
#include "firmware/chip/watchdog.h"
#include "firmware/drivers/fatal.h"

enum {
    HUNG_AFTER_MS = 4 * FRL_ALIVE_MS, /* also far more than the four ECDH of a job */
    FEED_MS = 50,
    CLOSE_HUNG_AFTER_MS = 30,
    CLOSE_WATCHDOG_MS = 40,
};

/* The watchdog's clock may be 8% slow. */
_Static_assert(CLOSE_HUNG_AFTER_MS + CLOSE_WATCHDOG_MS * 11 / 10 < FRL_CLOSE_WATCH_MS, "too late");

_Static_assert(FRL_TASK_COUNT == configMAX_PRIORITIES, "one priority for each task");

static const frl_stack *const stacks[FRL_TASK_COUNT] = {
    [FRL_TASK_IDLE] = &frl_stacks[FRL_STACK_IDLE],
    [FRL_TASK_CONSOLE] = &frl_stacks[FRL_STACK_CONSOLE],
    [FRL_TASK_SERVICE] = &frl_stacks[FRL_STACK_SERVICE],
    [FRL_TASK_FORWARDING] = &frl_stacks[FRL_STACK_FORWARDING],
};

static struct {
    StaticTask_t control;
    TaskHandle_t volatile handle;
    volatile uint32_t silent_ms;
} tasks[FRL_TASK_COUNT];

static TaskHandle_t volatile giving_way;
static volatile bool watching_closely;

void frl_task_start(frl_task task, void (*run)(void *unused))
{
    (void)xTaskCreateStatic(run, stacks[task]->name,
                            frl_stack_size(stacks[task]) / sizeof(StackType_t), NULL, task,
                            stacks[task]->bottom, &tasks[task].control);
}

void frl_task_alive(frl_task task)
{
    tasks[task].silent_ms = 0;
    tasks[task].handle = xTaskGetCurrentTaskHandle();
}

void frl_tasks_watch_closely(bool on)
{
    watching_closely = on;
}

/* A task that has not begun needs no waking: it looks for work before it first sleeps. */
void frl_task_wake(frl_task task)
{
    if (tasks[task].handle != NULL) {
        xTaskNotifyGive(tasks[task].handle);
    }
}

void frl_task_wake_from_interrupt(frl_task task)
{
    if (tasks[task].handle != NULL) {
        BaseType_t outranks = pdFALSE;
        vTaskNotifyGiveFromISR(tasks[task].handle, &outranks);
        portYIELD_FROM_ISR(outranks);
    }
}

void frl_task_give_way(void)
{
    giving_way = xTaskGetCurrentTaskHandle();
    vTaskDelay(1);
    giving_way = NULL;
}

bool frl_task_stack(frl_task task, frl_stack_use *use)
{
    TaskHandle_t handle = task == FRL_TASK_IDLE ? xTaskGetIdleTaskHandle() : tasks[task].handle;
    if (handle == NULL) {
        return false;
    }
    use->name = stacks[task]->name;
    use->size = frl_stack_size(stacks[task]);
    use->used = use->size - uxTaskGetStackHighWaterMark(handle) * sizeof(StackType_t);
    return true;
}

/* A frame may be waiting behind the tick, and asking the kernel takes five times as long. */
static size_t running_task(void)
{
    TaskHandle_t running = xTaskGetCurrentTaskHandle();
    size_t task = FRL_TASK_COUNT - 1;
    while (task > 0 && tasks[task].handle != running) {
        task--;
    }
    return task;
}

/* Feeds the watchdog unless a task hangs. A tick counts as silence of the running task and of
 * those above it, since any of them could have reported progress. */
void vApplicationTickHook(void)
{
    static uint32_t ticks;
    static bool hung;
    static bool closely;
    for (size_t task = running_task(); task < FRL_TASK_COUNT && !hung; task++) {
        const bool strict = closely && task == FRL_TASK_FORWARDING;
        if (tasks[task].handle != NULL &&
            ++tasks[task].silent_ms > (strict ? CLOSE_HUNG_AFTER_MS : HUNG_AFTER_MS)) {
            hung = true;
            frl_fault_note("the %s task hangs", stacks[task]->name);
        }
    }
    if (hung) {
        return;
    }
    if (closely != watching_closely) {
        closely = !closely;
        frl_watchdog_set(closely ? CLOSE_WATCHDOG_MS : FRL_WATCHDOG_MS);
        ticks = 0; /* the next tick feeds it, when the new time has reached it */
    } else if (ticks++ % FEED_MS == 0 || closely) {
        frl_watchdog_feed();
    }
}

void vApplicationIdleHook(void)
{
    TaskHandle_t waiting = giving_way;
    if (waiting != NULL) {
        (void)xTaskAbortDelay(waiting);
        return;
    }
    __DSB();
    __WFI();
}

void vApplicationGetIdleTaskMemory(StaticTask_t **control, StackType_t **stack,
                                   configSTACK_DEPTH_TYPE *words)
{
    *control = &tasks[FRL_TASK_IDLE].control;
    *stack = stacks[FRL_TASK_IDLE]->bottom;
    *words = frl_stack_size(stacks[FRL_TASK_IDLE]) / sizeof(StackType_t);
}
