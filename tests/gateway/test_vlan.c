/* The `vlan` setting, and what status says where it is missing. */
#include "protocol/frames/ethernet.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"

enum {
    NO_TAG = -1
};

static int tag_of(const packet *frame)
{
    frl_ethernet header = {0};
    assert_true(frl_ethernet_parse(&header, frame->bytes, frame->size));
    return header.vlan ? header.vlan[2] << 8 | header.vlan[3] : NO_TAG;
}

static network *pair_in(uint16_t vlan, bool monitor)
{
    network *net = network_new((network_options){0});
    for (size_t i = 0; i < 2; i++) {
        frl_writer *own = rewrite(&net->nodes[i].own);
        if (vlan != FRL_VLAN_UNSET) {
            put_uint_record(own, FRL_RECORD_VLAN, vlan, 2);
        }
        if (monitor) {
            put_record(own, FRL_RECORD_MONITOR, NULL, 0);
        }
    }
    net->recording = true;
    network_start(net);
    return net;
}

static test_frame with_tag(frame_plan plan, int tag)
{
    plan.tagged = tag != NO_TAG;
    test_frame frame = make_frame(plan);
    if (plan.tagged) {
        frame.bytes[14] = (uint8_t)(tag >> 8);
        frame.bytes[15] = (uint8_t)tag;
    }
    return frame;
}

/* The tag of the longest frame on the cable, which is no heartbeat. */
static int tag_on_cable(const network *net)
{
    const packet *longest = &net->wire.items[0];
    for (size_t i = 1; i < net->wire.count; i++) {
        longest = net->wire.items[i].size > longest->size ? &net->wire.items[i] : longest;
    }
    return tag_of(longest);
}

TEST(handshakes_and_heartbeats_have_the_tag)
{
    static const int cases[][3] = {
        {FRL_VLAN_UNSET, NO_TAG, 0xC000}, {100, 100, 0xC000 | 100}, {4095, NO_TAG, NO_TAG}};
    for (size_t i = 0; i < FRL_COUNT(cases); i++) {
        const network *net = pair_in((uint16_t)cases[i][0], false);
        assert_true(net->wire.count >= 6);
        for (size_t j = 0; j < net->wire.count; j++) {
            const packet *frame = &net->wire.items[j];
            const bool sealed = frame->bytes[tag_of(frame) == NO_TAG ? 13 : 17] == 0xE5;
            assert_int_equal(tag_of(frame), cases[i][1 + sealed]);
        }
    }
}

TEST(data_keeps_its_priority_and_takes_the_vlan_of_the_heartbeats)
{
    static const struct {
        uint16_t frame_id;
        int tag;
        int priority;
    } cases[] = {{DCP, NO_TAG, 0},    {DCP, 0x0005, 0},    {DCP, 0x6005, 3},
                 {CYCLIC, NO_TAG, 6}, {CYCLIC, 0xC000, 6}, {ALARM, 0xA00A, 5}};
    network *nets[] = {pair_in(FRL_VLAN_UNSET, false), pair_in(100, false), pair_in(4095, false)};
    for (size_t i = 0; i < FRL_COUNT(cases); i++) {
        for (size_t size = 100; size <= 1514; size += 1414) {
            const test_frame frame =
                with_tag((frame_plan){1, 2, cases[i].frame_id, .size = size}, cases[i].tag);
            const int priority = cases[i].priority << 13;
            const int expected[] = {priority ? priority : NO_TAG, priority | 100, NO_TAG};
            for (size_t j = 0; j < FRL_COUNT(nets); j++) {
                assert_int_equal(reach(nets[j], 0, FRL_PLANT, &frame), AT(1));
                assert_int_equal(tag_on_cable(nets[j]), expected[j]);
            }
        }
    }
}

TEST(frames_in_clear_get_the_tag_and_lose_it_again)
{
    static const int cases[][2] = {{NO_TAG, 100}, {0xC000, 0xC000 | 100}, {0x6005, 0x6005}};
    network *net = pair_in(100, true);
    for (size_t i = 0; i < FRL_COUNT(cases); i++) {
        const test_frame frame = with_tag((frame_plan){1, 2, DCP, .size = 1514}, cases[i][0]);
        assert_int_equal(reach(net, 0, FRL_PLANT, &frame) & ~IN_CLEAR, AT(1));
        assert_int_equal(tag_on_cable(net), cases[i][1]);
    }
    const test_frame lldp = link_local_frame(1, 0x0E);
    assert_int_equal(reach(net, 0, FRL_PLANT, &lldp), AT(1) | IN_CLEAR);
}

TEST(equipment_that_uses_the_vlan_itself_keeps_the_tag)
{
    network *net = pair_in(100, true);
    const test_frame there = with_tag((frame_plan){1, 2, DCP, .size = 80}, 100);
    const test_frame back = with_tag((frame_plan){2, 1, DCP, .size = 80}, 100);
    network_inject(net, 0, FRL_PLANT, there.bytes, there.size);
    network_run(net, FRL_MILLISECOND);
    packets_clear(&net->nodes[1].delivered);
    assert_int_equal(reach(net, 1, FRL_PLANT, &back), AT(0) | IN_CLEAR);
    assert_int_equal(reach(net, 0, FRL_PLANT, &there), AT(1) | IN_CLEAR);
}

static unsigned dropping; /* a bit for each node whose tagged frames are lost */

static frl_time lose_tagged(network *net, const packet *frame)
{
    (void)net;
    return tag_of(frame) != NO_TAG && (dropping >> frame->node & 1) ? FRL_NEVER : 0;
}

static bool names_vlan(const network *net, size_t index)
{
    const frl_peer_status status = network_status(net, index, 0);
    return !status.secured && status.error && strstr(status.error, "vlan = ");
}

TEST(status_names_the_setting_while_tagged_frames_are_lost_either_way)
{
    for (dropping = 1; dropping <= 3; dropping++) {
        network *net = network_new((network_options){.delay = lose_tagged, .seed = dropping});
        network_boot(net, 0);
        network_boot(net, 1);
        network_run(net, 2 * FRL_SECOND);
        for (int i = 0; i < 200; i++) {
            network_run(net, 50 * FRL_MILLISECOND);
            assert_true(names_vlan(net, 0) && names_vlan(net, 1));
        }
        net->options.delay = lose_all;
        network_run(net, 10 * FRL_SECOND);
        assert_non_null(strstr(network_status(net, 0, 0).error, "no answer"));
        net->options.delay = NULL;
        network_run_until_secured(net, 3 * FRL_SECOND);
        assert_null(network_status(net, 0, 0).error);
    }
}
