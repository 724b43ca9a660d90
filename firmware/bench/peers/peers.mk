# The objects of `ferrule bench --peers`, for programs.mk. Whatever the image's level of
# optimisation, each library has the one of -Os, -O2 and -O3 that makes it fastest on the M4.

WOLFSSL_DIR ?= .deps/wolfssl
MBEDTLS_DIR ?= .deps/mbedtls
CRYPTOGAMS_DIR ?= .deps/cryptogams
PEER_CPPFLAGS := -isystem firmware/bench/peers/config -isystem $(WOLFSSL_DIR) \
    -isystem $(MBEDTLS_DIR)/include -DWOLFSSL_USER_SETTINGS -DMBEDTLS_CONFIG_FILE='<mbedtls.h>'
PEER_RULES := $(RULES) firmware/bench/peers/peers.mk $(wildcard firmware/bench/peers/config/*)
PEER_OPT := -O3
$(OUT)/wolfssl/sp_cortexm.o: PEER_OPT := -Os

WOLFSSL_FILES := aes chacha chacha20_poly1305 poly1305 memory sp_cortexm sp_int \
    port/arm/armv8-aes port/arm/thumb2-aes-asm
MBEDTLS_FILES := aes block_cipher gcm chacha20 chachapoly poly1305 bignum bignum_core ecp \
    ecp_curves constant_time platform_util
CRYPTOGAMS_FILES := aes/asm/aes-armv4 modes/asm/ghash-armv4 chacha/asm/chacha-armv4 \
    poly1305/asm/poly1305-armv4

OBJECTS += $(call objects,$(wildcard firmware/bench/peers/*.c)) \
    $(WOLFSSL_FILES:%=$(OUT)/wolfssl/%.o) $(MBEDTLS_FILES:%=$(OUT)/mbedtls/%.o) \
    $(CRYPTOGAMS_FILES:%=$(OUT)/cryptogams/%.o)

$(OUT)/firmware/bench/peers/%.o: firmware/bench/peers/%.c $(PEER_RULES)
	$(call compile,$(PEER_CPPFLAGS) -O3 -Wall -Wextra -Werror)

$(OUT)/wolfssl/%.o: $(WOLFSSL_DIR)/wolfcrypt/src/%.c $(PEER_RULES)
	$(call compile,$(PEER_CPPFLAGS) -std=gnu11 $(PEER_OPT) -w)

$(OUT)/wolfssl/%.o: $(WOLFSSL_DIR)/wolfcrypt/src/%.S $(PEER_RULES)
	$(call compile,$(PEER_CPPFLAGS) -w)

$(OUT)/mbedtls/%.o: $(MBEDTLS_DIR)/library/%.c $(PEER_RULES)
	$(call compile,$(PEER_CPPFLAGS) -std=gnu11 $(PEER_OPT) -w)

.PRECIOUS: $(OUT)/cryptogams/%.S
$(OUT)/cryptogams/%.S: $(CRYPTOGAMS_DIR)/crypto/%.pl $(PEER_RULES)
	mkdir -p $(@D)
	perl $< linux32 $@

$(OUT)/cryptogams/%.o: $(OUT)/cryptogams/%.S
	$(call compile,$(PEER_CPPFLAGS) -w)

# wolfSSL and LibTomCrypt have these names too.
CRYPTOGAMS_CLASHES := AES_set_encrypt_key poly1305_init
$(filter $(OUT)/cryptogams/% %/cryptogams.o,$(OBJECTS)): \
    PEER_CPPFLAGS += $(foreach name,$(CRYPTOGAMS_CLASHES),-D$(name)=cryptogams_$(name))
