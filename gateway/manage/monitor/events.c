#include "gateway/manage/monitor/events.h"

#include "gateway/manage/text.h"

static const struct {
    const char *name;
    const char *text;
    frl_severity severity;
    uint8_t fate;
} kinds[] = {
#define ROW(name, severity, fate, text) {#name, text, FRL_##severity, fate},
    FRL_EVENT_KINDS(ROW)
#undef ROW
};

static void copy_name(char to[FRL_NAME_MAX + 1], const char *name)
{
    frl_writer out = frl_write_text(to, FRL_NAME_MAX + 1);
    frl_put_text(&out, name ? name : "");
}

void frl_event_set_names(frl_event *event, const char *subject, const char *other)
{
    copy_name(event->subject, subject);
    copy_name(event->other, other);
}

void frl_events_add(frl_event_log *log, const frl_event *event)
{
    log->ring[log->next++ % log->capacity] = *event;
}

const frl_event *frl_events_at(const frl_event_log *log, uint32_t *number)
{
    if (*number >= log->next) {
        return NULL;
    }
    if (log->next - *number > log->capacity) {
        *number = log->next - log->capacity;
    }
    return &log->ring[*number % log->capacity];
}

const char *frl_event_name(const frl_event *event)
{
    return kinds[event->kind].name;
}

frl_severity frl_event_severity(const frl_event *event)
{
    return kinds[event->kind].severity;
}

bool frl_event_is_printed(const frl_event *event)
{
    return kinds[event->kind].fate & FRL_PRINTED;
}

bool frl_event_is_change(const frl_event *event)
{
    return kinds[event->kind].fate & FRL_CHANGE;
}

bool frl_event_has_configuration(const frl_event *event)
{
    static const uint8_t none[FRL_DIGEST_SIZE];
    return memcmp(event->configuration, none, sizeof none) != 0;
}

const char *frl_event_prefix(const frl_event *event)
{
    const bool is_state = event->kind == FRL_EVENT_LINK_DOWN || event->kind == FRL_EVENT_PEER_DOWN;
    return frl_event_severity(event) <= FRL_WARNING && !is_state ? "warning: " : "";
}

/* For any part but the number and the addresses. */
static const char *words_of(const frl_event *event, char letter)
{
    const char *words = letter == 's'    ? event->subject
                        : letter == 'o'  ? event->other
                        : letter == 'd'  ? event->detail
                        : letter == 'v'  ? event->service
                        : event->claimed ? " (claimed)"
                                         : NULL;
    return words ? words : "";
}

static void put_part(frl_writer *out, const frl_event *event, char letter)
{
    if (letter == 'n') {
        frl_put_format(out, "%u", (unsigned)event->number);
    } else if (letter == 'f' || letter == 't') {
        frl_put_ethernet_address(out, letter == 'f' ? event->from : event->to);
    } else {
        frl_put_text(out, words_of(event, letter));
    }
}

void frl_event_text(const frl_event *event, char text[FRL_EVENT_TEXT_MAX])
{
    frl_writer out = frl_write_text(text, FRL_EVENT_TEXT_MAX);
    for (const char *at = kinds[event->kind].text; *at != '\0'; at++) {
        if (*at == '$') {
            put_part(&out, event, *++at);
        } else if (*at == '{' && *words_of(event, strchr(at, '$')[1]) == '\0') {
            at = strchr(at, '}');
        } else if (*at != '{' && *at != '}') {
            frl_put(&out, at, 1);
        }
    }
}
