#include "gateway/manage/manager.h"
#include "gateway/manage/monitor/warnings.h"

/* Events about links and peers are rate limited. A change that exceeds the limit is logged later,
 * so the last state is never lost. */
#define STATE_INTERVAL (FRL_SECOND / 2)
#define STATE_BURST(peers) (32 + 4 * (frl_time)(peers))

/* A count that keeps rising is logged ever less often, or it would push all else out of the log. */
#define COUNT_INTERVAL_MIN (10 * FRL_SECOND)
#define COUNT_INTERVAL_MAX (640 * FRL_SECOND)

static const frl_event_kind counted_kinds[FRL_WATCHED_COUNTS] = {
    FRL_EVENT_BAD_ICV, FRL_EVENT_REPLAY, FRL_EVENT_POLICY, FRL_EVENT_REFUSED};

typedef struct {
    frl_logged_peer *logged; /* NULL if no peer's change may be logged now */
    const char *changed;     /* the name of the first peer that has changed, or NULL */
    frl_event_kind kind;
    const char *detail;
    size_t peers_secured;
    size_t peers_protected;
    uint64_t refused;
    frl_gateway_status summary;
    uint32_t conversion_changes;
    uint64_t counts[FRL_WATCHED_COUNTS];
    bool lost_frames;
} snapshot;

static void compare_peer(snapshot *seen, const frl_peer_status *peer)
{
    frl_logged_peer *logged = &seen->logged[peer->id % FRL_PEERS_MAX];
    if (logged->id != peer->id) {
        *logged = (frl_logged_peer){.id = peer->id};
    }
    const char *suite = peer->secured ? peer->suite : NULL;
    if (suite != logged->suite) {
        logged->suite = suite;
        seen->changed = peer->name;
        seen->kind = suite ? FRL_EVENT_PEER_UP : FRL_EVENT_PEER_DOWN;
        seen->detail = suite;
    } else if (peer->error != logged->error) {
        logged->error = peer->error;
        seen->changed = peer->error ? peer->name : NULL;
        seen->kind = FRL_EVENT_PEER_ERROR;
        seen->detail = peer->error;
    }
}

static void take_snapshot(frl_gateway *gateway, frl_time now, void *argument)
{
    snapshot *seen = argument;
    frl_peer_status peer;
    for (size_t i = 0; frl_gateway_peer(gateway, i, now, &peer); i++) {
        seen->peers_secured += peer.secured;
        seen->peers_protected += peer.secured && !peer.in_clear;
        if (seen->logged && !seen->changed) {
            compare_peer(seen, &peer);
        }
    }
    frl_gateway_summary(gateway, &seen->summary);
    seen->conversion_changes = frl_gateway_conversion_changes(gateway);
    seen->refused = frl_gateway_refused(gateway);
    seen->counts[0] = frl_gateway_drops(gateway, FRL_DROP_BAD_ICV);
    seen->counts[1] = frl_gateway_drops(gateway, FRL_DROP_REPLAYED) +
                      frl_gateway_drops(gateway, FRL_DROP_TOO_OLD) +
                      frl_gateway_drops(gateway, FRL_DROP_DELAYED);
    seen->counts[2] = frl_gateway_drops(gateway, FRL_DROP_POLICY);
    seen->lost_frames = frl_gateway_drops(gateway, FRL_DROP_PORT_OVERRUN) ||
                        frl_gateway_drops(gateway, FRL_DROP_PORT_ERROR) ||
                        frl_gateway_drops(gateway, FRL_DROP_QUEUE_FULL);
}

static bool may_log_state(const frl_manager *manager)
{
    return frl_allowance_is_left(&manager->watch.for_states, STATE_INTERVAL,
                                 STATE_BURST(manager->config.peer_count), manager->now);
}

static void log_state(frl_manager *manager, frl_event_kind kind, const char *subject,
                      const char *detail, uint32_t number)
{
    frl_allowance_use(&manager->watch.for_states, STATE_INTERVAL, manager->now);
    frl_manager_log(manager, kind, subject, detail, number);
}

static void watch_link(frl_manager *manager, frl_port port)
{
    frl_link_state *logged = &manager->watch.links[port];
    const frl_link_state link = manager->host.link(manager->host.context, port);
    const bool changed =
        link.up != logged->up ||
        (link.up && (link.half_duplex != logged->half_duplex || link.mbit != logged->mbit));
    if (changed && may_log_state(manager)) {
        *logged = link;
        log_state(manager, link.up ? FRL_EVENT_LINK_UP : FRL_EVENT_LINK_DOWN,
                  port == FRL_PLANT ? "plant" : "network", link.half_duplex ? "half" : "full",
                  link.mbit);
    }
}

static void watch_cautions(frl_manager *manager, const snapshot *seen)
{
    uint32_t standing = 0;
    for (size_t i = 0; i <= FRL_WARNING_COUNT; i++) {
        const char *text = i < FRL_WARNING_COUNT ? frl_warning(&seen->summary, i)
                           : seen->lost_frames
                               ? "frames were lost to overload or a port's fault; `ferrule "
                                 "status` counts them"
                               : NULL;
        standing |= (uint32_t)(text != NULL) << i;
        if (text && !(manager->watch.cautions >> i & 1)) {
            frl_manager_log(manager, FRL_EVENT_CAUTION, NULL, text, 0);
        }
    }
    manager->watch.cautions = standing;
}

static void watch_count(frl_manager *manager, size_t index, uint64_t count)
{
    frl_watch *watch = &manager->watch;
    const uint64_t news = count - watch->counts[index].logged;
    frl_time *interval = &watch->counts[index].interval;
    if (manager->now < watch->counts[index].quiet_until) {
        return;
    }
    if (news == 0) {
        *interval = 0;
        return;
    }
    *interval = *interval ? frl_earlier(2 * *interval, COUNT_INTERVAL_MAX) : COUNT_INTERVAL_MIN;
    watch->counts[index].logged = count;
    watch->counts[index].quiet_until = manager->now + *interval;
    frl_manager_log(manager, counted_kinds[index], NULL, NULL,
                    news < UINT32_MAX ? (uint32_t)news : UINT32_MAX);
}

bool frl_watch_look(frl_manager *manager)
{
    const uint32_t before = manager->log.next;
    watch_link(manager, FRL_NETWORK);
    watch_link(manager, FRL_PLANT);

    snapshot seen = {.logged = may_log_state(manager) ? manager->watch.peers : NULL};
    frl_manager_call_engine(manager, take_snapshot, &seen);
    manager->watch.peers_secured = seen.peers_secured;
    manager->watch.peers_protected = seen.peers_protected;
    manager->watch.refused = seen.refused;
    if (manager->watch.summary.rule_open && !seen.summary.rule_open) {
        frl_manager_log(manager, FRL_EVENT_ALL_CLOSED, NULL, NULL, 0);
    }
    manager->watch.summary = seen.summary;
    manager->watch.conversion_changes = seen.conversion_changes;
    watch_cautions(manager, &seen);
    if (seen.changed) {
        log_state(manager, seen.kind, seen.changed, seen.detail, 0);
    }
    seen.counts[3] = frl_manager_refusals(manager);
    for (size_t i = 0; i < FRL_WATCHED_COUNTS; i++) {
        watch_count(manager, i, seen.counts[i]);
    }
    return manager->log.next != before;
}
