/* What lwIP needs to know of the compiler and the platform. */
#ifndef LWIP_ARCH_CC_H
#define LWIP_ARCH_CC_H

#include <stdint.h>

/* The program that links lwIP provides the first, and gateway/ip the others. */
_Noreturn void frl_ip_assertion_failed(void);
uint32_t frl_ip_random(void);
int32_t frl_ip_vlan(void); /* the ID to send in, or -1 for no tag */
void frl_ip_set_time(uint32_t seconds, uint32_t microseconds);

#define LWIP_NO_CTYPE_H 1
#define LWIP_DONT_PROVIDE_BYTEORDER_FUNCTIONS 1
#define LWIP_RAND() frl_ip_random()
#define LWIP_PLATFORM_DIAG(message)
#define LWIP_PLATFORM_ASSERT(message) frl_ip_assertion_failed()
/* A refused argument is an error to return, not a reason to stop the line. */
#define LWIP_ERROR(message, condition, handler) \
    do {                                        \
        if (!(condition)) {                     \
            handler;                            \
        }                                       \
    } while (0)

#endif
