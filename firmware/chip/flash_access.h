/* How the processor may reach the flash that holds no code. Each bank has a window in the MPU. */
#ifndef FRL_FLASH_ACCESS_H
#define FRL_FLASH_ACCESS_H

#include "protocol/base.h"

enum {
    FRL_SECTOR_SIZE = 128 * 1024,
    FRL_BANK_SIZE = 8 * FRL_SECTOR_SIZE,
};

/* From the linker script. Bank 2 follows it. */
extern const uint8_t frl_bank_1[];

typedef enum {
    FRL_BANK_CLOSED,   /* during an erase, when any read would stall the CPU for seconds */
    FRL_BANK_STRICT,   /* accesses happen in program order, and none is speculative */
    FRL_BANK_READABLE, /* as ordinary memory: at any alignment, and cached */
} frl_bank_access;

/* `bank` is 0 or 1. Only one task may call this. */
void frl_flash_set_window(size_t bank, frl_bank_access access);

void frl_flash_close_windows(void);

#endif
