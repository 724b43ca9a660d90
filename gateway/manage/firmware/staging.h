/* Takes a new image into the incoming area, checks it, and copies the running one to the previous
 * area. Nothing that runs is touched. The slow parts go on in frl_staging_poll(). */
#ifndef FRL_STAGING_H
#define FRL_STAGING_H

#include "gateway/manage/firmware/boot_state.h"

typedef struct frl_manager frl_manager;

typedef enum {
    FRL_STAGE_EMPTY,
    FRL_STAGE_RECEIVING,
    FRL_STAGE_BACKING_UP,
    FRL_STAGE_READY,
    FRL_STAGE_FAILED, /* to back up */
} frl_stage;

typedef struct {
    frl_stage stage;
    uint8_t id[FRL_IMAGE_ID_SIZE];
    uint32_t size;
    uint32_t received;
    uint32_t backup_size;
    uint32_t backed_up;
    size_t erased; /* sectors, of the area that is being written */
} frl_staging;

extern const char frl_backup_goes_on[];

/* These return NULL, or why not. The flash must not be busy, and each may be repeated. */

/* What has arrived of the same image stays, and so does a whole one from before a restart. */
const char *frl_staging_begin(frl_manager *manager, const frl_boot_state *state,
                              const uint8_t id[FRL_IMAGE_ID_SIZE], uint32_t size);

/* Whole words, unless the part is the last. */
const char *frl_staging_write(frl_manager *manager, const uint8_t id[FRL_IMAGE_ID_SIZE],
                              uint32_t offset, frl_span part);

/* NULL once the image could be activated. */
const char *frl_staging_check(frl_manager *manager, const frl_boot_state *state,
                              const uint8_t id[FRL_IMAGE_ID_SIZE], const char *by);

void frl_staging_poll(frl_manager *manager);

#endif
