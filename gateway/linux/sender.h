/* Sends a port's frames so that bulk never stands in the way of urgent ones.
 *
 * Each priority has a socket of its own. The one for bulk may have only a few frames in the kernel,
 * so the backlog stays in the engine, where urgent frames overtake it. */
#ifndef FRL_LINUX_SENDER_H
#define FRL_LINUX_SENDER_H

#include "gateway/gateway.h"
#include "protocol/cursor.h"

typedef struct {
    int fd;
    size_t size; /* of the frame that the kernel has not yet taken; 0 if there is none */
    frl_time held_since;
    frl_time retry_at;
    bool awaits_room; /* poll() will say when to retry */
    uint8_t frame[FRL_FRAME_MAX];
} send_lane;

typedef struct {
    frl_port port;
    bool link_up;
    send_lane urgent;
    send_lane bulk;
    send_lane own; /* only its socket is used */
} sender;

/* False comes with an errno. */
FRL_MUST_CHECK bool sender_open(sender *s, int interface_index, frl_port port);

/* For any thread: a frame of the gateway's own, which is lost if the kernel has no room. */
void sender_send_own(const sender *s, frl_span frame);

/* Sends what is urgent and a little bulk. Returns when to call it again at the latest. */
frl_time sender_run(sender *s, frl_gateway *gateway, frl_time now);

#endif
