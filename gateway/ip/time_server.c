#include "gateway/ip/time_server.h"

#include <lwip/apps/sntp.h>

static frl_manager *manager;

void frl_time_server_start(frl_manager *started)
{
    manager = started;
    sntp_stop();
}

void frl_time_server_poll(bool reachable)
{
    ip4_addr_t server = {0};
    memcpy(&server, manager->services.ntp_address, reachable ? sizeof server : 0);
    if (!ip4_addr_eq(&server, sntp_getserver(0))) {
        sntp_stop();
        sntp_setserver(0, &server);
    }
    if (!ip4_addr_isany_val(server) && !sntp_enabled()) {
        sntp_init();
    }
}

void frl_ip_set_time(uint32_t seconds, uint32_t microseconds)
{
    frl_calendar_set(manager, FRL_TIME_OF_NTP, seconds * FRL_SECOND + microseconds,
                     "the ntp server");
}
