/* The slots' two sectors, in bank 2, for the service task. The code runs from bank 1, which has its
 * own controller, so forwarding goes on while these are erased or programmed. */
#ifndef FRL_FLASH_H
#define FRL_FLASH_H

#include "gateway/manage/storage/flash.h"

extern const frl_flash frl_slot_flash;
extern const frl_flash frl_journal_sectors;

#endif
