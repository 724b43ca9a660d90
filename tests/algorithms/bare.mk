# Links a probe for a Cortex-M. It has no start-up code: the emulator loads it and calls probe().
PROBE_LINK := -nostartfiles --specs=nosys.specs -Wl,--entry=probe,-Tdata=0x20000000
# With larger pages the ELF header would be loaded at 0, where a null pointer must fault.
PROBE_LINK += -Wl,-z,max-page-size=0x1000
# Newer newlibs warn of these four, though only discarded code calls them.
PROBE_LINK += $(foreach name,close lseek read write,-Wl,--defsym=_$(name)=0)
