# Make's first pass: installs what the goals need, then runs make again for each goal. The build
# rules list source files in .deps, so they can be read only when those exist.

# What each goal needs: programs (system.sh), extras (pyproject.toml) and folders (pins.py).
CROSS := arm-none-eabi-gcc newlib
NATIVE := gcc libc cmocka
CRYPTO := LIBTOMCRYPT_DIR LIBTOMMATH_DIR
# Other people's implementations, against which the tests check our algorithms.
REFERENCES := g++ cryptopp cryptopp-vectors nettle botan cargo ASCON_AEAD_DIR

needs.firmware := $(CROSS) $(CRYPTO) FREERTOS_DIR LWIP_DIR CMSIS_DIR
needs.daemon := gcc libc openssl-headers $(CRYPTO) LWIP_DIR
needs.daemon-sanitized := $(needs.daemon)
needs.bench-linux := $(needs.daemon) fastd
needs.demo := $(needs.firmware) RENODE_DIR
needs.all := $(needs.demo) $(needs.daemon)
needs.wheel := $(needs.firmware) $(needs.daemon)
compiler-for = $(addprefix gcc-for-,$(filter-out $(NATIVE_ARCH),$1))
needs.deb := gcc libc $(call compiler-for,$(ARCH)) dpkg-deb $(CRYPTO) LWIP_DIR
needs.sbom := $(needs.wheel)
needs.c-tests := $(NATIVE) $(CRYPTO)
needs.algorithm-tests := $(CROSS) gcc libc openssl-headers $(CRYPTO) $(REFERENCES)
needs.fuzzers := $(needs.c-tests) LWIP_DIR clang libfuzzer llvm-symbolizer
needs.coverage := $(needs.c-tests) gcovr tshark extra.test
needs.fuzz := $(needs.fuzzers)
needs.test := $(needs.all) $(needs.c-tests) $(needs.algorithm-tests) STM32_METAPAC_DIR tshark ip \
    systemd-analyze extra.test $(needs.fuzzers) spin snmpwalk rsyslogd dnsmasq openocd smilint \
    fastd
needs.bench-peers := $(CROSS) perl WOLFSSL_DIR MBEDTLS_DIR CRYPTOGAMS_DIR
needs.debian-tests := $(needs.daemon) $(needs.algorithm-tests) $(needs.firmware) extra.test \
    $(call compiler-for,amd64 arm64 armhf) dpkg-deb mmdebstrap newuidmap genext2fs resize2fs \
    depmod cpio qemu-aarch64 qemu-system-aarch64 linux.uml
needs.test-full := $(needs.test) $(needs.bench-peers) $(needs.debian-tests) git ovs-vswitchd \
    chromium extra.browser wine extra.lint
needs.format := clang-format extra.lint
needs.tidy := $(needs.firmware) $(needs.daemon) $(needs.fuzzers) $(needs.algorithm-tests) clang-tidy
needs.lua-lint := luacheck
needs.lint := $(needs.format) $(needs.lua-lint) $(needs.tidy)
needs.check := $(needs.lint) extra.test tshark openocd
needs.setup := $(needs.test-full) $(needs.coverage) $(needs.lint)

# Each folder: a file by which to know it, and the program that fetches it.
about.FREERTOS_DIR := tasks.c cargo
about.LWIP_DIR := src/core/init.c dpkg-source
about.LIBTOMCRYPT_DIR := src/headers/tomcrypt.h dpkg-source
about.LIBTOMMATH_DIR := tommath.h dpkg-source
about.CMSIS_DIR := CMSIS/Core/Include/core_cm7.h npm
about.STM32_METAPAC_DIR := src/chips cargo
about.ASCON_AEAD_DIR := tests/data/ascon128.txt cargo
about.WOLFSSL_DIR := wolfcrypt/src/aes.c dpkg-source
about.MBEDTLS_DIR := library/gcm.c dpkg-source
about.CRYPTOGAMS_DIR := crypto/chacha/asm/chacha-armv4.pl dpkg-source
about.RENODE_DIR := libexec/renode-cli/Renode.dll
landmark = $(word 1,$(about.$1))
client = $(word 2,$(about.$1))

GOALS := $(or $(MAKECMDGOALS),all)
ifneq ($(filter deb,$(GOALS)),)
ifneq ($(words $(ARCH)) $(words $(filter amd64 arm64 armhf,$(ARCH))),1 1)
$(error ARCH is '$(ARCH)'; choose amd64, arm64 or armhf)
endif
endif
NEEDS := $(sort $(foreach goal,$(GOALS),$(needs.$(goal))))
FOLDERS := $(filter %_DIR,$(NEEDS))
FETCHED := $(foreach name,$(FOLDERS),$(if $(filter file,$(origin $(name))),$(name)))
OVERRIDDEN := $(filter-out $(FETCHED),$(FOLDERS))
NEEDS += $(foreach name,$(FETCHED),$(call client,$(name)))

$(foreach name,$(OVERRIDDEN), \
    $(if $(word 2,$($(name))),$(error $(name) has a space in it, which make cannot handle)) \
    $(if $(wildcard $($(name))/$(call landmark,$(name))),, \
        $(error $(name) is '$($(name))', which does not hold $(call landmark,$(name)))))

TOOLS := $(sort $(filter-out %_DIR extra.%,$(NEEDS)))
EXTRAS := $(sort bench $(patsubst extra.%,%,$(filter extra.%,$(NEEDS))))
DEPENDENCIES := $(foreach name,$(FETCHED),$(notdir $($(name))))

ifdef FERRULE_LIST_MISSING
# Does nothing but print the Debian package of each program that the goals lack.
.PHONY: $(GOALS)
$(GOALS):
	. host-tools/setup/system.sh && \
	    for tool in $$(missing_among $(TOOLS)); do debian_package "$$tool"; done
else
# One goal after another, so that `make clean all` works; each of them builds in parallel.
.NOTPARALLEL:
.PHONY: $(GOALS) install-needs
$(GOALS): $(if $(strip $(NEEDS)),install-needs)
	$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES)) FERRULE_SET_UP=done $@

install-needs:
	sh host-tools/setup/setup.sh '$(TOOLS)' '$(EXTRAS)' '$(DEPENDENCIES)'
endif
