/* The event log: a ring of what has happened, and its wording. docs/monitor.md lists the events. */
#ifndef FRL_MANAGE_EVENTS_H
#define FRL_MANAGE_EVENTS_H

#include "gateway/config/config.h"
#include "protocol/cursor.h"

/* As in RFC 5424. */
typedef enum {
    FRL_CRITICAL = 2,
    FRL_WARNING = 4,
    FRL_NOTICE = 5,
} frl_severity;

/* What becomes of an event, besides the log and syslog. */
enum {
    FRL_QUIET = 0,
    FRL_PRINTED = 1, /* on the console */
    FRL_CHANGE = 2,  /* always kept in the journal, which has only the first of each warning */
};

/* Name, severity, fate, and the text: $s is the subject, $o the other name, $d the detail, $v the
 * service, $n the number, $f and $t the addresses, and $c says if those are only claimed. What is
 * in braces is left out if its first such part is empty. */
/* clang-format off */
#define FRL_EVENT_KINDS(X)                                                                         \
    X(START, NOTICE, FRL_CHANGE, "started after $d{, version $s}")                                 \
    X(FAULT, CRITICAL, FRL_PRINTED | FRL_CHANGE, "the last run ended in a fault: $d")              \
    X(ERASED, WARNING, FRL_CHANGE, "the key and the configuration were erased with the button")    \
    X(LINK_UP, NOTICE, FRL_PRINTED, "link $s up $n $d")                                            \
    X(LINK_DOWN, WARNING, FRL_PRINTED, "link $s down")                                             \
    X(ADDRESS, NOTICE, FRL_PRINTED, "address $s")                                                  \
    X(CLOCK, WARNING, FRL_QUIET, "the time of day was moved $d by $n s, by $s")                    \
    X(PEER_UP, NOTICE, FRL_PRINTED, "peer $s secured $d")                                          \
    X(PEER_DOWN, WARNING, FRL_PRINTED, "peer $s down")                                             \
    X(PEER_ERROR, WARNING, FRL_PRINTED, "peer $s: $d")                                             \
    X(CAUTION, WARNING, FRL_PRINTED, "$d")                                                         \
    X(BAD_ICV, WARNING, FRL_QUIET, "frames that failed authentication: $n")                        \
    X(REPLAY, WARNING, FRL_QUIET, "frames that were replayed or held back: $n")                    \
    X(POLICY, NOTICE, FRL_QUIET, "frames that a rule dropped: $n")                                 \
    X(REFUSED, WARNING, FRL_QUIET, "management datagrams and requests that were refused: $n")      \
    X(BLOCKED, WARNING, FRL_QUIET, FRL_REFUSAL_TEXT("blocked"))                                    \
    X(DROPPED, NOTICE, FRL_QUIET, FRL_REFUSAL_TEXT("dropped"))                                     \
    X(FLOOD, WARNING, FRL_QUIET,                                                                   \
      "refused {$v }frames from more addresses than are listed: $d{, rule $o}{, peer $s}")         \
    X(SLOW_LINK, WARNING, FRL_PRINTED,                                                             \
      "the $s link runs at $n Mbit/s, and PROFINET will not work below 100: check the cable, and " \
      "the port at its other end")                                                                 \
    X(SMALL_MTU, WARNING, FRL_PRINTED,                                                             \
      "the $s port's MTU is now $n, and PROFINET will not work so, since long frames are lost: "   \
      "set it back")                                                                               \
    X(SWAPPED, WARNING, FRL_PRINTED,                                                               \
      "the plant and network cables are swapped: $s ($f) calls at the plant port")                 \
    X(TWINS, WARNING, FRL_PRINTED,                                                                 \
      "two gateways share one identity, that of $s ($f), and take the link from each other: give " \
      "one of them a file of its own with `ferrule add DIR NAME`")                                 \
    X(OUR_TWIN, WARNING, FRL_PRINTED,                                                              \
      "two gateways share one identity, which is this one's ($f), as $s has noticed: give one of " \
      "them a file of its own with `ferrule add DIR NAME`")                                        \
    X(NOT_PINNED, WARNING, FRL_PRINTED,                                                            \
      "$f is refused from $s, whose pinned stations lack it; if it belongs there, run "            \
      "`ferrule pin DIR $s $f`")                                                                   \
    X(CROSSED, WARNING, FRL_PRINTED,                                                               \
      "$f is refused from $s, as it is pinned to $o: the two may have each other's files; if it "  \
      "has moved, run `ferrule pin DIR $s $f --move`")                                             \
    X(TAKEN, WARNING, FRL_PRINTED,                                                                 \
      "$f is refused from $s, as that address is in use {behind $o}$d: look for a loop, or two "   \
      "stations with one address")                                                                 \
    X(NO_ROUTE, WARNING, FRL_PRINTED,                                                              \
      "frames from $f to $t are dropped, as no peer has that station pinned; if it is behind a "   \
      "gateway, run `ferrule pin DIR NAME $t`")                                                    \
    X(NOT_PEERS, WARNING, FRL_PRINTED,                                                             \
      "$f behind $s sends to $t behind $o, but those are not peers; join them with "               \
      "`ferrule add DIR $s --peer $o`")                                                            \
    X(STREAM_LOST, WARNING, FRL_PRINTED,                                                           \
      "the cyclic stream from $f to $t used to pass, and is being dropped: "                       \
      "$d{, rule $o}{, peer $s}")                                                                  \
    X(RELOADED, NOTICE, FRL_CHANGE, "configuration reloaded from its file")                        \
    X(APPLIED, NOTICE, FRL_PRINTED | FRL_CHANGE, "configuration changed by $s, on trial for $n s") \
    X(CHANGED, NOTICE, FRL_CHANGE, "$s changed $d{ of $v $o}")                                     \
    X(ADDED, NOTICE, FRL_CHANGE, "$s added $v $o")                                                 \
    X(REMOVED, NOTICE, FRL_CHANGE, "$s removed $v $o")                                             \
    X(CONFIRMED, NOTICE, FRL_PRINTED | FRL_CHANGE, "configuration confirmed by $s")                \
    X(ROLLED_BACK, WARNING, FRL_PRINTED | FRL_CHANGE, "configuration rolled back: $d")             \
    X(INSTALLING, NOTICE, FRL_PRINTED | FRL_CHANGE,                                                \
      "firmware $o is installed by $s, on trial for $n s")                                         \
    X(UPDATED, NOTICE, FRL_PRINTED | FRL_CHANGE, "firmware $o confirmed by $s")                    \
    X(REVERTED, WARNING, FRL_PRINTED | FRL_CHANGE,                                                 \
      "firmware {$o }was not confirmed, so the old one is back")                                   \
    X(IMAGE_REFUSED, WARNING, FRL_PRINTED, "firmware from $s was refused: $d")                     \
    X(REKEY, NOTICE, FRL_PRINTED, "new traffic keys asked for by $s")                              \
    X(REBOOT, NOTICE, FRL_PRINTED | FRL_CHANGE, "restart asked for by $s")                         \
    X(OPENED, WARNING, FRL_PRINTED | FRL_CHANGE, "the rule $o was opened by $s for $n s")          \
    X(CLOSED, NOTICE, FRL_PRINTED | FRL_CHANGE, "the rule $o was closed by $s")                    \
    X(ALL_CLOSED, NOTICE, FRL_PRINTED | FRL_CHANGE, "no rule is open any more")
/* clang-format on */

#define FRL_REFUSAL_TEXT(verb) verb " {$v }frames from $f$c to $t: $d{, rule $o}{, peer $s}"

typedef enum {
#define FRL_EVENT_ENUM(name, severity, fate, text) FRL_EVENT_##name,
    FRL_EVENT_KINDS(FRL_EVENT_ENUM)
#undef FRL_EVENT_ENUM
    FRL_EVENT_END
} frl_event_kind;

enum {
    FRL_EVENT_TEXT_MAX = 256, /* with its terminator */
    FRL_DIGEST_SIZE = 16,
};

typedef struct {
    frl_time uptime;
    const char *detail; /* these two live for ever, or are NULL */
    const char *service;
    uint32_t number;
    frl_event_kind kind;
    bool claimed;
    char subject[FRL_NAME_MAX + 1];
    char other[FRL_NAME_MAX + 1];
    uint8_t from[FRL_ADDRESS_SIZE];
    uint8_t to[FRL_ADDRESS_SIZE];
    uint8_t configuration[FRL_DIGEST_SIZE]; /* the digest of the one that ran; zeros for none */
} frl_event;

/* Events are numbered from 0, and the oldest give way. */
typedef struct {
    frl_event *ring;
    uint32_t capacity;
    uint32_t next;
} frl_event_log;

/* Copies the two names into the event. Either may be NULL. */
void frl_event_set_names(frl_event *event, const char *subject, const char *other);

void frl_events_add(frl_event_log *log, const frl_event *event);

/* The event with that number, or the oldest if that is gone; `*number` then moves on. NULL if it
 * has not happened yet. */
const frl_event *frl_events_at(const frl_event_log *log, uint32_t *number);

const char *frl_event_name(const frl_event *event);
frl_severity frl_event_severity(const frl_event *event);
bool frl_event_is_printed(const frl_event *event);
bool frl_event_is_change(const frl_event *event);
bool frl_event_has_configuration(const frl_event *event);
/* What goes before its text on a console: "warning: ", or nothing. */
const char *frl_event_prefix(const frl_event *event);

void frl_event_text(const frl_event *event, char text[FRL_EVENT_TEXT_MAX]);

#endif
