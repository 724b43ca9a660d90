#include "gateway/status.h"

#include "gateway/engine/engine.h"

uint64_t frl_gateway_drops(const frl_gateway *gateway, frl_drop reason)
{
    if (!frl_drop_name(reason)) {
        return 0;
    }
    return gateway->drops[reason] +
           (reason == FRL_DROP_INCOMPLETE ? gateway->reassembly.abandoned : 0);
}

uint64_t frl_gateway_refused(const frl_gateway *gateway)
{
    uint64_t sum = gateway->reassembly.abandoned;
    for (frl_drop reason = FRL_ACCEPT; reason < FRL_DROP_END; reason++) {
        sum += gateway->drops[reason] == 0 || frl_drop_is_harmless(reason) ? 0
                                                                           : gateway->drops[reason];
    }
    return sum;
}

void frl_gateway_summary(const frl_gateway *gateway, frl_gateway_status *status)
{
    *status = gateway->status;
}

const uint8_t *frl_gateway_address(const frl_gateway *gateway)
{
    return gateway->local.address;
}

size_t frl_gateway_memory_used(const frl_gateway *gateway)
{
    return gateway->memory_used;
}

static const char *error_of(const frl_peer *peer, bool secured, frl_time now)
{
    if (secured || !frl_link_loses_heartbeats(&peer->link, now)) {
        return peer->handshake.error;
    }
    return "keys are agreed, but heartbeats are lost: if a switch drops tagged frames, set "
           "vlan = \"untagged\"";
}

bool frl_gateway_peer(const frl_gateway *gateway, size_t index, frl_time now,
                      frl_peer_status *status)
{
    const frl_peer *peer = frl_engine_peer_at(gateway, index);
    if (!peer) {
        return false;
    }
    const frl_suite *suite = peer->link.current->keys.suite;
    const bool secured = frl_link_secured(&peer->link, now) &&
                         frl_link_answered(&peer->link, peer->link.current->keys.max_delay, now);
    const uint32_t *recent = peer->gaps.recent;
    *status = (frl_peer_status){
        .name = peer->name,
        .secured = secured,
        .suite = suite ? suite->name : NULL,
        .error = error_of(peer, secured, now),
        .key_age = suite ? now - peer->link.current_since : 0,
        .handshakes = peer->link.sessions_confirmed,
        .in_clear = frl_link_in_clear(&peer->link),
        .rekeying = suite && frl_handshake_is_outdated(&peer->handshake),
        .id = peer->id,
        .has_twin = frl_link_has_twins(&peer->link, now),
        .hears_our_twin = secured && (peer->link.peer_says & FRL_SAYS_TWINS),
        .at_plant_port = peer->handshake.error == frl_cables_are_swapped,
        .worst_gap = peer->gaps.worst,
        .recent_gap = recent[recent[1] > recent[0]],
    };
    memcpy(status->address, peer->link.remote.address, FRL_ADDRESS_SIZE);
#define COPY(field, name) status->field = peer->counts.field;
    FRL_PEER_COUNTS(COPY)
#undef COPY
    return true;
}

bool frl_gateway_rule(const frl_gateway *gateway, size_t index, frl_rule_status *status)
{
    static const char *const actions[] = {[FRL_ACTION_BYPASS] = "bypass",
                                          [FRL_ACTION_PROTECT] = "protect",
                                          [FRL_ACTION_DROP] = "drop"};
    if (index >= gateway->policy.count) {
        return false;
    }
    const frl_rule *rule = &gateway->policy.rules[index];
    const frl_time closes_at = rule->closed ? 0 : rule->closes_at * FRL_SECOND;
    *status = (frl_rule_status){rule->name, actions[rule->action], rule->hits,
                                rule->timed ? closes_at : FRL_NEVER};
    return true;
}

bool frl_gateway_next_station(const frl_gateway *gateway, size_t *cursor, frl_time now,
                              frl_station_status *status)
{
    const frl_stations *stations = &gateway->stations;
    while (*cursor < stations->capacity) {
        const frl_station *station = &stations->entries[(*cursor)++];
        if (frl_stations_current(stations, station, now) && station->side != stations->clear_side) {
            const frl_peer *peer = frl_engine_peer_of(gateway, station);
            *status =
                (frl_station_status){.peer = peer ? peer->name : NULL, .pinned = station->pinned};
            frl_station_address(station, status->address);
            return true;
        }
    }
    return false;
}
