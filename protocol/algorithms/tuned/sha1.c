/* SHA-1's compression (FIPS 180-4, 6.1.2). */
#include "protocol/algorithms/hmac.h"

#include "protocol/algorithms/words.h"
#include "protocol/secret.h"

enum {
    ROUNDS = 80,
    STAGE_ROUNDS = 20,
};

FRL_INLINE uint32_t function_of(unsigned stage, uint32_t b, uint32_t c, uint32_t d)
{
    if (stage == 0) {
        return ((c ^ d) & b) ^ d;
    }
    return stage == 2 ? (b & c) + ((b ^ c) & d) : b ^ c ^ d;
}

/* The names move along `v` instead of the values, and are back after five rounds. */
FRL_INLINE void run_stage(uint32_t v[5], unsigned stage, uint32_t constant,
                          const uint32_t *schedule)
{
    const uint32_t *w = &schedule[(size_t)stage * STAGE_ROUNDS];
    const uint32_t *const end = &w[STAGE_ROUNDS];
    do {
#pragma GCC unroll 5
        for (unsigned i = 0; i < 5; i++) {
            uint32_t *b = &v[(6 - i) % 5];
            v[4 - i] += frl_rotate_left32(v[(5 - i) % 5], 5) + constant + *w++ +
                        function_of(stage, *b, v[(7 - i) % 5], v[(8 - i) % 5]);
            *b = frl_rotate_left32(*b, 30);
        }
    } while (w < end);
}

static void expand(uint32_t schedule[ROUNDS], const uint8_t *block)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < 16; i++) {
        schedule[i] = frl_load_be32(&block[4 * i]);
    }
#pragma GCC unroll 8
    for (uint32_t *w = &schedule[16]; w < &schedule[ROUNDS]; w++) {
        *w = frl_rotate_left32(w[-3] ^ w[-8] ^ w[-14] ^ w[-16], 1);
    }
}

void frl_sha1_compress(uint32_t *state, const uint8_t *data, size_t blocks)
{
    uint32_t schedule[ROUNDS];
    for (size_t block = 0; block < blocks; block++) {
        expand(schedule, &data[block * FRL_HASH_BLOCK_SIZE]);
        uint32_t v[] = {state[0], state[1], state[2], state[3], state[4]};
        run_stage(v, 0, 0x5A827999, schedule);
        run_stage(v, 1, 0x6ED9EBA1, schedule);
        run_stage(v, 2, 0x8F1BBCDC, schedule);
        run_stage(v, 3, 0xCA62C1D6, schedule);
#pragma GCC unroll 5
        for (size_t i = 0; i < 5; i++) {
            state[i] += v[i];
        }
    }
    frl_wipe(schedule, sizeof schedule);
}
