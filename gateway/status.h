/* What a gateway can tell about itself. Call these on the forwarding thread. Strings live as long
 * as the gateway. */
#ifndef FRL_STATUS_H
#define FRL_STATUS_H

#include "protocol/base.h"
#include "protocol/drop.h"

typedef struct frl_gateway frl_gateway;

uint64_t frl_gateway_drops(const frl_gateway *gateway, frl_drop reason);

/* The sum of those, without the harmless ones. */
uint64_t frl_gateway_refused(const frl_gateway *gateway);

/* Counts of frames, other than drops. Each is a field of frl_gateway_status, and shows under this
 * name on the console, in JSON, in SNMP and in Prometheus. Append only: SNMP numbers them. */
#define FRL_COUNTS(X)                                                                         \
    X(clear_sent)                                                                             \
    X(clear_received)                                                                         \
    X(would_drop_unprotected) /* in clear, and let in only by monitor mode */                 \
    X(would_drop_policy)      /* dropped by a rule, but let pass by monitor mode */           \
    X(irt_frames)             /* IRT cannot work through a gateway */                         \
    X(mrp_frames)             /* MRP needs `ring` */                                          \
    X(stations_refused)       /* from a source that the full station table could not learn */ \
    X(would_stop)             /* to or from our equipment, and let pass only by monitor mode */

/* The same for each peer: the field of frl_peer_status, and its name. Each is a column
 * of the MIB. */
#define FRL_PEER_COUNTS(X)                                                         \
    X(frames_sent, "sent") /* plant frames, so neither heartbeats nor fragments */ \
    X(frames_received, "received")

#define FRL_COUNT_FIELD(field) uint64_t field;
#define FRL_PEER_COUNT_FIELD(field, name) uint64_t field;

typedef struct {
    FRL_PEER_COUNTS(FRL_PEER_COUNT_FIELD)
} frl_peer_counts;

typedef struct {
    bool monitor;      /* the whole gateway is in monitor mode */
    bool peer_monitor; /* some peer is, by a setting of its own */
    bool bypass;       /* some rule bypasses */
    bool rule_open;    /* some rule has been opened for a time */
    FRL_COUNTS(FRL_COUNT_FIELD)
    bool ring;
    const char *plant_held; /* why the gateway holds its plant link down, in words; or NULL */
    /* How often a gateway has announced its IP address and asked for ours, and which did last. */
    uint32_t newcomers;
    uint8_t newcomer[FRL_ADDRESS_SIZE];
} frl_gateway_status;

void frl_gateway_summary(const frl_gateway *gateway, frl_gateway_status *status);

const uint8_t *frl_gateway_address(const frl_gateway *gateway);

/* The bytes in use, of those that frl_gateway_init() was given. */
size_t frl_gateway_memory_used(const frl_gateway *gateway);

typedef struct {
    const char *name;
    bool secured;      /* there is a key, and the peer has answered within max_delay */
    const char *suite; /* NULL without a key */
    const char *error; /* why the last handshake failed, in words; or NULL */
    frl_time key_age;
    uint32_t handshakes; /* completed and confirmed */
    FRL_PEER_COUNTS(FRL_PEER_COUNT_FIELD)
    bool in_clear; /* its stations' frames go unprotected, because of monitor mode */
    bool rekeying; /* its keys are from before a change, or before a request for new ones */
    /* Stays the same while reloads keep the peer, and is never used again. The peers of one
     * configuration also differ in `id % FRL_PEERS_MAX`, so that can index a caller's table. */
    uint32_t id;
    uint8_t address[FRL_ADDRESS_SIZE];
    bool has_twin;       /* two gateways use its identity */
    bool hears_our_twin; /* it says the same of ours */
    bool at_plant_port;  /* it calls there, so our cables are swapped */
    /* The longest pause between its cyclic frames, ever and in the last 10 to 20 s; or 0. */
    frl_time worst_gap;
    frl_time recent_gap;
} frl_peer_status;

/* False if there is no peer with that index. */
bool frl_gateway_peer(const frl_gateway *gateway, size_t index, frl_time now,
                      frl_peer_status *status);

typedef struct {
    const char *name;
    const char *action; /* "protect", "bypass" or "drop" */
    uint64_t hits;
    /* FRL_NEVER for a rule that always applies. For one that must be opened, 0 while it is closed.
     */
    frl_time closes_at;
} frl_rule_status;

/* False if there is no rule with that index. */
bool frl_gateway_rule(const frl_gateway *gateway, size_t index, frl_rule_status *status);

typedef struct {
    uint8_t address[FRL_ADDRESS_SIZE];
    const char *peer; /* NULL: on our own plant side */
    bool pinned;
} frl_station_status;

/* Gives one station after another, from a `*cursor` of 0, and false after the last. */
bool frl_gateway_next_station(const frl_gateway *gateway, size_t *cursor, frl_time now,
                              frl_station_status *status);

enum {
    FRL_RECENT_DROPS = 32
};

/* One kind of refusal, and where its stations are now. */
typedef struct {
    /* FRL_ACCEPT: the frames were not dropped, but were for a station behind another peer. They
     * went to our plant port, since a gateway does not relay. */
    frl_drop reason;
    const char *rule;    /* each of these may be NULL */
    const char *peer;    /* that the frames came from, or were for */
    const char *service; /* as a rule's class */
    frl_station_status source;
    frl_station_status destination;
    uint32_t count;
    frl_time first_age;
    frl_time last_age;
    uint16_t serial; /* changes when another kind takes this place */
    bool from_plant;
    bool claimed;     /* it came from the network, and nothing authenticated it */
    bool is_rest;     /* it stands for many addresses, and has none */
    bool settled;     /* the configuration has changed since the last frame */
    bool peer_pins;   /* the peer has a list of stations */
    bool peer_floods; /* it has other peers, and sends all of them what it cannot place */
    bool destination_known;
    bool stops_stream; /* these are cyclic frames that used to pass, and are being dropped now */
} frl_recent_drop;

/* False if that place, of FRL_RECENT_DROPS, is empty. Harmless drops are not listed. */
bool frl_gateway_recent_drop(const frl_gateway *gateway, size_t index, frl_time now,
                             frl_recent_drop *status);

#endif
