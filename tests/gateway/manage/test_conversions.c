/* A converted link and its stations outlast restarts, changes, rollbacks and power cuts. The
 * gateway has no cables, so the tests tell its engine what a peer's heartbeat and frames would. */
#include "gateway/engine/ownership.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"
#include "tests/support/c/managed.h"

enum {
    PLC = 1,
    DEVICE = 10,
    UNPROTECTED = 98,
};

static managed m;

static config_plan monitoring(uint32_t rekey_seconds)
{
    static const uint8_t record[] = {0, FRL_RECORD_MONITOR, 0, 0};
    return (config_plan){
        .peers = 1 << 1 | 1 << 2, .rekey_seconds = rekey_seconds, .extra = {record, sizeof record}};
}

static void hear(bool protects)
{
    frl_link *link = &m.gateway->peers[0].link;
    link->converted = link->peer_protects = protects;
    m.gateway->conversion_changes++;
    managed_run(&m, FRL_SECOND);
}

static void hear_station(uint16_t station)
{
    const test_frame frame = make_frame((frame_plan){station, DEVICE, CYCLIC, true, 64, 0});
    frl_learn_from_peer(m.gateway, 0, NULL, &frame.bytes[FRL_ADDRESS_SIZE], m.now);
    managed_run(&m, FRL_SECOND);
}

static void convert(void)
{
    managed_enroll(&m, monitoring(0));
    hear(true);
    hear_station(PLC);
}

static bool crosses_in_clear(frl_port from, uint16_t source, uint16_t destination)
{
    const test_frame frame = make_frame((frame_plan){source, destination, CYCLIC, true, 64, 0});
    const frl_port to = from == FRL_PLANT ? FRL_NETWORK : FRL_PLANT;
    frl_gateway_receive(m.gateway, from, frame.bytes, frame.size, m.now);
    bool crossed = false;
    for (uint8_t out[FRL_FRAME_MAX]; frl_gateway_pending(m.gateway, to);) {
        crossed |= frl_gateway_transmit(m.gateway, to, out, m.now) == frame.size;
    }
    return crossed;
}

static void assert_protected(bool protects)
{
    assert_int_equal(crosses_in_clear(FRL_PLANT, DEVICE, PLC), !protects);
    assert_int_equal(crosses_in_clear(FRL_NETWORK, PLC, DEVICE), !protects);
    assert_true(crosses_in_clear(FRL_PLANT, DEVICE, UNPROTECTED));
    assert_true(frl_link_in_clear(&m.gateway->peers[1].link));
}

static void change_to(config_plan plan, bool confirm)
{
    static test_config config;
    plan_config(&config, plan);
    assert_int_equal(managed_upload(&m, &config, false), FRL_REPLY_DONE);
    assert_int_equal(managed_apply(&m, &config), FRL_REPLY_DONE);
    managed_run(&m, FRL_SECOND);
    if (confirm) {
        assert_int_equal(managed_confirm(&m, &config), FRL_REPLY_DONE);
    }
}

TEST(it_outlasts_restarts_without_wearing_the_flash)
{
    convert();
    const size_t operations = m.flash.operations;
    for (size_t i = 0; i < 3; i++) {
        assert_null(managed_boot(&m));
        assert_protected(true);
        managed_run(&m, FRL_SECOND);
    }
    assert_int_equal(m.flash.operations, operations);
}

TEST(it_ends_when_the_peer_monitors_again)
{
    convert();
    hear(false);
    assert_null(managed_boot(&m));
    assert_protected(false);
}

TEST(it_ends_when_monitor_mode_is_turned_off_and_on)
{
    convert();
    change_to((config_plan){.peers = 1 << 1 | 1 << 2}, true);
    change_to(monitoring(0), true);
    assert_null(managed_boot(&m));
    assert_protected(false);
}

TEST(it_outlasts_a_trial_without_the_peer)
{
    convert();
    change_to((config_plan){.peers = 1 << 1}, false);
    managed_run(&m, TRIAL_SECONDS * FRL_SECOND);
    assert_null(managed_boot(&m));
    assert_true(m.gateway->peers[0].link.converted);
    assert_false(crosses_in_clear(FRL_PLANT, DEVICE, PLC));
}

TEST(it_outlasts_a_power_cut_anywhere_in_a_change)
{
    static test_flash before;
    static size_t cuts; /* static, to outlast the jump */
    convert();
    flash_copy(&before, &m.flash);
    for (cuts = 0;; cuts++) {
        flash_copy(&m.flash, &before);
        assert_null(managed_boot(&m));
        m.flash.cut_at = m.flash.operations + 1 + cuts / CUT_KINDS;
        m.flash.cut = (cut_kind)(cuts % CUT_KINDS);
        if (setjmp(m.flash.power_cut) == 0) {
            change_to(monitoring(7), true);
        }
        const bool was_cut = m.flash.cut_at == 0;
        m.flash.cut_at = 0;
        assert_null(managed_boot(&m));
        assert_protected(true);
        if (!was_cut) {
            break;
        }
    }
    assert_true(cuts > 10 * (size_t)CUT_KINDS && m.manager.config.rekey_seconds == 7);
}

TEST(a_fickle_peer_cannot_use_up_the_room_for_removals)
{
    convert();
    for (uint16_t i = 0; i < 2000; i++) {
        hear(i % 2);
    }
    assert_null(managed_boot(&m));
    assert_protected(true);
    change_to((config_plan){.peers = 1 << 1}, false);
    assert_null(managed_boot(&m));
    assert_false(managed_admits(&m, 2));
}

TEST(flash_that_takes_no_note_is_reported)
{
    managed_enroll(&m, monitoring(0));
    const size_t before = managed_logged(&m, FRL_EVENT_CAUTION);
    m.flash.worn_out = true;
    hear(true);
    assert_int_equal(managed_logged(&m, FRL_EVENT_CAUTION), before + 1);
}
