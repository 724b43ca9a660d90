/* The state names the image that is to run, and the loader makes the running area hold it. It keeps
 * no note of how far a copy has come: after a power cut the area fails its check, and is erased and
 * written anew. The source is never changed meanwhile, no word is written twice, and no banks are
 * swapped. */
#include "firmware/loader/loader.h"

enum {
    ATTEMPTS = 2
};

static bool holds(const frl_boot_state *state, const frl_flash *area, const uint8_t *id,
                  frl_image *image)
{
    return !frl_boot_state_check(state, area, image) && frl_image_is(image, id);
}

static void copy(const frl_flash *to, frl_span image)
{
    for (size_t sector = 0; sector * to->sector_size < image.size; sector++) {
        to->erase(to->context, to->sectors[sector]);
        while (to->busy(to->context)) {
        }
    }
    for (size_t offset = 0; offset < image.size; offset += FRL_FLASH_WORD) {
        if (!frl_area_write(to, offset, (frl_span){&image.data[offset], image.size - offset})) {
            return;
        }
    }
}

/* Whether the running area holds that image, if need be after a copy from one of the others. */
static bool provide(const frl_boot_flash *flash, const frl_boot_state *state, const uint8_t *id)
{
    frl_image image;
    for (size_t attempt = 0; !holds(state, &flash->running, id, &image); attempt++) {
        if (attempt == ATTEMPTS || (!holds(state, &flash->incoming, id, &image) &&
                                    !holds(state, &flash->previous, id, &image))) {
            return false;
        }
        copy(&flash->running, image.whole);
    }
    return true;
}

static bool enter(frl_journal *states, frl_boot_state *state, frl_boot_phase phase)
{
    state->phase = (uint8_t)phase;
    return frl_boot_state_write(states, state, true);
}

bool frl_loader_prepare(const frl_boot_flash *flash)
{
    frl_journal states;
    frl_boot_state state;
    frl_journal_open(&states, &flash->states);
    if (!frl_boot_state_read(&states, &state)) {
        return false;
    }
    /* A new image starts only once it is on record that it has had its one try. */
    if (state.phase == FRL_BOOT_REQUESTED && provide(flash, &state, state.candidate) &&
        enter(&states, &state, FRL_BOOT_TRYING)) {
        return true;
    }
    if (state.phase == FRL_BOOT_REQUESTED || state.phase == FRL_BOOT_TRYING) {
        (void)enter(&states, &state, FRL_BOOT_REVERTED); /* or else the next start does */
    }
    /* If no copy of the confirmed image is left, another of the owner's is better than none. */
    frl_image image;
    return provide(flash, &state, state.good) ||
           !frl_boot_state_check(&state, &flash->running, &image);
}
