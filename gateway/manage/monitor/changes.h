/* Logs what a new configuration changes: which settings, but never their values. */
#ifndef FRL_CHANGES_H
#define FRL_CHANGES_H

#include "gateway/config/config.h"

typedef struct frl_manager frl_manager;

/* From `before`, whose records can still be read, to the one that now runs. */
void frl_changes_log(frl_manager *manager, const frl_config *before, const char *by);

#endif
