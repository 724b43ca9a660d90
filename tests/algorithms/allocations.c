/* Prints whether the daemon's back end has loaded libcrypto, how often the process allocated for
 * that, and how often for many keys and frames afterwards. */
#include <stdio.h>

#include "gateway/linux/libcrypto.h"
#include "protocol/cursor.h"

/* NOLINTBEGIN: glibc's own names, under those that every library calls. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static volatile size_t allocations;

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}
/* NOLINTEND */

static bool round_trip(const frl_suite *suite, size_t size)
{
    static uint64_t context[128];
    static uint8_t frame[FRL_FRAME_MAX];
    const uint8_t key[32] = {(uint8_t)size};
    uint8_t icv[FRL_ICV_SIZE];
    const frl_message message = {key, key, 28, frame, frame, size};
    return suite->mode->context_size(suite) <= sizeof context &&
           suite->mode->init(suite, context, key) &&
           frl_suite_seal(suite, context, &message, icv) &&
           frl_suite_open(suite, context, &message, icv);
}

int main(void)
{
    static const frl_suite suites[] = {
        {.mode = &frl_mode_libcrypto_gcm, .key_size = 16},
        {.mode = &frl_mode_libcrypto_gcm, .key_size = 24},
        {.mode = &frl_mode_libcrypto_gmac, .key_size = 32},
        {.mode = &frl_mode_libcrypto_chacha20_poly1305, .key_size = 32},
    };
    const bool in_use = libcrypto_in_use();
    const size_t to_load = allocations;
    for (size_t size = 0; size <= FRL_FRAME_MAX; size++) {
        for (size_t i = 0; i < FRL_COUNT(suites); i++) {
            if (!round_trip(&suites[i], size)) {
                return 1;
            }
        }
    }
    printf("%d %zu %zu\n", in_use, to_load, allocations - to_load);
    return 0;
}
