#include "tests/support/c/flash.h"

#include <sanitizer/asan_interface.h>

#include "tests/support/c/check.h"

enum {
    WORD = FRL_FLASH_WORD
};

static void unguard(test_flash *flash)
{
    ASAN_UNPOISON_MEMORY_REGION(flash->bytes, sizeof flash->bytes);
}

static void guard(test_flash *flash)
{
    for (size_t i = 0; i < 2 * flash->sector_size / WORD; i++) {
        if (flash->damaged[i] || flash->busy_for > 0) {
            ASAN_POISON_MEMORY_REGION(&flash->bytes[i * WORD], WORD);
        }
    }
}

void flash_init(test_flash *flash)
{
    unguard(flash);
    memset(flash, 0, sizeof *flash);
    memset(flash->bytes, 0xFF, sizeof flash->bytes);
    flash->sector_size = SECTOR_SIZE;
    flash->supply = flash->next_in_bank = flash;
}

void flash_copy(test_flash *to, test_flash *from)
{
    unguard(to);
    unguard(from);
    memcpy(to, from, offsetof(test_flash, power_cut));
    guard(to);
    guard(from);
}

static size_t index_of(const test_flash *flash, const uint8_t *word)
{
    const size_t offset = (size_t)(word - flash->bytes);
    assert_true(offset < 2 * flash->sector_size && offset % WORD == 0);
    const test_flash *each = flash;
    do {
        assert_int_equal(each->busy_for, 0);
    } while ((each = each->next_in_bank) != flash);
    return offset / WORD;
}

static bool intact(void *context, const uint8_t *word)
{
    const test_flash *flash = context;
    return !flash->damaged[index_of(flash, word)];
}

static bool busy(void *context)
{
    test_flash *flash = context;
    while (flash->busy_for == 0 && flash->next_in_bank != context) {
        flash = flash->next_in_bank;
    }
    if (flash->busy_for > 0 && --flash->busy_for == 0) {
        unguard(flash);
        guard(flash);
    }
    return flash->busy_for > 0;
}

static bool is_cut(test_flash *flash)
{
    unguard(flash);
    flash->cut = flash->supply->cut;
    return ++flash->supply->operations == flash->supply->cut_at;
}

static void end(test_flash *flash, bool cut)
{
    flash->busy_for = cut ? 0 : flash->busy_for;
    guard(flash);
    if (cut) {
        flash->supply->cut_at = 0;
        longjmp(flash->supply->power_cut, 1);
    }
}

static void erase(void *context, const uint8_t *sector)
{
    test_flash *flash = context;
    const size_t first = index_of(flash, sector);
    const bool cut = is_cut(flash);
    const size_t words = flash->sector_size / WORD;
    uint64_t seed = flash->supply->operations;
    assert_int_equal(first % words, 0);
    for (size_t i = first; i < first + words && !(cut && flash->cut == CUT_BEFORE); i++) {
        uint8_t *word = &flash->bytes[i * WORD];
        flash->weak[i] = cut;
        if (!cut || (flash->cut == CUT_LATE && i > first)) {
            memset(word, 0xFF, WORD);
            flash->damaged[i] = false;
        } else if (flash->cut == CUT_DAMAGED) {
            flash->damaged[i] |= next_random(&seed) % 2 == 0;
        } else if (flash->cut == CUT_GARBLED) {
            word[next_random(&seed) % WORD] |= (uint8_t)next_random(&seed);
        }
    }
    flash->busy_for = 3;
    end(flash, cut);
}

static void program(void *context, const uint8_t *word, const uint8_t data[WORD])
{
    test_flash *flash = context;
    const size_t index = index_of(flash, word);
    const bool cut = is_cut(flash);
    uint8_t *bytes = &flash->bytes[index * WORD];
    for (size_t i = 0; i < WORD; i++) {
        assert_true(bytes[i] == 0xFF && !flash->damaged[index]); /* once for each erase */
    }
    if (cut && flash->cut == CUT_EARLY) {
        flash->weak[index] = true;
    } else if (!(cut && flash->cut == CUT_BEFORE) && !flash->worn_out) {
        memcpy(bytes, data, cut && flash->cut == CUT_GARBLED ? WORD / 2 + 1 : WORD);
        flash->damaged[index] = flash->weak[index] || (cut && flash->cut == CUT_DAMAGED);
    }
    end(flash, cut);
}

frl_flash flash_interface(test_flash *flash)
{
    return (frl_flash){
        .sectors = {flash->bytes, &flash->bytes[flash->sector_size]},
        .sector_size = flash->sector_size,
        .context = flash,
        .intact = intact,
        .erase = erase,
        .busy = busy,
        .program = program,
    };
}
