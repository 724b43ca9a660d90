/* A signed firmware image in MCUboot's format. docs/protocol.md says which part of that is taken.
 * The loader and the firmware share this file. */
#ifndef FRL_IMAGE_H
#define FRL_IMAGE_H

#include "gateway/manage/storage/flash.h"

enum {
    FRL_IMAGE_HEADER_SIZE = 0x400, /* which the vector table's alignment demands */
    FRL_IMAGE_ID_SIZE = 16,        /* the start of its hash */
    FRL_VERSION_TEXT_SIZE = sizeof "255.255.65535+4294967295",
};

/* Those who may sign for a board. */
typedef enum {
    FRL_SIGNER_CABLE, /* made for one `ferrule flash`, and thrown away */
    FRL_SIGNER_OWNER,
    FRL_SIGNER_SPARE,
    FRL_SIGNERS
} frl_signer;

typedef struct {
    uint8_t of[FRL_SIGNERS][FRL_PUBLIC_KEY_SIZE]; /* zeros for none */
} frl_signing_keys;

/* It points into the bytes that were parsed. */
typedef struct {
    frl_span whole;
    frl_span signed_part;
    frl_span code;
    uint32_t security_counter;
    const uint8_t *hash;      /* as the image states it */
    const uint8_t *spare_key; /* or NULL */
    uint8_t signature[2 * FRL_PRIVATE_KEY_SIZE];
    frl_signer signer; /* once it is verified */
} frl_image;

/* Functions that return a text give NULL, or what is wrong with the image. */

/* `bytes` may go on after the image. It checks the form alone. */
FRL_MUST_CHECK const char *frl_image_parse(frl_image *image, frl_span bytes);

/* The same for the two adjacent sectors of `area`, whose words may be unreadable. */
FRL_MUST_CHECK const char *frl_image_find(frl_image *image, const frl_flash *area);

/* Checks the hash and the signature. */
FRL_MUST_CHECK const char *frl_image_verify(frl_image *image, const frl_signing_keys *keys);

/* From a header, which must be readable. False if it is none. */
bool frl_image_version(const uint8_t *header, char text[FRL_VERSION_TEXT_SIZE]);

/* For the two adjacent sectors of an area: the size of both. */
static inline size_t frl_area_size(const frl_flash *area)
{
    return 2 * area->sector_size;
}

/* Programs the word at that offset with the start of `source`, padded if that is shorter. */
FRL_MUST_CHECK bool frl_area_write(const frl_flash *area, size_t offset, frl_span source);

static inline uint32_t frl_take_little(frl_reader *reader, size_t size)
{
    return __builtin_bswap32(frl_take_uint(reader, size)) >> (32 - 8 * size);
}

#endif
