/* The time of day. It only labels events: nothing is decided by it, so nothing authenticates it. */
#ifndef FRL_CALENDAR_H
#define FRL_CALENDAR_H

#include "protocol/cursor.h"

typedef struct frl_manager frl_manager;

/* In rising order of rank. */
typedef enum {
    FRL_TIME_UNKNOWN,
    FRL_TIME_OF_ADMIN, /* each administrator's session brings its machine's */
    FRL_TIME_OF_HOST,  /* Linux's */
    FRL_TIME_OF_NTP,
} frl_time_source;

typedef struct {
    frl_time_source source;
    frl_time start; /* the time of day at an uptime of 0 */
    frl_time set_at;
    frl_time log_jump_at; /* not before */
} frl_calendar;

/* `time` is in microseconds since 1970. A source gives way to a lower one after a day's silence. */
void frl_calendar_set(frl_manager *manager, frl_time_source source, frl_time time, const char *by);

/* FRL_NEVER if it is unknown. */
static inline frl_time frl_calendar_at(const frl_calendar *calendar, frl_time uptime)
{
    return calendar->source == FRL_TIME_UNKNOWN ? FRL_NEVER : calendar->start + uptime;
}

/* As in RFC 3339, in UTC and with milliseconds. */
void frl_put_date(frl_writer *out, frl_time time);

#endif
