/* The input is a firmware image, in memory and in flash. Only what the owner signed passes. */
#include <stdlib.h>

#include "gateway/manage/firmware/description.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/c/images.h"
#include "tests/support/c/managed.h"

enum {
    PADDING = FRL_IMAGE_HEADER_SIZE - 32 /* of the header, which the inputs leave out */
};

static managed m;
static test_image seeds[2];
static frl_image genuine[2];
static frl_signing_keys keys;

void fuzz_setup(void)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1});
    signing_key(2, keys.of[FRL_SIGNER_OWNER]);
    for (uint8_t i = 0; i < 2; i++) {
        plan_image(&seeds[i], (image_plan){1, .key = 2, .spare = i});
        REQUIRE(!frl_image_parse(&genuine[i], (frl_span){seeds[i].bytes, seeds[i].size}));
        uint8_t bytes[sizeof seeds[i].bytes];
        frl_writer input = frl_write(bytes, sizeof bytes);
        frl_put(&input, seeds[i].bytes, 32);
        frl_put(&input, &seeds[i].bytes[FRL_IMAGE_HEADER_SIZE], seeds[i].size - 32 - PADDING);
        fuzz_seed(&input);
    }
}

static bool is_signed_part_of(const frl_image *image, const frl_image *other)
{
    return image->signed_part.size == other->signed_part.size &&
           memcmp(image->signed_part.data, other->signed_part.data, other->signed_part.size) == 0 &&
           image->security_counter == other->security_counter &&
           !image->spare_key == !other->spare_key;
}

static void judge(frl_span bytes)
{
    static test_flash flash;
    flash_init(&flash);
    flash.sector_size = 1024;
    memcpy(flash.bytes, bytes.data, frl_earlier(bytes.size, 2 * flash.sector_size));
    const frl_flash area = flash_interface(&flash);
    frl_image image;
    frl_image stored;
    const bool is_found = !frl_image_find(&stored, &area);
    REQUIRE(!is_found || stored.whole.size <= frl_area_size(&area));
    if (frl_image_parse(&image, bytes)) {
        return;
    }
    REQUIRE(image.whole.size <= bytes.size && image.signed_part.size < image.whole.size);
    REQUIRE(is_found == (image.whole.size <= frl_area_size(&area)));
    (void)!frl_description_check(image.code, genuine[0].code, &m.manager.config);
    if (!frl_image_verify(&image, &keys)) {
        REQUIRE(is_signed_part_of(&image, &genuine[0]) || is_signed_part_of(&image, &genuine[1]));
    }
}

void fuzz_one(frl_reader *input)
{
    const size_t head = frl_earlier(input->left, 32);
    const size_t size = input->left + (input->left > head ? PADDING : 0);
    uint8_t *bytes = calloc(size + !size, 1); /* of the exact size, for ASan */
    REQUIRE(bytes);
    memcpy(bytes, input->at, head);
    memcpy(&bytes[size - (input->left - head)], &input->at[head], input->left - head);
    judge((frl_span){bytes, size});
    free(bytes);
}
