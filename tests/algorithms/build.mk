# The probe, for the host and for Cortex-M, and the libraries that its answers are compared with.

ALGORITHMS := $(BUILD)/algorithms

PROBE_SRC := $(addprefix protocol/,frames/padding.c cursor.c secret.c suite.c)
PROBE_LIBRARY := $(patsubst $(LIBTOMCRYPT_DIR)/%,libtomcrypt/%, \
    $(filter-out $(addprefix $(LIBTOMCRYPT_DIR)/src/,pk/% math/%), \
        $(filter $(LIBTOMCRYPT_DIR)/%,$(CRYPTO_SRC))))
PROBE_RULES := tests/algorithms/build.mk gateway/engine.mk tests/algorithms/bare.mk

# $(call probe-objects,FOLDER,SOURCES OF THE ALGORITHMS)
probe-objects = $(patsubst %,$1/%.o,$(basename $(PROBE_SRC) $2 $(PROBE_LIBRARY)))

# On a Cortex-M, AES-GCM has a back end of its own.
$(ALGORITHMS)/thumb2-suites.c: PROBE_BACKENDS := $(THUMB2_BACKENDS)
$(ALGORITHMS)/thumb2-suites.c $(ALGORITHMS)/portable-suites.c: protocol/algorithms.toml \
        $(SUITE_TOOLS) $(PROBE_RULES)
	$(SUITE_TABLE) --out $@ $(PROBE_BACKENDS) all
	touch $@

# $(call probe-rules,TARGET,COMPILER AND FLAGS,TABLE OF SUITES,OBJECTS,OPTIONS TO LINK)
define probe-rules
$(ALGORITHMS)/$1/%.o: tests/algorithms/%.c $(PROBE_RULES)
	$$(call probe-compile,$2 $(WARNINGS) -Wshadow -Wconversion)
$(ALGORITHMS)/$1/suite_table.o: $(ALGORITHMS)/$3-suites.c $(PROBE_RULES)
	$$(call probe-compile,$2 $(WARNINGS))
$(ALGORITHMS)/$1/protocol/%.o: protocol/%.c $(PROBE_RULES)
	$$(call probe-compile,$2 $(WARNINGS))
$(ALGORITHMS)/$1/protocol/%.o: protocol/%.S $(PROBE_RULES)
	$$(call probe-compile,$2 $(WARNINGS))
$(ALGORITHMS)/$1/libtomcrypt/%.o: $(LIBTOMCRYPT_DIR)/%.c $(PROBE_RULES)
	$$(call probe-compile,$2 -w)
$(ALGORITHMS)/$1/probe: $(addprefix $(ALGORITHMS)/$1/,probe.o suite_table.o) $4
	$2 -Wl,--gc-sections $$^ $5 -o $$@
-include $(wildcard $(addprefix $(ALGORITHMS)/$1/,*.d protocol/*.d protocol/*/*.d protocol/*/*/*.d))
endef

define probe-compile
	mkdir -p $(@D)
	$1 -std=c11 -ffunction-sections -fdata-sections -MMD -MP $(ENGINE_CPPFLAGS) -c $< -o $@
endef

# The host's probes link the objects of the C tests, and that for the M7 at -O2 the firmware's own.
host-probe = $(call probe-rules,host-$1,$(CC) -g $$(HOST_FLAGS_$1),portable, \
    $(ALGORITHMS)/host-$1/host.o $(call probe-objects,$(HOST)/$1,$(ALGORITHMS.host)))
$(foreach flavour,plain sanitized,$(eval $(call host-probe,$(flavour))))

include tests/algorithms/bare.mk
arm-compiler = $(CROSS)gcc -mcpu=cortex-$1 -mthumb -mfloat-abi=soft $2
arm-probe = $(call probe-rules,$1$2,$(call arm-compiler,$1,$2),thumb2, \
    $(call probe-objects,$3,$(ALGORITHMS.$1)),$$(PROBE_LINK))
$(eval $(call arm-probe,m7,-O2,$(FIRMWARE_OBJ)))
$(eval $(call arm-probe,m7,-Os,$(ALGORITHMS)/m7-Os))
$(eval $(call arm-probe,m4,-O2,$(ALGORITHMS)/m4-O2))
$(eval $(call arm-probe,m3,-O2,$(ALGORITHMS)/m3-O2))
$(eval $(call arm-probe,m3,-Os,$(ALGORITHMS)/m3-Os))

# The objects of `make firmware BACKEND=libtomcrypt`, and a field for the probe's calls to it.
PROBE_REFERENCE := $(sort $(filter $(FIRMWARE_OBJ)/libtom%,$(FIRMWARE_OBJECTS)) \
    $(call probe-objects,$(FIRMWARE_OBJ),$(ALGORITHMS.reference) \
        protocol/algorithms/backends/tuned/p256-field.c))
$(eval $(call probe-rules,m7-reference,$(call arm-compiler,m7,-O2),portable, \
    $(PROBE_REFERENCE),$$(PROBE_LINK)))

ORACLE_FLAGS := -std=c++17 -isystem /usr/include/botan-2 $(WARNINGS)

$(ALGORITHMS)/oracle.so: tests/algorithms/oracle.cpp tests/algorithms/build.mk
	mkdir -p $(@D)
	$(CXX) $(ORACLE_FLAGS) -shared -fPIC -Wl,--no-undefined $< -lcrypto++ -lbotan-2 -lnettle -o $@

$(ALGORITHMS)/tracer.so: tests/algorithms/tracer.c $(wildcard firmware/bench/meter/decode.*) \
        tests/algorithms/build.mk
	mkdir -p $(@D)
	$(CC) -I. -std=c11 -O2 $(WARNINGS) -shared -fPIC $(filter %.c,$^) -o $@

ASCON_CARGO := --quiet --locked --manifest-path tests/algorithms/ascon/Cargo.toml

$(ALGORITHMS)/ascon.so: $(wildcard tests/algorithms/ascon/*)
	env -u MAKEFLAGS -u MFLAGS "$(CARGO)" build $(ASCON_CARGO) --target-dir $(ALGORITHMS)/cargo
	cp $(ALGORITHMS)/cargo/debug/libascon_oracle.so $@

.PHONY: algorithm-tests algorithm-tests-full

algorithm-tests: $(ALGORITHMS)/oracle.so $(ALGORITHMS)/ascon.so $(ALGORITHMS)/tracer.so \
    $(patsubst %,$(ALGORITHMS)/%/probe,host-sanitized m7-O2 m3-Os m7-reference)
algorithm-tests-full: algorithm-tests \
    $(patsubst %,$(ALGORITHMS)/%/probe,host-plain m7-Os m4-O2 m3-O2)

include tests/algorithms/libcrypto.mk

test: algorithm-tests
test-full: algorithm-tests-full
