# The Linux daemon. It needs a C compiler, OpenSSL 3's headers, LibTomCrypt, LibTomMath and lwIP,
# and links only to libc. It loads OpenSSL's libcrypto if the system has that (libcrypto.h).
# The tests also run a build of it under ASan and UBSan.

DAEMON_BUILD ?= $(BUILD)/linux
DAEMON_SRC := $(wildcard gateway/linux/*.c gateway/linux/*/*.c) $(IP_SRC)
# On a 32-bit processor, the time of day would otherwise end in 2038.
DAEMON_CPPFLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
    $(ENGINE_CPPFLAGS) $(IP_CPPFLAGS)
DAEMON_CFLAGS := -g -pthread -fPIE -ffunction-sections -fdata-sections -MMD -MP \
    "-ffile-prefix-map=$$PWD=."
DAEMON_WARNINGS := $(WARNINGS) -Wshadow -Wconversion -Wformat=2
DAEMON_LDFLAGS := -pthread -pie -Wl,--gc-sections,-z,relro,-z,now,-z,noexecstack

DAEMON_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
DAEMON_FLOW_x86_64 := -fcf-protection=full
DAEMON_FLOW_aarch64 := -mbranch-protection=standard
DAEMON_FLAGS_hardened := -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
    -fstack-clash-protection $(DAEMON_FLOW_$(DAEMON_MACHINE))
DAEMON_FLAGS_sanitized := -O1 -fno-omit-frame-pointer $(SANITIZERS)

# The sanitized daemon shares the engine's objects with the C tests (tests/gateway/build.mk).
DAEMON_ENGINE_sanitized := $(filter-out %/suite_table.o,$(call host-objects,sanitized))
DAEMON_ENGINE_hardened := $(patsubst %.c,$(DAEMON_BUILD)/hardened/%.o,$(ENGINE_SRC) \
    $(patsubst $(LIBTOMMATH_DIR)/%,libtommath/%,$(CRYPTO_SRC:$(LIBTOMCRYPT_DIR)/%=libtomcrypt/%)))
DAEMON_RULES := gateway/engine.mk gateway/ip/ip.mk gateway/linux/build.mk

# $(call daemon-compile,FLAVOUR,WARNINGS)
define daemon-compile
	mkdir -p $(@D)
	$(CC) $(DAEMON_CPPFLAGS) $(DAEMON_CFLAGS) $(DAEMON_FLAGS_$1) $2 -c $< -o $@
endef

$(DAEMON_BUILD)/hardened/libtomcrypt/%.o: $(LIBTOMCRYPT_DIR)/%.c $(DAEMON_RULES)
	$(call daemon-compile,hardened,-w)

$(DAEMON_BUILD)/hardened/libtommath/%.o: $(LIBTOMMATH_DIR)/%.c $(DAEMON_RULES)
	$(call daemon-compile,hardened,-w)

# $(call daemon-rules,FLAVOUR,PROGRAM)
define daemon-rules
$(DAEMON_BUILD)/$1/%.o: %.c $(DAEMON_RULES)
	$$(call daemon-compile,$1,$$(DAEMON_WARNINGS))

$(IP_SRC:%.c=$(DAEMON_BUILD)/$1/%.o): $(IP_CONFIG)
$(DAEMON_BUILD)/$1/lwip/%.o: $(LWIP_DIR)/%.c $(DAEMON_RULES) $(IP_CONFIG)
	$$(call daemon-compile,$1,$(LWIP_CFLAGS))

$(DAEMON_BUILD)/$1/suite_table.o: $(DAEMON_BUILD)/suite_table.c $(DAEMON_RULES)
	$$(call daemon-compile,$1,$$(DAEMON_WARNINGS))

$(DAEMON_BUILD)/$2: $(patsubst %.c,$(DAEMON_BUILD)/$1/%.o,$(DAEMON_SRC) suite_table.c \
        $(addprefix lwip/,$(LWIP_FILES))) $(DAEMON_ENGINE_$1)
	$(CC) $(DAEMON_FLAGS_$1) $(DAEMON_LDFLAGS) $$^ -ldl -o $$@

-include $(wildcard $(patsubst %.c,$(DAEMON_BUILD)/$1/%.d,$(DAEMON_SRC) $(ENGINE_SRC) suite_table.c \
    $(addprefix lwip/,$(LWIP_FILES))))
endef
$(eval $(call daemon-rules,hardened,ferruled))
$(eval $(call daemon-rules,sanitized,sanitized/ferruled))

$(DAEMON_BUILD)/suite_table.c: protocol/algorithms.toml $(DAEMON_RULES) $(SUITE_TOOLS)
	mkdir -p $(@D)
	$(SUITE_TABLE) --out $@ $(LIBCRYPTO_BACKENDS) all
	touch $@

.PHONY: daemon daemon-sanitized
daemon: $(DAEMON_BUILD)/ferruled
daemon-sanitized: $(DAEMON_BUILD)/sanitized/ferruled
