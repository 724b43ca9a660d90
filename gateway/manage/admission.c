#include "gateway/manage/admission.h"

#include "gateway/manage/manager.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/secret.h"

/* Computes the static secret with an administrator. It is kept until the next configuration, so a
 * stranger can cause at most one ECDH for each listed key. */
static bool prepare(frl_manager *manager, frl_admin *admin)
{
    admin->has_secret =
        admin->has_secret ||
        (frl_sessions_know_public_key(manager) &&
         frl_p256_ecdh(manager->private_key, admin->listed.public_key, admin->static_secret));
    return admin->has_secret;
}

static void gate_key(const frl_manager *manager, const frl_admin *admin, frl_role sender,
                     frl_hmac_key *key)
{
    const uint8_t *const keys[] = {admin->listed.public_key, manager->sessions.public_key};
    frl_gate_key(key, FRL_TEXT("ferrule1 admin gate"), admin->static_secret,
                 keys[sender != FRL_INITIATOR], keys[sender == FRL_INITIATOR]);
}

static bool is_authentic(const frl_manager *manager, const frl_admin *admin,
                         const frl_gate_message *message)
{
    frl_hmac_key key;
    gate_key(manager, admin, FRL_INITIATOR, &key);
    const bool authentic = frl_gate_authentic(message, &key);
    frl_wipe(&key, sizeof key);
    return authentic;
}

static frl_counter reply(const frl_manager *manager, const frl_admin *admin,
                         const frl_gate_message *to, frl_gate_type type, frl_span rest,
                         frl_writer *answer)
{
    const frl_gate_message message = {.destination = to->source,
                                      .source = to->destination,
                                      .type = type,
                                      .nonce = to->nonce,
                                      .rest = rest};
    frl_hmac_key key;
    gate_key(manager, admin, FRL_RESPONDER, &key);
    frl_gate_write(&message, &key, answer);
    frl_wipe(&key, sizeof key);
    return FRL_COUNTER_REQUESTS;
}

/* A free place, or else the one that has been idle for longest. Read-only keys take each other's
 * first, so they can never push out more than one administrator. */
static frl_admin_session *place_for(frl_sessions *sessions, const frl_admin *admin)
{
    frl_admin_session *idlest = NULL;
    frl_admin_session *idlest_reader = NULL;
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        frl_admin_session *session = &sessions->open[i];
        if (!session->admin) {
            return session;
        }
        if (!idlest || session->used_at < idlest->used_at) {
            idlest = session;
        }
        if (session->admin->listed.role == FRL_ROLE_READ_ONLY &&
            (!idlest_reader || session->used_at < idlest_reader->used_at)) {
            idlest_reader = session;
        }
    }
    return admin->listed.role == FRL_ROLE_READ_ONLY && idlest_reader ? idlest_reader : idlest;
}

static bool agree(frl_manager *manager, frl_admin_session *session, const frl_gate_message *init,
                  frl_noise *noise)
{
    static const uint8_t no_psk[FRL_PSK_SIZE];
    static const char label[] = "ferrule1 admin";
    const frl_admin *admin = session->admin;
    const frl_noise_keys keys = {manager->private_key, manager->sessions.public_key,
                                 admin->listed.public_key, admin->static_secret, no_psk};
    uint8_t prologue[sizeof label - 1 + FRL_GATE_NONCE_SIZE];
    frl_writer out = frl_write(prologue, sizeof prologue);
    frl_put(&out, label, sizeof label - 1);
    frl_put(&out, init->nonce, FRL_GATE_NONCE_SIZE);
    frl_noise_start(noise, &keys, FRL_RESPONDER, (frl_span){prologue, out.used}, noise->ephemeral);

    uint8_t bytes[FRL_NOISE_MESSAGE_MAX - FRL_NOISE_OVERHEAD];
    frl_writer payload = frl_write(bytes, sizeof bytes);
    frl_writer response = frl_write(session->response, sizeof session->response);
    if (!frl_noise_read_first(noise, &keys, init->rest, &payload) ||
        !frl_noise_write_second(noise, &keys, init->rest, (frl_span){bytes, 0}, &response)) {
        return false;
    }
    frl_reader told = frl_read(bytes, payload.used);
    const frl_time seconds = frl_take_uint(&told, 4);
    const frl_time time = seconds * FRL_SECOND + frl_take_uint(&told, 2) * FRL_MILLISECOND;
    if (!told.failed && admin->listed.role == FRL_ROLE_ADMIN) {
        frl_calendar_set(manager, FRL_TIME_OF_ADMIN, time, admin->listed.name);
    }
    frl_noise_split(noise, session->keys);
    memcpy(session->id, noise->hash, FRL_SESSION_ID_SIZE);
    memcpy(session->init_mac, init->mac, FRL_GATE_MAC_SIZE);
    return true;
}

static frl_counter respond(const frl_manager *manager, const frl_admin_session *session,
                           const frl_gate_message *init, frl_writer *answer)
{
    return reply(manager, session->admin, init, FRL_GATE_RESPONSE,
                 (frl_span){session->response, sizeof session->response}, answer);
}

static frl_counter open_session(frl_manager *manager, frl_admin *admin,
                                const frl_gate_message *init, frl_writer *answer)
{
    frl_noise noise;
    frl_admin_session session = {
        .admin = admin, .generation = manager->generation, .used_at = manager->now};
    frl_counter result = FRL_COUNTER_REFUSED;
    if (manager->host.random(manager->host.context, noise.ephemeral, sizeof noise.ephemeral)) {
        admin->has_nonce = false;
        result = FRL_COUNTER_BAD_MAC;
        if (agree(manager, &session, init, &noise)) {
            *place_for(&manager->sessions, admin) = session;
            result = respond(manager, &session, init, answer);
        }
    }
    frl_wipe(&noise, sizeof noise);
    frl_wipe(&session, sizeof session);
    return result;
}

static frl_counter challenge(frl_manager *manager, frl_admin *admin, const frl_gate_message *to,
                             frl_writer *answer)
{
    admin->has_nonce = admin->has_nonce || manager->host.random(manager->host.context, admin->nonce,
                                                                sizeof admin->nonce);
    return admin->has_nonce ? reply(manager, admin, to, FRL_GATE_CHALLENGE,
                                    (frl_span){admin->nonce, sizeof admin->nonce}, answer)
                            : FRL_COUNTER_REFUSED;
}

static frl_counter take_init(frl_manager *manager, frl_admin *admin, const frl_gate_message *init,
                             frl_writer *answer)
{
    if (admin->has_nonce && memcmp(init->nonce, admin->nonce, FRL_GATE_NONCE_SIZE) == 0) {
        return open_session(manager, admin, init, answer);
    }
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        const frl_admin_session *session = &manager->sessions.open[i];
        if (session->admin == admin &&
            memcmp(session->init_mac, init->mac, FRL_GATE_MAC_SIZE) == 0) {
            return session->received == 0 ? respond(manager, session, init, answer)
                                          : FRL_COUNTER_REPLAYED;
        }
    }
    /* The nonce is stale: another program with the same key has used it, or this is a replay. */
    (void)challenge(manager, admin, init, answer);
    return FRL_COUNTER_OUTDATED;
}

frl_counter frl_admission_receive(frl_manager *manager, frl_admin *admin,
                                  const frl_ethernet *datagram, frl_writer *answer)
{
    frl_gate_message message;
    if (frl_gate_parse(&message, datagram) != FRL_ACCEPT ||
        (message.type != FRL_GATE_HELLO && message.type != FRL_GATE_INIT)) {
        return FRL_COUNTER_MALFORMED;
    }
    if (!frl_gate_allows(&manager->sessions.allowance, manager->now)) {
        return FRL_COUNTER_RATE;
    }
    /* While a rotation is under way, a caller cannot know which of two keys we have. */
    if (frl_sessions_know_public_key(manager) &&
        !frl_address_equal(message.destination, &manager->sessions.public_key[1])) {
        return FRL_COUNTER_OUTDATED;
    }
    if (!prepare(manager, admin) || !is_authentic(manager, admin, &message)) {
        return FRL_COUNTER_BAD_MAC;
    }
    return message.type == FRL_GATE_INIT ? take_init(manager, admin, &message, answer)
                                         : challenge(manager, admin, &message, answer);
}
