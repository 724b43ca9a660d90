/* From reset to forwarding, on the service task. Any failure leaves the ports off. */
#ifndef FRL_BOOT_H
#define FRL_BOOT_H

#include "gateway/manage/manager.h"

typedef enum {
    FRL_BOOT_FAILED,
    FRL_BOOT_UNCLAIMED, /* no slot is of any use, so the serial port may bring a configuration */
    FRL_BOOT_RUNNING,
} frl_boot_result;

frl_boot_result frl_boot(frl_manager *manager);

#endif
