/* The power is cut at every flash operation of a firmware update, in every way, and again while the
 * board recovers. With the argument "all" no second cut is left out. */
#include "protocol/algorithms/curves/p256.h"
#include "tests/support/c/check.h"
#include "tests/support/c/updating.h"

/* The curve's two functions are pure, and too slow to repeat a million times. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker's names */
bool __real_frl_p256_verify(const uint8_t *key, const uint8_t *hash, const uint8_t *signature);
bool __wrap_frl_p256_verify(const uint8_t *key, const uint8_t *hash, const uint8_t *signature);
bool __real_frl_p256_public_key(const uint8_t *private_key, uint8_t *public_key);
bool __wrap_frl_p256_public_key(const uint8_t *private_key, uint8_t *public_key);

typedef struct {
    uint8_t question[FRL_PUBLIC_KEY_SIZE + 3 * FRL_HASH_SIZE];
    bool is_known, answer;
    uint8_t point[FRL_PUBLIC_KEY_SIZE];
} memory;

static memory *recall(const memory *asked)
{
    static memory all[256];
    memory *m = all;
    while (m->is_known && memcmp(m->question, asked->question, sizeof m->question) != 0) {
        assert_true(++m < &all[FRL_COUNT(all)]);
    }
    memcpy(m->question, asked->question, sizeof m->question);
    return m;
}

bool __wrap_frl_p256_verify(const uint8_t *key, const uint8_t *hash, const uint8_t *signature)
{
    memory asked = {0};
    frl_writer question = frl_write(asked.question, sizeof asked.question);
    frl_put(&question, hash, FRL_HASH_SIZE);
    frl_put(&question, key, FRL_PUBLIC_KEY_SIZE);
    frl_put(&question, signature, (size_t)2 * FRL_HASH_SIZE);
    memory *m = recall(&asked);
    m->answer = m->is_known ? m->answer : __real_frl_p256_verify(key, hash, signature);
    m->is_known = true;
    return m->answer;
}

bool __wrap_frl_p256_public_key(const uint8_t *private_key, uint8_t *public_key)
{
    memory asked = {0};
    memcpy(asked.question, private_key, FRL_PRIVATE_KEY_SIZE);
    memory *m = recall(&asked);
    m->answer = m->is_known ? m->answer : __real_frl_p256_public_key(private_key, m->point);
    m->is_known = true;
    memcpy(public_key, m->point, sizeof m->point);
    return m->answer;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static managed m;
static test_areas areas;
static test_flash *const parts[] = {&m.flash,        &m.journal,      &areas.running,
                                    &areas.incoming, &areas.previous, &areas.states};
typedef test_flash snapshot[FRL_COUNT(parts)];

static test_image old_image, new_image, next_image;
static uint8_t digest[FRL_DIGEST_SIZE], key[FRL_PRIVATE_KEY_SIZE];
static bool will_confirm, has_asked, is_confirmed;

static void save(snapshot saved)
{
    for (size_t i = 0; i < FRL_COUNT(parts); i++) {
        flash_copy(&saved[i], parts[i]);
    }
}

static void restore(snapshot saved)
{
    for (size_t i = 0; i < FRL_COUNT(parts); i++) {
        flash_copy(parts[i], &saved[i]);
    }
}

static void update(void)
{
    has_asked = is_confirmed = false;
    assert_null(managed_boot(&m));
    assert_null(updating_send(&m, &new_image));
    assert_null(updating_activate(&m, &new_image));
    assert_true(updating_runs(&m, &new_image));
    if (will_confirm) {
        has_asked = true;
        assert_null(updating_confirm(&m, &new_image));
        is_confirmed = true;
    }
    managed_run(&m, (TRIAL_SECONDS + 2) * FRL_SECOND);
}

static void assert_started(void)
{
    assert_true(updating_runs(&m, &old_image) || updating_runs(&m, &new_image));
    assert_true(m.manager.generation > 0);
    assert_memory_equal(m.manager.digest, digest, sizeof digest);
    assert_memory_equal(m.manager.private_key, key, sizeof key);
}

/* With nobody there. An image that was about to be tried gets its try, and goes again. */
static void recover(void)
{
    assert_null(managed_boot(&m));
    assert_started();
    managed_run(&m, FRL_SECOND);
    if (m.manager.firmware.phase == FRL_BOOT_TRYING) {
        m.now += TRIAL_SECONDS * FRL_SECOND;
        managed_run(&m, 2 * FRL_SECOND);
    }
    assert_started();
    assert_int_equal(m.manager.firmware.phase, FRL_BOOT_SETTLED);
    assert_true(updating_runs(&m, &new_image) ? has_asked : !is_confirmed);
}

/* False if it had fewer operations than that. */
static bool cut_during(void (*work)(void), size_t cut)
{
    m.flash.cut_at = m.flash.operations + 1 + cut / CUT_KINDS;
    m.flash.cut = (cut_kind)(cut % CUT_KINDS);
    if (setjmp(m.flash.power_cut) == 0) {
        work();
    }
    const bool was_cut = m.flash.cut_at == 0;
    m.flash.cut_at = 0;
    return was_cut;
}

static void assert_takes_the_next(void)
{
    assert_null(updating_send(&m, &next_image));
    assert_null(updating_activate(&m, &next_image));
    assert_null(updating_confirm(&m, &next_image));
    assert_true(managed_boot(&m) == NULL && updating_runs(&m, &next_image));
}

static void cut_everywhere(size_t copies)
{
    static snapshot before, after;
    const size_t step = test_arguments[0] ? 1 : 1009;
    size_t first = 0;
    size_t seconds = 0;
    memcpy(digest, m.manager.digest, sizeof digest);
    memcpy(key, m.manager.private_key, sizeof key);
    save(before);
    for (; cut_during(update, first); first++, restore(before)) {
        save(after);
        for (size_t second = first * 7 % step; cut_during(recover, second); second += step) {
            recover();
            restore(after);
            seconds++;
        }
        if (step == 1 || first % 19 == 0) {
            assert_takes_the_next();
        }
    }
    print_message("%zu power cuts, and %zu second ones\n", first, seconds);
    assert_true(first > CUT_KINDS * copies * (new_image.size / FRL_FLASH_WORD));
    assert_true(seconds > 30 * first / step);
}

/* After so many updates that the loader's journal is about to go on in its other sector. */
static void set_up(void)
{
    plan_image(&old_image, (image_plan){1, .key = CABLE_KEY});
    plan_image(&new_image, (image_plan){2, .key = SPARE_KEY, .spare = OTHER_KEY});
    plan_image(&next_image, (image_plan){3, .key = SPARE_KEY});
    updating_start(&m, &areas, &old_image);
    frl_journal states;
    frl_boot_state state;
    frl_journal_open(&states, &areas.areas.states);
    assert_true(frl_boot_state_read(&states, &state));
    const unsigned active = states.active;
    size_t fit = 0;
    for (; states.active == active; fit++) {
        assert_true(frl_boot_state_write(&states, &state, true));
    }
    for (; fit > 2; fit--) {
        assert_true(frl_boot_state_write(&states, &state, true));
    }
}

TEST(staging_copying_and_confirming)
{
    set_up();
    const uint32_t sequence = (managed_boot(&m), m.manager.firmware.states.sequence);
    will_confirm = true;
    cut_everywhere(3);
    assert_true(updating_runs(&m, &new_image));
    assert_int_equal(m.manager.firmware.states.sequence, sequence + 1);
}

TEST(staging_copying_and_reverting)
{
    set_up();
    will_confirm = false;
    cut_everywhere(4);
    assert_true(updating_runs(&m, &old_image));
    assert_int_equal(managed_logged(&m, FRL_EVENT_REVERTED), 1);
}
