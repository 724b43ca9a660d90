#include "gateway/manage/manager.h"
#include "gateway/manage/text.h"

#define DAY (86400 * FRL_SECOND)
#define LAST_TIME (UINT32_MAX * FRL_SECOND) /* in 2106 */
#define JUMP (60 * FRL_SECOND)

void frl_calendar_set(frl_manager *manager, frl_time_source source, frl_time time, const char *by)
{
    frl_calendar *calendar = &manager->calendar;
    const frl_time uptime = frl_manager_uptime(manager);
    if (time < uptime || time > LAST_TIME ||
        (source < calendar->source && manager->now < calendar->set_at + DAY)) {
        return;
    }
    const frl_time before = frl_calendar_at(calendar, uptime);
    const frl_time jump = time > before ? time - before : before - time;
    calendar->source = source;
    calendar->start = time - uptime;
    calendar->set_at = manager->now;
    if (before != FRL_NEVER && jump > JUMP && manager->now >= calendar->log_jump_at) {
        calendar->log_jump_at = manager->now + JUMP;
        frl_manager_log(manager, FRL_EVENT_CLOCK, by, time > before ? "forward" : "back",
                        (uint32_t)(jump / FRL_SECOND));
    }
}

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (unsigned)(month == 1 && is_leap);
}

void frl_put_date(frl_writer *out, frl_time time)
{
    unsigned year = 1970;
    unsigned month = 0;
    unsigned day = (unsigned)(time / DAY);
    while (day >= days_in_month(year, month)) {
        day -= days_in_month(year, month);
        month = (month + 1) % 12;
        year += month == 0;
    }
    const unsigned ms = (unsigned)(time % DAY / FRL_MILLISECOND);
    frl_put_format(out, "%u-%02u-%02uT%02u:%02u:%02u.%03uZ", year, month + 1, day + 1, ms / 3600000,
                   ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}
