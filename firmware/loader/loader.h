/* The loader's decision, which touches no hardware but through the flash that it is given. */
#ifndef FRL_LOADER_H
#define FRL_LOADER_H

#include "gateway/manage/firmware/boot_state.h"

/* Installs or reverts an update if that is due. True if the running area then holds an image whose
 * hash and signature have just been checked, and which is to be started. */
FRL_MUST_CHECK bool frl_loader_prepare(const frl_boot_flash *flash);

#endif
