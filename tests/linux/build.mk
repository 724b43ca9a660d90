# The benchmark of a Linux pair beside fastd (measure.py), and the program that makes its traffic.

TRAFFIC_FLAGS := -std=c11 -D_GNU_SOURCE $(DAEMON_WARNINGS)

$(DAEMON_BUILD)/traffic: tests/linux/traffic.c tests/linux/build.mk
	mkdir -p $(@D)
	$(CC) $(TRAFFIC_FLAGS) -O2 $< -o $@

.PHONY: bench-linux traffic-tidy
test test-full: $(DAEMON_BUILD)/traffic
bench-linux: daemon $(DAEMON_BUILD)/traffic
	$(PYTHON) -m tests.linux.measure $(MEASURE_ARGS)

daemon-tidy: traffic-tidy
traffic-tidy:
	output=$$(clang-tidy --quiet tests/linux/traffic.c -- $(TRAFFIC_FLAGS) 2>&1) || \
	    { echo "$$output"; exit 1; }
