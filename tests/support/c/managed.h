/* A manager with its engine, on simulated flash and in simulated time. It has no cables. */
#ifndef MANAGED_H
#define MANAGED_H

#include "gateway/manage/manager.h"
#include "tests/support/c/flash.h"

enum {
    ADMIN = 100, /* numbers of keys; peer n has key n */
    READER,
    STRANGER,
    TRIAL_SECONDS = 30,
};

typedef struct {
    test_flash flash;
    test_flash journal;
    bool has_journal;
    const frl_boot_flash *boot; /* with this, the loader runs before each start */
    frl_manager manager;
    frl_event events[32];
    frl_gateway *gateway;
    uint64_t arena[12 * 1024];
    uint64_t seed;
    frl_time now;
    frl_link_state links[2];
    bool random_fails;
    bool console_is_full;
    size_t printed;
    size_t restarts;
} managed;

typedef struct {
    uint32_t peers; /* a bit for each of the peers 1 to 31 */
    uint32_t rekey_seconds;
    uint8_t next_key_of_peer_1;
    bool without_reader;
    uint8_t admin; /* the key in ADMIN's place */
    uint8_t second_admin;
    uint8_t psk_change; /* is added to the number of every preshared key */
    frl_span extra;     /* records */
} config_plan;

typedef struct {
    size_t size;
    uint8_t bytes[5 * 1024];
} test_config;

typedef struct {
    uint8_t private_key[FRL_PRIVATE_KEY_SIZE];
    uint8_t public_key[FRL_PUBLIC_KEY_SIZE];
} key_pair;

const key_pair *key_number(uint8_t number);

/* Peer n is "peerN", with a preshared key of n's. */
void plan_config(test_config *config, config_plan plan);

/* Starts from the flash as it is. Returns NULL, or why nothing runs. */
const char *managed_boot(managed *m);

/* Blank flash, then enrolled with that configuration and started. */
void managed_enroll(managed *m, config_plan plan);

void managed_run(managed *m, frl_time duration);

/* As an administrator whose session is new, or on the serial port while nothing runs. It asks again
 * while the flash is busy. Returns the reply, which lasts until the next. */
frl_span managed_ask(managed *m, const frl_writer *request);

/* These give the kind of the last reply. */
frl_reply_kind managed_upload(managed *m, const test_config *config, bool new_key);
frl_reply_kind managed_apply(managed *m, const test_config *config);
frl_reply_kind managed_confirm(managed *m, const test_config *config);

bool managed_runs(const managed *m, const test_config *config);

/* Whether the engine would agree on keys with the holder of that one. */
bool managed_admits(const managed *m, uint8_t key);

/* How many events of that kind the log holds. */
size_t managed_logged(const managed *m, frl_event_kind kind);

#endif
