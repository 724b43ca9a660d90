#include "tests/support/c/images.h"

#include "gateway/config/records.h"
#include "gateway/manage/firmware/description.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/algorithms/macs/hmac-sha256.h"
#include "tests/support/c/check.h"

enum {
    SIZE = FRL_PRIVATE_KEY_SIZE,
    ADDRESS = 0x08020400,
    TABLE = FRL_DESCRIPTION_OFFSET + 40, /* the count, the one row, and its name */
    CODE_SIZE = TABLE + 8 + 32,
    DER_SIZE = 2 + 2 * (3 + SIZE),
};

void signing_key(uint8_t number, uint8_t key[FRL_PUBLIC_KEY_SIZE])
{
    assert_true(frl_p256_public_key((uint8_t[SIZE]){[SIZE - 1] = number}, key));
}

static void add_modulo_order(uint8_t sum[SIZE], const uint8_t term[SIZE])
{
    int carry = 0;
    for (size_t i = SIZE; i-- > 0; carry >>= 8) {
        sum[i] = (uint8_t)(carry += sum[i] + term[i]);
    }
    if (carry || memcmp(sum, frl_p256_order, SIZE) >= 0) {
        int borrow = 0;
        for (size_t i = SIZE; i-- > 0;) {
            const int difference = sum[i] - frl_p256_order[i] - borrow;
            sum[i] = (uint8_t)difference;
            borrow = difference < 0;
        }
    }
}

/* With a nonce of 1, r is the generator's x and s is hash + key * r. */
static void put_signature(frl_writer *out, const uint8_t hash[SIZE], uint8_t key)
{
    uint8_t generator[FRL_PUBLIC_KEY_SIZE];
    uint8_t s[SIZE];
    signing_key(1, generator);
    memcpy(s, hash, SIZE);
    while (key-- > 0) {
        add_modulo_order(s, &generator[1]);
    }
    frl_put(out, (uint8_t[]){0x30, DER_SIZE - 2, 2, SIZE + 1, 0}, 5);
    frl_put(out, &generator[1], SIZE);
    frl_put(out, (uint8_t[]){2, SIZE + 1, 0}, 3);
    frl_put(out, s, SIZE);
}

static void put_word(frl_writer *out, uint32_t word)
{
    frl_put_uint(out, __builtin_bswap32(word), 4);
}

static void put_halves(frl_writer *out, uint32_t first, uint32_t second)
{
    put_word(out, second << 16 | first);
}

static void put_name(frl_writer *out, const char *name, size_t size)
{
    memcpy(frl_reserve(out, size), name, strlen(name) + 1);
}

static void put_code(frl_writer *out, image_plan plan)
{
    fill_random(&(uint64_t){plan.version}, frl_reserve(out, FRL_DESCRIPTION_OFFSET),
                FRL_DESCRIPTION_OFFSET);
    put_word(out, FRL_DESCRIPTION_MAGIC);
    put_name(out, plan.board ? plan.board : "nucleo", FRL_BOARD_NAME_SIZE);
    put_word(out, ADDRESS);
    put_word(out, plan.last_record ? plan.last_record : FRL_RECORD_END - 1);
    put_word(out, ADDRESS + TABLE + 4);
    put_word(out, ADDRESS + TABLE);
    put_word(out, 4);
    put_word(out, 1);
    put_word(out, ADDRESS + TABLE + 8);
    put_name(out, plan.suite ? plan.suite : "aes128-gcm", 32);
}

void plan_image(test_image *image, image_plan plan)
{
    memset(image, 0, sizeof *image);
    frl_writer out = frl_write(image->bytes, sizeof image->bytes);
    const uint32_t signed_tlvs = plan.spare ? 8 + FRL_PUBLIC_KEY_SIZE : 0;
    put_word(&out, 0x96F3B83D);
    put_word(&out, 0);
    put_halves(&out, FRL_IMAGE_HEADER_SIZE, signed_tlvs);
    put_word(&out, CODE_SIZE);
    put_word(&out, 0);
    put_word(&out, plan.version);
    (void)frl_reserve(&out, FRL_IMAGE_HEADER_SIZE - out.used);
    put_code(&out, plan);
    if (plan.spare) {
        put_halves(&out, 0x6908, signed_tlvs);
        put_halves(&out, 0xA0, FRL_PUBLIC_KEY_SIZE);
        signing_key(plan.spare, frl_reserve(&out, FRL_PUBLIC_KEY_SIZE));
    }
    uint8_t hash[FRL_HASH_SIZE];
    frl_sha256(&(frl_span){image->bytes, out.used}, 1, hash);
    put_halves(&out, 0x6907, 12 + FRL_HASH_SIZE + DER_SIZE);
    put_halves(&out, 0x10, FRL_HASH_SIZE);
    frl_put(&out, hash, sizeof hash);
    put_halves(&out, 0x22, DER_SIZE);
    put_signature(&out, hash, plan.key);
    assert_false(out.failed);
    image->size = out.used;
    memcpy(image->id, hash, sizeof image->id);
}
