/* A board's firmware update, as the running firmware sees it: the requests, and the trial of a new
 * image. firmware/loader/ installs and reverts. docs/update.md describes the whole. */
#ifndef FRL_FIRMWARE_H
#define FRL_FIRMWARE_H

#include "gateway/manage/firmware/staging.h"

typedef struct {
    frl_journal states;
    frl_boot_phase phase;
    bool has_owner;
    frl_time trial_ends; /* if the phase is FRL_BOOT_TRYING */
    frl_staging staging;
} frl_firmware;

/* The text that means "ask again soon" for a confirmation. */
extern const char frl_links_are_not_back[];

/* Reads what the loader has left. The flash must not be busy. */
void frl_firmware_start(frl_manager *manager);

void frl_firmware_poll(frl_manager *manager);

/* Whether the configuration must stay as it is, since the old firmware may have to run it. */
static inline bool frl_firmware_is_unsettled(const frl_firmware *firmware)
{
    return firmware->phase == FRL_BOOT_REQUESTED || firmware->phase == FRL_BOOT_TRYING;
}

/* Serves a request from FRL_REQUEST_FIRMWARE on. Returns NULL, or why it changed nothing. */
const char *frl_firmware_serve(frl_manager *manager, uint32_t kind, frl_reader *request,
                               frl_writer *reply, const char *by);

#endif
