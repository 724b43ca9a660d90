/* The frames from the network port that are for the gateway's own IP, on their way from the
 * forwarding thread to the manager's. Neither waits for the other. */
#ifndef FRL_IP_INBOX_H
#define FRL_IP_INBOX_H

#include "protocol/cursor.h"

/* For the forwarding thread: whether it is an ARP, ping or datagram that we answer, in our VLAN
 * or in none. */
bool frl_inbox_wants(const uint8_t *frame, size_t size);

/* For the forwarding thread: queues the frame. False if there is no room. */
FRL_MUST_CHECK bool frl_inbox_put(const uint8_t *frame, size_t size);

/* The rest is for the manager's thread. At first nothing is wanted. */
void frl_inbox_listen(const uint8_t address[FRL_ADDRESS_SIZE], uint16_t vlan, const uint8_t ipv4[4],
                      bool dhcp, bool snmp, const uint8_t ntp_server[4]);

/* The size of the oldest frame, or 0. */
size_t frl_inbox_peek(void);

/* Removes that frame, and copies it unless `frame` is NULL. */
void frl_inbox_take(uint8_t *frame);

#endif
