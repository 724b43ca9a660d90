# The evidence that docs/security.md lists.

include tests/simulation/build.mk tests/fuzz/build.mk tests/mutation/build.mk
include tests/coverage/build.mk

PROOF_TIDY := $(addprefix tidy/,$(SIMULATION_SRC) $(FUZZ_SRC))
.PHONY: $(PROOF_TIDY)
engine-tidy: $(PROOF_TIDY)
$(PROOF_TIDY): tidy/%:
	output=$$(clang-tidy --quiet $* -- -std=c11 $(ENGINE_CPPFLAGS) $(IP_CPPFLAGS) \
	    $(WARNINGS) 2>&1) || \
	    { echo "$$output"; exit 1; }

.PHONY: sbom
sbom: firmware daemon
	PYTHONPATH=host-tools $(PYTHON) -m setup.sbom $(BUILD)/sbom.cdx.json
