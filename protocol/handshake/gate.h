/* The frames of the handshake, and the MAC that keeps strangers from causing an ECDH. */
#ifndef FRL_GATE_H
#define FRL_GATE_H

#include "protocol/algorithms/macs/hmac-sha256.h"
#include "protocol/drop.h"
#include "protocol/frames/ethernet.h"

enum {
    FRL_GATE_FRAME_MAX =
        FRL_FRAME_MIN + 4 + FRL_GATE_NONCE_SIZE + FRL_NOISE_MESSAGE_MAX + FRL_GATE_MAC_SIZE
};

typedef enum {
    FRL_GATE_HELLO = 1,
    FRL_GATE_CHALLENGE,
    FRL_GATE_INIT,
    FRL_GATE_RESPONSE,
    FRL_GATE_WRONG_PORT = 7, /* 5 and 6 are management's */
} frl_gate_type;

typedef struct {
    const uint8_t *destination;
    const uint8_t *source;
    frl_gate_type type;
    const uint8_t *nonce;
    frl_span rest; /* a CHALLENGE's second nonce, or a Noise message */
    const uint8_t *mac;
} frl_gate_message;

/* An allowance of MAC checks: a token bucket, kept as the time at which it is full again. */
typedef struct {
    frl_time full_at;
    frl_time burst;
} frl_gate_allowance;

/* The label has at most 32 bytes. */
void frl_gate_key(frl_hmac_key *key, frl_span label, const uint8_t static_secret[FRL_HASH_SIZE],
                  const uint8_t *sender_key, const uint8_t *receiver_key);

/* The same key, as frl_hmac_init() takes it. */
void frl_gate_secret(uint8_t secret[FRL_HASH_SIZE], frl_span label,
                     const uint8_t static_secret[FRL_HASH_SIZE], const uint8_t *sender_key,
                     const uint8_t *receiver_key);

/* For a frame whose type is FRL_ETHERTYPE. */
FRL_MUST_CHECK frl_drop frl_gate_parse(frl_gate_message *message, const frl_ethernet *ethernet);

FRL_MUST_CHECK bool frl_gate_authentic(const frl_gate_message *message, const frl_hmac_key *key);

/* Writes the whole frame, and ignores message->mac. */
void frl_gate_write(const frl_gate_message *message, const frl_hmac_key *key, frl_writer *out);

frl_gate_allowance frl_gate_allowance_for(size_t peers);
FRL_MUST_CHECK bool frl_gate_allows(frl_gate_allowance *allowance, frl_time now);

#endif
