/* The way to the plant port: check a frame's age and source, apply policy, learn, queue it. Nothing
 * else writes to the plant's queues. */
#include "gateway/engine/ownership.h"

static frl_drop enqueue(frl_gateway *gateway, frl_span frame, frl_kind kind, size_t share,
                        frl_time deadline)
{
    frl_queue *queue =
        frl_kind_is_urgent(kind) ? &gateway->urgent_to_plant : &gateway->bulk_to_plant;
    return !frl_queue_exceeds(queue, share) &&
                   frl_queue_push(queue, frame, (frl_label){.time = deadline})
               ? FRL_ACCEPT
               : FRL_DROP_QUEUE_FULL;
}

static frl_drop admit_protected(frl_gateway *gateway, const frl_origin *origin, frl_span bytes,
                                frl_time now, const frl_rule **dropped_by)
{
    frl_ethernet frame;
    if (!frl_ethernet_parse(&frame, bytes.data, bytes.size) || !frl_ethernet_fits_plant(&frame)) {
        return FRL_DROP_BAD_LENGTH;
    }
    frl_peer *peer = origin->peer;
    const uint16_t index = (uint16_t)(peer - gateway->peers);
    const frl_kind kind = frl_engine_classify(gateway, &frame);
    const frl_time deadline = frl_link_deadline(&peer->link, origin->session, origin->first_pn,
                                                origin->last_pn, frl_pace_of(kind));
    if (now > deadline) {
        frl_link_refresh(&peer->link, now);
        frl_engine_wake_by(gateway, frl_link_heartbeat_at(&peer->link));
        return FRL_DROP_DELAYED;
    }
    peer->counts.frames_received++;
    frl_station *station = frl_stations_find(&gateway->stations, frame.source, now);
    if (!frl_peer_may_use_source(gateway, index, station, now)) {
        return FRL_DROP_STATION_CONFLICT;
    }
    if (kind == FRL_KIND_OWN_CABLE) { /* from a peer of the first release */
        return FRL_DROP_LINK_LOCAL;
    }
    if (frl_kind_is_for_neighbour(kind) && index != gateway->lldp_peer) {
        return FRL_DROP_NO_NEIGHBOUR;
    }
    frl_rule *rule = frl_engine_is_exempt(gateway, kind)
                         ? NULL
                         : frl_policy_match(&gateway->policy, &frame, FRL_PATH_PEERS, index);
    if (frl_policy_apply(rule) == FRL_ACTION_DROP) {
        if (!gateway->status.monitor) {
            *dropped_by = rule;
            return FRL_DROP_POLICY;
        }
        gateway->status.would_drop_policy++;
        gateway->status.would_stop++;
    }
    frl_learn_from_peer(gateway, index, station, frame.source, now);
    if (frl_pace_of(kind) == FRL_CYCLIC) {
        frl_streams_add(&gateway->streams, frame.destination);
        frl_gaps_note(&peer->gaps, now);
    }
    if (gateway->peer_count > 1 &&
        frl_address_number(frame.destination) != gateway->usual_destination) {
        frl_watch_for_stray(gateway, peer, &frame, now);
    }
    return enqueue(gateway, bytes, kind, frl_engine_share(&frame, kind), deadline);
}

frl_drop frl_admit_protected(frl_gateway *gateway, const frl_origin *origin, frl_span bytes,
                             frl_time now)
{
    const frl_rule *rule = NULL;
    const frl_drop drop = admit_protected(gateway, origin, bytes, now, &rule);
    return drop ? frl_refuse(gateway, drop,
                             &(frl_refusal){bytes, FRL_PATH_PEERS, origin->peer, rule}, now)
                : FRL_ACCEPT;
}

/* Other multicast, and unicast that a switch has flooded, is not meant for our equipment. */
static bool would_be_missed(const frl_gateway *gateway, const frl_ethernet *frame, bool from_peer)
{
    if (frl_address_is_group(frame->destination)) {
        return from_peer;
    }
    const frl_station *to = frl_stations_last_known(&gateway->stations, frame->destination);
    return to && to->side == gateway->stations.plant_side;
}

static frl_drop admit_clear(frl_gateway *gateway, const frl_ethernet *frame, frl_time arrived,
                            const frl_rule **dropped_by)
{
    const frl_kind kind = frl_engine_classify(gateway, frame);
    if (kind == FRL_KIND_OWN_CABLE) {
        return FRL_DROP_LINK_LOCAL;
    }
    if (frl_background_hear(gateway, frame)) {
        return FRL_DROP_BACKGROUND;
    }
    frl_station *station = frl_stations_find(&gateway->stations, frame->source, arrived);
    /* A station of a link in monitor mode is judged as it will be once that link is protected. */
    const bool from_peer = station && frl_station_is_monitored(gateway, station);
    const bool monitored = gateway->status.monitor || from_peer;
    frl_rule *rule = frl_policy_match(&gateway->policy, frame, FRL_PATH_CLEAR,
                                      from_peer ? station->side : FRL_NO_PEER);
    const frl_action action = frl_policy_apply(rule);
    if (action != FRL_ACTION_BYPASS && !monitored) {
        *dropped_by = action == FRL_ACTION_DROP ? rule : NULL;
        return action == FRL_ACTION_DROP ? FRL_DROP_POLICY : FRL_DROP_UNPROTECTED;
    }
    if (!frl_clear_may_use_source(gateway, station, arrived) ||
        frl_engine_is_gateway(gateway, frame->source)) {
        return FRL_DROP_STATION_CONFLICT;
    }
    if (!frl_ethernet_fits_plant(frame)) {
        return FRL_DROP_BAD_LENGTH;
    }
    gateway->status.clear_received++;
    gateway->status.would_drop_unprotected += action == FRL_ACTION_PROTECT;
    gateway->status.would_drop_policy += action == FRL_ACTION_DROP;
    if (from_peer ? action == FRL_ACTION_DROP : action != FRL_ACTION_BYPASS) {
        gateway->status.would_stop += would_be_missed(gateway, frame, from_peer);
    }
    frl_learn_from_clear(gateway, station, frame->source, arrived);
    if (frl_pace_of(kind) == FRL_CYCLIC && from_peer) {
        frl_streams_add(&gateway->streams, frame->destination);
    }
    const frl_time limit = frl_age_limit(gateway->local.max_delay, frl_pace_of(kind));
    frl_writer copy = frl_write(gateway->opened, sizeof gateway->opened);
    frl_vlan_to_plant(gateway, frame, &copy);
    return enqueue(gateway, (frl_span){copy.start, copy.used}, kind,
                   frl_engine_share(frame, kind) / 2, arrived + frl_receivers_share(limit));
}

frl_drop frl_admit_clear(frl_gateway *gateway, const frl_ethernet *frame, frl_time arrived)
{
    const frl_rule *rule = NULL;
    const frl_drop drop = admit_clear(gateway, frame, arrived, &rule);
    return drop ? frl_refuse(gateway, drop,
                             &(frl_refusal){frame->frame, FRL_PATH_CLEAR, NULL, rule}, arrived)
                : FRL_ACCEPT;
}

/* A queued frame has no note of its origin, so its source has to tell. */
static void drop_queued(frl_gateway *gateway, frl_drop reason, frl_span frame, frl_time now)
{
    const frl_station *from =
        frl_stations_last_known(&gateway->stations, &frame.data[FRL_ADDRESS_SIZE]);
    const frl_peer *peer = frl_engine_peer_of(gateway, from);
    const frl_refusal refusal = {frame, peer ? FRL_PATH_PEERS : FRL_PATH_CLEAR, peer, NULL};
    frl_engine_drop(gateway, frl_refuse(gateway, reason, &refusal, now));
}

frl_priority frl_admit_pending(const frl_gateway *gateway)
{
    if (gateway->urgent_to_plant.count > 0) {
        return FRL_URGENT;
    }
    return gateway->bulk_to_plant.count > 0 ? FRL_BULK : FRL_NOTHING;
}

size_t frl_admit_transmit(frl_gateway *gateway, frl_writer *out, frl_time now)
{
    frl_span frame;
    frl_label label;
    if (!frl_queue_take(&gateway->urgent_to_plant, &frame, &label) &&
        !frl_queue_take(&gateway->bulk_to_plant, &frame, &label)) {
        return 0;
    }
    if (now > label.time || gateway->status.plant_held) {
        drop_queued(gateway, now > label.time ? FRL_DROP_DELAYED : FRL_DROP_LINK_DOWN, frame, now);
        return 0;
    }
    gateway->last_deadline = label.time;
    frl_put(out, frame.data, frame.size);
    return out->used;
}
