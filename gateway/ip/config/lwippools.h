/* lwIP's buffers, each with room for its pbuf. lwIP includes this file several times. */
/* clang-format off */
LWIP_MALLOC_MEMPOOL_START
LWIP_MALLOC_MEMPOOL(1, 96)   /* ARP */
LWIP_MALLOC_MEMPOOL(3, 632)  /* a datagram, its answer, and one that waits for ARP */
LWIP_MALLOC_MEMPOOL(1, 1560) /* a long ping, or an answer of SNMP's */
LWIP_MALLOC_MEMPOOL_END
