#include "gateway/linux/ports/port_monitor.h"

#include "gateway/gateway.h"
#include "gateway/linux/ports/ethtool.h"
#include "gateway/linux/ports/netlink.h"
#include "gateway/linux/ports/plant_hold.h"
#include "gateway/linux/privileges.h"

#include <errno.h>
#include <linux/capability.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

typedef struct {
    port_setup *ports;
    interface seen[PORTS];
    int channel;
    bool reported;
    plant_hold hold;
    bool asked_to_stop;
} port_monitor;

static const char *const roles[PORTS] = {[FRL_PLANT] = "plant", [FRL_NETWORK] = "network"};

/* Undoes whatever has opened a way around the gateway since the last look. */
static int defend(port_setup *port, const interface *before, const interface *now)
{
    host_filter_parts missing = {0};
    int error = host_filter_install(now, &missing);
    port->host_filter.made_qdisc = port->host_filter.made_qdisc || missing.made_qdisc;
    if (!error && missing.made_filter) {
        log_warning("%s: the filters that shut the host out were removed, and are back", now->name);
    }
    if (!error && memcmp(before->address, now->address, FRL_ADDRESS_SIZE) != 0) {
        error = host_filter_renew(now);
    }
    if (!error && now->master) {
        error = interface_leave_master(now->index);
        log_warning("%s was added to a bridge or bond, and has been taken out again", now->name);
    }
    return error;
}

static outcome look_at_port(port_monitor *k, frl_port which)
{
    interface *seen = &k->seen[which];
    interface now;
    int error = interface_read(&now, seen->index);
    error = error ? error : defend(&k->ports[which], seen, &now);
    if (error && error != ENODEV) { /* `tc qdisc del` may have come between two steps */
        error = interface_read(&now, seen->index);
        error = error ? error : defend(&k->ports[which], seen, &now);
    }
    if (error == ENODEV) {
        return log_failure("the %s interface %s has gone", roles[which], seen->name);
    }
    if (error) {
        return log_failure("%s: cannot keep the host's network stack out: %s", seen->name,
                           strerror(error));
    }
    if (k->reported ? now.running != seen->running : !now.running) {
        log_event("%s link %s %s", roles[which], now.name, now.running ? "up" : "down");
    }
    *seen = now;
    return OUTCOME_OK;
}

static outcome look(port_monitor *k)
{
    link_message message = {0};
    for (frl_port port = FRL_PLANT; port <= FRL_NETWORK; port++) {
        if (look_at_port(k, port)) {
            return OUTCOME_FAILED;
        }
        message.links[port] =
            (port_link){.running = k->seen[port].running,
                        .mtu = (uint16_t)frl_earlier(k->seen[port].mtu, UINT16_MAX)};
        ethtool_read_speed(k->seen[port].name, &message.links[port]);
    }
    k->reported = true;
    send(k->channel, &message, sizeof message, MSG_NOSIGNAL);
    return OUTCOME_OK;
}

/* False once the forwarder has ended. */
static bool hear_forwarder(port_monitor *k)
{
    hold_message message;
    if (recv(k->channel, &message, sizeof message, 0) != sizeof message) {
        return false;
    }
    plant_hold_hear(&k->hold, &message);
    return true;
}

/* The kernel may put off its notice of that for a second, which is too long for a ring. */
static bool plant_link_has_changed(const port_monitor *k)
{
    interface now;
    return interface_read(&now, k->hold.index) != 0 || now.running != k->seen[FRL_PLANT].running;
}

/* Returns when the ports need another look. False if it is time to stop. */
static bool await_change(port_monitor *k, int stop_signals, int changes)
{
    for (;;) {
        struct pollfd fds[] = {
            {.fd = stop_signals, .events = POLLIN},
            {.fd = k->channel, .events = POLLIN},
            {.fd = changes, .events = POLLIN},
        };
        poll(fds, sizeof fds / sizeof *fds, plant_hold_timeout(&k->hold));
        k->asked_to_stop = fds[0].revents != 0;
        if ((fds[1].revents && !hear_forwarder(k)) || k->asked_to_stop) {
            return false;
        }
        if (plant_hold_timeout(&k->hold) == 0) {
            plant_hold_give_up(&k->hold);
            log_warning("the forwarder has stalled, so the plant link is held down");
        }
        if (fds[2].revents || plant_link_has_changed(k)) {
            netlink_drain(changes);
            return true;
        }
    }
}

static outcome watch(port_monitor *k, int stop_signals)
{
    const int changes = netlink_subscribe();
    if (changes < 0 || !privileges_keep(1U << CAP_NET_ADMIN) || !log_relay()) {
        return log_failure("cannot watch the ports: %s", strerror(errno));
    }
    while (look(k) == OUTCOME_OK) {
        if (!await_change(k, stop_signals, changes)) {
            return OUTCOME_OK;
        }
    }
    return OUTCOME_FAILED;
}

static outcome end_forwarder(pid_t forwarder, int channel)
{
    int status = 0;
    shutdown(channel, SHUT_WR);
    if (waitpid(forwarder, &status, 0) < 0) {
        return log_failure("cannot wait for the forwarder: %s", strerror(errno));
    }
    if (WIFSIGNALED(status)) {
        return log_failure("the forwarder died: %s", strsignal(WTERMSIG(status)));
    }
    return (outcome)WEXITSTATUS(status);
}

void port_monitor_undo(const port_setup ports[PORTS])
{
    for (size_t i = 0; i < PORTS; i++) {
        port_setup_undo(&ports[i], !ports[i].host_filter.made_filter);
    }
}

outcome port_monitor_run(port_setup ports[PORTS], pid_t forwarder, int channel, int stop_signals)
{
    port_monitor k = {.ports = ports, .seen = {ports[0].found, ports[1].found}, .channel = channel};
    interface *plant = &ports[FRL_PLANT].found;
    k.hold = (plant_hold){.index = plant->index, .down = !plant->up};
    const outcome watched = watch(&k, stop_signals);
    plant_hold_give_up(&k.hold);
    plant->up &= k.hold.patience_ms == 0; /* a link that follows a peer is left down */
    const outcome forwarded = end_forwarder(forwarder, channel);
    if (!k.hold.configured) {
        port_monitor_undo(ports);
        return watched ? watched : forwarded;
    }
    for (size_t i = 0; i < PORTS; i++) {
        port_setup_undo(&ports[i], !k.asked_to_stop);
    }
    if (!k.asked_to_stop) {
        log_warning("the host stays shut out of the ports until a gateway on them stops cleanly");
        return OUTCOME_FAILED;
    }
    log_event("stopped");
    return forwarded;
}
