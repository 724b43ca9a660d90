/* How the engine's memory is shared out. */
#ifndef FRL_CAPACITY_H
#define FRL_CAPACITY_H

enum {
    FRL_ARENA_SIZE = 131 * 1024,
    FRL_URGENT_QUEUE_SIZE = 4 * 1024,
    FRL_NETWORK_BULK_QUEUE_SIZE = 5 * 1024, /* that port sends faster than SPI can fill this */
    FRL_PLANT_BULK_QUEUE_SIZE = 24 * 1024,  /* the DCP answers of 160 devices */
    FRL_REASSEMBLIES = 4,
    FRL_LEARNED_STATIONS = 256,
    FRL_LOGGED_EVENTS = 32,
};

#endif
