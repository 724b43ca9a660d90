#include "gateway/engine/evidence/drop_log.h"

#include "gateway/engine/policy/policy.h"

/* A cause whose entries have not changed for this long is not being flooded. */
#define CALM (60 * FRL_SECOND)
/* An entry that has counted nothing for this long gives way to a cause that has none. */
#define STALE (600 * FRL_SECOND)

enum {
    LISTED_PER_CAUSE = 6
};

/* The entries that have one cause. */
typedef struct {
    size_t count;
    frl_drop_entry *rest;
    frl_drop_entry *stalest;
    frl_time stirred; /* when a new pair of addresses last came */
} crowd;

static bool has_cause(const frl_drop_entry *entry, frl_drop_cause cause)
{
    return entry->cause.reason == cause.reason && entry->cause.service == cause.service &&
           entry->cause.peer == cause.peer && entry->cause.path == cause.path &&
           entry->cause.rule == cause.rule && entry->count > 0;
}

static void set_crowd(frl_drop_log *log, frl_drop_cause cause, size_t count)
{
    for (size_t i = 0; i < FRL_RECENT_DROPS; i++) {
        if (has_cause(&log->entries[i], cause)) {
            log->entries[i].crowd = (uint8_t)count;
        }
    }
}

/* How readily the entry gives way to a cause that has `count` entries; 0 for not at all. Of a large
 * crowd the newest goes, since a flood came after what is rare. */
static uint64_t readiness(const frl_drop_entry *entry, frl_drop_cause cause, size_t count,
                          frl_time now)
{
    const unsigned rank_shift = 56;
    if (entry->count == 0) {
        return UINT64_MAX;
    }
    if (entry->crowd > count + 1) {
        return (uint64_t)(entry->crowd + 1) << rank_shift | entry->first;
    }
    if (count == 0 && now >= entry->last + STALE) {
        return UINT64_C(2) << rank_shift | (now - entry->last);
    }
    const bool outranks = cause.path != FRL_PATH_CLEAR && entry->cause.path == FRL_PATH_CLEAR;
    return count == 0 && outranks ? UINT64_C(1) << rank_shift | entry->first : 0;
}

static frl_drop_entry *make_room(frl_drop_log *log, frl_drop_cause cause, size_t count,
                                 frl_time now)
{
    frl_drop_entry *chosen = NULL;
    uint64_t readiest = 0;
    for (size_t i = 0; i < FRL_RECENT_DROPS; i++) {
        const uint64_t ready = readiness(&log->entries[i], cause, count, now);
        if (ready > readiest) {
            readiest = ready;
            chosen = &log->entries[i];
        }
    }
    if (chosen && chosen->count > 0) {
        set_crowd(log, chosen->cause, chosen->crowd - 1U);
    }
    return chosen;
}

static void join(crowd *same, frl_drop_entry *entry)
{
    const frl_time stirred = entry->is_rest ? entry->last : entry->first;
    same->count++;
    same->stirred = stirred > same->stirred ? stirred : same->stirred;
    if (entry->is_rest) {
        same->rest = entry;
    } else if (!same->stalest || entry->last < same->stalest->last) {
        same->stalest = entry;
    }
}

frl_drop_entry *frl_drop_log_place(frl_drop_log *log, frl_drop_cause cause,
                                   const uint8_t addresses[FRL_ADDRESSES_SIZE], frl_time now)
{
    crowd same = {0};
    for (frl_drop_entry *entry = log->entries; entry < &log->entries[FRL_RECENT_DROPS]; entry++) {
        if (!has_cause(entry, cause)) {
            continue;
        }
        if (!entry->is_rest && frl_address_equal(entry->addresses, addresses) &&
            frl_address_equal(&entry->addresses[FRL_ADDRESS_SIZE], &addresses[FRL_ADDRESS_SIZE])) {
            return entry;
        }
        join(&same, entry);
    }
    const bool calm = now >= same.stirred + CALM;
    if (same.rest && !calm) {
        return same.rest;
    }
    const bool is_full = same.count - (same.rest != NULL) >= LISTED_PER_CAUSE;
    frl_drop_entry *entry = is_full && calm ? NULL : make_room(log, cause, same.count, now);
    const bool is_rest = entry && is_full;
    same.count += entry != NULL;
    entry = entry || !calm ? entry : same.stalest;
    if (!entry) {
        return same.rest;
    }
    set_crowd(log, cause, same.count);
    *entry = (frl_drop_entry){.first = now,
                              .cause = cause,
                              .serial = ++log->serial,
                              .crowd = (uint8_t)same.count,
                              .is_rest = is_rest};
    memcpy(entry->addresses, addresses, is_rest ? 0 : FRL_ADDRESSES_SIZE);
    return entry;
}
