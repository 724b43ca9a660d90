/* The little that the engine remembers of the cyclic frames that it carries. */
#ifndef FRL_STREAMS_H
#define FRL_STREAMS_H

#include "protocol/cursor.h"

/* A longer pause is a connection that ended and another that began, and so no gap. */
#define FRL_GAP_MAX (10 * FRL_SECOND)

/* The pairs of addresses between which cyclic frames have crossed, as a Bloom filter. With 100
 * streams it mistakes about 1 stranger in 200 for one of them, which changes only a message. */
typedef struct {
    uint32_t words[128];
} frl_streams;

static inline uint32_t frl_stream_hash(const uint8_t addresses[FRL_ADDRESSES_SIZE])
{
    uint32_t words[3];
    memcpy(words, addresses, sizeof words);
    const uint32_t odd = 0x9E3779B1U;
    const uint32_t hash = ((words[0] * odd + words[1]) * odd + __builtin_bswap32(words[2])) * odd;
    return (hash ^ hash >> 15) * odd;
}

static inline uint32_t frl_stream_bits(uint32_t hash)
{
    return 1U << (hash >> 20 & 31) | 1U << (hash >> 15 & 31);
}

static inline void frl_streams_add(frl_streams *streams, const uint8_t *addresses)
{
    const uint32_t hash = frl_stream_hash(addresses);
    streams->words[hash >> 25] |= frl_stream_bits(hash);
}

static inline bool frl_streams_have(const frl_streams *streams, const uint8_t *addresses)
{
    const uint32_t hash = frl_stream_hash(addresses);
    return (frl_stream_bits(hash) & ~streams->words[hash >> 25]) == 0;
}

/* The pauses between one peer's cyclic frames, in microseconds. */
typedef struct {
    uint32_t last; /* the low half of the latest frame's time, or 0 */
    uint32_t worst;
    uint32_t recent[2]; /* the worst since the last frl_gaps_age(), and between the last two */
} frl_gaps;

static inline void frl_gaps_note(frl_gaps *gaps, frl_time now)
{
    const uint32_t gap = (uint32_t)now - gaps->last;
    if (gap > gaps->recent[0] && gap <= FRL_GAP_MAX && gaps->last != 0) {
        gaps->recent[0] = gap;
        gaps->worst = gap > gaps->worst ? gap : gaps->worst;
    }
    gaps->last = (uint32_t)now;
}

/* Call it about every FRL_GAP_MAX. */
static inline void frl_gaps_age(frl_gaps *gaps, frl_time now)
{
    gaps->recent[1] = gaps->recent[0];
    gaps->recent[0] = 0;
    gaps->last = (uint32_t)now - gaps->last > FRL_GAP_MAX ? 0 : gaps->last;
}

#endif
