#include "tests/support/c/frames.h"

#include "protocol/frames/ethernet.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"

void put_station(frl_writer *out, uint16_t station)
{
    frl_put_uint(out, station == EVERYONE ? 0x010ECF00 : 0x000E8C00, 4);
    frl_put_uint(out, station == EVERYONE ? 0 : station, 2);
}

void pin_station(frl_writer *peer_settings, uint16_t station)
{
    uint8_t address[FRL_ADDRESS_SIZE];
    frl_writer writer = frl_write(address, sizeof address);
    put_station(&writer, station);
    put_record(peer_settings, FRL_RECORD_STATION, address, sizeof address);
}

test_frame make_frame(frame_plan plan)
{
    test_frame frame = {.size = plan.size};
    uint64_t seed = plan.number;
    fill_random(&seed, frame.bytes, plan.size);
    frl_writer out = frl_write(frame.bytes, sizeof frame.bytes);
    put_station(&out, plan.to);
    put_station(&out, plan.from);
    if (plan.tagged) {
        frl_put_uint(&out, 0x8100C000, 4);
    }
    frl_put_uint(&out, 0x8892, 2);
    frl_put_uint(&out, plan.frame_id, 2);
    frl_put_uint(&out, plan.number, 4);
    return frame;
}

test_frame link_local_frame(uint16_t from, uint8_t last)
{
    test_frame frame = {.size = FRL_FRAME_PADDED};
    frl_writer out = frl_write(frame.bytes, sizeof frame.bytes);
    frl_put_uint(&out, 0x0180C200, 4);
    frl_put_uint(&out, last, 2);
    put_station(&out, from);
    frl_put_uint(&out, 0x88B6, 2);
    return frame;
}

void send_frame(network *net, size_t index, frame_plan plan)
{
    const test_frame frame = make_frame(plan);
    network_inject(net, index, FRL_PLANT, frame.bytes, frame.size);
}

void assert_frame(const packet *got, frame_plan plan)
{
    const test_frame frame = make_frame(plan);
    assert_int_equal(got->size, frame.size);
    assert_memory_equal(got->bytes, frame.bytes, frame.size);
}

/* A port may have padded it. */
static bool is_frame(const packet *got, const test_frame *frame)
{
    return (got->size == frame->size || got->size == FRL_FRAME_PADDED) &&
           got->size >= frame->size && memcmp(got->bytes, frame->bytes, frame->size) == 0;
}

uint32_t reach(network *net, size_t index, frl_port port, const test_frame *frame)
{
    packets_clear(&net->wire);
    net->recording = true;
    network_inject(net, index, port, frame->bytes, frame->size);
    network_run(net, 2 * FRL_MILLISECOND);
    net->recording = false;
    uint32_t reached = 0;
    for (size_t i = 0; i < net->wire.count; i++) {
        reached |= is_frame(&net->wire.items[i], frame) ? IN_CLEAR : 0;
    }
    for (size_t i = 0; i < net->options.nodes; i++) {
        packets *delivered = &net->nodes[i].delivered;
        if (delivered->count > 0) {
            assert_int_equal(delivered->count, 1);
            assert_true(is_frame(&delivered->items[0], frame));
            reached |= AT(i);
            packets_clear(delivered);
        }
    }
    return reached;
}

uint32_t reach_from(network *net, size_t index, uint16_t from, uint16_t to)
{
    const test_frame frame = make_frame((frame_plan){from, to, DCP, false, 80, from});
    return reach(net, index, FRL_PLANT, &frame);
}

uint32_t reach_in_clear(network *net, size_t index, uint16_t from, uint16_t to)
{
    const test_frame frame = make_frame((frame_plan){from, to, DCP, false, 80, from});
    return reach(net, index, FRL_NETWORK, &frame);
}

static uint16_t station_at(const uint8_t *address)
{
    return (uint16_t)(frl_address_is_group(address) ? EVERYONE : address[4] << 8 | address[5]);
}

frame_plan plan_of(const packet *frame)
{
    frl_ethernet ethernet = {0};
    assert_true(frl_ethernet_parse(&ethernet, frame->bytes, frame->size));
    frame_plan plan = {.from = station_at(ethernet.source),
                       .to = station_at(ethernet.destination),
                       .tagged = ethernet.vlan != NULL,
                       .size = frame->size};
    plan.frame_id = (uint16_t)frl_take_uint(&ethernet.payload, 2);
    plan.number = frl_take_uint(&ethernet.payload, 4);
    return plan;
}
