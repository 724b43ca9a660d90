/* The memory map of the linker script, and its protection. */
#ifndef FRL_MEMORY_H
#define FRL_MEMORY_H

#include "protocol/base.h"

/* All of the AXI SRAM, for the engine. */
extern uint64_t frl_arena[];

/* Puts a zeroed variable into the output section .bss.COMPONENT. */
#define FRL_SECTION(component) __attribute__((section(".bss.frl." component), aligned(8)))

/* Fills the variables and switches the MPU and the caches on. The DTCM is already zero. */
void frl_memory_start(void);

/* Bytes of the stack that start-up and the interrupt handlers share. */
size_t frl_interrupt_stack_used(void);
size_t frl_interrupt_stack_size(void);

#endif
