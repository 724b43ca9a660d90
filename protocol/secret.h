/* Handling of secrets in memory. */
#ifndef FRL_SECRET_H
#define FRL_SECRET_H

#include "protocol/base.h"

/* Zeroes memory in a way that the compiler cannot remove. */
void frl_wipe(void *memory, size_t size);

/* The same in line, for a small object of whole, aligned words on a frame's path. */
__attribute__((always_inline)) static inline void frl_wipe_words(void *memory, size_t size)
{
    typedef uint32_t __attribute__((may_alias)) word;
#pragma GCC unroll 64
    for (size_t i = 0; i < size / sizeof(word); i++) {
        ((volatile word *)memory)[i] = 0;
    }
}

/* Takes the same time wherever the two differ. */
FRL_MUST_CHECK bool frl_secrets_equal(const uint8_t *a, const uint8_t *b, size_t size);

#endif
