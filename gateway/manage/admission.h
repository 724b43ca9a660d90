/* The handshake that opens an administrator's session. */
#ifndef FRL_ADMISSION_H
#define FRL_ADMISSION_H

#include "gateway/manage/sessions.h"

/* Returns what to count it as: FRL_COUNTER_REQUESTS if it was answered. */
frl_counter frl_admission_receive(frl_manager *manager, frl_admin *admin,
                                  const frl_ethernet *datagram, frl_writer *answer);

#endif
