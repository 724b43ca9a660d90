/* From the queues to the network port. Sealing comes last, so that packet numbers follow the order
 * on the wire, and a multicast is copied only as the port takes it. */
#include "gateway/engine/ownership.h"

frl_drop frl_outbound_enqueue(frl_gateway *gateway, frl_tx_queue_name tx, frl_span frame,
                              frl_label label)
{
    if (!frl_queue_push(&gateway->tx_queues[tx].queue, frame, label)) {
        return FRL_DROP_QUEUE_FULL;
    }
    gateway->busy_tx_queues |= 1U << tx;
    return FRL_ACCEPT;
}

/* Chooses the transmit queue to serve. At least one must have a frame. */
static frl_tx_queue_name next_tx_queue(frl_gateway *gateway)
{
    const frl_tx_queue_name first = (frl_tx_queue_name)__builtin_ctz(gateway->busy_tx_queues);
    if (first < FRL_TX_BULK) {
        return first;
    }
    const unsigned later = gateway->busy_tx_queues & ~1U << gateway->last_bulk_queue;
    gateway->last_bulk_queue = later ? (frl_tx_queue_name)__builtin_ctz(later) : first;
    return gateway->last_bulk_queue;
}

frl_priority frl_outbound_pending(const frl_gateway *gateway)
{
    const unsigned urgent = 1U << FRL_TX_URGENT | 1U << FRL_TX_URGENT_COPIES;
    if (gateway->heartbeats || (gateway->busy_tx_queues & urgent)) {
        return FRL_URGENT;
    }
    return gateway->busy_tx_queues ? FRL_BULK : FRL_NOTHING;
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

/* The oldest frame of a transmit queue, and the range of peers that it may go to. */
typedef struct {
    frl_tx_queue *tx;
    frl_span frame;
    frl_label label;
    size_t first_peer;
    size_t end_peer;
    frl_time now;
} queued_frame;

static void unpack(queued_frame *p, const frl_gateway *gateway, frl_tx_queue *tx, frl_time now)
{
    p->now = now;
    p->frame = frl_queue_peek(&tx->queue, &p->label);
    const size_t to = p->label.note & FRL_TO_MASK;
    p->tx = tx;
    p->first_peer = to < FRL_PEERS_MAX ? to : 0;
    p->end_peer = to < FRL_PEERS_MAX ? to + 1 : gateway->peer_count;
    if (to == FRL_TO_NOBODY) {
        p->end_peer = 0;
    }
}

static void pop(frl_gateway *gateway, frl_tx_queue *tx)
{
    frl_queue_pop(&tx->queue);
    tx->next_peer = 0;
    tx->accounted = false;
    if (tx->queue.count == 0) {
        gateway->busy_tx_queues &= ~(1U << (tx - gateway->tx_queues));
    }
}

static frl_ethernet header_of(frl_span queued)
{
    frl_ethernet frame;
    bool parsed = frl_ethernet_parse(&frame, queued.data, queued.size); /* it parsed on arrival */
    (void)parsed;
    return frame;
}

static frl_drop send_handshake(frl_gateway *gateway, frl_tx_queue *tx, frl_writer *out)
{
    frl_label label;
    uint8_t tag[FRL_VLAN_SIZE];
    const frl_ethernet frame = header_of(frl_queue_peek(&tx->queue, &label));
    frl_ethernet_retag(&frame, frl_vlan_tag(gateway->config.vlan, 0, tag), out);
    pop(gateway, tx);
    return FRL_ACCEPT;
}

static frl_pace pace_of(const queued_frame *p)
{
    return p->label.note & FRL_IS_CYCLIC ? FRL_CYCLIC : FRL_ACYCLIC;
}

static unsigned priority_of(const queued_frame *p)
{
    return p->label.note >> FRL_PRIORITY_SHIFT & 7;
}

static frl_drop refuse(frl_gateway *gateway, frl_drop reason, const queued_frame *p,
                       const frl_peer *peer, const frl_rule *rule)
{
    return frl_refuse(gateway, reason, &(frl_refusal){p->frame, FRL_PATH_PLANT, peer, rule},
                      p->now);
}

static bool is_addressed(const frl_gateway *gateway, const queued_frame *p, size_t index)
{
    const frl_stations *stations = &gateway->stations;
    switch (p->label.note & FRL_TO_MASK) {
    case FRL_TO_UNPINNED_PEERS:
        return !gateway->peers[index].pinned;
    case FRL_TO_LISTING_PEERS:
        return frl_stations_listing(stations, frl_stations_last_known(stations, p->frame.data),
                                    (uint16_t)index) != NULL;
    default:
        return true;
    }
}

static bool is_receiver(frl_gateway *gateway, const queued_frame *p, size_t index)
{
    const frl_peer *peer = &gateway->peers[index];
    if (!frl_link_secured(&peer->link, p->now) || !is_addressed(gateway, p, index) ||
        ((p->label.note & FRL_ALSO_IN_CLEAR) && frl_link_in_clear(&peer->link))) {
        return false;
    }
    if (!(p->label.note & FRL_JUDGE_COPIES)) {
        return true;
    }
    const frl_ethernet frame = header_of(p->frame);
    frl_rule *rule = frl_policy_match(&gateway->policy, &frame, FRL_PATH_PLANT, (uint16_t)index);
    if (frl_policy_apply(rule) == FRL_ACTION_DROP) {
        if (!gateway->status.monitor) {
            frl_engine_drop(gateway, refuse(gateway, FRL_DROP_POLICY, p, peer, rule));
            p->tx->accounted = true;
            return false;
        }
        gateway->status.would_drop_policy++;
        gateway->status.would_stop++;
    }
    frl_learn_from_plant(gateway, frame.source, false, p->now);
    return true;
}

static inline void note_carried(frl_gateway *gateway, const queued_frame *p)
{
    if (pace_of(p) == FRL_CYCLIC) {
        frl_streams_add(&gateway->streams, p->frame.data);
    }
}

static inline frl_drop end_copy(frl_gateway *gateway, const queued_frame *p, frl_peer *peer,
                                frl_drop drop)
{
    if (drop) {
        drop = refuse(gateway, drop, p, peer, NULL);
    } else {
        peer->counts.frames_sent++;
        note_carried(gateway, p);
    }
    p->tx->accounted = true;
    if (++p->tx->next_peer == p->end_peer && !(p->label.note & FRL_ALSO_IN_CLEAR)) {
        pop(gateway, p->tx);
    }
    return drop;
}

/* The outer tag has the frame's priority but not its VLAN, so data takes the heartbeats' way. */
static inline frl_drop seal_piece(const frl_gateway *gateway, const queued_frame *p,
                                  const frl_transfer *piece, frl_writer *out)
{
    uint8_t tag[FRL_VLAN_SIZE];
    return frl_link_seal_piece(&piece->peer->link, piece->session, p->frame,
                               frl_vlan_tag(gateway->config.vlan, priority_of(p), tag),
                               piece->index, piece->count, out);
}

static frl_drop send_piece(frl_gateway *gateway, const queued_frame *p, frl_writer *out)
{
    frl_transfer *transfer = &gateway->transfer;
    frl_drop drop = FRL_DROP_NO_KEY;
    if (transfer->session->serial == transfer->serial) {
        drop = seal_piece(gateway, p, transfer, out);
        transfer->index++;
    }
    if (!drop && transfer->index < transfer->count) {
        return FRL_ACCEPT;
    }
    transfer->tx = NULL;
    return end_copy(gateway, p, transfer->peer, drop);
}

/* Asks for a rekey as soon as the key is worn. A small data limit can be used up between two
 * heartbeats, so this cannot wait for a timer. */
static void watch_wear(frl_gateway *gateway, frl_peer *peer)
{
    const bool worn = frl_session_worn(peer->link.current);
    if (worn && !peer->key_worn) {
        frl_engine_wake_by(gateway, 0);
    }
    peer->key_worn = worn;
}

/* Switches must learn the frame's source in the VLAN in which the peer will answer it. */
static frl_drop seal_direct(const frl_gateway *gateway, const frl_ethernet *frame,
                            unsigned priority, frl_session *session, frl_writer *out)
{
    uint8_t tag[FRL_VLAN_SIZE];
    frl_clear clear = {.vlan = frl_vlan_tag(gateway->config.vlan, priority, tag)};
    if (frame->vlan && gateway->config.vlan == FRL_VLAN_UNSET) {
        clear.vlan = memcpy(tag, frame->vlan, sizeof tag);
        tag[2] |= (uint8_t)(priority << 5);
    }
    frl_reader reader = frl_read(frame->frame.data, frame->frame.size);
    frl_take_into(&reader, clear.addresses, sizeof clear.addresses);
    clear.data = frl_take_rest(&reader);
    return frl_session_seal(session, &clear, out);
}

static frl_drop send_copy(frl_gateway *gateway, const queued_frame *p, frl_peer *peer,
                          frl_writer *out)
{
    frl_session *session = peer->link.current;
    if (p->now > p->label.time + session->keys.before_sealing[pace_of(p)]) {
        return end_copy(gateway, p, peer, FRL_DROP_DELAYED);
    }
    watch_wear(gateway, peer);
    const size_t room = frl_macsec_room(session->keys.suite, gateway->config.mtu);
    if (session->keys.send.direct && (p->label.note & FRL_TO_MASK) < FRL_PEERS_MAX) {
        const frl_ethernet frame = header_of(p->frame);
        if (frl_can_go_direct(&frame, room)) {
            return end_copy(gateway, p, peer,
                            seal_direct(gateway, &frame, priority_of(p), session, out));
        }
    }
    const frl_transfer first = {
        .tx = p->tx,
        .peer = peer,
        .session = session,
        .serial = session->serial,
        .count = frl_piece_count(p->frame.size, room),
    };
    if (first.count == 1) {
        return end_copy(gateway, p, peer, seal_piece(gateway, p, &first, out));
    }
    gateway->transfer = first;
    return send_piece(gateway, p, out);
}

static frl_drop send_in_clear(frl_gateway *gateway, const queued_frame *p, frl_writer *out)
{
    const frl_time limit = frl_age_limit(gateway->local.max_delay, pace_of(p));
    if (p->now > p->label.time + frl_senders_share(limit)) {
        const frl_drop drop = refuse(gateway, FRL_DROP_DELAYED, p, NULL, NULL);
        pop(gateway, p->tx);
        return drop;
    }
    gateway->status.clear_sent++;
    note_carried(gateway, p);
    const frl_ethernet frame = header_of(p->frame);
    frl_vlan_to_network(gateway, &frame, out);
    pop(gateway, p->tx);
    return FRL_ACCEPT;
}

static frl_drop send_plant_frame(frl_gateway *gateway, frl_tx_queue *tx, frl_writer *out,
                                 frl_time now)
{
    queued_frame p;
    unpack(&p, gateway, tx, now);
    if (gateway->transfer.tx) {
        return send_piece(gateway, &p, out);
    }
    for (size_t i = tx->next_peer > p.first_peer ? tx->next_peer : p.first_peer; i < p.end_peer;
         i++) {
        if (is_receiver(gateway, &p, i)) {
            tx->next_peer = i;
            return send_copy(gateway, &p, &gateway->peers[i], out);
        }
    }
    if (p.label.note & FRL_ALSO_IN_CLEAR) {
        return send_in_clear(gateway, &p, out);
    }
    const frl_peer *only = p.end_peer == p.first_peer + 1 ? &gateway->peers[p.first_peer] : NULL;
    const frl_drop drop =
        tx->accounted ? FRL_ACCEPT : refuse(gateway, FRL_DROP_NO_KEY, &p, only, NULL);
    pop(gateway, tx);
    return drop;
}

size_t frl_outbound_transmit(frl_gateway *gateway, frl_writer *out, frl_time now)
{
    frl_drop drop = FRL_ACCEPT;
    if (gateway->transfer.tx) {
        drop = send_plant_frame(gateway, gateway->transfer.tx, out, now);
    } else if (gateway->heartbeats) {
        drop = send_heartbeat(gateway, out, now);
    } else if (gateway->busy_tx_queues) {
        const frl_tx_queue_name tx = next_tx_queue(gateway);
        drop = tx == FRL_TX_HANDSHAKE
                   ? send_handshake(gateway, &gateway->tx_queues[tx], out)
                   : send_plant_frame(gateway, &gateway->tx_queues[tx], out, now);
    }
    frl_engine_drop(gateway, drop);
    return drop ? 0 : out->used;
}
