/* Administrators' datagrams: who gets an answer, and that a request is done once. */
#include "tests/support/c/admin.h"
#include "tests/support/c/check.h"

static managed m;
static const uint8_t status_request[] = {FRL_REQUEST_STATUS, 0, 0, 0, 0};
#define STATUS ((frl_span){status_request, sizeof status_request})
#define REKEY ((frl_span){(const uint8_t[]){FRL_REQUEST_REKEY}, 1})

static admin connected(uint8_t key)
{
    admin a;
    assert_true(admin_connect(&a, &m, key));
    return a;
}

static admin start(uint8_t key)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1});
    return connected(key);
}

static bool is_served(admin *a)
{
    const datagram reply = admin_ask(a, &m, STATUS);
    return reply.size > 0 && reply.bytes[0] == FRL_REPLY_DONE;
}

static uint64_t unanswered(void)
{
    return frl_manager_refusals(&m.manager) + m.manager.counters[FRL_COUNTER_OUTDATED];
}

static void assert_ignored(const datagram *sent, frl_counter counter)
{
    const uint64_t before = m.manager.counters[counter];
    assert_int_equal(admin_send(&m, sent).size, 0);
    assert_int_equal(m.manager.counters[counter], before + 1);
}

TEST(a_request_whose_reply_was_lost_is_answered_again_but_done_once)
{
    admin a = start(ADMIN);
    a.number = 1;
    for (int i = 0; i < 3; i++) {
        const datagram again = admin_seal(&a, REKEY);
        assert_int_not_equal(admin_send(&m, &again).size, 0);
        assert_ignored(&again, FRL_COUNTER_REPLAYED);
    }
    assert_int_equal(managed_logged(&m, FRL_EVENT_REKEY), 1);
    assert_true(is_served(&a));
    a.number = 1; /* overtaken on its way */
    const datagram late = admin_seal(&a, REKEY);
    assert_ignored(&late, FRL_COUNTER_REPLAYED);
    assert_int_equal(managed_logged(&m, FRL_EVENT_REKEY), 1);
}

TEST(every_changed_cut_or_extended_datagram_is_counted_and_unanswered)
{
    admin a = start(ADMIN);
    a.number = 1;
    const datagram samples[] = {a.hello, a.init, admin_seal(&a, REKEY)};
    for (size_t s = 0; s < FRL_COUNT(samples); s++) {
        for (size_t i = 0; i < 2 * samples[s].size + 1; i++) {
            datagram bad = samples[s];
            if (i < bad.size) {
                bad.bytes[i] ^= (uint8_t)(1 << i % 8);
            } else {
                bad.size = i < 2 * bad.size ? i - bad.size : FRL_DATAGRAM_MAX + 1;
            }
            managed_run(&m, FRL_MILLISECOND);
            const uint64_t before = unanswered();
            assert_int_equal(admin_send(&m, &bad).size, 0);
            assert_int_equal(unanswered(), before + 1);
        }
    }
    assert_int_equal(managed_logged(&m, FRL_EVENT_REKEY), 0);
    assert_int_not_equal(admin_send(&m, &samples[2]).size, 0);
}

TEST(neither_a_stranger_nor_a_peer_is_answered)
{
    admin a = start(ADMIN);
    assert_false(admin_connect(&a, &m, STRANGER) || admin_connect(&a, &m, 1));
    assert_int_equal(m.manager.counters[FRL_COUNTER_STRANGER], 2);
}

TEST(a_recorded_handshake_opens_no_session_and_disturbs_none)
{
    admin a = start(ADMIN);
    const datagram response = admin_send(&m, &a.init); /* its RESPONSE was lost */
    assert_int_equal(response.bytes[15], FRL_GATE_RESPONSE);
    assert_true(is_served(&a));
    assert_ignored(&a.init, FRL_COUNTER_REPLAYED);
    assert_true(is_served(&a));

    a.number++;
    const datagram request = admin_seal(&a, REKEY);
    assert_null(managed_boot(&m));
    assert_int_equal(admin_send(&m, &a.hello).bytes[15], FRL_GATE_CHALLENGE);
    assert_int_equal(admin_send(&m, &a.init).bytes[15], FRL_GATE_CHALLENGE);
    assert_ignored(&request, FRL_COUNTER_OUTDATED);
}

TEST(a_flood_of_handshakes_is_limited_and_leaves_a_session_alone)
{
    admin a = start(ADMIN);
    size_t answers = 0;
    for (int i = 0; i < 1000; i++) {
        answers += admin_send(&m, &a.hello).size > 0;
    }
    assert_in_range(answers, 1, 32);
    assert_int_equal(m.manager.counters[FRL_COUNTER_RATE], 1000 - answers);
    assert_true(is_served(&a));
}

TEST(a_read_only_key_reads_status_and_log_and_nothing_else)
{
    admin a = start(READER);
    for (int kind = FRL_REQUEST_STATUS; kind < FRL_REQUEST_END; kind++) {
        const datagram reply =
            admin_ask(&a, &m, (frl_span){(uint8_t[]){(uint8_t)kind, 0, 0, 0, 0}, 5});
        const bool reads = kind <= FRL_REQUEST_LOG || kind == FRL_REQUEST_JOURNAL;
        assert_int_equal(reply.bytes[0], reads ? FRL_REPLY_DONE : FRL_REPLY_REFUSED);
    }
    assert_int_equal(m.manager.counters[FRL_COUNTER_FORBIDDEN], FRL_REQUEST_END - 4);
}

TEST(read_only_keys_push_out_at_most_one_administrator)
{
    admin admins[FRL_SESSIONS_MAX] = {start(ADMIN)};
    for (size_t i = 1; i < FRL_SESSIONS_MAX + 5; i++) {
        managed_run(&m, FRL_SECOND);
        admin next = connected(i < FRL_SESSIONS_MAX ? ADMIN : READER);
        assert_true(is_served(&next));
        if (i < FRL_SESSIONS_MAX) {
            admins[i] = next;
        }
    }
    for (size_t i = 0; i < FRL_SESSIONS_MAX; i++) {
        assert_int_equal(is_served(&admins[i]), i > 0);
    }
    managed_run(&m, 301 * FRL_SECOND);
    assert_false(is_served(&admins[1]));
}

TEST(a_change_ends_the_sessions_of_removed_keys_and_needs_a_new_one_to_confirm_it)
{
    admin reader = start(READER);
    admin before = connected(ADMIN);
    test_config config;
    plan_config(&config, (config_plan){.peers = 1 << 1, .without_reader = true});
    assert_int_equal(managed_upload(&m, &config, false) | managed_apply(&m, &config),
                     FRL_REPLY_DONE);
    assert_true(!is_served(&reader) && is_served(&before));

    uint8_t confirm[1 + FRL_DIGEST_SIZE] = {FRL_REQUEST_CONFIRM};
    memcpy(&confirm[1], m.manager.digest, FRL_DIGEST_SIZE);
    const frl_span request = {confirm, sizeof confirm};
    admin after = connected(ADMIN);
    assert_int_equal(admin_ask(&before, &m, request).bytes[0], FRL_REPLY_REFUSED);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(admin_ask(&after, &m, request).bytes[0], FRL_REPLY_DONE);
    }
    assert_int_equal(managed_logged(&m, FRL_EVENT_CONFIRMED), 1);

    assert_int_equal(managed_upload(&m, &config, true) | managed_apply(&m, &config),
                     FRL_REPLY_DONE);
    assert_false(is_served(&after)); /* the gateway is somebody else now */
}

TEST(without_random_bytes_no_session_opens_and_no_key_is_made)
{
    admin a = start(ADMIN);
    admin other;
    m.random_fails = true;
    assert_false(admin_connect(&other, &m, ADMIN));
    const datagram reply = admin_ask(&a, &m, (frl_span){(uint8_t[]){FRL_REQUEST_NEW_KEY}, 1});
    assert_int_equal(reply.bytes[0], FRL_REPLY_LATER);
    m.random_fails = false;
    assert_int_not_equal(admin_send(&m, &a.hello).size, 0);
    m.random_fails = true;
    assert_false(admin_connect(&other, &m, ADMIN));
}
