/* Simulated flash with the STM32H7's rules, whose power can be cut at any operation. Under ASan, a
 * read of a damaged word, or of anything during an erase, ends the test. */
#ifndef TEST_FLASH_H
#define TEST_FLASH_H

#include <setjmp.h>

#include "gateway/manage/storage/slots.h"

enum {
    SECTOR_SIZE = FRL_SLOT_NOTES_SIZE + 6 * 1024,
    SECTOR_WORDS = SECTOR_SIZE / FRL_FLASH_WORD,
};

/* How far an operation had come when the power went. */
typedef enum {
    CUT_BEFORE,
    CUT_EARLY,   /* it reads as before, but a word that is programmed over it is spoilt */
    CUT_DAMAGED, /* what it touched fails its ECC */
    CUT_GARBLED, /* some bits have changed, and the ECC happens not to notice */
    CUT_LATE,    /* an erase has left only the first word, or a word is whole */
    CUT_KINDS,
} cut_kind;

typedef struct test_flash {
    _Alignas(FRL_FLASH_WORD) uint8_t bytes[2 * SECTOR_SIZE];
    bool damaged[2 * SECTOR_WORDS];
    bool weak[2 * SECTOR_WORDS];
    size_t sector_size; /* at most SECTOR_SIZE */
    unsigned busy_for;  /* that many questions */
    size_t operations;
    size_t cut_at; /* the number of an operation, from 1; or 0 */
    cut_kind cut;
    bool worn_out; /* programming does nothing */
    jmp_buf power_cut;
    struct test_flash *supply;       /* the one that counts the operations and cuts the power */
    struct test_flash *next_in_bank; /* a ring of those that are busy together */
} test_flash;

/* Blank. It is too large for a stack. */
void flash_init(test_flash *flash);
void flash_copy(test_flash *to, test_flash *from);
frl_flash flash_interface(test_flash *flash);

#endif
