#include "gateway/manage/firmware/description.h"
#include "gateway/manage/manager.h"

enum {
    WORD = FRL_FLASH_WORD,
    WORDS_PER_POLL = 128,
};

const char frl_backup_goes_on[] = "the running firmware is being copied";

static const char no_such_image[] = "the image is incomplete, or another has taken its place";
static const char flash_fails[] = "the flash does not take the image";

static bool is_staging(const frl_staging *staging, const uint8_t id[FRL_IMAGE_ID_SIZE])
{
    return staging->stage != FRL_STAGE_EMPTY && memcmp(staging->id, id, FRL_IMAGE_ID_SIZE) == 0;
}

/* Starts to erase the next of the sectors that `size` bytes need. False if none is left. Even a
 * sector that looks blank is erased, since a power cut may have caught one of its words. */
static bool erase_more(frl_staging *staging, const frl_flash *area, size_t size)
{
    const bool is_due = staging->erased * area->sector_size < size;
    if (is_due) {
        area->erase(area->context, area->sectors[staging->erased++]);
    }
    return is_due;
}

static bool holds(const frl_boot_state *state, const frl_flash *area, const uint8_t *id)
{
    frl_image image;
    return !frl_image_find(&image, area) && frl_image_is(&image, id) &&
           !frl_image_verify(&image, &state->keys);
}

const char *frl_staging_begin(frl_manager *manager, const frl_boot_state *state,
                              const uint8_t id[FRL_IMAGE_ID_SIZE], uint32_t size)
{
    frl_staging *staging = &manager->firmware.staging;
    const frl_flash *incoming = &manager->host.boot->incoming;
    if (size == 0 || size > frl_area_size(incoming)) {
        return "the image is too large for this board";
    }
    if (!is_staging(staging, id) || staging->size != size || staging->stage == FRL_STAGE_FAILED) {
        *staging = (frl_staging){.stage = FRL_STAGE_RECEIVING, .size = size};
        memcpy(staging->id, id, FRL_IMAGE_ID_SIZE);
        staging->received = holds(state, incoming, id) ? size : 0;
    }
    return NULL;
}

const char *frl_staging_write(frl_manager *manager, const uint8_t id[FRL_IMAGE_ID_SIZE],
                              uint32_t offset, frl_span part)
{
    frl_staging *staging = &manager->firmware.staging;
    const frl_flash *incoming = &manager->host.boot->incoming;
    if (!is_staging(staging, id) || offset > staging->received || offset % WORD != 0 ||
        part.size > staging->size - offset ||
        (part.size % WORD != 0 && offset + part.size != staging->size)) {
        return no_such_image;
    }
    while (staging->received < offset + part.size) {
        if (erase_more(staging, incoming, staging->size)) {
            return frl_flash_is_busy;
        }
        const size_t done = staging->received - offset;
        const frl_span rest = {&part.data[done], part.size - done};
        if (!frl_area_write(incoming, staging->received, rest)) {
            staging->stage = FRL_STAGE_EMPTY;
            return flash_fails;
        }
        staging->received += (uint32_t)(rest.size < WORD ? rest.size : WORD);
    }
    return NULL;
}

static const char *judge(const frl_manager *manager, const frl_boot_state *state,
                         frl_image *running)
{
    const frl_boot_flash *flash = manager->host.boot;
    frl_image image;
    const char *problem = frl_boot_state_check(state, &flash->incoming, &image);
    if (problem || !frl_image_is(&image, manager->firmware.staging.id)) {
        return problem ? problem : no_such_image;
    }
    if (frl_image_find(running, &flash->running)) {
        return "the running firmware is damaged; restart the board";
    }
    return frl_description_check(image.code, running->code,
                                 manager->generation > 0 ? &manager->config : NULL);
}

const char *frl_staging_check(frl_manager *manager, const frl_boot_state *state,
                              const uint8_t id[FRL_IMAGE_ID_SIZE], const char *by)
{
    frl_staging *staging = &manager->firmware.staging;
    if (!is_staging(staging, id) || staging->received < staging->size) {
        return no_such_image;
    }
    if (staging->stage == FRL_STAGE_BACKING_UP || staging->stage == FRL_STAGE_FAILED) {
        return staging->stage == FRL_STAGE_FAILED ? flash_fails : frl_backup_goes_on;
    }
    frl_image running;
    const char *problem = judge(manager, state, &running); /* each time, as the settings change */
    if (problem) {
        staging->stage = FRL_STAGE_EMPTY;
        frl_manager_log(manager, FRL_EVENT_IMAGE_REFUSED, by, problem, 0);
        return problem;
    }
    if (holds(state, &manager->host.boot->previous, running.hash)) {
        staging->stage = FRL_STAGE_READY;
        return NULL;
    }
    if (staging->stage == FRL_STAGE_READY) { /* so the copy that has just been made is bad */
        staging->stage = FRL_STAGE_FAILED;
        return flash_fails;
    }
    staging->stage = FRL_STAGE_BACKING_UP;
    staging->backup_size = (uint32_t)running.whole.size;
    staging->backed_up = 0;
    staging->erased = 0;
    return frl_backup_goes_on;
}

void frl_staging_poll(frl_manager *manager)
{
    frl_staging *staging = &manager->firmware.staging;
    const frl_boot_flash *flash = manager->host.boot;
    /* A configuration on trial must be able to roll back, and cannot during an erase. */
    if (staging->stage != FRL_STAGE_BACKING_UP || manager->update.trial_ends ||
        flash->previous.busy(flash->previous.context) ||
        erase_more(staging, &flash->previous, staging->backup_size)) {
        return;
    }
    for (size_t i = 0; i < WORDS_PER_POLL && staging->stage == FRL_STAGE_BACKING_UP; i++) {
        const frl_span word = {&flash->running.sectors[0][staging->backed_up], WORD};
        if (!frl_area_write(&flash->previous, staging->backed_up, word)) {
            staging->stage = FRL_STAGE_FAILED;
        } else if ((staging->backed_up += WORD) >= staging->backup_size) {
            staging->stage = FRL_STAGE_READY;
        }
    }
}
