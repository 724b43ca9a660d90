/* Chooses the events that go into the journal: every change and restart, and the first of each
 * warning in a day. Traffic can cause warnings, so those are limited, which bounds the wear. */
#ifndef FRL_AUDIT_H
#define FRL_AUDIT_H

#include "gateway/manage/monitor/allowance.h"

typedef struct frl_manager frl_manager;

typedef struct {
    uint32_t next_event;
    bool has_time; /* a line of this run says what time it is */
    bool failed;
    frl_allowance for_warnings;
    /* Of this day. The first warning of each kind is kept even when the allowance is used up. */
    frl_time day_ends;
    uint64_t kinds;
    uint32_t hashes[32];
    size_t kept;
} frl_audit;

/* Writes what it can without waiting for the flash. Returns whether more is to come soon. */
bool frl_audit_poll(frl_manager *manager);

#endif
