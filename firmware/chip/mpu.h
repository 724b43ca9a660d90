/* Regions of the MPU. */
#ifndef FRL_MPU_H
#define FRL_MPU_H

#include "firmware/chip/cpu.h"

enum {
    FRL_MPU_REGIONS = 16
};

/* Memory types as TEX, C and B (ARMv7-M, B3.5.9). */
#define STRONGLY_ORDERED 0U
#define DEVICE MPU_RASR_B_Msk
#define WRITE_THROUGH MPU_RASR_C_Msk
#define UNCACHED (1U << MPU_RASR_TEX_Pos)
#define WRITE_BACK (UNCACHED | MPU_RASR_C_Msk | MPU_RASR_B_Msk)

#define NO_ACCESS MPU_RASR_XN_Msk
#define EXECUTE (ARM_MPU_AP_RO << MPU_RASR_AP_Pos)
#define READ (EXECUTE | MPU_RASR_XN_Msk)
#define WRITE ((ARM_MPU_AP_FULL << MPU_RASR_AP_Pos) | MPU_RASR_XN_Msk)

/* The size must be a power of two. */
static inline uint32_t size_code_of(size_t size)
{
    return (uint32_t)__builtin_ctz(size) - 1;
}

static inline void set_region(uint32_t number, uintptr_t base, uint32_t size_code,
                              uint32_t attributes)
{
    ARM_MPU_SetRegion(ARM_MPU_RBAR(number, base),
                      attributes | (size_code << MPU_RASR_SIZE_Pos) | MPU_RASR_ENABLE_Msk);
}

#endif
