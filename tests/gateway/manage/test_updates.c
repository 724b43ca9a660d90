/* What a board takes as new firmware, from whom, and what it refuses. */
#include "tests/support/c/check.h"
#include "tests/support/c/updating.h"

static managed m;
static test_areas areas;
static test_image first, image;

static void set_up(void)
{
    plan_image(&first, (image_plan){5, .key = CABLE_KEY});
    updating_start(&m, &areas, &first);
}

static void install(image_plan plan)
{
    plan_image(&image, plan);
    assert_null(updating_send(&m, &image));
    assert_null(updating_activate(&m, &image));
    assert_null(updating_confirm(&m, &image));
    assert_true(managed_boot(&m) == NULL && updating_runs(&m, &image));
}

static void assert_says(const char *refusal, const char *words)
{
    if (!refusal || !strstr(refusal, words)) {
        fail_msg("'%s' lacks '%s'", refusal ? refusal : "", words);
    }
}

static void assert_refused(const char *words)
{
    static test_flash running, states;
    const size_t restarts = m.restarts;
    flash_copy(&running, &areas.running);
    flash_copy(&states, &areas.states);
    assert_says(updating_send(&m, &image), words);
    assert_non_null(updating_activate(&m, &image));
    assert_memory_equal(running.bytes, areas.running.bytes, sizeof running.bytes);
    assert_memory_equal(states.bytes, areas.states.bytes, sizeof states.bytes);
    assert_int_equal(m.restarts, restarts);
}

static void assert_plan_refused(image_plan plan, const char *words)
{
    plan_image(&image, plan);
    assert_refused(words);
}

TEST(a_bad_image_is_refused_with_its_reason_and_touches_nothing_that_runs)
{
    set_up();
    install((image_plan){6, .key = OWNER_KEY});
    assert_plan_refused((image_plan){7, .key = OTHER_KEY}, "a key that this board does not have");
    assert_plan_refused((image_plan){7, .key = CABLE_KEY}, "a key that this board does not have");
    assert_plan_refused((image_plan){5, .key = OWNER_KEY}, "too old");
    assert_plan_refused((image_plan){7, OWNER_KEY, .board = "nucleo-spi"}, "for another board");
    assert_plan_refused((image_plan){7, OWNER_KEY, .suite = "aes128-gcm2"}, "lacks a suite");
    assert_plan_refused((image_plan){7, OWNER_KEY, .last_record = FRL_RECORD_PSK - 1},
                        "cannot read the board's configuration");
    assert_int_equal(managed_logged(&m, FRL_EVENT_IMAGE_REFUSED), 6);

    plan_image(&image, (image_plan){7, .key = OWNER_KEY});
    image.bytes[FRL_IMAGE_HEADER_SIZE + 9] ^= 1;
    assert_refused("has been altered");
    plan_image(&image, (image_plan){8, .key = OWNER_KEY});
    image.size -= 120;
    assert_refused("cut short");
    plan_image(&image, (image_plan){9, .key = OWNER_KEY});
    image.bytes[image.size - 76] = 0x24; /* a signature of another kind */
    assert_refused("not signed with ECDSA P-256");
    image.size = frl_area_size(&areas.areas.incoming) + 1;
    assert_refused("too large");
    memset(image.bytes, 0, image.size = 64);
    assert_refused("no signed image");
    install((image_plan){6, .key = OWNER_KEY, .spare = OTHER_KEY}); /* as old as what runs */
}

TEST(the_counter_rises_only_with_the_confirmation)
{
    set_up();
    plan_image(&image, (image_plan){9, .key = OWNER_KEY});
    assert_null(updating_send(&m, &image));
    assert_null(updating_activate(&m, &image));
    assert_true(updating_runs(&m, &image));
    assert_true(managed_boot(&m) == NULL && updating_runs(&m, &first));
    assert_says(updating_confirm(&m, &image), "may have reverted it");
    install((image_plan){6, .key = OWNER_KEY});
}

TEST(the_spare_key_shuts_out_a_stolen_one_and_not_the_other_way_round)
{
    set_up();
    install((image_plan){6, .key = OWNER_KEY, .spare = OTHER_KEY});
    assert_plan_refused((image_plan){7, .key = OTHER_KEY}, "does not have");
    install((image_plan){7, .key = SPARE_KEY, .spare = OTHER_KEY});
    assert_plan_refused((image_plan){8, .key = OWNER_KEY}, "does not have");
    install((image_plan){8, .key = SPARE_KEY});
    install((image_plan){9, .key = OTHER_KEY});
    assert_plan_refused((image_plan){10, .key = SPARE_KEY}, "does not have");
}

TEST(an_administrator_cannot_change_the_update_key_nor_the_settings_during_a_trial)
{
    set_up();
    uint8_t bytes[2 + FRL_PUBLIC_KEY_SIZE] = {FRL_REQUEST_OWNER};
    signing_key(OTHER_KEY, &bytes[2]);
    for (bytes[1] = 0; bytes[1] <= FRL_SIGNERS; bytes[1]++) {
        const frl_writer request = {.start = bytes, .used = sizeof bytes};
        assert_int_equal(managed_ask(&m, &request).data[0], FRL_REPLY_REFUSED);
    }
    test_config config;
    plan_config(&config, (config_plan){.without_reader = true});
    plan_image(&image, (image_plan){6, .key = OWNER_KEY});
    assert_null(updating_send(&m, &image));
    assert_null(updating_activate(&m, &image));
    assert_int_equal(managed_upload(&m, &config, false), FRL_REPLY_REFUSED);
    assert_says(updating_send(&m, &first), "on trial");
    assert_null(updating_confirm(&m, &image));
    assert_int_equal(managed_upload(&m, &config, false), FRL_REPLY_DONE);
}

TEST(a_sent_image_outlasts_a_restart_and_is_not_written_again)
{
    set_up();
    plan_image(&image, (image_plan){6, .key = OWNER_KEY});
    assert_null(updating_send(&m, &image));
    assert_true(managed_boot(&m) == NULL && updating_runs(&m, &first));
    areas.incoming.worn_out = areas.previous.worn_out = true;
    assert_null(updating_send(&m, &image));
    assert_null(updating_activate(&m, &image));
    assert_true(updating_runs(&m, &image));
}

TEST(the_loader_starts_no_image_that_has_changed_and_mends_it_if_it_can)
{
    set_up();
    areas.running.bytes[FRL_IMAGE_HEADER_SIZE] ^= 1;
    assert_says(managed_boot(&m), "no image to start");
    plan_image(&image, (image_plan){6, .key = OTHER_KEY});
    memcpy(areas.running.bytes, image.bytes, image.size);
    assert_says(managed_boot(&m), "no image to start");

    set_up();
    install((image_plan){6, .key = OWNER_KEY});
    areas.running.damaged[40] = true;
    assert_true(managed_boot(&m) == NULL && updating_runs(&m, &image));
}

TEST(flash_that_is_worn_out_leaves_the_old_firmware_running)
{
    test_flash *const worn[] = {&areas.incoming, &areas.previous, &areas.states};
    for (size_t i = 0; i < FRL_COUNT(worn); i++) {
        set_up();
        worn[i]->worn_out = true;
        plan_image(&image, (image_plan){6, .key = OWNER_KEY});
        const char *refusal = updating_send(&m, &image);
        assert_says(refusal ? refusal : updating_activate(&m, &image), "flash does not take");
        assert_true(managed_boot(&m) == NULL && updating_runs(&m, &first));
    }
}
