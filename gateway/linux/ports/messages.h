/* What the daemon's two processes tell each other, one structure to a datagram. */
#ifndef FRL_LINUX_MESSAGES_H
#define FRL_LINUX_MESSAGES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PORTS = 2 /* arrays of this size are indexed by frl_port */
};

typedef struct {
    _Alignas(8) uint32_t mbit; /* 0: the driver does not say */
    uint16_t mtu;
    bool running;
    bool half_duplex;
} port_link;

/* From the port monitor, at the start and on every change. The end of the stream means: stop. */
typedef struct {
    port_link links[PORTS];
} link_message;

/* From the forwarder, once it has a configuration and on every change. While it has a patience, it
 * repeats this several times within that. */
typedef struct {
    uint32_t patience_ms; /* see frl_plant_hold; 0 for none */
    uint32_t hold_plant_link;
} hold_message;

#endif
