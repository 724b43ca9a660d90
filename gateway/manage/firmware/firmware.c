#include "gateway/manage/monitor/readings.h"
#include "gateway/manage/text.h"
#include "protocol/algorithms/curves/p256.h"

const char frl_links_are_not_back[] = "not all the links that were secured before are so again";

static const char not_stored[] = "the board's flash does not take the loader's state";
static const char on_trial[] = "new firmware is on trial; it is confirmed or reverted soon";

static bool store(frl_manager *manager, frl_boot_state *state, frl_boot_phase phase)
{
    state->phase = (uint8_t)phase;
    const bool stored = frl_boot_state_write(&manager->firmware.states, state, false);
    if (stored) {
        manager->firmware.phase = phase;
        manager->firmware.has_owner = state->keys.of[FRL_SIGNER_OWNER][0] != 0;
    }
    return stored;
}

/* The event has the version of the image in that area. */
static void log_image(frl_manager *manager, frl_event_kind kind, const frl_flash *area,
                      const char *by, uint32_t number)
{
    char version[FRL_VERSION_TEXT_SIZE];
    const bool known = area->intact(area->context, area->sectors[0]) &&
                       frl_image_version(area->sectors[0], version);
    frl_event event = {.kind = kind, .number = number};
    frl_event_set_names(&event, by, known ? version : NULL);
    frl_manager_record(manager, &event);
}

void frl_firmware_start(frl_manager *manager)
{
    frl_firmware *firmware = &manager->firmware;
    frl_boot_state state;
    frl_journal_open(&firmware->states, &manager->host.boot->states);
    if (frl_boot_state_read(&firmware->states, &state)) {
        frl_reader seconds = frl_read(state.trial_seconds, sizeof state.trial_seconds);
        firmware->phase = (frl_boot_phase)state.phase;
        firmware->has_owner = state.keys.of[FRL_SIGNER_OWNER][0] != 0;
        firmware->trial_ends = manager->now + frl_take_uint(&seconds, 2) * FRL_SECOND;
    }
}

void frl_firmware_poll(frl_manager *manager)
{
    frl_firmware *firmware = &manager->firmware;
    frl_boot_state state;
    if (firmware->phase == FRL_BOOT_REVERTED && !frl_slots_busy(&manager->slots)) {
        log_image(manager, FRL_EVENT_REVERTED, &manager->host.boot->incoming, NULL, 0);
        (void)frl_audit_poll(manager);
        if (!frl_boot_state_read(&firmware->states, &state) ||
            !store(manager, &state, FRL_BOOT_SETTLED)) {
            firmware->phase = FRL_BOOT_SETTLED; /* the next start logs it again */
        }
    }
    if (firmware->phase == FRL_BOOT_TRYING && manager->now >= firmware->trial_ends) {
        firmware->trial_ends = FRL_NEVER;
        frl_manager_log(manager, FRL_EVENT_CAUTION, NULL,
                        "nobody has confirmed the new firmware, so the old one comes back", 0);
        frl_update_restart(manager);
    }
    frl_staging_poll(manager);
}

static void note_secured(const frl_manager *manager, uint8_t bits[FRL_PEERS_MAX / 8])
{
    memset(bits, 0, FRL_PEERS_MAX / 8);
    for (size_t i = 0; manager->generation > 0 && i < manager->config.peer_count; i++) {
        bits[i / 8] |= (uint8_t)(frl_read_peer(manager, i).secured << i % 8);
    }
}

static const char *activate(frl_manager *manager, frl_boot_state *state, const uint8_t *id,
                            uint32_t seconds, const char *by)
{
    const char *problem = frl_staging_check(manager, state, id, by);
    if (problem) {
        return problem;
    }
    memcpy(state->candidate, id, FRL_IMAGE_ID_SIZE);
    frl_writer trial = frl_write(state->trial_seconds, sizeof state->trial_seconds);
    frl_put_uint(&trial, seconds, sizeof state->trial_seconds);
    state->was_configured = manager->generation > 0;
    note_secured(manager, state->were_secured);
    if (!store(manager, state, FRL_BOOT_REQUESTED)) {
        return not_stored;
    }
    log_image(manager, FRL_EVENT_INSTALLING, &manager->host.boot->incoming, by, seconds);
    frl_update_restart(manager);
    return NULL;
}

/* An image from the spare key retires the owner's. Only such an image can name another spare, so
 * whoever has stolen the owner's key cannot shut the spare out. */
static void take_keys(frl_signing_keys *keys, const frl_image *image)
{
    uint8_t *spare = keys->of[FRL_SIGNER_SPARE];
    memset(keys->of[FRL_SIGNER_CABLE], 0, FRL_PUBLIC_KEY_SIZE);
    if (image->signer == FRL_SIGNER_SPARE) {
        memcpy(keys->of[FRL_SIGNER_OWNER], spare, FRL_PUBLIC_KEY_SIZE);
        memset(spare, 0, FRL_PUBLIC_KEY_SIZE);
    }
    if (spare[0] == 0 && image->spare_key && frl_p256_public_key_valid(image->spare_key) &&
        memcmp(image->spare_key, keys->of[FRL_SIGNER_OWNER], FRL_PUBLIC_KEY_SIZE) != 0) {
        memcpy(spare, image->spare_key, FRL_PUBLIC_KEY_SIZE);
    }
}

static const char *confirm(frl_manager *manager, frl_boot_state *state, const uint8_t *id,
                           const char *by)
{
    if (state->phase != FRL_BOOT_TRYING || memcmp(state->candidate, id, FRL_IMAGE_ID_SIZE) != 0) {
        const bool is_done = memcmp(state->good, id, FRL_IMAGE_ID_SIZE) == 0;
        return is_done ? NULL : "the board does not run that image, and may have reverted it";
    }
    uint8_t secured[sizeof state->were_secured];
    unsigned missing = state->was_configured && manager->generation == 0;
    note_secured(manager, secured);
    for (size_t i = 0; i < sizeof secured; i++) {
        missing |= state->were_secured[i] & ~(unsigned)secured[i];
    }
    frl_image image;
    const char *problem = missing
                              ? frl_links_are_not_back
                              : frl_boot_state_check(state, &manager->host.boot->running, &image);
    if (problem) {
        return problem;
    }
    memcpy(state->good, id, FRL_IMAGE_ID_SIZE);
    frl_writer counter = frl_write(state->lowest_counter, sizeof state->lowest_counter);
    frl_put_uint(&counter, image.security_counter, sizeof state->lowest_counter);
    take_keys(&state->keys, &image);
    if (!store(manager, state, FRL_BOOT_SETTLED)) {
        return not_stored;
    }
    log_image(manager, FRL_EVENT_UPDATED, &manager->host.boot->running, by, 0);
    return NULL;
}

/* The spare comes first, since the owner's key closes this door. */
static const char *take_owner(frl_manager *manager, frl_boot_state *state, frl_reader *request)
{
    const uint32_t signer = frl_take_uint(request, 1);
    const uint8_t *key = frl_take(request, FRL_PUBLIC_KEY_SIZE);
    if (!frl_request_is_whole(request) ||
        (signer != FRL_SIGNER_OWNER && signer != FRL_SIGNER_SPARE) ||
        !frl_p256_public_key_valid(key)) {
        return frl_request_is_malformed;
    }
    if (manager->generation > 0 || manager->firmware.has_owner) {
        const bool is_known = memcmp(state->keys.of[signer], key, FRL_PUBLIC_KEY_SIZE) == 0;
        return is_known ? NULL : "the board has been commissioned with another update key, or none";
    }
    memcpy(state->keys.of[signer], key, FRL_PUBLIC_KEY_SIZE);
    return store(manager, state, (frl_boot_phase)state->phase) ? NULL : not_stored;
}

static void report(const frl_manager *manager, const frl_boot_state *state, frl_writer *reply)
{
    const frl_staging *staging = &manager->firmware.staging;
    frl_put_uint(reply, state->phase, 1);
    frl_put_uint(reply, manager->firmware.has_owner, 1);
    frl_put(reply, state->lowest_counter, sizeof state->lowest_counter);
    frl_put(reply, state->phase == FRL_BOOT_TRYING ? state->candidate : state->good,
            FRL_IMAGE_ID_SIZE);
    frl_put_uint(reply, staging->stage == FRL_STAGE_EMPTY ? 0 : staging->received, 4);
    frl_put_text(reply, manager->host.version);
}

/* The requests that prepare or begin an update. */
static const char *serve_staging(frl_manager *manager, frl_boot_state *state, uint32_t kind,
                                 const uint8_t *id, frl_reader *request, const char *by)
{
    const uint32_t number = kind == FRL_REQUEST_CHECK_IMAGE ? 0 : frl_take_uint(request, 4);
    const frl_span part = kind == FRL_REQUEST_WRITE_IMAGE ? frl_take_rest(request) : (frl_span){0};
    if (!frl_request_is_whole(request) ||
        (kind == FRL_REQUEST_ACTIVATE && (number == 0 || number > FRL_TRIAL_SECONDS_MAX))) {
        return frl_request_is_malformed;
    }
    if (frl_firmware_is_unsettled(&manager->firmware) || manager->update.trial_ends) {
        return manager->update.trial_ends ? frl_change_is_on_trial : on_trial;
    }
    switch (kind) {
    case FRL_REQUEST_BEGIN_IMAGE:
        return frl_staging_begin(manager, state, id, number);
    case FRL_REQUEST_WRITE_IMAGE:
        return frl_staging_write(manager, id, number, part);
    case FRL_REQUEST_CHECK_IMAGE:
        return frl_staging_check(manager, state, id, by);
    default:
        return activate(manager, state, id, number, by);
    }
}

const char *frl_firmware_serve(frl_manager *manager, uint32_t kind, frl_reader *request,
                               frl_writer *reply, const char *by)
{
    frl_boot_state state;
    if (frl_slots_busy(&manager->slots)) {
        return frl_flash_is_busy;
    }
    if (!manager->host.boot || !frl_boot_state_read(&manager->firmware.states, &state)) {
        return "this gateway has no loader, so it takes no firmware";
    }
    if (kind == FRL_REQUEST_OWNER) {
        return take_owner(manager, &state, request);
    }
    if (kind == FRL_REQUEST_FIRMWARE) {
        report(manager, &state, reply);
        return frl_request_is_whole(request) ? NULL : frl_request_is_malformed;
    }
    const uint8_t *id = frl_take(request, FRL_IMAGE_ID_SIZE);
    if (kind != FRL_REQUEST_CONFIRM_IMAGE) {
        return serve_staging(manager, &state, kind, id, request, by);
    }
    return frl_request_is_whole(request) ? confirm(manager, &state, id, by)
                                         : frl_request_is_malformed;
}
