/* LibTomCrypt's own import and ECDH functions accept points that are off the curve, which leaks a
 * static key piece by piece. This file validates points and calls only its multiplication, which
 * uses the heap and whose time depends on the scalar. */
#include "protocol/algorithms/curves/p256.h"

#define DESC_DEF_ONLY /* or LibTomCrypt redefines the names of LibTomMath */
#include <tomcrypt.h>
#include <tommath.h>

enum {
    COORDINATE_SIZE = 32,
    UNCOMPRESSED = 0x04
};

typedef struct {
    mp_int prime, x, y, z, scalar, left, right;
} numbers;

static const ltc_ecc_set_type *curve(void)
{
    const ltc_ecc_set_type *set = ltc_ecc_sets;
    while (set->size != COORDINATE_SIZE) {
        set++;
    }
    return set;
}

/* Call end() whatever this returns. */
static bool begin(numbers *n)
{
    /* The library finds its arithmetic through a global. The first call, which is the self-test's
     * or frl_gateway_init()'s, sets it before any job runs. */
    if (ltc_mp.name == NULL) {
        ltc_mp = ltm_desc;
    }
    *n = (numbers){0};
    return mp_init_multi(&n->prime, &n->x, &n->y, &n->z, &n->scalar, &n->left, &n->right, NULL) ==
               MP_OKAY &&
           mp_read_radix(&n->prime, curve()->prime, 16) == MP_OKAY;
}

/* LibTomMath zeroes what it frees. */
static void end(numbers *n)
{
    mp_clear_multi(&n->prime, &n->x, &n->y, &n->z, &n->scalar, &n->left, &n->right, NULL);
}

/* y^2 = (x^2 - 3) x + b. The cofactor is 1, so every such point is in the group (SEC 1, 3.2.2). */
static bool on_curve(numbers *n)
{
    return mp_cmp(&n->x, &n->prime) == MP_LT && mp_cmp(&n->y, &n->prime) == MP_LT &&
           mp_sqr(&n->x, &n->right) == MP_OKAY && mp_sub_d(&n->right, 3, &n->right) == MP_OKAY &&
           mp_mul(&n->right, &n->x, &n->right) == MP_OKAY &&
           mp_read_radix(&n->left, curve()->B, 16) == MP_OKAY &&
           mp_addmod(&n->right, &n->left, &n->prime, &n->right) == MP_OKAY &&
           mp_sqrmod(&n->y, &n->prime, &n->left) == MP_OKAY && mp_cmp(&n->left, &n->right) == MP_EQ;
}

static bool load_point(numbers *n, const uint8_t key[FRL_PUBLIC_KEY_SIZE])
{
    return key[0] == UNCOMPRESSED && mp_from_ubin(&n->x, &key[1], COORDINATE_SIZE) == MP_OKAY &&
           mp_from_ubin(&n->y, &key[1 + COORDINATE_SIZE], COORDINATE_SIZE) == MP_OKAY &&
           on_curve(n);
}

static bool load_generator(numbers *n)
{
    return mp_read_radix(&n->x, curve()->Gx, 16) == MP_OKAY &&
           mp_read_radix(&n->y, curve()->Gy, 16) == MP_OKAY;
}

static bool store(const mp_int *number, uint8_t out[COORDINATE_SIZE])
{
    size_t size = mp_ubin_size(number);
    memset(out, 0, COORDINATE_SIZE);
    return size <= COORDINATE_SIZE &&
           mp_to_ubin(number, &out[COORDINATE_SIZE - size], size, NULL) == MP_OKAY;
}

static bool multiply(numbers *n, const uint8_t scalar[FRL_PRIVATE_KEY_SIZE])
{
    ecc_point point = {&n->x, &n->y, &n->z};
    mp_set(&n->z, 1);
    return frl_p256_private_key_valid(scalar) &&
           mp_from_ubin(&n->scalar, scalar, FRL_PRIVATE_KEY_SIZE) == MP_OKAY &&
           ltc_ecc_mulmod(&n->scalar, &point, &point, &n->prime, 1) == CRYPT_OK;
}

bool frl_p256_public_key_valid(const uint8_t key[FRL_PUBLIC_KEY_SIZE])
{
    numbers n;
    bool valid = begin(&n) && load_point(&n, key);
    end(&n);
    return valid;
}

bool frl_p256_public_key(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                         uint8_t public_key[FRL_PUBLIC_KEY_SIZE])
{
    numbers n;
    public_key[0] = UNCOMPRESSED;
    bool done = begin(&n) && load_generator(&n) && multiply(&n, private_key) &&
                store(&n.x, &public_key[1]) && store(&n.y, &public_key[1 + COORDINATE_SIZE]);
    end(&n);
    return done;
}

bool frl_p256_ecdh(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                   const uint8_t public_key[FRL_PUBLIC_KEY_SIZE], uint8_t secret[FRL_HASH_SIZE])
{
    numbers n;
    bool done =
        begin(&n) && load_point(&n, public_key) && multiply(&n, private_key) && store(&n.x, secret);
    end(&n);
    return done;
}

/* The slope between two points, or of the tangent if they are the same, as `left` / `right`. */
static bool find_slope(numbers *n, const numbers *other)
{
    if (mp_cmp(&n->x, &other->x) == MP_EQ && mp_cmp(&n->y, &other->y) == MP_EQ) {
        return mp_sqr(&n->x, &n->left) == MP_OKAY && mp_sub_d(&n->left, 1, &n->left) == MP_OKAY &&
               mp_mul_d(&n->left, 3, &n->left) == MP_OKAY &&
               mp_addmod(&n->y, &n->y, &n->prime, &n->right) == MP_OKAY;
    }
    return mp_sub(&n->y, &other->y, &n->left) == MP_OKAY &&
           mp_submod(&n->x, &other->x, &n->prime, &n->right) == MP_OKAY;
}

/* If the sum is no point, `right` is 0 and has no inverse. */
static bool add_x(numbers *n, const numbers *other)
{
    return find_slope(n, other) && mp_invmod(&n->right, &n->prime, &n->right) == MP_OKAY &&
           mp_mulmod(&n->left, &n->right, &n->prime, &n->left) == MP_OKAY &&
           mp_sqr(&n->left, &n->left) == MP_OKAY && mp_sub(&n->left, &n->x, &n->left) == MP_OKAY &&
           mp_submod(&n->left, &other->x, &n->prime, &n->x) == MP_OKAY;
}

bool frl_p256_combine(const uint8_t a[FRL_PRIVATE_KEY_SIZE], const uint8_t b[FRL_PRIVATE_KEY_SIZE],
                      const uint8_t q[FRL_PUBLIC_KEY_SIZE], uint8_t x[FRL_PRIVATE_KEY_SIZE])
{
    /* One multiplication at a time, since a board's heap has room for no more. */
    uint8_t first[FRL_PUBLIC_KEY_SIZE];
    if (!frl_p256_public_key(a, first)) {
        return false;
    }
    numbers n;
    numbers other = {0};
    bool done = begin(&n) && load_point(&n, q) && multiply(&n, b) && begin(&other) &&
                load_point(&other, first) && add_x(&n, &other) && store(&n.x, x);
    end(&other);
    end(&n);
    return done;
}
