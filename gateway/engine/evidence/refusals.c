/* Turns a refused frame into an entry of the drop log, and an entry into status. */
#include "gateway/engine/engine.h"

/* Longer than any PROFINET watchdog. */
#define STREAM_PAUSE (2 * FRL_SECOND)

enum {
    WATCHDOG_FRAMES = 3
};

/* As rules name them. Of a frame's classes, the first that is listed here counts. */
static const struct {
    uint16_t class;
    const char *name;
} services[] = {
    {FRL_CLASS_CYCLIC, "cyclic"},
    {FRL_CLASS_ALARM, "alarm"},
    {FRL_CLASS_DCP_RESET, "dcp-reset"},
    {FRL_CLASS_DCP_SET, "dcp-set"},
    {FRL_CLASS_DCP_IDENTIFY, "dcp-identify"},
    {FRL_CLASS_DCP, "dcp"},
    {FRL_CLASS_RPC_CONNECT, "rpc-connect"},
    {FRL_CLASS_RPC_READ, "rpc-read"},
    {FRL_CLASS_RPC_WRITE, "rpc-write"},
    {FRL_CLASS_RPC_CONTROL, "rpc-control"},
    {FRL_CLASS_RPC, "rpc"},
    {FRL_CLASS_PTCP, "ptcp"},
    {FRL_CLASS_LLDP, "lldp"},
    {FRL_CLASS_ARP, "arp"},
    {0, NULL},
};

static uint8_t service_of(uint16_t classes)
{
    uint8_t index = 0;
    while (services[index].class != 0 && !(services[index].class & classes)) {
        index++;
    }
    return index;
}

/* Anybody can send from a stream's addresses, so that counts only while the stream is silent. */
static bool interrupts_stream(const frl_gateway *gateway, const frl_ethernet *frame, frl_path path,
                              frl_time now)
{
    if (!frl_streams_have(&gateway->streams, frame->destination)) {
        return false;
    }
    const frl_station *station = frl_stations_last_known(&gateway->stations, frame->source);
    return path != FRL_PATH_CLEAR || (station && now > station->seen + STREAM_PAUSE / 2);
}

static void count(frl_gateway *gateway, frl_drop_cause cause, const frl_ethernet *frame,
                  bool of_stream, frl_time now)
{
    frl_drop_entry *entry = frl_drop_log_place(&gateway->drop_log, cause, frame->destination, now);
    if (entry) {
        entry->run = of_stream && now <= entry->last + STREAM_PAUSE ? entry->run : 0;
        entry->run = (uint8_t)(entry->run + (of_stream && entry->run < WATCHDOG_FRAMES));
        entry->count += entry->count < UINT32_MAX;
        entry->last = now > entry->last ? now : entry->last;
        entry->settled = false;
    }
}

frl_drop frl_refuse(frl_gateway *gateway, frl_drop reason, const frl_refusal *refusal, frl_time now)
{
    frl_ethernet frame;
    if (frl_drop_is_harmless(reason) ||
        !frl_ethernet_parse(&frame, refusal->frame.data, refusal->frame.size)) {
        return reason;
    }
    const frl_path path = refusal->path;
    const frl_peer *peer = refusal->peer;
    frl_frame_fields fields;
    frl_frame_fields_of(&fields, &frame, &gateway->policy.fragments[path],
                        path == FRL_PATH_PEERS ? (uint16_t)(peer - gateway->peers) : FRL_NO_PEER);
    if (reason == FRL_DROP_UNPROTECTED && frl_background_has(gateway, &frame, &fields)) {
        return FRL_DROP_BACKGROUND;
    }
    const frl_drop_cause cause = {
        .peer = peer ? peer->id : 0,
        .reason = (uint8_t)reason,
        .path = (uint8_t)path,
        .rule = refusal->rule ? (uint8_t)(refusal->rule - gateway->policy.rules) : FRL_NO_RULE,
        .service = service_of(fields.classes),
    };
    const bool of_stream =
        (fields.classes & FRL_CLASS_CYCLIC) && interrupts_stream(gateway, &frame, path, now);
    count(gateway, cause, &frame, of_stream, now);
    return reason;
}

void frl_watch_for_stray(frl_gateway *gateway, const frl_peer *peer, const frl_ethernet *frame,
                         frl_time now)
{
    frl_station *to = frl_stations_find(&gateway->stations, frame->destination, now);
    if (to && to->side == gateway->stations.plant_side) {
        gateway->usual_destination = to->key;
    } else if (frl_engine_peer_of(gateway, to) &&
               !frl_stations_listing(&gateway->stations, to, (uint16_t)(peer - gateway->peers))) {
        const frl_drop_cause cause = {peer->id, FRL_ACCEPT, FRL_PATH_PEERS, FRL_NO_RULE,
                                      service_of(0)};
        count(gateway, cause, frame, false, now);
    }
}

static const frl_peer *peer_with_id(const frl_gateway *gateway, uint32_t id)
{
    for (size_t i = 0; id != 0 && i < gateway->peer_count; i++) {
        if (gateway->peers[i].id == id) {
            return &gateway->peers[i];
        }
    }
    return NULL;
}

static frl_station_status place_of(const frl_gateway *gateway, const uint8_t *address, frl_time now)
{
    const frl_station *station = frl_stations_find(&gateway->stations, address, now);
    const frl_peer *peer = frl_engine_peer_of(gateway, station);
    frl_station_status status = {.peer = peer ? peer->name : NULL,
                                 .pinned = station && station->pinned};
    memcpy(status.address, address, FRL_ADDRESS_SIZE);
    return status;
}

bool frl_gateway_recent_drop(const frl_gateway *gateway, size_t index, frl_time now,
                             frl_recent_drop *status)
{
    if (index >= FRL_RECENT_DROPS || gateway->drop_log.entries[index].count == 0) {
        return false;
    }
    const frl_drop_entry *entry = &gateway->drop_log.entries[index];
    const frl_drop_cause *cause = &entry->cause;
    const uint8_t *source = &entry->addresses[FRL_ADDRESS_SIZE];
    const bool claimed = cause->path == FRL_PATH_CLEAR;
    const frl_peer *peer =
        claimed ? frl_engine_find_peer(gateway, source) : peer_with_id(gateway, cause->peer);
    *status = (frl_recent_drop){
        .reason = (frl_drop)cause->reason,
        .rule = cause->rule == FRL_NO_RULE ? NULL : gateway->policy.rules[cause->rule].name,
        .peer = peer ? peer->name : NULL,
        .service = services[cause->service].name,
        .source = place_of(gateway, source, now),
        .destination = place_of(gateway, entry->addresses, now),
        .count = entry->count,
        .first_age = now - frl_earlier(entry->first, now),
        .last_age = now - frl_earlier(entry->last, now),
        .serial = entry->serial,
        .from_plant = cause->path == FRL_PATH_PLANT,
        .claimed = claimed,
        .is_rest = entry->is_rest,
        .settled = entry->settled,
        .peer_pins = peer && peer->pinned,
        .peer_floods = peer && (peer->link.peer_says & FRL_SAYS_MANY_PEERS),
        .destination_known = frl_stations_find(&gateway->stations, entry->addresses, now) != NULL,
        .stops_stream = entry->run >= WATCHDOG_FRAMES && now <= entry->last + STREAM_PAUSE,
    };
    return true;
}
