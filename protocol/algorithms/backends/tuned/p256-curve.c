/* Points of P-256 and their multiples, without a branch or an address that depends on the scalar.
 * Coordinates are Jacobian, (X / Z^2, Y / Z^3), and are kept times 2^256 for Montgomery's product.
 */
#include "protocol/algorithms/curves/p256.h"

#include "protocol/algorithms/backends/tuned/p256-field.h"
#include "protocol/algorithms/words.h"
#include "protocol/cursor.h"
#include "protocol/secret.h"

enum {
    UNCOMPRESSED = 0x04,
    WORDS = FRL_ELEMENT_SIZE / 4,
    DIGIT_BITS = 4,
    DIGITS = 8 * FRL_PRIVATE_KEY_SIZE / DIGIT_BITS,
    MULTIPLES = 1 << (DIGIT_BITS - 1),
    WORK_STACK = 512, /* more than the rest of multiply_point() and its calls take */
};

typedef union {
    struct {
        frl_element x, y, z;
    };
    uint32_t words[3 * WORDS];
} point;

static const frl_element zero;
static const frl_element one = {.words = {1}};

/* 2^512 modulo p. */
static const frl_element montgomery_factor = {
    .words = {3, 0, 0xFFFFFFFF, 0xFFFFFFFB, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD, 4}};

/* SEC 2, 2.4.2. */
static const frl_element curve_b = {.words = {0x27D2604B, 0x3BCE3C3E, 0xCC53B0F6, 0x651D06B0,
                                              0x769886BC, 0xB3EBBD55, 0xAA3A93E7, 0x5AC635D8}};
static const uint8_t generator[FRL_PUBLIC_KEY_SIZE] =
    "\x04\x6b\x17\xd1\xf2\xe1\x2c\x42\x47\xf8\xbc\xe6\xe5\x63\xa4\x40\xf2\x77\x03\x7d"
    "\x81\x2d\xeb\x33\xa0\xf4\xa1\x39\x45\xd8\x98\xc2\x96\x4f\xe3\x42\xe2\xfe\x1a\x7f"
    "\x9b\x8e\xe7\xeb\x4a\x7c\x0f\x9e\x16\x2b\xce\x33\x57\x6b\x31\x5e\xce\xcb\xb6\x40"
    "\x68\x37\xbf\x51\xf5";

/* All ones if the word is zero. The compiler cannot see that, and so cannot branch on it. */
static uint32_t mask_if_zero(uint32_t word)
{
    uint32_t mask = ((word | -word) >> 31) - 1;
    __asm__("" : "+r"(mask));
    return mask;
}

static uint32_t mask_if_equal(const frl_element *a, const frl_element *b)
{
    uint32_t difference = 0;
    for (size_t i = 0; i < WORDS; i++) {
        difference |= a->words[i] ^ b->words[i];
    }
    return mask_if_zero(difference);
}

static void copy_if(uint32_t mask, uint32_t *to, const uint32_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        to[i] ^= (to[i] ^ from[i]) & mask;
    }
}

static void negate_if(uint32_t mask, point *p)
{
    frl_element negated;
    frl_p256_subtract(&negated, &zero, &p->y);
    copy_if(mask, p->y.words, negated.words, WORDS);
}

/* For a = -3, in eight products. */
static void double_point(point *p)
{
    frl_element slope;
    frl_element s;
    frl_element t;
    frl_p256_multiply(&t, &p->z, &p->z);
    frl_p256_add(&s, &p->x, &t);
    frl_p256_subtract(&t, &p->x, &t);
    frl_p256_multiply(&t, &t, &s);
    frl_p256_add(&slope, &t, &t);
    frl_p256_add(&slope, &slope, &t); /* 3 (X^2 - Z^4) */

    frl_p256_add(&t, &p->y, &p->y);
    frl_p256_multiply(&p->z, &p->z, &t);
    frl_p256_multiply(&t, &t, &p->y);
    frl_p256_add(&s, &t, &t);
    frl_p256_multiply(&t, &t, &s);    /* 8 Y^4 */
    frl_p256_multiply(&s, &s, &p->x); /* 4 X Y^2 */

    frl_p256_multiply(&p->x, &slope, &slope);
    frl_p256_subtract(&p->x, &p->x, &s);
    frl_p256_subtract(&p->x, &p->x, &s);
    frl_p256_subtract(&s, &s, &p->x);
    frl_p256_multiply(&s, &s, &slope);
    frl_p256_subtract(&p->y, &s, &t);
}

/* X z^2 and Y z^3: the same point, if its Z is also multiplied by z. */
__attribute__((noinline)) static void scale(frl_element *x, frl_element *y, const point *p,
                                            const frl_element *z)
{
    frl_element power;
    frl_p256_multiply(&power, z, z);
    frl_p256_multiply(x, &p->x, &power);
    frl_p256_multiply(&power, &power, z);
    frl_p256_multiply(y, &p->y, &power);
}

/* If the two points have the same x, the result is no point and has Z = 0. */
static void add_point(point *p, const point *q)
{
    frl_element run;
    frl_element rise;
    frl_element t;
    scale(&run, &rise, q, &p->z);
    scale(&p->x, &p->y, p, &q->z);
    frl_p256_subtract(&run, &run, &p->x);
    frl_p256_subtract(&rise, &rise, &p->y);
    frl_p256_multiply(&p->z, &p->z, &q->z);
    frl_p256_multiply(&p->z, &p->z, &run);

    frl_p256_multiply(&t, &run, &run);
    frl_p256_multiply(&run, &run, &t); /* run^3 */
    frl_p256_multiply(&t, &t, &p->x);  /* X run^2 */
    frl_p256_multiply(&p->x, &rise, &rise);
    frl_p256_subtract(&p->x, &p->x, &run);
    frl_p256_subtract(&p->x, &p->x, &t);
    frl_p256_subtract(&p->x, &p->x, &t);
    frl_p256_subtract(&t, &t, &p->x);
    frl_p256_multiply(&t, &t, &rise);
    frl_p256_multiply(&p->y, &p->y, &run);
    frl_p256_subtract(&p->y, &t, &p->y);
}

/* Appends `zeros` bits to the exponent of `power`, and adds that of `factor`. */
static void extend(frl_element *power, unsigned zeros, const frl_element *factor)
{
    while (zeros-- > 0) {
        frl_p256_multiply(power, power, power);
    }
    frl_p256_multiply(power, power, factor);
}

/* Raises it to p - 2, which is ffffffff 00000001 00000000 00000000 00000000 ffffffff ffffffff
 * fffffffd. */
__attribute__((noinline)) static void invert(frl_element *x)
{
    static const struct {
        uint8_t bits, run;
    } steps[] = {{32, 0}, {128, 5}, {32, 5}, {16, 4}, {8, 3}, {4, 2}, {2, 1}, {2, 0}};
    frl_element runs[6]; /* the exponent of each is a run of 2^i ones */
    for (unsigned i = 0; i < 5; i++) {
        runs[i] = *x;
        extend(x, 1U << i, &runs[i]);
    }
    runs[5] = *x;
    for (size_t i = 0; i < FRL_COUNT(steps); i++) {
        extend(x, steps[i].bits, &runs[steps[i].run]);
    }
}

/* Of k and n - k, the one that is odd. Returns all ones if that is n - k. */
static uint32_t make_odd(uint8_t odd[FRL_PRIVATE_KEY_SIZE], const uint8_t *key)
{
    const uint32_t even = mask_if_zero(key[FRL_PRIVATE_KEY_SIZE - 1] & 1U);
    uint32_t borrow = 0;
    for (size_t i = FRL_PRIVATE_KEY_SIZE; i-- > 0;) {
        const uint32_t negated = (uint32_t)frl_p256_order[i] - key[i] - borrow;
        borrow = negated >> 31;
        odd[i] = (uint8_t)(key[i] ^ ((key[i] ^ negated) & even));
    }
    return even;
}

/* An odd scalar is a sum of digits 2 w - 15, times 16^i, where w is its four bits from 4 i + 1 up
 * and bit 256 is taken as set. `odd` has that bit in a byte of its own. No digit is zero. */
static void look_up(point *term, const point multiples[MULTIPLES], const uint8_t *odd, size_t digit)
{
    const uint8_t *byte = &odd[FRL_PRIVATE_KEY_SIZE - digit / 2];
    const uint32_t bits = ((uint32_t)byte[-1] << 8 | byte[0]) >> (digit % 2 * DIGIT_BITS + 1);
    const uint32_t negative = mask_if_zero(bits & MULTIPLES);
    const uint32_t wanted = (bits ^ negative) % MULTIPLES;
    uint32_t masks[MULTIPLES];
    for (uint32_t i = 0; i < MULTIPLES; i++) {
        masks[i] = mask_if_zero(i ^ wanted);
    }
    for (size_t word = 0; word < FRL_COUNT(term->words); word++) {
        uint32_t chosen = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < MULTIPLES; i++) {
            chosen |= multiples[i].words[word] & masks[i];
        }
        term->words[word] = chosen;
    }
    negate_if(negative, term);
}

/* Before the last digit the sum is between 16 P and about n P / 16, so it never has the x of a
 * term. At the last it does for the scalar n - 2 alone, where both are -P. */
__attribute__((noinline)) static void multiply_point(point *p, const uint8_t *key)
{
    struct {
        point multiples[MULTIPLES]; /* P, 3 P ... 15 P */
        point term;
        uint8_t odd[1 + FRL_PRIVATE_KEY_SIZE];
    } work;
    work.odd[0] = 1;
    const uint32_t negated = make_odd(&work.odd[1], key);

    work.multiples[0] = *p;
    double_point(p);
    for (size_t i = 1; i < MULTIPLES; i++) {
        work.multiples[i] = work.multiples[i - 1];
        add_point(&work.multiples[i], p);
    }

    look_up(p, work.multiples, work.odd, DIGITS - 1);
    for (size_t digit = DIGITS - 1; digit-- > 0;) {
        for (size_t i = 0; i < DIGIT_BITS; i++) {
            double_point(p);
        }
        look_up(&work.term, work.multiples, work.odd, digit);
        add_point(p, &work.term);
    }
    double_point(&work.term);
    copy_if(mask_if_equal(&p->z, &zero), p->words, work.term.words, FRL_COUNT(p->words));
    negate_if(negated, p);
    frl_wipe(&work, sizeof work);
}

/* Whether the number is below p. */
static bool load_coordinate(frl_element *x, const uint8_t *bytes)
{
    frl_element given;
    for (size_t i = 0; i < WORDS; i++) {
        given.words[WORDS - 1 - i] = frl_load_be32(&bytes[4 * i]);
    }
    frl_p256_add(x, &given, &zero);
    const bool reduced = mask_if_equal(x, &given);
    frl_p256_multiply(x, x, &montgomery_factor);
    return reduced;
}

static void store_coordinate(uint8_t *bytes, frl_element *x)
{
    frl_p256_multiply(x, x, &one);
    for (size_t i = 0; i < WORDS; i++) {
        frl_store_be32(&bytes[4 * i], x->words[WORDS - 1 - i]);
    }
}

/* y^2 = (x^2 - 3) x + b. The cofactor is 1, so every such point is in the group (SEC 1, 3.2.2). */
static bool load_point(point *p, const uint8_t key[FRL_PUBLIC_KEY_SIZE])
{
    if (key[0] != UNCOMPRESSED || !load_coordinate(&p->x, &key[1]) ||
        !load_coordinate(&p->y, &key[1 + FRL_ELEMENT_SIZE])) {
        return false;
    }
    frl_element left;
    frl_element right;
    frl_p256_multiply(&p->z, &one, &montgomery_factor);
    frl_p256_multiply(&right, &p->x, &p->x);
    for (size_t i = 0; i < 3; i++) {
        frl_p256_subtract(&right, &right, &p->z);
    }
    frl_p256_multiply(&right, &right, &p->x);
    frl_p256_multiply(&left, &curve_b, &montgomery_factor);
    frl_p256_add(&right, &right, &left);
    frl_p256_multiply(&left, &p->y, &p->y);
    return mask_if_equal(&left, &right);
}

/* The arithmetic leaves its operands in frames that have ended. So that they all lie here,
 * multiply() inlines no function that has any. */
__attribute__((noinline)) static void wipe_stack(void)
{
    uint8_t below[(MULTIPLES + 1) * sizeof(point) + WORK_STACK];
    frl_wipe(below, sizeof below);
}

/* `y` may be NULL. */
__attribute__((noinline)) static bool multiply(const uint8_t *private_key,
                                               const uint8_t *public_key, uint8_t *x, uint8_t *y)
{
    point p;
    if (!frl_p256_private_key_valid(private_key) || !load_point(&p, public_key)) {
        return false;
    }
    multiply_point(&p, private_key);
    invert(&p.z);
    scale(&p.x, &p.y, &p, &p.z);
    store_coordinate(x, &p.x);
    if (y) {
        store_coordinate(y, &p.y);
    }
    wipe_stack();
    frl_wipe(&p, sizeof p);
    return true;
}

bool frl_p256_public_key_valid(const uint8_t key[FRL_PUBLIC_KEY_SIZE])
{
    point p;
    return load_point(&p, key);
}

bool frl_p256_public_key(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                         uint8_t public_key[FRL_PUBLIC_KEY_SIZE])
{
    public_key[0] = UNCOMPRESSED;
    return multiply(private_key, generator, &public_key[1], &public_key[1 + FRL_ELEMENT_SIZE]);
}

bool frl_p256_ecdh(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                   const uint8_t public_key[FRL_PUBLIC_KEY_SIZE], uint8_t secret[FRL_HASH_SIZE])
{
    return multiply(private_key, public_key, secret, NULL);
}

bool frl_p256_combine(const uint8_t a[FRL_PRIVATE_KEY_SIZE], const uint8_t b[FRL_PRIVATE_KEY_SIZE],
                      const uint8_t q[FRL_PUBLIC_KEY_SIZE], uint8_t x[FRL_PRIVATE_KEY_SIZE])
{
    point sum;
    point term;
    if (!frl_p256_private_key_valid(a) || !frl_p256_private_key_valid(b) ||
        !load_point(&sum, generator) || !load_point(&term, q)) {
        return false;
    }
    multiply_point(&sum, a);
    multiply_point(&term, b);
    add_point(&sum, &term);
    if (mask_if_equal(&sum.z, &zero)) {
        /* They have the same x. add_point() has then left the square of their y's difference. */
        if (!mask_if_equal(&sum.x, &zero)) {
            return false;
        }
        sum = term;
        double_point(&sum);
    }
    invert(&sum.z);
    scale(&sum.x, &sum.y, &sum, &sum.z);
    store_coordinate(x, &sum.x);
    return true;
}
