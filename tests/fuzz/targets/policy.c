/* A secured hub reloads with the input's rules, and then judges the input's frames: from its plant,
 * from a peer, and in clear. */
#include <stdlib.h>

#include "tests/fuzz/samples.h"
#include "tests/fuzz/stage.h"

enum {
    FROM_PLANT,
    FROM_PEER,
    IN_CLEAR_FROM_NETWORK,
    SOURCES,

    STEPS_MAX = 6,
    FIRST_PN = 100,
    PEER_STATION = 2, /* pinned behind the first spoke */
};

static stage hub;

static bool may_pass_in_clear(void)
{
    const frl_gateway_status status = network_summary(hub.net, HUB);
    return status.bypass || status.monitor;
}

/* A port may have padded it. */
static bool is_frame(const packet *got, frl_span frame)
{
    static const uint8_t zeros[FRL_FRAME_PADDED];
    return (got->size == frame.size || (got->size == FRL_FRAME_PADDED && frame.size < got->size)) &&
           memcmp(got->bytes, frame.data, frame.size) == 0 &&
           memcmp(&got->bytes[frame.size], zeros, got->size - frame.size) == 0;
}

static void from_plant(frl_span frame)
{
    network_inject(hub.net, HUB, FRL_PLANT, frame.data, frame.size);
    stage_settle(&hub);
    REQUIRE(hub.net->nodes[HUB].delivered.count == 0);
    for (size_t i = 0; i < hub.net->wire.count; i++) {
        const packet *sent = &hub.net->wire.items[i];
        frl_ethernet parsed;
        REQUIRE(frl_ethernet_parse(&parsed, sent->bytes, sent->size));
        REQUIRE(is_frame(sent, frame) ? may_pass_in_clear() : parsed.type == FRL_ETHERTYPE_MACSEC);
    }
}

static void from_network(frl_span frame, size_t spoke, uint32_t pn)
{
    test_frame sealed = {0};
    if (spoke && frame.size >= FRL_FRAME_MIN &&
        (frame.data[12] << 8 | frame.data[13]) != FRL_ETHERTYPE) { /* so it goes direct */
        const frl_span data = {&frame.data[FRL_ADDRESSES_SIZE], frame.size - FRL_ADDRESSES_SIZE};
        sealed.size = stage_seal(&hub, spoke, pn, frame.data, data, sealed.bytes);
    }
    const frl_span sent = spoke ? (frl_span){sealed.bytes, sealed.size} : frame;
    network_inject(hub.net, HUB, FRL_NETWORK, sent.data, sent.size);
    stage_settle(&hub);
    const packets *delivered = &hub.net->nodes[HUB].delivered;
    if (delivered->count > 0) {
        const packet *got = &delivered->items[0];
        REQUIRE(delivered->count == 1 && got->size == frame.size && is_frame(got, frame));
        REQUIRE(spoke || may_pass_in_clear());
        /* No rule and no mode lets anyone else speak for a pinned station, or its peer for others.
         */
        const test_frame pinned = make_frame((frame_plan){.from = PEER_STATION, .size = 60});
        REQUIRE(frl_address_equal(&got->bytes[6], &pinned.bytes[6]) == (spoke == 1));
    }
}

void fuzz_one(frl_reader *input)
{
    stage_restore(&hub, 1);
    node *n = &hub.net->nodes[HUB];
    const frl_span rules = fuzz_take_bytes(input);
    if (rules.size > sizeof n->own.buffer) {
        return;
    }
    frl_put(rewrite(&n->own), rules.data, rules.size);
    n->memory = NULL; /* so that the saved gateway is not freed */
    const bool accepted = network_reload(hub.net, HUB) == FRL_OK;
    for (uint32_t step = 0; accepted && step < STEPS_MAX && input->left > 0 && !input->failed;
         step++) {
        const uint32_t choice = frl_take_uint(input, 1);
        const frl_span frame = fuzz_take_bytes(input);
        stage_settle(&hub);
        packets_clear(&hub.net->wire);
        packets_clear(&n->delivered);
        if (choice % SOURCES == FROM_PLANT) {
            from_plant(frame);
        } else {
            from_network(frame, choice % SOURCES == FROM_PEER ? 1 + (choice >> 7) : 0,
                         FIRST_PN + step);
        }
    }
    free(n->memory);
}

void fuzz_setup(void)
{
    stage_new(&hub, (network_options){0});
    pin_station(rewrite(&hub.net->nodes[1].as_peer), PEER_STATION);
    network_start(hub.net);
    stage_save(&hub);
    settings rules;
    test_frame frame;
    for (size_t i = 0; sample_settings(i, rewrite(&rules)); i++) {
        for (size_t kind = 0; sample_frame(kind, 1, 2, &frame); kind++) {
            static const uint16_t ends[SOURCES][2] = {{1, EVERYONE}, {PEER_STATION, 1}, {9, 1}};
            uint8_t buffer[1024];
            frl_writer out = frl_write(buffer, sizeof buffer);
            fuzz_put_bytes(&out, rules.buffer, rules.out.used);
            for (uint32_t source = 0; source < SOURCES; source++) {
                sample_frame(kind, ends[source][0], ends[source][1], &frame);
                frl_put_uint(&out, source, 1);
                fuzz_put_bytes(&out, frame.bytes, frame.size);
            }
            fuzz_seed(&out);
        }
    }
}
