/* Logs each new finding, and the first refusal of each kind, at a pace that no traffic can raise.
 * What has to wait is logged later, if it still stands. */
#ifndef FRL_ALARMS_H
#define FRL_ALARMS_H

#include "gateway/manage/monitor/allowance.h"
#include "gateway/manage/monitor/findings.h"

typedef struct frl_manager frl_manager;

typedef struct {
    frl_time look_at;
    uint64_t refused; /* frames, as of the last look that left nothing to log */
    size_t findings;  /* that stood at the last look */
    frl_allowance for_findings;
    frl_allowance for_refusals[2]; /* dropped, and blocked */
    uint8_t logged_findings[(FRL_FINDING_PLACES + 7) / 8];
    uint16_t logged_serials[FRL_RECENT_DROPS];
} frl_alarms;

void frl_alarms_poll(frl_manager *manager);

#endif
