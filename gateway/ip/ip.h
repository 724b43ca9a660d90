/* lwIP on the network port, at the gateway's own addresses. It never sees a plant frame.
 *
 * lwIP has globals, so a program has one of these. All calls are for the manager's thread. */
#ifndef FRL_IP_H
#define FRL_IP_H

#include "gateway/manage/manager.h"

/* After each frl_manager_init(). `send` is done with the frame on return. */
void frl_ip_start(frl_manager *manager, void (*send)(void *context, frl_span frame));

/* After each frl_manager_poll(): follows the configuration, runs timers and sends syslog. */
void frl_ip_poll(void);

/* Deals with one frame from the inbox. False if there was none. */
bool frl_ip_receive(void);

#endif
