/* Each limit of the binary configuration and the platform: taken at it, and refused just past it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"

#define VALUE(text) (text), sizeof(text) - 1

static uint8_t buffer[1 << 17];

static frl_writer hub(uint32_t rekey_seconds, uint32_t max_delay_ms, uint32_t mtu)
{
    frl_writer out = frl_write(buffer, sizeof buffer);
    put_text_record(&out, FRL_RECORD_NAME, "hub");
    put_record(&out, FRL_RECORD_ADDRESS, VALUE("\2\1\0\0\0\0"));
    put_uint_record(&out, FRL_RECORD_REKEY, rekey_seconds, 4);
    put_uint_record(&out, FRL_RECORD_MAX_DELAY, max_delay_ms, 4);
    put_uint_record(&out, FRL_RECORD_MTU, mtu, 2);
    return out;
}

static frl_writer plain_hub(void)
{
    return hub(60, 2000, FRL_MTU_MAX);
}

/* The parser leaves the key's validity to frl_gateway_init(). */
static void put_peer(frl_writer *out, uint16_t number, size_t suites, size_t stations)
{
    static uint8_t records[1 << 16];
    const uint8_t key[FRL_PUBLIC_KEY_SIZE] = {4, (uint8_t)(number >> 8), (uint8_t)number};
    char name[16];
    (void)snprintf(name, sizeof name, "peer%u", number);
    frl_writer peer = frl_write(records, sizeof records);
    put_text_record(&peer, FRL_RECORD_NAME, name);
    put_record(&peer, FRL_RECORD_ADDRESS, key, FRL_ADDRESS_SIZE);
    put_record(&peer, FRL_RECORD_PUBLIC_KEY, key, sizeof key);
    for (size_t i = 0; i < suites; i++) {
        put_text_record(&peer, FRL_RECORD_SUITE, "aes128-gcm");
    }
    for (size_t i = 0; i < stations; i++) {
        pin_station(&peer, (uint16_t)i);
    }
    put_record(out, FRL_RECORD_PEER, records, peer.used);
}

static void put_drop_rule(frl_writer *out, size_t number, const frl_writer *conditions)
{
    char name[32];
    settings rule;
    (void)snprintf(name, sizeof name, "rule%zu", number);
    put_text_record(rewrite(&rule), FRL_RECORD_NAME, name);
    put_uint_record(&rule.out, FRL_RECORD_ACTION, 3, 1);
    frl_put(&rule.out, conditions->start, conditions->used);
    put_record(out, FRL_RECORD_RULE, rule.buffer, rule.out.used);
}

static void assert_parsed(frl_writer records, bool accepted)
{
    size_t size = 0;
    uint8_t *bytes = wrap_config(&records, &size);
    frl_config config;
    const frl_error error = frl_config_parse(&config, bytes, size);
    free(bytes);
    assert_int_equal(error, accepted ? FRL_OK : FRL_ERROR_CONFIG_INVALID);
}

TEST(counts)
{
    for (size_t excess = 0; excess < 2; excess++) {
        frl_writer out = plain_hub();
        for (size_t i = 0; i < 256 + excess; i++) {
            put_peer(&out, (uint16_t)i, 1, 0);
        }
        assert_parsed(out, !excess);

        out = plain_hub();
        put_peer(&out, 0, 8 + excess, 0);
        assert_parsed(out, !excess);

        out = plain_hub();
        put_peer(&out, 0, 1, 4096 + excess);
        assert_parsed(out, !excess);

        settings conditions;
        rewrite(&conditions);
        out = plain_hub();
        for (size_t i = 0; i < 64 + excess; i++) {
            put_drop_rule(&out, i, &conditions.out);
        }
        assert_parsed(out, !excess);

        out = plain_hub();
        for (size_t i = 0; i < 3 + excess; i++) {
            put_record(&conditions.out, FRL_RECORD_RULE_ADDRESS, VALUE("\3\2\0\0\0\0\1"));
        }
        put_drop_rule(&out, 0, &conditions.out);
        assert_parsed(out, !excess);
    }
}

TEST(numbers)
{
    for (uint32_t excess = 0; excess < 2; excess++) {
        assert_parsed(hub(1 - excess, 2000, 1500), !excess);
        assert_parsed(hub(60, 100 - excess, 1500), !excess);
        assert_parsed(hub(60, 60000 + excess, 1500), !excess);
        assert_parsed(hub(60, 2000, 576 - excess), !excess);
        assert_parsed(hub(60, 2000, 1500 + excess), !excess);
        for (uint32_t high = 0; high < 2; high++) {
            frl_writer out = plain_hub();
            put_uint_record(&out, FRL_RECORD_STATION_AGE, high ? 1000000 + excess : 1 - excess, 4);
            assert_parsed(out, !excess);
            const uint8_t ipv4[9] = {10, 0, 0, 1, (uint8_t)(high ? 30 + excess : 1 - excess)};
            out = plain_hub();
            put_record(&out, FRL_RECORD_IPV4, ipv4, sizeof ipv4);
            assert_parsed(out, !excess);
        }
    }
}

typedef struct {
    const char *value;
    size_t size;
    frl_record type;
    bool accepted;
} record_case;

TEST(conditions_of_a_rule)
{
    static const record_case cases[] = {
        {VALUE("\0"), FRL_RECORD_DIRECTION, false},
        {VALUE("\2"), FRL_RECORD_DIRECTION, true},
        {VALUE("\3"), FRL_RECORD_DIRECTION, false},
        {VALUE("\5\377"), FRL_RECORD_ETHERTYPE, false},
        {VALUE("\6\0"), FRL_RECORD_ETHERTYPE, true},
        {VALUE("\0\0"), FRL_RECORD_CLASSES, false},
        {VALUE("\0\12\0\0\0\10"), FRL_RECORD_RULE_ADDRESS, false},
        {VALUE("\4\12\0\0\0\10"), FRL_RECORD_RULE_ADDRESS, false},
        {VALUE("\3\12\0\0\0\40"), FRL_RECORD_RULE_ADDRESS, true},
        {VALUE("\3\12\0\0\0\41"), FRL_RECORD_RULE_ADDRESS, false},
        {VALUE("\3\2\0\0"), FRL_RECORD_RULE_ADDRESS, false},
        {VALUE("\0\2\0\1"), FRL_RECORD_PORTS, false},
        {VALUE("\0\2\0\2\0"), FRL_RECORD_PORTS, false},
        {VALUE("\0\2\0\2\2"), FRL_RECORD_PORTS, true},
        {VALUE("\0\2\0\2\4"), FRL_RECORD_PORTS, false},
        {VALUE("nobody"), FRL_RECORD_RULE_PEER, false},
        {VALUE("\0"), FRL_RECORD_ACTION, false},
        {VALUE("\4"), FRL_RECORD_ACTION, false},
        {VALUE("\5\334"), FRL_RECORD_MTU, false},
    };
    for (size_t i = 0; i < FRL_COUNT(cases); i++) {
        settings conditions;
        frl_writer out = plain_hub();
        put_record(rewrite(&conditions), cases[i].type, cases[i].value, cases[i].size);
        put_drop_rule(&out, 0, &conditions.out);
        assert_parsed(out, cases[i].accepted);
    }
}

static void put_admin(frl_writer *out, uint8_t role, uint8_t key, char name)
{
    uint8_t value[1 + FRL_PUBLIC_KEY_SIZE + 1] = {role, 4, key};
    value[sizeof value - 1] = (uint8_t)name;
    put_record(out, FRL_RECORD_ADMIN, value, sizeof value);
}

TEST(administrators)
{
    static const struct {
        uint8_t role;
        uint8_t key;
        char name;
        bool accepted;
    } eighths[] = {{1, 7, 'h', true},  {0, 7, 'h', false}, {3, 7, 'h', false},
                   {2, 0, 'h', false}, {2, 7, 'a', false}, {2, 7, ' ', false}};
    for (size_t i = 0; i < FRL_COUNT(eighths); i++) {
        frl_writer out = plain_hub();
        for (uint8_t number = 0; number < 7; number++) {
            put_admin(&out, 2, number, (char)('a' + number));
        }
        put_admin(&out, eighths[i].role, eighths[i].key, eighths[i].name);
        assert_parsed(out, eighths[i].accepted);
        put_admin(&out, 2, 8, 'i');
        assert_parsed(out, false);
    }
}

TEST(services_need_an_address)
{
    static const record_case cases[] = {
        {VALUE("\12\0\0\2\2\2"), FRL_RECORD_SYSLOG, true},
        {VALUE("\12\0\0\2\0\0"), FRL_RECORD_SYSLOG, false},
        {VALUE("\12\0\0\2\2"), FRL_RECORD_SYSLOG, false},
        {VALUE("\12\0\0\2\2\2\2"), FRL_RECORD_SYSLOG, false},
        {VALUE("\12\0\0\2"), FRL_RECORD_NTP, true},
        {VALUE("\12\0\0\2\2"), FRL_RECORD_NTP, false},
        {VALUE("plant"), FRL_RECORD_SNMP, true},
        {VALUE(""), FRL_RECORD_SNMP, false},
    };
    for (size_t i = 0; i < FRL_COUNT(cases); i++) {
        for (unsigned sources = 0; sources < 4; sources++) { /* of an address: exactly one */
            frl_writer out = plain_hub();
            put_record(&out, cases[i].type, cases[i].value, cases[i].size);
            if (sources & 1) {
                put_text_record(&out, FRL_RECORD_DHCP, "");
            }
            if (sources & 2) {
                put_record(&out, FRL_RECORD_IPV4, VALUE("\12\0\0\1\30\0\0\0\0"));
            }
            assert_parsed(out, cases[i].accepted && (sources == 1 || sources == 2));
        }
    }
}

static frl_error init_with(frl_platform platform, size_t misalignment)
{
    static const uint8_t private_key[FRL_PRIVATE_KEY_SIZE] = {1};
    const frl_writer records = plain_hub();
    size_t size = 0;
    uint8_t *bytes = wrap_config(&records, &size);
    frl_config config;
    assert_int_equal(frl_config_parse(&config, bytes, size), FRL_OK);
    size = frl_gateway_size(&config, &platform);
    uint8_t *memory = malloc(size + misalignment);
    frl_gateway *gateway = NULL;
    const frl_error error =
        frl_gateway_init(&gateway, &memory[misalignment], size, &config, private_key, &platform);
    free(memory);
    free(bytes);
    return error;
}

TEST(sizes_of_the_platform)
{
    const frl_platform least = {
        .urgent_queue_size = 4096, .bulk_queue_size = 4096, .reassemblies = 1};
    frl_platform wrong[] = {least, least, least, least, least};
    wrong[0].urgent_queue_size--;
    wrong[1].bulk_queue_size--;
    wrong[2].plant_bulk_queue_size = 4095;
    wrong[3].reassemblies = 0;
    wrong[4].stations = 1 << 17;
    assert_int_equal(init_with(least, 0), FRL_OK);
    assert_int_equal(init_with(least, 4), FRL_ERROR_MEMORY);
    for (size_t i = 0; i < FRL_COUNT(wrong); i++) {
        assert_int_equal(init_with(wrong[i], 0), FRL_ERROR_MEMORY);
    }
}
