/* Requests, trials and the event log. */
#include "gateway/engine/engine.h"
#include "gateway/manage/monitor/syslog.h"
#include "tests/support/c/admin.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"
#include "tests/support/c/managed.h"
#include "tests/support/c/rules.h"

static managed m;
static test_config config;

static frl_span ask(const uint8_t *bytes, size_t size)
{
    return managed_ask(&m, &(frl_writer){.start = (uint8_t *)bytes, .used = size});
}

#define ASK(...) ask((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static bool contains(frl_span bytes, const void *part, size_t size)
{
    for (size_t i = 0; i + size <= bytes.size; i++) {
        if (memcmp(&bytes.data[i], part, size) == 0) {
            return true;
        }
    }
    return false;
}

static bool says(frl_span reply, const char *text)
{
    return contains(reply, text, strlen(text));
}

/* Every page, without their heads. */
static frl_span read_all(frl_request_kind kind)
{
    static uint8_t bytes[32 * 1024];
    frl_writer all = frl_write(bytes, sizeof bytes);
    for (uint32_t cursor = 0;;) {
        uint8_t request[5] = {(uint8_t)kind};
        frl_put_uint(&(frl_writer){request, sizeof request, 1, false}, cursor, 4);
        const frl_span reply = ask(request, sizeof request);
        frl_reader page = frl_read(reply.data, reply.size);
        assert_int_equal(frl_take_uint(&page, 1), FRL_REPLY_DONE);
        cursor = frl_take_uint(&page, 4);
        assert_non_null(frl_take(&page, 4));
        frl_put(&all, page.at, page.left);
        if (cursor == 0 || page.left == 0) {
            assert_false(all.failed);
            return (frl_span){bytes, all.used};
        }
    }
}

static void try_out(config_plan plan)
{
    plan_config(&config, plan);
    assert_int_equal(managed_upload(&m, &config, false) | managed_apply(&m, &config),
                     FRL_REPLY_DONE);
}

TEST(a_rollback_undoes_all_but_removals_and_a_later_change_settles_those)
{
    const config_plan first = {.peers = 1 << 1 | 1 << 2 | 1 << 3, .next_key_of_peer_1 = 9};
    managed_enroll(&m, first);
    try_out((config_plan){.peers = 1 << 1 | 1 << 3 | 1 << 4});
    assert_true(managed_admits(&m, 4) && !managed_admits(&m, 2));
    assert_int_equal(managed_upload(&m, &config, false), FRL_REPLY_REFUSED);
    managed_run(&m, (TRIAL_SECONDS - 1) * FRL_SECOND);
    assert_int_equal(managed_apply(&m, &config), FRL_REPLY_DONE); /* which starts the time anew */
    managed_run(&m, (TRIAL_SECONDS - 1) * FRL_SECOND);
    assert_true(managed_runs(&m, &config));
    managed_run(&m, FRL_SECOND);
    assert_int_equal(managed_confirm(&m, &config), FRL_REPLY_REFUSED);
    assert_int_equal(managed_logged(&m, FRL_EVENT_ROLLED_BACK), 1);
    for (int boots = 0; boots < 2; boots++) {
        assert_true(managed_admits(&m, 1) && managed_admits(&m, 3));
        assert_false(managed_admits(&m, 2) || managed_admits(&m, 4) || managed_admits(&m, 9));
        assert_int_equal(ASK(FRL_REQUEST_REKEY).data[0], FRL_REPLY_DONE);
        assert_int_equal(frl_handshake_wants(
                             &m.gateway->peers[m.gateway->peers_by_position[1]].handshake, m.now),
                         FRL_STEP_NONE);
        assert_true(says(read_all(FRL_REQUEST_STATUS), "\"barred\":true"));
        assert_null(managed_boot(&m));
    }
    try_out(first);
    assert_int_equal(managed_confirm(&m, &config), FRL_REPLY_DONE);
    assert_null(managed_boot(&m));
    assert_true(managed_admits(&m, 2) && managed_admits(&m, 9));
}

static bool gets_in(uint8_t key)
{
    admin a;
    return admin_connect(&a, &m, key);
}

TEST(a_removed_administrator_stays_out_after_a_rollback_unless_nobody_would_be_left)
{
    for (int boots = 0; boots < 2; boots++) {
        managed_enroll(&m, (config_plan){.second_admin = 7});
        try_out((config_plan){.admin = 8, .second_admin = 7, .without_reader = true});
        managed_run(&m, TRIAL_SECONDS * FRL_SECOND * !boots);
        assert_null(boots ? managed_boot(&m) : NULL);
        assert_true(gets_in(7) && !gets_in(ADMIN) && !gets_in(READER) && !gets_in(8));

        managed_enroll(&m, (config_plan){.second_admin = 7});
        try_out((config_plan){.admin = 8});
        managed_run(&m, TRIAL_SECONDS * FRL_SECOND * !boots);
        assert_null(boots ? managed_boot(&m) : NULL);
        assert_true(gets_in(ADMIN) && !gets_in(7));
    }
}

static bool uses_psk(uint8_t number)
{
    const uint8_t *psk = m.gateway->peers[0].link.remote.psk;
    return memcmp(psk, key_number(number)->private_key, FRL_PSK_SIZE) == 0;
}

TEST(an_old_preshared_key_never_returns_however_many_changes_roll_back)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1});
    size_t changes = 0;
    while (managed_admits(&m, 1)) {
        assert_true(uses_psk(changes ? 2 + changes % 2 : 1));
        changes++;
        try_out((config_plan){.peers = 1 << 1, .psk_change = 1 + changes % 2});
        if (changes % 3) {
            managed_run(&m, TRIAL_SECONDS * FRL_SECOND);
        } else {
            assert_null(managed_boot(&m));
        }
        assert_true(says(read_all(FRL_REQUEST_STATUS), "\"barred\":true"));
    }
    assert_int_equal(changes, FRL_PSK_NOTES_END / 2 + 1); /* then the peer is revoked instead */
    try_out((config_plan){.peers = 1 << 1, .psk_change = 5});
    assert_int_equal(managed_confirm(&m, &config), FRL_REPLY_DONE);
    assert_null(managed_boot(&m));
    assert_true(managed_admits(&m, 1) && uses_psk(6));
}

TEST(a_rollback_of_the_last_step_of_a_rotation_keeps_the_next_key_alone)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1, .next_key_of_peer_1 = 9});
    try_out((config_plan){.peers = 1 << 9});
    managed_run(&m, TRIAL_SECONDS * FRL_SECOND);
    assert_true(managed_admits(&m, 9) && !managed_admits(&m, 1));
}

TEST(a_request_that_is_malformed_or_out_of_turn_changes_nothing_and_is_counted)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1});
    const size_t operations = m.flash.operations;
    uint8_t request[64] = {0};
    uint64_t refused = 0;
    for (int kind = 0; kind <= FRL_REQUEST_END; kind++) {
        for (size_t size = 0; size < sizeof request; size++) {
            const bool reads =
                size == 5 && (kind == FRL_REQUEST_JOURNAL ||
                              (kind >= FRL_REQUEST_STATUS && kind <= FRL_REQUEST_READ));
            if (!reads &&
                !(kind >= FRL_REQUEST_NEW_KEY && kind <= FRL_REQUEST_REBOOT && size == 1)) {
                request[0] = (uint8_t)kind;
                assert_int_equal(ask(request, size).data[0], FRL_REPLY_REFUSED);
                assert_int_equal(frl_manager_refusals(&m.manager), ++refused);
            }
        }
    }
    managed_run(&m, FRL_SECOND);
    assert_true(m.flash.operations == operations && m.manager.generation == 1 && m.restarts == 1);
}

TEST(an_upload_that_is_too_large_incomplete_or_another_is_refused)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1});
    test_config other;
    plan_config(&other, (config_plan){.peers = 1 << 3});
    plan_config(&config, (config_plan){.peers = 1 << 2});
    uint8_t begin[1 + FRL_DIGEST_SIZE + 5] = {FRL_REQUEST_BEGIN, [1 + FRL_DIGEST_SIZE + 1] = 1};
    memcpy(&begin[1], m.manager.digest, FRL_DIGEST_SIZE);
    assert_true(says(ask(begin, sizeof begin), "larger than a slot"));
    begin[sizeof begin - 1] = 1;
    assert_true(says(ask(begin, sizeof begin), "no new key"));

    assert_int_equal(managed_upload(&m, &config, false) | managed_upload(&m, &other, false),
                     FRL_REPLY_DONE);
    assert_int_equal(managed_apply(&m, &config), FRL_REPLY_REFUSED);
    assert_int_equal(ASK(FRL_REQUEST_WRITE, 0, 0, 0, 0, 1).data[0], FRL_REPLY_REFUSED);
    other.bytes[20] ^= 1;
    assert_int_equal(managed_upload(&m, &other, false), FRL_REPLY_DONE);
    assert_int_equal(managed_apply(&m, &other), FRL_REPLY_REFUSED);
    assert_true(m.manager.generation == 1 && managed_admits(&m, 1));
}

TEST(the_serial_port_enrolls_only_a_blank_gateway)
{
    managed_enroll(&m, (config_plan){0});
    uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer reply = frl_write(bytes, sizeof bytes);
    frl_request_serve_serial(&m.manager, (frl_span){(uint8_t[]){FRL_REQUEST_NEW_KEY}, 1}, &reply);
    assert_true(says((frl_span){bytes, reply.used}, "already has a configuration"));

    m.flash.bytes[m.manager.slots.active * SECTOR_SIZE + 5] = 2; /* its version */
    assert_non_null(strstr(managed_boot(&m), "newer"));
    assert_int_equal(ASK(FRL_REQUEST_NEW_KEY).data[0], FRL_REPLY_REFUSED);

    flash_init(&m.flash);
    assert_non_null(managed_boot(&m));
    assert_int_equal(ASK(FRL_REQUEST_STATUS, 0, 0, 0, 0).data[0], FRL_REPLY_REFUSED);
    plan_config(&config, (config_plan){0});
    assert_int_equal(managed_upload(&m, &config, false), FRL_REPLY_REFUSED);
}

TEST(nothing_that_can_be_read_holds_a_secret)
{
    uint8_t rules[512];
    frl_writer extra = frl_write(rules, sizeof rules);
    put_rule(&extra, (rule_plan){FRL_ACTION_DROP, .type = 0x9000});
    const config_plan plan = {.peers = 0x1FFFE, .extra = {rules, extra.used}};
    managed_enroll(&m, plan);
    for (uint16_t station = 1; station < 9; station++) {
        const test_frame frame = make_frame((frame_plan){station, EVERYONE, DCP, false, 60, 0});
        frl_gateway_receive(m.gateway, FRL_PLANT, frame.bytes, frame.size, m.now);
    }
    frl_manager_log(&m.manager, FRL_EVENT_REKEY, "a\"\\", NULL, 0);
    for (frl_request_kind kind = FRL_REQUEST_STATUS; kind <= FRL_REQUEST_READ; kind++) {
        const frl_span all = read_all(kind);
        assert_true(says(all, kind == FRL_REQUEST_LOG ? "by a\\\"\\\\\"" : "peer16"));
        assert_true(kind != FRL_REQUEST_STATUS || says(all, "00:0e:8c:00:00:08"));
        assert_true(kind != FRL_REQUEST_READ || all.size == m.manager.config.records_size);
        assert_false(contains(all, m.manager.private_key, 4));
        for (uint8_t peer = 1; peer <= 16; peer++) { /* also where a key spans two pages */
            assert_false(contains(all, key_number(peer)->private_key, 3));
        }
    }
}

TEST(a_flapping_link_is_logged_slowly_and_its_last_state_is_not_lost)
{
    managed_enroll(&m, (config_plan){0});
    for (int i = 0; i < 10001; i++) {
        m.links[FRL_PLANT] = (frl_link_state){.up = i % 2 == 0, .mbit = 100};
        managed_run(&m, FRL_MILLISECOND);
    }
    assert_in_range(m.manager.log.next, 32, 32 + 21);
    m.links[FRL_PLANT].half_duplex = true;
    managed_run(&m, FRL_SECOND);
    char text[FRL_EVENT_TEXT_MAX];
    frl_event_text(frl_events_at(&m.manager.log, &(uint32_t){m.manager.log.next - 1}), text);
    assert_string_equal(text, "link plant up 100 half");
}

TEST(an_attack_that_lasts_is_logged_ever_less_often_and_every_frame_is_counted)
{
    managed_enroll(&m, (config_plan){0});
    for (int i = 0; i < 3600; i++) {
        frl_gateway_count_drops(m.gateway, FRL_DROP_BAD_ICV, 1000);
        managed_run(&m, FRL_SECOND);
    }
    managed_run(&m, 1300 * FRL_SECOND);
    assert_in_range(managed_logged(&m, FRL_EVENT_BAD_ICV), 8, 12);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < m.manager.log.next; i++) {
        sum += m.events[i].number;
    }
    assert_int_equal(sum, 3600 * 1000);
    frl_gateway_count_drops(m.gateway, FRL_DROP_REPLAYED, 1);
    frl_gateway_count_drops(m.gateway, FRL_DROP_POLICY, 1);
    frl_gateway_count_drops(m.gateway, FRL_DROP_PORT_ERROR, 1);
    m.console_is_full = true;
    m.printed = 0;
    managed_run(&m, FRL_SECOND);
    assert_true(managed_logged(&m, FRL_EVENT_REPLAY) == 1 &&
                managed_logged(&m, FRL_EVENT_POLICY) == 1);
    assert_int_equal(m.printed, 0);
    m.console_is_full = false;
    managed_run(&m, FRL_SECOND);
    assert_int_equal(m.printed, 1);
}

/* No peer answers, so each gets that error once its HELLO has been repeated for a while. */
static size_t peer_errors_after_calling(void)
{
    for (int i = 0; i < 40; i++) {
        for (frl_job *job; (job = frl_gateway_take_job(m.gateway, m.now)) != NULL;) {
            frl_job_run(job);
            frl_gateway_finish_job(m.gateway, job, m.now);
        }
        frl_gateway_tick(m.gateway, m.now);
        managed_run(&m, FRL_SECOND / 10);
    }
    return managed_logged(&m, FRL_EVENT_PEER_ERROR);
}

TEST(the_log_tells_a_peer_that_a_reload_moved_from_one_that_it_brought)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1 | 1 << 2});
    assert_int_equal(peer_errors_after_calling(), 2);
    test_config changed;
    plan_config(&changed, (config_plan){.peers = 1 << 2 | 1 << 3});
    assert_int_equal(managed_upload(&m, &changed, false), FRL_REPLY_DONE);
    assert_int_equal(managed_apply(&m, &changed), FRL_REPLY_DONE);
    assert_int_equal(peer_errors_after_calling(), 3);
}

/* The simulated flash is poisoned during an erase, so the sanitizer catches any read of it. */
static frl_reply_kind ask_during_an_erase(uint8_t kind, uint32_t byte_count)
{
    static const frl_caller caller = {"admin", FRL_ROLE_ADMIN, 0};
    const uint8_t request[1 + FRL_DIGEST_SIZE + 5] = {kind};
    uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer reply = frl_write(bytes, sizeof bytes);
    assert_null(frl_update_begin(&m.manager, m.manager.digest, 100, false));
    m.flash.busy_for = 100;
    frl_request_serve(&m.manager, &caller, (frl_span){request, byte_count}, &reply);
    managed_run(&m, FRL_SECOND);
    while (frl_slots_busy(&m.manager.slots)) {
    }
    return bytes[0];
}

TEST(no_request_reads_the_flash_while_it_is_being_erased)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1 | 1 << 2});
    assert_int_equal(ask_during_an_erase(FRL_REQUEST_STATUS, 5), FRL_REPLY_DONE);

    test_config without_peer_2;
    plan_config(&without_peer_2, (config_plan){.peers = 1 << 1});
    assert_int_equal(managed_upload(&m, &without_peer_2, false), FRL_REPLY_DONE);
    assert_int_equal(managed_apply(&m, &without_peer_2), FRL_REPLY_DONE);
    managed_run(&m, (TRIAL_SECONDS + 1) * FRL_SECOND);
    assert_int_equal(ask_during_an_erase(FRL_REQUEST_STATUS, 5), FRL_REPLY_LATER);
    assert_int_equal(ask_during_an_erase(FRL_REQUEST_READ, 5), FRL_REPLY_LATER);
    assert_int_equal(ask_during_an_erase(FRL_REQUEST_LOG, 5), FRL_REPLY_DONE);
    for (uint8_t kind = FRL_REQUEST_STATUS; kind < (uint8_t)FRL_REQUEST_REBOOT; kind++) {
        for (uint32_t size = 1; size <= 1 + FRL_DIGEST_SIZE + 5; size++) {
            ask_during_an_erase(kind, size);
        }
    }
}

TEST(a_syslog_message_has_an_ascii_header_and_marks_utf8)
{
    uint8_t bytes[FRL_SYSLOG_MAX] = {0};
    frl_writer out = frl_write(bytes, sizeof bytes);
    const frl_event event = {
        .uptime = 1234 * FRL_MILLISECOND, .kind = FRL_EVENT_PEER_DOWN, .subject = "K\xC3\xB6ln"};
    frl_syslog_write(&event, 6, "Z\xC3\xBCrich", FRL_NEVER, &out);
    assert_string_equal((char *)bytes,
                        "<132>1 - Z__rich ferrule - PEER_DOWN [meta sequenceId=\"7\" "
                        "sysUpTime=\"123\"] \xEF\xBB\xBFpeer K\xC3\xB6ln down");
}
