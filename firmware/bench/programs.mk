# What `ferrule bench` builds. It runs make on this file alone, and sets:
#
#     OUT        the folder for objects
#     CPU, OPT   m3, m4 or m7, and Os or O2; or CPU=host
#     CHIP       the folder of the chip's files
#     MACHINE    the compiler's options for that processor
#     WITHOUT    sources that are not needed, from protocol/ or LibTomCrypt's src/
#     PUBLIC_KEY if LibTomCrypt's cases of that kind are
#     PEERS      if other libraries' cases are
#
# The archive is thin, so that a link map names the source of each function.

LIBTOMCRYPT_DIR ?= .deps/libtomcrypt
LIBTOMMATH_DIR ?= .deps/libtommath
CMSIS_DIR ?= .deps/cmsis
include gateway/engine.mk firmware/bench/flags.mk

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
RULES := gateway/engine.mk firmware/bench/flags.mk firmware/bench/programs.mk
LTC := $(LIBTOMCRYPT_DIR)/src

COMMON_SRC := gateway/config/crc32.c firmware/bench/cases/case.c
SYMMETRIC_SRC := $(addprefix protocol/,suite.c frames/padding.c cursor.c secret.c) \
    $(ALGORITHMS.$(CPU)) \
    $(addprefix firmware/bench/cases/,symmetric.c empty_mac.c xxtea_blocks.c p256.c) \
    $(filter-out $(LTC)/pk/% $(LTC)/math/% $(LIBTOMMATH_DIR)/%,$(CRYPTO_SRC))
PUBLIC_KEY_SRC := $(addprefix firmware/bench/cases/,public_key.c ecc.c rsa.c) \
    $(wildcard $(addprefix $(LTC)/,pk/ecc/*.c pk/pkcs1/*.c pk/asn1/der/*/*.c \
        $(patsubst %,pk/rsa/rsa_%.c,make_key exptmod free encrypt_key decrypt_key sign_hash \
            verify_hash) \
        $(patsubst %,misc/crypt/crypt_%.c,hash_descriptor hash_is_valid find_hash_oid \
            prng_descriptor prng_is_valid) \
        math/multi.c math/rand_bn.c math/rand_prime.c misc/mem_neq.c \
        hashes/helper/hash_memory.c)) \
    $(filter $(LIBTOMMATH_DIR)/%,$(CRYPTO_SRC))

ifeq ($(CPU),host)
COMPILER := $(CC)
ARCHIVER := $(AR)
FLAGS := -O1
COMMON_SRC += firmware/bench/host/answers.c
else
COMPILER := arm-none-eabi-gcc
ARCHIVER := arm-none-eabi-ar
FLAGS := $(MACHINE) -$(OPT) -DFRL_SELF_TESTS=0 -DFRL_BENCH_CPU='"$(CPU)"' -DFRL_BENCH_OPT='"$(OPT)"'
LINK := -nostartfiles -T firmware/bench/image/image.ld -Wl,--fatal-warnings
COMMON_SRC += $(wildcard firmware/bench/image/*.c) firmware/bench/$(CHIP)/board.c
endif
ifeq ($(CPU),m7)
COMMON_SRC += firmware/chip/clocks.c firmware/chip/pins.c firmware/drivers/cryp.c \
    firmware/boards/nucleo/pins.c
endif

COMPILE = $(COMPILER) $(BENCH_CPPFLAGS) -std=c11 -ffunction-sections -fdata-sections $(FLAGS)
objects = $(patsubst %,$(OUT)/%.o,$(patsubst $(LIBTOMMATH_DIR)/%,libtommath/%, \
    $(patsubst $(LTC)/%,libtomcrypt/%,$(basename $1))))
UNNEEDED := $(wildcard $(addprefix protocol/,$(WITHOUT)) $(addprefix $(LTC)/,$(WITHOUT)))
OBJECTS := $(call objects,$(COMMON_SRC) $(filter-out $(UNNEEDED),$(SYMMETRIC_SRC)) \
    $(if $(PUBLIC_KEY),$(filter-out $(SYMMETRIC_SRC),$(PUBLIC_KEY_SRC)) \
        $(LTC)/math/ecc_math.c $(LTC)/math/rsa_math.c))

ifdef PEERS
include firmware/bench/peers/peers.mk
endif

define compile
	mkdir -p $(@D)
	$(COMPILE) $1 -MD -MP -c $< -o $@
endef

$(OUT)/%.o: %.c $(RULES)
	$(call compile,-Wall -Wextra -Werror)

$(OUT)/%.o: %.S $(RULES)
	$(call compile,-Wall -Wextra -Werror)

$(OUT)/libtomcrypt/%.o: $(LTC)/%.c $(RULES)
	$(call compile,-w)

$(OUT)/libtommath/%.o: $(LIBTOMMATH_DIR)/%.c $(RULES)
	$(call compile,$(LIBTOMMATH_CFLAGS))

$(OUT)/libtomcrypt/math/ecc_math.o: $(LTC)/math/ltm_desc.c $(RULES)
	$(call compile,-w -Dltm_desc=frl_bench_ecc_math -ULTC_MRSA)

$(OUT)/libtomcrypt/math/rsa_math.o: $(LTC)/math/ltm_desc.c $(RULES)
	$(call compile,-w -Dltm_desc=frl_bench_rsa_math -ULTC_MECC)

$(filter %/cases.a,$(MAKECMDGOALS)): $(OBJECTS)
	$(ARCHIVER) rcsPT $@ $^

$(filter %/cases.elf,$(MAKECMDGOALS)): %.elf: %.c $(OBJECTS)
	$(COMPILE) $(LINK) -Wl,--gc-sections $^ -o $@

$(OUT)/meter/meter.so: $(wildcard firmware/bench/meter/*.[ch]) $(RULES)
	mkdir -p $(@D)
	$(CC) -I. -std=c11 -O2 -flto -fPIC -fvisibility=hidden -shared -Wall -Wextra -Werror \
	    $(filter %.c,$^) -o $@

-include $(OBJECTS:.o=.d)
