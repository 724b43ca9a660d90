#include "tests/support/c/managed.h"

#include <stdio.h>
#include <stdlib.h>

#include "firmware/loader/loader.h"
#include "gateway/engine/engine.h"
#include "protocol/algorithms/curves/p256.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"

const key_pair *key_number(uint8_t number)
{
    static key_pair pairs[UINT8_MAX + 1];
    key_pair *pair = &pairs[number];
    if (pair->public_key[0] == 0) {
        memset(pair->private_key, number, sizeof pair->private_key);
        assert_true(frl_p256_public_key(pair->private_key, pair->public_key));
    }
    return pair;
}

static void put_identity(frl_writer *out, const char *name, uint8_t number)
{
    put_text_record(out, FRL_RECORD_NAME, name);
    put_record(out, FRL_RECORD_ADDRESS, (uint8_t[]){2, 0, 0, 0, 0, number}, FRL_ADDRESS_SIZE);
}

static void put_admin(frl_writer *out, frl_admin_role role, uint8_t key, frl_span name)
{
    uint8_t bytes[128];
    frl_writer value = frl_write(bytes, sizeof bytes);
    frl_put_uint(&value, role, 1);
    frl_put(&value, key_number(key)->public_key, FRL_PUBLIC_KEY_SIZE);
    frl_put(&value, name.data, name.size);
    put_record(out, FRL_RECORD_ADMIN, bytes, value.used);
}

static void put_peer(frl_writer *out, uint8_t number, uint8_t next_key, uint8_t psk)
{
    uint8_t bytes[320];
    char name[FRL_NAME_MAX + 1];
    frl_writer peer = frl_write(bytes, sizeof bytes);
    (void)snprintf(name, sizeof name, "peer%u", number);
    put_identity(&peer, name, number);
    put_record(&peer, FRL_RECORD_PUBLIC_KEY, key_number(number)->public_key, FRL_PUBLIC_KEY_SIZE);
    if (next_key) {
        put_record(&peer, FRL_RECORD_NEXT_PUBLIC_KEY, key_number(next_key)->public_key,
                   FRL_PUBLIC_KEY_SIZE);
    }
    put_record(&peer, FRL_RECORD_PSK, key_number(psk)->private_key, FRL_PSK_SIZE);
    put_text_record(&peer, FRL_RECORD_SUITE, "aes128-gcm");
    put_record(out, FRL_RECORD_PEER, bytes, peer.used);
}

void plan_config(test_config *config, config_plan plan)
{
    frl_writer out = frl_write(config->bytes, sizeof config->bytes - 16);
    put_identity(&out, "hub", 0);
    put_uint_record(&out, FRL_RECORD_REKEY, plan.rekey_seconds ? plan.rekey_seconds : 3600, 4);
    put_uint_record(&out, FRL_RECORD_MAX_DELAY, 2000, 4);
    put_uint_record(&out, FRL_RECORD_MTU, FRL_MTU_MAX, 2);
    if (!plan.without_reader) {
        put_admin(&out, FRL_ROLE_READ_ONLY, READER, FRL_TEXT("reader"));
    }
    put_admin(&out, FRL_ROLE_ADMIN, plan.admin ? plan.admin : ADMIN, FRL_TEXT("admin"));
    if (plan.second_admin) {
        put_admin(&out, FRL_ROLE_ADMIN, plan.second_admin, FRL_TEXT("second"));
    }
    for (uint8_t number = 1; number < 32; number++) {
        if (plan.peers >> number & 1) {
            put_peer(&out, number, number == 1 ? plan.next_key_of_peer_1 : 0,
                     (uint8_t)(number + plan.psk_change));
        }
    }
    frl_put(&out, plan.extra.data, plan.extra.size);
    assert_false(out.failed);
    uint8_t *whole = wrap_config(&out, &config->size);
    memcpy(config->bytes, whole, config->size);
    free(whole);
}

static bool draw(void *context, uint8_t *out, size_t size)
{
    managed *m = context;
    fill_random(&m->seed, out, size);
    return !m->random_fails;
}

static void call_engine(void *context, frl_engine_call *call, void *argument)
{
    managed *m = context;
    call(m->gateway, m->now, argument);
}

static const char *load(void *context, const frl_setup *setup, const frl_slots *slots)
{
    managed *m = context;
    const frl_platform platform = {.random = draw,
                                   .context = m,
                                   .urgent_queue_size = 4096,
                                   .bulk_queue_size = 4096,
                                   .reassemblies = 1,
                                   .stations = 16,
                                   .previous = m->gateway,
                                   .revoked = setup->revoked,
                                   .checked = true};
    frl_gateway *loaded = NULL;
    const frl_error error = frl_gateway_init(&loaded, m->arena, sizeof m->arena, &setup->config,
                                             setup->private_key, &platform);
    if (error) {
        return frl_error_text(error);
    }
    m->gateway = loaded;
    frl_notes_recall(setup, slots, m->gateway, m->now);
    return NULL;
}

static void restart(void *context)
{
    managed *m = context;
    m->restarts++;
    (void)managed_boot(m);
}

static frl_link_state link_of(void *context, frl_port port)
{
    return ((const managed *)context)->links[port];
}

static bool print(void *context, const frl_event *event)
{
    (void)event;
    managed *m = context;
    m->printed += !m->console_is_full;
    return !m->console_is_full;
}

const char *managed_boot(managed *m)
{
    const frl_flash journal = flash_interface(&m->journal);
    while (journal.busy(journal.context)) {
    }
    const frl_host host = {.kind = "test",
                           .version = "1.2.3",
                           .journal = m->has_journal ? &journal : NULL,
                           .boot = m->boot,
                           .context = m,
                           .random = draw,
                           .call_engine = call_engine,
                           .load = load,
                           .restart = restart,
                           .link = link_of,
                           .print = print};
    const frl_flash flash = flash_interface(&m->flash);
    frl_slots slots;
    while (flash.busy(flash.context)) {
    }
    if (m->boot && !frl_loader_prepare(m->boot)) {
        return "the loader has no image to start";
    }
    m->gateway = NULL;
    frl_manager_init(&m->manager, &host, m->events, FRL_COUNT(m->events), m->now);
    frl_slots_open(&slots, &flash);
    return frl_manager_start(&m->manager, &slots);
}

void managed_enroll(managed *m, config_plan plan)
{
    test_config config;
    plan_config(&config, plan);
    flash_init(&m->flash);
    flash_init(&m->journal);
    memset(&m->seed, 0, sizeof *m - offsetof(managed, seed));
    assert_non_null(managed_boot(m));
    assert_int_equal(managed_upload(m, &config, true), FRL_REPLY_DONE);
    assert_int_equal(managed_apply(m, &config), FRL_REPLY_DONE);
    managed_run(m, FRL_SECOND);
    assert_true(m->restarts == 1 && managed_runs(m, &config));
}

void managed_run(managed *m, frl_time duration)
{
    for (const frl_time end = m->now + duration; m->now < end;) {
        m->now = frl_earlier(end, m->now + FRL_SECOND / 2);
        frl_manager_poll(&m->manager, m->now);
    }
}

frl_span managed_ask(managed *m, const frl_writer *request)
{
    static uint8_t bytes[FRL_REQUEST_MAX];
    const frl_span asked = {request->start, request->used};
    for (size_t tries = 0;; tries++) {
        const frl_caller admin = {"admin", FRL_ROLE_ADMIN, m->manager.generation};
        frl_writer reply = frl_write(bytes, sizeof bytes);
        if (m->manager.generation == 0) {
            frl_request_serve_serial(&m->manager, asked, &reply);
        } else {
            (void)frl_request_serve(&m->manager, &admin, asked, &reply);
        }
        if (bytes[0] != FRL_REPLY_LATER || tries == 10) {
            return (frl_span){bytes, reply.used};
        }
    }
}

static frl_writer begin_request(frl_request_kind kind)
{
    static uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer request = frl_write(bytes, sizeof bytes);
    frl_put_uint(&request, kind, 1);
    return request;
}

static frl_reply_kind outcome(managed *m, const frl_writer *request)
{
    return (frl_reply_kind)managed_ask(m, request).data[0];
}

frl_reply_kind managed_upload(managed *m, const test_config *config, bool new_key)
{
    frl_writer request = begin_request(FRL_REQUEST_NEW_KEY);
    frl_reply_kind reply = new_key ? outcome(m, &request) : FRL_REPLY_DONE;
    request = begin_request(FRL_REQUEST_BEGIN);
    frl_put(&request, m->manager.digest, FRL_DIGEST_SIZE);
    frl_put_uint(&request, (uint32_t)config->size, 4);
    frl_put_uint(&request, new_key, 1);
    reply = reply ? reply : outcome(m, &request);
    for (size_t offset = 0, size = 101; offset < config->size && !reply; offset += size) {
        request = begin_request(FRL_REQUEST_WRITE);
        frl_put_uint(&request, (uint32_t)offset, 4);
        frl_put(&request, &config->bytes[offset], frl_earlier(size, config->size - offset));
        reply = outcome(m, &request);
    }
    return reply;
}

static frl_writer about(frl_request_kind kind, const test_config *config)
{
    frl_writer request = begin_request(kind);
    frl_digest((frl_span){config->bytes, config->size}, frl_reserve(&request, FRL_DIGEST_SIZE));
    return request;
}

frl_reply_kind managed_apply(managed *m, const test_config *config)
{
    frl_writer request = about(FRL_REQUEST_APPLY, config);
    frl_put_uint(&request, TRIAL_SECONDS, 2);
    return outcome(m, &request);
}

frl_reply_kind managed_confirm(managed *m, const test_config *config)
{
    const frl_writer request = about(FRL_REQUEST_CONFIRM, config);
    return outcome(m, &request);
}

bool managed_runs(const managed *m, const test_config *config)
{
    uint8_t digest[FRL_DIGEST_SIZE];
    frl_digest((frl_span){config->bytes, config->size}, digest);
    return m->manager.generation > 0 && memcmp(digest, m->manager.digest, sizeof digest) == 0;
}

bool managed_admits(const managed *m, uint8_t key)
{
    const uint8_t *wanted = key_number(key)->public_key;
    for (size_t i = 0; i < m->gateway->peer_count; i++) {
        const frl_peer *peer = &m->gateway->peers[i];
        const frl_other_key *other = peer->handshake.other;
        if (memcmp(peer->link.remote.public_key, wanted, FRL_PUBLIC_KEY_SIZE) == 0 ||
            (other && memcmp(other->public_key, wanted, FRL_PUBLIC_KEY_SIZE) == 0)) {
            return true;
        }
    }
    return false;
}

size_t managed_logged(const managed *m, frl_event_kind kind)
{
    size_t count = 0;
    uint32_t number = 0;
    for (const frl_event *event; (event = frl_events_at(&m->manager.log, &number)) != NULL;
         number++) {
        count += event->kind == kind;
    }
    return count;
}
