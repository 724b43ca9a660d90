/* Two sectors of flash with the STM32H7's rules: a word is programmed once between erases, and a
 * word or a sector that lost its power in the middle may hold anything, or be unreadable. */
#ifndef FRL_MANAGE_FLASH_H
#define FRL_MANAGE_FLASH_H

#include "protocol/cursor.h"

enum {
    FRL_FLASH_WORD = 32
};

typedef struct {
    const uint8_t *sectors[2];
    size_t sector_size;
    void *context;
    /* Whether a word can be read. Only such words are, through the pointers above. */
    bool (*intact)(void *context, const uint8_t *word);
    /* Only starts. Neither sector may be read or written until busy() has said no. */
    void (*erase)(void *context, const uint8_t *sector);
    bool (*busy)(void *context);
    /* Waits until it is done. The caller reads it back. */
    void (*program)(void *context, const uint8_t *word, const uint8_t data[FRL_FLASH_WORD]);
    /* Where the sectors are only memory: makes these bytes outlast a restart. Otherwise NULL. */
    bool (*keep)(void *context, frl_span bytes);
} frl_flash;

/* For bytes that are intact. */
bool frl_flash_looks_blank(const uint8_t *bytes, size_t size);

bool frl_flash_is_blank(const frl_flash *flash, const uint8_t *word);

/* Whether every word that these bytes touch can be read. They begin a word. */
bool frl_flash_is_intact(const frl_flash *flash, const uint8_t *bytes, size_t size);

/* Programs a blank word, and says whether it reads back. */
FRL_MUST_CHECK bool frl_flash_write(const frl_flash *flash, const uint8_t *word,
                                    const uint8_t data[FRL_FLASH_WORD]);

#endif
