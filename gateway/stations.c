#include "gateway/stations.h"

#include "protocol/ethernet.h"

size_t frl_stations_size(size_t capacity, size_t sides)
{
    return capacity * sizeof(frl_station) + (capacity + sides) * sizeof(uint16_t);
}

static void set_free(frl_stations *stations, frl_station *station)
{
    *station = (frl_station){.next = stations->free};
    stations->free = (uint16_t)(station - stations->entries + 1);
}

void frl_station_address(const frl_station *station, uint8_t address[FRL_ADDRESS_SIZE])
{
    frl_writer writer = frl_write(address, FRL_ADDRESS_SIZE);
    frl_put_uint(&writer, (uint32_t)(station->key >> 32), 2);
    frl_put_uint(&writer, (uint32_t)station->key, 4);
}

/* The link that leads to the key's entry, or that ends its bucket if it has none. */
static uint16_t *link_to(const frl_stations *stations, uint64_t key)
{
    uint32_t hash = (uint32_t)(key ^ key >> 24) * 0x9E3779B1U;
    uint16_t *link = &stations->buckets[(uint64_t)hash * stations->capacity >> 32];
    while (*link != 0 && stations->entries[*link - 1].key != key) {
        link = &stations->entries[*link - 1].next;
    }
    return link;
}

void frl_stations_init(frl_stations *stations, void *memory, size_t kept, size_t capacity,
                       size_t sides, frl_time age)
{
    *stations = (frl_stations){.entries = memory, .capacity = capacity, .sides = sides, .age = age};
    stations->buckets = (uint16_t *)&stations->entries[capacity];
    stations->learned = &stations->buckets[capacity];
    memset(stations->buckets, 0, (capacity + sides) * sizeof(uint16_t));
    for (size_t i = capacity; i-- > kept;) {
        set_free(stations, &stations->entries[i]);
    }
    for (size_t i = 0; i < kept; i++) {
        frl_station *station = &stations->entries[i];
        station->next = 0;
        *link_to(stations, station->key) = (uint16_t)(i + 1);
        stations->learned[station->side]++;
    }
}

frl_station *frl_stations_find(const frl_stations *stations, const uint8_t *address, frl_time now)
{
    const uint16_t number = *link_to(stations, frl_address_number(address));
    if (number == 0) {
        return NULL;
    }
    frl_station *station = &stations->entries[number - 1];
    return frl_stations_current(stations, station, now) ? station : NULL;
}

static void forget(frl_stations *stations, frl_station *station)
{
    *link_to(stations, station->key) = station->next;
    stations->learned[station->side]--;
    set_free(stations, station);
}

/* At most once a second, so that a flood of new addresses does not cost a pass each. */
static void sweep(frl_stations *stations, frl_time now)
{
    if (now < stations->sweep_at) {
        return;
    }
    stations->sweep_at = now + FRL_SECOND;
    for (size_t i = 0; i < stations->capacity; i++) {
        frl_station *station = &stations->entries[i];
        if (station->key != 0 && !frl_stations_current(stations, station, now)) {
            forget(stations, station);
        }
    }
}

/* The side with the most gives up its oldest, if it would still have no fewer than `side`. */
static void evict_for(frl_stations *stations, uint16_t side)
{
    size_t richest = 0;
    for (size_t i = 1; i < stations->sides; i++) {
        richest = stations->learned[i] > stations->learned[richest] ? i : richest;
    }
    if (stations->learned[richest] < stations->learned[side] + 2) {
        return;
    }
    frl_station *oldest = NULL;
    for (size_t i = 0; i < stations->capacity; i++) {
        frl_station *station = &stations->entries[i];
        if (!station->pinned && station->side == richest &&
            (!oldest || station->seen < oldest->seen)) {
            oldest = station;
        }
    }
    if (oldest) {
        forget(stations, oldest);
    }
}

/* The key is not in the table, and an entry is free. */
static void add(frl_stations *stations, frl_station station)
{
    const uint16_t number = stations->free;
    stations->free = stations->entries[number - 1].next;
    stations->entries[number - 1] = station;
    *link_to(stations, station.key) = number;
}

bool frl_stations_learn(frl_stations *stations, const uint8_t *address, uint16_t side, frl_time now)
{
    const uint64_t key = frl_address_number(address);
    const uint16_t number = *link_to(stations, key);
    if (number != 0) {
        frl_station *station = &stations->entries[number - 1];
        if (!station->pinned) {
            stations->learned[station->side]--;
            stations->learned[side]++;
            station->side = side;
            station->seen = now;
        }
        return true;
    }
    if (stations->free == 0) {
        sweep(stations, now);
    }
    if (stations->free == 0) {
        evict_for(stations, side);
    }
    if (stations->free == 0) {
        return false;
    }
    add(stations, (frl_station){.key = key, .seen = now, .side = side});
    stations->learned[side]++;
    return true;
}

void frl_stations_pin(frl_stations *stations, const uint8_t *address, uint16_t side)
{
    const uint64_t key = frl_address_number(address);
    const uint16_t learned = *link_to(stations, key);
    if (learned != 0) {
        forget(stations, &stations->entries[learned - 1]);
    }
    add(stations, (frl_station){.key = key, .side = side, .pinned = true});
}
