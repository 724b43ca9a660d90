#include "gateway/config/management.h"

static bool used_up(const frl_reader *value)
{
    return !value->failed && value->left == 0;
}

static bool parse_admin(frl_reader *value, frl_config_admin *admin)
{
    const uint32_t role = frl_take_uint(value, 1);
    admin->role = role == FRL_ROLE_ADMIN ? FRL_ROLE_ADMIN : FRL_ROLE_READ_ONLY;
    frl_take_into(value, admin->public_key, FRL_PUBLIC_KEY_SIZE);
    return role == (uint32_t)admin->role && frl_records_take_name(value, admin->name) == FRL_OK;
}

bool frl_config_next_admin(frl_reader *records, frl_config_admin *admin)
{
    frl_reader value;
    return frl_records_find(records, FRL_RECORD_ADMIN, &value) && parse_admin(&value, admin);
}

static bool find(const frl_config *config, frl_record type, frl_reader *value)
{
    frl_reader records = frl_records_of(config);
    return frl_records_find(&records, type, value);
}

static bool parse_services(const frl_config *config, frl_config_services *services)
{
    *services = (frl_config_services){0};
    frl_reader value;
    services->dhcp = find(config, FRL_RECORD_DHCP, &value);
    if (services->dhcp && (config->ipv4.enabled || !used_up(&value))) {
        return false;
    }
    const bool has_address = services->dhcp || config->ipv4.enabled;
    if (find(config, FRL_RECORD_SYSLOG, &value)) {
        frl_take_into(&value, services->syslog_address, sizeof services->syslog_address);
        services->syslog_port = (uint16_t)frl_take_uint(&value, 2);
        if (!has_address || !used_up(&value) || services->syslog_port == 0) {
            return false;
        }
    }
    if (find(config, FRL_RECORD_NTP, &value)) {
        frl_take_into(&value, services->ntp_address, sizeof services->ntp_address);
        if (!has_address || !used_up(&value)) {
            return false;
        }
    }
    return !find(config, FRL_RECORD_SNMP, &value) ||
           (has_address && frl_records_take_name(&value, services->snmp_community) == FRL_OK);
}

frl_config_services frl_config_services_of(const frl_config *config)
{
    frl_config_services services;
    (void)parse_services(config, &services);
    return services;
}

static bool recurs(frl_reader rest, const frl_config_admin *admin)
{
    frl_config_admin later;
    while (frl_config_next_admin(&rest, &later)) {
        if (strcmp(admin->name, later.name) == 0 ||
            memcmp(admin->public_key, later.public_key, FRL_PUBLIC_KEY_SIZE) == 0) {
            return true;
        }
    }
    return false;
}

frl_error frl_config_check_management(const frl_config *config)
{
    frl_reader records = frl_records_of(config);
    frl_reader value;
    for (size_t count = 1; frl_records_find(&records, FRL_RECORD_ADMIN, &value); count++) {
        frl_config_admin admin;
        if (count > FRL_ADMINS_MAX || !parse_admin(&value, &admin) || recurs(records, &admin)) {
            return FRL_ERROR_CONFIG_INVALID;
        }
    }
    frl_config_services services;
    return frl_valid_if(parse_services(config, &services));
}
