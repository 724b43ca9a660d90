/* Drives every peer's handshake: its messages, its timers, and the one job that may be out. */
#include "gateway/engine/engine.h"

/* Without a link nothing is sent, and so nothing counts as lost. It is repeated once there is one.
 */
static void queue_message(frl_gateway *gateway, const frl_writer *message)
{
    if (message->used > 0 && !gateway->plant_link.network_down) {
        const frl_span frame = {message->start, message->used};
        frl_engine_drop(gateway,
                        frl_outbound_enqueue(gateway, FRL_TX_HANDSHAKE, frame, (frl_label){0}));
    }
}

static void schedule_heartbeat(frl_gateway *gateway, frl_peer *peer, frl_time now)
{
    frl_time due = frl_link_heartbeat_at(&peer->link);
    if (due > now) {
        frl_engine_wake_by(gateway, due);
    } else if (!peer->heartbeat_listed) {
        peer->heartbeat_listed = true;
        peer->next_heartbeat = gateway->heartbeats;
        gateway->heartbeats = peer;
    }
}

void frl_keying_attend(frl_gateway *gateway, frl_peer *peer, frl_time now)
{
    uint8_t buffer[FRL_GATE_FRAME_MAX];
    frl_writer message = frl_write(buffer, sizeof buffer);
    frl_engine_wake_by(gateway, frl_link_expire(&peer->link, now));
    frl_engine_wake_by(gateway, frl_handshake_tick(&peer->handshake, now, &message));
    queue_message(gateway, &message);
    schedule_heartbeat(gateway, peer, now);
    if (frl_handshake_wants(&peer->handshake, now) != FRL_STEP_NONE) {
        gateway->look_for_job_at = frl_earlier(gateway->look_for_job_at, now);
    }
}

static frl_drop answer(frl_gateway *gateway, frl_peer *peer, const frl_gate_message *message,
                       frl_time now)
{
    uint8_t buffer[FRL_GATE_FRAME_MAX];
    frl_writer out = frl_write(buffer, sizeof buffer);
    const frl_drop drop =
        frl_handshake_receive(&peer->handshake, message, &gateway->limits, now, &out);
    if (!drop) {
        queue_message(gateway, &out);
    }
    return drop;
}

frl_drop frl_keying_receive(frl_gateway *gateway, const frl_ethernet *frame, frl_time now)
{
    if (!frl_address_equal(frame->destination, gateway->local.address)) {
        return FRL_DROP_NOT_FOR_US;
    }
    frl_gate_message message;
    frl_drop drop = frl_gate_parse(&message, frame);
    if (drop) {
        return drop;
    }
    frl_peer *peer = frl_engine_find_peer(gateway, message.source);
    if (!peer) {
        return FRL_DROP_HANDSHAKE_STRANGER;
    }
    drop = answer(gateway, peer, &message, now);
    if (!drop) {
        frl_keying_attend(gateway, peer, now);
    }
    return drop;
}

bool frl_keying_receive_at_plant(frl_gateway *gateway, const frl_ethernet *frame, frl_time now)
{
    frl_gate_message message;
    frl_peer *peer = frl_engine_find_peer(gateway, frame->source);
    if (!peer || frl_gate_parse(&message, frame) != FRL_ACCEPT) {
        return false;
    }
    uint8_t buffer[FRL_FRAME_PADDED];
    frl_writer notice = frl_write(buffer, sizeof buffer);
    frl_handshake_receive_at_plant(&peer->handshake, &message, &gateway->limits, now, &notice);
    frl_ethernet untagged;
    if (frl_ethernet_parse(&untagged, buffer, notice.used)) {
        frl_writer out = frl_write(gateway->opened, sizeof gateway->opened);
        frl_ethernet_retag(&untagged, frame->vlan, &out);
        const bool queued = frl_queue_push(&gateway->bulk_to_plant, (frl_span){out.start, out.used},
                                           (frl_label){.time = now + FRL_REPEAT_SLOW});
        frl_engine_drop(gateway, queued ? FRL_ACCEPT : FRL_DROP_QUEUE_FULL);
    }
    return notice.used > 0;
}

static void age_gaps(frl_gateway *gateway, frl_time now)
{
    if (now >= gateway->age_gaps_at) {
        gateway->age_gaps_at = now + FRL_GAP_MAX;
        for (size_t i = 0; i < gateway->peer_count; i++) {
            frl_gaps_age(&gateway->peers[i].gaps, now);
        }
    }
}

frl_time frl_gateway_tick(frl_gateway *gateway, frl_time now)
{
    if (now >= gateway->wake_at) {
        gateway->wake_at =
            frl_reassembly_expire(&gateway->reassembly, now, gateway->local.max_delay);
        const frl_time rule_closes = frl_policy_close_due(&gateway->policy, now);
        gateway->status.rule_open = rule_closes != FRL_NEVER;
        frl_engine_wake_by(gateway, rule_closes);
        frl_plant_link_review(gateway, now);
        age_gaps(gateway, now);
        for (size_t i = 0; i < gateway->peer_count; i++) {
            frl_keying_attend(gateway, &gateway->peers[i], now);
        }
    }
    return gateway->wake_at;
}

/* The most urgent step; among equals, peers take turns. */
static frl_peer *next_in_line(frl_gateway *gateway, frl_time now)
{
    frl_peer *chosen = NULL;
    frl_step most_urgent = FRL_STEP_NONE;
    for (size_t i = 1; i <= gateway->peer_count; i++) {
        frl_peer *peer = &gateway->peers[(gateway->last_job_peer + i) % gateway->peer_count];
        frl_step step = frl_handshake_wants(&peer->handshake, now);
        if (step > most_urgent) {
            most_urgent = step;
            chosen = peer;
        }
    }
    return chosen;
}

bool frl_gateway_has_job(const frl_gateway *gateway, frl_time now)
{
    return now >= gateway->look_for_job_at;
}

frl_job *frl_gateway_take_job(frl_gateway *gateway, frl_time now)
{
    frl_job *job = &gateway->job;
    if (job->peer || !frl_gateway_has_job(gateway, now)) {
        return NULL;
    }
    frl_peer *peer = next_in_line(gateway, now);
    if (!peer) {
        gateway->look_for_job_at = FRL_NEVER;
        return NULL;
    }
    if (!frl_handshake_begin_step(&peer->handshake, &job->agreement)) {
        gateway->look_for_job_at = now + FRL_RANDOM_RETRY;
        frl_engine_wake_by(gateway, gateway->look_for_job_at);
        return NULL;
    }
    gateway->last_job_peer = (size_t)(peer - gateway->peers);
    job->peer = peer;
    return job;
}

void frl_job_run(frl_job *job)
{
    frl_agreement_run(&job->agreement);
}

static void end_step(frl_gateway *gateway, frl_peer *peer, frl_agreement *agreement, frl_time now)
{
    uint8_t buffer[FRL_GATE_FRAME_MAX];
    frl_writer message = frl_write(buffer, sizeof buffer);
    frl_engine_drop(gateway, frl_handshake_end_step(&peer->handshake, agreement, now, &message));
    queue_message(gateway, &message);
}

void frl_gateway_finish_job(frl_gateway *gateway, frl_job *job, frl_time now)
{
    frl_peer *peer = job->peer;
    job->peer = NULL;
    end_step(gateway, peer, &job->agreement, now);
    frl_keying_attend(gateway, peer, now);
}

void frl_gateway_rekey(frl_gateway *gateway, size_t index, frl_time now)
{
    frl_peer *peer = frl_engine_peer_at(gateway, index);
    if (peer && !peer->revoked) {
        frl_handshake_outdate(&peer->handshake);
        frl_engine_wake_by(gateway, now);
    }
}

void frl_gateway_set_psk(frl_gateway *gateway, size_t index, const uint8_t psk[FRL_PSK_SIZE])
{
    frl_peer *peer = frl_engine_peer_at(gateway, index);
    if (peer) {
        memcpy(peer->link.remote.psk, psk, FRL_PSK_SIZE);
    }
}
