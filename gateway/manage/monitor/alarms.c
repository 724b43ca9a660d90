#include "gateway/manage/monitor/readings.h"

#define LOOK_INTERVAL (FRL_SECOND / 2)
#define EVENT_INTERVAL (10 * FRL_SECOND)

enum {
    BURST = 8 /* of each of the three allowances, so that a board's log keeps other events too */
};

static void log_findings(frl_manager *manager)
{
    frl_alarms *alarms = &manager->alarms;
    uint8_t logged[sizeof alarms->logged_findings] = {0};
    alarms->findings = 0;
    for (frl_finding_query query = {0}; frl_read_finding(manager, &query); alarms->findings++) {
        const size_t place = query.place - 1;
        const uint8_t bit = (uint8_t)(1U << place % 8);
        if (alarms->logged_findings[place / 8] & bit) {
            logged[place / 8] |= bit;
        } else if (frl_allowance_take(&alarms->for_findings, EVENT_INTERVAL, BURST, manager->now)) {
            logged[place / 8] |= bit;
            frl_manager_record(manager, &query.finding);
        }
    }
    memcpy(alarms->logged_findings, logged, sizeof logged);
}

/* Whether somebody was kept from doing something, as opposed to a frame that was lost. */
static bool is_blocked(frl_drop reason)
{
    switch (reason) {
    case FRL_DROP_UNPROTECTED:
    case FRL_DROP_POLICY:
    case FRL_DROP_STATION_CONFLICT:
    case FRL_DROP_MALFORMED:
    case FRL_DROP_BAD_ICV:
    case FRL_DROP_REPLAYED:
    case FRL_DROP_HANDSHAKE_STRANGER:
    case FRL_DROP_HANDSHAKE_BAD_MAC:
        return true;
    default:
        return false;
    }
}

/* False if it has to wait. */
static bool log_refusal(frl_manager *manager, const frl_recent_drop *drop)
{
    const bool blocked = is_blocked(drop->reason);
    if (!frl_allowance_take(&manager->alarms.for_refusals[blocked], EVENT_INTERVAL, BURST,
                            manager->now)) {
        return false;
    }
    frl_event event;
    frl_describe_refusal(&event,
                         drop->is_rest ? FRL_EVENT_FLOOD
                         : blocked     ? FRL_EVENT_BLOCKED
                                       : FRL_EVENT_DROPPED,
                         drop);
    frl_manager_record(manager, &event);
    return true;
}

static void log_refusals(frl_manager *manager)
{
    frl_alarms *alarms = &manager->alarms;
    if (alarms->refused == manager->watch.refused) {
        return;
    }
    bool done = true;
    for (size_t i = 0; i < FRL_RECENT_DROPS; i++) {
        frl_recent_drop drop;
        if (!frl_read_recent_drop(manager, i, &drop) || drop.serial == alarms->logged_serials[i]) {
            continue;
        }
        const bool is_news = !drop.is_rest || is_blocked(drop.reason);
        if (!is_news || log_refusal(manager, &drop)) {
            alarms->logged_serials[i] = drop.serial;
        } else {
            done = false;
        }
    }
    alarms->refused = done ? manager->watch.refused : alarms->refused;
}

void frl_alarms_poll(frl_manager *manager)
{
    if (manager->now >= manager->alarms.look_at) {
        manager->alarms.look_at = manager->now + LOOK_INTERVAL;
        log_refusals(manager);
        log_findings(manager);
    }
}
