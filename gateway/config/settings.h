/* Every type of record in the binary configuration. docs/protocol.md says what each means.
 *
 * To add a setting of the gateway, append a FLAG or a NUMBER with the next number. That row gives
 * it a field in frl_config, and config.c reads and checks it. The engine has it in
 * `gateway->config`.
 *
 *     FLAG(type, NAME, field)        an empty record, which makes the field true
 *     NUMBER(type, NAME, C type, field, least, most, value without the record)
 *                                    big-endian, as wide as the C type: at most 4 bytes
 *     RECORD(type, NAME)             any other, which has code of its own
 */
#ifndef FRL_SETTINGS_H
#define FRL_SETTINGS_H

#include "protocol/base.h"

#define FRL_RECORDS(RECORD, FLAG, NUMBER)                                                       \
    RECORD(1, NAME)                                                                             \
    RECORD(2, ADDRESS)                                                                          \
    NUMBER(3, REKEY, uint32_t, rekey_seconds, 1, UINT32_MAX, 0)                                 \
    NUMBER(4, MAX_DELAY, uint32_t, max_delay_ms, FRL_MAX_DELAY_MS_MIN, FRL_MAX_DELAY_MS_MAX, 0) \
    NUMBER(5, MTU, uint16_t, mtu, FRL_MTU_MIN, FRL_MTU_MAX, 0)                                  \
    RECORD(6, IPV4)                                                                             \
    RECORD(7, PEER)                                                                             \
    RECORD(8, PUBLIC_KEY)                                                                       \
    RECORD(9, PSK)                                                                              \
    RECORD(10, SUITE)                                                                           \
    FLAG(11, MONITOR, monitor)                                                                  \
    RECORD(12, STATION)                                                                         \
    NUMBER(13, STATION_AGE, uint32_t, station_age_seconds, 1, 1000000, 300)                     \
    RECORD(14, LLDP_NEIGHBOUR)                                                                  \
    FLAG(15, FOLLOW_LINK, follow_link)                                                          \
    RECORD(16, RULE)                                                                            \
    RECORD(17, ACTION)                                                                          \
    RECORD(18, DIRECTION)                                                                       \
    RECORD(19, RULE_PEER)                                                                       \
    RECORD(20, ETHERTYPE)                                                                       \
    RECORD(21, CLASSES)                                                                         \
    RECORD(22, RULE_ADDRESS)                                                                    \
    RECORD(23, IP_PROTOCOL)                                                                     \
    RECORD(24, PORTS)                                                                           \
    FLAG(25, ALLOW_LEGACY, allow_legacy)                                                        \
    RECORD(26, NEXT_PUBLIC_KEY)                                                                 \
    RECORD(27, ADMIN)                                                                           \
    RECORD(28, DHCP)                                                                            \
    RECORD(29, SYSLOG)                                                                          \
    RECORD(30, SNMP)                                                                            \
    NUMBER(31, VLAN, uint16_t, vlan, 1, 4095 /* untagged */, 0)                                 \
    FLAG(32, FOLLOW_PEER, follow_peer)                                                          \
    FLAG(33, RING, ring)                                                                        \
    RECORD(34, INDEXES)                                                                         \
    RECORD(35, CLOSED)                                                                          \
    RECORD(36, NTP)

/* For the kinds of row that a use of FRL_RECORDS has nothing to do for. */
#define FRL_SKIP_ROW(...)

#endif
