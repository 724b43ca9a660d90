define HELP
make              build the firmware, the Linux daemon and the command line, .venv/bin/ferrule
make demo         replay generated traffic, or CAPTURE=file, through two emulated gateways
make check        lint, and the tests that need no emulator and no namespace
make test         run the tests; CAPTURES=folder adds those on real captures
make test-full    the same, and the exhaustive tests too
make fuzz         fuzz every parser with FUZZ_RUNS inputs, by default ten million
make coverage     measure the branch coverage of protocol/ and the engine
make lint         check formatting, types, layers and static analysis
make format       format the C and Python sources
make firmware     build only the firmware; SUITES="..." chooses its cipher suites, and
                  BACKEND=libtomcrypt links the reference algorithms in place of the tuned ones
make daemon       build only the Linux daemon, which needs no cross compiler
make bench-linux  measure a pair of Linux daemons beside fastd
make wheel        build a package to install elsewhere, in build/wheel
make deb          build a gateway's Debian package, in build/deb; ARCH=amd64, arm64 or armhf
make sbom         list what is linked, with versions and licences
make setup        install what all of these need, for working offline afterwards
make clean        remove what was built; .deps and .venv stay

Each target first installs what it lacks. V=1 shows the commands. See docs/building.md.
endef

BUILD := build
PYTHON := .venv/bin/python
WARNINGS := -Wall -Wextra -Werror
CARGO ?= $(shell . host-tools/setup/system.sh && find_cargo)
CORES := $(shell nproc 2>/dev/null || echo 1)
NATIVE_ARCH := $(shell dpkg --print-architecture 2>/dev/null)
ARCH ?= $(NATIVE_ARCH)

# Under pip there is no .venv, and a newer compiler's warning must not stop an installation.
ifdef FERRULE_WHEEL_PYTHON
PYTHON := "$$FERRULE_WHEEL_PYTHON"
WARNINGS := -Wall -Wextra
endif

# Set one of these to use a folder of your own. That dependency is then not fetched.
FREERTOS_DIR ?= .deps/freertos
LWIP_DIR ?= .deps/lwip
LIBTOMCRYPT_DIR ?= .deps/libtomcrypt
LIBTOMMATH_DIR ?= .deps/libtommath
CMSIS_DIR ?= .deps/cmsis
STM32_METAPAC_DIR ?= .deps/stm32-metapac
ASCON_AEAD_DIR ?= .deps/ascon-aead
WOLFSSL_DIR ?= .deps/wolfssl
MBEDTLS_DIR ?= .deps/mbedtls
CRYPTOGAMS_DIR ?= .deps/cryptogams
RENODE_DIR ?= .deps/renode

# These reach recipes through the environment, so that no character in a file's name is special.
override CAPTURE := $(value CAPTURE)
override CAPTURES := $(value CAPTURES)
export CAPTURE CAPTURES

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
ifneq ($(V),1)
.SILENT:
endif

ifndef FERRULE_SET_UP
include host-tools/setup/setup.mk
else
include gateway/engine.mk gateway/ip/ip.mk tests/gateway/build.mk gateway/linux/build.mk firmware/build.mk
include firmware/bench/build.mk tests/algorithms/build.mk tests/proof.mk tests/daemon/build.mk
include tests/lint/build.mk tests/system/build.mk host-tools/setup/deb/build.mk
include tests/debian/build.mk

# Tells the Python tools which image and which daemon were built.
export FIRMWARE_BUILD DAEMON_BUILD

# A test that runs make must not inherit this one's options and job slots.
PYTEST = env -u MAKEFLAGS -u MAKELEVEL $(PYTHON) -m pytest -q \
    --numprocesses=$(CORES) --maxprocesses=4 --dist=loadfile \
    $${CAPTURES:+"--captures=$$CAPTURES"} $(PYTEST_ARGS)

.PHONY: all demo check test test-full wheel setup clean help

all: firmware daemon
	echo "The command line is .venv/bin/ferrule. Try: make demo"

demo: firmware
	.venv/bin/ferrule replay --out $(BUILD)/demo $${CAPTURE:+-- "$$CAPTURE"}

QUICK_TESTS := $(addprefix tests/,gateway protocol config wire board cli docs lint setup \
    $(addprefix site/test_,init.py membership.py toml_edit.py desk.py) manage/test_files.py)

check: lint firmware daemon c-tests
	$(PYTEST) $(QUICK_TESTS)

test: firmware daemon daemon-sanitized c-tests
	$(PYTEST)

test-full: firmware daemon daemon-sanitized c-tests
	$(PYTEST) --full

wheel: firmware daemon
	rm -rf $(BUILD)/wheel
	$(PYTHON) -m hatchling build --target wheel --directory $(BUILD)/wheel
	FERRULE_WHEEL=desk $(PYTHON) -m hatchling build --target wheel --directory $(BUILD)/wheel/desk

setup:
	echo "set-up: everything is installed"

clean:
	rm -rf $(BUILD) .hypothesis .mypy_cache .pytest_cache .ruff_cache

help: export HELP := $(HELP)
help:
	echo "$$HELP"
endif
