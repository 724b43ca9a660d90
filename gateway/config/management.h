/* What a binary configuration says about management: administrators, DHCP, syslog, SNMP and NTP. */
#ifndef FRL_CONFIG_MANAGEMENT_H
#define FRL_CONFIG_MANAGEMENT_H

#include "gateway/config/records.h"

enum {
    FRL_ADMINS_MAX = 8
};

typedef enum {
    FRL_ROLE_READ_ONLY = 1,
    FRL_ROLE_ADMIN,
} frl_admin_role;

typedef struct {
    frl_admin_role role;
    uint8_t public_key[FRL_PUBLIC_KEY_SIZE];
    char name[FRL_NAME_MAX + 1];
} frl_config_admin;

typedef struct {
    bool dhcp;
    uint8_t ntp_address[4]; /* zeros: none */
    uint8_t syslog_address[4];
    uint16_t syslog_port;                  /* 0: no syslog */
    char snmp_community[FRL_NAME_MAX + 1]; /* empty: no SNMP */
} frl_config_services;

FRL_MUST_CHECK frl_error frl_config_check_management(const frl_config *config);

/* These are for a configuration that has been parsed. */
bool frl_config_next_admin(frl_reader *records, frl_config_admin *admin);
frl_config_services frl_config_services_of(const frl_config *config);

#endif
