#include "gateway/manage/firmware/description.h"

#include "gateway/config/records.h"
#include "protocol/suite.h"

extern const uint8_t frl_code[];

_Static_assert(offsetof(frl_suite, name) == 0, "a row begins with its name");

/* The linker script puts it in its place. */
const frl_description frl_own_description = {
    .magic = FRL_DESCRIPTION_MAGIC,
    .board = FRL_BOARD_NAME,
    .code = frl_code,
    .last_record = FRL_RECORD_END - 1,
    .suites = frl_suites,
    .suite_count = &frl_suite_count,
    .suite_size = sizeof(frl_suite),
};
