#include "gateway/config/config.h"

#include "gateway/config/crc32.h"
#include "gateway/config/management.h"
#include "gateway/config/peer.h"
#include "gateway/config/rule.h"
#include "protocol/frames/ethernet.h"

enum {
    VERSION = 1,
    CHECKSUM_SIZE = 4,
    PINNED_MAX = 4096,
};

const char *frl_error_text(frl_error error)
{
    static const char *const texts[] = {
        [FRL_OK] = "no error",
        [FRL_ERROR_CONFIG_DAMAGED] = "the configuration is damaged or cut off",
        [FRL_ERROR_CONFIG_NEWER] = "the configuration is from a newer release",
        [FRL_ERROR_CONFIG_INVALID] = "the configuration has a missing, repeated or invalid setting",
        [FRL_ERROR_SUITE_NOT_BUILT] = "the configuration names a suite that this build lacks",
        [FRL_ERROR_PUBLIC_KEY] = "a listed public key is not a point on P-256",
        [FRL_ERROR_PRIVATE_KEY] = "the private key is not a P-256 key",
        [FRL_ERROR_MEMORY] = "there is not enough memory for these peers and suites",
        [FRL_ERROR_BUSY] = "the running gateway is in the middle of something",
        [FRL_ERROR_LEGACY_SUITE] = "the configuration names a legacy suite, without allow_legacy",
    };
    return (size_t)error < FRL_COUNT(texts) ? texts[error] : "unknown error";
}

static frl_error take_ipv4(frl_reader *value, frl_config *config)
{
    config->ipv4.enabled = true;
    frl_take_into(value, config->ipv4.address, sizeof config->ipv4.address);
    config->ipv4.prefix_length = (uint8_t)frl_take_uint(value, 1);
    frl_take_into(value, config->ipv4.router, sizeof config->ipv4.router);
    return frl_valid_if(config->ipv4.prefix_length >= 1 && config->ipv4.prefix_length <= 30);
}

static frl_error take_peer(frl_reader *value, frl_config *config)
{
    frl_config_peer peer;
    frl_error error = frl_config_parse_peer(&peer, value);
    config->pinned_count += peer.pinned_count;
    return error ? error
                 : frl_valid_if(++config->peer_count <= FRL_PEERS_MAX &&
                                config->pinned_count <= PINNED_MAX);
}

static frl_error check_range(uint32_t number, uint32_t least, uint32_t most)
{
    return frl_valid_if(number >= least && number <= most);
}

#define TAKE_FLAG(type, name, field) \
    case type:                       \
        config->field = true;        \
        return FRL_OK;
#define TAKE_NUMBER(type, name, c_type, field, least, most, preset)         \
    case type:                                                              \
        config->field = (c_type)frl_take_uint(value, sizeof config->field); \
        return check_range(config->field, least, most);
#define PRESET(type, name, c_type, field, least, most, preset) .field = (preset),

static frl_error take_setting(frl_config *config, frl_record type, frl_reader *value)
{
    switch (type) {
        FRL_RECORDS(FRL_SKIP_ROW, TAKE_FLAG, TAKE_NUMBER)
    default:
        return FRL_ERROR_CONFIG_INVALID;
    }
}

static frl_error take_record(void *target, frl_record type, frl_reader *value)
{
    frl_config *config = target;
    switch (type) {
    case FRL_RECORD_NAME:
        return frl_records_take_name(value, config->name);
    case FRL_RECORD_ADDRESS:
        frl_take_into(value, config->address, FRL_ADDRESS_SIZE);
        return frl_valid_if(frl_address_is_station(config->address));
    case FRL_RECORD_IPV4:
        return take_ipv4(value, config);
    case FRL_RECORD_PEER:
        return take_peer(value, config);
    case FRL_RECORD_RULE: /* it may name a peer that comes later */
        frl_take_rest(value);
        return frl_valid_if(++config->rule_count <= FRL_RULES_MAX);
    case FRL_RECORD_ADMIN:
    case FRL_RECORD_DHCP:
    case FRL_RECORD_SYSLOG:
    case FRL_RECORD_NTP:
    case FRL_RECORD_SNMP: /* they depend on each other, and are read together */
        frl_take_rest(value);
        return FRL_OK;
    default:
        return take_setting(config, type, value);
    }
}

static frl_error refuse_legacy(const frl_config *config)
{
    frl_config_peer peer;
    for (frl_reader records = frl_records_of(config); frl_config_next_peer(&records, &peer);) {
        for (size_t i = 0; i < peer.suites.count; i++) {
            if (peer.suites.suite[i]->legacy) {
                return FRL_ERROR_LEGACY_SUITE;
            }
        }
    }
    return FRL_OK;
}

/* A plant link can follow only one peer. On a ring, stations have no side to be tied to. */
static bool suits_its_place(const frl_config *config)
{
    return (config->peer_count <= 1 || !(config->follow_peer || config->ring)) &&
           !(config->ring && (config->monitor || config->pinned_count > 0));
}

frl_error frl_config_parse(frl_config *config, const uint8_t *bytes, size_t size)
{
    static const frl_list_form form = {
        .required = {FRL_RECORD_NAME, FRL_RECORD_ADDRESS, FRL_RECORD_REKEY, FRL_RECORD_MAX_DELAY,
                     FRL_RECORD_MTU},
        .repeated = {FRL_RECORD_PEER, FRL_RECORD_RULE, FRL_RECORD_ADMIN},
        .take = take_record,
    };
    *config = (frl_config){FRL_RECORDS(FRL_SKIP_ROW, FRL_SKIP_ROW, PRESET)};
    frl_reader reader = frl_read(bytes, size);
    const uint8_t *magic = frl_take(&reader, 4);
    uint32_t version = frl_take_uint(&reader, 2);
    if (reader.failed || memcmp(magic, "FRLC", 4) != 0 || version == 0) {
        return FRL_ERROR_CONFIG_DAMAGED;
    }
    if (version > VERSION) {
        return FRL_ERROR_CONFIG_NEWER;
    }
    if (frl_take_uint(&reader, 4) != size || reader.left < CHECKSUM_SIZE) {
        return FRL_ERROR_CONFIG_DAMAGED;
    }
    config->records_size = reader.left - CHECKSUM_SIZE;
    config->records = frl_take(&reader, config->records_size);
    if (frl_take_uint(&reader, CHECKSUM_SIZE) != frl_crc32(0, bytes, size - CHECKSUM_SIZE)) {
        return FRL_ERROR_CONFIG_DAMAGED;
    }
    frl_reader records = frl_records_of(config);
    frl_error error = frl_records_parse(&records, &form, config);
    error =
        error ? error : frl_valid_if(frl_config_peers_distinct(config) && suits_its_place(config));
    error = error || config->allow_legacy ? error : refuse_legacy(config);
    error = error ? error : frl_config_check_management(config);
    return error ? error : frl_config_check_rules(config);
}
