#include "gateway/manage/monitor/status_tables.h"

#include "gateway/manage/requests.h"
#include "gateway/manage/text.h"

static void start(frl_row *row, const char *name)
{
    frl_writer out = frl_write_text(row->name, sizeof row->name);
    frl_put_text(&out, name);
    row->count = 0;
}

static void add(frl_row *row, const char *key, uint8_t snmp_column, frl_cell_type type,
                const char *text, uint64_t number)
{
    row->cells[row->count++] = (frl_cell){key, snmp_column, type, text, number};
}

static void peer_row(frl_row *row, const frl_peer_status *peer)
{
    start(row, peer->name);
    add(row, "state", 3, FRL_CELL_STATE, peer->secured ? "secured" : "down", peer->secured);
    add(row, "in_clear", 0, FRL_CELL_TRUTH, NULL, peer->in_clear);
    add(row, "suite", 4, FRL_CELL_TEXT, peer->suite, 0);
    add(row, "key_age", 5, FRL_CELL_SECONDS, NULL, peer->suite ? peer->key_age : FRL_NEVER);
    add(row, "rekeying", 0, FRL_CELL_TRUTH, NULL, peer->rekeying);
    uint8_t column = 7;
    add(row, "handshakes", column, FRL_CELL_COUNT, NULL, peer->handshakes);
#define ADD(field, name) add(row, name, ++column, FRL_CELL_COUNT, NULL, peer->field);
    FRL_PEER_COUNTS(ADD)
#undef ADD
    add(row, "worst_gap", ++column, FRL_CELL_GAP, NULL, peer->worst_gap);
    add(row, "recent_gap", ++column, FRL_CELL_GAP, NULL, peer->recent_gap);
    add(row, "last_error", 6, FRL_CELL_TEXT, peer->error, 0);
}

static void rule_row(frl_row *row, const frl_rule_status *rule, frl_time now)
{
    start(row, rule->name);
    add(row, "action", 3, FRL_CELL_TEXT, rule->action, 0);
    add(row, "hits", 4, FRL_CELL_COUNT, NULL, rule->hits);
    if (rule->closes_at != FRL_NEVER) {
        add(row, "open_for", 0, FRL_CELL_SECONDS, NULL,
            rule->closes_at > now ? rule->closes_at - now : 0);
    }
}

static void counter_row(frl_row *row, const char *name, uint64_t count)
{
    start(row, name);
    add(row, "count", 3, FRL_CELL_COUNT, NULL, count);
}

static void summary_row(frl_row *row, const frl_gateway *gateway, size_t index)
{
    frl_gateway_status summary;
    frl_gateway_summary(gateway, &summary);
#define NAME(field) #field,
#define VALUE(field) summary.field,
    static const char *const names[] = {FRL_COUNTS(NAME)};
    const uint64_t values[] = {FRL_COUNTS(VALUE)};
#undef NAME
#undef VALUE
    if (index < FRL_COUNT(names)) {
        counter_row(row, names[index], values[index]);
    }
}

void frl_copy_row(frl_gateway *gateway, frl_time now, void *query)
{
    const frl_row_query *asked = query;
    const size_t index = asked->index;
    frl_peer_status peer;
    frl_rule_status rule;
    asked->row->count = 0;
    if (asked->table == FRL_TABLE_PEERS && frl_gateway_peer(gateway, index, now, &peer)) {
        peer_row(asked->row, &peer);
    } else if (asked->table == FRL_TABLE_RULES && frl_gateway_rule(gateway, index, &rule)) {
        rule_row(asked->row, &rule, now);
    } else if (asked->table == FRL_TABLE_DROPS && index < FRL_DROP_END - 1) {
        const frl_drop reason = (frl_drop)(index + 1);
        counter_row(asked->row, frl_drop_name(reason), frl_gateway_drops(gateway, reason));
        add(asked->row, "harmless", 4, FRL_CELL_TRUTH, NULL, frl_drop_is_harmless(reason));
    } else if (asked->table == FRL_TABLE_COUNTS) {
        summary_row(asked->row, gateway, index);
    }
}

void frl_management_row(const uint64_t *counters, size_t index, frl_row *row)
{
#define NAME(symbol, name) name,
    static const char *const names[] = {FRL_COUNTERS(NAME)};
#undef NAME
    row->count = 0;
    if (index < FRL_COUNT(names)) {
        counter_row(row, names[index], counters[index]);
    }
}

const frl_cell *frl_row_cell(const frl_row *row, const char *key)
{
    for (size_t i = 0; i < row->count; i++) {
        if (strcmp(row->cells[i].key, key) == 0) {
            return &row->cells[i];
        }
    }
    return NULL;
}
