#include "gateway/manage/firmware/description.h"

#include "gateway/config/peer.h"

enum {
    IDENTITY_SIZE = 4 + FRL_BOARD_NAME_SIZE + 4 /* the magic, the board and the address */
};

typedef struct {
    frl_span code;
    const uint8_t *identity;
    uint32_t address;
    uint32_t last_record;
    uint32_t suites;
    uint32_t suite_count;
    uint32_t suite_size;
} description;

static frl_reader at(const description *d, uint32_t address)
{
    frl_reader reader = frl_read(d->code.data, d->code.size);
    (void)frl_take(&reader, address - d->address);
    return reader;
}

static uint32_t word_at(const description *d, uint32_t address)
{
    frl_reader reader = at(d, address);
    return frl_take_little(&reader, 4);
}

/* `identity` is NULL if there is none. */
static description read_description(frl_span code)
{
    description d = {.code = code};
    frl_reader in = at(&d, FRL_DESCRIPTION_OFFSET);
    const uint8_t *start = in.at;
    const bool has_magic = frl_take_little(&in, 4) == FRL_DESCRIPTION_MAGIC;
    (void)frl_take(&in, FRL_BOARD_NAME_SIZE);
    d.address = frl_take_little(&in, 4);
    d.last_record = frl_take_little(&in, 4);
    d.suites = frl_take_little(&in, 4);
    d.suite_count = word_at(&d, frl_take_little(&in, 4));
    d.suite_size = frl_take_little(&in, 4);
    d.identity = has_magic && !in.failed ? start : NULL;
    return d;
}

static bool has_suite(const description *d, const char *name)
{
    const size_t size = strlen(name) + 1;
    for (uint32_t i = 0; i < d->suite_count && i < d->code.size / 4; i++) {
        frl_reader text = at(d, word_at(d, d->suites + i * d->suite_size));
        const uint8_t *listed = frl_take(&text, size);
        if (listed && memcmp(listed, name, size) == 0) {
            return true;
        }
    }
    return false;
}

static bool has_type(frl_reader records, frl_record type)
{
    frl_reader value;
    return frl_records_find(&records, type, &value);
}

static bool uses_record(const frl_config *config, frl_record type)
{
    static const frl_record lists[] = {FRL_RECORD_PEER, FRL_RECORD_RULE};
    for (size_t i = 0; i < FRL_COUNT(lists); i++) {
        frl_reader records = frl_records_of(config);
        for (frl_reader list; frl_records_find(&records, lists[i], &list);) {
            if (has_type(list, type)) {
                return true;
            }
        }
    }
    return has_type(frl_records_of(config), type);
}

static const char *check_config(const description *d, const frl_config *config)
{
    for (uint32_t type = FRL_RECORD_END - 1; type > d->last_record; type--) {
        if (uses_record(config, (frl_record)type)) {
            return "the image cannot read the board's configuration, which has a newer setting";
        }
    }
    frl_config_peer peer;
    for (frl_reader records = frl_records_of(config); frl_config_next_peer(&records, &peer);) {
        for (size_t i = 0; i < peer.suites.count; i++) {
            if (!has_suite(d, peer.suites.suite[i]->name)) {
                return "the image lacks a suite that the board's configuration lists";
            }
        }
    }
    return NULL;
}

const char *frl_description_check(frl_span code, frl_span running, const frl_config *config)
{
    const description theirs = read_description(code);
    const description ours = read_description(running);
    if (!theirs.identity || !ours.identity ||
        memcmp(theirs.identity, ours.identity, IDENTITY_SIZE) != 0) {
        return "the image is for another board";
    }
    return config ? check_config(&theirs, config) : NULL;
}
