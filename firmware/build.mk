# The image for one of the boards in firmware/boards/.

BOARD := nucleo
BOARD_DIR := firmware/boards/$(BOARD)
ifeq ($(wildcard $(BOARD_DIR)/board.c),)
$(error BOARD is '$(BOARD)', which is not a folder of firmware/boards)
endif

FIRMWARE_BUILD ?= $(BUILD)/firmware
SUITES ?= $(DEFAULT_SUITES)
CROSS := arm-none-eabi-

# Nothing uses floating point. Without the FPU a task switch saves half as much, and the kernel's
# Cortex-M3 port is the right one.
FIRMWARE_CPU := -mcpu=cortex-m7 -mthumb -mfloat-abi=soft
FREERTOS_PORT := portable/GCC/ARM_CM3

FIRMWARE_CPPFLAGS := $(ENGINE_CPPFLAGS) $(IP_CPPFLAGS) -Ifirmware/config -I$(BOARD_DIR) \
    -DFRL_BOARD_NAME=\"$(BOARD)\" \
    $(addprefix -isystem ,$(CMSIS_DIR)/CMSIS/Core/Include $(FREERTOS_DIR)/include \
        $(FREERTOS_DIR)/$(FREERTOS_PORT))
# GCC 12 hands only the second of these maps on to the assembler.
FIRMWARE_CFLAGS := $(FIRMWARE_CPU) -std=c11 -O2 -g -ffunction-sections -fdata-sections \
    "-ffile-prefix-map=$$PWD=." "-fdebug-prefix-map=$$PWD=."

FIRMWARE_FOLDERS := chip drivers drivers/* boards boards/$(BOARD) app
FIRMWARE_SRC := $(wildcard $(FIRMWARE_FOLDERS:%=firmware/%/*.c))
FREERTOS_FILES := list.c tasks.c $(FREERTOS_PORT)/port.c

# The linker script tells components apart by the folder under objects/.
FIRMWARE_OBJ := $(FIRMWARE_BUILD)/objects
FIRMWARE_OBJECTS := $(patsubst %.c,$(FIRMWARE_OBJ)/%.o,$(FIRMWARE_SRC) $(IP_SRC) \
    $(filter-out protocol/algorithms/%,$(ENGINE_SRC)) \
    $(addprefix freertos/,$(FREERTOS_FILES)) $(addprefix lwip/,$(LWIP_FILES)) \
    $(patsubst $(LIBTOMMATH_DIR)/%,libtommath/%,$(CRYPTO_SRC:$(LIBTOMCRYPT_DIR)/%=libtomcrypt/%)))
FIRMWARE_RULES := $(FIRMWARE_BUILD)/board firmware/build.mk gateway/engine.mk gateway/ip/ip.mk
include firmware/backend.mk

.PHONY: firmware FORCE

firmware: $(FIRMWARE_BUILD)/ferrule.bin $(FIRMWARE_BUILD)/all-suites.elf

# The file is rewritten, and everything is compiled again, only when the board has changed.
$(FIRMWARE_BUILD)/board: FORCE
	mkdir -p $(@D)
	echo $(BOARD) | cmp -s - $@ || echo $(BOARD) >$@

define firmware_compile
	mkdir -p $(@D)
	$(CROSS)gcc $(FIRMWARE_CPPFLAGS) $(FIRMWARE_CFLAGS) $(1) -MD -MP -c $< -o $@
endef

# What no plant frame passes through is built for size.
FIRMWARE_COLD := gateway/manage/% $(filter-out %/inbox.c,$(IP_SRC)) \
    $(addprefix gateway/,config/% engine/setup/% $(addprefix engine/,status.c plant_link.c conversions.c)) \
    gateway/engine/keying.c gateway/engine/evidence/background.c \
    $(addprefix protocol/handshake/,agreement.c handshake.c noise.c offer.c hkdf.c) \
    protocol/session/traffic_key.c protocol/self_test.c protocol/cursor.c %/p256-ecdsa.c \
    $(filter-out %/prefetch.c %/forwarding.c %/tasks.c,$(wildcard firmware/app/*.c)) \
    $(addprefix firmware/,boards/%/pins.c chip/% loader/%) \
    $(addprefix firmware/drivers/,fatal.c flash.c phy.c print.c rng.c rng_health.c uart.c) \
    firmware/drivers/ksz8851/probe.c

$(FIRMWARE_OBJ)/%.o: %.c $(FIRMWARE_RULES)
	$(call firmware_compile,$(WARNINGS) $(if $(filter $(FIRMWARE_COLD),$<),-Os))

$(FIRMWARE_OBJ)/protocol/tables/%.o: $(FIRMWARE_BUILD)/tables/%.c $(FIRMWARE_RULES)
	$(call firmware_compile,$(WARNINGS) -Os)

$(FIRMWARE_OBJ)/freertos/%.o: $(FREERTOS_DIR)/%.c $(FIRMWARE_RULES)
	$(call firmware_compile)

$(FIRMWARE_OBJ)/lwip/%.o: $(LWIP_DIR)/%.c $(FIRMWARE_RULES)
	$(call firmware_compile,-Os)

$(FIRMWARE_OBJ)/libtomcrypt/%.o: $(LIBTOMCRYPT_DIR)/%.c $(FIRMWARE_RULES)
	$(call firmware_compile,-w)

$(FIRMWARE_OBJ)/libtommath/%.o: $(LIBTOMMATH_DIR)/%.c $(FIRMWARE_RULES)
	$(call firmware_compile,$(LIBTOMMATH_CFLAGS))

# Images differ only in their table of suites. ferrule.elf has SUITES. all-suites.elf and NAME.elf,
# for the one suite of that name, let `ferrule replay` run any other.
suites.ferrule = $(SUITES)
suites.all-suites = all

# The file is rewritten only when its content has changed.
$(FIRMWARE_BUILD)/tables/%.c: FORCE
	$(SUITE_TABLE) --out $@ --backend aes-gcm=frl_mode_cryp_gcm \
	    --backend aes-gmac=frl_mode_cryp_gmac $(BACKEND_MODES) $(or $(suites.$*),$*)

.PRECIOUS: $(FIRMWARE_BUILD)/tables/%.c $(FIRMWARE_OBJ)/protocol/tables/%.o
$(FIRMWARE_BUILD)/ferrule.elf: $(FIRMWARE_OBJECTS)
STACKS = $(PYTHON) -m ferrule.board.stacks --cross $(CROSS)
LINKER_SCRIPTS := firmware/boards/flash_map.ld firmware/chip/stm32h753.ld
# --nmagic keeps the ELF headers out of the first segment, which starts in the middle of a page.
firmware_link = $(CROSS)gcc $(FIRMWARE_CPU) -nostartfiles $(1) $(addprefix -T ,$(LINKER_SCRIPTS)) \
    -Wl,--nmagic,--gc-sections,--fatal-warnings,-Map=$(@:.elf=.map) $(filter %.o,$^) -o $@

# The first link gives the code, from which the stacks are sized for the second. NAME.stacks then
# has each stack's worst case, its size and its deepest calls.
$(FIRMWARE_BUILD)/%.elf: $(FIRMWARE_OBJECTS) $(FIRMWARE_OBJ)/protocol/tables/%.o \
        $(LINKER_SCRIPTS) $(FIRMWARE_BUILD)/backend firmware/stacks.toml \
        host-tools/ferrule/board/elf.py $(wildcard host-tools/ferrule/board/stacks/*.py)
	$(call firmware_link)
	sizes=$$($(STACKS) size $@) && $(call firmware_link,$$(printf ' -Wl,%s' $$sizes))
	$(STACKS) check $@ >$(@:.elf=.stacks)

$(FIRMWARE_BUILD)/ferrule.bin: $(FIRMWARE_BUILD)/ferrule.elf
	$(CROSS)objcopy -O binary $< $@
	$(CROSS)size $< | awk 'NR == 2 { printf "firmware: %.1f KB of flash, %.1f KB of RAM, in %s\n", \
	    ($$1 + $$2) / 1024, ($$2 + $$3) / 1024, $$6 }'

include firmware/loader/build.mk

-include $(FIRMWARE_OBJECTS:.o=.d) $(wildcard $(FIRMWARE_OBJ)/protocol/tables/*.d)
