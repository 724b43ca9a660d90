#include "firmware/chip/flash_access.h"

#include "firmware/chip/mpu.h"

/* From the linker script: a bit for each sector of bank 1 from which this program runs. The value
 * is the address of the symbol. */
extern const uint8_t frl_code_sectors[];

enum {
    FIRST_WINDOW = FRL_MPU_REGIONS - 2 /* the last regions overrule all others */
};

void frl_flash_set_window(size_t bank, frl_bank_access access)
{
    static const uint32_t attributes[] = {
        [FRL_BANK_CLOSED] = NO_ACCESS | STRONGLY_ORDERED,
        [FRL_BANK_STRICT] = WRITE | STRONGLY_ORDERED,
        [FRL_BANK_READABLE] = READ | WRITE_THROUGH,
    };
    /* A region has eight parts that can each be left out, and a bank has eight sectors. */
    const uint32_t left_out = bank == 0 ? (uintptr_t)frl_code_sectors : 0;
    __DSB();
    set_region(FIRST_WINDOW + bank, (uintptr_t)frl_bank_1 + bank * FRL_BANK_SIZE,
               size_code_of(FRL_BANK_SIZE), attributes[access] | left_out << MPU_RASR_SRD_Pos);
    __DSB();
    __ISB();
}

void frl_flash_close_windows(void)
{
    frl_flash_set_window(0, FRL_BANK_CLOSED);
    frl_flash_set_window(1, FRL_BANK_CLOSED);
}
