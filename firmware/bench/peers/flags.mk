PEER_CPPFLAGS := -isystem firmware/bench/peers/config -isystem $(WOLFSSL_DIR) \
    -isystem $(MBEDTLS_DIR)/include -DWOLFSSL_USER_SETTINGS -DMBEDTLS_CONFIG_FILE='<mbedtls.h>'
