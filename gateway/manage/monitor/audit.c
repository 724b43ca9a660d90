#include "gateway/config/crc32.h"
#include "gateway/manage/json.h"
#include "gateway/manage/monitor/report.h"

#define DAY (86400 * FRL_SECOND)
#define WARNING_INTERVAL (600 * FRL_SECOND)

enum {
    WARNING_BURST = 64
};

_Static_assert(FRL_EVENT_END <= 64, "a bit for each kind");

/* Of what the event says, without its count. */
static uint32_t hash_of(const frl_event *event)
{
    frl_event plain = *event;
    char text[FRL_EVENT_TEXT_MAX];
    plain.number = 0;
    frl_event_text(&plain, text);
    return frl_crc32(0, (const uint8_t *)text, strlen(text));
}

static bool is_wanted(const frl_manager *manager, const frl_event *event)
{
    const frl_audit *audit = &manager->audit;
    if (frl_event_is_change(event) || frl_event_severity(event) > FRL_WARNING) {
        return frl_event_is_change(event);
    }
    const uint32_t hash = hash_of(event);
    for (size_t i = 0; i < audit->kept && i < FRL_COUNT(audit->hashes); i++) {
        if (audit->hashes[i] == hash) {
            return false;
        }
    }
    return !(audit->kinds >> event->kind & 1) ||
           frl_allowance_is_left(&audit->for_warnings, WARNING_INTERVAL, WARNING_BURST,
                                 manager->now);
}

static void count_warning(frl_manager *manager, const frl_event *event)
{
    frl_audit *audit = &manager->audit;
    audit->hashes[audit->kept++ % FRL_COUNT(audit->hashes)] = hash_of(event);
    audit->kinds |= UINT64_C(1) << event->kind;
    frl_allowance_use(&audit->for_warnings, WARNING_INTERVAL, manager->now);
}

/* Without an event the line has only the time, by which a reader dates the run's earlier ones. */
static bool keep(frl_manager *manager, const frl_event *event)
{
    uint8_t bytes[FRL_JOURNAL_LINE_MAX];
    frl_writer line = frl_write(bytes, sizeof bytes);
    frl_put_text(&line, "{");
    if (event) {
        frl_report_event(manager, event, manager->audit.next_event, &line);
    } else {
        const frl_time uptime = frl_manager_uptime(manager);
        frl_json_count(&line, "run", manager->journal.run);
        frl_json_seconds(&line, "uptime", uptime);
        frl_json_seconds(&line, "clock", frl_calendar_at(&manager->calendar, uptime));
    }
    frl_put_text(&line, "}\n");
    /* No name from a checked file makes a line too long. */
    const bool kept =
        line.failed || frl_journal_append(&manager->journal, (frl_span){bytes, line.used});
    manager->audit.has_time |= kept && manager->calendar.source != FRL_TIME_UNKNOWN;
    return kept;
}

bool frl_audit_poll(frl_manager *manager)
{
    frl_audit *audit = &manager->audit;
    frl_journal *journal = &manager->journal;
    if (manager->now >= audit->day_ends) {
        audit->day_ends = manager->now + DAY;
        audit->kinds = audit->kept = 0;
    }
    if (frl_journal_has_failed(journal) && !audit->failed) {
        audit->failed = true;
        frl_manager_log(manager, FRL_EVENT_CAUTION, NULL,
                        "cannot write the journal, so a restart will lose these events", 0);
    }
    /* A rollback must be able to read the slots, which share their flash with the journal. */
    const bool may_erase = !manager->update.trial_ends;
    for (const frl_event *event; (event = frl_events_at(&manager->log, &audit->next_event)) != NULL;
         audit->next_event++) {
        if (!is_wanted(manager, event)) {
            continue;
        }
        if (!frl_journal_is_ready(journal, may_erase) || !keep(manager, event)) {
            return journal->erasing;
        }
        if (!frl_event_is_change(event)) {
            count_warning(manager, event);
        }
    }
    if (!audit->has_time && manager->calendar.source != FRL_TIME_UNKNOWN &&
        frl_journal_is_ready(journal, may_erase)) {
        (void)keep(manager, NULL);
    }
    return false;
}
