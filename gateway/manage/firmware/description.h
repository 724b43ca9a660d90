/* What a firmware image says of itself, at a fixed place in its code, so that it is signed whatever
 * tool signs it. By this a board refuses an image that could not run its configuration. */
#ifndef FRL_DESCRIPTION_H
#define FRL_DESCRIPTION_H

#include "gateway/config/config.h"
#include "gateway/manage/firmware/image.h"

enum {
    FRL_DESCRIPTION_OFFSET = 0x2A0,     /* in the code, after the vectors */
    FRL_DESCRIPTION_MAGIC = 0x444C5246, /* FRLD, little-endian like the rest */
    FRL_BOARD_NAME_SIZE = 16,
};

/* As a Cortex-M has it, where a pointer is four bytes. Append only. */
typedef struct {
    uint32_t magic;
    char board[FRL_BOARD_NAME_SIZE];
    const void *code;        /* the address for which it is linked */
    uint32_t last_record;    /* the highest type of record that it reads in a configuration */
    const void *suites;      /* rows that each begin with a pointer to the suite's name */
    const void *suite_count; /* of four bytes */
    uint32_t suite_size;
} frl_description;

/* Whether that code can take the place of `running`, with this configuration or NULL for none.
 * Returns NULL, or why not. */
FRL_MUST_CHECK const char *frl_description_check(frl_span code, frl_span running,
                                                 const frl_config *config);

#endif
