/* One item of the engine's status, for the manager's thread. Strings last until the next load. */
#ifndef FRL_READINGS_H
#define FRL_READINGS_H

#include "gateway/manage/manager.h"
#include "gateway/manage/monitor/status_tables.h"

enum {
    FRL_STATIONS_PER_READING = 3
};

typedef struct {
    size_t cursor;
    size_t count;
    frl_station_status stations[FRL_STATIONS_PER_READING];
} frl_stations_reading;

/* The index must be below the configuration's count. */
frl_peer_status frl_read_peer(const frl_manager *manager, size_t index);

/* False if the table has no such row. */
bool frl_read_row(const frl_manager *manager, frl_table table, size_t index, frl_row *row);

/* False if that place is empty, or its frames were not dropped. */
bool frl_read_recent_drop(const frl_manager *manager, size_t index, frl_recent_drop *drop);

/* Moves on to the next finding, from a query of zeros. False after the last. */
bool frl_read_finding(const frl_manager *manager, frl_finding_query *query);

frl_gateway_status frl_read_summary(const frl_manager *manager);
frl_stations_reading frl_read_stations(const frl_manager *manager, size_t cursor);

#endif
