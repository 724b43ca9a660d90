/* The mistakes that a gateway can see for itself, each as the event that words it. The log, the
 * status and a board's console all have them from here. docs/troubleshooting.md lists them. */
#ifndef FRL_FINDINGS_H
#define FRL_FINDINGS_H

#include "gateway/gateway.h"
#include "gateway/manage/monitor/events.h"

typedef struct {
    bool up;
    bool half_duplex;
    bool duplex_assumed; /* since the other end does not negotiate */
    bool slow_bus;       /* the port's own bus had to be slowed down */
    uint16_t small_mtu;  /* the port's MTU, if that has become too small; otherwise 0 */
    uint32_t mbit;       /* 0: unknown */
} frl_link_state;

/* Each finding has a place, and keeps it for as long as it stands. Ports, kinds of refusal and
 * peers have two places each. */
enum {
    FRL_FINDING_PLACES = 2 * (2 + FRL_RECENT_DROPS + FRL_PEERS_MAX)
};

typedef struct {
    frl_link_state links[2];
    size_t place; /* the next to look at; FRL_FINDING_PLACES after the last */
    bool found;   /* at the place before that */
    frl_event finding;
} frl_finding_query;

/* An engine call that looks at the next few places, and stops at the first finding. */
void frl_copy_finding(frl_gateway *gateway, frl_time now, void *query);

/* The names, the addresses, the reason and the service. */
void frl_describe_refusal(frl_event *event, frl_event_kind kind, const frl_recent_drop *drop);

#endif
