/* What the loader and the firmware tell each other. Each change appends the whole state to a
 * journal, so a power cut leaves the old state or the new. docs/protocol.md has the format.
 *
 *     SETTLED --activate--> REQUESTED --the loader starts it--> TRYING --confirm--> SETTLED
 *                               '---------- REVERTED <--any reset--'
 */
#ifndef FRL_BOOT_STATE_H
#define FRL_BOOT_STATE_H

#include "gateway/config/config.h"
#include "gateway/manage/firmware/image.h"
#include "gateway/manage/storage/journal.h"

typedef enum {
    FRL_BOOT_SETTLED,
    FRL_BOOT_REQUESTED,
    FRL_BOOT_TRYING,
    FRL_BOOT_REVERTED, /* until the firmware has logged it */
} frl_boot_phase;

/* Only bytes, so this is also the stored form. Numbers are big-endian. */
typedef struct {
    uint8_t version;
    uint8_t phase;
    uint8_t lowest_counter[4];
    uint8_t good[FRL_IMAGE_ID_SIZE]; /* the image that was last confirmed */
    frl_signing_keys keys;
    /* The rest is about the latest update. */
    uint8_t candidate[FRL_IMAGE_ID_SIZE];
    uint8_t trial_seconds[2];
    uint8_t was_configured;
    uint8_t were_secured[FRL_PEERS_MAX / 8]; /* a bit for each peer */
} frl_boot_state;

/* Each area is two adjacent sectors. */
typedef struct {
    frl_flash running; /* which only the loader writes */
    frl_flash incoming;
    frl_flash previous;
    frl_flash states;
} frl_boot_flash;

/* False if there is none. */
FRL_MUST_CHECK bool frl_boot_state_read(const frl_journal *states, frl_boot_state *state);

/* Only the loader `may_erase`, since that stops the processor for a second or more. */
FRL_MUST_CHECK bool frl_boot_state_write(frl_journal *states, const frl_boot_state *state,
                                         bool may_erase);

/* Finds the area's image, and checks its signature and its security counter. Returns NULL, or what
 * is wrong. */
FRL_MUST_CHECK const char *frl_boot_state_check(const frl_boot_state *state, const frl_flash *area,
                                                frl_image *image);

static inline uint32_t frl_lowest_counter(const frl_boot_state *state)
{
    frl_reader counter = frl_read(state->lowest_counter, sizeof state->lowest_counter);
    return frl_take_uint(&counter, sizeof state->lowest_counter);
}

static inline bool frl_image_is(const frl_image *image, const uint8_t id[FRL_IMAGE_ID_SIZE])
{
    return memcmp(image->hash, id, FRL_IMAGE_ID_SIZE) == 0;
}

#endif
