#include "firmware/drivers/flash.h"

#include "firmware/chip/cpu.h"
#include "firmware/chip/fault.h"
#include "firmware/chip/flash_access.h"

#define KEY_1 0x45670123U
#define KEY_2 0xCDEF89ABU
#define WORKING (FLASH_SR_BANK1_QW | FLASH_SR_BANK1_BSY)
#define ALL_FLAGS                                                                           \
    (FLASH_CCR_BANK1_CLR_EOP | FLASH_CCR_BANK1_CLR_WRPERR | FLASH_CCR_BANK1_CLR_PGSERR |    \
     FLASH_CCR_BANK1_CLR_STRBERR | FLASH_CCR_BANK1_CLR_INCERR | FLASH_CCR_BANK1_CLR_OPERR | \
     FLASH_CCR_BANK1_CLR_SNECCERR | FLASH_CCR_BANK1_CLR_DBECCERR)

enum {
    WORDS = FRL_FLASH_WORD / sizeof(uint32_t),
    /* 32 bits at a time: half the peak current of 64, at a pace that nothing here waits for. */
    PARALLELISM = 2,
    PROGRAM_US = 10000,
};

/* From the flash map. */
extern const uint8_t frl_running_flash[], frl_states_flash[], frl_incoming_flash[];
extern const uint8_t frl_previous_flash[], frl_journal_flash[], frl_slots_flash[];

/* Each bank has its own, with the same bits. */
typedef struct {
    size_t bank;
    volatile uint32_t *keys, *control, *status, *clear;
} controller;

static const controller controllers[] = {
    {0, &FLASH_KEYR_BANK0, &FLASH_CR_BANK0, &FLASH_SR_BANK0, &FLASH_CCR_BANK0},
    {1, &FLASH_KEYR_BANK1, &FLASH_CR_BANK1, &FLASH_SR_BANK1, &FLASH_CCR_BANK1},
};

/* At most one works at a time, so that whoever waits for the flash waits for all of it. */
static const controller *working;

static size_t offset_of(const uint8_t *address)
{
    return (uintptr_t)address - (uintptr_t)frl_bank_1;
}

static const controller *controller_of(const uint8_t *address)
{
    return &controllers[offset_of(address) / FRL_BANK_SIZE];
}

/* A double error is a precise bus fault (RM0433, "Error correction code error"). The CPU ignores
 * those while FAULTMASK and BFHFNMIGN are set, which leaves the flash controller's flag. One read
 * checks the whole flash word. */
static bool intact(void *context, const uint8_t *word)
{
    (void)context;
    const controller *own = controller_of(word);
    frl_flash_set_window(own->bank, FRL_BANK_STRICT);
    *own->clear = ALL_FLAGS;
    __disable_fault_irq();
    SCB->CCR |= SCB_CCR_BFHFNMIGN_Msk;
    __DSB();
    __ISB();

    (void)*(const volatile uint32_t *)(const void *)word;

    __DSB();
    SCB->CCR &= ~SCB_CCR_BFHFNMIGN_Msk;
    SCB->CFSR = SCB_CFSR_BUSFAULTSR_Msk;
    __DSB();
    __ISB();
    __enable_fault_irq();

    const bool readable = (*own->status & FLASH_SR_BANK1_DBECCERR) == 0;
    frl_flash_set_window(own->bank, FRL_BANK_READABLE);
    return readable;
}

/* A second unlocking would lock the bank until the next reset. */
static void begin(const controller *own, uint32_t operation)
{
    if (*own->control & FLASH_CR_BANK1_LOCK) {
        *own->keys = KEY_1;
        *own->keys = KEY_2;
    }
    *own->clear = ALL_FLAGS;
    *own->control = frl_to_field(FLASH_CR_BANK1_PSIZE, PARALLELISM) | operation;
    working = own;
    __DSB();
}

static bool busy(void *context)
{
    (void)context;
    const controller *own = working;
    if (own != NULL && (*own->status & WORKING) == 0) {
        *own->control = frl_to_field(FLASH_CR_BANK1_PSIZE, PARALLELISM) | FLASH_CR_BANK1_LOCK;
        frl_flash_set_window(own->bank, FRL_BANK_READABLE);
        working = NULL;
    }
    return working != NULL;
}

/* Drops the old contents from the cache, whose lines are each one flash word. The bank must not be
 * readable meanwhile, or the processor could fetch those contents again. */
static void invalidate_cache(const uint8_t *start, size_t size)
{
    SCB_InvalidateDCache_by_Addr((uint32_t *)(const void *)start, (int32_t)size);
}

static void erase(void *context, const uint8_t *sector)
{
    (void)context;
    const controller *own = controller_of(sector);
    const uint32_t number = offset_of(sector) % FRL_BANK_SIZE / FRL_SECTOR_SIZE;
    frl_flash_set_window(own->bank, FRL_BANK_CLOSED);
    invalidate_cache(sector, FRL_SECTOR_SIZE);
    begin(own, FLASH_CR_BANK1_SER | frl_to_field(FLASH_CR_BANK1_SNB, number));
    *own->control |= FLASH_CR_BANK1_START;
}

/* The eighth write fills the controller's buffer, which starts the programming. */
static void program(void *context, const uint8_t *word, const uint8_t data[FRL_FLASH_WORD])
{
    const controller *own = controller_of(word);
    frl_flash_set_window(own->bank, FRL_BANK_STRICT);
    invalidate_cache(word, FRL_FLASH_WORD);
    begin(own, FLASH_CR_BANK1_PG);
    volatile uint32_t *target = (volatile uint32_t *)(const void *)word;
    for (size_t i = 0; i < WORDS; i++) {
        uint32_t value;
        memcpy(&value, &data[i * sizeof value], sizeof value);
        target[i] = value;
    }
    __DSB();
    if (!frl_await(own->status, WORKING, 0, PROGRAM_US) || busy(context)) {
        frl_fatal("the flash controller hangs");
    }
}

#define PAIR_AT(start)                                                                   \
    {                                                                                    \
        .sectors = {(start), &(start)[FRL_SECTOR_SIZE]}, .sector_size = FRL_SECTOR_SIZE, \
        .intact = intact, .erase = erase, .busy = busy, .program = program,              \
    }

const frl_flash frl_slot_flash = PAIR_AT(frl_slots_flash);
const frl_flash frl_journal_sectors = PAIR_AT(frl_journal_flash);
const frl_boot_flash frl_boot_areas = {
    .running = PAIR_AT(frl_running_flash),
    .incoming = PAIR_AT(frl_incoming_flash),
    .previous = PAIR_AT(frl_previous_flash),
    .states = PAIR_AT(frl_states_flash),
};
