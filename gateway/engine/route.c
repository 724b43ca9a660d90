/* A frame from the plant port: choose its receivers, apply policy, learn its source, queue it. */
#include "gateway/engine/ownership.h"

typedef struct {
    uint16_t to;    /* a peer's index, or FRL_TO_... */
    frl_drop why;   /* if that is FRL_TO_NOBODY */
    bool monitored; /* monitor mode sends it in clear */
    bool guarded;   /* its destination is a station of a protected link */
    bool crosses;   /* its destination is known to be on the network side */
    const frl_rule *dropped_by;
} route;

static bool any_link_in_clear(const frl_gateway *gateway)
{
    for (size_t i = 0; gateway->status.peer_monitor && i < gateway->peer_count; i++) {
        if (frl_link_in_clear(&gateway->peers[i].link)) {
            return true;
        }
    }
    return false;
}

static route route_group(const frl_gateway *gateway, frl_kind kind)
{
    route r = {.to = FRL_TO_EVERY_PEER,
               .monitored = gateway->status.monitor || any_link_in_clear(gateway)};
    /* A port has one neighbour. LLDP from several would give a replaced device the wrong name. */
    if (frl_kind_is_for_neighbour(kind)) {
        r.to = gateway->lldp_peer == FRL_NO_PEER ? FRL_TO_NOBODY : gateway->lldp_peer;
        r.why = FRL_DROP_NO_NEIGHBOUR;
    }
    return r;
}

/* A peer that is down keeps its stations, so that jamming it sends their frames to nobody else. */
static route route_to_peer(const frl_gateway *gateway, const frl_station *station, frl_time now)
{
    const frl_link *link = &gateway->peers[station->side].link;
    if (frl_link_in_clear(link) && frl_station_is_monitored(gateway, station)) {
        return (route){.to = FRL_TO_NOBODY, .monitored = true, .crosses = true};
    }
    const bool anywhere = station->shared && (station->seen == 0 || !frl_link_secured(link, now) ||
                                              frl_station_is_released(gateway, station));
    return (route){
        .to = anywhere ? FRL_TO_LISTING_PEERS : station->side, .guarded = true, .crosses = true};
}

static route route_unicast(const frl_gateway *gateway, const uint8_t *destination, frl_time now)
{
    const frl_stations *stations = &gateway->stations;
    const frl_station *station = frl_stations_last_known(stations, destination);
    const frl_peer *peer = frl_engine_peer_of(gateway, station);
    const bool known = station && frl_stations_current(stations, station, now);
    if (known && peer) {
        return route_to_peer(gateway, station, now);
    }
    const bool crosses = known && station->side == stations->clear_side;
    /* Silence alone does not take a station of a protected link back into the clear. */
    if (gateway->status.monitor && (!peer || frl_link_in_clear(&peer->link))) {
        return (route){.to = FRL_TO_NOBODY, .monitored = true, .crosses = crosses};
    }
    /* With one peer the gateway is a piece of cable, which does not filter. */
    if (known && !crosses && gateway->peer_count != 1) {
        return (route){.to = FRL_TO_NOBODY, .why = FRL_DROP_LOCAL};
    }
    route r = {.to = FRL_TO_NOBODY, .why = FRL_DROP_NO_ROUTE, .crosses = crosses};
    if (gateway->unpinned_peers > 0) {
        r.to = gateway->peer_count == 1 ? 0 : FRL_TO_UNPINNED_PEERS;
    }
    return r;
}

static bool needs_copies(const route *r)
{
    return r->to > FRL_NO_PEER && r->to < FRL_TO_NOBODY;
}

/* A gateway in monitor mode drops nothing, and counts what the protected link would. */
static frl_rule *rule_for(frl_gateway *gateway, const frl_ethernet *frame, const route *r)
{
    uint16_t peer = r->to < FRL_PEERS_MAX ? r->to : FRL_NO_PEER;
    if (r->monitored && r->crosses && gateway->status.monitor) {
        const frl_station *to = frl_stations_last_known(&gateway->stations, frame->destination);
        peer = frl_engine_peer_of(gateway, to) ? to->side : FRL_NO_PEER;
    }
    return frl_policy_search(&gateway->policy, frame, FRL_PATH_PLANT, peer);
}

/* Returns the frame's note for the queue. */
static uint16_t apply_policy(frl_gateway *gateway, const frl_ethernet *frame, route *r)
{
    if (gateway->policy.count == 0) {
        return r->monitored ? r->to | FRL_ALSO_IN_CLEAR : r->to;
    }
    frl_rule *rule = rule_for(gateway, frame, r);
    const bool bypass = rule && rule->action == FRL_ACTION_BYPASS && !r->guarded;
    const bool clear = bypass || r->monitored;
    const bool judge_copies = needs_copies(r) && gateway->has_peer_rules;
    if (judge_copies && !clear) {
        return r->to | FRL_JUDGE_COPIES;
    }

    if (frl_policy_apply(rule) == FRL_ACTION_DROP) {
        gateway->status.would_drop_policy += r->monitored || gateway->status.monitor;
        gateway->status.would_stop += gateway->status.monitor && !judge_copies;
        if (!gateway->status.monitor && !judge_copies) {
            *r = (route){.to = FRL_TO_NOBODY, .why = FRL_DROP_POLICY, .dropped_by = rule};
        }
    }
    if (bypass && (!frl_address_is_group(frame->destination) ||
                   frl_address_is_link_local(frame->destination))) {
        return FRL_TO_NOBODY | FRL_ALSO_IN_CLEAR;
    }
    return (uint16_t)(r->to | (clear ? FRL_ALSO_IN_CLEAR : 0) |
                      (judge_copies ? FRL_JUDGE_COPIES : 0));
}

static frl_tx_queue_name tx_queue_for(const frl_gateway *gateway, const route *r, bool group,
                                      frl_kind kind)
{
    if (frl_kind_is_urgent(kind)) {
        return (group || needs_copies(r)) && !gateway->config.ring ? FRL_TX_URGENT_COPIES
                                                                   : FRL_TX_URGENT;
    }
    /* With one peer nothing is copied, and one queue keeps the frames in order. */
    if (!needs_copies(r) || gateway->peer_count == 1) {
        return FRL_TX_BULK;
    }
    return kind == FRL_KIND_DCP ? FRL_TX_DCP_COPIES : FRL_TX_BULK_COPIES;
}

static frl_drop refuse(frl_gateway *gateway, frl_drop reason, const frl_ethernet *frame,
                       const route *r, frl_time now)
{
    const frl_peer *peer = r && r->to < FRL_PEERS_MAX ? &gateway->peers[r->to] : NULL;
    const frl_refusal refusal = {frame->frame, FRL_PATH_PLANT, peer, r ? r->dropped_by : NULL};
    return frl_refuse(gateway, reason, &refusal, now);
}

frl_drop frl_route_receive(frl_gateway *gateway, const frl_ethernet *frame, frl_time arrived)
{
    if (!frl_ethernet_fits_plant(frame)) {
        return refuse(gateway, FRL_DROP_BAD_LENGTH, frame, NULL, arrived);
    }
    const frl_kind kind = frl_engine_classify(gateway, frame);
    if (kind == FRL_KIND_OWN_CABLE) {
        return FRL_DROP_LINK_LOCAL;
    }
    if (gateway->status.plant_held) {
        return refuse(gateway, FRL_DROP_LINK_DOWN, frame, NULL, arrived);
    }
    if (frame->type == FRL_ETHERTYPE &&
        frl_address_equal(frame->destination, gateway->local.address) &&
        frl_keying_receive_at_plant(gateway, frame, arrived)) {
        return refuse(gateway, FRL_DROP_WRONG_PORT, frame, NULL, arrived);
    }
    const bool group = frl_address_is_group(frame->destination);
    route r =
        group ? route_group(gateway, kind) : route_unicast(gateway, frame->destination, arrived);
    uint16_t note = frl_engine_is_exempt(gateway, kind) ? r.to : apply_policy(gateway, frame, &r);

    /* A frame whose copies are yet to be judged is learned from when one of them passes. */
    const bool undecided = (note & (FRL_JUDGE_COPIES | FRL_ALSO_IN_CLEAR)) == FRL_JUDGE_COPIES;
    if (!undecided && r.why != FRL_DROP_POLICY) {
        frl_learn_from_plant(gateway, frame->source, r.crosses, arrived);
    }
    if (note == FRL_TO_NOBODY) {
        return r.why ? refuse(gateway, r.why, frame, &r, arrived) : FRL_ACCEPT;
    }

    const frl_tx_queue_name tx = tx_queue_for(gateway, &r, group, kind);
    if (tx == FRL_TX_BULK &&
        frl_queue_exceeds(&gateway->tx_queues[tx].queue, frl_engine_share(frame, kind))) {
        return refuse(gateway, FRL_DROP_QUEUE_FULL, frame, &r, arrived);
    }
    unsigned priority = frl_ethernet_priority(frame);
    if (frl_kind_is_urgent(kind)) {
        note |= frl_pace_of(kind) == FRL_CYCLIC ? FRL_IS_CYCLIC : 0;
        priority = priority == 0 ? FRL_CYCLIC_PRIORITY : priority;
    }
    note |= (uint16_t)(priority << FRL_PRIORITY_SHIFT);
    const frl_drop drop =
        frl_outbound_enqueue(gateway, tx, frame->frame, (frl_label){arrived, note});
    return drop ? refuse(gateway, drop, frame, &r, arrived) : FRL_ACCEPT;
}
