#include "gateway/manage/firmware/image.h"

#include "gateway/manage/text.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/algorithms/macs/hmac-sha256.h"

#define IMAGE_MAGIC 0x96F3B83DU

enum {
    FIELDS_SIZE = 32, /* of the header */
    FLAG_ROM_FIXED = 0x100,
    SIGNED_TLVS = 0x6908,
    OTHER_TLVS = 0x6907,
    TLV_HEAD_SIZE = 4,
    TLV_SHA256 = 0x10,
    TLV_ECDSA = 0x22,
    TLV_SECURITY_COUNTER = 0x50,
    TLV_SPARE_KEY = 0xA0, /* the first that is left to vendors */
    DER_SEQUENCE = 0x30,
    DER_INTEGER = 0x02,
};

static const char cut_short[] = "the image is cut short, or damaged";
static const char malformed[] = "the image's trailer is malformed";

typedef struct {
    bool has_magic;
    uint32_t header_size;
    uint32_t signed_tlvs_size;
    uint32_t code_size;
    uint32_t flags;
    uint32_t major, minor, revision, build;
} header;

static header read_header(frl_reader in)
{
    header h;
    h.has_magic = frl_take_little(&in, 4) == IMAGE_MAGIC;
    (void)frl_take(&in, 4); /* the load address, which the code's own description replaces */
    h.header_size = frl_take_little(&in, 2);
    h.signed_tlvs_size = frl_take_little(&in, 2);
    h.code_size = frl_take_little(&in, 4);
    h.flags = frl_take_little(&in, 4);
    h.major = frl_take_little(&in, 1);
    h.minor = frl_take_little(&in, 1);
    h.revision = frl_take_little(&in, 2);
    h.build = frl_take_little(&in, 4);
    return h;
}

bool frl_image_version(const uint8_t *bytes, char text[FRL_VERSION_TEXT_SIZE])
{
    const header h = read_header(frl_read(bytes, FIELDS_SIZE));
    frl_writer out = frl_write_text(text, FRL_VERSION_TEXT_SIZE);
    frl_put_format(&out, h.build != 0 ? "%u.%u.%u+%u" : "%u.%u.%u", (unsigned)h.major,
                   (unsigned)h.minor, (unsigned)h.revision, (unsigned)h.build);
    return h.has_magic;
}

/* The next `size` bytes as a reader of their own. If they are not there, both readers fail. */
static frl_reader take_part(frl_reader *in, size_t size)
{
    const uint8_t *start = frl_take(in, size);
    frl_reader part = frl_read(start, start ? size : 0);
    part.failed = in->failed;
    return part;
}

static bool take_integer(frl_reader *der, uint8_t number[FRL_PRIVATE_KEY_SIZE])
{
    const bool is_integer = frl_take_uint(der, 1) == DER_INTEGER;
    frl_reader digits = take_part(der, frl_take_uint(der, 1));
    if (!is_integer || (digits.left > FRL_PRIVATE_KEY_SIZE && frl_take_uint(&digits, 1) != 0) ||
        digits.left == 0 || digits.left > FRL_PRIVATE_KEY_SIZE) {
        return false;
    }
    memcpy(&number[FRL_PRIVATE_KEY_SIZE - digits.left], digits.at, digits.left);
    return true;
}

/* imgtool may pad it, so whatever follows the sequence is ignored. */
static bool take_signature(frl_reader der, frl_image *image)
{
    const bool is_sequence = frl_take_uint(&der, 1) == DER_SEQUENCE;
    frl_reader pair = take_part(&der, frl_take_uint(&der, 1));
    memset(image->signature, 0, sizeof image->signature);
    return is_sequence && take_integer(&pair, image->signature) &&
           take_integer(&pair, &image->signature[FRL_PRIVATE_KEY_SIZE]) && pair.left == 0;
}

/* What the signature does not cover cannot set the counter or name a key. */
static bool take_tlvs(frl_reader *in, uint32_t magic, frl_image *image, bool *is_signed)
{
    const bool has_magic = frl_take_little(in, 2) == magic;
    frl_reader tlvs = take_part(in, frl_take_little(in, 2) - TLV_HEAD_SIZE);
    while (tlvs.left > 0 && !tlvs.failed) {
        const uint32_t type = frl_take_little(&tlvs, 2);
        frl_reader value = take_part(&tlvs, frl_take_little(&tlvs, 2));
        if (magic == SIGNED_TLVS && type == TLV_SECURITY_COUNTER && value.left == 4) {
            image->security_counter = frl_take_little(&value, 4);
        } else if (magic == SIGNED_TLVS && type == TLV_SPARE_KEY) {
            image->spare_key = value.left == FRL_PUBLIC_KEY_SIZE ? value.at : NULL;
        } else if (type == TLV_SHA256 && value.left == FRL_HASH_SIZE) {
            image->hash = value.at;
        } else if (type == TLV_ECDSA) {
            *is_signed = take_signature(value, image);
        }
    }
    return has_magic && !tlvs.failed;
}

const char *frl_image_parse(frl_image *image, frl_span bytes)
{
    frl_reader in = frl_read(bytes.data, bytes.size);
    const header h = read_header(in);
    /* As imgtool's `--security-counter auto`. */
    *image = (frl_image){.security_counter = h.major << 24 | h.minor << 16 | h.revision};
    if (!h.has_magic) {
        return "that is no signed image; `ferrule sign` makes one";
    }
    if (h.header_size != FRL_IMAGE_HEADER_SIZE || (h.flags & ~(uint32_t)FLAG_ROM_FIXED)) {
        return "the image needs a header of 0x400 bytes, and no encryption or compression";
    }
    (void)frl_take(&in, h.header_size);
    image->code = (frl_span){frl_take(&in, h.code_size), h.code_size};
    frl_reader signed_tlvs = take_part(&in, h.signed_tlvs_size);
    image->signed_part = (frl_span){bytes.data, bytes.size - in.left};
    bool is_signed = false;
    if (!take_tlvs(&in, OTHER_TLVS, image, &is_signed)) {
        return cut_short;
    }
    if (h.signed_tlvs_size > 0 &&
        (!take_tlvs(&signed_tlvs, SIGNED_TLVS, image, &is_signed) || signed_tlvs.left > 0)) {
        return malformed;
    }
    image->whole = (frl_span){bytes.data, bytes.size - in.left};
    return image->hash && is_signed ? NULL : "the image is not signed with ECDSA P-256";
}

/* No word is read before it is known to be intact, and none beyond the image is looked at. */
const char *frl_image_find(frl_image *image, const frl_flash *area)
{
    const uint8_t *start = area->sectors[0];
    if (!area->intact(area->context, start)) {
        return cut_short;
    }
    const header h = read_header(frl_read(start, FIELDS_SIZE));
    const uint64_t last_tlvs = (uint64_t)h.header_size + h.code_size + h.signed_tlvs_size;
    if (!h.has_magic || last_tlvs + TLV_HEAD_SIZE > frl_area_size(area)) {
        return frl_image_parse(image, (frl_span){start, FIELDS_SIZE});
    }
    if (!frl_flash_is_intact(area, start, (size_t)last_tlvs + TLV_HEAD_SIZE)) {
        return cut_short;
    }
    frl_reader length = frl_read(&start[last_tlvs + 2], 2);
    const size_t size = (size_t)last_tlvs + frl_take_little(&length, 2);
    const size_t checked = (size_t)last_tlvs / FRL_FLASH_WORD * FRL_FLASH_WORD;
    if (size > frl_area_size(area) || !frl_flash_is_intact(area, &start[checked], size - checked)) {
        return cut_short;
    }
    return frl_image_parse(image, (frl_span){start, size});
}

const char *frl_image_verify(frl_image *image, const frl_signing_keys *keys)
{
    uint8_t hash[FRL_HASH_SIZE];
    frl_sha256(&image->signed_part, 1, hash);
    if (memcmp(hash, image->hash, sizeof hash) != 0) {
        return "the image has been altered since it was signed";
    }
    for (image->signer = 0; image->signer < FRL_SIGNERS; image->signer++) {
        const uint8_t *key = keys->of[image->signer];
        if (key[0] != 0 && frl_p256_verify(key, hash, image->signature)) {
            return NULL;
        }
    }
    return "the image is signed with a key that this board does not have";
}

bool frl_area_write(const frl_flash *area, size_t offset, frl_span source)
{
    uint8_t word[FRL_FLASH_WORD];
    memset(word, 0xFF, sizeof word);
    memcpy(word, source.data, source.size < sizeof word ? source.size : sizeof word);
    return frl_flash_write(area, &area->sectors[0][offset], word);
}
