#include "gateway/manage/monitor/findings.h"

/* How long a finding stands after its last frame. A station that is cut off soon sends only now
 * and then, and a wrong pin stays wrong until the configuration changes. */
#define BRIEFLY (10 * FRL_SECOND)
#define FOR_A_PIN (120 * FRL_SECOND)

enum {
    FIRST_DROP = 2,
    FIRST_PEER = FIRST_DROP + FRL_RECENT_DROPS,
    PLACES_PER_CALL = 16, /* forwarding waits meanwhile */
    PROFINET_MBIT = 100,
};

static bool of_port(frl_event *event, frl_port port, const frl_link_state *link, bool second)
{
    event->kind = second ? FRL_EVENT_SMALL_MTU : FRL_EVENT_SLOW_LINK;
    event->number = second ? link->small_mtu : link->up ? link->mbit : 0;
    frl_event_set_names(event, port == FRL_PLANT ? "plant" : "network", NULL);
    return event->number > 0 && (second || event->number < PROFINET_MBIT);
}

void frl_describe_refusal(frl_event *event, frl_event_kind kind, const frl_recent_drop *drop)
{
    *event = (frl_event){.kind = kind,
                         .detail = frl_drop_name(drop->reason),
                         .service = drop->service,
                         .claimed = drop->claimed};
    frl_event_set_names(event, drop->peer, drop->rule);
    memcpy(event->from, drop->source.address, FRL_ADDRESS_SIZE);
    memcpy(event->to, drop->destination.address, FRL_ADDRESS_SIZE);
}

static bool of_conflict(frl_event *event, const frl_recent_drop *drop)
{
    const frl_station_status *source = &drop->source;
    const bool by_pin = source->pinned || drop->peer_pins;
    frl_describe_refusal(event,
                         source->pinned ? FRL_EVENT_CROSSED
                         : by_pin       ? FRL_EVENT_NOT_PINNED
                                        : FRL_EVENT_TAKEN,
                         drop);
    frl_event_set_names(event, drop->peer, source->peer);
    event->detail = source->peer ? NULL : "on the plant side";
    return source->peer != drop->peer && drop->last_age < (by_pin ? FOR_A_PIN : BRIEFLY);
}

/* A peer that has several peers floods only until the station has answered. */
static bool of_stray(frl_event *event, const frl_recent_drop *drop)
{
    frl_describe_refusal(event, FRL_EVENT_NOT_PEERS, drop);
    frl_event_set_names(event, drop->peer, drop->destination.peer);
    return drop->destination.peer && drop->destination.peer != drop->peer &&
           drop->last_age < BRIEFLY &&
           (!drop->peer_floods || drop->first_age >= drop->last_age + FRL_SECOND);
}

static bool of_drop(frl_event *event, const frl_recent_drop *drop, bool second)
{
    if (drop->settled || drop->is_rest) {
        return false;
    }
    if (second) {
        frl_describe_refusal(event, FRL_EVENT_STREAM_LOST, drop);
        return drop->stops_stream;
    }
    if (drop->reason == FRL_DROP_NO_ROUTE) {
        frl_describe_refusal(event, FRL_EVENT_NO_ROUTE, drop);
        return !drop->destination_known && drop->last_age < BRIEFLY;
    }
    if (drop->claimed || !drop->peer) {
        return false;
    }
    return drop->reason == FRL_ACCEPT
               ? of_stray(event, drop)
               : drop->reason == FRL_DROP_STATION_CONFLICT && of_conflict(event, drop);
}

static bool of_peer(frl_event *event, const frl_peer_status *peer, const uint8_t *own_address,
                    bool second)
{
    event->kind = second                ? FRL_EVENT_OUR_TWIN
                  : peer->at_plant_port ? FRL_EVENT_SWAPPED
                                        : FRL_EVENT_TWINS;
    const bool found = second ? peer->hears_our_twin : peer->at_plant_port || peer->has_twin;
    if (found) {
        frl_event_set_names(event, peer->name, NULL);
        memcpy(event->from, second ? own_address : peer->address, FRL_ADDRESS_SIZE);
    }
    return found;
}

static bool look(const frl_gateway *gateway, frl_time now, frl_finding_query *asked)
{
    const size_t index = asked->place / 2;
    const bool second = asked->place++ % 2;
    frl_event *event = &asked->finding;
    if (index < FIRST_DROP) {
        return of_port(event, (frl_port)index, &asked->links[index], second);
    }
    if (index < FIRST_PEER) {
        frl_recent_drop drop;
        return frl_gateway_recent_drop(gateway, index - FIRST_DROP, now, &drop) &&
               of_drop(event, &drop, second);
    }
    frl_peer_status peer;
    if (!frl_gateway_peer(gateway, index - FIRST_PEER, now, &peer)) {
        asked->place = FRL_FINDING_PLACES;
        return false;
    }
    return of_peer(event, &peer, frl_gateway_address(gateway), second);
}

void frl_copy_finding(frl_gateway *gateway, frl_time now, void *query)
{
    frl_finding_query *asked = query;
    asked->found = false;
    for (size_t i = 0; i < PLACES_PER_CALL && !asked->found && asked->place < FRL_FINDING_PLACES;
         i++) {
        asked->found = look(gateway, now, asked);
    }
}
