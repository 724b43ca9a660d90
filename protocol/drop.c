#include "protocol/drop.h"

#include <stddef.h>

const char *frl_drop_name(frl_drop reason)
{
#define NAME(symbol, name) [FRL_DROP_##symbol] = (name),
    static const char *const names[FRL_DROP_END] = {FRL_DROP_REASONS(NAME)};
#undef NAME
    return (unsigned)reason < FRL_DROP_END ? names[reason] : NULL;
}

bool frl_drop_is_harmless(frl_drop reason)
{
    switch (reason) {
    case FRL_DROP_NOT_FOR_US:
    case FRL_DROP_NO_NEIGHBOUR:
    case FRL_DROP_HANDSHAKE_UNEXPECTED:
    case FRL_DROP_LOCAL:
    case FRL_DROP_LINK_LOCAL:
    case FRL_DROP_BACKGROUND:
        return true;
    default:
        return false;
    }
}
