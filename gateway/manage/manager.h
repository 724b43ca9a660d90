/* Everything about a running gateway but its frames: configurations, requests and the event log.
 *
 * Like the engine it does no I/O. One thread, of lower priority than forwarding, makes every call,
 * and reaches the engine only through its host.
 *
 *     datagram -> sessions.c -> requests.c -> report.c    status, log, configuration
 *     serial port, local socket ---'      '-> update.c -> revocations.c, slots.c
 *                                    '-> firmware.c -> staging.c, boot_state.c
 *     frl_manager_poll() -> watch.c, alarms.c -> events.c -> audit.c -> journal.c
 *                        -> conversions.c -> slots.c
 */
#ifndef FRL_MANAGER_H
#define FRL_MANAGER_H

#include "gateway/manage/firmware/firmware.h"
#include "gateway/manage/monitor/audit.h"
#include "gateway/manage/monitor/calendar.h"
#include "gateway/manage/monitor/events.h"
#include "gateway/manage/monitor/watch.h"
#include "gateway/manage/sessions.h"
#include "gateway/manage/storage/conversions.h"
#include "gateway/manage/storage/journal.h"
#include "gateway/manage/storage/revocations.h"
#include "gateway/manage/storage/slots.h"
#include "gateway/manage/storage/update.h"

/* Runs on the forwarding thread, and must be quick. */
typedef void frl_engine_call(frl_gateway *gateway, frl_time now, void *argument);

typedef struct {
    const char *kind; /* "stm32" or "linux" */
    const char *version;
    const frl_flash *journal;   /* or NULL */
    const frl_boot_flash *boot; /* NULL unless a loader starts it */
    /* Whether other programs can hold up forwarding: by taking its core, or its memory. */
    bool lacks_real_time;
    bool lacks_locked_memory;
    void *context;
    bool (*random)(void *context, uint8_t *out, size_t size);
    /* Returns when the engine call is done. Only called after a load. */
    void (*call_engine)(void *context, frl_engine_call *call, void *argument);
    /* Loads the setup into the engine, through frl_gateway_init() and frl_notes_recall(). Returns
     * NULL, or why the engine keeps its old configuration. */
    const char *(*load)(void *context, const frl_setup *setup, const frl_slots *slots);
    /* Starts afresh from the slots, with a new engine and frl_manager_init(). */
    void (*restart)(void *context);
    frl_link_state (*link)(void *context, frl_port port);
    /* Prints an event. False if the console has no room for it now. */
    bool (*print)(void *context, const frl_event *event);
} frl_host;

struct frl_manager {
    frl_host host;
    frl_time started_at;
    frl_time now;
    frl_time restart_at;

    uint32_t generation; /* counts loads; 0 while nothing runs */
    frl_config config;   /* its records are in the flash */
    frl_config_services services;
    uint8_t digest[FRL_DIGEST_SIZE];
    uint8_t private_key[FRL_PRIVATE_KEY_SIZE];
    uint8_t ipv4[4]; /* in use now; the IP layer sets it */

    frl_slots slots;
    uint32_t conversions_noted; /* the engine's count of changes, as of the slot's notes */
    frl_update update;
    frl_firmware firmware;
    frl_sessions sessions;
    uint64_t counters[FRL_COUNTER_END];
    frl_event_log log;
    uint32_t printed;
    frl_watch watch;
    frl_alarms alarms;
    frl_calendar calendar;
    frl_audit audit;
    frl_journal journal;
};

/* The flash must not be busy. */
void frl_manager_init(frl_manager *manager, const frl_host *host, frl_event *ring,
                      uint32_t ring_capacity, frl_time now);

/* Runs the active slot's configuration, and forgets any change in progress. Returns NULL, or why it
 * was refused; the gateway then runs on unchanged. */
FRL_MUST_CHECK const char *frl_manager_start(frl_manager *manager, const frl_slots *slots);

/* Checks a configuration and runs it, with the conversions that `slots` have noted. Returns NULL,
 * or why not. */
FRL_MUST_CHECK const char *frl_manager_load(frl_manager *manager, frl_span config,
                                            const uint8_t key[FRL_PRIVATE_KEY_SIZE],
                                            const frl_revoked_keys *revoked,
                                            const frl_slots *slots);

/* Call every 100 ms or sooner, and before a datagram or a request that comes after a wait. */
void frl_manager_poll(frl_manager *manager, frl_time now);

void frl_manager_log(frl_manager *manager, frl_event_kind kind, const char *subject,
                     const char *detail, uint32_t number);

/* The same for an event that has more to say. It is given the time and the configuration. */
void frl_manager_record(frl_manager *manager, frl_event *event);

static inline void frl_manager_call_engine(const frl_manager *manager, frl_engine_call *call,
                                           void *argument)
{
    manager->host.call_engine(manager->host.context, call, argument);
}

/* The sum of the counters of refused datagrams and requests. */
uint64_t frl_manager_refusals(const frl_manager *manager);

static inline frl_time frl_manager_uptime(const frl_manager *manager)
{
    return manager->now - manager->started_at;
}

#endif
