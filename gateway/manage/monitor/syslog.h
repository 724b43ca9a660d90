/* An event as an RFC 5424 message. */
#ifndef FRL_SYSLOG_H
#define FRL_SYSLOG_H

#include "gateway/manage/monitor/events.h"

enum {
    FRL_SYSLOG_MAX = 480 /* what every receiver takes (RFC 5426, 3.2) */
};

/* `time` is the event's time of day, or FRL_NEVER. */
void frl_syslog_write(const frl_event *event, uint32_t number, const char *host, frl_time time,
                      frl_writer *out);

#endif
