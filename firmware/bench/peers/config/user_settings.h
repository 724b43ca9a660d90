/* wolfSSL: only wolfCrypt, with its Thumb-2 assembly for AES, GHASH and P-256. */
#define WOLFCRYPT_ONLY
#define SINGLE_THREADED
#define NO_FILESYSTEM
#define NO_WRITEV
#define NO_ASN_TIME
#define WC_NO_RNG
#define WOLFSSL_IGNORE_FILE_WARN
#define NO_RSA
#define NO_DH
#define NO_DSA

/* The assembly has only this size of table, and is faster than the C with its larger one. */
#define HAVE_AESGCM
#define GCM_TABLE_4BIT
#define WOLFSSL_ARMASM
#define WOLFSSL_ARMASM_NO_HW_CRYPTO
#define WOLFSSL_ARMASM_NO_NEON
#define WOLFSSL_ARM_ARCH 7

#define HAVE_CHACHA
#define HAVE_POLY1305

#define HAVE_ECC
#define HAVE_ECC_DHE
#define ECC_TIMING_RESISTANT
#define ECC_USER_CURVES
#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_MATH
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_ARM_CORTEX_M_ASM
#define WOLFSSL_SP_NO_MALLOC
#define SP_WORD_SIZE 32
#ifndef __ARM_ARCH_7EM__
#define WOLFSSL_SP_NO_UMAAL
#endif
