/* ECDH, and the checking of ECDSA signatures, on NIST P-256. The tuned back end uses no heap, and
 * neither branches on a private key nor indexes by one. LibTomCrypt's does all three, and returns
 * false if malloc() fails. */
#ifndef FRL_P256_H
#define FRL_P256_H

#include "protocol/base.h"

/* Of the group, big-endian. */
extern const uint8_t frl_p256_order[FRL_PRIVATE_KEY_SIZE];

/* Whether the scalar is between 1 and the group's order. */
FRL_MUST_CHECK bool frl_p256_private_key_valid(const uint8_t key[FRL_PRIVATE_KEY_SIZE]);

/* Whether this is an uncompressed point on the curve. */
FRL_MUST_CHECK bool frl_p256_public_key_valid(const uint8_t key[FRL_PUBLIC_KEY_SIZE]);

FRL_MUST_CHECK bool frl_p256_public_key(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                                        uint8_t public_key[FRL_PUBLIC_KEY_SIZE]);

/* Validates both keys. */
FRL_MUST_CHECK bool frl_p256_ecdh(const uint8_t private_key[FRL_PRIVATE_KEY_SIZE],
                                  const uint8_t public_key[FRL_PUBLIC_KEY_SIZE],
                                  uint8_t secret[FRL_HASH_SIZE]);

/* FIPS 186-5, 6.4.2. The signature is r and then s, big-endian. All arguments are public. It may
 * refuse a hash that is 0 modulo the order, for which nobody knows a message. */
FRL_MUST_CHECK bool frl_p256_verify(const uint8_t public_key[FRL_PUBLIC_KEY_SIZE],
                                    const uint8_t hash[FRL_HASH_SIZE],
                                    const uint8_t signature[2 * FRL_PRIVATE_KEY_SIZE]);

/* For that: the x of a G + b Q. False if a scalar or the key is invalid, or the sum is no point. */
FRL_MUST_CHECK bool frl_p256_combine(const uint8_t a[FRL_PRIVATE_KEY_SIZE],
                                     const uint8_t b[FRL_PRIVATE_KEY_SIZE],
                                     const uint8_t q[FRL_PUBLIC_KEY_SIZE],
                                     uint8_t x[FRL_PRIVATE_KEY_SIZE]);

FRL_MUST_CHECK bool frl_p256_self_test(void);

#endif
