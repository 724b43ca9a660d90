/* Tells other gateways our IP address, and asks for theirs, so that none of them takes the ARP for
 * a gateway for an intruder's. The engine hears them: see gateway/engine/evidence/background.c. */
#ifndef FRL_ANNOUNCEMENTS_H
#define FRL_ANNOUNCEMENTS_H

#include <lwip/netif.h>

#include "gateway/manage/manager.h"

/* Zeros before the first poll. */
typedef struct {
    ip4_addr_t address; /* the one that has been announced */
    frl_time repeat_at;
    frl_time interval;
    uint32_t answered; /* the engine's count of newcomers */
    frl_time answer_at;
} frl_announcements;

void frl_announcements_poll(frl_announcements *state, const frl_manager *manager,
                            struct netif *interface, bool reachable);

/* Whether it is lwIP's own announcement, which has no mark, and which ours replace. */
bool frl_is_plain_announcement(frl_span frame);

#endif
