/* The table of which side each station is on. It has no timer: an old entry is simply not found,
 * and makes room when room is needed. */
#ifndef FRL_STATIONS_H
#define FRL_STATIONS_H

#include "protocol/base.h"

typedef struct {
    uint64_t key; /* the address; 0 in a free entry */
    frl_time seen;
    uint16_t side; /* a peer's index, or the number of peers for our own plant side */
    uint16_t next; /* in its bucket or among the free: an index plus 1, or 0 at the end */
    bool pinned;
} frl_station;

typedef struct {
    frl_station *entries;
    uint16_t *buckets;
    uint16_t *learned; /* how many each side holds */
    size_t capacity;
    size_t sides;
    uint16_t free;
    frl_time age;
    frl_time sweep_at;
} frl_stations;

enum {
    FRL_STATIONS_MAX = UINT16_MAX
};

size_t frl_stations_size(size_t capacity, size_t sides);

/* `memory` begins with the `kept` entries of learned stations, and may hold anything after them. */
void frl_stations_init(frl_stations *stations, void *memory, size_t kept, size_t capacity,
                       size_t sides, frl_time age);

static inline bool frl_stations_current(const frl_stations *stations, const frl_station *station,
                                        frl_time now)
{
    return station->key != 0 && (station->pinned || now < station->seen + stations->age);
}

/* NULL if the address is unknown or has aged out. */
frl_station *frl_stations_find(const frl_stations *stations, const uint8_t *address, frl_time now);

/* Notes that a station was seen on a side, unless it is pinned. False if there is no room. */
bool frl_stations_learn(frl_stations *stations, const uint8_t *address, uint16_t side,
                        frl_time now);

/* The table has room for all pinned stations beside the learned ones. */
void frl_stations_pin(frl_stations *stations, const uint8_t *address, uint16_t side);

void frl_station_address(const frl_station *station, uint8_t address[FRL_ADDRESS_SIZE]);

#endif
