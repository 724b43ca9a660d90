/* What the manager needs from the board. All of it is for the service task. */
#ifndef FRL_APP_HOST_H
#define FRL_APP_HOST_H

#include "gateway/manage/manager.h"

extern const frl_host frl_board_host;

/* Takes the host's version from the signed image's header. Call it before any task runs. */
void frl_host_read_version(void);

/* The kernel's ticks, as the manager's time. */
frl_time frl_host_now(void);

/* For any task. */
size_t frl_arena_used(void);

#endif
