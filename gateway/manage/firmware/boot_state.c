#include "gateway/manage/firmware/boot_state.h"

enum {
    VERSION = 1
};

_Static_assert(sizeof(frl_boot_state) == 268, "a loader in the field reads this form");

bool frl_boot_state_read(const frl_journal *states, frl_boot_state *state)
{
    const frl_span line = frl_journal_previous(states, &(size_t){0});
    if (line.size < sizeof *state) {
        return false;
    }
    memcpy(state, line.data, sizeof *state);
    return state->version == VERSION;
}

bool frl_boot_state_write(frl_journal *states, const frl_boot_state *state, bool may_erase)
{
    const frl_span line = {(const uint8_t *)state, sizeof *state};
    while (!frl_journal_has_failed(states)) {
        if (frl_journal_is_ready(states, may_erase)) {
            if (frl_journal_append(states, line)) {
                return true;
            }
        } else if (!may_erase) {
            break;
        }
    }
    return false;
}

const char *frl_boot_state_check(const frl_boot_state *state, const frl_flash *area,
                                 frl_image *image)
{
    const char *problem = frl_image_find(image, area);
    problem = problem ? problem : frl_image_verify(image, &state->keys);
    if (!problem && image->security_counter < frl_lowest_counter(state)) {
        return "the image is too old: its security counter is below the board's";
    }
    return problem;
}
