/* The loader, in the first sector. The board's flash map gives the regions. */
ENTRY(frl_reset_handler)

MEMORY
{
    DTCM (rw) : ORIGIN = 0x20000000, LENGTH = 16K /* which is zeroed first; the stack needs 3K */
}

frl_dtcm = ORIGIN(DTCM);
frl_dtcm_end = ORIGIN(DTCM) + LENGTH(DTCM);
frl_code_sectors = 0x01;

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text* .rodata*) } > LOADER
    .data : { *(.data*) } > DTCM
    .bss (NOLOAD) : { *(.bss* COMMON) } > DTCM
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

ASSERT(SIZEOF(.data) == 0, "the loader initialises no variable")
ASSERT(SIZEOF(.text) <= 32K, "the loader must stay small enough to read")
