# For each script here, the tests' shared library with one check taken out of one file.

MUTANTS := $(patsubst tests/mutation/%.sed,$(BUILD)/mutants/%/host/libferrule.so, \
    $(wildcard tests/mutation/*.sed))

$(MUTANTS): $(BUILD)/mutants/%/host/libferrule.so: tests/mutation/%.sed $(HOST)/libferrule.so
	mkdir -p $(@D)
	set -- $$(for file in $(filter %.c,$(ENGINE_SRC)); do \
	    sed -f $< $$file | cmp -s - $$file || echo $$file; done); \
	[ $$# = 1 ] || { echo "$< must change one file of the engine, but changes $$#"; exit 1; }; \
	sed -f $< $$1 > $(@D)/mutant.c && \
	$(CC) $(HOST_CFLAGS) $(HOST_FLAGS_plain) $(ENGINE_CPPFLAGS) -c $(@D)/mutant.c -o $(@D)/mutant.o && \
	$(CC) -shared -Wl,--gc-sections,--no-undefined,--version-script=tests/c/exports.map -o $@ \
	    $(@D)/mutant.o $$(printf '%s\n' $(call host-objects,plain) | grep -vxF $(HOST)/plain/$${1%.c}.o)

c-tests: $(MUTANTS)
