/* A binary configuration: as it is, or as records under a right size and checksum. What is accepted
 * must make a gateway in exactly the memory that it asks for. */
#include <stdlib.h>

#include "protocol/algorithms/curves/p256.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/samples.h"
#include "tests/support/c/builder.h"

static const uint8_t private_key[FRL_PRIVATE_KEY_SIZE] = {1};

static bool no_random(void *context, uint8_t *out, size_t size)
{
    (void)context;
    memset(out, 0, size);
    return false;
}

static void require_name(const char *name)
{
    REQUIRE(name[0] != '\0' && strlen(name) <= FRL_NAME_MAX && !strpbrk(name, " \n\r\x1b"));
}

static void inspect(const frl_gateway *gateway, const frl_config *config)
{
    size_t peers = 0;
    size_t rules = 0;
    size_t stations = 0;
    for (frl_peer_status peer; frl_gateway_peer(gateway, peers, 0, &peer); peers++) {
        require_name(peer.name);
        REQUIRE(!peer.secured);
    }
    for (frl_rule_status rule; frl_gateway_rule(gateway, rules, &rule); rules++) {
        require_name(rule.name);
        require_name(rule.action);
    }
    frl_station_status station;
    for (size_t cursor = 0; frl_gateway_next_station(gateway, &cursor, 0, &station); stations++) {
        REQUIRE(station.pinned && station.peer);
    }
    REQUIRE(peers == config->peer_count && rules == config->rule_count &&
            stations == config->pinned_count);
}

static void load(const uint8_t *bytes, size_t size)
{
    static const frl_platform platform = {.random = no_random,
                                          .urgent_queue_size = 4096,
                                          .bulk_queue_size = 4096,
                                          .reassemblies = 1,
                                          .stations = 4};
    frl_config config;
    if (frl_config_parse(&config, bytes, size) != FRL_OK) {
        return;
    }
    require_name(config.name);
    REQUIRE(config.mtu >= FRL_MTU_MIN && config.mtu <= FRL_MTU_MAX && config.rekey_seconds > 0);
    const size_t memory_size = frl_gateway_size(&config, &platform);
    void *memory = malloc(memory_size);
    frl_gateway *gateway = NULL;
    const frl_error error =
        frl_gateway_init(&gateway, memory, memory_size, &config, private_key, &platform);
    if (error) {
        REQUIRE(error == FRL_ERROR_PUBLIC_KEY || error == FRL_ERROR_CONFIG_INVALID);
    } else {
        inspect(gateway, &config);
    }
    free(memory);
}

void fuzz_one(frl_reader *input)
{
    const bool wrap = frl_take_uint(input, 1) != 0;
    const frl_span rest = frl_take_rest(input);
    if (!wrap || rest.size == 0) {
        load(rest.data, rest.size);
        return;
    }
    size_t size = 0;
    uint8_t *records = memcpy(malloc(rest.size), rest.data, rest.size);
    uint8_t *bytes = wrap_config(&(frl_writer){records, rest.size, rest.size, false}, &size);
    load(bytes, size);
    free(bytes);
    free(records);
}

static void put_peer(frl_writer *out, uint8_t number)
{
    const char name[] = {'n', 'o', 'd', 'e', (char)('0' + number), '\0'};
    const uint8_t address[FRL_ADDRESS_SIZE] = {2, 0, 0, 0, 0, number};
    const uint8_t key[FRL_PRIVATE_KEY_SIZE] = {(uint8_t)(1 + number)};
    uint8_t public_key[FRL_PUBLIC_KEY_SIZE];
    REQUIRE(frl_p256_public_key(key, public_key));
    settings peer;
    put_text_record(rewrite(&peer), FRL_RECORD_NAME, name);
    put_record(&peer.out, FRL_RECORD_ADDRESS, address, sizeof address);
    put_record(&peer.out, FRL_RECORD_PUBLIC_KEY, public_key, sizeof public_key);
    put_text_record(&peer.out, FRL_RECORD_SUITE, "aes128-gcm");
    if (number == 2) {
        put_text_record(&peer.out, FRL_RECORD_SUITE, "xxtea+umac96");
        put_record(&peer.out, FRL_RECORD_PSK, key, sizeof key);
        put_text_record(&peer.out, FRL_RECORD_MONITOR, "");
        put_text_record(&peer.out, FRL_RECORD_LLDP_NEIGHBOUR, "");
        REQUIRE(frl_p256_public_key((const uint8_t[FRL_PRIVATE_KEY_SIZE]){9}, public_key));
        put_record(&peer.out, FRL_RECORD_NEXT_PUBLIC_KEY, public_key, sizeof public_key);
        pin_station(&peer.out, 2);
        pin_station(&peer.out, 3);
    }
    put_record(out, FRL_RECORD_PEER, peer.buffer, peer.out.used);
}

static void put_settings(frl_writer *out, size_t variant)
{
    put_text_record(out, FRL_RECORD_NAME, "hub");
    put_record(out, FRL_RECORD_ADDRESS, "\2\0\0\0\0\x63", FRL_ADDRESS_SIZE);
    put_uint_record(out, FRL_RECORD_REKEY, 3600, 4);
    put_uint_record(out, FRL_RECORD_MAX_DELAY, 2000, 4);
    put_uint_record(out, FRL_RECORD_MTU, FRL_MTU_MAX, 2);
    put_peer(out, 1);
    if (variant % 2) {
        put_record(out, FRL_RECORD_IPV4, "\x0a\0\0\1\x18\0\0\0\0", 9);
        put_uint_record(out, FRL_RECORD_STATION_AGE, 300, 4);
        put_text_record(out, FRL_RECORD_FOLLOW_LINK, "");
        put_text_record(out, FRL_RECORD_ALLOW_LEGACY, "");
        put_peer(out, 2);
    } else if (variant > 0) {
        uint8_t admin[1 + FRL_PUBLIC_KEY_SIZE + 1] = {2};
        REQUIRE(frl_p256_public_key(private_key, &admin[1]));
        admin[sizeof admin - 1] = 'a';
        put_record(out, FRL_RECORD_ADMIN, admin, sizeof admin);
        put_text_record(out, FRL_RECORD_DHCP, "");
        put_record(out, FRL_RECORD_SYSLOG, "\x0a\0\0\2\2\2", 6);
        put_record(out, FRL_RECORD_NTP, "\x0a\0\0\2", 4);
        put_text_record(out, FRL_RECORD_SNMP, "plant");
    }
}

void fuzz_setup(void)
{
    settings records;
    for (size_t i = 0; sample_settings(i, rewrite(&records)); i++) {
        put_settings(&records.out, i);
        size_t size = 0;
        uint8_t *whole = wrap_config(&records.out, &size);
        frl_config config;
        REQUIRE(frl_config_parse(&config, whole, size) == FRL_OK);
        const frl_span forms[] = {{whole, size}, {records.buffer, records.out.used}};
        for (uint32_t wrap = i > 0; wrap < FRL_COUNT(forms); wrap++) {
            uint8_t buffer[2048];
            frl_writer out = frl_write(buffer, sizeof buffer);
            frl_put_uint(&out, wrap, 1);
            frl_put(&out, forms[wrap].data, forms[wrap].size);
            fuzz_seed(&out);
        }
        free(whole);
    }
}
