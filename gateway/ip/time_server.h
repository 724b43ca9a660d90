/* The time of day from the configuration's `ntp` server, by lwIP's SNTP client. */
#ifndef FRL_TIME_SERVER_H
#define FRL_TIME_SERVER_H

#include "gateway/manage/manager.h"

void frl_time_server_start(frl_manager *manager);

/* Follows the configuration. It asks at once when the server has become `reachable`. */
void frl_time_server_poll(bool reachable);

#endif
