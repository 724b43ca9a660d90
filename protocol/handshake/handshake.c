#include "protocol/handshake/handshake.h"

#include "protocol/algorithms/curves/p256.h"
#include "protocol/secret.h"

static const char no_answer[] = "no answer: the peer is off or cut off, the switch needs the vlan "
                                "setting, or our key is unlisted";
static const char wrong_key[] = "wrong key: one end does not list the other's public key";
static const char peer_is_swapped[] = "its plant and network cables are swapped";
const char frl_cables_are_swapped[] = "it calls at our plant port, so our cables are swapped";
static const char no_random[] = "the random number generator gives nothing";

void frl_handshake_init(frl_handshake *handshake, frl_link *link)
{
    *handshake = (frl_handshake){.link = link, .step = FRL_STEP_PREPARE};
}

void frl_handshake_outdate(frl_handshake *h)
{
    const bool offer_sent = h->repeat == FRL_REPEAT_INIT || h->step == FRL_STEP_FINISH;
    h->outdated = h->link->sessions_started + offer_sent;
    h->quiet_until = 0;
}

void frl_handshake_start_over(frl_handshake *h)
{
    *h = (frl_handshake){
        .link = h->link,
        .step = FRL_STEP_PREPARE,
        .confirmations = h->confirmations,
        .outdated = h->link->sessions_started,
        .other = h->other,
        .other_until = h->other_until,
    };
}

void frl_handshake_revoke(frl_handshake *h, const char *reason)
{
    h->quiet_until = FRL_NEVER;
    h->error = reason;
}

static bool draw(frl_handshake *h, uint8_t *out, size_t size)
{
    const frl_local *local = h->link->local;
    bool drawn = local->random(local->context, out, size);
    if (!drawn && !h->error) {
        h->error = no_random;
    } else if (drawn && h->error == no_random) {
        h->error = NULL;
    }
    return drawn;
}

static bool has_lower_key(const frl_link *link)
{
    return memcmp(link->local->public_key, link->remote.public_key, FRL_PUBLIC_KEY_SIZE) < 0;
}

static void send_message(const frl_handshake *h, const frl_link_secrets *secrets,
                         frl_gate_type type, const uint8_t *nonce, frl_span rest, frl_writer *out)
{
    const frl_gate_message message = {
        .destination = h->link->remote.address,
        .source = h->link->local->address,
        .type = type,
        .nonce = nonce,
        .rest = rest,
    };
    frl_hmac_key key;
    frl_hmac_init(&key, (frl_span){secrets->send_gate, sizeof secrets->send_gate});
    frl_gate_write(&message, &key, out);
    frl_wipe(&key, sizeof key);
}

static void send_exchange(const frl_handshake *h, frl_gate_type type, frl_writer *out)
{
    const frl_span message = {h->exchange.message, h->exchange.message_size};
    send_message(h, &h->secrets, type, h->exchange.nonce, message, out);
}

static void start_repeating(frl_handshake *h, frl_repeat repeat, frl_time now)
{
    h->repeat = repeat;
    h->repeating_since = now;
    h->repeat_at = now;
}

/* Timers */

/* The earliest time at which we want new keys. */
static frl_time wanted_from(const frl_handshake *h)
{
    const frl_link *link = h->link;
    frl_time wanted = 0;
    if (!frl_handshake_is_outdated(h) && !frl_session_worn(link->current)) {
        frl_time age = link->local->rekey_interval;
        age -= has_lower_key(link) ? age / 8 : 0;
        wanted = frl_earlier(link->current_since + age, frl_link_secured_until(link) + 1);
    }
    frl_time quiet = h->quiet_until;
    if (link->spare_use == FRL_SPARE_NEXT && link->spare_since + FRL_CONFIRMATION_WAIT > quiet) {
        quiet = link->spare_since + FRL_CONFIRMATION_WAIT;
    }
    return wanted > quiet ? wanted : quiet;
}

/* We cannot know which of two keys the peer has now, so they take turns. */
static const frl_link_secrets *secrets_for_hello(frl_handshake *h)
{
    frl_other_key *other = h->other;
    if (!other || !other->prepared) {
        return &h->secrets;
    }
    other->its_turn = !other->its_turn && h->repeat_at != h->repeating_since;
    return other->its_turn ? &other->secrets : &h->secrets;
}

static frl_time repeat_message(frl_handshake *h, frl_time now, frl_writer *out)
{
    if (now < h->repeat_at) {
        return h->repeat_at;
    }
    if (h->repeat == FRL_REPEAT_HELLO) {
        send_message(h, secrets_for_hello(h), FRL_GATE_HELLO, h->hello_nonce, (frl_span){0}, out);
    } else {
        send_exchange(h, FRL_GATE_INIT, out);
    }
    bool patient = now - h->repeating_since < FRL_REPEAT_FAST_FOR;
    if (!patient && !h->error) {
        h->error = no_answer;
    }
    h->repeat_at = now + (patient ? FRL_REPEAT_FAST : FRL_REPEAT_SLOW);
    return h->repeat_at;
}

static void follow_link(frl_handshake *h)
{
    if (h->confirmations != h->link->sessions_confirmed) {
        h->confirmations = h->link->sessions_confirmed;
        h->has_response = false;
        h->quiet_until = 0;
        h->error = NULL;
    }
}

frl_time frl_handshake_tick(frl_handshake *h, frl_time now, frl_writer *out)
{
    follow_link(h);
    if (h->step != FRL_STEP_NONE) {
        return h->step == FRL_STEP_PREPARE && now < h->quiet_until ? h->quiet_until : FRL_NEVER;
    }
    if (h->repeat == FRL_REPEAT_INIT) {
        if (now - h->repeating_since < FRL_HANDSHAKE_TIMEOUT) {
            return repeat_message(h, now, out);
        }
        frl_wipe(&h->exchange, sizeof h->exchange);
        h->repeat = FRL_REPEAT_NOTHING;
    }
    frl_time wanted = wanted_from(h);
    if (now < wanted) {
        if (h->repeat == FRL_REPEAT_HELLO) { /* the old keys work again */
            h->repeat = FRL_REPEAT_NOTHING;
            h->error = NULL;
        }
        return wanted;
    }
    if (h->repeat == FRL_REPEAT_NOTHING) {
        if (!draw(h, h->hello_nonce, sizeof h->hello_nonce)) {
            return now + FRL_RANDOM_RETRY;
        }
        start_repeating(h, FRL_REPEAT_HELLO, now);
    }
    return repeat_message(h, now, out);
}

/* Messages */

typedef enum {
    IGNORE,
    CHALLENGE,
    OPEN,
    SERVE,
    RESEND,
    FINISH,
    NOTE_WRONG_PORT,
} reaction;

static bool echoes(const frl_gate_message *message, const uint8_t *nonce)
{
    return memcmp(message->nonce, nonce, FRL_GATE_NONCE_SIZE) == 0;
}

/* What the message would do if it proved authentic. Changes nothing, and costs no MAC. */
static reaction react_to(const frl_handshake *h, const frl_gate_message *message)
{
    if (h->step == FRL_STEP_PREPARE || h->step == FRL_STEP_SERVE || h->step == FRL_STEP_FINISH) {
        return IGNORE;
    }
    bool answers_init = h->repeat == FRL_REPEAT_INIT && echoes(message, h->exchange.nonce);
    bool answers_hello = h->repeat == FRL_REPEAT_HELLO && echoes(message, h->hello_nonce);
    switch (message->type) {
    case FRL_GATE_CHALLENGE:
        return answers_hello || answers_init ? OPEN : IGNORE;
    case FRL_GATE_RESPONSE:
        return answers_init ? FINISH : IGNORE;
    case FRL_GATE_WRONG_PORT:
        return answers_hello ? NOTE_WRONG_PORT : IGNORE;
    case FRL_GATE_INIT:
        if (h->has_own_nonce && echoes(message, h->own_nonce)) {
            return SERVE;
        }
        return h->has_response && echoes(message, h->exchange.nonce) ? RESEND : CHALLENGE;
    default:
        return CHALLENGE;
    }
}

static void challenge(frl_handshake *h, const frl_link_secrets *secrets,
                      const frl_gate_message *message, frl_writer *out)
{
    h->has_own_nonce = h->has_own_nonce || draw(h, h->own_nonce, sizeof h->own_nonce);
    if (h->has_own_nonce) {
        const frl_span own = {h->own_nonce, sizeof h->own_nonce};
        send_message(h, secrets, FRL_GATE_CHALLENGE, message->nonce, own, out);
    }
}

static void await_step(frl_handshake *h, frl_step step, const uint8_t *nonce, frl_span noise)
{
    /* From here on the current keys cannot change, so the AN that we ask for stays unused. */
    if (h->link->spare_use == FRL_SPARE_NEXT) {
        frl_link_clear_spare(h->link);
    }
    h->step = step;
    h->repeat = FRL_REPEAT_NOTHING;
    h->has_response = false;
    memcpy(h->exchange.nonce, nonce, FRL_GATE_NONCE_SIZE);
    frl_writer message = frl_write(h->exchange.message, sizeof h->exchange.message);
    frl_put(&message, noise.data, noise.size);
    h->exchange.message_size = (uint16_t)message.used;
}

static void serve(frl_handshake *h, const frl_gate_message *message)
{
    bool opened_too = h->step == FRL_STEP_OPEN || h->repeat == FRL_REPEAT_INIT;
    h->has_own_nonce = false;
    if (!(opened_too && has_lower_key(h->link))) {
        await_step(h, FRL_STEP_SERVE, message->nonce, message->rest);
    }
}

/* The secrets of the key that sent the message, or NULL. Only the link's own key can go on with an
 * exchange that has begun. */
static const frl_link_secrets *sender_of(const frl_handshake *h, const frl_gate_message *message,
                                         reaction what)
{
    if (frl_gate_authentic(message, &h->secrets.receive_gate)) {
        return &h->secrets;
    }
    const frl_other_key *other = h->other;
    const bool begins = what == CHALLENGE || what == OPEN || what == SERVE;
    return begins && other && other->prepared &&
                   frl_gate_authentic(message, &other->secrets.receive_gate)
               ? &other->secrets
               : NULL;
}

static void swap_bytes(void *one, void *other, size_t size)
{
    for (uint8_t *a = one, *b = other; size > 0; size--, a++, b++) {
        const uint8_t byte = *a;
        *a = *b;
        *b = byte;
    }
}

/* Makes the peer's other key the link's. Only a message that echoes a live nonce may cause this, so
 * that a replay cannot. */
static void change_to_other_key(frl_handshake *h)
{
    swap_bytes(h->link->remote.public_key, h->other->public_key, FRL_PUBLIC_KEY_SIZE);
    swap_bytes(&h->secrets, &h->other->secrets, sizeof h->secrets);
    h->other_until = h->link->sessions_started;
    h->step = FRL_STEP_NONE;
    h->repeat = FRL_REPEAT_NOTHING;
}

frl_drop frl_handshake_receive(frl_handshake *h, const frl_gate_message *message,
                               frl_handshake_limits *limits, frl_time now, frl_writer *out)
{
    const reaction what = react_to(h, message);
    if (what == IGNORE) {
        return FRL_DROP_HANDSHAKE_UNEXPECTED;
    }
    if (!frl_gate_allows(what == CHALLENGE ? &limits->unsolicited : &limits->awaited, now)) {
        return FRL_DROP_HANDSHAKE_RATE;
    }
    const frl_link_secrets *sender = sender_of(h, message, what);
    if (!sender) {
        /* Anyone can forge a bad MAC, so this error is only a hint, and replaces no better one. */
        if (!frl_link_secured(h->link, now) && (!h->error || h->error == no_answer)) {
            h->error = wrong_key;
        }
        return FRL_DROP_HANDSHAKE_BAD_MAC;
    }
    if (sender != &h->secrets && what != CHALLENGE) {
        change_to_other_key(h);
    }
    switch (what) {
    case OPEN:
        await_step(h, FRL_STEP_OPEN, message->rest.data, (frl_span){0});
        break;
    case SERVE:
        serve(h, message);
        break;
    case RESEND:
        send_exchange(h, FRL_GATE_RESPONSE, out);
        break;
    case NOTE_WRONG_PORT:
        h->error = peer_is_swapped;
        break;
    case FINISH:
        h->has_own_nonce = false;
        await_step(h, FRL_STEP_FINISH, message->nonce, message->rest);
        break;
    default:
        challenge(h, sender, message, out);
        break;
    }
    return FRL_ACCEPT;
}

void frl_handshake_receive_at_plant(frl_handshake *h, const frl_gate_message *message,
                                    frl_handshake_limits *limits, frl_time now, frl_writer *out)
{
    if (message->type != FRL_GATE_HELLO || h->step != FRL_STEP_NONE ||
        frl_link_secured(h->link, now) || !frl_gate_allows(&limits->unsolicited, now)) {
        return;
    }
    const frl_link_secrets *sender = sender_of(h, message, CHALLENGE);
    if (sender) {
        h->error = frl_cables_are_swapped;
        send_message(h, sender, FRL_GATE_WRONG_PORT, message->nonce, (frl_span){0}, out);
    }
}

/* Steps */

frl_step frl_handshake_wants(const frl_handshake *h, frl_time now)
{
    const bool other_waits = h->step == FRL_STEP_NONE && h->other && !h->other->prepared;
    const frl_step step = other_waits ? FRL_STEP_PREPARE : h->step;
    return step == FRL_STEP_PREPARE && now < h->quiet_until ? FRL_STEP_NONE : step;
}

bool frl_handshake_begin_step(frl_handshake *h, frl_agreement *agreement)
{
    frl_link *link = h->link;
    frl_exchange *exchange = &h->exchange;
    agreement->local = *link->local;
    agreement->remote = link->remote;
    if (h->step == FRL_STEP_NONE) {
        agreement->step = FRL_STEP_PREPARE;
        memcpy(agreement->remote.public_key, h->other->public_key, FRL_PUBLIC_KEY_SIZE);
        return true;
    }
    if (h->step == FRL_STEP_OPEN || h->step == FRL_STEP_SERVE) {
        if (!draw(h, exchange->noise.ephemeral, FRL_PRIVATE_KEY_SIZE) ||
            !frl_p256_private_key_valid(exchange->noise.ephemeral)) {
            return false;
        }
        const frl_keys *current = &link->current->keys;
        exchange->receive_an = (uint8_t)(current->suite ? (current->receive.an + 1) % 4 : 0);
    }
    agreement->step = h->step;
    agreement->secrets = h->secrets;
    agreement->exchange = *exchange;
    frl_wipe(&exchange->noise, sizeof exchange->noise);
    if (h->step == FRL_STEP_SERVE || h->step == FRL_STEP_FINISH) {
        frl_link_clear_spare(link);
        agreement->keys = link->spare->keys;
    }
    return true;
}

static frl_drop fail(frl_handshake *h, const frl_agreement *agreement, frl_time now)
{
    static const char *const reasons[] = {
        [FRL_NO_COMMON_SUITE] = "no common suite: the two ends list different ones",
        [FRL_NOT_AUTHENTIC] = "the handshake does not decrypt: the preshared keys may differ",
        [FRL_BAD_OFFER] = "the peer's handshake breaks the protocol",
        [FRL_CRYPTO_FAILED] = "key agreement failed: out of memory, or a fault",
    };
    if (agreement->step == FRL_STEP_SERVE || agreement->step == FRL_STEP_FINISH) {
        frl_link_clear_spare(h->link);
    }
    h->error = reasons[agreement->outcome];
    h->quiet_until = now + FRL_HANDSHAKE_PAUSE;
    return agreement->step == FRL_STEP_PREPARE ? FRL_ACCEPT : FRL_DROP_HANDSHAKE_FAILED;
}

static frl_drop take_result(frl_handshake *h, const frl_agreement *agreement, frl_time now,
                            frl_writer *out)
{
    const frl_step step = agreement->step;
    const frl_outcome outcome = agreement->outcome;
    if (step != FRL_STEP_PREPARE || outcome == FRL_AGREED) {
        h->step = FRL_STEP_NONE;
    }
    if (step == FRL_STEP_SERVE && (outcome == FRL_AGREED || outcome == FRL_NO_COMMON_SUITE)) {
        h->exchange = agreement->exchange;
        h->has_response = true;
        send_exchange(h, FRL_GATE_RESPONSE, out);
    }
    if (outcome != FRL_AGREED) {
        return fail(h, agreement, now);
    }
    if (step == FRL_STEP_PREPARE) {
        memcpy(h->link->local->public_key, agreement->local.public_key, FRL_PUBLIC_KEY_SIZE);
        h->secrets = agreement->secrets;
    } else if (step == FRL_STEP_OPEN) {
        h->exchange = agreement->exchange;
        start_repeating(h, FRL_REPEAT_INIT, now);
    } else {
        bool initiator = step == FRL_STEP_FINISH;
        frl_link_set_next_keys(h->link, &agreement->keys, initiator ? h->repeating_since : now,
                               initiator, now);
    }
    return FRL_ACCEPT;
}

static void take_other_secrets(frl_handshake *h, const frl_agreement *agreement, frl_time now)
{
    h->other->prepared = agreement->outcome == FRL_AGREED;
    h->other->secrets = agreement->secrets;
    if (!h->other->prepared) {
        (void)fail(h, agreement, now);
    }
}

frl_drop frl_handshake_end_step(frl_handshake *h, frl_agreement *agreement, frl_time now,
                                frl_writer *out)
{
    frl_drop drop = FRL_ACCEPT;
    if (agreement->step == h->step) { /* FRL_STEP_OPEN can be overtaken by the peer's own INIT */
        drop = take_result(h, agreement, now, out);
    } else if (agreement->step == FRL_STEP_PREPARE) {
        take_other_secrets(h, agreement, now);
    }
    frl_wipe(agreement, sizeof *agreement);
    return drop;
}
