#include "gateway/linux/sender.h"

#include "gateway/linux/barrier.h"

#include <errno.h>
#include <linux/if_packet.h>
#include <linux/pkt_sched.h>
#include <sys/socket.h>

enum {
    /* The kernel doubles these, and charges about 2,300 bytes for a full frame. */
    BULK_BUFFER_SIZE = 8 << 10,
    URGENT_BUFFER_SIZE = 200 << 10,
    /* Frames between two looks at the rings. */
    BULK_TURN = 4,
    URGENT_TURN = 64,
};

#define RETRY_INTERVAL ((frl_time)200)
#define PATIENCE_WITH_REFUSAL (20 * FRL_MILLISECOND) /* which may be for this frame's sake */
#define PATIENCE_WITH_FULL_BUFFER FRL_SECOND

static bool open_lane(send_lane *lane, int interface_index, int priority, int buffer_size)
{
    const int mark = BARRIER_MARK;
    const struct sockaddr_ll address = {.sll_family = AF_PACKET, .sll_ifindex = interface_index};
    const int fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK, 0);
    *lane = (send_lane){.fd = fd};
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_MARK, &mark, sizeof mark) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_PRIORITY, &priority, sizeof priority) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &buffer_size, sizeof buffer_size) == 0 &&
           bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

bool sender_open(sender *s, int interface_index, frl_port port)
{
    s->port = port;
    s->link_up = true;
    return open_lane(&s->urgent, interface_index, TC_PRIO_INTERACTIVE, URGENT_BUFFER_SIZE) &&
           open_lane(&s->bulk, interface_index, TC_PRIO_BESTEFFORT, BULK_BUFFER_SIZE) &&
           (port == FRL_PLANT ||
            open_lane(&s->own, interface_index, TC_PRIO_BULK, BULK_BUFFER_SIZE));
}

void sender_send_own(const sender *s, frl_span frame)
{
    send(s->own.fd, frame.data, frame.size, 0);
}

static frl_drop reason_for(int error)
{
    switch (error) {
    case 0:
        return FRL_ACCEPT;
    case EAGAIN:
    case ENOBUFS:
        return FRL_DROP_PORT_OVERRUN;
    case ENETDOWN:
    case ENXIO:
        return FRL_DROP_LINK_DOWN;
    case EMSGSIZE:
        return FRL_DROP_BAD_LENGTH;
    default:
        return FRL_DROP_PORT_ERROR;
    }
}

/* Sends the lane's frame, drops it, or keeps it for later. */
static void flush(const sender *s, send_lane *lane, frl_gateway *gateway, frl_time now)
{
    int error = ENETDOWN;
    if (s->link_up) {
        error = send(lane->fd, lane->frame, lane->size, 0) < 0 ? errno : 0;
    }
    /* ENOBUFS is a queue below the socket that is full, and nothing tells when it no longer is. */
    lane->awaits_room = error == EAGAIN;
    const frl_time give_up_at =
        lane->held_since + (lane->awaits_room ? PATIENCE_WITH_FULL_BUFFER : PATIENCE_WITH_REFUSAL);
    if ((error == EAGAIN || error == ENOBUFS) && now < give_up_at) {
        lane->retry_at = lane->awaits_room ? give_up_at : now + RETRY_INTERVAL;
        return;
    }
    if (error) {
        frl_gateway_count_drops(gateway, reason_for(error), 1);
    }
    lane->size = 0;
    lane->awaits_room = false;
}

static void send_next(const sender *s, send_lane *lane, frl_gateway *gateway, frl_time now)
{
    lane->size = frl_gateway_transmit(gateway, s->port, lane->frame, now);
    lane->held_since = now;
    if (lane->size > 0) {
        flush(s, lane, gateway, now);
    }
}

/* Returns when the lane next has work. */
static frl_time run_lane(const sender *s, send_lane *lane, frl_priority priority, size_t turn,
                         frl_gateway *gateway, frl_time now)
{
    if (lane->size > 0 && (lane->awaits_room || now >= lane->retry_at)) {
        flush(s, lane, gateway, now);
    }
    for (; lane->size == 0 && frl_gateway_pending(gateway, s->port) == priority; turn--) {
        if (turn == 0) {
            return now;
        }
        send_next(s, lane, gateway, now);
    }
    return lane->size > 0 ? lane->retry_at : FRL_NEVER;
}

frl_time sender_run(sender *s, frl_gateway *gateway, frl_time now)
{
    const frl_time urgent_at = run_lane(s, &s->urgent, FRL_URGENT, URGENT_TURN, gateway, now);
    if (urgent_at != FRL_NEVER) {
        /* Bulk rests, so it must not wake the loop; it tries again when urgent frames are out. */
        s->bulk.awaits_room = false;
        s->bulk.retry_at = now;
        return urgent_at;
    }
    const frl_time bulk_at = run_lane(s, &s->bulk, FRL_BULK, BULK_TURN, gateway, now);
    return frl_gateway_pending(gateway, s->port) == FRL_URGENT ? now : bulk_at;
}
