#include "gateway/linux/forwarder.h"

#include "gateway/linux/thread.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <time.h>

#define ERRAND_RETRY FRL_MILLISECOND

/* A ring is first in, first out, so bulk must not pile up in one that holds cyclic frames. Plant
 * frames cost next to nothing to take in, and their ring is emptied into the engine's queues on
 * every turn. A network frame must be decrypted before its class is known, so those are parted by
 * the priority in their outer tag, as a switch would. */
static const struct {
    frl_port port;
    ring_share share;
    size_t slots;
    size_t turn;
} ring_plan[RINGS] = {
    {FRL_PLANT, RING_ALL, 4096, 256},
    {FRL_NETWORK, RING_HIGH, 2048, 32},
    {FRL_NETWORK, RING_LOW, 4096, 4},
};

enum {
    WATCH_WAKE = RINGS,
    WATCH_KEEPER,
    WATCH_SUPERVISOR,
    WATCH_LANES,
    WATCHES = WATCH_LANES + 2 * PORTS,
};

/* The clock that counts a suspend, so that no frame from before one seems fresh. */
frl_time forwarder_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (frl_time)now.tv_sec * FRL_SECOND + (frl_time)now.tv_nsec / 1000;
}

bool forwarder_open(forwarder *f, const int interface_indexes[PORTS], int keeper, int supervisor)
{
    f->keeper = keeper;
    f->supervisor = supervisor;
    f->wake = eventfd(0, EFD_NONBLOCK);
    f->mail = eventfd(0, EFD_NONBLOCK);
    bool open = f->wake >= 0 && f->mail >= 0 && sem_init(&f->errand_done, 0, 0) == 0;
    for (size_t i = 0; open && i < RINGS; i++) {
        const frl_port port = ring_plan[i].port;
        open = ring_open(&f->rings[i], interface_indexes[port], port, ring_plan[i].share,
                         ring_plan[i].slots);
    }
    for (frl_port port = FRL_PLANT; open && port <= FRL_NETWORK; port++) {
        open = sender_open(&f->senders[port], interface_indexes[port], port);
    }
    return open;
}

void forwarder_ask(forwarder *f, forwarder_errand *errand, void *context)
{
    f->errand_context = context;
    atomic_store(&f->errand, errand);
    eventfd_write(f->wake, 1);
    thread_wait(&f->errand_done);
}

/* False if one has to wait. */
static bool run_errand(forwarder *f, frl_time now)
{
    forwarder_errand *errand = atomic_load(&f->errand);
    if (!errand) {
        return true;
    }
    if (!errand(f, f->errand_context, now)) {
        return false;
    }
    atomic_store(&f->errand, NULL);
    sem_post(&f->errand_done);
    return true;
}

/* Returns when there is next work that no descriptor will announce. */
static frl_time take_turn(forwarder *f)
{
    const frl_time now = forwarder_clock();
    if (f->gateway) {
        jobs_collect(&f->jobs, f->gateway, now);
    }
    const bool errand_waits = !run_errand(f, now);
    frl_gateway *gateway = f->gateway;
    if (!gateway) {
        return FRL_NEVER;
    }
    bool has_mail = false;
    for (size_t i = 0; i < RINGS; i++) {
        has_mail |= ring_read(&f->rings[i], gateway, ring_plan[i].turn, now);
    }
    frl_gateway_tick(gateway, now);
    frl_time next = errand_waits ? now + ERRAND_RETRY : FRL_NEVER;
    for (size_t i = 0; i < PORTS; i++) {
        next = frl_earlier(next, sender_run(&f->senders[i], gateway, now));
    }
    if (has_mail) {
        eventfd_write(f->mail, 1);
    }
    if (!errand_waits) {
        jobs_offer(&f->jobs, gateway, now);
    }
    return frl_earlier(next, frl_gateway_tick(gateway, now));
}

/* False if the keeper wants a stop, or has died. */
static bool hear_keeper(forwarder *f)
{
    link_message message;
    if (recv(f->keeper, &message, sizeof message, 0) != sizeof message) {
        return false;
    }
    for (size_t i = 0; i < PORTS; i++) {
        f->senders[i].link_up = message.links[i].running;
        atomic_store(&f->links[i], message.links[i]);
    }
    return true;
}

static struct pollfd watch_lane(const send_lane *lane)
{
    return (struct pollfd){.fd = lane->awaits_room ? lane->fd : -1, .events = POLLOUT};
}

/* False if it is time to stop. */
static bool wait_until(forwarder *f, frl_time time)
{
    struct pollfd fds[WATCHES] = {
        [WATCH_WAKE] = {.fd = f->wake, .events = POLLIN},
        [WATCH_KEEPER] = {.fd = f->keeper, .events = POLLIN},
        [WATCH_SUPERVISOR] = {.fd = f->supervisor, .events = POLLRDHUP},
    };
    for (size_t i = 0; i < RINGS; i++) {
        fds[i] = (struct pollfd){.fd = f->gateway ? f->rings[i].fd : -1, .events = POLLIN};
    }
    for (size_t i = 0; i < PORTS; i++) {
        fds[WATCH_LANES + 2 * i] = watch_lane(&f->senders[i].urgent);
        fds[WATCH_LANES + 2 * i + 1] = watch_lane(&f->senders[i].bulk);
    }
    const frl_time now = forwarder_clock();
    const frl_time span = time > now ? frl_earlier(time - now, FRL_SECOND) : 0;
    const struct timespec timeout = {(time_t)(span / FRL_SECOND), (long)(span % FRL_SECOND) * 1000};
    ppoll(fds, WATCHES, &timeout, NULL);

    for (size_t i = 0; i < RINGS; i++) {
        if (fds[i].revents & POLLERR) {
            ring_clear_error(&f->rings[i]);
        }
    }
    if (fds[WATCH_WAKE].revents) {
        eventfd_t count;
        eventfd_read(f->wake, &count);
    }
    return !fds[WATCH_SUPERVISOR].revents && (!fds[WATCH_KEEPER].revents || hear_keeper(f));
}

void forwarder_run(forwarder *f)
{
    while (wait_until(f, take_turn(f))) {
    }
}
