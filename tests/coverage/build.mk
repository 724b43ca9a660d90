# `make coverage`: which branches of protocol/ and the engine the host's tests take.

COVERAGE := $(BUILD)/coverage
COVERAGE_LEAST := 90
COVERED := $(patsubst %.c,$(COVERAGE)/%.o,$(filter %.c,$(ENGINE_SRC)))
COVERAGE_OBJECTS := $(COVERED) \
    $(filter-out $(ENGINE_SRC:%.c=$(HOST)/plain/%.o),$(call host-objects,plain))
COVERAGE_SUPPORT := $(C_TEST_SUPPORT:%.c=$(HOST)/plain/%.o)
COVERAGE_TESTS := $(C_TESTS:$(HOST)/%=$(COVERAGE)/%)

# Unoptimised, so that a branch is one in the source. The algorithms would be too slow that way.
$(COVERED): $(COVERAGE)/%.o: %.c tests/coverage/build.mk
	mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) $(if $(filter protocol/algorithms/%,$<),-O2,-O0) -fPIC --coverage \
	    $(ENGINE_CPPFLAGS) -c $< -o $@
-include $(wildcard $(COVERED:.o=.d))

$(COVERAGE_TESTS): $(COVERAGE)/%: $(HOST)/plain/tests/gateway/%.o \
        $(C_TEST_RUNNER:%.c=$(HOST)/plain/%.o) $(COVERAGE_OBJECTS)
	mkdir -p $(@D)
	$(CC) --coverage -Wl,--gc-sections $^ -lcmocka -o $@ $(call wraps-of,tests/gateway/$*.c)

$(COVERAGE)/simulate: $(SIMULATION_SRC:%.c=$(HOST)/plain/%.o) $(COVERAGE_SUPPORT) $(COVERAGE_OBJECTS)
	$(CC) --coverage -Wl,--gc-sections $^ -lcmocka -o $@

$(COVERAGE)/host/libferrule.so: $(COVERAGE_OBJECTS) tests/gateway/exports.map
	mkdir -p $(@D)
	$(CC) --coverage -shared -Wl,--gc-sections,--version-script=tests/gateway/exports.map \
	    $(filter %.o,$^) -o $@

GCOVR = gcovr --branches --fail-under-branch $(COVERAGE_LEAST) --root . $(COVERAGE)

.PHONY: coverage
coverage: $(COVERAGE_TESTS) $(COVERAGE)/simulate $(COVERAGE)/host/libferrule.so
	find $(COVERAGE) -name '*.gcda' -delete
	for test in $(filter-out %/test_suites,$(COVERAGE_TESTS)); do \
	    $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; done
	$(COVERAGE)/test_suites >$(COVERAGE)/test_suites.log 2>&1 \
	    $$($(PYTHON) -c 'from tests.support import suite_samples as s; print(*s.each_algorithm())') || \
	    { cat $(COVERAGE)/test_suites.log; exit 1; }
	$(COVERAGE)/simulate 0 21 >$(COVERAGE)/simulate.log 2>&1 || { cat $(COVERAGE)/simulate.log; exit 1; }
	BUILD=$(COVERAGE) $(PYTHON) -m pytest -q tests/protocol \
	    tests/gateway/test_rpc_rules.py tests/gateway/test_warnings.py
	echo "coverage: protocol/ and the engine, without the algorithms"
	$(GCOVR) --filter '(protocol|gateway)/' --exclude protocol/algorithms/
	echo "coverage: with the algorithms; the pages are in $(COVERAGE)/index.html"
	$(GCOVR) --filter '(protocol|gateway)/' --print-summary --html-details $(COVERAGE)/index.html
