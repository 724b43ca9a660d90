# A libFuzzer program for each file in tests/fuzz/targets, under ASan and UBSan.

FUZZ := $(BUILD)/fuzz
FUZZ_RUNS ?= 10000000
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/targets/*.c)))
FUZZ_SRC := $(wildcard tests/fuzz/*.c tests/fuzz/targets/*.c)
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(FUZZ)/%)

# Coverage of the algorithms or the checksum would only slow the search down.
FUZZ_GUIDED := $(filter-out protocol/algorithms/% gateway/config/crc32.c,$(ENGINE_SRC))
FUZZ_OBJECTS := $(FUZZ_GUIDED:%.c=$(FUZZ)/guided/%.o) \
    $(patsubst %.c,$(FUZZ)/harness/%.o,$(wildcard tests/fuzz/*.c) $(C_TEST_SUPPORT)) \
    $(filter-out $(FUZZ_GUIDED:%.c=$(HOST)/plain/%.o),$(call host-objects,plain))
FUZZ_CC = clang $(HOST_CFLAGS) -O2 $(SANITIZERS) $(ENGINE_CPPFLAGS) $(IP_CPPFLAGS) $(WARNINGS)

$(FUZZ)/guided/%.o: %.c tests/fuzz/build.mk
	mkdir -p $(@D)
	$(FUZZ_CC) -fsanitize=fuzzer-no-link -c $< -o $@

$(FUZZ)/harness/%.o: %.c tests/fuzz/build.mk
	mkdir -p $(@D)
	$(FUZZ_CC) -c $< -o $@

$(FUZZ)/guided/lwip/%.o: $(LWIP_DIR)/%.c tests/fuzz/build.mk
	mkdir -p $(@D)
	$(FUZZ_CC) $(LWIP_CFLAGS) -fsanitize=fuzzer-no-link -c $< -o $@

FUZZ_IP := $(patsubst %.c,$(FUZZ)/guided/%.o,$(IP_SRC) $(addprefix lwip/,$(LWIP_FILES)))
$(FUZZ)/ip: $(FUZZ_IP)
$(FUZZ_IP): $(IP_CONFIG)

$(FUZZ_PROGRAMS): $(FUZZ)/%: $(FUZZ)/harness/tests/fuzz/targets/%.o $(FUZZ_OBJECTS)
	clang $(SANITIZERS) -fsanitize=fuzzer $^ -lcmocka -o $@ \
	    $(call wraps-of,tests/fuzz/quick_curve.c tests/fuzz/targets/$*.c)

-include $(wildcard $(FUZZ_OBJECTS:.o=.d) $(FUZZ_IP:.o=.d) $(FUZZ)/harness/tests/fuzz/targets/*.d)

.PHONY: fuzzers fuzz $(FUZZ_TARGETS:%=fuzz/%)
fuzzers: $(FUZZ_PROGRAMS)
test test-full: fuzzers

fuzz: $(FUZZ_TARGETS:%=fuzz/%)
$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: $(FUZZ)/%
	mkdir -p $<.corpus
	echo "fuzz: $*, $(FUZZ_RUNS) inputs; progress is in $<.log"
	ASAN_OPTIONS=quarantine_size_mb=4:malloc_context_size=0 $< -runs=$(FUZZ_RUNS) -max_len=2048 \
	    -entropic=0 -timeout=60 -artifact_prefix=$<- $<.corpus 2>$<.log || \
	    { tail -n 60 $<.log; exit 1; }
	echo "fuzz: $*: $$(tail -n 1 $<.log), no finding"
