/* The memory map of the linker script, and its protection. */
#ifndef FRL_MEMORY_H
#define FRL_MEMORY_H

#include "protocol/base.h"

enum {
    FRL_SECTOR_SIZE = 128 * 1024,
    FRL_BANK_SIZE = 8 * FRL_SECTOR_SIZE,
};

/* From the linker script. Each is two sectors of bank 2. */
extern const uint8_t frl_slots_flash[], frl_journal_flash[];

/* All of the AXI SRAM, for the engine. */
extern uint64_t frl_arena[];

/* Puts a zeroed variable into the output section .bss.COMPONENT. */
#define FRL_SECTION(component) __attribute__((section(".bss.frl." component), aligned(8)))

/* Fills the variables and switches the MPU and the caches on. The DTCM is already zero. */
void frl_memory_start(void);

typedef enum {
    FRL_BANK_CLOSED,   /* during an erase, when any read would stall the CPU for seconds */
    FRL_BANK_STRICT,   /* accesses happen in program order, and none is speculative */
    FRL_BANK_READABLE, /* as ordinary memory: at any alignment, and cached */
} frl_bank_access;

/* Sets how bank 2 of the flash may be accessed. It starts closed. Only one task may call this. */
void frl_memory_open_bank_2(frl_bank_access access);

/* Bytes of the stack that start-up and the interrupt handlers share. */
size_t frl_interrupt_stack_used(void);
size_t frl_interrupt_stack_size(void);

#endif
