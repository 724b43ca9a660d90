# The loader. It shares the firmware's objects, and has the tuned algorithms whatever BACKEND is.

LOADER_SRC := $(wildcard firmware/loader/*.c) firmware/drivers/flash.c \
    $(addprefix firmware/chip/,flash_access.c watchdog.c) gateway/config/crc32.c \
    $(addprefix gateway/manage/,firmware/image.c firmware/boot_state.c storage/journal.c \
        storage/flash.c text.c) \
    protocol/cursor.c protocol/secret.c \
    $(filter $(addprefix %/,p256.c p256-ecdsa.c p256-curve.c p256-field.S sha256.c hmac.c \
        hmac-sha256.c),$(ALGORITHMS.m7))
LOADER_OBJECTS := $(patsubst %,$(FIRMWARE_OBJ)/%.o,$(basename $(LOADER_SRC)))
LOADER_SCRIPTS := firmware/boards/flash_map.ld firmware/loader/loader.ld

firmware: $(FIRMWARE_BUILD)/loader.elf

$(FIRMWARE_BUILD)/loader.elf: $(LOADER_OBJECTS) $(LOADER_SCRIPTS)
	$(CROSS)gcc $(FIRMWARE_CPU) -nostartfiles $(addprefix -T ,$(LOADER_SCRIPTS)) \
	    -Wl,--gc-sections,--fatal-warnings $(LOADER_OBJECTS) -o $@

-include $(LOADER_OBJECTS:.o=.d)
