/* Moves blocks to new places in the same memory, without room for a second copy.
 *
 * Where the blocks keep their order, none is overwritten if those that go down are moved first,
 * from the lowest on, and then those that go up, from the highest on. */
#ifndef FRL_MOVE_H
#define FRL_MOVE_H

#include <string.h>

#include "protocol/base.h"

/* Whether the block is now at `to`: it was there, or it goes in this pass's direction. */
static inline bool frl_move_if(bool upwards, void *to, const void *from, size_t size)
{
    if (to != from && upwards != ((uintptr_t)to > (uintptr_t)from)) {
        return false;
    }
    if (to != from && size > 0) {
        memmove(to, from, size);
    }
    return true;
}

#endif
