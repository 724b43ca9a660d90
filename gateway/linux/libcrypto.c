/* The engine moves and drops contexts without notice, so none may own anything of the library's.
 * A context is the key. Each cipher has one EVP_CIPHER_CTX, which holds a key only for one frame.
 */
#include "gateway/linux/libcrypto.h"

#include "protocol/algorithms/aes.h"
#include "protocol/algorithms/chacha20-poly1305.h"
#include "protocol/algorithms/gcm.h"
#include "protocol/cursor.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>

#ifndef LIBCRYPTO_FILE
#define LIBCRYPTO_FILE "libcrypto.so.3"
#endif

/* From <openssl/evp.h> and <openssl/crypto.h>. The file's name fixes their ABI, and so the build
 * needs neither. */
enum {
    EVP_CTRL_AEAD_GET_TAG = 0x10,
    OPENSSL_INIT_NO_LOAD_CONFIG = 0x80,
};

/* Below this many bytes the library's calls cost more than its ChaCha20 saves. The engine's own
 * code takes the same context. */
enum {
    CHACHA_SHORT = 512
};

static struct {
    int (*start)(uint64_t options, const void *settings);
    void *(*fetch)(void *library, const char *name, const char *properties);
    void *(*new_state)(void);
    int (*init)(void *state, const void *cipher, void *engine, const uint8_t *key,
                const uint8_t *nonce);
    int (*update)(void *state, uint8_t *out, int *out_size, const uint8_t *in, int size);
    int (*finish)(void *state, uint8_t *out, int *out_size);
    int (*control)(void *state, int request, int size, void *data);
} evp;

static const char *const cipher_names[] = {"AES-128-GCM", "AES-192-GCM", "AES-256-GCM",
                                           "ChaCha20-Poly1305"};
static void *states[FRL_COUNT(cipher_names)];
static bool loaded;

static bool find_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address;
}

/* The system's openssl.cnf is not read: it could load further code into this process. */
static void load(void)
{
    void *library = dlopen(LIBCRYPTO_FILE, RTLD_NOW | RTLD_LOCAL);
    loaded = library && find_function(library, "OPENSSL_init_crypto", &evp.start) &&
             find_function(library, "EVP_CIPHER_fetch", &evp.fetch) &&
             find_function(library, "EVP_CIPHER_CTX_new", &evp.new_state) &&
             find_function(library, "EVP_EncryptInit_ex", &evp.init) &&
             find_function(library, "EVP_EncryptUpdate", &evp.update) &&
             find_function(library, "EVP_EncryptFinal_ex", &evp.finish) &&
             find_function(library, "EVP_CIPHER_CTX_ctrl", &evp.control) &&
             evp.start(OPENSSL_INIT_NO_LOAD_CONFIG, NULL) == 1;
    for (size_t i = 0; loaded && i < FRL_COUNT(states); i++) {
        const void *cipher = evp.fetch(NULL, cipher_names[i], NULL);
        states[i] = evp.new_state();
        loaded = cipher && states[i] && evp.init(states[i], cipher, NULL, NULL, NULL) == 1;
    }
}

bool libcrypto_in_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, load) == 0 && loaded;
}

static bool is_aes(const frl_suite *suite)
{
    return suite->mode != &frl_mode_libcrypto_chacha20_poly1305;
}

/* The same suite in the engine's own code. */
static frl_suite built_in(const frl_suite *suite)
{
    const frl_mode *aes = suite->mode->encrypts ? &frl_mode_gcm : &frl_mode_gmac;
    return (frl_suite){.mode = is_aes(suite) ? aes : &frl_mode_chacha20_poly1305,
                       .cipher = is_aes(suite) ? &frl_cipher_aes : NULL,
                       .key_size = suite->key_size};
}

static size_t context_size(const frl_suite *suite)
{
    const frl_suite own = built_in(suite);
    return libcrypto_in_use() ? suite->key_size : own.mode->context_size(&own);
}

static bool init(const frl_suite *suite, void *context, const uint8_t *key)
{
    if (!libcrypto_in_use()) {
        const frl_suite own = built_in(suite);
        return own.mode->init(&own, context, key);
    }
    memcpy(context, key, suite->key_size);
    return suite->key_size == 32 ||
           (is_aes(suite) && (suite->key_size == 16 || suite->key_size == 24));
}

/* Without `out`, the text is associated data. */
static bool add(void *state, uint8_t *out, const uint8_t *in, size_t size)
{
    int written = 0;
    return size == 0 || (size <= INT_MAX && evp.update(state, out, &written, in, (int)size) == 1);
}

/* The library tells a tag only when it encrypts, but encrypting twice gives the text back. So this
 * decrypts by encrypting, and then seals the result again for the sake of the tag. */
static bool open_message(void *state, const frl_message *message)
{
    uint8_t sealed[FRL_FRAME_MAX];
    bool done = add(state, message->out, message->in, message->size) &&
                evp.init(state, NULL, NULL, NULL, message->nonce) == 1 &&
                add(state, NULL, message->aad, message->aad_size);
    for (size_t i = 0; done && i < message->size; i += sizeof sealed) {
        const size_t left = message->size - i;
        done = add(state, sealed, &message->out[i], left < sizeof sealed ? left : sizeof sealed);
    }
    return done;
}

static bool transform(void *state, bool encrypts, frl_direction direction,
                      const frl_message *message)
{
    if (!encrypts) {
        memmove(message->out, message->in, message->size);
        return add(state, NULL, message->aad, message->aad_size) &&
               add(state, NULL, message->out, message->size);
    }
    if (direction == FRL_OPEN) {
        return open_message(state, message);
    }
    return add(state, NULL, message->aad, message->aad_size) &&
           add(state, message->out, message->in, message->size);
}

static bool crypt_frame(const frl_suite *suite, const void *context, frl_direction direction,
                        const frl_message *message, uint8_t icv[FRL_ICV_SIZE])
{
    static const uint8_t no_key[32];
    if (!libcrypto_in_use() || (!is_aes(suite) && message->size < CHACHA_SHORT)) {
        const frl_suite own = built_in(suite);
        return own.mode->crypt(&own, context, direction, message, icv);
    }
    void *state = states[is_aes(suite) ? suite->key_size / 8U - 2 : FRL_COUNT(states) - 1];
    int written = 0;
    const bool done = evp.init(state, NULL, NULL, context, message->nonce) == 1 &&
                      transform(state, suite->mode->encrypts, direction, message) &&
                      evp.finish(state, icv, &written) == 1 &&
                      evp.control(state, EVP_CTRL_AEAD_GET_TAG, FRL_ICV_SIZE, icv) == 1;
    return evp.init(state, NULL, NULL, no_key, NULL) == 1 && done;
}

/* The known answer is too short to reach the library, so a longer text goes through both. */
static bool chacha_self_test(const frl_suite *suite)
{
    const frl_suite own = built_in(suite);
    const uint64_t key[FRL_CHACHA20_KEY_SIZE / 8] = {1, 2, 3, 4};
    uint8_t text[CHACHA_SHORT + 1] = {0};
    uint8_t icv[FRL_ICV_SIZE];
    const uint8_t *header = (const uint8_t *)key;
    const frl_message message = {header, header, sizeof key - 1, text, text, sizeof text};
    return own.mode->self_test(suite) && frl_suite_seal(suite, key, &message, icv) &&
           frl_suite_open(&own, key, &message, icv) && frl_suite_seal(&own, key, &message, icv) &&
           frl_suite_open(suite, key, &message, icv);
}

const frl_mode frl_mode_libcrypto_gcm = {true, context_size, init, crypt_frame, frl_gcm_self_test};
const frl_mode frl_mode_libcrypto_gmac = {false, context_size, init, crypt_frame,
                                          frl_gcm_self_test};
const frl_mode frl_mode_libcrypto_chacha20_poly1305 = {true, context_size, init, crypt_frame,
                                                       chacha_self_test};
