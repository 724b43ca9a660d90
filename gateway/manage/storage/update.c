#include "gateway/manage/manager.h"
#include "gateway/manage/monitor/changes.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/algorithms/macs/hmac-sha256.h"
#include "protocol/secret.h"

#define RESTART_DELAY (200 * FRL_MILLISECOND)

const char frl_flash_is_busy[] = "the flash is being erased";
const char frl_no_random_bytes[] = "the random number generator gives nothing";
const char frl_change_is_on_trial[] =
    "another change is on trial; it is confirmed or rolled back soon";

static const char not_stored[] = "the configuration could not be stored";
static const char no_such_draft[] = "the upload is incomplete, or another has taken its place";

void frl_digest(frl_span config, uint8_t digest[FRL_DIGEST_SIZE])
{
    uint8_t hash[FRL_HASH_SIZE];
    frl_sha256(&config, 1, hash);
    memcpy(digest, hash, FRL_DIGEST_SIZE);
}

static bool runs(const frl_manager *manager, const uint8_t digest[FRL_DIGEST_SIZE])
{
    return memcmp(manager->digest, digest, FRL_DIGEST_SIZE) == 0;
}

const char *frl_update_new_key(frl_manager *manager, uint8_t public_key[FRL_PUBLIC_KEY_SIZE])
{
    frl_update *update = &manager->update;
    update->has_new_key =
        update->has_new_key ||
        (manager->host.random(manager->host.context, update->new_key, FRL_PRIVATE_KEY_SIZE) &&
         frl_p256_private_key_valid(update->new_key));
    return update->has_new_key && frl_p256_public_key(update->new_key, public_key)
               ? NULL
               : frl_no_random_bytes;
}

static const uint8_t *draft_key(const frl_manager *manager)
{
    return manager->update.draft_has_new_key ? manager->update.new_key : manager->private_key;
}

const char *frl_update_begin(frl_manager *manager, const uint8_t base[FRL_DIGEST_SIZE], size_t size,
                             bool new_key)
{
    frl_update *update = &manager->update;
    if (update->trial_ends) {
        return frl_change_is_on_trial;
    }
    if (!runs(manager, base)) {
        return "the gateway's configuration has changed meanwhile";
    }
    if (new_key ? !update->has_new_key : manager->generation == 0) {
        return "the gateway has no new key, and may have restarted";
    }
    if (frl_slots_busy(&manager->slots)) {
        return frl_flash_is_busy;
    }
    if (size == 0 ||
        !frl_slots_begin(&manager->slots, new_key ? update->new_key : manager->private_key, size)) {
        return "the configuration is empty, or larger than a slot";
    }
    update->draft_has_new_key = new_key;
    return NULL;
}

const char *frl_update_write(frl_manager *manager, size_t offset, frl_span part)
{
    frl_slots *slots = &manager->slots;
    if (offset != frl_slots_drafted(slots) || part.size == 0 ||
        part.size > slots->draft.config_size - offset) {
        return no_such_draft;
    }
    if (frl_slots_busy(slots)) {
        return frl_flash_is_busy;
    }
    return frl_slots_append(slots, part) ? NULL : not_stored;
}

void frl_update_restart(frl_manager *manager)
{
    manager->restart_at = frl_earlier(manager->restart_at, manager->now + RESTART_DELAY);
}

static void roll_back(frl_manager *manager, const char *why)
{
    frl_revocations_poll(manager);
    frl_manager_log(manager, FRL_EVENT_ROLLED_BACK, NULL, why, 0);
    manager->update.trial_ends = 0;
    /* The old configuration may not fit beside the traffic keys that the new one has brought. After
     * a restart it has the memory to itself. */
    if (frl_manager_start(manager, &manager->slots)) {
        frl_update_restart(manager);
    }
}

static bool confirm(frl_manager *manager, const char *by)
{
    frl_slots after = frl_slots_after_commit(&manager->slots);
    if (!frl_conversions_carry_over(manager, &after) ||
        !frl_slots_commit(&manager->slots, &after)) {
        frl_slots_abandon(&manager->slots);
        return false;
    }
    if (manager->update.draft_has_new_key) {
        frl_wipe(&manager->update, sizeof manager->update);
    }
    manager->update.trial_ends = 0;
    frl_manager_log(manager, FRL_EVENT_CONFIRMED, by, NULL, 0);
    return true;
}

static void set_trial(frl_manager *manager, uint32_t seconds, const char *by)
{
    manager->update.trial_ends = manager->now + seconds * FRL_SECOND;
    frl_manager_log(manager, FRL_EVENT_APPLIED, by, NULL, seconds);
}

const char *frl_update_apply(frl_manager *manager, const uint8_t digest[FRL_DIGEST_SIZE],
                             uint32_t trial_seconds, const char *by)
{
    if (manager->update.trial_ends) {
        if (!runs(manager, digest)) {
            return frl_change_is_on_trial;
        }
        set_trial(manager, trial_seconds, by);
        return NULL;
    }
    if (frl_slots_busy(&manager->slots)) {
        return frl_flash_is_busy;
    }
    const frl_span draft = frl_slots_draft(&manager->slots);
    uint8_t found[FRL_DIGEST_SIZE];
    if (!draft.data) {
        return no_such_draft;
    }
    frl_digest(draft, found);
    if (memcmp(found, digest, FRL_DIGEST_SIZE) != 0) {
        return no_such_draft;
    }

    const bool first = manager->generation == 0;
    const frl_config before = manager->config;
    const char *refusal =
        frl_manager_load(manager, draft, draft_key(manager), NULL, &manager->slots);
    if (refusal) {
        frl_slots_abandon(&manager->slots);
        return refusal;
    }
    if (first) {
        frl_update_restart(manager);
        return confirm(manager, by) ? NULL : not_stored;
    }
    set_trial(manager, trial_seconds, by);
    if (manager->update.draft_has_new_key) {
        frl_manager_log(manager, FRL_EVENT_CHANGED, by, "the gateway's own key", 0);
    }
    frl_changes_log(manager, &before, by);
    if (!frl_revocations_begin(manager, &before, by)) {
        roll_back(manager, not_stored);
        return not_stored;
    }
    return NULL;
}

const char *frl_update_confirm(frl_manager *manager, const uint8_t digest[FRL_DIGEST_SIZE],
                               uint32_t generation, const char *by)
{
    if (!runs(manager, digest)) {
        return "the gateway does not run that configuration, and may have rolled it back";
    }
    if (!manager->update.trial_ends) {
        return NULL;
    }
    if (generation != manager->generation) {
        return "only a session that began under the new configuration can confirm it";
    }
    if (!confirm(manager, by)) {
        roll_back(manager, not_stored);
        return not_stored;
    }
    return NULL;
}

void frl_update_poll(frl_manager *manager)
{
    if (manager->update.trial_ends && manager->now >= manager->update.trial_ends) {
        roll_back(manager, "nobody confirmed it");
    } else if (manager->update.trial_ends) {
        frl_revocations_poll(manager);
    }
}
