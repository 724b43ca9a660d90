# The simulation: under the sanitizers for a few seeds, and plain for a thousand.

SIMULATION_SRC := $(wildcard tests/simulation/*.c)

define simulation-rule
$(HOST)/$1/simulate: $(call host-objects,$1) \
        $(patsubst %.c,$(HOST)/$1/%.o,$(SIMULATION_SRC) $(C_TEST_SUPPORT))
	$(CC) $(HOST_FLAGS_$1) -Wl,--gc-sections $$^ -lcmocka -o $$@
-include $(wildcard $(HOST)/$1/tests/simulation/*.d)
endef
$(foreach flavour,plain sanitized,$(eval $(call simulation-rule,$(flavour))))

c-tests: $(HOST)/plain/simulate $(HOST)/sanitized/simulate
