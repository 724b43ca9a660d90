/* Turns changes of the ports and the engine into events, at a pace that no traffic can raise. */
#ifndef FRL_WATCH_H
#define FRL_WATCH_H

#include "gateway/manage/monitor/alarms.h"

enum {
    FRL_WATCHED_COUNTS = 4
};

/* What the event log last said of a peer. */
typedef struct {
    uint32_t id;
    const char *suite; /* NULL: down */
    const char *error;
} frl_logged_peer;

typedef struct {
    /* As of the last look. */
    size_t peers_secured;
    size_t peers_protected; /* secured, and not in clear */
    uint64_t refused;       /* frames dropped, the harmless ones apart */
    frl_gateway_status summary;
    uint32_t conversion_changes;

    frl_logged_peer peers[FRL_PEERS_MAX]; /* by `id % FRL_PEERS_MAX` */
    frl_link_state links[2];
    uint32_t cautions;
    frl_allowance for_states;
    struct {
        uint64_t logged;
        frl_time quiet_until;
        frl_time interval;
    } counts[FRL_WATCHED_COUNTS];
} frl_watch;

/* Logs what has changed, but at most one peer. True if it logged anything. */
bool frl_watch_look(frl_manager *manager);

#endif
