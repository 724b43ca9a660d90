#include "gateway/manage/monitor/changes.h"

#include "gateway/manage/manager.h"

enum {
    LISTED_MAX = 8, /* so that one change leaves room in a board's log */
    ADMIN_NAME_OFFSET = 1 + FRL_PUBLIC_KEY_SIZE,
};

/* As a file names them. */
static const char *const keys[FRL_RECORD_END] = {
    [FRL_RECORD_NAME] = "name",
    [FRL_RECORD_ADDRESS] = "address",
    [FRL_RECORD_REKEY] = "rekey_seconds",
    [FRL_RECORD_MAX_DELAY] = "max_delay",
    [FRL_RECORD_MTU] = "mtu",
    [FRL_RECORD_IPV4] = "ipv4_address",
    [FRL_RECORD_PEER] = "peer",
    [FRL_RECORD_PUBLIC_KEY] = "public_key",
    [FRL_RECORD_PSK] = "preshared_key_file",
    [FRL_RECORD_SUITE] = "suites",
    [FRL_RECORD_MONITOR] = "monitor",
    [FRL_RECORD_STATION] = "stations",
    [FRL_RECORD_STATION_AGE] = "station_age",
    [FRL_RECORD_LLDP_NEIGHBOUR] = "lldp_peer",
    [FRL_RECORD_FOLLOW_LINK] = "follow_link",
    [FRL_RECORD_RULE] = "rule",
    [FRL_RECORD_ACTION] = "action",
    [FRL_RECORD_DIRECTION] = "direction",
    [FRL_RECORD_RULE_PEER] = "peer",
    [FRL_RECORD_ETHERTYPE] = "ethertype",
    [FRL_RECORD_CLASSES] = "class",
    [FRL_RECORD_RULE_ADDRESS] = "address",
    [FRL_RECORD_IP_PROTOCOL] = "ip_protocol",
    [FRL_RECORD_PORTS] = "port",
    [FRL_RECORD_ALLOW_LEGACY] = "allow_legacy",
    [FRL_RECORD_NEXT_PUBLIC_KEY] = "next_public_key",
    [FRL_RECORD_ADMIN] = "administrator",
    [FRL_RECORD_DHCP] = "ipv4_address",
    [FRL_RECORD_SYSLOG] = "syslog",
    [FRL_RECORD_SNMP] = "snmp_community",
    [FRL_RECORD_VLAN] = "vlan",
    [FRL_RECORD_FOLLOW_PEER] = "follow_link",
    [FRL_RECORD_RING] = "ring",
    [FRL_RECORD_INDEXES] = "index",
    [FRL_RECORD_CLOSED] = "closed",
    [FRL_RECORD_NTP] = "ntp",
};

typedef struct {
    frl_manager *manager;
    const char *by;
    size_t count;
} listing;

/* `table` is the type of the record that has a name, or FRL_RECORD_NONE at the top. */
static void list(listing *changes, frl_event_kind kind, const char *what, frl_record table,
                 const char *name)
{
    frl_event event = {.kind = kind, .detail = what, .service = keys[table]};
    if (changes->count == LISTED_MAX) {
        event = (frl_event){.kind = FRL_EVENT_CHANGED, .detail = "more than is listed here"};
    }
    if (changes->count++ <= LISTED_MAX) {
        frl_event_set_names(&event, changes->by, name);
        frl_manager_record(changes->manager, &event);
    }
}

static bool are_equal(frl_reader one, frl_reader other)
{
    return one.left == other.left && memcmp(one.at, other.at, one.left) == 0;
}

/* Whether two lists have the same records of that type, in the same order. */
static bool agree_on(frl_record type, frl_reader old, frl_reader new)
{
    for (frl_reader one, other;;) {
        const bool has_one = frl_records_find(&old, type, &one);
        if (has_one != frl_records_find(&new, type, &other) ||
            (has_one && !are_equal(one, other))) {
            return false;
        }
        if (!has_one) {
            return true;
        }
    }
}

static bool has_name(frl_record type)
{
    return type == FRL_RECORD_PEER || type == FRL_RECORD_RULE || type == FRL_RECORD_ADMIN;
}

static bool next_named(frl_reader *records, frl_record type, frl_reader *value,
                       char name[FRL_NAME_MAX + 1])
{
    if (!frl_records_find(records, type, value)) {
        return false;
    }
    frl_reader inner = *value;
    frl_reader text = inner;
    return (type == FRL_RECORD_ADMIN ? frl_take(&text, ADMIN_NAME_OFFSET) != NULL
                                     : frl_records_find(&inner, FRL_RECORD_NAME, &text)) &&
           frl_records_take_name(&text, name) == FRL_OK;
}

static bool find_named(frl_reader records, frl_record type, const char *wanted, frl_reader *value)
{
    for (char name[FRL_NAME_MAX + 1]; next_named(&records, type, value, name);) {
        if (strcmp(name, wanted) == 0) {
            return true;
        }
    }
    return false;
}

static void compare_settings(listing *changes, frl_reader old, frl_reader new, frl_record table,
                             const char *name)
{
    for (frl_record type = FRL_RECORD_NAME; type < FRL_RECORD_END; type++) {
        if (!has_name(type) && !agree_on(type, old, new)) {
            list(changes, FRL_EVENT_CHANGED, keys[type], table, name);
        }
    }
}

static void compare_named(listing *changes, frl_reader old, frl_reader new, frl_record type)
{
    const size_t before = changes->count;
    char name[FRL_NAME_MAX + 1];
    frl_reader one;
    frl_reader other;
    for (frl_reader rest = old; next_named(&rest, type, &one, name);) {
        if (!find_named(new, type, name, &other)) {
            list(changes, FRL_EVENT_REMOVED, NULL, type, name);
        } else if (!are_equal(one, other) && type == FRL_RECORD_ADMIN) {
            list(changes, FRL_EVENT_CHANGED, "the key or role", type, name);
        } else if (!are_equal(one, other)) {
            compare_settings(changes, one, other, type, name);
        }
    }
    for (frl_reader rest = new; next_named(&rest, type, &one, name);) {
        if (!find_named(old, type, name, &other)) {
            list(changes, FRL_EVENT_ADDED, NULL, type, name);
        }
    }
    if (type == FRL_RECORD_RULE && changes->count == before) {
        list(changes, FRL_EVENT_CHANGED, "the order of the rules", FRL_RECORD_NONE, NULL);
    }
}

void frl_changes_log(frl_manager *manager, const frl_config *before, const char *by)
{
    /* Who may manage and who may talk come first, since a long list is cut short. */
    static const frl_record named[] = {FRL_RECORD_ADMIN, FRL_RECORD_PEER, FRL_RECORD_RULE};
    const frl_reader old = frl_records_of(before);
    const frl_reader new = frl_records_of(&manager->config);
    listing changes = {manager, by, 0};
    for (size_t i = 0; i < FRL_COUNT(named); i++) {
        if (!agree_on(named[i], old, new)) {
            compare_named(&changes, old, new, named[i]);
        }
    }
    compare_settings(&changes, old, new, FRL_RECORD_NONE, NULL);
}
