# `make deb`. A make of its own builds each architecture in build/deb/ARCH, with the daemon's rules.

TRIPLET.amd64 := x86_64-linux-gnu
TRIPLET.arm64 := aarch64-linux-gnu
TRIPLET.armhf := arm-linux-gnueabihf

# $(call make-for,ARCH)
make-for = $(MAKE) DEB_ARCH=$1 CC=$(TRIPLET.$1)-gcc DAEMON_BUILD=$(BUILD)/deb/$1

.PHONY: deb
deb:
	+$(call make-for,$(ARCH)) package

ifdef DEB_ARCH
TRIPLET := $(TRIPLET.$(DEB_ARCH))
DEBIAN := $(DAEMON_BUILD)/debian
DEB_STEP = PYTHONPATH=host-tools $(PYTHON) -m setup.deb $1 $(DEB_ARCH) $(DAEMON_BUILD)

# OpenSSL's headers differ between processors.
DAEMON_CPPFLAGS += -isystem $(DEBIAN)/usr/include -isystem $(DEBIAN)/usr/include/$(TRIPLET)
$(DAEMON_BUILD)/hardened/gateway/linux/libcrypto.o: $(DEBIAN)/fetched

$(DEBIAN)/fetched: host-tools/setup/deb/binaries.py
	$(call DEB_STEP,debian)/debian
	touch $@

$(DAEMON_BUILD)/stripped: $(DAEMON_BUILD)/ferruled
	$(TRIPLET)-strip -o $@ $<

.PHONY: package
package: $(DAEMON_BUILD)/stripped $(DEBIAN)/fetched
	$(call DEB_STEP,package)
endif
