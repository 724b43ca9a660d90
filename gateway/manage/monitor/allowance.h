/* A token bucket, for events that traffic can cause. */
#ifndef FRL_ALLOWANCE_H
#define FRL_ALLOWANCE_H

#include "protocol/base.h"

typedef struct {
    frl_time rested_at; /* when it allows a full burst again */
} frl_allowance;

static inline bool frl_allowance_is_left(const frl_allowance *allowance, frl_time interval,
                                         frl_time burst, frl_time now)
{
    return allowance->rested_at < now + burst * interval;
}

static inline void frl_allowance_use(frl_allowance *allowance, frl_time interval, frl_time now)
{
    allowance->rested_at = (allowance->rested_at > now ? allowance->rested_at : now) + interval;
}

/* Both of those. */
static inline bool frl_allowance_take(frl_allowance *allowance, frl_time interval, frl_time burst,
                                      frl_time now)
{
    const bool left = frl_allowance_is_left(allowance, interval, burst, now);
    if (left) {
        frl_allowance_use(allowance, interval, now);
    }
    return left;
}

#endif
