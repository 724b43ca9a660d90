/* From reset to the firmware. It runs on the reset clock, with no interrupt and no data cache, and
 * sets up no pin. It leaves the cause of the reset, and the record of a fault, to the firmware. */
#include "firmware/chip/fault.h"
#include "firmware/chip/flash_access.h"
#include "firmware/chip/mpu.h"
#include "firmware/chip/reset.h"
#include "firmware/chip/watchdog.h"
#include "firmware/drivers/flash.h"
#include "firmware/loader/loader.h"

extern uint32_t frl_dtcm_end[];

void frl_reset_handler(void);

void frl_fault_handler(void)
{
    NVIC_SystemReset();
}

void frl_fatal(const char *format, ...)
{
    (void)format;
    NVIC_SystemReset();
}

/* No other exception is enabled, so any fault is a hard one. */
__attribute__((used, section(".vectors"))) static const struct {
    uint32_t *stack_top;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {frl_dtcm_end, frl_reset_handler, frl_fault_handler, frl_fault_handler};

/* With the watchdog running, so that even an image that hangs at once is reverted. */
static _Noreturn void start_firmware(const uint32_t *its_vectors)
{
    ARM_MPU_Disable();
    for (uint32_t region = 0; region < FRL_MPU_REGIONS; region++) {
        ARM_MPU_ClrRegion(region);
    }
    SCB_DisableICache();
    frl_watchdog_start();
    SCB->VTOR = (uintptr_t)its_vectors;
    __DSB();
    __asm__ volatile("msr msp, %0\n"
                     "bx %1"
                     :
                     : "r"(its_vectors[0]), "r"(its_vectors[1]));
    __builtin_unreachable();
}

__attribute__((used)) static void start(void)
{
    frl_flash_close_windows();
    ARM_MPU_Enable(MPU_CTRL_HFNMIENA_Msk | MPU_CTRL_PRIVDEFENA_Msk);
    SCB_EnableICache();
    if (frl_loader_prepare(&frl_boot_areas)) {
        start_firmware((const void *)&frl_boot_areas.running.sectors[0][FRL_IMAGE_HEADER_SIZE]);
    }
    for (;;) {
        __WFI();
    }
}

__attribute__((naked)) void frl_reset_handler(void)
{
    FRL_RESET(frl_dtcm, frl_dtcm_end, start);
}
