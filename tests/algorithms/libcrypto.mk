# Probes with the Linux daemon's back ends: one that finds libcrypto, and one that does not.

$(ALGORITHMS)/libcrypto-suites.c: protocol/algorithms.toml $(SUITE_TOOLS) $(PROBE_RULES)
	$(SUITE_TABLE) --out $@ $(LIBCRYPTO_BACKENDS) all
	touch $@

libcrypto-probe = $(call probe-rules,host-$1,$(CC) -g $$(HOST_FLAGS_sanitized),libcrypto, \
    $(addprefix $(ALGORITHMS)/host-$1/,host.o backend.o) \
    $(call probe-objects,$(HOST)/sanitized,$(ALGORITHMS.host)),-pthread -ldl)
$(foreach name,libcrypto fallback,$(eval $(call libcrypto-probe,$(name))))

$(ALGORITHMS)/host-fallback/backend.o: LIBCRYPTO_FLAGS := -DLIBCRYPTO_FILE='"libmissing.so"'
$(ALGORITHMS)/host-%/backend.o: gateway/linux/libcrypto.c $(PROBE_RULES)
	$(call probe-compile,$(CC) -g $(HOST_FLAGS_sanitized) $(WARNINGS) $(LIBCRYPTO_FLAGS))

$(ALGORITHMS)/allocations $(ALGORITHMS)/residue: $(ALGORITHMS)/%: tests/algorithms/%.c \
        gateway/linux/libcrypto.c $(call probe-objects,$(HOST)/plain,$(ALGORITHMS.host))
	mkdir -p $(@D)
	$(CC) -std=c11 -I. -ffunction-sections $(WARNINGS) -Wl,--gc-sections $^ -pthread -ldl -o $@

algorithm-tests: $(addprefix $(ALGORITHMS)/,host-libcrypto/probe host-fallback/probe allocations \
    residue)
