#include "gateway/engine/stations.h"

#include "protocol/frames/ethernet.h"

size_t frl_stations_size(size_t capacity, size_t peers)
{
    return capacity * sizeof(frl_station) + (capacity + peers + 2) * sizeof(uint16_t);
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
static inline uint16_t *link_to(const frl_stations *stations, uint64_t key)
{
    uint32_t hash = (uint32_t)(key ^ key >> 24) * 0x9E3779B1U;
    uint16_t *link = &stations->buckets[(uint64_t)hash * stations->capacity >> 32];
    while (*link != 0 && stations->entries[*link - 1].key != key) {
        link = &stations->entries[*link - 1].next;
    }
    return link;
}

void frl_stations_init(frl_stations *stations, void *memory, size_t kept, size_t capacity,
                       size_t peers, frl_time age)
{
    *stations = (frl_stations){.entries = memory,
                               .capacity = capacity,
                               .plant_side = (uint16_t)peers,
                               .clear_side = (uint16_t)(peers + 1),
                               .age = age};
    stations->buckets = (uint16_t *)&stations->entries[capacity];
    stations->learned = &stations->buckets[capacity];
    memset(stations->buckets, 0, (capacity + peers + 2) * sizeof(uint16_t));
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

frl_station *frl_stations_last_known(const frl_stations *stations, const uint8_t *address)
{
    const uint16_t number = *link_to(stations, frl_address_number(address));
    return number == 0 ? NULL : &stations->entries[number - 1];
}

/* The entries of one address follow each other in their bucket. */
frl_station *frl_stations_next_listing(const frl_stations *stations, const frl_station *station)
{
    frl_station *next = station->next == 0 ? NULL : &stations->entries[station->next - 1];
    return next && next->key == station->key ? next : NULL;
}

frl_station *frl_stations_listing(const frl_stations *stations, frl_station *first, uint16_t side)
{
    frl_station *station = first;
    while (station && station->side != side) {
        station = frl_stations_next_listing(stations, station);
    }
    return station;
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

/* In a full table: the side that must give up a station so that `side` can learn one, or else
 * `side` itself. Anybody can fill the clear side, so that gives way first. Next is the side with
 * the most stations, if it would still have no fewer than `side`. */
static size_t side_to_evict(const frl_stations *stations, uint16_t side)
{
    if (side == stations->clear_side || stations->learned[stations->clear_side] > 0) {
        return stations->clear_side;
    }
    size_t richest = 0;
    for (size_t i = 1; i <= stations->plant_side; i++) {
        richest = stations->learned[i] > stations->learned[richest] ? i : richest;
    }
    return stations->learned[richest] >= stations->learned[side] + 2 ? richest : side;
}

static void evict_for(frl_stations *stations, uint16_t side)
{
    const size_t richest = side_to_evict(stations, side);
    if (richest == side) {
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

/* An entry is free. The new one comes before any others of its address. */
static frl_station *add(frl_stations *stations, const uint8_t *address, uint16_t side)
{
    const uint16_t number = stations->free;
    const uint64_t key = frl_address_number(address);
    uint16_t *link = link_to(stations, key);
    frl_station *entry = &stations->entries[number - 1];
    stations->free = entry->next;
    *entry = (frl_station){.key = key & FRL_KEY_MASK,
                           .side = side & FRL_SIDE_MASK,
                           .rival = FRL_NO_RIVAL,
                           .next = *link};
    *link = number;
    return entry;
}

frl_station *frl_stations_learn(frl_stations *stations, const uint8_t *address, uint16_t side,
                                frl_time now)
{
    const uint16_t before = *link_to(stations, frl_address_number(address));
    if (before != 0) {
        forget(stations, &stations->entries[before - 1]);
    }
    if (stations->free == 0) {
        sweep(stations, now);
    }
    if (stations->free == 0) {
        evict_for(stations, side);
    }
    if (stations->free == 0) {
        return NULL;
    }
    stations->learned[side]++;
    frl_station *station = add(stations, address, side);
    station->seen = now;
    return station;
}

void frl_stations_pin(frl_stations *stations, const uint8_t *address, uint16_t side)
{
    const uint16_t before = *link_to(stations, frl_address_number(address));
    const bool shared = before != 0 && stations->entries[before - 1].pinned;
    if (shared) {
        stations->entries[before - 1].shared = true;
    } else if (before != 0) {
        forget(stations, &stations->entries[before - 1]);
    }
    frl_station *station = add(stations, address, side);
    station->pinned = true;
    station->shared = shared;
}
