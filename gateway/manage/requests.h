/* What an administrator can ask, whatever carries it. docs/protocol.md has the bytes. */
#ifndef FRL_REQUESTS_H
#define FRL_REQUESTS_H

#include "gateway/config/management.h"

typedef struct frl_manager frl_manager;

enum {
    FRL_REQUEST_MAX = 500, /* also of a reply, so that it fits the least MTU */
    FRL_OPEN_SECONDS_MAX = 24 * 3600,
};

typedef enum {
    FRL_REQUEST_STATUS = 1,
    FRL_REQUEST_LOG,
    FRL_REQUEST_READ,
    FRL_REQUEST_NEW_KEY,
    FRL_REQUEST_REKEY,
    FRL_REQUEST_REBOOT,
    FRL_REQUEST_BEGIN,
    FRL_REQUEST_WRITE,
    FRL_REQUEST_APPLY,
    FRL_REQUEST_CONFIRM,
    FRL_REQUEST_OPEN,
    FRL_REQUEST_JOURNAL,
    FRL_REQUEST_FIRMWARE, /* from here on, a board's firmware */
    FRL_REQUEST_BEGIN_IMAGE,
    FRL_REQUEST_WRITE_IMAGE,
    FRL_REQUEST_CHECK_IMAGE,
    FRL_REQUEST_ACTIVATE,
    FRL_REQUEST_CONFIRM_IMAGE,
    FRL_REQUEST_OWNER,
    FRL_REQUEST_END,
} frl_request_kind;

/* Whether a read-only key may ask it. */
static inline bool frl_request_only_looks(uint32_t kind)
{
    return kind == FRL_REQUEST_STATUS || kind == FRL_REQUEST_LOG || kind == FRL_REQUEST_JOURNAL;
}

/* Whether doing it twice does no harm, and takes little time. */
static inline bool frl_request_can_repeat(uint32_t kind)
{
    return kind < FRL_REQUEST_REKEY ||
           (kind >= FRL_REQUEST_JOURNAL && kind != FRL_REQUEST_CHECK_IMAGE &&
            kind != FRL_REQUEST_ACTIVATE);
}

extern const char frl_request_is_malformed[];

static inline bool frl_request_is_whole(const frl_reader *request)
{
    return !request->failed && request->left == 0;
}

typedef enum {
    FRL_REPLY_DONE,
    FRL_REPLY_REFUSED,
    FRL_REPLY_LATER,
} frl_reply_kind;

/* Append only. All but the first count something that was refused, and `outdated` is harmless:
 * a datagram for a session or a key that the gateway no longer has. */
#define FRL_COUNTERS(X)       \
    X(REQUESTS, "requests")   \
    X(MALFORMED, "malformed") \
    X(STRANGER, "stranger")   \
    X(BAD_MAC, "bad_mac")     \
    X(REPLAYED, "replayed")   \
    X(RATE, "rate")           \
    X(FORBIDDEN, "forbidden") \
    X(REFUSED, "refused")     \
    X(OUTDATED, "outdated")

typedef enum {
#define FRL_COUNTER_ENUM(symbol, name) FRL_COUNTER_##symbol,
    FRL_COUNTERS(FRL_COUNTER_ENUM)
#undef FRL_COUNTER_ENUM
    FRL_COUNTER_END
} frl_counter;

typedef struct {
    const char *name;
    frl_admin_role role;
    uint32_t generation; /* the manager's, when this caller was let in */
} frl_caller;

/* Carries the request out and writes the reply. Returns NULL, or the text of a refusal. */
const char *frl_request_serve(frl_manager *manager, const frl_caller *caller, frl_span request,
                              frl_writer *reply);

/* Serves a request from the serial port, where nobody is authenticated. That can enrol a gateway
 * that has no configuration, and bring firmware, for which the signature is the authority. */
void frl_request_serve_serial(frl_manager *manager, frl_span request, frl_writer *reply);

/* The reply to a request that gives nothing back. */
void frl_reply_write(const char *refusal, frl_writer *reply);

#endif
