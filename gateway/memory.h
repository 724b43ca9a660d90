/* Upper bounds on the parts of frl_gateway_size() on a Cortex-M, in bytes, for firmware that sets
 * the memory aside when it is linked. The queues and the suites' contexts come on top.
 * gateway/engine/setup/layout.c asserts them. */
#ifndef FRL_GATEWAY_MEMORY_H
#define FRL_GATEWAY_MEMORY_H

#include "gateway/config/config.h"
#include "gateway/status.h"

enum {
    /* A new setting, count or reason to drop raises this by itself. 64 bytes are to spare. */
    FRL_MEMORY_BASE =
        7240 + sizeof(frl_config) + sizeof(frl_gateway_status) + FRL_DROP_END * sizeof(uint64_t),
    FRL_MEMORY_PER_PEER = 2262 + sizeof(frl_peer_counts),
    FRL_MEMORY_PER_NEXT_KEY = 195,
    FRL_MEMORY_PER_STATION = 22,
    FRL_MEMORY_PER_RULE = 120,
    FRL_MEMORY_PER_REASSEMBLY = 1544,
    FRL_CONTEXTS_PER_PEER = 4, /* each as large as the largest of the peer's suites */
};

#endif
