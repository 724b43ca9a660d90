/* Every reason to drop a frame. One list feeds the counters, their names and the manual. */
#ifndef FRL_DROP_H
#define FRL_DROP_H

#include <stdbool.h>

/* Append only: the position of a reason is its number. */
#define FRL_DROP_REASONS(X)                         \
    X(BAD_LENGTH, "bad_length")                     \
    X(MALFORMED, "malformed")                       \
    X(UNPROTECTED, "unprotected")                   \
    X(NOT_FOR_US, "not_for_us")                     \
    X(NO_KEY, "no_key")                             \
    X(UNKNOWN_KEY, "unknown_key")                   \
    X(BAD_ICV, "bad_icv")                           \
    X(REPLAYED, "replayed")                         \
    X(TOO_OLD, "too_old")                           \
    X(DELAYED, "delayed")                           \
    X(INCOMPLETE, "incomplete")                     \
    X(QUEUE_FULL, "queue_full")                     \
    X(NO_NEIGHBOUR, "no_neighbour")                 \
    X(CRYPTO_FAULT, "crypto_fault")                 \
    X(HANDSHAKE_VERSION, "handshake_version")       \
    X(HANDSHAKE_STRANGER, "handshake_stranger")     \
    X(HANDSHAKE_BAD_MAC, "handshake_bad_mac")       \
    X(HANDSHAKE_UNEXPECTED, "handshake_unexpected") \
    X(HANDSHAKE_RATE, "handshake_rate")             \
    X(HANDSHAKE_FAILED, "handshake_failed")         \
    X(PORT_OVERRUN, "port_overrun")                 \
    X(PORT_ERROR, "port_error")                     \
    X(LINK_DOWN, "link_down")                       \
    X(POLICY, "policy")                             \
    X(STATION_CONFLICT, "station_conflict")         \
    X(LOCAL, "local")                               \
    X(NO_ROUTE, "no_route")                         \
    X(PORT_OVERLOAD, "port_overload")               \
    X(LINK_LOCAL, "link_local")                     \
    X(BACKGROUND, "background")                     \
    X(WRONG_PORT, "wrong_port")

typedef enum {
    FRL_ACCEPT, /* not a drop */
#define FRL_DROP_ENUM(symbol, name) FRL_DROP_##symbol,
    FRL_DROP_REASONS(FRL_DROP_ENUM)
#undef FRL_DROP_ENUM
    FRL_DROP_END
} frl_drop;

/* The name of a reason between FRL_ACCEPT and FRL_DROP_END, else NULL. */
const char *frl_drop_name(frl_drop reason);

/* Whether a line that works, and that nobody attacks, drops frames for that reason. */
bool frl_drop_is_harmless(frl_drop reason);

#endif
