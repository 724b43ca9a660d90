/* The plant link: when we hold it down, and when it counts as lost. The peers are told of a loss,
 * which releases the stations behind it, and takes down a plant link that follows ours.
 *
 * Two ends that follow each other cannot hold each other down. A link that we hold does not become
 * lost, and one that is lost is not held for the peer's loss, so that its return can be seen. */
#include "gateway/engine/engine.h"

/* A link that has not been up since the start, or since we held it down, may be negotiating. */
#define NEGOTIATION_TIME (5 * FRL_SECOND)
/* Long enough for the equipment to notice, and for a ring to settle. A peer that has been silent
 * must also answer for this long, so that a poor path does not make the link flap. */
#define SHORTEST_HOLD (500 * FRL_MILLISECOND)

static const char peer_is_silent[] = "the link to the peer is not secured and steady";

static frl_time longest_silence(const frl_gateway *gateway)
{
    return gateway->config.ring ? FRL_RING_SILENCE : gateway->local.max_delay;
}

static void tell_peers(frl_gateway *gateway, frl_time now)
{
    for (size_t i = 0; i < gateway->peer_count; i++) {
        frl_link *link = &gateway->peers[i].link;
        link->heartbeat_at = link->current->keys.suite ? now : link->heartbeat_at;
    }
    frl_engine_wake_by(gateway, now);
}

/* Keeps FRL_SAYS_UNSTEADY up to date, so that both ends hold their links if one has missed the
 * other. It depends only on heartbeats, and never on a hold. */
static void watch_peer(frl_gateway *gateway, frl_time now)
{
    frl_plant_link *plant = &gateway->plant_link;
    const frl_time span = longest_silence(gateway);
    if (!frl_engine_follows_peer(gateway)) {
        plant->steady_from = 0;
    } else if (plant->network_down || gateway->peer_count == 0 ||
               !frl_link_answered(&gateway->peers[0].link, span, now)) {
        plant->steady_from = FRL_NEVER;
    } else {
        plant->steady_from = frl_earlier(plant->steady_from, now + SHORTEST_HOLD);
        frl_engine_wake_by(gateway, gateway->peers[0].link.echoed + span + 1);
    }
    const bool unsteady = now < plant->steady_from;
    if (unsteady) {
        frl_engine_wake_by(gateway, plant->steady_from);
    }
    if (unsteady != ((gateway->local.says & FRL_SAYS_UNSTEADY) != 0)) {
        gateway->local.says ^= FRL_SAYS_UNSTEADY;
        tell_peers(gateway, now);
    }
}

static const char *reason_to_hold(const frl_gateway *gateway)
{
    const bool follows_peer = frl_engine_follows_peer(gateway);
    if (gateway->plant_link.network_down && (follows_peer || gateway->config.follow_link)) {
        return "the network link is down";
    }
    if (!follows_peer) {
        return NULL;
    }
    const frl_link *link = gateway->peer_count > 0 ? &gateway->peers[0].link : NULL;
    if (!link || link->echoed == 0) {
        return peer_is_silent;
    }
    if (gateway->config.ring && !(link->peer_says & FRL_SAYS_RING)) {
        return "the peer does not have ring = true";
    }
    if ((gateway->local.says | link->peer_says) & FRL_SAYS_UNSTEADY) {
        return peer_is_silent;
    }
    const bool lost = gateway->local.plant_lost_until == FRL_NEVER;
    return (link->peer_says & FRL_SAYS_PLANT_LOST) && !lost ? "the peer's plant link is down"
                                                            : NULL;
}

static void decide_hold(frl_gateway *gateway, frl_time now)
{
    frl_plant_link *plant = &gateway->plant_link;
    const char *reason = reason_to_hold(gateway);
    if (reason && !gateway->status.plant_held && frl_engine_follows_peer(gateway)) {
        plant->held_until = now + SHORTEST_HOLD;
    }
    if (reason || now >= plant->held_until) {
        gateway->status.plant_held = reason;
    } else {
        frl_engine_wake_by(gateway, plant->held_until);
    }
}

static void watch_for_loss(frl_gateway *gateway, frl_time now)
{
    frl_plant_link *plant = &gateway->plant_link;
    const bool missing = plant->down && !gateway->status.plant_held;
    if (!missing) {
        plant->lost_from = FRL_NEVER;
    } else if (plant->lost_from == FRL_NEVER) {
        plant->lost_from = plant->was_up ? now : now + NEGOTIATION_TIME;
    }
    plant->was_up = plant->up && !gateway->status.plant_held;
    if (now < plant->lost_from) {
        frl_engine_wake_by(gateway, plant->lost_from);
    } else if (gateway->local.plant_lost_until != FRL_NEVER) {
        gateway->local.plant_lost_until = FRL_NEVER;
        tell_peers(gateway, now);
    }
}

void frl_plant_link_review(frl_gateway *gateway, frl_time now)
{
    if (gateway->plant_link.up && gateway->local.plant_lost_until == FRL_NEVER) {
        gateway->local.plant_lost_until = now;
    }
    watch_peer(gateway, now);
    decide_hold(gateway, now);
    watch_for_loss(gateway, now);
}

void frl_plant_link_start(frl_gateway *gateway)
{
    gateway->plant_link.lost_from = FRL_NEVER;
    gateway->status.plant_held = reason_to_hold(gateway);
}

void frl_gateway_set_links(frl_gateway *gateway, bool plant_up, bool network_up, frl_time now)
{
    frl_plant_link *plant = &gateway->plant_link;
    if (plant->network_down && network_up) { /* what was sent meanwhile has reached nobody */
        for (size_t i = 0; i < gateway->peer_count; i++) {
            frl_handshake_repeat_now(&gateway->peers[i].handshake, now);
        }
        frl_engine_wake_by(gateway, now);
    }
    if (plant->up != plant_up || plant->down == plant_up || plant->network_down == network_up) {
        plant->up = plant_up;
        plant->down = !plant_up;
        plant->network_down = !network_up;
        frl_plant_link_review(gateway, now);
    }
}

frl_plant_hold frl_gateway_plant_hold(const frl_gateway *gateway)
{
    /* Longer than the silence, so that an engine that runs again always holds the link itself. */
    const frl_time patience = longest_silence(gateway) * 3 / 2;
    return (frl_plant_hold){.down = gateway->status.plant_held != NULL,
                            .patience = frl_engine_follows_peer(gateway) ? patience : FRL_NEVER};
}
