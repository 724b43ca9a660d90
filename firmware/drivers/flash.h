/* The areas of the flash map. Only one task may use them. */
#ifndef FRL_DRIVERS_FLASH_H
#define FRL_DRIVERS_FLASH_H

#include "gateway/manage/firmware/boot_state.h"

extern const frl_flash frl_slot_flash;
extern const frl_flash frl_journal_sectors;
extern const frl_boot_flash frl_boot_areas;

#endif
