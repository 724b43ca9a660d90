/* The secure data of the tunnel form: pieces of a plant frame, and heartbeats. */
#ifndef FRL_TUNNEL_H
#define FRL_TUNNEL_H

#include "protocol/frames/macsec.h"

enum {
    FRL_PIECE_HEADER_SIZE = 6,
    FRL_HEARTBEAT_SIZE = 20,
};

typedef struct {
    uint8_t index;
    uint8_t count;
    uint16_t total;
    size_t offset; /* of `data` in the plant frame */
    frl_span data;
} frl_piece;

/* What a heartbeat says of its sender. */
enum {
    FRL_SAYS_MONITOR = 0x01,
    FRL_SAYS_PLANT_LOST = 0x02,
    FRL_SAYS_RING = 0x04,
    FRL_SAYS_UNSTEADY = 0x08,
    FRL_SAYS_TWINS = 0x10, /* it hears two gateways with the receiver's identity */
    FRL_SAYS_MANY_PEERS = 0x20,
};

typedef struct {
    uint64_t clock;
    uint64_t echo;
    uint8_t flags;
} frl_heartbeat;

typedef enum {
    FRL_CONTENT_DIRECT,
    FRL_CONTENT_PIECE,
    FRL_CONTENT_HEARTBEAT,
    FRL_CONTENT_MALFORMED,
} frl_content_kind;

typedef struct {
    frl_content_kind kind;
    frl_piece piece;
    frl_heartbeat heartbeat;
} frl_content;

/* Whether the frame itself allows the direct form; its destination must be known too. `room`
 * is frl_macsec_room(). */
bool frl_can_go_direct(const frl_ethernet *plant, size_t room);

static inline uint8_t frl_piece_count(size_t frame_size, size_t room)
{
    const size_t piece = room - FRL_PIECE_HEADER_SIZE;
    return (uint8_t)((frame_size + piece - 1) / piece);
}

/* Cuts piece `index` of `count` from a plant frame, and writes the header that goes before it. */
frl_span frl_piece_cut(frl_span frame, uint8_t index, uint8_t count,
                       uint8_t header[FRL_PIECE_HEADER_SIZE]);

void frl_heartbeat_write(const frl_heartbeat *heartbeat, uint8_t data[FRL_HEARTBEAT_SIZE]);

/* Tells what authenticated secure data holds. */
void frl_content_parse(frl_content *content, frl_span data);

#endif
