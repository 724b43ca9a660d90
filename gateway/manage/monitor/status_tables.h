/* The tables of a gateway's status. This is their one definition: report.c writes them as JSON,
 * gateway/ip/snmp.c serves them, and a board's console prints them. */
#ifndef FRL_STATUS_TABLES_H
#define FRL_STATUS_TABLES_H

#include "gateway/gateway.h"

typedef enum {
    FRL_TABLE_PEERS,
    FRL_TABLE_RULES,
    /* In the rest, the first cell of a row is a count. */
    FRL_TABLE_DROPS,
    FRL_TABLE_COUNTS,
    FRL_TABLE_MANAGEMENT,
} frl_table;

typedef enum {
    FRL_CELL_TEXT,    /* `text`, which may be NULL */
    FRL_CELL_STATE,   /* `text` words it, and `number` is 1 if all is well */
    FRL_CELL_TRUTH,   /* `number` is 0 or 1 */
    FRL_CELL_SECONDS, /* `number` is an frl_time, or FRL_NEVER for none */
    FRL_CELL_GAP,     /* `number` is a short frl_time, or 0 for none */
    FRL_CELL_COUNT,
} frl_cell_type;

typedef struct {
    const char *key;     /* in JSON */
    uint8_t snmp_column; /* 0: the MIB lacks it */
    frl_cell_type type;
    const char *text; /* lives for ever */
    uint64_t number;
} frl_cell;

enum {
    FRL_NAME_COLUMN = 2, /* of every table in the MIB; the first is the row's index */
    FRL_CELLS_MAX = 9 + sizeof(frl_peer_counts) / sizeof(uint64_t),
};

typedef struct {
    char name[FRL_NAME_MAX + 1]; /* a copy, since a reload may move the engine's */
    size_t count;                /* 0: the table has no such row */
    frl_cell cells[FRL_CELLS_MAX];
} frl_row;

typedef struct {
    frl_table table;
    size_t index;
    frl_row *row;
} frl_row_query;

/* An engine call that answers an frl_row_query, for any table but FRL_TABLE_MANAGEMENT. */
void frl_copy_row(frl_gateway *gateway, frl_time now, void *query);

/* A row of FRL_TABLE_MANAGEMENT, from the manager's counters. */
void frl_management_row(const uint64_t *counters, size_t index, frl_row *row);

/* The cell with that key, or NULL. */
const frl_cell *frl_row_cell(const frl_row *row, const char *key);

#endif
