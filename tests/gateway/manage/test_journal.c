/* What outlasts a power cut, and what it says. */
#include <stdio.h>

#include "gateway/manage/text.h"
#include "tests/support/c/builder.h"
#include "tests/support/c/check.h"
#include "tests/support/c/frames.h"
#include "tests/support/c/managed.h"

static managed m = {.has_journal = true};

static size_t lines_with(const char *text)
{
    size_t count = 0;
    size_t cursor = 0;
    while (m.manager.journal.flash.busy(&m.journal)) {
    }
    for (frl_span line; (line = frl_journal_previous(&m.manager.journal, &cursor)).data;) {
        char copy[FRL_JOURNAL_LINE_MAX + 1] = {0};
        count += strstr(memcpy(copy, line.data, line.size), text) != NULL;
    }
    return count;
}

static void change(config_plan plan)
{
    test_config config;
    plan_config(&config, plan);
    assert_int_equal(managed_upload(&m, &config, false) | managed_apply(&m, &config) |
                         managed_confirm(&m, &config),
                     FRL_REPLY_DONE);
}

TEST(a_change_is_on_record_by_the_time_that_it_is_acknowledged)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1 | 1 << 2});
    frl_calendar_set(&m.manager, FRL_TIME_OF_ADMIN, 1800000000 * FRL_SECOND, "admin");
    change((config_plan){
        .peers = 1 << 1 | 1 << 3, .rekey_seconds = 9, .psk_change = 1, .without_reader = true});
    assert_null(managed_boot(&m));
    static const char *const texts[] = {
        "admin removed administrator reader", "admin changed preshared_key_file of peer peer1",
        "admin removed peer peer2",           "admin added peer peer3",
        "admin changed rekey_seconds",        "confirmed by admin",
        "confirmed by the serial port",
    };
    for (size_t i = 0; i < FRL_COUNT(texts); i++) {
        assert_int_equal(lines_with(texts[i]), 1);
    }
    assert_int_equal(lines_with("\"clock\":1800000000.000,\"severity"), 7);
    assert_int_equal(m.manager.journal.run, 3);
}

TEST(a_change_of_many_things_is_cut_short)
{
    managed_enroll(&m, (config_plan){0});
    change((config_plan){.peers = 0xFFFE});
    assert_true(lines_with("added peer") == 8 && lines_with("more than is listed") == 1);
}

static bool append(frl_journal *journal, unsigned number)
{
    char line[320];
    const int size = snprintf(line, sizeof line, "%0*u", (int)(20 + number * 37 % 280), number);
    while (!frl_journal_has_failed(journal)) {
        if (frl_journal_is_ready(journal, true) &&
            frl_journal_append(journal, (frl_span){(uint8_t *)line, (size_t)size})) {
            return true;
        }
    }
    return false;
}

/* Asserts that the lines are whole, and the latest without a hole. Returns the newest. */
static unsigned newest_of(const frl_journal *journal, unsigned least_count)
{
    unsigned newest = 0;
    unsigned count = 0;
    size_t cursor = 0;
    for (frl_span line; (line = frl_journal_previous(journal, &cursor)).data; count++) {
        unsigned number = 0;
        for (size_t i = 0; i < line.size; i++) {
            number = 10 * number + (unsigned)(line.data[i] - '0');
        }
        newest = count == 0 ? number : newest;
        assert_in_range(number, count < least_count ? newest - count : 1, newest - count);
    }
    assert_true(count >= least_count || count == newest);
    return newest;
}

/* Appends from `first` on, and returns the last line that was acknowledged before the power went.
 */
static unsigned append_until_cut(frl_journal *journal, unsigned first, unsigned last)
{
    volatile unsigned done = first - 1;
    if (setjmp(m.journal.power_cut) == 0) {
        for (; done < last; done++) {
            assert_true(append(journal, done + 1));
        }
    }
    return done;
}

TEST(a_power_cut_at_any_operation_loses_at_most_the_line_that_was_being_written)
{
    static test_flash before;
    const frl_flash flash = flash_interface(&m.journal);
    frl_journal journal;
    /* At the very start, and around the erasing of a sector that is full. */
    for (unsigned sectors = 0; sectors <= 2; sectors += 2) {
        flash_init(&m.journal);
        frl_journal_open(&journal, &flash);
        unsigned start = 0;
        while (sectors > 0 && (journal.sequence < sectors || journal.end < SECTOR_SIZE - 6400)) {
            assert_true(append(&journal, ++start));
        }
        flash_copy(&before, &m.journal);
        for (size_t cut = 0; cut < (size_t)40 * CUT_KINDS; cut++) {
            flash_copy(&m.journal, &before);
            m.journal.cut_at = m.journal.operations + 1 + cut / CUT_KINDS;
            m.journal.cut = (cut_kind)(cut % CUT_KINDS);
            frl_journal_open(&journal, &flash);
            const unsigned done = append_until_cut(&journal, start + 1, start + 30);
            assert_int_equal(m.journal.cut_at, 0);
            frl_journal_open(&journal, &flash);
            const unsigned newest = newest_of(&journal, 200);
            assert_in_range(newest, done, done + 1);
            assert_int_equal(append_until_cut(&journal, newest + 1, newest + 8), newest + 8);
            frl_journal_open(&journal, &flash);
            assert_int_equal(newest_of(&journal, 200), newest + 8);
        }
    }
}

TEST(a_day_of_attack_from_ever_new_addresses_writes_little_and_hides_no_other_alarm)
{
    managed_enroll(&m, (config_plan){0});
    const size_t before = m.journal.operations;
    for (uint16_t minute = 1; minute < 700; minute++) {
        const test_frame frame = make_frame((frame_plan){minute, 2, CYCLIC, false, 60, 0});
        frl_gateway_receive(m.gateway, FRL_NETWORK, frame.bytes, frame.size, m.now);
        frl_gateway_count_drops(m.gateway, FRL_DROP_BAD_ICV, 1);
        m.now += 122 * FRL_SECOND;
        managed_run(&m, 1);
    }
    m.links[FRL_PLANT] = (frl_link_state){.up = true, .mbit = 10};
    managed_run(&m, FRL_SECOND);
    assert_int_equal(lines_with("runs at 10 Mbit/s"), 1);
    assert_in_range((m.journal.operations - before) * FRL_FLASH_WORD, 32 * 1024, 64 * 1024);
}

TEST(a_flash_that_is_worn_out_is_given_up_on_and_said_so)
{
    managed_enroll(&m, (config_plan){0});
    m.journal.worn_out = true;
    change((config_plan){.peers = 1 << 1});
    managed_run(&m, 30 * FRL_SECOND);
    const size_t operations = m.journal.operations;
    change((config_plan){.peers = 1 << 2});
    managed_run(&m, 30 * FRL_SECOND);
    assert_true(managed_logged(&m, FRL_EVENT_CAUTION) == 1 && m.journal.operations == operations);
}

TEST(a_date_is_right_on_leap_days_and_a_jump_of_the_clock_is_logged)
{
    static const struct {
        frl_time seconds;
        const char *text;
    } dates[] = {{951868799, "2000-02-29T23:59:59.005Z"},
                 {1798761600, "2027-01-01T00:00:00.005Z"},
                 {4107542400, "2100-03-01T00:00:00.005Z"}};
    managed_enroll(&m, (config_plan){0});
    for (size_t i = 0; i < FRL_COUNT(dates); i++) {
        char text[32];
        frl_writer out = frl_write_text(text, sizeof text);
        frl_put_date(&out, dates[i].seconds * FRL_SECOND + 5 * FRL_MILLISECOND);
        assert_string_equal(text, dates[i].text);
        frl_calendar_set(&m.manager, i == 2 ? FRL_TIME_OF_ADMIN : FRL_TIME_OF_NTP,
                         dates[i].seconds * FRL_SECOND, "it");
    }
    assert_int_equal(frl_calendar_at(&m.manager.calendar, frl_manager_uptime(&m.manager)),
                     dates[1].seconds * FRL_SECOND);
    assert_int_equal(managed_logged(&m, FRL_EVENT_CLOCK), 1);
}
