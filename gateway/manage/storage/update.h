/* A change of configuration: it is written to the other slot, runs on trial, and is then either
 * confirmed or rolled back. Functions that return a text give NULL, or why they changed nothing. */
#ifndef FRL_UPDATE_H
#define FRL_UPDATE_H

#include "gateway/manage/monitor/events.h"

typedef struct frl_manager frl_manager;

enum {
    FRL_TRIAL_SECONDS_MAX = 3600,
};

typedef struct {
    frl_time trial_ends; /* 0: nothing is on trial */
    bool has_new_key;
    bool draft_has_new_key;
    uint8_t new_key[FRL_PRIVATE_KEY_SIZE];
    /* A bit for each peer of the old slot whose new preshared key is not yet noted there. */
    uint8_t psk_waits[FRL_PEERS_MAX / 8];
} frl_update;

/* The two texts that mean "ask again soon". */
extern const char frl_flash_is_busy[];
extern const char frl_no_random_bytes[];

extern const char frl_change_is_on_trial[];

/* Computes the digest that identifies a configuration in requests and in status. */
void frl_digest(frl_span config, uint8_t digest[FRL_DIGEST_SIZE]);

/* Makes a key for a later frl_update_begin(), unless one is waiting. */
const char *frl_update_new_key(frl_manager *manager, uint8_t public_key[FRL_PUBLIC_KEY_SIZE]);

/* `base` is the digest of the configuration that the caller means to replace. */
const char *frl_update_begin(frl_manager *manager, const uint8_t base[FRL_DIGEST_SIZE], size_t size,
                             bool new_key);
const char *frl_update_write(frl_manager *manager, size_t offset, frl_span part);

/* For the configuration that is on trial, this only sets the time that is left. A gateway without
 * one has nothing to go back to, so it commits at once and restarts. */
const char *frl_update_apply(frl_manager *manager, const uint8_t digest[FRL_DIGEST_SIZE],
                             uint32_t trial_seconds, const char *by);

/* `generation` is the manager's when the caller's session began. */
const char *frl_update_confirm(frl_manager *manager, const uint8_t digest[FRL_DIGEST_SIZE],
                               uint32_t generation, const char *by);

void frl_update_poll(frl_manager *manager);

/* Restarts the gateway after a short delay, so that the reply is sent first. */
void frl_update_restart(frl_manager *manager);

#endif
