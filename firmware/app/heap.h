/* malloc() and its kin, for the self-test and for LibTomCrypt's ECDH. Only the service task may
 * call them. */
#ifndef FRL_HEAP_H
#define FRL_HEAP_H

#include "protocol/base.h"

enum {
    FRL_HEAP_SIZE = 6 * 1024
};

/* Call before the arena is first used. With the tuned back end the heap has only borrowed it, and
 * allocates nothing from then on. */
void frl_heap_leave_arena(void);

/* The end of the highest block that was ever in use. */
size_t frl_heap_peak(void);

#endif
