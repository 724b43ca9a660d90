/* Authentic pieces from two peers, in any order and with any header. A frame's bytes follow from
 * its group, count and total, so one that was joined from the wrong pieces shows. */
#include "tests/fuzz/stage.h"

enum {
    STEPS_MAX = 10,
    FIRST_PN = 100,
    PNS = 32,
    PIECE_SIZE = 6, /* of the input */
};

typedef struct {
    uint8_t spoke;
    uint8_t first; /* its first PN, counted from FIRST_PN */
    uint8_t count;
    uint16_t total;
} group;

typedef struct {
    group group;
    uint8_t index;
} sent_piece;

static stage hub;
static uint8_t noise[2 * FRL_FRAME_MAX];

static void fill(const group *g, uint8_t frame[FRL_FRAME_MAX])
{
    memcpy(frame, &noise[g->spoke + 3 * g->first + 201 * (g->count % 4) + g->total % 499],
           FRL_FRAME_MAX);
    frl_writer out = frl_write(frame, FRL_FRAME_MAX);
    frl_put_uint(&out, 0x0200U | g->spoke, 2);
    frl_put_uint(&out, (uint32_t)g->first << 24 | (uint32_t)g->count << 16 | g->total, 4);
    put_station(&out, g->spoke + 1);
    frl_put_uint(&out, 0x88B6, 2);
}

static bool same(const group *a, const group *b)
{
    return a->spoke == b->spoke && a->first == b->first && a->count == b->count &&
           a->total == b->total;
}

static void send_piece(const sent_piece *piece, int excess)
{
    const group *g = &piece->group;
    uint8_t frame[FRL_FRAME_MAX];
    fill(g, frame);
    const int step = g->count ? (g->total + g->count - 1) / g->count : 0;
    const int offset = piece->index * step;
    const int size = (piece->index + 1 < g->count ? step : g->total - offset) + excess;

    uint8_t data[FRL_PIECE_HEADER_SIZE + FRL_FRAME_MAX];
    frl_writer out = frl_write(data, sizeof data);
    frl_put_uint(&out, FRL_ETHERTYPE << 8 | 1, 3);
    frl_put_uint(&out, (uint32_t)piece->index << 4 | g->count, 1);
    frl_put_uint(&out, g->total, 2);
    if (size > 0 && size <= FRL_FRAME_MAX) {
        frl_put(&out, &frame[offset + size <= FRL_FRAME_MAX ? offset : 0], (size_t)size);
    }
    test_frame sealed;
    sealed.size = stage_seal(&hub, g->spoke, (uint32_t)(FIRST_PN + g->first + piece->index), frame,
                             (frl_span){data, out.used}, sealed.bytes);
    network_inject(hub.net, HUB, FRL_NETWORK, sealed.bytes, sealed.size);
    stage_settle(&hub);
}

/* Only the last piece's frame can have been completed, and only from pieces of its own. */
static void check_delivery(const sent_piece *sent, size_t count, uint32_t delivered[STAGE_NODES])
{
    const group *g = &sent[count - 1].group;
    packets *frames = &hub.net->nodes[HUB].delivered;
    if (frames->count == 0) {
        return;
    }
    uint8_t expected[FRL_FRAME_MAX];
    fill(g, expected);
    REQUIRE(frames->count == 1 && frames->items[0].size == g->total);
    REQUIRE(memcmp(frames->items[0].bytes, expected, g->total) == 0);
    unsigned indices = 0;
    for (size_t i = 0; i < count; i++) {
        indices |= same(&sent[i].group, g) ? 1U << sent[i].index : 0;
    }
    REQUIRE(g->count <= FRL_FRAGMENTS_MAX && (~indices & ((1U << g->count) - 1)) == 0);
    REQUIRE(!(delivered[g->spoke] >> g->first & 1));
    delivered[g->spoke] |= UINT32_C(1) << g->first;
    packets_clear(frames);
}

void fuzz_one(frl_reader *input)
{
    sent_piece sent[STEPS_MAX];
    uint32_t delivered[STAGE_NODES] = {0};
    stage_restore(&hub, 1);
    for (size_t step = 0; step < STEPS_MAX && input->left >= PIECE_SIZE; step++) {
        const uint32_t who = frl_take_uint(input, 1);
        const uint32_t place = frl_take_uint(input, 1);
        sent[step] = (sent_piece){
            .group = {(uint8_t)(1 + (who >> 7)), (uint8_t)(who % PNS), (uint8_t)(place & 0x0F),
                      (uint16_t)frl_take_uint(input, 2)},
            .index = (uint8_t)(place >> 4),
        };
        const int excess = (int)(frl_take_uint(input, 1) ^ 0x80) - 0x80;
        hub.net->now += 10 * FRL_MILLISECOND * frl_take_uint(input, 1);
        send_piece(&sent[step], excess);
        check_delivery(sent, step + 1, delivered);
    }
}

void fuzz_setup(void)
{
    uint8_t value = 0;
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = value = (uint8_t)(5 * value + 1 + i / 256);
    }
    stage_new(&hub, (network_options){.suite = "none+umac128"}); /* the fastest */
    network_start(hub.net);
    stage_save(&hub);
    /* Several frames of each count at once, so that the buffers run out. */
    for (uint32_t count = 1; count <= FRL_FRAGMENTS_MAX; count++) {
        for (uint32_t frames = 1; frames <= 5; frames += 4) {
            uint8_t buffer[STEPS_MAX * PIECE_SIZE];
            frl_writer out = frl_write(buffer, sizeof buffer);
            for (uint32_t i = 0; i < count * frames && i < STEPS_MAX; i++) {
                frl_put_uint(&out, (i % frames % 2) << 7 | i % frames * 4, 1);
                frl_put_uint(&out, i / frames << 4 | count, 1);
                frl_put_uint(&out, 100 * count + 1, 2);
                frl_put_uint(&out, 0, 2);
            }
            fuzz_seed(&out);
        }
    }
}
