/* Frames at both ports of a secured hub: raw, and under a peer's key. */
#include "tests/fuzz/stage.h"

enum {
    RAW,
    SEALED,
    SPOILT,
    FROM_PLANT,
    WAIT,
    ACTIONS,

    SPOKE = 1,
    STEPS_MAX = 8,
    FIRST_PN = 100,
};

static const char *const suites[] = {"aes128-gcm", "aes128-gmac", "aes128-cbc+umac64",
                                     "xxtea+umac96"};
static stage stages[FRL_COUNT(suites)];

typedef struct {
    const stage *stage;
    network *net;
    uint32_t delivered_pns[STEPS_MAX];
    size_t delivered_count;
} play;

static const packets *receive(const play *p, size_t index, const uint8_t *frame, size_t size)
{
    packets_clear(&p->net->nodes[index].delivered);
    network_inject(p->net, index, FRL_NETWORK, frame, size);
    stage_settle(p->stage);
    return &p->net->nodes[index].delivered;
}

static void require_refused(const play *p, const uint8_t *frame, size_t size)
{
    const size_t jobs = p->net->nodes[HUB].jobs;
    const uint64_t drops = network_all_drops(p->net, HUB);
    REQUIRE(receive(p, HUB, frame, size)->count == 0);
    REQUIRE(network_all_drops(p->net, HUB) > drops);
    REQUIRE(p->net->nodes[HUB].jobs == jobs);
}

/* The bytes are the two addresses and the secure data. Returns the PN, or 0. */
static uint32_t seal(const play *p, frl_reader *input, frl_span *clear, test_frame *sealed)
{
    const uint32_t pn = frl_take_uint(input, 4);
    *clear = fuzz_take_bytes(input);
    frl_reader reader = frl_read(clear->data, clear->size);
    const uint8_t *addresses = frl_take(&reader, FRL_ADDRESSES_SIZE);
    if (!addresses) {
        return 0;
    }
    sealed->size =
        stage_seal(p->stage, SPOKE, pn, addresses, frl_take_rest(&reader), sealed->bytes);
    return sealed->size ? pn : 0;
}

static void send_sealed(play *p, frl_reader *input)
{
    frl_span clear;
    test_frame sealed;
    const uint32_t pn = seal(p, input, &clear, &sealed);
    const packets *delivered = pn ? receive(p, HUB, sealed.bytes, sealed.size) : NULL;
    if (!delivered || delivered->count == 0) {
        return;
    }
    const packet *got = &delivered->items[0];
    REQUIRE(delivered->count == 1 && got->size >= FRL_FRAME_MIN && got->size <= FRL_FRAME_MAX);
    if ((clear.data[12] << 8 | clear.data[13]) != FRL_ETHERTYPE) {
        REQUIRE(got->size == clear.size && memcmp(got->bytes, clear.data, clear.size) == 0);
    }
    for (size_t i = 0; i < p->delivered_count; i++) {
        REQUIRE(p->delivered_pns[i] != pn);
    }
    p->delivered_pns[p->delivered_count++] = pn;
}

static void send_spoilt(const play *p, frl_reader *input)
{
    frl_span clear;
    test_frame sealed;
    const size_t bit = frl_take_uint(input, 2);
    if (seal(p, input, &clear, &sealed)) {
        sealed.bytes[bit / 8 % sealed.size] ^= (uint8_t)(1U << bit % 8);
        require_refused(p, sealed.bytes, sealed.size);
    }
}

/* Nothing leaves in clear or too long, and what the spoke delivers is what was sent. */
static void send_from_plant(const play *p, frl_span frame)
{
    packets_clear(&p->net->wire);
    network_inject(p->net, HUB, FRL_PLANT, frame.data, frame.size);
    stage_settle(p->stage);
    for (size_t i = 0, count = p->net->wire.count; i < count; i++) {
        const packet sent = p->net->wire.items[i];
        frl_ethernet parsed;
        REQUIRE(frl_ethernet_parse(&parsed, sent.bytes, sent.size));
        REQUIRE(parsed.payload.left <= p->net->options.mtu);
        if (parsed.type == FRL_ETHERTYPE) {
            REQUIRE(frl_address_equal(parsed.source, p->stage->saved[sent.node].address));
            continue;
        }
        REQUIRE(parsed.type == FRL_ETHERTYPE_MACSEC);
        const packets *delivered =
            sent.node == HUB ? receive(p, SPOKE, sent.bytes, sent.size) : NULL;
        if (delivered && delivered->count > 0) {
            REQUIRE(delivered->count == 1 && delivered->items[0].size == frame.size);
            REQUIRE(memcmp(delivered->items[0].bytes, frame.data, frame.size) == 0);
        }
    }
}

void fuzz_one(frl_reader *input)
{
    play p = {.stage = &stages[frl_take_uint(input, 1) % FRL_COUNT(stages)]};
    p.net = p.stage->net;
    stage_restore(p.stage, SPOKE + 1);
    for (size_t step = 0; step < STEPS_MAX && input->left > 0 && !input->failed; step++) {
        const uint32_t action = frl_take_uint(input, 1) % ACTIONS;
        if (action == RAW) {
            const frl_span frame = fuzz_take_bytes(input);
            require_refused(&p, frame.data, frame.size);
        } else if (action == SEALED) {
            send_sealed(&p, input);
        } else if (action == SPOILT) {
            send_spoilt(&p, input);
        } else if (action == FROM_PLANT) {
            send_from_plant(&p, fuzz_take_bytes(input));
        } else {
            p.net->now += 10 * FRL_MILLISECOND * frl_take_uint(input, 1);
            stage_settle(p.stage);
        }
    }
}

static void seed(size_t suite, uint32_t action, const test_frame *frame)
{
    uint8_t buffer[FRL_FRAME_MAX + 32];
    frl_writer out = frl_write(buffer, sizeof buffer);
    frl_put_uint(&out, (uint32_t)suite, 1);
    frl_put_uint(&out, action, 1);
    frl_put_uint(&out, 0, action == SPOILT ? 2 : 0);
    frl_put_uint(&out, FIRST_PN, action == SEALED || action == SPOILT ? 4 : 0);
    fuzz_put_bytes(&out, frame->bytes, frame->size);
    fuzz_seed(&out);
}

static void seed_stage(size_t suite)
{
    static const uint8_t tunnelled[][FRL_HEARTBEAT_SIZE] = {
        {0x88, 0xB5, 1, 0x01, 0, 14, 2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 0x88, 0x92},
        {0x88, 0xB5, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9},
    };
    test_frame frame = make_frame((frame_plan){1, EVERYONE, DCP, true, FRL_FRAME_MAX, 0});
    seed(suite, FROM_PLANT, &frame);
    for (size_t i = 0; i < FRL_COUNT(tunnelled); i++) {
        frame.size = FRL_ADDRESSES_SIZE + sizeof tunnelled[i];
        memcpy(&frame.bytes[FRL_ADDRESSES_SIZE], tunnelled[i], sizeof tunnelled[i]);
        seed(suite, SEALED, &frame);
    }
    frame = make_frame((frame_plan){1, 2, CYCLIC, true, 64, 0});
    seed(suite, FROM_PLANT, &frame);
    frame = make_frame((frame_plan){2, 1, CYCLIC, true, 64, 0});
    seed(suite, SEALED, &frame);
    seed(suite, SPOILT, &frame);
    /* A real header, without the ICV that would make it authentic. */
    test_frame sealed;
    sealed.size = stage_seal(&stages[suite], SPOKE, FIRST_PN, frame.bytes,
                             (frl_span){frame.bytes, frame.size}, sealed.bytes);
    memset(&sealed.bytes[sealed.size - FRL_ICV_MIN], 0, FRL_ICV_MIN);
    seed(suite, RAW, &sealed);
}

void fuzz_setup(void)
{
    for (size_t i = 0; i < FRL_COUNT(suites); i++) {
        stage_new(&stages[i],
                  (network_options){.suite = suites[i], .mtu = i % 2 ? FRL_MTU_MIN : 0});
        network_start(stages[i].net);
        REQUIRE(reach_from(stages[i].net, SPOKE, 2, 1) == AT(HUB));
        stage_save(&stages[i]);
        seed_stage(i);
    }
}
