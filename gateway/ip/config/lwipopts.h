/* lwIP as the board and the Linux daemon both run it: on the manager's thread alone, with ARP,
 * ping, UDP, DHCP and SNTP clients and an SNMP agent. */
#ifndef LWIPOPTS_H
#define LWIPOPTS_H

#define NO_SYS 1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_TCP 0
#define LWIP_NETCONN 0
#define LWIP_SOCKET 0
#define LWIP_STATS 0
#define LWIP_SINGLE_NETIF 1
#define LWIP_NETIF_HOSTNAME 1
#define IP_REASSEMBLY 0
#define IP_FRAG 0
#define ARP_TABLE_SIZE 8

/* The inbox lets in only our own VLAN. */
#define ETHARP_SUPPORT_VLAN 1
#define LWIP_HOOK_VLAN_SET(interface, frame, source, destination, type) frl_ip_vlan()

#define LWIP_DHCP 1
#define LWIP_DHCP_DOES_ACD_CHECK 0
#define LWIP_ACD 0

#define LWIP_SNMP 1
#define SNMP_LWIP_MIB2 0
#define SNMP_MAX_COMMUNITY_STR_LEN 32
#define SNMP_MAX_OBJ_ID_LEN 32
#define SNMP_LWIP_GETBULK_MAX_REPETITIONS 16

/* An answer must come from the server, and echo the request's time stamp, which is a random one. */
#define SNTP_CHECK_RESPONSE 2
#define SNTP_GET_SYSTEM_TIME(seconds, microseconds) \
    ((seconds) = frl_ip_random(), (microseconds) = frl_ip_random() % 1000000)
#define SNTP_SET_SYSTEM_TIME_US(seconds, microseconds) frl_ip_set_time(seconds, microseconds)
#define SNTP_STARTUP_DELAY 0
#define SNTP_RECV_TIMEOUT 3000
#define SNTP_RETRY_TIMEOUT 15000
#define SNTP_MONITOR_SERVER_REACHABILITY 0
#define MEMP_NUM_SYS_TIMEOUT (LWIP_NUM_SYS_TIMEOUT_INTERNAL + 2)

/* Every buffer is in one piece, from lwippools.h. With lwIP's heap, a datagram that just fills it
 * would fail an assertion in mem_trim(), and so let anyone restart the gateway. */
#define MEM_ALIGNMENT __SIZEOF_POINTER__
#define MEM_USE_POOLS 1
#define MEM_USE_POOLS_TRY_BIGGER_POOL 1
#define MEMP_USE_CUSTOM_POOLS 1
#define MEMP_NUM_PBUF 0
#define PBUF_POOL_SIZE 0
#define MEMP_NUM_UDP_PCB 4

#endif
