/* A link's two sessions: the one that carries frames, and the one before or after it. */
#ifndef FRL_LINK_H
#define FRL_LINK_H

#include "protocol/handshake/endpoints.h"
#include "protocol/session/session.h"

enum {
    FRL_LINK_CONTEXTS = 4 /* two sessions, two directions */
};

typedef enum {
    FRL_SPARE_EMPTY,
    FRL_SPARE_PREVIOUS, /* for frames that are still under way */
    FRL_SPARE_NEXT,     /* until a frame arrives under it */
} frl_spare_use;

typedef struct {
    frl_local *local;
    frl_remote remote;
    size_t context_size;
    frl_session *current; /* has no keys before the first handshake */
    frl_session *spare;
    frl_spare_use spare_use;
    bool peer_protects; /* by its last heartbeat, however long ago */
    uint8_t peer_says;  /* the flags of that heartbeat */
    bool converted;     /* the peer has said that it protects, while we monitor */
    uint8_t unanswered; /* handshakes since the last echo, up to 2 */
    frl_session sessions[2];
    frl_time current_since;
    frl_time spare_since;
    frl_time heartbeat_at;
    frl_time heartbeat_sent;
    frl_time echoed;                /* the peer has heard a heartbeat that we sent at that time */
    frl_time peer_plant_lost_until; /* just after it last said that it had lost its plant link */
    frl_time probe_at;              /* the initiator's heartbeat under the next keys */
    uint32_t sessions_started;
    uint32_t sessions_confirmed;
    uint32_t twins_until;    /* in whole seconds; see frl_link_has_twins() */
    uint8_t late_heartbeats; /* under the previous keys, since the peer has had the current ones */
} frl_link;

/* An authenticated frame. */
typedef struct {
    const frl_session *session;
    uint32_t pn;
    frl_content content;
} frl_opened;

/* The bytes for the keys of a link that offers those suites, and that keeps the keys of `previous`
 * unless that is NULL. */
size_t frl_link_key_memory(const frl_suite_list *suites, const frl_link *previous);

/* The link is all zeros. It has no memory for keys until frl_link_move_keys(). */
void frl_link_init(frl_link *link, frl_local *local);

/* For a link that was copied from `origin`, which is not read. */
void frl_link_moved(frl_link *link, const frl_link *origin, frl_local *local);

static inline void frl_link_resize_keys(frl_link *link, size_t key_memory_size)
{
    link->context_size = key_memory_size / FRL_LINK_CONTEXTS;
}

static inline size_t frl_link_key_size(const frl_link *link)
{
    return FRL_LINK_CONTEXTS * link->context_size;
}

/* Gives the keys a new place, which may overlap the old. Call it for all links in the order of
 * their memory with `upwards` false, then in reverse with it true, and then frl_link_tidy_keys().
 */
void frl_link_move_keys(frl_link *link, uint8_t *key_memory, bool upwards);
void frl_link_tidy_keys(frl_link *link);

/* Whether both ends are in monitor mode, as far as we know. */
static inline bool frl_link_in_clear(const frl_link *link)
{
    return link->remote.monitor && !link->peer_protects;
}

/* The last instant at which the link is secured unless the peer is heard again. Needs keys. */
static inline frl_time frl_link_secured_until(const frl_link *link)
{
    /* New keys count as a sign of life, since a slow handshake leaves their first anchor old. */
    const frl_time heard = frl_anchors_newest(&link->current->anchors);
    return (heard > link->current_since ? heard : link->current_since) +
           link->current->keys.max_delay;
}

static inline bool frl_link_secured(const frl_link *link, frl_time now)
{
    return link->current->keys.suite && now <= frl_link_secured_until(link);
}

/* Whether a heartbeat has gone there and back within the last `span`. New keys do not prove that.
 */
static inline bool frl_link_answered(const frl_link *link, frl_time span, frl_time now)
{
    return link->echoed != 0 && now <= link->echoed + span;
}

/* Whether two gateways have lately used the peer's identity. Each takes the link from the other,
 * which goes on sending heartbeats under keys that have been replaced. */
static inline bool frl_link_has_twins(const frl_link *link, frl_time now)
{
    return now < link->twins_until * FRL_SECOND;
}

/* Whether handshakes work, but the heartbeats under their keys get no answer. */
bool frl_link_loses_heartbeats(const frl_link *link, frl_time now);

/* Wipes the spare session. Its contexts are then free for a handshake to fill. */
void frl_link_clear_spare(frl_link *link);

/* Makes `keys`, which use the spare's contexts, the next ones. `born` is when we sent our Noise
 * message. The initiator probes, to make the responder confirm them. */
void frl_link_set_next_keys(frl_link *link, const frl_keys *keys, frl_time born, bool probe,
                            frl_time now);

/* Wipes spare keys that have had their time. Returns when to call again. */
frl_time frl_link_expire(frl_link *link, frl_time now);

static inline frl_time frl_link_heartbeat_at(const frl_link *link)
{
    return frl_earlier(link->heartbeat_at, link->probe_at);
}

/* Seals the heartbeat that is due first. */
FRL_MUST_CHECK frl_drop frl_link_heartbeat(frl_link *link, frl_time now, frl_writer *out);

/* Seals a piece of a plant frame under `session`, which is one of the link's. `vlan` may be NULL.
 */
FRL_MUST_CHECK frl_drop frl_link_seal_piece(const frl_link *link, frl_session *session,
                                            frl_span plant, const uint8_t *vlan, uint8_t index,
                                            uint8_t count, frl_writer *out);

/* Checks a frame whose SCI begins with the peer's address, up to and including its ICV, and acts on
 * a heartbeat. Appends the secure data to `out`, into which `opened` then points. */
FRL_MUST_CHECK frl_drop frl_link_open(frl_link *link, const frl_macsec *frame, frl_time arrived,
                                      frl_time now, frl_writer *out, frl_opened *opened);

/* The last instant at which a plant frame that came under those PNs may be delivered. */
frl_time frl_link_deadline(const frl_link *link, const frl_session *session, uint32_t first_pn,
                           uint32_t last_pn, frl_pace pace);

/* After a frame was refused for its age: if heartbeats were missed, this gets new ones at once. */
void frl_link_refresh(frl_link *link, frl_time now);

#endif
