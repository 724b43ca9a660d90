# Links probe.c with the benchmark's objects. conftest.py sets what programs.mk asks for.

include firmware/bench/programs.mk tests/algorithms/bare.mk

PROBE_OBJECTS := $(filter-out $(OUT)/firmware/%,$(OBJECTS)) $(OUT)/firmware/bench/cases/case.o
ifeq ($(CPU),host)
PROBE_PLATFORM := tests/algorithms/host.c
else
PROBE_PLATFORM := $(PROBE_LINK)
endif

$(OUT)/public-key-probe: tests/algorithms/public_key/probe.c $(wildcard tests/algorithms/*.[ch]) \
        $(PROBE_OBJECTS)
	$(COMPILE) -Wall -Wextra -Werror -Wshadow -Wconversion $< $(PROBE_PLATFORM) -Wl,--gc-sections \
	    $(PROBE_OBJECTS) -o $@
