#include "gateway/linux/control/control.h"

#include "gateway/ip/ip.h"
#include "gateway/linux/control/store.h"
#include "gateway/linux/control/stream.h"
#include "gateway/linux/forwarding/thread.h"
#include "gateway/linux/log.h"
#include "gateway/manage/monitor/changes.h"
#include "gateway/manage/text.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define POLL_INTERVAL (100 * FRL_MILLISECOND)

enum {
    REQUEST_HEAD_SIZE = 5,
    FRAMES_PER_TURN = 16,
};

static int supervisor_of(const control *c)
{
    return c->host.forwarder->supervisor;
}

static bool serve_configure(control *c, size_t size, frl_writer *answer)
{
    vault sectors = store_make();
    if (size > STORE_SECTOR_SIZE || !sectors.bytes ||
        !stream_receive(supervisor_of(c), sectors.bytes, size)) {
        return false;
    }
    frl_manager *manager = &c->host.manager;
    const frl_flash flash = store_flash(&sectors, &c->store);
    frl_slots slots;
    frl_slots_open(&slots, &flash);
    const frl_config before = manager->config;
    const char *refusal = frl_manager_start(manager, &slots);
    if (refusal) {
        frl_put_text(answer, refusal);
        vault_destroy(&sectors);
        return true;
    }
    if (c->sectors.bytes) {
        frl_manager_log(manager, FRL_EVENT_RELOADED, NULL, NULL, 0);
        frl_changes_log(manager, &before, "the file");
    }
    vault_destroy(&c->sectors);
    c->sectors = sectors;
    return true;
}

static bool serve_management(control *c, size_t size, frl_writer *answer)
{
    const frl_caller owner = {"the local socket", FRL_ROLE_ADMIN, c->host.manager.generation};
    uint8_t request[FRL_REQUEST_MAX];
    if (!c->sectors.bytes || size > sizeof request ||
        !stream_receive(supervisor_of(c), request, size)) {
        return false;
    }
    c->host.count_losses = true;
    (void)frl_request_serve(&c->host.manager, &owner, (frl_span){request, size}, answer);
    return true;
}

static bool serve_log(const control *c, size_t size)
{
    uint8_t line[LOG_LINE_MAX];
    if (size > sizeof line || !stream_receive(supervisor_of(c), line, size)) {
        return false;
    }
    log_event("%.*s", (int)size, (const char *)line);
    return true;
}

static bool serve_sizes(const control *c, size_t size, frl_writer *answer)
{
    size_t ring_bytes = 0;
    for (size_t i = 0; i < RINGS; i++) {
        ring_bytes += c->host.forwarder->rings[i].count * RING_SLOT_SIZE;
    }
    frl_put_uint(answer, (uint32_t)c->host.instance.memory.size, 4);
    frl_put_uint(answer, (uint32_t)ring_bytes, 4);
    return size == 0;
}

static bool serve(control *c)
{
    uint8_t head[REQUEST_HEAD_SIZE];
    if (!stream_receive(supervisor_of(c), head, sizeof head)) {
        return false;
    }
    frl_reader reader = frl_read(head, sizeof head);
    const uint32_t letter = frl_take_uint(&reader, 1);
    const size_t size = frl_take_uint(&reader, 4);
    uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer answer = frl_write(bytes, sizeof bytes);
    const bool served = (letter == 'C' && serve_configure(c, size, &answer)) ||
                        (letter == 'L' && serve_log(c, size)) ||
                        (letter == 'M' && serve_management(c, size, &answer)) ||
                        (letter == 'S' && serve_sizes(c, size, &answer));
    return served && stream_send(supervisor_of(c), (frl_span){bytes, answer.used});
}

static void look(control *c)
{
    c->host.count_losses = true;
    host_tell_time(&c->host);
    frl_manager_poll(&c->host.manager, c->host.manager.now);
    frl_ip_poll();
    const int error = atomic_load(&c->host.instance.key_log_error);
    if (error && !c->key_log_failed) {
        c->key_log_failed = true;
        log_warning("cannot write the key log: %s", strerror(error));
    }
}

/* False if more are waiting. */
static bool receive_frames(void)
{
    size_t count = 0;
    while (count < FRAMES_PER_TURN && frl_ip_receive()) {
        count++;
    }
    return count < FRAMES_PER_TURN;
}

static void run(void *context)
{
    control *c = context;
    frl_manager *manager = &c->host.manager;
    frl_time look_at = 0;
    uint32_t generation = 0;
    uint32_t conversion_changes = 0;
    for (bool idle = true;;) {
        struct pollfd fds[] = {{.fd = supervisor_of(c), .events = POLLIN},
                               {.fd = c->host.forwarder->mail, .events = POLLIN}};
        const struct timespec wait = {.tv_nsec = idle ? (long)POLL_INTERVAL * 1000 : 0};
        ppoll(fds, FRL_COUNT(fds), &wait, NULL);
        eventfd_read(c->host.forwarder->mail, &(eventfd_t){0});
        const frl_time now = manager->now = clock_now();
        if (fds[0].revents && !serve(c)) {
            _exit(OUTCOME_FAILED); /* the supervisor has gone, or is out of step */
        }
        idle = receive_frames();
        const uint32_t changes = c->host.forwarder->conversion_changes;
        if (now >= look_at || generation != manager->generation || conversion_changes != changes) {
            conversion_changes = changes;
            look(c);
            look_at = now + POLL_INTERVAL;
            generation = manager->generation;
        }
    }
}

bool control_start(control *c, forwarder *f, const interface ports[PORTS],
                   const control_files *files)
{
    c->host.forwarder = f;
    memcpy(c->host.ports, ports, sizeof c->host.ports);
    c->host.instance.key_log = files->key_log;
    c->store = files->store;
    store_open_journal(&c->host.journal, files->journal);
    host_start(&c->host);
    return thread_start(run, c);
}
