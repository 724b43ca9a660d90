#include "protocol/session/link.h"

#include "protocol/algorithms/ciphers/block.h"
#include "protocol/move.h"
#include "protocol/secret.h"

/* After new keys, a heartbeat under the old ones may be on its way for this long. */
#define STRAGGLING_TIME (250 * FRL_MILLISECOND)

static size_t widen(size_t size, const frl_suite *suite)
{
    size_t needed = suite ? frl_aligned(suite->mode->context_size(suite)) : 0;
    return needed > size ? needed : size;
}

size_t frl_link_key_memory(const frl_suite_list *suites, const frl_link *previous)
{
    size_t largest = 0;
    for (size_t i = 0; i < suites->count; i++) {
        largest = widen(largest, suites->suite[i]);
    }
    for (size_t i = 0; previous && i < FRL_COUNT(previous->sessions); i++) {
        largest = widen(largest, previous->sessions[i].keys.suite);
    }
    return FRL_LINK_CONTEXTS * largest;
}

void frl_link_init(frl_link *link, frl_local *local)
{
    link->local = local;
    link->current = &link->sessions[0];
    link->spare = &link->sessions[1];
    link->heartbeat_at = FRL_NEVER;
    link->probe_at = FRL_NEVER;
}

void frl_link_moved(frl_link *link, const frl_link *origin, frl_local *local)
{
    const size_t current = link->current == &origin->sessions[1];
    link->local = local;
    link->current = &link->sessions[current];
    link->spare = &link->sessions[1 - current];
}

/* The channel of a context, in the order of memory, and how many of its bytes hold a key. */
static frl_channel *channel_at(frl_link *link, size_t index, size_t *used)
{
    frl_keys *keys = &link->sessions[index / 2].keys;
    *used = widen(0, keys->suite);
    return index % 2 ? &keys->receive : &keys->send;
}

void frl_link_move_keys(frl_link *link, uint8_t *key_memory, bool upwards)
{
    for (size_t i = 0; i < FRL_LINK_CONTEXTS; i++) {
        const size_t index = upwards ? FRL_LINK_CONTEXTS - 1 - i : i;
        size_t used = 0;
        frl_channel *channel = channel_at(link, index, &used);
        uint8_t *place = &key_memory[index * link->context_size];
        if (used == 0 || frl_move_if(upwards, place, channel->context, used)) {
            channel->context = place;
        }
    }
}

void frl_link_tidy_keys(frl_link *link)
{
    for (size_t i = 0; i < FRL_LINK_CONTEXTS; i++) {
        size_t used = 0;
        uint8_t *context = channel_at(link, i, &used)->context;
        frl_wipe(&context[used], link->context_size - used);
    }
}

bool frl_link_loses_heartbeats(const frl_link *link, frl_time now)
{
    const bool waited = link->unanswered > 1 || now >= link->spare_since + FRL_CONFIRMATION_WAIT;
    return link->unanswered > 0 && waited &&
           now < link->spare_since + link->local->max_delay + FRL_HANDSHAKE_PAUSE;
}

void frl_link_clear_spare(frl_link *link)
{
    frl_session_end(link->spare, link->context_size);
    link->spare_use = FRL_SPARE_EMPTY;
    link->probe_at = FRL_NEVER;
}

void frl_link_set_next_keys(frl_link *link, const frl_keys *keys, frl_time born, bool probe,
                            frl_time now)
{
    frl_session_start(link->spare, keys, ++link->sessions_started, born);
    link->spare_use = FRL_SPARE_NEXT;
    link->spare_since = now;
    link->unanswered = link->unanswered == 0 ? 1 : 2;
    link->probe_at = probe ? now : FRL_NEVER;
}

static void confirm(frl_link *link, frl_time now)
{
    frl_session *previous = link->current;
    link->current = link->spare;
    link->spare = previous;
    link->spare_use = previous->keys.suite ? FRL_SPARE_PREVIOUS : FRL_SPARE_EMPTY;
    link->current_since = now;
    link->spare_since = now;
    link->heartbeat_at = now;
    link->probe_at = FRL_NEVER;
    link->sessions_confirmed++;
    link->late_heartbeats = 0;
}

frl_time frl_link_expire(frl_link *link, frl_time now)
{
    if (link->spare_use == FRL_SPARE_EMPTY) {
        return FRL_NEVER;
    }
    frl_time end =
        link->spare_since +
        (link->spare_use == FRL_SPARE_NEXT ? FRL_HANDSHAKE_TIMEOUT : link->spare->keys.max_delay);
    if (now < end) {
        return end;
    }
    frl_link_clear_spare(link);
    return FRL_NEVER;
}

static inline frl_drop seal_tunnel(const frl_link *link, frl_session *session, frl_clear *clear,
                                   frl_writer *out)
{
    frl_writer writer = frl_write(clear->addresses, sizeof clear->addresses);
    frl_put(&writer, link->remote.address, FRL_ADDRESS_SIZE);
    frl_put(&writer, link->local->address, FRL_ADDRESS_SIZE);
    return frl_session_seal(session, clear, out);
}

frl_drop frl_link_heartbeat(frl_link *link, frl_time now, frl_writer *out)
{
    frl_session *session = link->current;
    if (link->probe_at < link->heartbeat_at) {
        session = link->spare;
        link->probe_at = now + FRL_PROBE_INTERVAL;
        if (link->probe_at - link->spare_since >= FRL_CONFIRMATION_WAIT) {
            link->probe_at = FRL_NEVER;
        }
    } else {
        const bool ring = link->local->says & FRL_SAYS_RING;
        link->heartbeat_at = now + (ring ? FRL_RING_HEARTBEAT : session->keys.heartbeat_interval);
        link->heartbeat_sent = now;
    }
    uint8_t data[FRL_HEARTBEAT_SIZE];
    frl_heartbeat heartbeat = frl_session_heartbeat(session, now);
    heartbeat.flags = link->local->says;
    heartbeat.flags |= link->remote.monitor ? FRL_SAYS_MONITOR : 0;
    heartbeat.flags |= link->echoed < link->local->plant_lost_until ? FRL_SAYS_PLANT_LOST : 0;
    heartbeat.flags |= frl_link_has_twins(link, now) ? FRL_SAYS_TWINS : 0;
    frl_heartbeat_write(&heartbeat, data);
    uint8_t tag[FRL_VLAN_SIZE];
    frl_clear clear = {.vlan = frl_vlan_tag(link->local->vlan, FRL_CYCLIC_PRIORITY, tag),
                       .data = {data, sizeof data}};
    return seal_tunnel(link, session, &clear, out);
}

frl_drop frl_link_seal_piece(const frl_link *link, frl_session *session, frl_span plant,
                             const uint8_t *vlan, uint8_t index, uint8_t count, frl_writer *out)
{
    uint8_t header[FRL_PIECE_HEADER_SIZE];
    frl_clear clear;
    clear.vlan = vlan;
    clear.piece_header = header;
    clear.data = frl_piece_cut(plant, index, count, header);
    return seal_tunnel(link, session, &clear, out);
}

static frl_drop find_session(frl_link *link, const frl_macsec *frame, frl_session **found)
{
    frl_drop nearest = FRL_DROP_NO_KEY;
    for (size_t i = 0; i < FRL_COUNT(link->sessions); i++) {
        const frl_keys *keys = &link->sessions[i].keys;
        if (!keys->suite) {
            continue;
        }
        if (!frl_sci_equal(keys->receive.sci, frame->sci)) {
            nearest = nearest == FRL_DROP_NO_KEY ? FRL_DROP_NOT_FOR_US : nearest;
        } else if (keys->receive.an != frame->an) {
            nearest = FRL_DROP_UNKNOWN_KEY;
        } else {
            *found = &link->sessions[i];
            return FRL_ACCEPT;
        }
    }
    return nearest;
}

/* Whether heartbeats have been missing for so long that one end may refuse cyclic frames. */
static bool lacks_heartbeats(const frl_link *link, frl_time now)
{
    const frl_session *session = link->current;
    const frl_time limit = (frl_time)session->keys.heartbeat_interval * FRL_HEARTBEATS_PER_DELAY;
    return now > frl_anchors_newest(&session->anchors) + frl_receivers_share(limit);
}

void frl_link_refresh(frl_link *link, frl_time now)
{
    if (lacks_heartbeats(link, now)) {
        const frl_time soon = link->heartbeat_sent + link->current->keys.heartbeat_interval / 8;
        link->heartbeat_at = frl_earlier(link->heartbeat_at, soon);
    }
}

/* For a heartbeat under the previous keys. A peer that has echoed the current ones sends none. */
static void watch_for_twins(frl_link *link, frl_time now)
{
    if (link->echoed < link->current_since || now < link->current_since + STRAGGLING_TIME) {
        return;
    }
    if (link->late_heartbeats == 0) {
        link->late_heartbeats = 1;
        return;
    }
    /* Long enough for the twin that has lost the link to take it back. */
    const frl_time until = now + (frl_time)2 * link->current->keys.max_delay + FRL_HANDSHAKE_PAUSE;
    link->twins_until = (uint32_t)(until / FRL_SECOND);
}

static void hear(frl_link *link, frl_session *session, const frl_opened *opened, frl_time now)
{
    const frl_heartbeat *heartbeat = &opened->content.heartbeat;
    /* In either case the peer has no recent clock of ours to echo, and waits for one. */
    if (session == link->current && (heartbeat->echo == 0 || lacks_heartbeats(link, now))) {
        link->heartbeat_at = now;
    }
    if (session == link->current && heartbeat->clock >= session->peer_clock) {
        link->peer_says = heartbeat->flags;
        link->peer_protects = !(heartbeat->flags & FRL_SAYS_MONITOR);
        link->converted = link->peer_protects && link->remote.monitor;
        if (heartbeat->flags & FRL_SAYS_PLANT_LOST) {
            link->peer_plant_lost_until = now + 1;
        }
    }
    if (session != link->current) {
        watch_for_twins(link, now);
    }
    const frl_time echoed = frl_session_hear(session, opened->pn, heartbeat, now);
    if (echoed > link->echoed) {
        link->echoed = echoed;
        link->unanswered = 0;
    }
}

frl_drop frl_link_open(frl_link *link, const frl_macsec *frame, frl_time arrived, frl_time now,
                       frl_writer *out, frl_opened *opened)
{
    frl_session *session = NULL;
    frl_drop drop = find_session(link, frame, &session);
    if (drop) {
        return drop;
    }
    const size_t start = out->used;
    drop = frl_session_open(session, frame, out);
    if (drop) {
        return drop;
    }
    if (session == link->spare && link->spare_use == FRL_SPARE_NEXT) {
        confirm(link, now);
    }

    opened->session = session;
    opened->pn = frame->pn;
    frl_content_parse(&opened->content, (frl_span){&out->start[start], out->used - start});
    if (opened->content.kind == FRL_CONTENT_HEARTBEAT) {
        hear(link, session, opened, now);
        return FRL_ACCEPT;
    }
    if (opened->content.kind == FRL_CONTENT_MALFORMED) {
        return FRL_DROP_MALFORMED;
    }
    frl_overtaking_note(&session->overtaking, frame->pn, arrived);
    if (session->first_frame_at == FRL_NEVER) {
        session->first_frame_at = arrived;
    }
    return FRL_ACCEPT;
}

frl_time frl_link_deadline(const frl_link *link, const frl_session *session, uint32_t first_pn,
                           uint32_t last_pn, frl_pace pace)
{
    const frl_time fresh_until =
        frl_anchors_fresh_until(&session->anchors, first_pn, session->keys.after_sealing[pace]);
    if (pace == FRL_ACYCLIC) {
        return fresh_until;
    }
    frl_time overtaken = frl_overtaken_since(&session->overtaking, last_pn);
    if (session != link->current) {
        overtaken = frl_earlier(overtaken, link->current->first_frame_at);
    }
    return overtaken == FRL_NEVER ? fresh_until
                                  : frl_earlier(fresh_until, overtaken + FRL_OVERTAKEN_MAX - 1);
}
