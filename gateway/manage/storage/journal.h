/* Lines, of any bytes, that outlast a power cut, in two sectors of flash. When one is full the
 * other is erased, so the older half of the lines goes. docs/protocol.md has the format.
 *
 * While the flash is busy, only frl_journal_is_ready() may be called. */
#ifndef FRL_JOURNAL_H
#define FRL_JOURNAL_H

#include "gateway/manage/storage/flash.h"

enum {
    FRL_JOURNAL_LINE_MAX = 466
};

typedef struct {
    frl_flash flash;   /* no sectors: there is no journal */
    uint32_t run;      /* one more than that of the last line before this start */
    uint32_t sequence; /* of the active sector; 0 if there is none yet */
    unsigned active;
    size_t end;     /* of the lines in the active sector */
    bool has_older; /* the other sector has the lines before those */
    bool erasing;
    unsigned failures;
} frl_journal;

void frl_journal_open(frl_journal *journal, const frl_flash *flash);

/* Whether a line can be appended now. If the sector is nearly full and `may_erase`, this starts to
 * erase the other, and a later call goes on there. */
bool frl_journal_is_ready(frl_journal *journal, bool may_erase);

/* False if the flash did not take it. It can then be tried again, until frl_journal_has_failed().
 */
FRL_MUST_CHECK bool frl_journal_append(frl_journal *journal, frl_span line);

bool frl_journal_has_failed(const frl_journal *journal);

/* Gives one line after another, newest first, from a `*cursor` of 0; no data after the oldest. If
 * lines are appended meanwhile, some come twice. */
frl_span frl_journal_previous(const frl_journal *journal, size_t *cursor);

#endif
