#include "firmware/chip/memory.h"

#include "firmware/chip/clocks.h"
#include "firmware/chip/fault.h"
#include "firmware/chip/flash_access.h"
#include "firmware/chip/mpu.h"
#include "firmware/chip/stacks.h"

#include <string.h>

/* From the linker script. A size is the address of its symbol. */
extern uint8_t frl_dtcm[];
extern uint8_t frl_data[], frl_data_image[], frl_data_size[];
extern uint8_t frl_sram[], frl_sram_size[], frl_arena_size[], frl_fmc_bank[];
extern volatile uint32_t frl_axi_sram_issuing;

/* The Cortex-M7 reads ahead in any normal memory, and a read where nothing answers can hang the
 * bus. So only what is listed exists, and flash that holds no code only when it is opened. */
static void protect(void)
{
    set_region(0, 0, ARM_MPU_REGION_SIZE_4GB, NO_ACCESS | STRONGLY_ORDERED);
    set_region(1, (uintptr_t)frl_bank_1, size_code_of(FRL_BANK_SIZE), EXECUTE | WRITE_THROUGH);
    set_region(3, (uintptr_t)frl_dtcm, ARM_MPU_REGION_SIZE_128KB, WRITE | UNCACHED);
    set_region(4, (uintptr_t)frl_arena, size_code_of((size_t)frl_arena_size), WRITE | WRITE_BACK);
    set_region(5, (uintptr_t)frl_sram, ARM_MPU_REGION_SIZE_256KB, WRITE | UNCACHED); /* DMA */
    set_region(6, (uintptr_t)frl_fmc_bank, ARM_MPU_REGION_SIZE_32B, WRITE | DEVICE);
    set_region(7, TIM2_BASE, ARM_MPU_REGION_SIZE_512MB, WRITE | DEVICE);
    /* The pins have a bus of their own. Unbuffered writes keep a chip select ahead of its data. */
    set_region(8, EXTI_BASE, ARM_MPU_REGION_SIZE_1MB, WRITE | STRONGLY_ORDERED);
    _Static_assert(FRL_STACK_GUARD_SIZE == 2 << ARM_MPU_REGION_SIZE_8KB, "the size of a guard");
    for (size_t i = 0; i < FRL_STACK_COUNT; i++) {
        set_region(9 + i, frl_stack_guard(&frl_stacks[i]), ARM_MPU_REGION_SIZE_8KB,
                   NO_ACCESS | STRONGLY_ORDERED);
    }
    frl_flash_close_windows();
    ARM_MPU_Enable(MPU_CTRL_HFNMIENA_Msk);
    __DSB();
    __ISB();
}

/* Only the write of a whole word gives it a valid ECC, and the AXI SRAM's words have 64 bits. */
static void clear(void *ram, size_t size)
{
    volatile uint64_t *words = ram;
    for (size_t i = 0; i < size / sizeof *words; i++) {
        words[i] = 0;
    }
}

void frl_memory_start(void)
{
    memcpy(frl_data, frl_data_image, (size_t)frl_data_size);

    frl_clock_enable(&RCC_AHB2ENR, RCC_AHB2ENR_SRAM1EN | RCC_AHB2ENR_SRAM2EN | RCC_AHB2ENR_SRAM3EN);
    frl_fault_recall();
    if (frl_is_before_revision_v()) {
        frl_axi_sram_issuing = 1; /* reads may be corrupted if two overlap there */
    }
    clear(frl_sram, (size_t)frl_sram_size);
    clear(frl_arena, (size_t)frl_arena_size);

    protect();
    SCB_EnableICache();
    SCB_EnableDCache();
}

size_t frl_interrupt_stack_size(void)
{
    return frl_stack_size(&frl_stacks[FRL_STACK_INTERRUPTS]);
}

size_t frl_interrupt_stack_used(void)
{
    size_t used = frl_interrupt_stack_size();
    const uint32_t *word = frl_stacks[FRL_STACK_INTERRUPTS].bottom;
    for (; used > 0 && *word == 0; word++) {
        used -= sizeof *word;
    }
    return used;
}
