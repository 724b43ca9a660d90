# Host builds of the engine: the C tests, under ASan and UBSan, and a plain shared library that the
# Python tests load.

HOST := $(BUILD)/host
HOST_CFLAGS := -std=c11 -g -fno-omit-frame-pointer -ffunction-sections -fdata-sections -MMD -MP
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
HOST_FLAGS_plain := -O2 -fPIC
HOST_FLAGS_sanitized := -O1 $(SANITIZERS)

C_TESTS := $(patsubst tests/gateway/%.c,$(HOST)/%,$(wildcard tests/gateway/test_*.c tests/gateway/*/test_*.c))
C_TEST_SUPPORT := $(wildcard tests/support/c/*.c) firmware/loader/loader.c
C_TEST_RUNNER := tests/gateway/runner.c $(C_TEST_SUPPORT)
C_TEST_SRC := $(wildcard tests/gateway/*.c tests/gateway/*/*.c) $(C_TEST_SUPPORT)

# $(call host-objects,FLAVOUR): the engine and its libraries. LibTomMath is never instrumented: it
# sees only its own numbers, and a test of 256 peers spends nearly all its time there.
host-objects = $(patsubst %.c,$(HOST)/$1/%.o,$(ENGINE_SRC) suite_table.c) \
    $(patsubst $(LIBTOMMATH_DIR)/%.c,$(HOST)/plain/libtommath/%.o, \
        $(CRYPTO_SRC:$(LIBTOMCRYPT_DIR)/%.c=$(HOST)/$1/libtomcrypt/%.o))

define host-library-rule
$(HOST)/$1/$2/%.o: $3/%.c gateway/engine.mk tests/gateway/build.mk
	mkdir -p $$(@D)
	$(CC) $(HOST_CFLAGS) $(HOST_FLAGS_$1) $(ENGINE_CPPFLAGS) -w -c $$< -o $$@
endef
$(eval $(call host-library-rule,plain,libtommath,$(LIBTOMMATH_DIR)))

define host-rules
$(call host-library-rule,$1,libtomcrypt,$(LIBTOMCRYPT_DIR))

$(HOST)/$1/%.o: %.c gateway/engine.mk tests/gateway/build.mk
	mkdir -p $$(@D)
	$(CC) $(HOST_CFLAGS) $(HOST_FLAGS_$1) $(ENGINE_CPPFLAGS) $(WARNINGS) -Wshadow -Wconversion \
	    -c $$< -o $$@

$(HOST)/$1/suite_table.o: $(HOST)/suite_table.c
	$(CC) $(HOST_CFLAGS) $(HOST_FLAGS_$1) $(ENGINE_CPPFLAGS) $(WARNINGS) -c $$< -o $$@

-include $(wildcard $(patsubst %.c,$(HOST)/$1/%.d,$(ENGINE_SRC) $(C_TEST_SRC) suite_table.c))
endef
$(foreach flavour,plain sanitized,$(eval $(call host-rules,$(flavour))))

$(HOST)/suite_table.c: protocol/algorithms.toml gateway/engine.mk \
        $(SUITE_TOOLS)
	$(SUITE_TABLE) --out $@ all
	touch $@

$(HOST)/libferrule.so: $(call host-objects,plain) tests/gateway/exports.map
	$(CC) -shared -Wl,--gc-sections,--no-undefined,--version-script=tests/gateway/exports.map \
	    $(filter %.o,$^) -o $@

# Whatever defines __wrap_NAME takes the place of NAME.
wraps-of = $(shell grep -oh '__wrap_[a-z0-9_]*' $1 | sort -u | sed 's/__wrap_/-Wl,--wrap=/')

$(C_TESTS): $(HOST)/%: $(HOST)/sanitized/tests/gateway/%.o $(call host-objects,sanitized) \
        $(patsubst %.c,$(HOST)/sanitized/%.o,$(C_TEST_RUNNER))
	mkdir -p $(@D)
	$(CC) $(SANITIZERS) -Wl,--gc-sections $^ -lcmocka -o $@ $(call wraps-of,tests/gateway/$*.c)

# Fast enough to try every suite, and every pair of power cuts.
PLAIN_C_TESTS := $(addprefix $(HOST)/plain/,test_suites manage/test_loader)
$(PLAIN_C_TESTS): $(HOST)/plain/%: $(HOST)/plain/tests/gateway/%.o $(call host-objects,plain) \
        $(patsubst %.c,$(HOST)/plain/%.o,$(C_TEST_RUNNER))
	mkdir -p $(@D)
	$(CC) -Wl,--gc-sections $^ -lcmocka -o $@ $(call wraps-of,tests/gateway/$*.c)

.PHONY: c-tests
c-tests: $(HOST)/libferrule.so $(C_TESTS) $(PLAIN_C_TESTS)
