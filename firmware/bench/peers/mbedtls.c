#include "firmware/bench/peers/peers.h"

#include <mbedtls/chachapoly.h>
#include <mbedtls/ecp.h>
#include <mbedtls/gcm.h>
#include <string.h>

static bool gcm_init(void *context, const uint8_t *key)
{
    mbedtls_gcm_init(context);
    return mbedtls_gcm_setkey(context, MBEDTLS_CIPHER_ID_AES, key, 128) == 0;
}

static bool gcm_seal(void *context, const frl_message *m, uint8_t *icv)
{
    return mbedtls_gcm_crypt_and_tag(context, MBEDTLS_GCM_ENCRYPT, m->size, m->nonce,
                                     FRL_NONCE_SIZE, m->aad, m->aad_size, m->in, m->out,
                                     FRL_ICV_SIZE, icv) == 0;
}

static bool gcm_open(void *context, const frl_message *m, const uint8_t *icv)
{
    return mbedtls_gcm_auth_decrypt(context, m->size, m->nonce, FRL_NONCE_SIZE, m->aad, m->aad_size,
                                    icv, FRL_ICV_SIZE, m->in, m->out) == 0;
}

const frl_bench_aead frl_bench_mbedtls_aes128_gcm = {sizeof(mbedtls_gcm_context), gcm_init,
                                                     gcm_seal, gcm_open};

static bool chacha_init(void *context, const uint8_t *key)
{
    mbedtls_chachapoly_init(context);
    return mbedtls_chachapoly_setkey(context, key) == 0;
}

static bool chacha_seal(void *context, const frl_message *m, uint8_t *icv)
{
    return mbedtls_chachapoly_encrypt_and_tag(context, m->size, m->nonce, m->aad, m->aad_size,
                                              m->in, m->out, icv) == 0;
}

static bool chacha_open(void *context, const frl_message *m, const uint8_t *icv)
{
    return mbedtls_chachapoly_auth_decrypt(context, m->size, m->nonce, m->aad, m->aad_size, icv,
                                           m->in, m->out) == 0;
}

const frl_bench_aead frl_bench_mbedtls_chacha20_poly1305 = {sizeof(mbedtls_chachapoly_context),
                                                            chacha_init, chacha_seal, chacha_open};

/* The library blinds the coordinates. */
static int read_random(void *state, unsigned char *out, size_t size)
{
    frl_bench_fill(state, out, size);
    return 0;
}

/* Of the generator, if `base` is NULL. */
static bool multiply(const uint8_t *private_key, const uint8_t *base, uint8_t *product)
{
    mbedtls_ecp_group group;
    mbedtls_ecp_point point;
    mbedtls_mpi scalar;
    mbedtls_ecp_group_init(&group);
    mbedtls_ecp_point_init(&point);
    mbedtls_mpi_init(&scalar);
    size_t size = 0;
    const bool done =
        mbedtls_ecp_group_load(&group, MBEDTLS_ECP_DP_SECP256R1) == 0 &&
        mbedtls_mpi_read_binary(&scalar, private_key, FRL_PRIVATE_KEY_SIZE) == 0 &&
        (!base || mbedtls_ecp_point_read_binary(&group, &point, base, FRL_PUBLIC_KEY_SIZE) == 0) &&
        mbedtls_ecp_mul(&group, &point, &scalar, base ? &point : &group.G, read_random,
                        &(uint32_t){1}) == 0 &&
        mbedtls_ecp_point_write_binary(&group, &point, MBEDTLS_ECP_PF_UNCOMPRESSED, &size, product,
                                       FRL_PUBLIC_KEY_SIZE) == 0;
    mbedtls_mpi_free(&scalar);
    mbedtls_ecp_point_free(&point);
    mbedtls_ecp_group_free(&group);
    return done;
}

static bool derive(const uint8_t *private_key, uint8_t *public_key)
{
    return multiply(private_key, NULL, public_key);
}

static bool agree(const uint8_t *private_key, const uint8_t *public_key, uint8_t *secret)
{
    uint8_t product[FRL_PUBLIC_KEY_SIZE];
    if (!multiply(private_key, public_key, product)) {
        return false;
    }
    memcpy(secret, &product[1], FRL_HASH_SIZE);
    return true;
}

const frl_bench_agreement frl_bench_mbedtls_ecdh_p256 = {derive, agree};
