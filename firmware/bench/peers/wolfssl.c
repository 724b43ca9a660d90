#include "firmware/bench/peers/peers.h"

#include <wolfssl/wolfcrypt/settings.h>

#include <wolfssl/wolfcrypt/aes.h>
#include <wolfssl/wolfcrypt/chacha20_poly1305.h>
#include <wolfssl/wolfcrypt/ecc.h>
#include <wolfssl/wolfcrypt/sp.h>

enum {
    COORDINATE_SIZE = 32
};

static bool gcm_init(void *context, const uint8_t *key)
{
    return wc_AesInit(context, NULL, INVALID_DEVID) == 0 && wc_AesGcmSetKey(context, key, 16) == 0;
}

static bool gcm_seal(void *context, const frl_message *m, uint8_t *icv)
{
    return wc_AesGcmEncrypt(context, m->out, m->in, m->size, m->nonce, FRL_NONCE_SIZE, icv,
                            FRL_ICV_SIZE, m->aad, m->aad_size) == 0;
}

static bool gcm_open(void *context, const frl_message *m, const uint8_t *icv)
{
    return wc_AesGcmDecrypt(context, m->out, m->in, m->size, m->nonce, FRL_NONCE_SIZE, icv,
                            FRL_ICV_SIZE, m->aad, m->aad_size) == 0;
}

const frl_bench_aead frl_bench_wolfssl_aes128_gcm = {sizeof(Aes), gcm_init, gcm_seal, gcm_open};

static bool chacha_init(void *context, const uint8_t *key)
{
    memcpy(context, key, CHACHA20_POLY1305_AEAD_KEYSIZE);
    return true;
}

static bool chacha_seal(void *context, const frl_message *m, uint8_t *icv)
{
    return wc_ChaCha20Poly1305_Encrypt(context, m->nonce, m->aad, m->aad_size, m->in, m->size,
                                       m->out, icv) == 0;
}

static bool chacha_open(void *context, const frl_message *m, const uint8_t *icv)
{
    return wc_ChaCha20Poly1305_Decrypt(context, m->nonce, m->aad, m->aad_size, m->in, m->size, icv,
                                       m->out) == 0;
}

const frl_bench_aead frl_bench_wolfssl_chacha20_poly1305 = {CHACHA20_POLY1305_AEAD_KEYSIZE,
                                                            chacha_init, chacha_seal, chacha_open};

/* These call the arithmetic under wc_ecc_shared_secret(), without its checks and copies. */

static bool load(mp_int *number, const uint8_t *bytes, size_t size)
{
    return mp_init(number) == MP_OKAY && mp_read_unsigned_bin(number, bytes, size) == MP_OKAY;
}

static bool derive(const uint8_t *private_key, uint8_t *public_key)
{
    mp_int scalar;
    ecc_point point;
    public_key[0] = ECC_POINT_UNCOMP;
    return load(&scalar, private_key, FRL_PRIVATE_KEY_SIZE) &&
           mp_init_multi(point.x, point.y, point.z, NULL, NULL, NULL) == MP_OKAY &&
           sp_ecc_mulmod_base_256(&scalar, &point, 1, NULL) == MP_OKAY &&
           mp_to_unsigned_bin_len(point.x, &public_key[1], COORDINATE_SIZE) == MP_OKAY &&
           mp_to_unsigned_bin_len(point.y, &public_key[1 + COORDINATE_SIZE], COORDINATE_SIZE) ==
               MP_OKAY;
}

static bool agree(const uint8_t *private_key, const uint8_t *public_key, uint8_t *secret)
{
    mp_int scalar;
    ecc_point point;
    word32 size = FRL_HASH_SIZE;
    return load(&scalar, private_key, FRL_PRIVATE_KEY_SIZE) &&
           load(point.x, &public_key[1], COORDINATE_SIZE) &&
           load(point.y, &public_key[1 + COORDINATE_SIZE], COORDINATE_SIZE) &&
           load(point.z, &(uint8_t){1}, 1) && sp_ecc_is_point_256(point.x, point.y) == MP_OKAY &&
           sp_ecc_secret_gen_256(&scalar, &point, secret, &size, NULL) == MP_OKAY;
}

const frl_bench_agreement frl_bench_wolfssl_ecdh_p256 = {derive, agree};
