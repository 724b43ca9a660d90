/* The latest kinds of refusal, in fixed memory. A *kind* is a cause and two addresses.
 *
 * A flood must not push out what is rare. So one cause lists only a few pairs of addresses, and
 * counts the rest in one entry. In a full log, the cause with the most entries gives way. */
#ifndef FRL_DROP_LOG_H
#define FRL_DROP_LOG_H

#include "gateway/status.h"

enum {
    FRL_NO_RULE = UINT8_MAX
};

typedef struct {
    uint32_t peer; /* its id, or 0 */
    uint8_t reason;
    uint8_t path; /* an frl_path */
    uint8_t rule; /* its position, or FRL_NO_RULE */
    uint8_t service;
} frl_drop_cause;

typedef struct {
    frl_time first;
    frl_time last;
    frl_drop_cause cause;
    uint8_t addresses[FRL_ADDRESSES_SIZE]; /* destination, source */
    uint32_t count;                        /* 0: the entry is free */
    uint16_t serial;
    uint8_t crowd; /* how many entries have this cause */
    uint8_t run;   /* frames of a stream that used to pass, dropped without a long pause */
    bool is_rest;  /* it counts the frames of this cause that no other entry lists */
    bool settled;  /* the configuration has changed since `last` */
} frl_drop_entry;

typedef struct {
    frl_drop_entry entries[FRL_RECENT_DROPS];
    uint16_t serial;
} frl_drop_log;

/* The entry that is to count this frame, with `count` and `last` as they were; or NULL if there is
 * no room. */
frl_drop_entry *frl_drop_log_place(frl_drop_log *log, frl_drop_cause cause,
                                   const uint8_t addresses[FRL_ADDRESSES_SIZE], frl_time now);

#endif
