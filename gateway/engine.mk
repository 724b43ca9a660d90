# The sources and flags of the engine, for any compiler. Link with --gc-sections: that is what
# leaves out the algorithms which frl_suites[] does not name.

DEFAULT_SUITES := aes128-gcm aes256-gcm aes128-gmac aes256-gmac chacha20-poly1305 \
    twofish128-ctr+hmac-sha256
SUITE_TABLE = $(PYTHON) -m ferrule.config.suite_table
SUITE_TOOLS := $(addprefix host-tools/ferrule/config/,algorithms.py suites.py suite_table.py)

include protocol/algorithms/backends.mk
ENGINE_FOLDERS := protocol $(addprefix protocol/,frames handshake session) \
    $(addprefix gateway/,config engine engine/* manage manage/*)
ENGINE_SRC := $(wildcard $(ENGINE_FOLDERS:%=%/*.c)) $(ALGORITHMS.host)

LIBTOMCRYPT_FILES := $(shell grep -o '"[a-z0-9_/*]*\.c"' protocol/algorithms.toml | tr -d '"') \
    math/ltm_desc.c math/multi.c misc/zeromem.c misc/crypt/crypt_ltc_mp_descriptor.c \
    pk/ecc/ecc.c pk/ecc/ltc_ecc_map.c pk/ecc/ltc_ecc_mulmod_timing.c pk/ecc/ltc_ecc_points.c \
    pk/ecc/ltc_ecc_projective_add_point.c pk/ecc/ltc_ecc_projective_dbl_point.c
CRYPTO_SRC := $(sort $(wildcard $(addprefix $(LIBTOMCRYPT_DIR)/src/,$(LIBTOMCRYPT_FILES)))) \
    $(wildcard $(LIBTOMMATH_DIR)/bn_*.c)

# It passes an int32_t for an int. On a Cortex-M those are two types, which GCC 14 refuses.
LIBTOMMATH_CFLAGS := -w -Wno-incompatible-pointer-types

# ARGTYPE=4 makes a bad argument an error, not an abort. No mode here needs AES's inverse.
ENGINE_CPPFLAGS := -I. -isystem $(LIBTOMCRYPT_DIR)/src/headers -isystem $(LIBTOMMATH_DIR) \
    -DLTC_SOURCE -DARGTYPE=4 -DENCRYPT_ONLY -DLTC_NO_FILE -DLTC_NO_TEST -DLTC_NO_PRNGS -DLTC_NO_PKCS \
    -DLTC_NO_MISC -DLTC_NO_PK -DLTC_MECC -DLTC_DER -DLTC_NO_CURVES -DLTC_ECC256 -DLTM_DESC \
    -DMP_NO_FILE -DMP_NO_DEV_URANDOM -DMP_FIXED_CUTOFFS
