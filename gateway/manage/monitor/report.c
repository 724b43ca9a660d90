#include "gateway/manage/monitor/report.h"

#include "gateway/manage/json.h"
#include "gateway/manage/monitor/readings.h"

enum {
    HEAD_SIZE = 8,
    SECTION_SHIFT = 24,
    INDEX_MASK = (1 << SECTION_SHIFT) - 1,
    ROWS_MAX = 1 << 16,
};

/* Writes the members of the item at `*index`, and moves that on. False after a section's last. */
typedef bool item_writer(const frl_manager *manager, size_t *index, frl_writer *out);

static bool write_identity(const frl_manager *manager, size_t *index, frl_writer *out)
{
    const frl_time trial_ends = manager->update.trial_ends;
    char text[sizeof "255.255.255.255"];
    frl_json_string(out, "name", manager->config.name);
    frl_json_address(out, "address", manager->config.address);
    frl_json_string(out, "kind", manager->host.kind);
    frl_json_string(out, "version", manager->host.version);
    frl_json_seconds(out, "uptime", frl_manager_uptime(manager));
    frl_writer digits = frl_write_text(text, sizeof text);
    frl_put_ipv4_address(&digits, manager->ipv4);
    frl_json_string(out, "ipv4", manager->ipv4[0] != 0 ? text : NULL);
    frl_json_key(out, "key_id");
    frl_json_hex(out, &manager->sessions.public_key[1], FRL_KEY_ID_SIZE);
    frl_json_key(out, "configuration");
    frl_json_hex(out, manager->digest, FRL_DIGEST_SIZE);
    frl_json_seconds(out, "trial", trial_ends ? trial_ends - manager->now : FRL_NEVER);
    return (*index)++ == 0;
}

static bool write_standing(const frl_manager *manager, size_t *index, frl_writer *out)
{
    static const char *const sources[] = {[FRL_TIME_OF_ADMIN] = "administrator",
                                          [FRL_TIME_OF_HOST] = "host",
                                          [FRL_TIME_OF_NTP] = "ntp"};
    frl_json_string(out, "clock", sources[manager->calendar.source]);
    frl_json_truth(out, "has_update_key", manager->firmware.has_owner);
    frl_json_truth(out, "firmware_on_trial", frl_firmware_is_unsettled(&manager->firmware));
    frl_json_truth(out, "real_time", !manager->host.lacks_real_time);
    frl_json_truth(out, "memory_locked", !manager->host.lacks_locked_memory);
    return (*index)++ == 0;
}

/* The first item says that no key is revoked. Each revoked key then adds an item, which overrides
 * that when the reader merges them. */
static bool write_revoked(const frl_manager *manager, size_t *index, frl_writer *out)
{
    if (*index == 0) {
        *index = 1;
        frl_put_text(out, "\"barred\":false,\"revoked\":[]");
        return true;
    }
    uint8_t id[FRL_KEY_ID_SIZE];
    size_t cursor = *index - 1;
    if (manager->update.trial_ends || !frl_revocations_next(manager, &cursor, id)) {
        return false;
    }
    *index = cursor + 1;
    frl_put_text(out, "\"barred\":true,\"revoked\":[");
    frl_json_hex(out, id, sizeof id);
    frl_put_text(out, "]");
    return true;
}

static bool write_port(const frl_manager *manager, size_t *index, frl_writer *out)
{
    if (*index > FRL_NETWORK) {
        return false;
    }
    const frl_port port = (frl_port)(*index)++;
    const frl_link_state link = manager->host.link(manager->host.context, port);
    frl_put_format(out, "\"%s\":{", port == FRL_PLANT ? "plant" : "network");
    frl_json_truth(out, "link", link.up);
    frl_put_format(out, "},\"links\":{\"%s\":{", port == FRL_PLANT ? "plant" : "network");
    frl_json_count(out, "mbit", link.up ? link.mbit : 0);
    frl_json_truth(out, "half_duplex", link.up && link.half_duplex);
    frl_json_truth(out, "duplex_assumed", link.duplex_assumed);
    frl_json_truth(out, "slow_bus", link.slow_bus);
    frl_put_text(out, "}}");
    return true;
}

/* A count that is not among these has only its place under "counts". */
static bool write_summary(const frl_manager *manager, size_t *index, frl_writer *out)
{
    if ((*index)++ > 0) {
        return false;
    }
    const frl_gateway_status summary = frl_read_summary(manager);
    frl_json_truth(out, "monitor", summary.monitor);
    frl_json_truth(out, "peer_monitor", summary.peer_monitor);
    frl_json_truth(out, "bypass", summary.bypass);
    frl_json_truth(out, "ring", summary.ring);
    frl_json_string(out, "plant_held", summary.plant_held);
    frl_json_count(out, "clear_sent", summary.clear_sent);
    frl_json_count(out, "clear_received", summary.clear_received);
    frl_put_text(out, ",\"would_drop\":{");
    frl_json_count(out, "unprotected", summary.would_drop_unprotected);
    frl_json_count(out, "policy", summary.would_drop_policy);
    frl_put_text(out, "}");
    frl_json_count(out, "irt_frames", summary.irt_frames);
    frl_json_count(out, "mrp_frames", summary.mrp_frames);
    frl_json_count(out, "stations_refused", summary.stations_refused);
    return true;
}

static void put_cell(frl_writer *out, const frl_cell *cell)
{
    switch (cell->type) {
    case FRL_CELL_TEXT:
    case FRL_CELL_STATE:
        frl_json_string(out, cell->key, cell->text);
        break;
    case FRL_CELL_TRUTH:
        frl_json_truth(out, cell->key, cell->number != 0);
        break;
    case FRL_CELL_SECONDS:
        frl_json_seconds(out, cell->key, cell->number);
        break;
    case FRL_CELL_GAP:
        frl_json_key(out, cell->key);
        frl_put_format(out, cell->number ? "%u.%06u" : "null",
                       (unsigned)(cell->number / FRL_SECOND),
                       (unsigned)(cell->number % FRL_SECOND));
        break;
    case FRL_CELL_COUNT:
        frl_json_count(out, cell->key, cell->number);
        break;
    }
}

/* The rows of all tables, one table after another. Peers and rules are lists of objects, and the
 * other tables are objects with a count for each name. */
static bool write_row(const frl_manager *manager, size_t *index, frl_writer *out)
{
    static const char *const keys[] = {
        [FRL_TABLE_PEERS] = "peers",           [FRL_TABLE_RULES] = "rules",
        [FRL_TABLE_DROPS] = "drops",           [FRL_TABLE_COUNTS] = "counts",
        [FRL_TABLE_MANAGEMENT] = "management",
    };
    size_t table = *index / ROWS_MAX;
    frl_row row;
    while (table < FRL_COUNT(keys) &&
           !frl_read_row(manager, (frl_table)table, *index % ROWS_MAX, &row)) {
        *index = ++table * ROWS_MAX;
    }
    if (table >= FRL_COUNT(keys)) {
        return false;
    }
    ++*index;
    frl_json_key(out, keys[table]);
    if (table >= FRL_TABLE_DROPS) {
        frl_put_text(out, "{");
        frl_json_count(out, row.name, row.cells[0].number);
        frl_put_text(out, "}");
        return true;
    }
    frl_put_text(out, "[{");
    frl_json_string(out, "name", row.name);
    for (size_t i = 0; i < row.count; i++) {
        put_cell(out, &row.cells[i]);
    }
    frl_put_text(out, "}]");
    return true;
}

static bool write_stations(const frl_manager *manager, size_t *index, frl_writer *out)
{
    const frl_stations_reading some = frl_read_stations(manager, *index);
    *index = some.cursor;
    frl_put_text(out, "\"stations\":[");
    for (size_t i = 0; i < some.count; i++) {
        frl_put_text(out, i > 0 ? ",{" : "{");
        frl_json_address(out, "address", some.stations[i].address);
        frl_json_string(out, "peer", some.stations[i].peer);
        frl_json_truth(out, "pinned", some.stations[i].pinned);
        frl_put_text(out, "}");
    }
    frl_put_text(out, "]");
    return some.count > 0;
}

static bool write_recent_drop(const frl_manager *manager, size_t *index, frl_writer *out)
{
    frl_recent_drop drop;
    do {
        if (*index >= FRL_RECENT_DROPS) {
            return false;
        }
    } while (!frl_read_recent_drop(manager, (*index)++, &drop));
    frl_put_text(out, "\"recent_drops\":[{");
    frl_json_string(out, "reason", frl_drop_name(drop.reason));
    frl_json_string(out, "rule", drop.rule);
    frl_json_string(out, "peer", drop.peer);
    frl_json_string(out, "port", drop.from_plant ? "plant" : "network");
    frl_json_address(out, "source", drop.is_rest ? NULL : drop.source.address);
    frl_json_address(out, "destination", drop.is_rest ? NULL : drop.destination.address);
    frl_json_truth(out, "claimed", drop.claimed);
    frl_json_string(out, "service", drop.service);
    frl_json_count(out, "count", drop.count);
    frl_json_seconds(out, "first_age", drop.first_age);
    frl_json_seconds(out, "age", drop.last_age);
    frl_put_text(out, "}]");
    return true;
}

static bool write_finding(const frl_manager *manager, size_t *index, frl_writer *out)
{
    frl_finding_query query = {.place = *index};
    if (!frl_read_finding(manager, &query)) {
        return false;
    }
    *index = query.place;
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(&query.finding, text);
    frl_put_text(out, "\"findings\":[{");
    frl_json_string(out, "event", frl_event_name(&query.finding));
    frl_json_string(out, "subject", query.finding.subject);
    frl_json_string(out, "other", query.finding.other);
    frl_json_string(out, "text", text);
    frl_put_text(out, "}]");
    return true;
}

static void write_head(uint8_t *head, uint32_t next, uint32_t second)
{
    frl_writer out = frl_write(head, head ? HEAD_SIZE : 0);
    frl_put_uint(&out, next, 4);
    frl_put_uint(&out, second, 4);
}

void frl_report_status(const frl_manager *manager, uint32_t cursor, frl_writer *out)
{
    static item_writer *const sections[] = {write_identity, write_standing,    write_revoked,
                                            write_port,     write_summary,     write_row,
                                            write_stations, write_recent_drop, write_finding};
    uint8_t *head = frl_reserve(out, HEAD_SIZE);
    while (cursor >> SECTION_SHIFT < FRL_COUNT(sections)) {
        size_t index = cursor & INDEX_MASK;
        frl_writer line = *out;
        frl_put_text(&line, "{");
        const bool exists = sections[cursor >> SECTION_SHIFT](manager, &index, &line);
        frl_put_text(&line, "}\n");
        if (exists && line.failed) {
            write_head(head, cursor, manager->generation);
            return;
        }
        *out = exists ? line : *out;
        cursor =
            exists ? (cursor & ~(uint32_t)INDEX_MASK) | (uint32_t)index : (cursor | INDEX_MASK) + 1;
    }
    write_head(head, 0, manager->generation);
}

void frl_report_event(const frl_manager *manager, const frl_event *event, uint32_t number,
                      frl_writer *out)
{
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(event, text);
    frl_json_count(out, "run", manager->journal.run);
    frl_json_count(out, "number", number);
    frl_json_seconds(out, "uptime", event->uptime);
    frl_json_seconds(out, "clock", frl_calendar_at(&manager->calendar, event->uptime));
    frl_json_count(out, "severity", frl_event_severity(event));
    frl_json_string(out, "event", frl_event_name(event));
    frl_json_string(out, "text", text);
    if (frl_event_has_configuration(event)) {
        frl_json_key(out, "configuration");
        frl_json_hex(out, event->configuration, FRL_DIGEST_SIZE);
    }
}

void frl_report_log(const frl_manager *manager, uint32_t number, frl_writer *out)
{
    uint8_t *head = frl_reserve(out, HEAD_SIZE);
    for (const frl_event *event; (event = frl_events_at(&manager->log, &number)) != NULL;
         number++) {
        frl_writer line = *out;
        frl_put_text(&line, "{");
        frl_report_event(manager, event, number, &line);
        frl_json_seconds(&line, "age", frl_manager_uptime(manager) - event->uptime);
        frl_put_text(&line, "}\n");
        if (line.failed) {
            break;
        }
        *out = line;
    }
    write_head(head, number, (uint32_t)(frl_manager_uptime(manager) / FRL_SECOND));
}

void frl_report_journal(const frl_manager *manager, uint32_t cursor, frl_writer *out)
{
    uint8_t *head = frl_reserve(out, HEAD_SIZE);
    for (size_t next = cursor;; cursor = (uint32_t)next) {
        const frl_span line = frl_journal_previous(&manager->journal, &next);
        if (!line.data || line.size > out->capacity - out->used) {
            write_head(head, line.data ? cursor : 0, manager->journal.run);
            return;
        }
        frl_put(out, line.data, line.size);
    }
}

/* `page` is a copy of the records from `offset` on. */
static void hide_secret(const frl_config *config, frl_span secret, size_t offset, uint8_t *page,
                        size_t size)
{
    const size_t start = (size_t)(secret.data - config->records);
    if (start + secret.size <= offset || start >= offset + size) {
        return;
    }
    uint8_t hash[FRL_PSK_SIZE];
    frl_hide_secret(secret, hash);
    for (size_t i = 0; i < secret.size; i++) {
        if (start + i >= offset && start + i < offset + size) {
            page[start + i - offset] = hash[i];
        }
    }
}

void frl_report_config(const frl_manager *manager, uint32_t offset, frl_writer *out)
{
    const frl_config *config = &manager->config;
    uint8_t *head = frl_reserve(out, HEAD_SIZE);
    frl_reader rest = frl_records_of(config);
    (void)frl_take(&rest, offset);
    const size_t room = out->capacity - out->used;
    const size_t size = rest.left < room ? rest.left : room;
    uint8_t *page = &out->start[out->used];
    frl_put(out, frl_take(&rest, size), size);

    frl_reader records = frl_records_of(config);
    for (frl_reader peer; frl_records_find(&records, FRL_RECORD_PEER, &peer);) {
        frl_reader secret;
        if (frl_records_find(&peer, FRL_RECORD_PSK, &secret)) {
            hide_secret(config, frl_take_rest(&secret), offset, page, size);
        }
    }
    write_head(head, rest.left > 0 ? offset + (uint32_t)size : 0, manager->generation);
}
