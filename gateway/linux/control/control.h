/* The thread that runs the manager, and serves `ferrule run`, the daemon's parent and supervisor.
 *
 * A request is a letter, a size (4 bytes, big-endian) and that many bytes. Its answer is a size and
 * that many bytes. Both programs come from one build, so this has no version.
 *
 *     C  a flash slot to run       nothing, or why it was refused
 *     L  a line for the log        nothing
 *     M  a management request      the reply
 *     S                            bytes of the engine and of the rings, 4 each
 */
#ifndef FRL_LINUX_CONTROL_H
#define FRL_LINUX_CONTROL_H

#include "gateway/linux/control/host.h"

typedef struct {
    host host;
    vault sectors;
    int store; /* see store.h */
    bool key_log_failed;
} control;

/* Descriptors. */
typedef struct {
    int store;
    int journal; /* or -1 */
    int key_log; /* likewise */
} control_files;

/* False comes with an errno. */
FRL_MUST_CHECK bool control_start(control *c, forwarder *f, const interface ports[PORTS],
                                  const control_files *files);

#endif
