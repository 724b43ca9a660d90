/* Prints how many copies of an AES key the heap and the static data hold after it has sealed and
 * opened a frame, and how many after libcrypto_forget(). The test's own are on the stack. */
#define _DEFAULT_SOURCE /* NOLINT: for sbrk() */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "gateway/linux/libcrypto.h"

extern uint8_t edata[], end[]; /* see end(3) */

static size_t copies_in(const uint8_t *from, const uint8_t *to, const uint8_t *key, size_t size)
{
    size_t copies = 0;
    for (; from + size <= to; from++) {
        copies += memcmp(from, key, size) == 0;
    }
    return copies;
}

int main(void)
{
    const uint8_t *heap = sbrk(0);
    for (uint8_t size = 16; size <= 32; size += 8) {
        const frl_suite suite = {.mode = &frl_mode_libcrypto_gcm, .key_size = size};
        uint64_t context[128];
        uint8_t key[32];
        uint8_t text[64] = {0};
        uint8_t icv[FRL_ICV_SIZE];
        const uint8_t header[28] = {0};
        const frl_message message = {header, header, sizeof header, text, text, sizeof text};
        for (size_t i = 0; i < sizeof key; i++) {
            key[i] = (uint8_t)(size + 37 * i);
        }
        if (!libcrypto_in_use() || !suite.mode->init(&suite, context, key) ||
            !frl_suite_seal(&suite, context, &message, icv) ||
            !frl_suite_open(&suite, context, &message, icv)) {
            return 1;
        }
        for (int pass = 0; pass < 2; pass++) {
            printf("%zu ", copies_in(edata, end, key, size) + copies_in(heap, sbrk(0), key, size));
            libcrypto_forget();
        }
    }
    return 0;
}
