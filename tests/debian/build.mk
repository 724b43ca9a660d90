# For `make test-full`: the three packages, the engine's tests and the probe of the algorithms for
# ARM, and the guests that run the packages. `make debian-tests` builds them and runs nothing.

GUESTS := $(BUILD)/guests

.PHONY: debian-tests debian-tests-amd64 debian-tests-arm64 debian-tests-armhf
test-full: debian-tests
debian-tests: firmware daemon algorithm-tests $(addprefix debian-tests-,amd64 arm64 armhf) \
    $(patsubst %,$(GUESTS)/%/made,installed-amd64-bookworm installed-amd64-trixie \
        unpacked-arm64-bookworm unpacked-armhf-bookworm unpacked-armhf-trixie \
        kernel-arm64-bookworm kernel-armhf-trixie)

debian-tests-amd64:
	+$(call make-for,amd64) package
debian-tests-arm64 debian-tests-armhf: debian-tests-%: $(HOST)/suite_table.c
	+$(call make-for,$*) package cross-tests

$(GUESTS)/%/made: tests/debian/images.py
	echo "making the guest $*"
	PYTHONPATH=host-tools $(PYTHON) -m tests.debian.images $(@D)
	touch $@

ifdef DEB_ARCH
# They link the very objects that the package's daemon has.
CROSS_OBJ := $(DAEMON_BUILD)/hardened
CROSS_TESTS := $(C_TESTS:$(HOST)/%=$(DAEMON_BUILD)/%)
CROSS_TEST_OBJECTS := $(patsubst %.c,$(CROSS_OBJ)/%.o,$(C_TEST_SRC) \
    $(addprefix tests/algorithms/,probe.c host.c allocations.c))
CROSS_LINK = $(CC) $(DAEMON_LDFLAGS) $^ -L$(DEBIAN)/usr/lib/$(TRIPLET) $1 -o $@

$(CROSS_TEST_OBJECTS): $(DEBIAN)/fetched
# Tests take small sizes from 64-bit random numbers, and GCC does not know that a failed assertion
# ends one. The engine itself keeps both warnings.
$(CROSS_TEST_OBJECTS): DAEMON_WARNINGS += -Wno-conversion -Wno-maybe-uninitialized
-include $(wildcard $(CROSS_TEST_OBJECTS:.o=.d))

$(CROSS_TESTS): $(DAEMON_BUILD)/%: $(CROSS_OBJ)/tests/gateway/%.o $(DAEMON_ENGINE_hardened) \
        $(patsubst %.c,$(CROSS_OBJ)/%.o,$(C_TEST_RUNNER) $(HOST)/suite_table.c)
	mkdir -p $(@D)
	$(call CROSS_LINK,-lcmocka) $(call wraps-of,tests/gateway/$*.c)

$(DAEMON_BUILD)/probe: $(CROSS_OBJ)/tests/algorithms/host.o $(CROSS_OBJ)/suite_table.o
$(DAEMON_BUILD)/probe $(DAEMON_BUILD)/allocations: $(DAEMON_BUILD)/%: \
        $(CROSS_OBJ)/tests/algorithms/%.o $(CROSS_OBJ)/gateway/linux/libcrypto.o \
        $(DAEMON_ENGINE_hardened)
	$(call CROSS_LINK,-ldl)

.PHONY: cross-tests
cross-tests: $(CROSS_TESTS) $(DAEMON_BUILD)/probe $(DAEMON_BUILD)/allocations
endif
