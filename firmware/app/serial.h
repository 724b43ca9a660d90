/* Requests on the console's serial port, by which `ferrule enroll` claims a board. A request is a
 * line of `>` and hexadecimal digits, and its reply one of `<`. Both end in a CRC-32. */
#ifndef FRL_SERIAL_H
#define FRL_SERIAL_H

#include "gateway/manage/manager.h"

/* For the interrupt handler. */
void frl_serial_take(uint8_t byte);

/* For the service task. False if no request was waiting. */
bool frl_serial_serve(frl_manager *manager);

#endif
