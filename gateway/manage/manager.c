#include "gateway/manage/manager.h"

void frl_manager_init(frl_manager *manager, const frl_host *host, frl_event *ring,
                      uint32_t ring_capacity, frl_time now)
{
    memset(manager, 0, sizeof *manager);
    manager->host = *host;
    manager->started_at = manager->now = now;
    manager->restart_at = FRL_NEVER;
    manager->log = (frl_event_log){.ring = ring, .capacity = ring_capacity};
    if (host->journal) {
        frl_journal_open(&manager->journal, host->journal);
    }
    if (host->boot) {
        frl_firmware_start(manager);
    }
}

const char *frl_manager_load(frl_manager *manager, frl_span config,
                             const uint8_t key[FRL_PRIVATE_KEY_SIZE],
                             const frl_revoked_keys *revoked, const frl_slots *slots)
{
    frl_setup setup = {.private_key = key, .revoked = revoked};
    frl_error error = frl_config_parse(&setup.config, config.data, config.size);
    error = error ? error : frl_gateway_check(&setup.config, key);
    const char *refusal =
        error ? frl_error_text(error) : manager->host.load(manager->host.context, &setup, slots);
    if (refusal) {
        return refusal;
    }
    frl_sessions_configure(manager, &setup);
    manager->generation++;
    manager->config = setup.config;
    manager->services = frl_config_services_of(&setup.config);
    frl_digest(config, manager->digest);
    /* The events of the start came before there was a configuration to name. */
    for (uint32_t i = 0; manager->generation == 1 && i < manager->log.capacity; i++) {
        memcpy(manager->log.ring[i].configuration, manager->digest, FRL_DIGEST_SIZE);
    }
    memmove(manager->private_key, key, FRL_PRIVATE_KEY_SIZE);
    return NULL;
}

const char *frl_manager_start(frl_manager *manager, const frl_slots *slots)
{
    static const char *const problems[] = {
        [FRL_SLOT_BLANK] = "no configuration: both flash slots are blank",
        [FRL_SLOT_DAMAGED] = "the configuration in flash is damaged",
        [FRL_SLOT_NEWER] = "the configuration in flash needs a newer firmware",
    };
    const char *problem = frl_slots_state(slots) != FRL_SLOT_VALID
                              ? problems[frl_slots_state(slots)]
                              : frl_manager_load(manager, frl_slots_config(slots),
                                                 frl_slots_key(slots), &slots->revoked, slots);
    if (!problem || manager->generation == 0) {
        manager->slots = *slots;
        frl_slots_abandon(&manager->slots);
        manager->update.trial_ends = 0;
    }
    return problem;
}

void frl_manager_log(frl_manager *manager, frl_event_kind kind, const char *subject,
                     const char *detail, uint32_t number)
{
    frl_event event = {.detail = detail, .number = number, .kind = kind};
    frl_event_set_names(&event, subject, NULL);
    frl_manager_record(manager, &event);
}

void frl_manager_record(frl_manager *manager, frl_event *event)
{
    event->uptime = frl_manager_uptime(manager);
    memcpy(event->configuration, manager->digest, FRL_DIGEST_SIZE);
    frl_events_add(&manager->log, event);
}

uint64_t frl_manager_refusals(const frl_manager *manager)
{
    uint64_t sum = 0;
    for (size_t i = FRL_COUNTER_REQUESTS + 1; i < FRL_COUNTER_END; i++) {
        sum += i == FRL_COUNTER_OUTDATED ? 0 : manager->counters[i];
    }
    return sum;
}

/* False while some have to wait. */
static bool print_events(frl_manager *manager)
{
    for (const frl_event *event; (event = frl_events_at(&manager->log, &manager->printed)) != NULL;
         manager->printed++) {
        if (frl_event_is_printed(event) && !manager->host.print(manager->host.context, event)) {
            return false;
        }
    }
    return true;
}

void frl_manager_poll(frl_manager *manager, frl_time now)
{
    manager->now = now;
    frl_update_poll(manager);
    frl_firmware_poll(manager);
    frl_sessions_expire(manager);
    while (print_events(manager) && manager->generation > 0 && frl_watch_look(manager)) {
    }
    if (manager->generation > 0) {
        frl_alarms_poll(manager);
    }
    frl_conversions_poll(manager);
    const bool writing = frl_audit_poll(manager);
    if (now >= manager->restart_at && !writing) {
        manager->host.restart(manager->host.context);
    }
}
