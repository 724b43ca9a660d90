/* Every output section is .KIND.COMPONENT, so that the ELF alone tells what takes flash and RAM.
 *
 * Stacks and variables are in the DTCM, which has no wait states. The Ethernet DMA cannot reach it,
 * and the arena is too large for it. AXI SRAM is unused, so revision Y's erratum there does not apply.
 */
ENTRY(frl_reset_handler)

MEMORY
{
    BANK_1 (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    BANK_2 (r)  : ORIGIN = 0x08100000, LENGTH = 1024K
    DTCM (rw)   : ORIGIN = 0x20000000, LENGTH = 128K
    SRAM1 (rw)  : ORIGIN = 0x30000000, LENGTH = 64K
    SRAM1_2 (rw) : ORIGIN = 0x30010000, LENGTH = 192K /* the rest of SRAM1, and SRAM2 */
}

frl_bank1 = ORIGIN(BANK_1);
frl_slots_flash = ORIGIN(BANK_2) + LENGTH(BANK_2) - 2 * 128K;
frl_dtcm = ORIGIN(DTCM);
frl_dtcm_end = ORIGIN(DTCM) + LENGTH(DTCM);
frl_sram = ORIGIN(SRAM1);
frl_sram_size = LENGTH(SRAM1) + LENGTH(SRAM1_2);
frl_stack_guard_size = 8K;

/* The build links twice. It measures the first image, and sets these for the second. */
PROVIDE(frl_interrupts_stack_size = 8);
PROVIDE(frl_idle_stack_size = 8);
PROVIDE(frl_service_stack_size = 8);
PROVIDE(frl_console_stack_size = 8);
PROVIDE(frl_forwarding_stack_size = 8);

SECTIONS
{
    .text.firmware : { KEEP(*(.vectors)) KEEP(*(.rodata.frl_capacity)) */objects/firmware/*(.text* .rodata*) } > BANK_1
    .text.gateway : { */objects/gateway/*(.text* .rodata*) } > BANK_1
    .text.protocol : { */objects/protocol/*(.text* .rodata*) } > BANK_1
    .text.libtomcrypt : { */objects/libtomcrypt/*(.text* .rodata*) } > BANK_1
    .text.libtommath : { */objects/libtommath/*(.text* .rodata*) } > BANK_1
    .text.freertos : { */objects/freertos/*(.text* .rodata*) } > BANK_1
    .text.lwip : { */objects/lwip/*(.text* .rodata*) } > BANK_1
    .text.libc : { *(.text* .rodata*) . = ALIGN(8); } > BANK_1

    .bss.heap (NOLOAD) : { *(.bss.frl.heap) } > DTCM
    .bss.dma (NOLOAD) : { *(.bss.frl.dma) } > SRAM1
    .bss.fault (NOLOAD) : { *(.bss.frl.fault) } > SRAM1
    .bss.arena (NOLOAD) : { frl_arena = .; KEEP(*(.bss.frl.arena)) } > SRAM1_2 /* and on, if need be */
    .bss.firmware (NOLOAD) : { */objects/firmware/*(.bss*) } > DTCM
    .bss.gateway (NOLOAD) : { */objects/gateway/*(.bss*) } > DTCM
    .bss.lwip (NOLOAD) : { */objects/lwip/*(.bss*) } > DTCM
    .bss.freertos (NOLOAD) : { */objects/freertos/*(.bss*) } > DTCM
    .bss.libtomcrypt (NOLOAD) : { */objects/libtomcrypt/*(.bss*) } > DTCM
    .bss.libc (NOLOAD) : { *(.bss* COMMON) } > DTCM

    /* The few initialised variables of all components. */
    .data.firmware : ALIGN(8) { *(.data*) } > DTCM AT > BANK_1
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
