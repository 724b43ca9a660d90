#include "gateway/manage/monitor/readings.h"

typedef struct {
    size_t index;
    frl_peer_status status;
} peer_query;

static void copy_peer(frl_gateway *gateway, frl_time now, void *argument)
{
    peer_query *peer = argument;
    (void)frl_gateway_peer(gateway, peer->index, now, &peer->status);
}

frl_peer_status frl_read_peer(const frl_manager *manager, size_t index)
{
    peer_query peer = {.index = index};
    frl_manager_call_engine(manager, copy_peer, &peer);
    return peer.status;
}

bool frl_read_row(const frl_manager *manager, frl_table table, size_t index, frl_row *row)
{
    if (table == FRL_TABLE_MANAGEMENT) {
        frl_management_row(manager->counters, index, row);
    } else {
        frl_manager_call_engine(manager, frl_copy_row, &(frl_row_query){table, index, row});
    }
    return row->count > 0;
}

typedef struct {
    size_t index;
    frl_recent_drop *drop;
    bool found;
} drop_query;

static void copy_recent_drop(frl_gateway *gateway, frl_time now, void *argument)
{
    drop_query *asked = argument;
    asked->found = frl_gateway_recent_drop(gateway, asked->index, now, asked->drop);
}

bool frl_read_recent_drop(const frl_manager *manager, size_t index, frl_recent_drop *drop)
{
    drop_query asked = {.index = index, .drop = drop};
    frl_manager_call_engine(manager, copy_recent_drop, &asked);
    return asked.found && drop->reason != FRL_ACCEPT;
}

bool frl_read_finding(const frl_manager *manager, frl_finding_query *query)
{
    for (frl_port port = FRL_PLANT; port <= FRL_NETWORK; port++) {
        query->links[port] = manager->host.link(manager->host.context, port);
    }
    for (query->found = false; !query->found && query->place < FRL_FINDING_PLACES;) {
        frl_manager_call_engine(manager, frl_copy_finding, query);
    }
    return query->found;
}

static void copy_summary(frl_gateway *gateway, frl_time now, void *argument)
{
    (void)now;
    frl_gateway_summary(gateway, argument);
}

frl_gateway_status frl_read_summary(const frl_manager *manager)
{
    frl_gateway_status summary = {0};
    frl_manager_call_engine(manager, copy_summary, &summary);
    return summary;
}

static void copy_stations(frl_gateway *gateway, frl_time now, void *argument)
{
    frl_stations_reading *some = argument;
    while (some->count < FRL_STATIONS_PER_READING &&
           frl_gateway_next_station(gateway, &some->cursor, now, &some->stations[some->count])) {
        some->count++;
    }
}

frl_stations_reading frl_read_stations(const frl_manager *manager, size_t cursor)
{
    frl_stations_reading some = {.cursor = cursor};
    frl_manager_call_engine(manager, copy_stations, &some);
    return some;
}
