/* The network port: the chip's own MAC, promiscuous and without offloads. */
#ifndef FRL_ETHERNET_DRIVER_H
#define FRL_ETHERNET_DRIVER_H

#include "firmware/drivers/port.h"

extern const frl_port_driver frl_network_port;

void frl_ethernet_interrupt(void);

#endif
