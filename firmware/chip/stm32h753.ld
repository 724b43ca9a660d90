/* Every output section is .KIND.COMPONENT, so that the ELF alone tells what takes flash and RAM.
 *
 * The board's flash map gives the region IMAGE.
 *
 * Stacks and variables are in the DTCM, which has no wait states. The Ethernet DMA cannot reach it,
 * and the arena is too large for it. The components `dma` and `frames` hold only frames.
 */
ENTRY(frl_reset_handler)

MEMORY
{
    DTCM (rw)    : ORIGIN = 0x20000000, LENGTH = 128K
    AXISRAM (rw) : ORIGIN = 0x24000000, LENGTH = 512K
    SRAM1 (rw)   : ORIGIN = 0x30000000, LENGTH = 288K /* with SRAM2 and SRAM3 */
}

frl_code = ORIGIN(IMAGE);
frl_code_sectors = 0x3F; /* of bank 1, a bit for each */

frl_dtcm = ORIGIN(DTCM);
frl_dtcm_end = ORIGIN(DTCM) + LENGTH(DTCM);
frl_sram = ORIGIN(SRAM1);
frl_sram_size = LENGTH(SRAM1);
frl_arena_size = LENGTH(AXISRAM);
frl_fmc_bank = 0x60000000;
frl_axi_sram_issuing = 0x51008108; /* AXI_TARG7_FN_MOD, which stm32-metapac lacks */
frl_stack_guard_size = 8K;

/* The build links twice. It measures the first image, and sets these for the second. */
PROVIDE(frl_interrupts_stack_size = 8);
PROVIDE(frl_idle_stack_size = 8);
PROVIDE(frl_service_stack_size = 8);
PROVIDE(frl_console_stack_size = 8);
PROVIDE(frl_forwarding_stack_size = 8);

SECTIONS
{
    .text.firmware : {
        KEEP(*(.vectors)) KEEP(*(.interrupt_vectors))
        . = 0x2A0; KEEP(*(.rodata.frl_own_description))
        KEEP(*(.rodata.frl_capacity)) */objects/firmware/*(.text* .rodata*)
    } > IMAGE
    .text.gateway : { */objects/gateway/*(.text* .rodata*) } > IMAGE
    .text.protocol : { */objects/protocol/*(.text* .rodata*) } > IMAGE
    .text.libtomcrypt : { */objects/libtomcrypt/*(.text* .rodata*) } > IMAGE
    .text.libtommath : { */objects/libtommath/*(.text* .rodata*) } > IMAGE
    .text.freertos : { */objects/freertos/*(.text* .rodata*) } > IMAGE
    .text.lwip : { */objects/lwip/*(.text* .rodata*) } > IMAGE
    .text.libc : { *(.text* .rodata*) . = ALIGN(8); } > IMAGE

    .bss.heap (NOLOAD) : { *(.bss.frl.heap) } > DTCM
    .bss.frames (NOLOAD) : { *(.bss.frl.frames .bss.memp_memory_POOL_*) */inbox.o(.bss.ring) } > DTCM
    .bss.dma (NOLOAD) : { *(.bss.frl.dma) } > SRAM1
    .bss.fault (NOLOAD) : { *(.bss.frl.fault) } > SRAM1
    .bss.arena (NOLOAD) : { frl_arena = .; KEEP(*(.bss.frl.arena)) } > AXISRAM /* and on, if need be */
    .bss.firmware (NOLOAD) : { */objects/firmware/*(.bss*) } > DTCM
    .bss.gateway (NOLOAD) : { */objects/gateway/*(.bss*) } > DTCM
    .bss.lwip (NOLOAD) : { */objects/lwip/*(.bss*) } > DTCM
    .bss.freertos (NOLOAD) : { */objects/freertos/*(.bss*) } > DTCM
    .bss.libtomcrypt (NOLOAD) : { */objects/libtomcrypt/*(.bss*) } > DTCM
    .bss.libc (NOLOAD) : { *(.bss* COMMON) } > DTCM

    /* The few initialised variables of all components. */
    .data.firmware : ALIGN(8) { *(.data*) } > DTCM AT > IMAGE
    frl_data = ADDR(.data.firmware);
    frl_data_image = LOADADDR(.data.firmware);
    frl_data_size = SIZEOF(.data.firmware);

    /* Each stack lies above a gap, which is its guard. */
    .interrupts.stacks ALIGN(frl_stack_guard_size) + frl_stack_guard_size (NOLOAD) : {
        frl_interrupt_stack = .; . += frl_interrupts_stack_size; frl_interrupt_stack_top = .;
    } > DTCM
    .idle.stacks ALIGN(frl_stack_guard_size) + frl_stack_guard_size (NOLOAD) : {
        frl_idle_stack = .; . += frl_idle_stack_size; frl_idle_stack_top = .;
    } > DTCM
    .service.stacks ALIGN(frl_stack_guard_size) + frl_stack_guard_size (NOLOAD) : {
        frl_service_stack = .; . += frl_service_stack_size; frl_service_stack_top = .;
    } > DTCM
    .console.stacks ALIGN(frl_stack_guard_size) + frl_stack_guard_size (NOLOAD) : {
        frl_console_stack = .; . += frl_console_stack_size; frl_console_stack_top = .;
    } > DTCM
    .forwarding.stacks ALIGN(frl_stack_guard_size) + frl_stack_guard_size (NOLOAD) : {
        frl_forwarding_stack = .; . += frl_forwarding_stack_size; frl_forwarding_stack_top = .;
    } > DTCM

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

ASSERT(frl_interrupt_vectors == ORIGIN(IMAGE) + 16 * 4, "the board's vectors must follow the processor's")
ASSERT(frl_own_description == ORIGIN(IMAGE) + 0x2A0, "a board looks for the description there")
ASSERT(ADDR(.bss.fault) + SIZEOF(.bss.fault) <= ORIGIN(SRAM1) + 256K, "the MPU opens only SRAM1 and SRAM2")
