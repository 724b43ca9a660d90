#include "firmware/app/tasks.h"

#include "firmware/chip/cpu.h"
#include "firmware/chip/memory.h"
#include "firmware/drivers/watchdog.h"

enum {
    PATIENCE_MS = 4 * FRL_ALIVE_MS, /* also far more than the four ECDH of a job */
    FEED_MS = 50,
};

_Static_assert(FRL_TASK_COUNT == configMAX_PRIORITIES, "one priority for each task");

static StackType_t idle_stack[configMINIMAL_STACK_SIZE] FRL_SECTION("stacks");
static StackType_t console_stack[288] FRL_SECTION("stacks");
static StackType_t service_stack[1792] FRL_SECTION("stacks");
static StackType_t forwarding_stack[768] FRL_SECTION("stacks");

static const struct {
    const char *name;
    StackType_t *stack;
    size_t stack_size;
} plans[FRL_TASK_COUNT] = {
    [FRL_TASK_IDLE] = {"idle", idle_stack, sizeof idle_stack},
    [FRL_TASK_CONSOLE] = {"console", console_stack, sizeof console_stack},
    [FRL_TASK_SERVICE] = {"service", service_stack, sizeof service_stack},
    [FRL_TASK_FORWARDING] = {"forwarding", forwarding_stack, sizeof forwarding_stack},
};

static struct {
    StaticTask_t control;
    TaskHandle_t volatile handle;
    volatile uint32_t silent_ms;
} tasks[FRL_TASK_COUNT];

void frl_task_start(frl_task task, void (*run)(void *unused))
{
    (void)xTaskCreateStatic(run, plans[task].name, plans[task].stack_size / sizeof(StackType_t),
                            NULL, task, plans[task].stack, &tasks[task].control);
}

void frl_task_alive(frl_task task)
{
    tasks[task].silent_ms = 0;
    tasks[task].handle = xTaskGetCurrentTaskHandle();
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

bool frl_task_stack(frl_task task, frl_stack_use *use)
{
    TaskHandle_t handle = task == FRL_TASK_IDLE ? xTaskGetIdleTaskHandle() : tasks[task].handle;
    if (handle == NULL) {
        return false;
    }
    use->name = plans[task].name;
    use->size = plans[task].stack_size;
    use->used = use->size - uxTaskGetStackHighWaterMark(handle) * sizeof(StackType_t);
    return true;
}

/* A tick counts against every task that could have run in it. */
void vApplicationTickHook(void)
{
    static uint32_t ticks;
    static bool hung;
    for (size_t task = uxTaskPriorityGetFromISR(NULL); task < FRL_TASK_COUNT && !hung; task++) {
        if (tasks[task].handle != NULL && ++tasks[task].silent_ms > PATIENCE_MS) {
            hung = true;
            frl_fault_note("the %s task hangs", plans[task].name);
        }
    }
    if (!hung && ticks++ % FEED_MS == 0) {
        frl_watchdog_feed();
    }
}

void vApplicationIdleHook(void)
{
    __DSB();
    __WFI();
}

void vApplicationStackOverflowHook(TaskHandle_t task, char *name)
{
    (void)task;
    frl_fatal("the stack of the %s task has overflowed", name);
}

void vApplicationGetIdleTaskMemory(StaticTask_t **control, StackType_t **stack,
                                   configSTACK_DEPTH_TYPE *words)
{
    *control = &tasks[FRL_TASK_IDLE].control;
    *stack = idle_stack;
    *words = configMINIMAL_STACK_SIZE;
}
