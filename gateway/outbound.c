/* From the queues to the network port. Sealing comes last, so that packet numbers follow the order
 * on the wire, and a multicast is copied only as the port takes it. */
#include "gateway/engine.h"

static frl_lane_name first_lane(const frl_gateway *gateway)
{
#pragma GCC unroll 4
    for (frl_lane_name lane = FRL_LANE_URGENT; lane < FRL_LANE_END; lane++) {
        if (gateway->lanes[lane].queue.count > 0) {
            return lane;
        }
    }
    return FRL_LANE_END;
}

frl_priority frl_outbound_pending(const frl_gateway *gateway)
{
    frl_lane_name lane = first_lane(gateway);
    if (gateway->heartbeats || lane <= FRL_LANE_URGENT_COPIES) {
        return FRL_URGENT;
    }
    return lane == FRL_LANE_END ? FRL_NOTHING : FRL_BULK;
}

static frl_drop send_heartbeat(frl_gateway *gateway, frl_writer *out, frl_time now)
{
    frl_peer *peer = gateway->heartbeats;
    gateway->heartbeats = peer->next_heartbeat;
    peer->heartbeat_listed = false;
    frl_drop drop = FRL_ACCEPT;
    if (frl_link_heartbeat_at(&peer->link) <= now) { /* a probe's keys may have gone since */
        drop = frl_link_heartbeat(&peer->link, now, out);
    }
    frl_keying_attend(gateway, peer, now);
    return drop;
}

/* The oldest frame of a lane, and the range of peers that it may go to. */
typedef struct {
    frl_lane *lane;
    frl_ethernet frame;
    uint16_t note;
    size_t first_peer;
    size_t end_peer;
} parcel;

static void unpack(parcel *p, const frl_gateway *gateway, frl_lane *lane)
{
    const frl_span bytes = frl_queue_peek(&lane->queue, &p->note);
    bool parsed = frl_ethernet_parse(&p->frame, bytes.data, bytes.size); /* it was, when it came */
    (void)parsed;
    const size_t to = p->note & FRL_TO_MASK;
    p->lane = lane;
    p->first_peer = to < FRL_PEERS_MAX ? to : 0;
    p->end_peer = to < FRL_PEERS_MAX ? to + 1 : gateway->peer_count;
    if (to == FRL_TO_NOBODY) {
        p->end_peer = 0;
    }
}

static void pop(frl_lane *lane)
{
    frl_queue_pop(&lane->queue);
    lane->next_peer = 0;
    lane->accounted = false;
}

static frl_drop send_as_it_is(frl_lane *lane, frl_writer *out)
{
    uint16_t note;
    const frl_span frame = frl_queue_peek(&lane->queue, &note);
    frl_put(out, frame.data, frame.size);
    pop(lane);
    return FRL_ACCEPT;
}

static bool is_receiver(frl_gateway *gateway, const parcel *p, size_t index, frl_time now)
{
    const frl_peer *peer = &gateway->peers[index];
    if (!frl_link_secured(&peer->link, now) ||
        ((p->note & FRL_TO_MASK) == FRL_TO_UNPINNED_PEERS && peer->pinned) ||
        ((p->note & FRL_ALSO_IN_CLEAR) && frl_link_in_clear(&peer->link))) {
        return false;
    }
    if (!(p->note & FRL_JUDGE_COPIES)) {
        return true;
    }
    frl_rule *rule = frl_policy_match(&gateway->policy, &p->frame, FRL_TO_NETWORK, (uint16_t)index);
    if (frl_policy_apply(rule) != FRL_ACTION_DROP) {
        return true;
    }
    if (gateway->status.monitor) {
        gateway->status.would_drop_policy++;
        return true;
    }
    frl_engine_drop(gateway, FRL_DROP_POLICY);
    p->lane->accounted = true;
    return false;
}

static frl_drop end_copy(const parcel *p, frl_peer *peer, frl_drop drop)
{
    peer->frames_sent += drop == FRL_ACCEPT;
    p->lane->accounted = true;
    if (++p->lane->next_peer == p->end_peer && !(p->note & FRL_ALSO_IN_CLEAR)) {
        pop(p->lane);
    }
    return drop;
}

static frl_drop send_piece(frl_transfer *transfer, const parcel *p, frl_writer *out)
{
    frl_drop drop = FRL_DROP_NO_KEY;
    if (transfer->session->serial == transfer->serial) {
        drop = frl_link_seal_piece(&transfer->peer->link, transfer->session, &p->frame,
                                   transfer->index++, transfer->count, out);
    }
    if (!drop && transfer->index < transfer->count) {
        return FRL_ACCEPT;
    }
    transfer->lane = NULL;
    return end_copy(p, transfer->peer, drop);
}

/* A small data limit can be used up between two heartbeats, so this cannot wait for a timer. */
static void watch_wear(frl_gateway *gateway, frl_peer *peer)
{
    const bool worn = frl_session_worn(peer->link.current);
    if (worn && !peer->key_worn) {
        frl_engine_wake_by(gateway, 0);
    }
    peer->key_worn = worn;
}

static frl_drop send_copy(frl_gateway *gateway, const parcel *p, frl_peer *peer, frl_writer *out)
{
    const frl_ethernet *frame = &p->frame;
    frl_session *session = peer->link.current;
    watch_wear(gateway, peer);
    const size_t room = frl_macsec_room(session->keys.suite, gateway->mtu);
    if ((p->note & FRL_TO_MASK) < FRL_PEERS_MAX && frl_can_go_direct(frame, room)) {
        frl_reader reader = frl_read(frame->frame.data, frame->frame.size);
        frl_clear clear = {.addresses = frl_take(&reader, FRL_ADDRESSES_SIZE), .vlan = frame->vlan};
        clear.data = frl_take_rest(&reader);
        return end_copy(p, peer, frl_session_seal(session, &clear, out));
    }
    gateway->transfer = (frl_transfer){
        .lane = p->lane,
        .peer = peer,
        .session = session,
        .serial = session->serial,
        .count = frl_piece_count(frame->frame.size, room),
    };
    return send_piece(&gateway->transfer, p, out);
}

static frl_drop send_plant_frame(frl_gateway *gateway, frl_lane *lane, frl_writer *out,
                                 frl_time now)
{
    parcel p;
    unpack(&p, gateway, lane);
    if (gateway->transfer.lane) {
        return send_piece(&gateway->transfer, &p, out);
    }
    lane->next_peer = lane->next_peer > p.first_peer ? lane->next_peer : p.first_peer;
    for (; lane->next_peer < p.end_peer; lane->next_peer++) {
        if (is_receiver(gateway, &p, lane->next_peer, now)) {
            return send_copy(gateway, &p, &gateway->peers[lane->next_peer], out);
        }
    }
    if (p.note & FRL_ALSO_IN_CLEAR) {
        gateway->status.clear_sent++;
        return send_as_it_is(lane, out);
    }
    const frl_drop drop = lane->accounted ? FRL_ACCEPT : FRL_DROP_NO_KEY;
    pop(lane);
    return drop;
}

size_t frl_outbound_transmit(frl_gateway *gateway, frl_writer *out, frl_time now)
{
    frl_lane_name lane = first_lane(gateway);
    frl_drop drop = FRL_ACCEPT;
    if (gateway->transfer.lane) {
        drop = send_plant_frame(gateway, gateway->transfer.lane, out, now);
    } else if (gateway->heartbeats) {
        drop = send_heartbeat(gateway, out, now);
    } else if (lane == FRL_LANE_HANDSHAKE) {
        drop = send_as_it_is(&gateway->lanes[lane], out);
    } else if (lane != FRL_LANE_END) {
        drop = send_plant_frame(gateway, &gateway->lanes[lane], out, now);
    }
    frl_engine_drop(gateway, drop);
    return drop ? 0 : out->used;
}
