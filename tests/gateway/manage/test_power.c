/* The power is cut at every flash operation of a change, in every way, and again during the next.
 */
#include "tests/support/c/check.h"
#include "tests/support/c/managed.h"

static managed m;

typedef struct {
    const test_config *config;
    bool new_key;
    bool confirm;
    uint32_t removes; /* a bit for each key */
} change;

/* What the gateway ran before, and what it has acknowledged since. */
typedef struct {
    bool enrolled;
    uint8_t digest[FRL_DIGEST_SIZE];
    uint8_t key[FRL_PRIVATE_KEY_SIZE];
    uint8_t new_key[FRL_PRIVATE_KEY_SIZE];
    uint32_t admitted;
    bool applied;
    bool confirmed;
} record;

static uint32_t admitted_keys(void)
{
    uint32_t keys = 0;
    for (uint8_t key = 1; key < 8 && m.gateway; key++) {
        keys |= (uint32_t)managed_admits(&m, key) << key;
    }
    return keys;
}

static void carry_out(const change *c, record *r)
{
    assert_int_equal(managed_upload(&m, c->config, c->new_key), FRL_REPLY_DONE);
    memcpy(r->new_key, c->new_key ? m.manager.update.new_key : r->key, sizeof r->new_key);
    assert_int_equal(managed_apply(&m, c->config), FRL_REPLY_DONE);
    r->applied = true;
    if (c->confirm && r->enrolled) {
        assert_int_equal(managed_confirm(&m, c->config), FRL_REPLY_DONE);
    }
    r->confirmed = c->confirm || !r->enrolled;
    managed_run(&m, (TRIAL_SECONDS + 1) * FRL_SECOND);
}

static void assert_old_or_new(const change *c, const record *r)
{
    if (m.manager.generation == 0) {
        assert_false(r->enrolled || r->confirmed);
        return;
    }
    const uint8_t *key = m.manager.private_key;
    const bool is_new = managed_runs(&m, c->config) && memcmp(key, r->new_key, sizeof r->key) == 0;
    const bool is_old = memcmp(m.manager.digest, r->digest, sizeof r->digest) == 0 &&
                        memcmp(key, r->key, sizeof r->key) == 0;
    assert_true(r->confirmed ? is_new : is_old || (is_new && (c->confirm || !r->enrolled)));
    const uint32_t removed = c->removes;
    if (r->applied) {
        assert_int_equal(admitted_keys() & removed, 0);
    }
    if (!is_new) {
        assert_int_equal(admitted_keys() & ~removed, r->admitted & ~removed);
        assert_int_equal(admitted_keys() & ~r->admitted, 0);
    }
}

/* False if the change had fewer operations than that. */
static bool cut_during(const change *c, size_t operation, cut_kind kind)
{
    static record r; /* static, to outlast the jump */
    r = (record){.enrolled = managed_boot(&m) == NULL};
    r.admitted = admitted_keys();
    memcpy(r.digest, m.manager.digest, sizeof r.digest);
    memcpy(r.key, m.manager.private_key, sizeof r.key);
    m.flash.cut_at = m.flash.operations + operation;
    m.flash.cut = kind;
    if (setjmp(m.flash.power_cut) == 0) {
        carry_out(c, &r);
        assert_old_or_new(c, &r);
    }
    const bool was_cut = m.flash.cut_at == 0;
    m.flash.cut_at = 0;
    (void)managed_boot(&m);
    assert_old_or_new(c, &r);
    return was_cut;
}

/* After each cut, `then` starts from the flash as that has left it. Returns how many there were. */
static size_t cut_everywhere(const change *c, test_flash *start, size_t (*then)(void))
{
    size_t cuts = 0;
    flash_copy(start, &m.flash);
    for (size_t operation = 1;; operation++) {
        for (cut_kind kind = CUT_BEFORE; kind < CUT_KINDS; kind++) {
            flash_copy(&m.flash, start);
            if (!cut_during(c, operation, kind)) {
                return cuts;
            }
            cuts += 1 + (then ? then() : 0);
        }
    }
}

static test_config without_2, without_3;
static test_flash before_first, before_second;

static size_t remove_3_as_well(void)
{
    const change second = {&without_3, .new_key = managed_boot(&m) != NULL, .confirm = true,
                           .removes = 1 << 2 | 1 << 3};
    return cut_everywhere(&second, &before_second, NULL);
}

static void set_up(void)
{
    plan_config(&without_2, (config_plan){.peers = 1 << 3, .without_reader = true});
    plan_config(&without_3, (config_plan){.without_reader = true, .rekey_seconds = 7});
    managed_enroll(&m, (config_plan){.peers = 1 << 2 | 1 << 3, .without_reader = true});
}

/* A word for each 32 bytes, one of them the commit, the erase, and maybe a note. */
static void assert_all_cut(size_t cuts, const test_config *config, size_t notes, bool committed)
{
    const size_t words = (FRL_SLOT_OVERHEAD + config->size + FRL_FLASH_WORD - 1) / FRL_FLASH_WORD;
    assert_int_equal(cuts, CUT_KINDS * (1 + words - !committed + notes));
}

TEST(a_change_that_removes_a_peer_and_brings_a_new_key)
{
    for (int new_key = 0; new_key < 2; new_key++) {
        set_up();
        const change c = {&without_2, new_key, .confirm = true, .removes = 1 << 2};
        assert_all_cut(cut_everywhere(&c, &before_first, NULL), &without_2, 1, true);
    }
}

TEST(a_change_that_nobody_confirms)
{
    set_up();
    const change c = {&without_2, .new_key = true, .removes = 1 << 2};
    assert_all_cut(cut_everywhere(&c, &before_first, NULL), &without_2, 1, false);
    assert_true(!managed_admits(&m, 2) && managed_admits(&m, 3));
}

TEST(enrolling)
{
    set_up();
    flash_init(&m.flash);
    const change c = {&without_2, .new_key = true};
    assert_all_cut(cut_everywhere(&c, &before_first, NULL), &without_2, 0, true);
}

TEST(a_second_cut_during_the_change_after_the_first)
{
    set_up();
    size_t cuts = cut_everywhere(&(change){&without_2, .confirm = true, .removes = 1 << 2},
                                 &before_first, remove_3_as_well);
    flash_init(&m.flash);
    cuts += cut_everywhere(&(change){&without_2, .new_key = true}, &before_first, remove_3_as_well);
    print_message("%zu power cuts\n", cuts);
    const size_t least = CUT_KINDS * (without_3.size / FRL_FLASH_WORD); /* in any one change */
    assert_true(cuts > 2 * least * least);
}

TEST(the_older_slot_stands_in_for_a_damaged_one_but_not_with_a_removed_peer)
{
    set_up();
    assert_false(
        cut_during(&(change){&without_2, .confirm = true, .removes = 1 << 2}, 1000, CUT_BEFORE));
    m.flash.damaged[m.manager.slots.active * SECTOR_WORDS + 3] = true;
    assert_null(managed_boot(&m));
    assert_true(!managed_runs(&m, &without_2) && !managed_admits(&m, 2) && managed_admits(&m, 3));
}

TEST(flash_that_is_worn_out_leaves_the_old_configuration_running)
{
    for (int stage = 0; stage < 3; stage++) {
        set_up();
        m.flash.worn_out = stage == 0;
        frl_reply_kind reply = managed_upload(&m, &without_2, false);
        m.flash.worn_out |= stage == 1;
        reply = reply ? reply : managed_apply(&m, &without_2);
        m.flash.worn_out = true;
        assert_int_equal(reply, stage < 2 ? FRL_REPLY_REFUSED : FRL_REPLY_DONE);
        assert_int_equal(managed_confirm(&m, &without_2), FRL_REPLY_REFUSED);
        assert_true(!managed_runs(&m, &without_2) && managed_admits(&m, 3));
        assert_int_equal(managed_admits(&m, 2), stage == 0);
    }
}
