/* Small firmware images, signed here so that the C tests need no tool. */
#ifndef TEST_IMAGES_H
#define TEST_IMAGES_H

#include "gateway/manage/firmware/image.h"

typedef struct {
    uint8_t version; /* the major number, which gives the security counter */
    uint8_t key;     /* a number from 1 */
    uint8_t spare;   /* the number of a key that it names, or 0 */
    const char *board;
    const char *suite;
    uint32_t last_record;
} image_plan;

typedef struct {
    size_t size;
    uint8_t id[FRL_IMAGE_ID_SIZE];
    uint8_t bytes[2304];
} test_image;

/* What the plan leaves out suits the configurations of managed.h. */
void plan_image(test_image *image, image_plan plan);

void signing_key(uint8_t number, uint8_t key[FRL_PUBLIC_KEY_SIZE]);

#endif
