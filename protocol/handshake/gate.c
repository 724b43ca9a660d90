#include "protocol/handshake/gate.h"

#include "protocol/handshake/hkdf.h"
#include "protocol/handshake/noise.h"
#include "protocol/secret.h"

enum {
    HEAD_SIZE = FRL_FRAME_MIN + 4 + FRL_GATE_NONCE_SIZE
};

void frl_gate_secret(uint8_t secret[FRL_HASH_SIZE], frl_span label,
                     const uint8_t static_secret[FRL_HASH_SIZE], const uint8_t *sender_key,
                     const uint8_t *receiver_key)
{
    uint8_t info[32 + 2 * FRL_PUBLIC_KEY_SIZE];
    frl_writer writer = frl_write(info, sizeof info);
    frl_put(&writer, label.data, label.size);
    frl_put(&writer, sender_key, FRL_PUBLIC_KEY_SIZE);
    frl_put(&writer, receiver_key, FRL_PUBLIC_KEY_SIZE);
    frl_hkdf((frl_span){0}, (frl_span){static_secret, FRL_HASH_SIZE}, (frl_span){info, writer.used},
             secret, FRL_HASH_SIZE);
}

void frl_gate_key(frl_hmac_key *key, frl_span label, const uint8_t static_secret[FRL_HASH_SIZE],
                  const uint8_t *sender_key, const uint8_t *receiver_key)
{
    uint8_t secret[FRL_HASH_SIZE];
    frl_gate_secret(secret, label, static_secret, sender_key, receiver_key);
    frl_hmac_init(key, (frl_span){secret, sizeof secret});
    frl_wipe(secret, sizeof secret);
}

static bool rest_fits(uint32_t type, size_t size)
{
    switch (type) {
    case FRL_GATE_HELLO:
    case FRL_GATE_WRONG_PORT:
        return size == 0;
    case FRL_GATE_CHALLENGE:
        return size == FRL_GATE_NONCE_SIZE;
    case FRL_GATE_INIT:
    case FRL_GATE_RESPONSE:
        return size >= FRL_NOISE_OVERHEAD && size <= FRL_NOISE_MESSAGE_MAX;
    default:
        return false;
    }
}

frl_drop frl_gate_parse(frl_gate_message *message, const frl_ethernet *ethernet)
{
    frl_reader reader = ethernet->payload;
    if (frl_take_uint(&reader, 1) != FRL_HANDSHAKE_VERSION) {
        return reader.failed ? FRL_DROP_MALFORMED : FRL_DROP_HANDSHAKE_VERSION;
    }
    uint32_t type = frl_take_uint(&reader, 1);
    size_t length = frl_take_uint(&reader, 2);
    if (length < FRL_GATE_NONCE_SIZE || !rest_fits(type, length - FRL_GATE_NONCE_SIZE)) {
        return FRL_DROP_MALFORMED;
    }
    message->destination = ethernet->destination;
    message->source = ethernet->source;
    message->type = (frl_gate_type)type;
    message->nonce = frl_take(&reader, FRL_GATE_NONCE_SIZE);
    message->rest.size = length - FRL_GATE_NONCE_SIZE;
    message->rest.data = frl_take(&reader, message->rest.size);
    message->mac = frl_take(&reader, FRL_GATE_MAC_SIZE);
    return reader.failed ? FRL_DROP_MALFORMED : FRL_ACCEPT;
}

/* Writes all that comes before message->rest, and computes the MAC of the two. */
static void authenticate(const frl_gate_message *message, const frl_hmac_key *key,
                         uint8_t head[HEAD_SIZE], uint8_t mac[FRL_HASH_SIZE])
{
    frl_writer writer = frl_write(head, HEAD_SIZE);
    frl_put(&writer, message->destination, FRL_ADDRESS_SIZE);
    frl_put(&writer, message->source, FRL_ADDRESS_SIZE);
    frl_put_uint(&writer, FRL_ETHERTYPE, 2);
    frl_put_uint(&writer, FRL_HANDSHAKE_VERSION, 1);
    frl_put_uint(&writer, message->type, 1);
    frl_put_uint(&writer, (uint32_t)(FRL_GATE_NONCE_SIZE + message->rest.size), 2);
    frl_put(&writer, message->nonce, FRL_GATE_NONCE_SIZE);
    const frl_span parts[] = {{head, HEAD_SIZE}, message->rest};
    frl_hmac(key, parts, FRL_COUNT(parts), mac);
}

bool frl_gate_authentic(const frl_gate_message *message, const frl_hmac_key *key)
{
    uint8_t head[HEAD_SIZE];
    uint8_t mac[FRL_HASH_SIZE];
    authenticate(message, key, head, mac);
    return frl_secrets_equal(mac, message->mac, FRL_GATE_MAC_SIZE);
}

void frl_gate_write(const frl_gate_message *message, const frl_hmac_key *key, frl_writer *out)
{
    uint8_t head[HEAD_SIZE];
    uint8_t mac[FRL_HASH_SIZE];
    authenticate(message, key, head, mac);
    frl_put(out, head, sizeof head);
    frl_put(out, message->rest.data, message->rest.size);
    frl_put(out, mac, FRL_GATE_MAC_SIZE);
}

frl_gate_allowance frl_gate_allowance_for(size_t peers)
{
    return (frl_gate_allowance){.burst = (16 + 2 * (frl_time)peers) * FRL_GATE_CHECK_INTERVAL};
}

bool frl_gate_allows(frl_gate_allowance *allowance, frl_time now)
{
    frl_time full_at = (allowance->full_at > now ? allowance->full_at : now);
    full_at += FRL_GATE_CHECK_INTERVAL;
    if (full_at - now > allowance->burst) {
        return false;
    }
    allowance->full_at = full_at;
    return true;
}
