/* The drop log, and what the engine notices of streams and of the gateways' own chatter. */
#include "gateway/manage/monitor/findings.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"
#include "tests/support/c/rules.h"

/* The entry of that node for frames from that station; its count is 0 if there is none. */
static frl_recent_drop entry_of(const network *net, size_t index, uint16_t from)
{
    const test_frame frame = make_frame((frame_plan){.from = from, .size = 60});
    frl_recent_drop drop;
    for (size_t i = 0; i < FRL_RECENT_DROPS; i++) {
        if (frl_gateway_recent_drop(net->nodes[index].gateway, i, net->now, &drop) &&
            memcmp(drop.source.address, &frame.bytes[FRL_ADDRESS_SIZE], FRL_ADDRESS_SIZE) == 0) {
            return drop;
        }
    }
    return (frl_recent_drop){0};
}

static size_t findings_of(const network *net, size_t index, frl_event_kind kind)
{
    size_t count = 0;
    for (frl_finding_query query = {0}; query.place < FRL_FINDING_PLACES;) {
        frl_copy_finding(net->nodes[index].gateway, net->now, &query);
        count += query.found && (kind == FRL_EVENT_END || query.finding.kind == kind);
    }
    return count;
}

static void inject(network *net, frame_plan plan)
{
    const test_frame frame = make_frame(plan);
    network_inject(net, 0, FRL_NETWORK, frame.bytes, frame.size);
}

static void stream(network *net, size_t index, uint16_t from, uint16_t to, size_t frames)
{
    for (size_t i = 0; i < frames; i++) {
        send_frame(net, index, (frame_plan){from, to, CYCLIC, true, 64, 0});
        network_run(net, FRL_MILLISECOND);
    }
}

TEST(a_refusal_names_its_rule_peer_and_service_also_after_the_rules_have_moved)
{
    network *net = network_new((network_options){.nodes = 2});
    frl_writer *rules = rewrite(&net->nodes[0].own);
    put_rule(rules, (rule_plan){FRL_ACTION_DROP, .classes = FRL_CLASS_ALARM});
    network_start(net);
    for (int i = 0; i < 2; i++) {
        send_frame(net, 1, (frame_plan){7, 8, ALARM, true, 64, 0});
        network_run(net, FRL_SECOND);
    }
    frl_recent_drop drop = entry_of(net, 0, 7);
    frl_rule_status rule;
    assert_true(frl_gateway_rule(net->nodes[0].gateway, 0, &rule));
    assert_true(drop.reason == FRL_DROP_POLICY && drop.count == 2 && !drop.claimed);
    assert_string_equal(drop.rule, rule.name);
    assert_string_equal(drop.peer, network_status(net, 0, 0).name);
    assert_string_equal(drop.service, "alarm");
    assert_int_equal(drop.destination.address[5], 8);
    assert_in_range(drop.first_age - drop.last_age, FRL_SECOND - 1000, FRL_SECOND + 1000);

    rewrite(&net->nodes[0].own);
    assert_int_equal(network_reload(net, 0), FRL_OK);
    drop = entry_of(net, 0, 7);
    assert_true(drop.count == 2 && drop.settled && drop.rule == NULL);
}

TEST(no_flood_pushes_out_a_rare_entry_or_keeps_a_new_cause_out)
{
    static const uint16_t frame_ids[] = {CYCLIC, ALARM, DCP, 0xFF00, 0xFE02, 0x2000};
    network *net = network_secured((network_options){.nodes = 2});
    inject(net, (frame_plan){1, 2, CYCLIC, false, 60, 0});
    network_run(net, 3600 * FRL_SECOND);
    for (uint16_t i = 0; i < 30000; i++) {
        const uint16_t id = frame_ids[i % FRL_COUNT(frame_ids)];
        inject(net, (frame_plan){(uint16_t)(100 + i), 2, id, false, 60, 0});
        network_run(net, i % 100 == 0 ? 5 * FRL_SECOND : 0);
    }
    const frl_recent_drop rare = entry_of(net, 0, 1);
    assert_true(rare.count == 1 && rare.claimed && rare.reason == FRL_DROP_UNPROTECTED);

    size_t used = 0;
    frl_recent_drop drop;
    for (size_t i = 0; i < FRL_RECENT_DROPS; i++) {
        used += frl_gateway_recent_drop(net->nodes[0].gateway, i, net->now, &drop);
    }
    assert_int_equal(used, FRL_RECENT_DROPS);
    send_frame(net, 0, (frame_plan){50, 2, DCP, false, FRL_FRAME_MAX + 1, 0});
    network_run(net, FRL_MILLISECOND);
    assert_int_equal(entry_of(net, 0, 50).reason, FRL_DROP_BAD_LENGTH);
    assert_int_equal(entry_of(net, 0, 1).count, 1);
}

TEST(senders_that_come_one_by_one_take_the_place_of_the_oldest)
{
    network *net = network_secured((network_options){.nodes = 2});
    for (uint16_t from = 1; from <= 20; from++) {
        inject(net, (frame_plan){from, 99, CYCLIC, false, 60, 0});
        assert_int_equal(entry_of(net, 0, from).count, 1);
        network_run(net, 61 * FRL_SECOND);
    }
    assert_true(entry_of(net, 0, 15).count == 1 && entry_of(net, 0, 14).count == 0);
}

TEST(only_a_stream_that_used_to_pass_is_missed_and_only_while_it_is_dropped)
{
    network *net = network_secured((network_options){.nodes = 2});
    stream(net, 1, 7, 8, 5);
    for (int i = 0; i < 5; i++) { /* a forger of its addresses does not stop it */
        inject(net, (frame_plan){7, 8, CYCLIC, true, 64, 0});
    }
    assert_int_equal(findings_of(net, 0, FRL_EVENT_END), 0);

    put_rule(rewrite(&net->nodes[0].own),
             (rule_plan){FRL_ACTION_DROP, .classes = FRL_CLASS_CYCLIC});
    assert_int_equal(network_reload(net, 0), FRL_OK);
    stream(net, 1, 9, 8, 5);
    stream(net, 1, 7, 8, 2);
    assert_int_equal(findings_of(net, 0, FRL_EVENT_END), 0);
    stream(net, 1, 7, 8, 1);
    assert_int_equal(findings_of(net, 0, FRL_EVENT_STREAM_LOST), 1);
    network_run(net, 3 * FRL_SECOND);
    assert_int_equal(findings_of(net, 0, FRL_EVENT_END), 0);
}

TEST(the_sender_misses_a_stream_too_when_its_peer_is_gone)
{
    network *net = network_secured((network_options){.nodes = 2});
    stream(net, 1, 7, 8, 5);
    net->options.delay = lose_all;
    stream(net, 1, 7, 8, 3000);
    assert_int_equal(findings_of(net, 1, FRL_EVENT_STREAM_LOST), 1);
}

TEST(the_worst_gap_stays_and_the_recent_one_passes)
{
    network *net = network_secured((network_options){.nodes = 2});
    assert_int_equal(network_status(net, 0, 0).worst_gap, 0);
    stream(net, 1, 7, 8, 5);
    network_run(net, 40 * FRL_MILLISECOND);
    stream(net, 1, 7, 8, 5);
    assert_in_range(network_status(net, 0, 0).recent_gap, 40900, 41100);
    network_run(net, 30 * FRL_SECOND); /* which is a stop, and no gap */
    stream(net, 1, 7, 8, 5);
    assert_in_range(network_status(net, 0, 0).worst_gap, 40900, 41100);
    assert_in_range(network_status(net, 0, 0).recent_gap, 900, 1100);
}

TEST(rekeys_and_restarts_are_not_taken_for_twins)
{
    network *net = network_secured((network_options){.nodes = 3, .rekey_seconds = 2});
    for (size_t i = 0; i < 300; i++) {
        if (i % 50 == 0) {
            network_boot(net, i / 50 % 3);
        }
        network_run(net, FRL_SECOND / 10);
        for (size_t index = 0; index < 3; index++) {
            assert_int_equal(findings_of(net, index, FRL_EVENT_END), 0);
        }
    }
    assert_true(network_status(net, 0, 0).handshakes > 2);
}

static void arp(network *net, uint32_t sender, uint32_t target, uint32_t mark)
{
    uint8_t bytes[60] = {0};
    frl_writer out = frl_write(bytes, sizeof bytes);
    frl_put(&out, "\xff\xff\xff\xff\xff\xff", FRL_ADDRESS_SIZE);
    put_station(&out, 5);
    frl_put(&out, "\x08\x06\0\1\x08\0\6\4\0\1", 10);
    put_station(&out, 5);
    frl_put_uint(&out, sender, 4);
    put_station(&out, 0);
    frl_put_uint(&out, target, 4);
    frl_put_uint(&out, mark, 4);
    network_inject(net, 0, FRL_NETWORK, bytes, sizeof bytes);
}

TEST(arp_from_and_for_a_gateway_is_background_and_arp_for_anything_else_is_not)
{
    const uint32_t gateway = 0xC0A80066;
    network *net = network_secured((network_options){.nodes = 2});
    arp(net, gateway, gateway, FRL_ANNOUNCEMENT_MARK);
    arp(net, gateway, 0xC0A80003, 0);
    arp(net, 0xC0A80003, gateway, 0);
    assert_int_equal(network_drops(net, 0, FRL_DROP_BACKGROUND), 3);
    assert_true(frl_gateway_refused(net->nodes[0].gateway) == 0 && entry_of(net, 0, 5).count == 0);
    arp(net, 0xC0A80003, 0xC0A80001, FRL_ANNOUNCEMENT_MARK);
    assert_int_equal(network_drops(net, 0, FRL_DROP_UNPROTECTED), 1);
    assert_string_equal(entry_of(net, 0, 5).service, "arp");
}
