/* The engine's private state, shared by its parts. Nothing outside this folder includes it.
 *
 *     plant port   -> route.c   -> queues -> outbound.c -> network port
 *     network port -> inbound.c -> admit.c -> queues    -> plant port
 *                        '-> keying.c
 *
 * Both ways ask ownership.c whose a station is, and tell evidence/ of each frame that they refuse.
 */
#ifndef FRL_ENGINE_H
#define FRL_ENGINE_H

#include "gateway/engine/evidence/drop_log.h"
#include "gateway/engine/evidence/streams.h"
#include "gateway/engine/policy/classify.h"
#include "gateway/engine/policy/policy.h"
#include "gateway/engine/stations.h"
#include "gateway/gateway.h"
#include "protocol/frames/queue.h"
#include "protocol/frames/reassembly.h"
#include "protocol/handshake/handshake.h"

typedef struct frl_peer {
    frl_link link;
    frl_handshake handshake;
    char name[FRL_NAME_MAX + 1];
    frl_peer_counts counts;
    frl_gaps gaps;
    uint32_t id;       /* see frl_peer_status */
    uint16_t position; /* in the configuration */
    bool pinned;
    bool revoked;
    bool heartbeat_listed;
    bool key_worn; /* frl_session_worn(), as of the last plant frame sent */
    struct frl_peer *next_heartbeat;
} frl_peer;

/* The transmit queues of the network port, in the order in which they are served. The last three
 * take turns. Frames for several peers have queues of their own, so that copying holds up no
 * unicast, and a broadcast storm holds up no DCP. */
typedef enum {
    FRL_TX_URGENT,
    FRL_TX_HANDSHAKE, /* ready for the wire */
    FRL_TX_URGENT_COPIES,
    FRL_TX_BULK,
    FRL_TX_DCP_COPIES,
    FRL_TX_BULK_COPIES,
    FRL_TX_END,
} frl_tx_queue_name;

/* The note on a frame in a transmit queue: a peer's index or an FRL_TO_ value, and any of the
 * flags. The label's time is when the frame arrived. */
enum {
    FRL_TO_EVERY_PEER = FRL_NO_PEER + 1,
    FRL_TO_UNPINNED_PEERS,
    FRL_TO_LISTING_PEERS, /* those that have its destination pinned */
    FRL_TO_NOBODY,
    FRL_TO_MASK = 0x01FF,
    FRL_PRIORITY_SHIFT = 9,    /* three bits: the priority that it has on the network */
    FRL_JUDGE_COPIES = 0x1000, /* rules that name a peer apply to each copy */
    /* The frame also goes in clear. That comes after the secured copies, so that peers have learned
     * its source by then, and refuse the clear one. */
    FRL_ALSO_IN_CLEAR = 0x2000,
    FRL_IS_CYCLIC = 0x4000,
};

typedef struct {
    frl_queue queue;
    /* How far the copying of the oldest frame has come. */
    size_t next_peer;
    bool accounted; /* a copy has been sent, or counted as dropped */
} frl_tx_queue;

/* A frame whose pieces are going out, back to back because their PNs must be consecutive. */
typedef struct {
    frl_tx_queue *tx; /* NULL: there is none */
    frl_peer *peer;
    frl_session *session;
    uint32_t serial;
    uint8_t index;
    uint8_t count;
} frl_transfer;

typedef struct {
    /* As the caller last said. Before that, the plant link is neither up nor down. */
    bool up;
    bool down;
    bool network_down;
    bool was_up;
    frl_time lost_from;   /* FRL_NEVER while it is up, and if we took it down ourselves */
    frl_time steady_from; /* of the peer that it follows; FRL_NEVER while that is silent */
    frl_time held_until;  /* at least */
} frl_plant_link;

/* The secured frames that brought a plant frame. */
typedef struct {
    frl_peer *peer;
    const frl_session *session;
    uint32_t first_pn;
    uint32_t last_pn;
} frl_origin;

struct frl_job {
    frl_peer *peer; /* NULL unless the job is out */
    frl_agreement agreement;
};

struct frl_gateway {
    frl_local local;
    size_t memory_used;
    uint32_t loads;  /* of configurations, this one included */
    frl_peer *peers; /* in the order in which configurations brought them */
    size_t peer_count;
    uint16_t *peers_by_position; /* indexes, in the order of the configuration */
    uint16_t *peers_by_address;  /* indexes, sorted */
    size_t unpinned_peers;
    uint16_t lldp_peer; /* or FRL_NO_PEER */
    frl_stations stations;
    frl_plant_link plant_link;
    uint32_t conversion_changes;
    bool has_peer_rules;
    bool plant_uses_vlan; /* a frame in clear has come from there with the `vlan` setting's ID */
    frl_gateway_status status;
    uint64_t drops[FRL_DROP_END];

    frl_tx_queue tx_queues[FRL_TX_END];
    unsigned busy_tx_queues; /* a bit for each that has a frame */
    frl_tx_queue_name last_bulk_queue;
    frl_transfer transfer;
    frl_peer *heartbeats; /* a list of the peers that are due one */

    /* A label's time is the frame's deadline. */
    frl_queue urgent_to_plant;
    frl_queue bulk_to_plant;
    frl_time last_deadline;
    frl_reassembly reassembly;
    _Alignas(4) uint8_t opened[FRL_FRAME_MAX];

    frl_time wake_at;
    frl_time look_for_job_at;
    size_t last_job_peer;
    frl_handshake_limits limits;
    uint64_t usual_destination; /* of the peers' frames: a station on our plant side */
    frl_streams streams;
    frl_policy policy; /* late, since it is large, and the nearer fields are quicker to reach */
    frl_job job;

    frl_drop_log drop_log;
    frl_time age_gaps_at;
    uint8_t announced[256]; /* a bit for each gateway's IP address, by its low 11 bits */

    frl_config config; /* without its records, which are the caller's */
};

static inline void frl_engine_drop(frl_gateway *gateway, frl_drop reason)
{
    if (reason != FRL_ACCEPT) {
        gateway->drops[reason]++;
    }
}

/* What is known of a frame that is refused. */
typedef struct {
    frl_span frame;
    frl_path path;
    const frl_peer *peer; /* that authenticated it, or that it was for; or NULL */
    const frl_rule *rule; /* that dropped it, or NULL */
} frl_refusal;

/* Keeps the evidence, and returns the reason under which the caller is to count the frame. */
__attribute__((cold)) frl_drop frl_refuse(frl_gateway *gateway, frl_drop reason,
                                          const frl_refusal *refusal, frl_time now);

/* The same for a frame from the network that nothing has authenticated. */
static inline frl_drop frl_refuse_claimed(frl_gateway *gateway, frl_drop reason, frl_span frame,
                                          frl_time now)
{
    return frl_refuse(gateway, reason, &(frl_refusal){.frame = frame, .path = FRL_PATH_CLEAR}, now);
}

/* For a hub: notes a peer's unicast frame if it is for a station behind another peer. */
void frl_watch_for_stray(frl_gateway *gateway, const frl_peer *peer, const frl_ethernet *frame,
                         frl_time now);

/* Whether the frame is a gateway's announcement of its IP address, which is then noted. */
bool frl_background_hear(frl_gateway *gateway, const frl_ethernet *frame);
bool frl_background_has(const frl_gateway *gateway, const frl_ethernet *frame,
                        const frl_frame_fields *fields);

static inline void frl_engine_wake_by(frl_gateway *gateway, frl_time time)
{
    gateway->wake_at = frl_earlier(gateway->wake_at, time);
}

frl_peer *frl_engine_find_peer(const frl_gateway *gateway, const uint8_t *address);

/* The peer at that position in the configuration, or NULL. */
static inline frl_peer *frl_engine_peer_at(const frl_gateway *gateway, size_t position)
{
    return position < gateway->peer_count ? &gateway->peers[gateway->peers_by_position[position]]
                                          : NULL;
}

static inline bool frl_engine_is_gateway(const frl_gateway *gateway, const uint8_t *address)
{
    return frl_address_equal(address, gateway->local.address) ||
           frl_engine_find_peer(gateway, address);
}

/* NULL for no station, or one on our own plant side. */
static inline const frl_peer *frl_engine_peer_of(const frl_gateway *gateway,
                                                 const frl_station *station)
{
    return station && station->side < gateway->peer_count ? &gateway->peers[station->side] : NULL;
}

/* How many eighths of a queue may be in use for it still to take this frame. So multicast leaves
 * room for unicast, and a storm of other multicast leaves room for PROFINET multicast. */
static inline size_t frl_engine_share(const frl_ethernet *frame, frl_kind kind)
{
    if (!frl_address_is_group(frame->destination) || frl_kind_guards_ring(kind)) {
        return 8;
    }
    return kind >= FRL_KIND_DCP ? 6 : 4;
}

static inline bool frl_engine_follows_peer(const frl_gateway *gateway)
{
    return gateway->config.follow_peer || gateway->config.ring;
}

/* Whether no rule applies to frames of that kind. */
static inline bool frl_engine_is_exempt(const frl_gateway *gateway, frl_kind kind)
{
    return frl_kind_guards_ring(kind) && gateway->config.ring;
}

/* For a gateway that has not run before. */
void frl_plant_link_start(frl_gateway *gateway);

/* Call it whenever a link or the followed peer may have changed. */
void frl_plant_link_review(frl_gateway *gateway, frl_time now);

/* Also counts the kinds that may need a warning. */
static inline frl_kind frl_engine_classify(frl_gateway *gateway, const frl_ethernet *frame)
{
    const frl_kind kind = frl_kind_of(frame);
    if (kind == FRL_KIND_IRT) {
        gateway->status.irt_frames++;
    } else if (kind == FRL_KIND_MRP) {
        gateway->status.mrp_frames++;
    }
    return kind;
}

/* Write a frame that crosses in clear as the other side is to get it. */
void frl_vlan_to_network(frl_gateway *gateway, const frl_ethernet *frame, frl_writer *out);
void frl_vlan_to_plant(const frl_gateway *gateway, const frl_ethernet *frame, frl_writer *out);

FRL_MUST_CHECK frl_drop frl_route_receive(frl_gateway *gateway, const frl_ethernet *frame,
                                          frl_time arrived);

FRL_MUST_CHECK frl_drop frl_outbound_enqueue(frl_gateway *gateway, frl_tx_queue_name tx,
                                             frl_span frame, frl_label label);
frl_priority frl_outbound_pending(const frl_gateway *gateway);
size_t frl_outbound_transmit(frl_gateway *gateway, frl_writer *out, frl_time now);

FRL_MUST_CHECK frl_drop frl_inbound_receive(frl_gateway *gateway, const frl_ethernet *frame,
                                            frl_time arrived, frl_time now);

FRL_MUST_CHECK frl_drop frl_admit_protected(frl_gateway *gateway, const frl_origin *origin,
                                            frl_span bytes, frl_time now);
FRL_MUST_CHECK frl_drop frl_admit_clear(frl_gateway *gateway, const frl_ethernet *frame,
                                        frl_time arrived);
frl_priority frl_admit_pending(const frl_gateway *gateway);
size_t frl_admit_transmit(frl_gateway *gateway, frl_writer *out, frl_time now);

FRL_MUST_CHECK frl_drop frl_keying_receive(frl_gateway *gateway, const frl_ethernet *frame,
                                           frl_time now);

/* For a handshake message to us that came in at the plant port. True if it has shown that the
 * cables are swapped. */
bool frl_keying_receive_at_plant(frl_gateway *gateway, const frl_ethernet *frame, frl_time now);

/* Runs one peer's timers. Call it after anything that may have moved them forward. */
void frl_keying_attend(frl_gateway *gateway, frl_peer *peer, frl_time now);

#endif
