/* Management and syslog, on one UDP port. */
#ifndef FRL_IP_DATAGRAMS_H
#define FRL_IP_DATAGRAMS_H

#include <lwip/netif.h>

#include "gateway/manage/manager.h"

void frl_datagrams_start(frl_manager *manager);

/* Sends the next few events, those from before there was an address or a link included. */
void frl_datagrams_send_syslog(struct netif *interface);

#endif
