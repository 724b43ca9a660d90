#include "gateway/manage/admission.h"
#include "gateway/manage/manager.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/secret.h"

#define IDLE_MAX (300 * FRL_SECOND)

enum {
    TYPE_REQUEST = FRL_GATE_RESPONSE + 1,
    TYPE_REPLY,
    HEADER_SIZE = FRL_FRAME_MIN + 2 + FRL_SESSION_ID_SIZE + 4,
    NUMBER_SIZE = 4,
};

_Static_assert(HEADER_SIZE + NUMBER_SIZE + FRL_REQUEST_MAX + FRL_ICV_SIZE <= FRL_DATAGRAM_MAX,
               "a request must fit a datagram");

/* Gives the next administrator who is not revoked. `*bit` starts at FRL_FIRST_ADMIN_BIT. */
static bool next_admin(const frl_setup *setup, frl_reader *records, size_t *bit,
                       frl_config_admin *admin)
{
    while (frl_config_next_admin(records, admin)) {
        if (!frl_key_is_revoked(setup->revoked, (*bit)++)) {
            return true;
        }
    }
    return false;
}

/* The place in the new table of an administrator whose key and role stay, or NULL. */
static const frl_admin *successor(const frl_sessions *sessions, const frl_admin *admin,
                                  const frl_setup *setup)
{
    frl_reader records = frl_records_of(&setup->config);
    frl_config_admin listed;
    for (size_t i = 0, bit = FRL_FIRST_ADMIN_BIT; next_admin(setup, &records, &bit, &listed); i++) {
        if (listed.role == admin->listed.role &&
            memcmp(listed.public_key, admin->listed.public_key, FRL_PUBLIC_KEY_SIZE) == 0) {
            return &sessions->admins[i];
        }
    }
    return NULL;
}

void frl_sessions_configure(frl_manager *manager, const frl_setup *setup)
{
    frl_sessions *sessions = &manager->sessions;
    const bool same_identity =
        frl_secrets_equal(manager->private_key, setup->private_key, FRL_PRIVATE_KEY_SIZE);
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        frl_admin_session *session = &sessions->open[i];
        session->admin =
            session->admin && same_identity ? successor(sessions, session->admin, setup) : NULL;
        if (!session->admin) {
            frl_wipe(session, sizeof *session);
        }
    }
    if (!same_identity) {
        memset(sessions->public_key, 0, FRL_PUBLIC_KEY_SIZE);
    }
    frl_wipe(sessions->admins, sizeof sessions->admins);
    frl_reader records = frl_records_of(&setup->config);
    size_t count = 0;
    size_t bit = FRL_FIRST_ADMIN_BIT;
    while (count < FRL_ADMINS_MAX &&
           next_admin(setup, &records, &bit, &sessions->admins[count].listed)) {
        count++;
    }
    sessions->admin_count = count;
    sessions->allowance = frl_gate_allowance_for(FRL_ADMINS_MAX);
}

bool frl_sessions_know_public_key(frl_manager *manager)
{
    uint8_t *own = manager->sessions.public_key;
    return own[0] != 0 || frl_p256_public_key(manager->private_key, own);
}

void frl_sessions_expire(frl_manager *manager)
{
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        frl_admin_session *session = &manager->sessions.open[i];
        if (session->admin && manager->now > session->used_at + IDLE_MAX) {
            frl_wipe(session, sizeof *session);
        }
    }
}

/* A key's ID is the start of its x coordinate. */
static frl_admin *find_admin(frl_sessions *sessions, const uint8_t *id)
{
    for (size_t i = 0; i < sessions->admin_count; i++) {
        if (frl_address_equal(&sessions->admins[i].listed.public_key[1], id)) {
            return &sessions->admins[i];
        }
    }
    return NULL;
}

static frl_admin_session *find_session(frl_sessions *sessions, const frl_admin *admin,
                                       const uint8_t *id)
{
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        frl_admin_session *session = &sessions->open[i];
        if (session->admin == admin && memcmp(session->id, id, FRL_SESSION_ID_SIZE) == 0) {
            return session;
        }
    }
    return NULL;
}

/* A request that comes again, because its reply was lost, is only answered again. */
static void serve(frl_manager *manager, frl_admin_session *session, uint32_t number,
                  frl_span request, frl_writer *reply)
{
    frl_reader reader = frl_read(request.data, request.size);
    if (number == session->request && !frl_request_can_repeat(frl_take_uint(&reader, 1))) {
        frl_reply_write(session->refusal, reply);
        return;
    }
    /* The request may replace the table of administrators, and end this session. */
    const frl_config_admin admin = session->admin->listed;
    const frl_caller caller = {admin.name, admin.role, session->generation};
    session->request = number;
    session->refusal = frl_request_serve(manager, &caller, request, reply);
}

static frl_counter answer_request(frl_manager *manager, frl_admin_session *session,
                                  const frl_ethernet *datagram, frl_span clear, frl_writer *answer)
{
    frl_reader reader = frl_read(clear.data, clear.size);
    const uint32_t number = frl_take_uint(&reader, NUMBER_SIZE);
    if (number == 0 || number < session->request) {
        return FRL_COUNTER_REPLAYED;
    }
    const uint32_t counter = ++session->sent; /* never above `received`, so it cannot wrap */
    uint8_t key[FRL_HASH_SIZE];
    memcpy(key, session->keys[FRL_RESPONDER], sizeof key);
    frl_put(answer, datagram->source, FRL_ADDRESS_SIZE);
    frl_put(answer, datagram->destination, FRL_ADDRESS_SIZE);
    frl_put_uint(answer, FRL_ETHERTYPE, 2);
    frl_put_uint(answer, FRL_HANDSHAKE_VERSION, 1);
    frl_put_uint(answer, TYPE_REPLY, 1);
    frl_put(answer, session->id, FRL_SESSION_ID_SIZE);
    frl_put_uint(answer, counter, 4);
    frl_put_uint(answer, number, NUMBER_SIZE);

    frl_writer reply = frl_write(&answer->start[answer->used], FRL_REQUEST_MAX);
    serve(manager, session, number, frl_take_rest(&reader), &reply);
    (void)frl_reserve(answer, reply.used);
    uint8_t *data = &answer->start[HEADER_SIZE];
    const frl_message message = {.aad = answer->start,
                                 .aad_size = HEADER_SIZE,
                                 .in = data,
                                 .out = data,
                                 .size = answer->used - HEADER_SIZE};
    if (!frl_noise_seal(key, counter, message, frl_reserve(answer, FRL_ICV_SIZE))) {
        answer->used = 0;
    }
    frl_wipe(key, sizeof key);
    return FRL_COUNTER_REQUESTS;
}

static frl_counter take_request(frl_manager *manager, const frl_admin *admin,
                                const frl_ethernet *datagram, frl_reader reader, frl_writer *answer)
{
    uint8_t clear[NUMBER_SIZE + FRL_REQUEST_MAX];
    const uint8_t *id = frl_take(&reader, FRL_SESSION_ID_SIZE);
    const uint32_t counter = frl_take_uint(&reader, 4);
    if (reader.left <= NUMBER_SIZE + FRL_ICV_SIZE || reader.left > sizeof clear + FRL_ICV_SIZE) {
        return FRL_COUNTER_MALFORMED;
    }
    frl_admin_session *session = find_session(&manager->sessions, admin, id);
    if (!session || counter <= session->received) {
        return session ? FRL_COUNTER_REPLAYED : FRL_COUNTER_OUTDATED;
    }
    const size_t size = reader.left - FRL_ICV_SIZE;
    const frl_message message = {.aad = datagram->frame.data,
                                 .aad_size = HEADER_SIZE,
                                 .in = frl_take(&reader, size),
                                 .out = clear,
                                 .size = size};
    if (!frl_noise_open(session->keys[FRL_INITIATOR], counter, message, reader.at)) {
        return FRL_COUNTER_BAD_MAC;
    }
    session->received = counter;
    session->used_at = manager->now;
    const frl_counter result =
        answer_request(manager, session, datagram, (frl_span){clear, size}, answer);
    frl_wipe(clear, size);
    return result;
}

static frl_counter take(frl_manager *manager, frl_span bytes, frl_writer *answer)
{
    frl_ethernet datagram;
    if (bytes.size > FRL_DATAGRAM_MAX || !frl_ethernet_parse(&datagram, bytes.data, bytes.size) ||
        datagram.tags > 0 || datagram.type != FRL_ETHERTYPE) {
        return FRL_COUNTER_MALFORMED;
    }
    frl_admin *admin = find_admin(&manager->sessions, datagram.source);
    if (!admin) {
        return FRL_COUNTER_STRANGER;
    }
    frl_reader reader = datagram.payload;
    if (frl_take_uint(&reader, 2) == (FRL_HANDSHAKE_VERSION << 8 | TYPE_REQUEST)) {
        return take_request(manager, admin, &datagram, reader, answer);
    }
    return frl_admission_receive(manager, admin, &datagram, answer);
}

size_t frl_sessions_receive(frl_manager *manager, frl_span datagram,
                            uint8_t answer[FRL_DATAGRAM_MAX])
{
    frl_writer out = frl_write(answer, FRL_DATAGRAM_MAX);
    const frl_counter result = take(manager, datagram, &out);
    manager->counters[result] += result != FRL_COUNTER_REQUESTS;
    return out.used;
}
