#include "firmware/app/forwarding.h"

#include "firmware/app/ahead.h"
#include "firmware/app/tasks.h"
#include "firmware/drivers/ethernet.h"
#include "firmware/drivers/ksz8851.h"
#include "firmware/drivers/print.h"
#include "firmware/drivers/rng.h"
#include "firmware/drivers/timer.h"
#include "gateway/ip/inbox.h"
#include "gateway/take_over.h"

#include <stdatomic.h>

enum {
    /* What one direction of a port may move before the others have their turn, give or take a
     * frame. Time goes by bytes, so an urgent frame waits for about one long frame of each. */
    TURN_BYTES = 1024,
    OVERLOAD_MS = 20,
};

static const frl_port_driver *const drivers[] = {
    [FRL_PLANT] = &frl_plant_port,
    [FRL_NETWORK] = &frl_network_port,
};

static frl_gateway *gateway;
static bool plant_follows_network;
static frl_time now; /* as of the start of this round */
static frl_time next_poll;

static bool started;

/* What the service task reads. */
static atomic_bool has_job;
static atomic_bool lacks_generator;
static _Atomic(frl_port_link) links[FRL_NETWORK + 1];

/* An errand and the task that waits for it. */
typedef struct {
    frl_task task;
    _Atomic(frl_errand *) errand;
    void *argument;
    bool between_frames;
} visitor;

static visitor service = {.task = FRL_TASK_SERVICE};
static visitor console = {.task = FRL_TASK_CONSOLE};

static struct {
    const uint8_t *data;
    atomic_size_t size; /* the frame is lent until this is 0 */
} own_frame;

void frl_port_received(frl_port port, const uint8_t *frame, size_t size)
{
    if (port == FRL_PLANT || !frl_inbox_wants(frame, size)) {
        frl_gateway_receive(gateway, port, frame, size, now);
    } else if (frl_inbox_put(frame, size)) {
        frl_task_wake(FRL_TASK_SERVICE);
    } else {
        frl_port_lost(FRL_DROP_QUEUE_FULL, 1);
    }
}

void frl_port_lost(frl_drop reason, uint32_t frames)
{
    if (started) {
        frl_gateway_count_drops(gateway, reason, frames);
    }
}

void frl_port_wake(void)
{
    frl_task_wake_from_interrupt(FRL_TASK_FORWARDING);
}

/* Sends the port's frames of at least that priority. False if it could do nothing. */
static bool transmit(frl_port port, frl_priority least)
{
    size_t moved = 0;
    while (moved < TURN_BYTES) {
        frl_priority priority = frl_gateway_pending(gateway, port);
        uint8_t *frame = priority >= least ? drivers[port]->claim(priority) : NULL;
        if (frame == NULL) {
            break;
        }
        size_t size = frl_gateway_transmit(gateway, port, frame, now);
        if (size > 0) {
            drivers[port]->send(size);
        }
        moved += size > FRL_FRAME_PADDED ? size : FRL_FRAME_PADDED;
    }
    return moved > 0;
}

/* Frames of at least that priority leave the opposite port before the next one is looked at. */
static bool receive(frl_port port, frl_port opposite, frl_priority at_once)
{
    size_t moved = 0;
    while (moved < TURN_BYTES) {
        size_t size = drivers[port]->receive();
        if (size == 0) {
            break;
        }
        moved += size;
        (void)transmit(opposite, at_once);
    }
    return moved > 0;
}

static bool transmit_own_frame(void)
{
    if (own_frame.size == 0 || frl_gateway_pending(gateway, FRL_NETWORK) != FRL_NOTHING) {
        return false;
    }
    uint8_t *frame = frl_network_port.claim(FRL_BULK);
    if (frame != NULL) {
        memcpy(frame, own_frame.data, own_frame.size);
        frl_network_port.send(atomic_exchange(&own_frame.size, 0));
        frl_task_wake(FRL_TASK_SERVICE);
    }
    return frame != NULL;
}

/* The network port sends faster than SPI receives, so bulk need not queue for it. The other way,
 * bulk waits for its turn, so that the urgent frames behind it in the ring are found. */
static bool move_frames(void)
{
    bool moved = receive(FRL_PLANT, FRL_NETWORK, FRL_BULK);
    moved |= transmit(FRL_NETWORK, FRL_BULK);
    moved |= receive(FRL_NETWORK, FRL_PLANT, FRL_URGENT);
    moved |= transmit(FRL_PLANT, FRL_BULK);
    moved |= transmit_own_frame();
    return moved;
}

static void poll(void)
{
    next_poll = now + FRL_PORT_POLL_MS * FRL_MILLISECOND;
    frl_task_alive(FRL_TASK_FORWARDING);
    links[FRL_NETWORK] = frl_network_port.poll();
    frl_ksz8851_allow_link(links[FRL_NETWORK] != FRL_LINK_DOWN || !plant_follows_network);
    links[FRL_PLANT] = frl_plant_port.poll();
    const char *failure = frl_rng_poll();
    if (failure != NULL && !lacks_generator) {
        lacks_generator = frl_print("error: the random number generator has failed: %s", failure);
    }
}

static void receive_visitor(visitor *waiting)
{
    frl_errand *errand = waiting->errand;
    if (errand != NULL && (!waiting->between_frames || frl_take_over_possible(gateway))) {
        errand(gateway, now, waiting->argument);
        waiting->errand = NULL;
        frl_task_wake(waiting->task);
    }
}

/* Does all but move frames, and returns when it must be called again. */
static frl_time keep_house(void)
{
    if (now >= next_poll) {
        poll();
    }
    receive_visitor(&service);
    receive_visitor(&console);
    const frl_time due = frl_gateway_tick(gateway, now);
    if (frl_keying_has_work(gateway, now) != has_job) {
        has_job = !has_job;
        frl_task_wake(FRL_TASK_SERVICE);
    }
    return frl_earlier(due, next_poll);
}

/* Returns when there is nothing to do until the time that it gives. */
static frl_time work(void)
{
    now = frl_timer_now();
    frl_time busy_since = now;
    (void)move_frames(); /* most often, a frame is what woke the task */
    for (;;) {
        frl_time due = keep_house();
        if (!move_frames() && !frl_ahead_work() && due > now) {
            return due;
        }
        now = frl_timer_now();
        /* Frames come faster than they can be handled, so some are lost anyway. Without a share of
         * the time, a storm would keep the gateway from ever getting keys. */
        if (now - busy_since > OVERLOAD_MS * FRL_MILLISECOND && has_job) {
            vTaskDelay(1);
            now = busy_since = frl_timer_now();
        }
    }
}

static void forwarding_task(void *unused)
{
    (void)unused;
    frl_timer_start();
    for (;;) {
        frl_time due = work();
        uint32_t microseconds = (uint32_t)(due - now);
        frl_task_sleep((microseconds + 999) / 1000);
    }
}

void frl_forwarding_use(frl_gateway *loaded, bool follow_link)
{
    gateway = loaded;
    plant_follows_network = follow_link;
}

void frl_forwarding_start(void)
{
    started = true;
    frl_task_start(FRL_TASK_FORWARDING, forwarding_task);
}

static void await(frl_task task)
{
    frl_task_alive(task);
    frl_task_sleep(FRL_ALIVE_MS);
}

static void visit(visitor *self, frl_errand *errand, void *argument, bool between_frames)
{
    if (!started) {
        errand(gateway, 0, argument);
        return;
    }
    self->argument = argument;
    self->between_frames = between_frames;
    self->errand = errand;
    frl_task_wake(FRL_TASK_FORWARDING);
    while (self->errand != NULL) {
        await(self->task);
    }
}

void frl_forwarding_visit(frl_errand *errand, void *argument)
{
    visit(&service, errand, argument, false);
}

void frl_forwarding_visit_between_frames(frl_errand *errand, void *argument)
{
    visit(&service, errand, argument, true);
}

bool frl_forwarding_ask(frl_errand *errand, void *argument)
{
    if (started) {
        visit(&console, errand, argument, false);
    }
    return started;
}

void frl_forwarding_send(void *unused, frl_span frame)
{
    (void)unused;
    own_frame.data = frame.data;
    own_frame.size = frame.size;
    frl_task_wake(FRL_TASK_FORWARDING);
    while (own_frame.size != 0) {
        await(FRL_TASK_SERVICE);
    }
}

bool frl_forwarding_has_job(void)
{
    return has_job;
}

frl_port_link frl_forwarding_link(frl_port port)
{
    return links[port];
}

bool frl_forwarding_lacks_generator(void)
{
    return lacks_generator;
}
