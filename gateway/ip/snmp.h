/* The objects of host-tools/snmp/FERRULE-MIB.txt, and SNMPv2-MIB's system group, in lwIP's agent.
 */
#ifndef FRL_IP_SNMP_H
#define FRL_IP_SNMP_H

#include "gateway/manage/manager.h"

/* The inbox keeps requests away unless the configuration has a community. */
void frl_snmp_start(frl_manager *manager);

#endif
