/* When to agree on keys with one peer, and what each message of the handshake does. The slow
 * arithmetic is handed out as an frl_agreement. A function with an `out` writes at most one frame
 * of at most FRL_GATE_FRAME_MAX bytes. */
#ifndef FRL_HANDSHAKE_H
#define FRL_HANDSHAKE_H

#include "protocol/handshake/agreement.h"
#include "protocol/handshake/offer.h"
#include "protocol/session/link.h"

typedef enum {
    FRL_REPEAT_NOTHING,
    FRL_REPEAT_HELLO,
    FRL_REPEAT_INIT,
} frl_repeat;

/* While a peer changes its identity it has two keys, and may use either. The link has the one that
 * it used last, and this is the other. */
typedef struct {
    uint8_t public_key[FRL_PUBLIC_KEY_SIZE];
    bool prepared;
    bool its_turn; /* to be tried by a HELLO */
    frl_link_secrets secrets;
} frl_other_key;

/* A handshake is idle, or waits for a step, or repeats a message; never the last two at once. */
typedef struct {
    frl_time repeating_since;
    frl_time repeat_at;
    frl_time quiet_until; /* opens no handshake before then */
    frl_link *link;
    uint32_t confirmations; /* the link's count when we last looked */
    uint32_t outdated;      /* sessions up to this serial were agreed on settings since changed */
    frl_other_key *other;   /* or NULL */
    uint32_t other_until;   /* sessions up to this serial number may be the other key's */
    const char *error;
    frl_step step;
    frl_repeat repeat;
    bool has_own_nonce;
    bool has_response; /* `exchange` holds one that may be asked for again */
    uint8_t own_nonce[FRL_GATE_NONCE_SIZE];
    uint8_t hello_nonce[FRL_GATE_NONCE_SIZE];
    frl_link_secrets secrets;
    frl_exchange exchange;
} frl_handshake;

/* The rate limits on checking MACs. All links share them, since they bound the processor's time. */
typedef struct {
    frl_gate_allowance unsolicited;
    frl_gate_allowance awaited;
} frl_handshake_limits;

void frl_handshake_init(frl_handshake *handshake, frl_link *link);

/* Wants new keys, agreed on the present settings. The old ones carry frames until then. */
void frl_handshake_outdate(frl_handshake *handshake);

/* The same after our own identity has changed. No step may be out. */
void frl_handshake_start_over(frl_handshake *handshake);

static inline bool frl_handshake_is_outdated(const frl_handshake *handshake)
{
    return handshake->link->current->serial <= handshake->outdated;
}

/* Makes a link that has had no keys never agree on any. `reason` becomes its error. */
void frl_handshake_revoke(frl_handshake *handshake, const char *reason);

/* Call after anything that changed the link or the handshake, and at the time that it returns. */
frl_time frl_handshake_tick(frl_handshake *handshake, frl_time now, frl_writer *out);

/* Makes the next tick send again whatever is being repeated. */
static inline void frl_handshake_repeat_now(frl_handshake *h, frl_time now)
{
    h->repeat_at = frl_earlier(h->repeat_at, now);
}

FRL_MUST_CHECK frl_drop frl_handshake_receive(frl_handshake *handshake,
                                              const frl_gate_message *message,
                                              frl_handshake_limits *limits, frl_time now,
                                              frl_writer *out);

/* For a message that came in at the plant port. If it shows that our cables are swapped, the error
 * becomes frl_cables_are_swapped, and `out` gets a frame for that port which tells the peer. */
void frl_handshake_receive_at_plant(frl_handshake *handshake, const frl_gate_message *message,
                                    frl_handshake_limits *limits, frl_time now, frl_writer *out);
extern const char frl_cables_are_swapped[];

/* The step that could run now, if any. */
frl_step frl_handshake_wants(const frl_handshake *handshake, frl_time now);

/* Sets up that step. False for lack of random bytes. At most one step of a link may be out. */
FRL_MUST_CHECK bool frl_handshake_begin_step(frl_handshake *handshake, frl_agreement *agreement);

/* Takes the result of frl_agreement_run(), and wipes `agreement`. */
FRL_MUST_CHECK frl_drop frl_handshake_end_step(frl_handshake *handshake, frl_agreement *agreement,
                                               frl_time now, frl_writer *out);

#endif
