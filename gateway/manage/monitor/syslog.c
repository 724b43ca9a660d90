#include "gateway/manage/monitor/syslog.h"

#include "gateway/manage/monitor/calendar.h"
#include "gateway/manage/text.h"

enum {
    FACILITY_LOCAL0 = 16
};

static bool is_ascii(const char *text)
{
    while (*text != '\0' && (uint8_t)*text < 0x80) {
        text++;
    }
    return *text == '\0';
}

/* The uptime goes into `meta` (7.3). Our own element is named after the MIB's place (6.3.2). */
void frl_syslog_write(const frl_event *event, uint32_t number, const char *host, frl_time time,
                      frl_writer *out)
{
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(event, text);
    frl_put_format(out, "<%u>1 ", 8U * FACILITY_LOCAL0 + frl_event_severity(event));
    if (time == FRL_NEVER) {
        frl_put_text(out, "-");
    } else {
        frl_put_date(out, time);
    }
    frl_put_text(out, " ");
    for (; *host != '\0'; host++) {
        frl_put(out, (uint8_t)*host < 0x80 ? host : "_", 1); /* the header is ASCII */
    }
    frl_put_format(out, " ferrule - %s [meta sequenceId=\"%u\" sysUpTime=\"%u\"]",
                   frl_event_name(event), (unsigned)(number % INT32_MAX + 1),
                   (unsigned)(event->uptime / (10 * FRL_MILLISECOND)));
    if (frl_event_has_configuration(event)) {
        frl_put_text(out, "[ferrule@8072.9999.9999.34997 configuration=\"");
        frl_put_hex(out, (frl_span){event->configuration, FRL_DIGEST_SIZE});
        frl_put_text(out, "\"]");
    }
    frl_put_format(out, " %s%s", is_ascii(text) ? "" : "\xEF\xBB\xBF", text);
}
