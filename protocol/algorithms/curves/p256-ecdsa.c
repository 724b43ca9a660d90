/* The arithmetic modulo the group's order that ECDSA needs. It handles no secret. */
#include "protocol/algorithms/curves/p256.h"

#include "protocol/algorithms/words.h"

enum {
    SIZE = FRL_PRIVATE_KEY_SIZE,
    WORDS = SIZE / 4,
};

typedef struct {
    uint32_t words[WORDS]; /* the lowest first */
} number;

static number load(const uint8_t bytes[SIZE])
{
    number x;
    for (size_t i = 0; i < WORDS; i++) {
        x.words[WORDS - 1 - i] = frl_load_be32(&bytes[4 * i]);
    }
    return x;
}

/* Adds y, or with a `flip` of all ones subtracts it. Returns the carry, which is 0 for a borrow. */
static uint32_t add(number *x, const number *y, uint32_t flip)
{
    uint64_t sum = flip & 1;
    for (size_t i = 0; i < WORDS; i++) {
        sum += (uint64_t)x->words[i] + (y->words[i] ^ flip);
        x->words[i] = (uint32_t)sum;
        sum >>= 32;
    }
    return (uint32_t)sum;
}

static bool is_below(number x, const number *y)
{
    return add(&x, y, UINT32_MAX) == 0;
}

static void subtract_modulo(number *x, const number *y, const number *order)
{
    if (add(x, y, UINT32_MAX) == 0) {
        (void)add(x, order, 0);
    }
}

/* Of x if it is even, and otherwise of x + order. */
static void halve_modulo(number *x, const number *order)
{
    uint32_t carry = x->words[0] & 1 ? add(x, order, 0) : 0;
    for (size_t i = WORDS; i-- > 0;) {
        const uint32_t word = x->words[i];
        x->words[i] = carry << 31 | word >> 1;
        carry = word & 1;
    }
}

static number reduced(const uint8_t bytes[SIZE], const number *order)
{
    number x = load(bytes);
    subtract_modulo(&x, order, order);
    return x;
}

/* The binary form of Euclid's algorithm. Each `factors[i] * divisor` stays equal to
 * `rests[i] * dividend`, and the rests end as 1, since the order is prime and the divisor is not 0.
 */
static void divide(uint8_t quotient[SIZE], const uint8_t dividend[SIZE],
                   const uint8_t divisor[SIZE], const number *order)
{
    number rests[2] = {load(divisor), *order};
    number factors[2] = {reduced(dividend, order), {{0}}};
    while (memcmp(&rests[0], &rests[1], sizeof(number)) != 0) {
        size_t i = rests[0].words[0] & 1;
        if (rests[i].words[0] & 1) {
            i = is_below(rests[0], &rests[1]);
            subtract_modulo(&rests[i], &rests[1 - i], order);
            subtract_modulo(&factors[i], &factors[1 - i], order);
        }
        halve_modulo(&rests[i], order);
        halve_modulo(&factors[i], order);
    }
    for (size_t i = 0; i < WORDS; i++) {
        frl_store_be32(&quotient[4 * i], factors[0].words[WORDS - 1 - i]);
    }
}

bool frl_p256_verify(const uint8_t public_key[FRL_PUBLIC_KEY_SIZE],
                     const uint8_t hash[FRL_HASH_SIZE], const uint8_t signature[2 * SIZE])
{
    const uint8_t *r = signature;
    const uint8_t *s = &signature[SIZE];
    if (!frl_p256_private_key_valid(r) || !frl_p256_private_key_valid(s)) {
        return false;
    }
    const number order = load(frl_p256_order);
    uint8_t a[SIZE];
    uint8_t b[SIZE];
    uint8_t x[SIZE];
    divide(a, hash, s, &order);
    divide(b, r, s, &order);
    if (!frl_p256_combine(a, b, public_key, x)) {
        return false;
    }
    const number found = reduced(x, &order);
    const number wanted = load(r);
    return memcmp(&found, &wanted, sizeof found) == 0;
}
