/* The engine: everything a gateway does with a frame, and no I/O. This header, with those that it
 * includes, is its whole interface. Its state is private to gateway/engine/.
 *
 * One thread, the forwarding one, makes every call but frl_job_run() and frl_gateway_check().
 * Its loop is
 *
 *     frl_gateway_receive()     for each frame that a port has received
 *     frl_gateway_set_links()   when a port's link has changed
 *     frl_gateway_tick()        to run the timers
 *     frl_gateway_plant_hold()  and take the plant link down, or let it up, as that says
 *     frl_gateway_transmit()    while frl_gateway_pending() and the port has room
 *     frl_gateway_take_job()    and hand the job to a thread of lower priority
 *     frl_gateway_tick()        again, for how long to sleep if nothing is pending
 *
 * and frl_gateway_finish_job() when that thread is done. No call blocks.
 */
#ifndef FRL_GATEWAY_H
#define FRL_GATEWAY_H

#include "gateway/config/config.h"
#include "gateway/memory.h"
#include "gateway/status.h"

typedef struct frl_job frl_job;

typedef enum {
    FRL_PLANT,
    FRL_NETWORK
} frl_port;

typedef enum {
    FRL_NOTHING,
    FRL_BULK,
    FRL_URGENT /* cyclic frames, alarms, MRP, BPDUs and heartbeats */
} frl_priority;

enum {
    FRL_FIRST_ADMIN_BIT = 2 * FRL_PEERS_MAX,
    FRL_ANNOUNCEMENT_MARK = 0x46524C41, /* FRLA, after the ARP packet that announces a gateway */
};

/* Keys that a configuration lists, but that must not be used. The peer with index i has bit 2i for
 * its public key and bit 2i + 1 for its next one. One bit for each administrator follows. */
typedef struct {
    uint8_t bits[FRL_FIRST_ADMIN_BIT / 8 + 1];
} frl_revoked_keys;

static inline void frl_revoke_key(frl_revoked_keys *revoked, size_t bit)
{
    revoked->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
}

static inline bool frl_key_is_revoked(const frl_revoked_keys *revoked, size_t bit)
{
    return revoked && (revoked->bits[bit / 8] >> bit % 8 & 1);
}

/* What the caller supplies. Zero the fields that you do not set. */
typedef struct {
    /* Called on the forwarding thread, for at most 32 bytes. False means that there are none to be
     * had now: key agreement waits, and asks again. */
    bool (*random)(void *context, uint8_t *out, size_t size);
    void *context;
    /* Bytes of each queue, at least 4096. A frame takes its length plus at most 15. Four have the
     * urgent size: to the plant; and unicast, multicast and DCP multicast to the network. */
    size_t urgent_queue_size;
    size_t bulk_queue_size;       /* to the network: one for unicast, one for multicast */
    size_t reassemblies;          /* fragmented frames that can be incomplete at once; at least 1 */
    size_t plant_bulk_queue_size; /* 0: the same as to the network */
    size_t stations; /* that can be learned at once, besides the pinned ones; 0 means 256 */
    /* If set, is given every traffic key, on the thread that runs jobs. */
    void (*log_key)(void *context, const uint8_t sci[FRL_SCI_SIZE], unsigned an, const char *suite,
                    const uint8_t *key, size_t key_size);
    /* For a reload: the gateway that is running. See frl_gateway_init(). */
    const frl_gateway *previous;
    const frl_revoked_keys *revoked; /* or NULL */
    /* frl_gateway_check() has passed this configuration and key, so it need not run again. */
    bool checked;
} frl_platform;

/* The slow checks of frl_gateway_init(): that the keys are valid, and the addresses distinct. Run
 * them on another thread first, and forwarding does not have to wait for them during a reload. */
FRL_MUST_CHECK frl_error frl_gateway_check(const frl_config *config,
                                           const uint8_t private_key[FRL_PRIVATE_KEY_SIZE]);

/* The memory that frl_gateway_init() needs, which includes room for platform->previous's keys. */
size_t frl_gateway_size(const frl_config *config, const frl_platform *platform);

/* Makes a gateway in `memory`, which is aligned to 8 bytes. It keeps no pointer to the other
 * arguments, so the caller can wipe the key and the configuration. It performs no ECDH.
 *
 * With platform->previous this is a reload. The new gateway keeps the queued frames, stations and
 * counters, and the keys of each peer whose address, public key and preshared key are as before, so
 * that no frame is lost. A peer that goes on with what was its next public key counts as before.
 * Nothing may use `previous` between frl_gateway_size() and this. The caller then uses only the new
 * one, and wipes the old one's memory; or `memory` is that of `previous`, with the same sizes in
 * `platform`, and the gateway changes in place. FRL_ERROR_BUSY means: try again once
 * frl_gateway_can_reload(). After any error `*gateway` is NULL, and the previous one runs on. */
FRL_MUST_CHECK frl_error frl_gateway_init(frl_gateway **gateway, void *memory, size_t memory_size,
                                          const frl_config *config,
                                          const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                                          const frl_platform *platform);

/* False while a job is out, or a frame's fragments are going out. */
bool frl_gateway_can_reload(const frl_gateway *gateway);

/* The priority that a plant frame will have, from its first 24 bytes or so. With it an overloaded
 * driver can discard bulk unread, and count FRL_DROP_PORT_OVERLOAD. */
frl_priority frl_frame_priority(const uint8_t *head, size_t size);

/* Takes a frame of any length, without its FCS, and is done with it on return. */
void frl_gateway_receive(frl_gateway *gateway, frl_port port, const uint8_t *frame, size_t size,
                         frl_time now);

/* The same for a frame that has waited in the port since `arrived`, which is not after `now`. A
 * frame's age counts from then, so use this wherever frames can wait for more than milliseconds. */
void frl_gateway_receive_late(frl_gateway *gateway, frl_port port, const uint8_t *frame,
                              size_t size, frl_time arrived, frl_time now);

/* Says which ports have a link; it may be repeated. When the plant link is lost the peers are told,
 * so that its stations can appear elsewhere. Until the first call, both count as up. */
void frl_gateway_set_links(frl_gateway *gateway, bool plant_up, bool network_up, frl_time now);

typedef struct {
    bool down;
    /* If the loop stops for this long, something else should take the link down; or FRL_NEVER. */
    frl_time patience;
} frl_plant_hold;

/* What `follow_link` and `ring` want of the plant link. Any other call can change it. */
frl_plant_hold frl_gateway_plant_hold(const frl_gateway *gateway);

/* Runs the timers that are due, at almost no cost if none is. Returns when the next one is; any
 * other call can bring that forward. */
frl_time frl_gateway_tick(frl_gateway *gateway, frl_time now);

/* The priority of what frl_gateway_transmit() would give next. */
frl_priority frl_gateway_pending(const frl_gateway *gateway, frl_port port);

/* Writes the port's next frame, not padded, and returns its length. Returns 0 if there is none, or
 * if it had to be dropped. While a port's link is down, keep calling this and count
 * FRL_DROP_LINK_DOWN, so that no frame grows old in a queue. */
size_t frl_gateway_transmit(frl_gateway *gateway, frl_port port, uint8_t frame[FRL_FRAME_MAX],
                            frl_time now);

/* For a driver that has to hold the frame which frl_gateway_transmit() last gave it for the plant
 * port: after this time, drop it and count FRL_DROP_DELAYED. */
frl_time frl_gateway_deadline(const frl_gateway *gateway);

/* Whether frl_gateway_take_job() may have a job, for a caller that wakes another thread to ask. */
bool frl_gateway_has_job(const frl_gateway *gateway, frl_time now);

/* The next piece of public-key work, or NULL if there is none or one is already out. Cheap. */
frl_job *frl_gateway_take_job(frl_gateway *gateway, frl_time now);

/* Does the work: up to four ECDH operations, which call malloc() only in LibTomCrypt's back end.
 * Any thread may run it while forwarding goes on. It uses no back end's hardware. */
void frl_job_run(frl_job *job);

void frl_gateway_finish_job(frl_gateway *gateway, frl_job *job, frl_time now);

/* For drivers: counts frames that a port lost before the engine saw them, or after. */
void frl_gateway_count_drops(frl_gateway *gateway, frl_drop reason, uint32_t frames);

/* The rest is for management. A peer's index is its position in the configuration. */

/* Agrees on new traffic keys with that peer, if it exists. The old ones carry frames until then. */
void frl_gateway_rekey(frl_gateway *gateway, size_t index, frl_time now);

/* Lets the rule at that position apply for this long, rounded up to a whole second of the clock; 0
 * closes it. A reload keeps it open if its name and action stay. False if there is no such rule, or
 * it always applies. */
bool frl_gateway_open_rule(frl_gateway *gateway, size_t index, uint32_t seconds, frl_time now);

/* Overrides that peer's preshared key, if it exists. Call it straight after frl_gateway_init(). */
void frl_gateway_set_psk(frl_gateway *gateway, size_t index, const uint8_t psk[FRL_PSK_SIZE]);

/* A link that we have in monitor mode is *converted* once its peer has said that it protects the
 * link. The caller stores conversions, so that a restart does not take them back into the clear. */
typedef struct {
    uint8_t peer[FRL_ADDRESS_SIZE];
    uint8_t station[FRL_ADDRESS_SIZE]; /* one behind that peer; zeros for the link itself */
    bool converted;
} frl_conversion;

/* A count that changes whenever there may be a conversion to store. */
uint32_t frl_gateway_conversion_changes(const frl_gateway *gateway);

/* Gives every link, and then the learned stations of the converted ones, from a `*cursor` of 0.
 * False after the last. */
bool frl_gateway_next_conversion(const frl_gateway *gateway, size_t *cursor, frl_time now,
                                 frl_conversion *conversion);

/* Gives back a stored conversion, straight after frl_gateway_init(): first all links and then all
 * stations, each oldest first and with the same `now`. */
void frl_gateway_restore_conversion(frl_gateway *gateway, const frl_conversion *conversion,
                                    frl_time now);

#endif
