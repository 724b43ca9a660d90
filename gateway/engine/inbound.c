/* A frame from the network port: parse, open, reassemble. */
#include "gateway/engine/engine.h"

/* For a secured frame that is authentic, but gives no plant frame. */
static frl_drop refuse_outer(frl_gateway *gateway, frl_drop reason, const frl_peer *peer,
                             frl_span outer, frl_time now)
{
    return frl_refuse(gateway, reason, &(frl_refusal){outer, FRL_PATH_PEERS, peer, NULL}, now);
}

static frl_drop take_piece(frl_gateway *gateway, frl_origin origin, const frl_piece *piece,
                           frl_span outer, frl_time now)
{
    if (piece->count == 1) {
        return frl_admit_protected(gateway, &origin, piece->data, now);
    }
    /* Only the whole frame tells whether it is cyclic. */
    if (now > frl_link_deadline(&origin.peer->link, origin.session, origin.first_pn, origin.last_pn,
                                FRL_ACYCLIC)) {
        return refuse_outer(gateway, FRL_DROP_DELAYED, origin.peer, outer, now);
    }
    if (origin.first_pn <= piece->index) {
        return refuse_outer(gateway, FRL_DROP_MALFORMED, origin.peer, outer, now);
    }
    origin.first_pn -= piece->index;
    origin.last_pn = origin.first_pn + piece->count - 1;
    const frl_piece_group group = {
        .peer = (uint32_t)(origin.peer - gateway->peers),
        .key = origin.session->serial,
        .first_pn = origin.first_pn,
    };
    frl_span whole = {0};
    frl_drop drop = frl_reassembly_add(&gateway->reassembly, &group, piece, now, &whole);
    if (!whole.data) {
        frl_engine_wake_by(gateway, now + gateway->local.max_delay);
        return drop ? refuse_outer(gateway, drop, origin.peer, outer, now) : FRL_ACCEPT;
    }
    return frl_admit_protected(gateway, &origin, whole, now);
}

static frl_drop receive_secured(frl_gateway *gateway, const frl_ethernet *ethernet,
                                frl_time arrived, frl_time now)
{
    frl_macsec frame;
    frl_drop drop = frl_macsec_parse(&frame, ethernet);
    if (drop) {
        return frl_refuse_claimed(gateway, drop, ethernet->frame, now);
    }
    frl_peer *peer = frl_engine_find_peer(gateway, frame.sci);
    if (!peer) {
        return FRL_DROP_NOT_FOR_US;
    }
    frl_writer clear = frl_write(gateway->opened, sizeof gateway->opened);
    frl_put(&clear, frame.addresses, FRL_ADDRESSES_SIZE);
    frl_opened opened;
    const bool was_converted = peer->link.converted;
    drop = frl_link_open(&peer->link, &frame, arrived, now, &clear, &opened);
    const bool heartbeat = !drop && opened.content.kind == FRL_CONTENT_HEARTBEAT;
    if (heartbeat && frl_engine_follows_peer(gateway)) {
        frl_plant_link_review(gateway, now);
    }
    if (frl_link_heartbeat_at(&peer->link) <= now) {
        frl_keying_attend(gateway, peer, now);
    }
    if (drop || heartbeat) {
        gateway->conversion_changes += peer->link.converted != was_converted;
        return drop ? frl_refuse_claimed(gateway, drop, ethernet->frame, now) : FRL_ACCEPT;
    }
    const frl_origin origin = {peer, opened.session, opened.pn, opened.pn};
    if (opened.content.kind == FRL_CONTENT_PIECE) {
        return take_piece(gateway, origin, &opened.content.piece, ethernet->frame, now);
    }
    return frl_admit_protected(gateway, &origin, (frl_span){clear.start, clear.used}, now);
}

frl_drop frl_inbound_receive(frl_gateway *gateway, const frl_ethernet *frame, frl_time arrived,
                             frl_time now)
{
    if (frame->frame.size > FRL_FRAME_MAX_UNTAGGED + FRL_OUTER_TAGS_MAX * FRL_VLAN_SIZE) {
        return frl_refuse_claimed(gateway, FRL_DROP_BAD_LENGTH, frame->frame, now);
    }
    if (frame->tags <= FRL_OUTER_TAGS_MAX && frame->type == FRL_ETHERTYPE_MACSEC) {
        return receive_secured(gateway, frame, arrived, now);
    }
    if (frame->tags <= FRL_OUTER_TAGS_MAX && frame->type == FRL_ETHERTYPE) {
        const frl_drop drop = frl_keying_receive(gateway, frame, now);
        return drop ? frl_refuse_claimed(gateway, drop, frame->frame, now) : FRL_ACCEPT;
    }
    return frl_admit_clear(gateway, frame, arrived);
}
