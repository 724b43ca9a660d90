/* Other libraries' algorithms, for `ferrule bench --peers`. */
#ifndef FRL_BENCH_PEERS_H
#define FRL_BENCH_PEERS_H

#include "firmware/bench/cases/cases.h"

extern const frl_bench_aead frl_bench_wolfssl_aes128_gcm;
extern const frl_bench_aead frl_bench_wolfssl_chacha20_poly1305;
extern const frl_bench_agreement frl_bench_wolfssl_ecdh_p256;

extern const frl_bench_aead frl_bench_mbedtls_aes128_gcm;
extern const frl_bench_aead frl_bench_mbedtls_chacha20_poly1305;
extern const frl_bench_agreement frl_bench_mbedtls_ecdh_p256;

extern const frl_bench_aead frl_bench_cryptogams_aes128_gcm;
extern const frl_bench_aead frl_bench_cryptogams_chacha20_poly1305;

#endif
