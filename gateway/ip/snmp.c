#include "gateway/ip/snmp.h"

#include <lwip/apps/snmp.h>
#include <lwip/apps/snmp_core.h>

#include "gateway/manage/monitor/readings.h"

/* The project has no enterprise number, so it lives in the arc that Net-SNMP leaves to local use.
 */
#define FERRULE_OID 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 34997

enum {
    STRING = SNMP_ASN1_TYPE_OCTET_STRING,
    INTEGER = SNMP_ASN1_TYPE_INTEGER,
    GAUGE = SNMP_ASN1_TYPE_GAUGE,
    TICKS = SNMP_ASN1_TYPE_TIMETICKS,
    COUNTER = SNMP_ASN1_TYPE_COUNTER64,
    OID = SNMP_ASN1_TYPE_OBJECT_ID,
    COLUMNS_MAX = FRL_NAME_COLUMN + FRL_CELLS_MAX + 1, /* of a table, and of a group of scalars */
};

typedef struct {
    uint8_t type; /* 0: there is no such column */
    const char *text;
    uint64_t number;
} cell;

/* A table whose instances are COLUMN.ROW, with rows from 1; or scalars, whose one row is 0. */
typedef struct {
    struct snmp_leaf_node node;
    cell (*read_scalar)(u32_t column); /* NULL for a table */
    frl_table table;
} grid;

static frl_manager *manager;

/* lwIP's agent refers to these even where it sends no traps. */
void *snmp_traps_handle;
void snmp_authfail_trap(void)
{
    manager->counters[FRL_COUNTER_STRANGER]++;
}

static cell text(const char *value)
{
    return (cell){.type = STRING, .text = value ? value : ""};
}

static cell number(uint8_t type, uint64_t value)
{
    return (cell){.type = type, .number = value};
}

static cell truth(bool value)
{
    return number(INTEGER, value ? 1 : 2);
}

static cell pick(const cell *row, size_t count, u32_t column)
{
    return column >= 1 && column <= count ? row[column - 1] : (cell){0};
}

static cell read_system(u32_t column)
{
    const cell row[] = {
        text("Ferrule security gateway"),
        {.type = OID},
        number(TICKS, frl_manager_uptime(manager) / (10 * FRL_MILLISECOND)),
        text(NULL),
        text(manager->config.name),
        text(NULL),
    };
    return pick(row, FRL_COUNT(row), column);
}

static cell link_of(frl_port port)
{
    const frl_link_state link = manager->host.link(manager->host.context, port);
    return number(INTEGER, !link.up ? 2 : link.half_duplex ? 3 : 1);
}

static cell read_gateway(u32_t column)
{
    const frl_gateway_status *summary = &manager->watch.summary;
    const cell row[] = {
        text(manager->host.kind),
        link_of(FRL_PLANT),
        link_of(FRL_NETWORK),
        number(GAUGE, manager->config.peer_count),
        number(GAUGE, manager->watch.peers_secured),
        truth(summary->monitor || summary->peer_monitor),
        truth(summary->bypass),
        truth(manager->update.trial_ends != 0),
        number(COUNTER, summary->clear_sent),
        number(COUNTER, summary->clear_received),
        number(COUNTER, frl_manager_refusals(manager)),
        text(manager->host.version),
        number(GAUGE, manager->watch.peers_protected),
        number(GAUGE, manager->alarms.findings),
    };
    _Static_assert(FRL_COUNT(row) <= COLUMNS_MAX, "a walk must reach every scalar");
    return pick(row, FRL_COUNT(row), column);
}

static cell convert(const frl_cell *value)
{
    switch (value->type) {
    case FRL_CELL_TEXT:
        return text(value->text);
    case FRL_CELL_SECONDS:
        return number(GAUGE, value->number == FRL_NEVER ? 0 : value->number / FRL_SECOND);
    case FRL_CELL_GAP:
        return number(GAUGE, value->number);
    case FRL_CELL_COUNT:
        return number(COUNTER, value->number);
    default:
        return truth(value->number != 0);
    }
}

/* The first column of each table is its index, which cannot be read. */
static cell read_table(frl_table table, u32_t column, size_t index)
{
    static frl_row row; /* lwIP reads the name after this has returned */
    if (column < FRL_NAME_COLUMN || !frl_read_row(manager, table, index, &row)) {
        return (cell){0};
    }
    for (size_t i = 0; i < row.count; i++) {
        if (row.cells[i].snmp_column == column) {
            return convert(&row.cells[i]);
        }
    }
    return column == FRL_NAME_COLUMN ? text(row.name) : (cell){0};
}

static cell found; /* between finding an instance and reading it */

static s16_t give_value(struct snmp_node_instance *instance, void *value)
{
    (void)instance;
    static const u32_t product[] = {FERRULE_OID};
    const u32_t word = (u32_t)found.number;
    frl_span bytes = {(const uint8_t *)&word, sizeof word};
    if (found.type == STRING) {
        bytes = (frl_span){(const uint8_t *)found.text, strlen(found.text)};
    } else if (found.type == COUNTER) {
        bytes = (frl_span){(const uint8_t *)&found.number, sizeof found.number};
    } else if (found.type == OID) {
        bytes = (frl_span){(const uint8_t *)product, sizeof product};
    }
    const size_t size =
        bytes.size < SNMP_MAX_OCTET_STRING_LEN ? bytes.size : SNMP_MAX_OCTET_STRING_LEN;
    memcpy(value, bytes.data, size);
    return (s16_t)size;
}

static bool find(struct snmp_node_instance *instance, u32_t column, u32_t row)
{
    const grid *asked = (const grid *)(const void *)instance->node;
    if (asked->read_scalar) {
        found = row == 0 ? asked->read_scalar(column) : (cell){0};
    } else {
        found = row > 0 ? read_table(asked->table, column, row - 1) : (cell){0};
    }
    instance->asn1_type = found.type;
    instance->access = SNMP_NODE_INSTANCE_READ_ONLY;
    instance->get_value = give_value;
    return found.type != 0;
}

static snmp_err_t get(const u32_t *root, u8_t root_size, struct snmp_node_instance *instance)
{
    (void)root;
    (void)root_size;
    const struct snmp_obj_id *oid = &instance->instance_oid;
    return oid->len == 2 && find(instance, oid->id[0], oid->id[1]) ? SNMP_ERR_NOERROR
                                                                   : SNMP_ERR_NOSUCHINSTANCE;
}

static snmp_err_t get_next(const u32_t *root, u8_t root_size, struct snmp_node_instance *instance)
{
    (void)root;
    (void)root_size;
    struct snmp_obj_id *oid = &instance->instance_oid;
    const u32_t first_row = ((const grid *)(const void *)instance->node)->read_scalar ? 0 : 1;
    u32_t row = oid->len < 2 ? first_row : oid->id[1] + (oid->id[1] < UINT32_MAX);
    for (u32_t column = oid->len > 0 ? oid->id[0] : 1; column <= COLUMNS_MAX; column++) {
        if (find(instance, column, row)) {
            snmp_oid_assign(oid, (const u32_t[]){column, row}, 2);
            return SNMP_ERR_NOERROR;
        }
        row = first_row;
    }
    return SNMP_ERR_NOSUCHINSTANCE;
}

#define GRID(name, content, ...)                                                      \
    static const u32_t name##_oid[] = {__VA_ARGS__};                                  \
    static const grid name##_grid = {{{SNMP_NODE_TABLE, 0}, get, get_next}, content}; \
    static const struct snmp_mib name = SNMP_MIB_CREATE(name##_oid, &name##_grid.node.node)

GRID(system_group, .read_scalar = read_system, 1, 3, 6, 1, 2, 1, 1);
GRID(gateway_group, .read_scalar = read_gateway, FERRULE_OID, 1, 1);
GRID(peer_table, .table = FRL_TABLE_PEERS, FERRULE_OID, 1, 2, 1);
GRID(drop_table, .table = FRL_TABLE_DROPS, FERRULE_OID, 1, 3, 1);
GRID(rule_table, .table = FRL_TABLE_RULES, FERRULE_OID, 1, 4, 1);
GRID(count_table, .table = FRL_TABLE_COUNTS, FERRULE_OID, 1, 5, 1);
GRID(management_table, .table = FRL_TABLE_MANAGEMENT, FERRULE_OID, 1, 6, 1);

void frl_snmp_start(frl_manager *started)
{
    static const struct snmp_mib *mibs[] = {&system_group,    &gateway_group, &peer_table,
                                            &drop_table,      &rule_table,    &count_table,
                                            &management_table};
    if (!manager) {
        snmp_set_mibs(mibs, FRL_COUNT(mibs));
        snmp_init();
    }
    manager = started;
    snmp_set_community(manager->services.snmp_community);
    /* No object can be written. Without a write community, lwIP would answer anyone who tries. */
    snmp_set_community_write(manager->services.snmp_community);
}
