#include "tests/support/c/updating.h"

#include <stdio.h>

#include "tests/support/c/check.h"

enum {
    AREA_SECTOR_SIZE = 1152, /* so that an image needs both */
    PART_SIZE = 320,
};

static frl_flash make_area(test_flash *flash, size_t sector_size, managed *m)
{
    flash_init(flash);
    flash->sector_size = sector_size;
    flash->supply = &m->flash;
    return flash_interface(flash);
}

void updating_start(managed *m, test_areas *areas, const test_image *first)
{
    m->boot = NULL;
    m->has_journal = true;
    managed_enroll(m, (config_plan){.peers = 1 << 1, .without_reader = true});
    areas->areas = (frl_boot_flash){
        .running = make_area(&areas->running, AREA_SECTOR_SIZE, m),
        .incoming = make_area(&areas->incoming, AREA_SECTOR_SIZE, m),
        .previous = make_area(&areas->previous, AREA_SECTOR_SIZE, m),
        .states = make_area(&areas->states, SECTOR_SIZE, m),
    };
    m->journal.supply = &m->flash;
    m->flash.next_in_bank = &m->journal;
    m->journal.next_in_bank = &areas->incoming;
    areas->incoming.next_in_bank = &areas->previous;
    areas->previous.next_in_bank = &m->flash;

    frl_boot_state state = {.version = 1};
    memcpy(areas->running.bytes, first->bytes, first->size);
    memcpy(state.good, first->id, sizeof state.good);
    for (size_t signer = 0; signer < FRL_SIGNERS; signer++) {
        signing_key((uint8_t)(CABLE_KEY + signer), state.keys.of[signer]);
    }
    frl_journal states;
    frl_journal_open(&states, &areas->areas.states);
    assert_true(frl_boot_state_write(&states, &state, true));
    m->boot = &areas->areas;
    assert_null(managed_boot(m));
}

static const char *ask(managed *m, frl_request_kind kind, const test_image *image, size_t number,
                       size_t part_size)
{
    static char refusal[FRL_REQUEST_MAX];
    uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer request = frl_write(bytes, sizeof bytes);
    frl_put_uint(&request, kind, 1);
    frl_put(&request, image->id, sizeof image->id);
    if (kind != FRL_REQUEST_CHECK_IMAGE && kind != FRL_REQUEST_CONFIRM_IMAGE) {
        frl_put_uint(&request, (uint32_t)number, 4);
    }
    frl_put(&request, &image->bytes[part_size ? number : 0], part_size);
    frl_span reply = managed_ask(m, &request);
    for (size_t tries = 0; reply.data[0] == FRL_REPLY_LATER && tries < 20; tries++) {
        managed_run(m, FRL_SECOND / 10);
        reply = managed_ask(m, &request);
    }
    (void)snprintf(refusal, sizeof refusal, "%.*s", (int)reply.size - 1, &reply.data[1]);
    return reply.data[0] == FRL_REPLY_DONE ? NULL : refusal;
}

const char *updating_send(managed *m, const test_image *image)
{
    const char *refusal = ask(m, FRL_REQUEST_BEGIN_IMAGE, image, image->size, 0);
    for (size_t offset = 0; offset < image->size && !refusal; offset += PART_SIZE) {
        const size_t size = frl_earlier(PART_SIZE, image->size - offset);
        refusal = ask(m, FRL_REQUEST_WRITE_IMAGE, image, offset, size);
    }
    return refusal ? refusal : ask(m, FRL_REQUEST_CHECK_IMAGE, image, 0, 0);
}

const char *updating_activate(managed *m, const test_image *image)
{
    const char *refusal = ask(m, FRL_REQUEST_ACTIVATE, image, TRIAL_SECONDS, 0);
    managed_run(m, FRL_SECOND);
    return refusal;
}

const char *updating_confirm(managed *m, const test_image *image)
{
    return ask(m, FRL_REQUEST_CONFIRM_IMAGE, image, 0, 0);
}

bool updating_runs(const managed *m, const test_image *image)
{
    const frl_flash *running = &m->boot->running;
    return frl_flash_is_intact(running, running->sectors[0], image->size) &&
           memcmp(running->sectors[0], image->bytes, image->size) == 0;
}
