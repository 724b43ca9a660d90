/* The manager, and what it needs from the daemon. All of this is for the control thread. */
#ifndef FRL_LINUX_HOST_H
#define FRL_LINUX_HOST_H

#include "gateway/linux/control/instance.h"
#include "gateway/linux/control/store.h"
#include "gateway/linux/ports/interface.h"
#include "gateway/manage/manager.h"

enum {
    LOGGED_EVENTS = 2048
};

typedef struct {
    forwarder *forwarder;
    interface ports[PORTS];
    instance instance;
    journal_file journal;
    bool count_losses; /* at the next engine call */
    char refusal[192];
    frl_manager manager;
    frl_event events[LOGGED_EVENTS];
} host;

void host_start(host *h);

/* Sets the manager's time, and its time of day. */
void host_tell_time(host *h);

#endif
