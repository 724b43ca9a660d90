/* Reaches every algorithm through the table of all suites. Each buffer is a heap block that ends
 * where its data does, so that ASan sees an overrun of one byte. */
#include "tests/algorithms/probe.h"

#include <stdlib.h>

#include "protocol/algorithms/aeads/acorn128.h"
#include "protocol/algorithms/aeads/ascon-aead128.h"
#include "protocol/algorithms/backends/tuned/p256-field.h"
#include "protocol/algorithms/ciphers/aes.h"
#include "protocol/algorithms/ciphers/block.h"
#include "protocol/algorithms/curves/p256.h"
#include "protocol/algorithms/legacy/xxtea.h"
#include "protocol/algorithms/macs/poly1305-aes.h"
#include "protocol/algorithms/macs/umac.h"
#include "protocol/algorithms/modes/gcm.h"
#include "tests/algorithms/fields.h"

/* In the order of a request's fields. OUT and ICV go back in the reply. */
enum {
    KEY,
    NONCE,
    AAD,
    IN,
    OUT,
    ICV,
    BUFFERS
};

enum {
    STALE = 0xA5
};

typedef struct {
    uint8_t *block;
    uint8_t *data;
    size_t size;
} buffer;

typedef struct {
    const frl_suite *suite;
    frl_direction direction;
    buffer buffers[BUFFERS];
    frl_message message;
    const uint8_t *key;
    uint8_t *icv;
    void *context;
} job;

static void *allocate(size_t size)
{
    void *block = malloc(size ? size : 1);
    if (!block) {
        __builtin_trap();
    }
    return memset(block, STALE, size);
}

/* Moves the new context, which may therefore hold no pointer into itself. */
static bool keyed(job *work, size_t context_size, bool done)
{
    void *moved = memcpy(allocate(context_size), work->context, context_size);
    memset(work->context, STALE, context_size);
    free(work->context);
    work->context = moved;
    return done;
}

static bool key_cipher(job *work)
{
    const frl_cipher *cipher = work->suite->cipher;
    work->context = allocate(cipher->context_size);
    return keyed(work, cipher->context_size,
                 cipher->init(work->context, work->key, work->buffers[KEY].size));
}

static bool key_mac(job *work)
{
    const frl_mac *mac = work->suite->mac;
    work->context = allocate(mac->context_size);
    return mac->key_size == work->buffers[KEY].size &&
           keyed(work, mac->context_size, mac->init(work->context, work->key));
}

static bool run_ecb(job *work)
{
    const frl_cipher *cipher = work->suite->cipher;
    const frl_message *message = &work->message;
    if (!key_cipher(work)) {
        return false;
    }
    for (size_t done = 0; done < message->size; done += cipher->block_size) {
        (work->direction == FRL_SEAL ? cipher->encrypt : cipher->decrypt)(
            work->context, &message->in[done], &message->out[done]);
    }
    return true;
}

static bool run_chaining(job *work, frl_chaining *chaining)
{
    if (!key_cipher(work)) {
        return false;
    }
    chaining(work->suite->cipher, work->context, work->buffers[NONCE].data, work->direction,
             &work->message);
    return true;
}

static bool run_xxtea(job *work)
{
    memmove(work->message.out, work->message.in, work->message.size);
    frl_xxtea(work->key, work->direction, work->message.out, work->message.size);
    return true;
}

static bool run_suite(job *work)
{
    const frl_suite *suite = work->suite;
    const size_t context_size = suite->mode->context_size(suite);
    work->context = allocate(context_size);
    if (!keyed(work, context_size, suite->mode->init(suite, work->context, work->key))) {
        return false;
    }
    return work->direction == FRL_SEAL
               ? frl_suite_seal(suite, work->context, &work->message, work->icv)
               : frl_suite_open(suite, work->context, &work->message, work->icv);
}

/* The handshake does not use the suite's back end. */
static bool run_handshake_gcm(job *work)
{
    static frl_suite suite = {.mode = &frl_mode_gcm, .cipher = &frl_cipher_aes};
    suite.key_size = work->suite->key_size;
    work->suite = &suite;
    return run_suite(work);
}

static bool run_mac(job *work)
{
    if (!key_mac(work)) {
        return false;
    }
    work->suite->mac->compute(work->context, &work->message, work->message.in, work->icv);
    return true;
}

/* The four that follow take the nonces of their specifications, which a frame does not have. */

static bool run_umac(job *work)
{
    if (!key_mac(work)) {
        return false;
    }
    const frl_span nonce = {work->message.nonce, work->buffers[NONCE].size};
    frl_umac(work->context, nonce, &work->message, work->message.in, work->icv);
    return true;
}

static bool run_poly1305_aes(job *work)
{
    if (!key_mac(work)) {
        return false;
    }
    frl_poly1305_aes(work->context, work->message.nonce, &work->message, work->message.in,
                     work->icv);
    return true;
}

static bool run_ascon(job *work)
{
    frl_ascon_aead128(work->key, work->message.nonce, work->direction, &work->message, work->icv);
    return true;
}

static bool run_acorn(job *work)
{
    frl_acorn128(work->key, work->message.nonce, work->direction, &work->message, work->icv);
    return true;
}

/* The four that follow answer in the place of the ICV. */

static bool run_p256_key(job *work)
{
    return frl_p256_public_key(work->key, work->icv);
}

static bool run_p256_ecdh(job *work)
{
    return frl_p256_ecdh(work->key, work->message.in, work->icv);
}

/* The text is the public key and the signature. */
static bool run_p256_verify(job *work)
{
    const uint8_t *text = work->message.in;
    work->icv[0] = frl_p256_verify(text, work->key, &text[FRL_PUBLIC_KEY_SIZE]);
    return true;
}

/* The sum, the difference and the product, each in the place of an operand. */
static bool run_p256_field(job *work)
{
    frl_element a;
    frl_element b;
    memcpy(&a, work->key, sizeof a);
    memcpy(&b, work->message.in, sizeof b);
    frl_element results[] = {a, b, a};
    frl_p256_add(&results[0], &results[0], &b);
    frl_p256_subtract(&results[1], &a, &results[1]);
    frl_p256_multiply(&results[2], &results[2], &b);
    memcpy(work->icv, results, sizeof results);
    return true;
}

static const struct {
    const char *name;
    bool (*run)(job *work);
    frl_chaining *chaining;
} operations[] = {
    {"ecb", run_ecb, NULL},
    {"ctr", NULL, frl_block_ctr},
    {"cbc", NULL, frl_block_cbc},
    {"cfb", NULL, frl_block_cfb},
    {"ofb", NULL, frl_block_ofb},
    {"xxtea", run_xxtea, NULL},
    {"suite", run_suite, NULL},
    {"handshake-gcm", run_handshake_gcm, NULL},
    {"mac", run_mac, NULL},
    {"umac", run_umac, NULL},
    {"poly1305-aes", run_poly1305_aes, NULL},
    {"ascon-aead128", run_ascon, NULL},
    {"acorn128", run_acorn, NULL},
    {"p256-key", run_p256_key, NULL},
    {"p256-ecdh", run_p256_ecdh, NULL},
    {"p256-verify", run_p256_verify, NULL},
    {"p256-field", run_p256_field, NULL},
};

static bool run(frl_span name, job *work)
{
    for (size_t i = 0; i < FRL_COUNT(operations); i++) {
        if (field_is(name, operations[i].name)) {
            return operations[i].run ? operations[i].run(work)
                                     : run_chaining(work, operations[i].chaining);
        }
    }
    return false;
}

/* How far from an aligned address to put the data, then the data. */
static buffer take_buffer(frl_reader *requests)
{
    const size_t offset = frl_take_uint(requests, 1);
    const frl_span field = take_field(requests);
    uint8_t *block = allocate(offset + field.size);
    return (buffer){block, memcpy(&block[offset], field.data, field.size), field.size};
}

static void answer(frl_reader *requests, frl_writer *replies)
{
    const frl_span operation = take_field(requests);
    const frl_span suite = take_field(requests);
    job work = {.suite = frl_suite_find((const char *)suite.data, suite.size)};
    work.direction = frl_take_uint(requests, 1) ? FRL_OPEN : FRL_SEAL;
    const bool in_place = frl_take_uint(requests, 1);
    buffer *buffers = work.buffers;
    for (size_t i = 0; i < BUFFERS; i++) {
        buffers[i] = take_buffer(requests);
    }
    const buffer *out = &buffers[in_place ? IN : OUT];
    work.key = buffers[KEY].data;
    work.icv = buffers[ICV].data;
    work.message = (frl_message){.nonce = buffers[NONCE].data,
                                 .aad = buffers[AAD].data,
                                 .aad_size = buffers[AAD].size,
                                 .in = buffers[IN].data,
                                 .out = out->data,
                                 .size = buffers[IN].size};

    frl_put_uint(replies, !requests->failed && work.suite && run(operation, &work), 1);
    frl_put(replies, out->data, out->size);
    frl_put(replies, work.icv, buffers[ICV].size);

    free(work.context);
    for (size_t i = 0; i < BUFFERS; i++) {
        free(buffers[i].block);
    }
}

size_t probe(const uint8_t *requests, size_t size, uint8_t *replies)
{
    frl_reader reader = frl_read(requests, size);
    frl_writer writer = frl_write(replies, size);
    while (reader.left > 0 && !reader.failed) {
        answer(&reader, &writer);
    }
    return reader.failed || writer.failed ? 0 : writer.used;
}
