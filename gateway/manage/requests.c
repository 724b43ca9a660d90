#include "gateway/manage/manager.h"
#include "gateway/manage/monitor/report.h"
#include "gateway/manage/text.h"

const char frl_request_is_malformed[] = "the request is malformed, or is from a newer release";
static const char read_only[] = "this key is read-only";
static const char already_configured[] = "the gateway already has a configuration";

static bool is_name(const char *name, frl_span wanted)
{
    return strlen(name) == wanted.size && memcmp(name, wanted.data, wanted.size) == 0;
}

typedef struct {
    frl_span name; /* empty: every peer */
    bool found;
} rekeying;

static void outdate_keys(frl_gateway *gateway, frl_time now, void *argument)
{
    rekeying *wanted = argument;
    frl_peer_status peer;
    for (size_t i = 0; frl_gateway_peer(gateway, i, now, &peer); i++) {
        const bool named = is_name(peer.name, wanted->name);
        wanted->found |= named;
        if (named || wanted->name.size == 0) {
            frl_gateway_rekey(gateway, i, now);
        }
    }
}

static const char *rekey(frl_manager *manager, frl_span name, const char *by)
{
    rekeying wanted = {name, name.size == 0};
    frl_manager_call_engine(manager, outdate_keys, &wanted);
    if (!wanted.found) {
        return "the gateway has no peer of that name";
    }
    frl_manager_log(manager, FRL_EVENT_REKEY, by, NULL, 0);
    return NULL;
}

typedef struct {
    frl_span name;
    uint32_t seconds;
    const char *opened; /* its name, once it is done */
} opening;

static void open_named_rule(frl_gateway *gateway, frl_time now, void *argument)
{
    opening *wanted = argument;
    frl_rule_status rule;
    for (size_t i = 0; frl_gateway_rule(gateway, i, &rule); i++) {
        if (is_name(rule.name, wanted->name) &&
            frl_gateway_open_rule(gateway, i, wanted->seconds, now)) {
            wanted->opened = rule.name;
        }
    }
}

static const char *open_rule(frl_manager *manager, frl_reader *request, const char *by)
{
    opening wanted = {.seconds = frl_take_uint(request, 4)};
    wanted.name = frl_take_rest(request);
    if (request->failed || wanted.seconds > FRL_OPEN_SECONDS_MAX) {
        return frl_request_is_malformed;
    }
    frl_manager_call_engine(manager, open_named_rule, &wanted);
    if (!wanted.opened) {
        return "the gateway has no rule of that name with closed = true";
    }
    frl_event event = {.kind = wanted.seconds ? FRL_EVENT_OPENED : FRL_EVENT_CLOSED,
                       .number = wanted.seconds};
    frl_event_set_names(&event, by, wanted.opened);
    frl_manager_record(manager, &event);
    return NULL;
}

static const char *serve_reading(frl_manager *manager, frl_request_kind kind, frl_reader *request,
                                 frl_writer *reply)
{
    const uint32_t cursor = frl_take_uint(request, 4);
    if (!frl_request_is_whole(request)) {
        return frl_request_is_malformed;
    }
    /* The status lists revoked keys, which it finds in the slot's notes. */
    const bool reads_flash = kind == FRL_REQUEST_READ || kind == FRL_REQUEST_JOURNAL ||
                             (kind == FRL_REQUEST_STATUS && frl_slots_have_notes(&manager->slots));
    if (reads_flash && frl_slots_busy(&manager->slots)) {
        return frl_flash_is_busy;
    }
    if (kind == FRL_REQUEST_STATUS) {
        (void)frl_sessions_know_public_key(manager);
        frl_report_status(manager, cursor, reply);
    } else if (kind == FRL_REQUEST_LOG) {
        frl_report_log(manager, cursor, reply);
    } else if (kind == FRL_REQUEST_JOURNAL) {
        frl_report_journal(manager, cursor, reply);
    } else {
        frl_report_config(manager, cursor, reply);
    }
    return NULL;
}

static const char *serve_change(frl_manager *manager, const frl_caller *caller,
                                frl_request_kind kind, frl_reader *request)
{
    if (frl_firmware_is_unsettled(&manager->firmware)) {
        return "new firmware is on trial, so the configuration must stay as it is";
    }
    if (kind == FRL_REQUEST_WRITE) {
        const uint32_t offset = frl_take_uint(request, 4);
        return request->failed ? frl_request_is_malformed
                               : frl_update_write(manager, offset, frl_take_rest(request));
    }
    const uint8_t *digest = frl_take(request, FRL_DIGEST_SIZE);
    if (kind == FRL_REQUEST_BEGIN) {
        const uint32_t size = frl_take_uint(request, 4);
        const uint32_t new_key = frl_take_uint(request, 1);
        return frl_request_is_whole(request) && new_key <= 1
                   ? frl_update_begin(manager, digest, size, new_key)
                   : frl_request_is_malformed;
    }
    if (kind == FRL_REQUEST_APPLY) {
        const uint32_t seconds = frl_take_uint(request, 2);
        return frl_request_is_whole(request) && seconds >= 1 && seconds <= FRL_TRIAL_SECONDS_MAX
                   ? frl_update_apply(manager, digest, seconds, caller->name)
                   : frl_request_is_malformed;
    }
    return frl_request_is_whole(request)
               ? frl_update_confirm(manager, digest, caller->generation, caller->name)
               : frl_request_is_malformed;
}

static const char *dispatch(frl_manager *manager, const frl_caller *caller, frl_reader *request,
                            frl_writer *reply)
{
    const uint32_t kind = frl_take_uint(request, 1);
    if (kind < FRL_REQUEST_STATUS || kind >= FRL_REQUEST_END) {
        return frl_request_is_malformed;
    }
    if (!frl_request_only_looks(kind) && caller->role != FRL_ROLE_ADMIN) {
        return read_only;
    }
    if (kind >= FRL_REQUEST_FIRMWARE) {
        return frl_firmware_serve(manager, kind, request, reply, caller->name);
    }
    switch (kind) {
    case FRL_REQUEST_STATUS:
    case FRL_REQUEST_LOG:
    case FRL_REQUEST_READ:
    case FRL_REQUEST_JOURNAL:
        return serve_reading(manager, (frl_request_kind)kind, request, reply);
    case FRL_REQUEST_NEW_KEY: {
        uint8_t *public_key = frl_reserve(reply, FRL_PUBLIC_KEY_SIZE);
        return frl_request_is_whole(request) && public_key ? frl_update_new_key(manager, public_key)
                                                           : frl_request_is_malformed;
    }
    case FRL_REQUEST_REKEY:
        return rekey(manager, frl_take_rest(request), caller->name);
    case FRL_REQUEST_OPEN:
        return open_rule(manager, request, caller->name);
    case FRL_REQUEST_REBOOT:
        if (!frl_request_is_whole(request)) {
            return frl_request_is_malformed;
        }
        frl_manager_log(manager, FRL_EVENT_REBOOT, caller->name, NULL, 0);
        frl_update_restart(manager);
        return NULL;
    default:
        return serve_change(manager, caller, (frl_request_kind)kind, request);
    }
}

static bool passes(const char *refusal)
{
    return refusal == frl_flash_is_busy || refusal == frl_no_random_bytes ||
           refusal == frl_backup_goes_on || refusal == frl_links_are_not_back;
}

void frl_reply_write(const char *refusal, frl_writer *reply)
{
    *reply = frl_write(reply->start, reply->capacity);
    frl_put_uint(reply,
                 !refusal          ? FRL_REPLY_DONE
                 : passes(refusal) ? FRL_REPLY_LATER
                                   : FRL_REPLY_REFUSED,
                 1);
    frl_put_text(reply, refusal ? refusal : "");
}

static const char *refuse(frl_manager *manager, const char *refusal, frl_writer *reply)
{
    const bool forbidden = refusal == read_only || refusal == already_configured;
    const frl_counter counter = refusal == frl_request_is_malformed ? FRL_COUNTER_MALFORMED
                                : forbidden                         ? FRL_COUNTER_FORBIDDEN
                                                                    : FRL_COUNTER_REFUSED;
    manager->counters[counter] += !passes(refusal);
    frl_reply_write(refusal, reply);
    return refusal;
}

const char *frl_request_serve(frl_manager *manager, const frl_caller *caller, frl_span request,
                              frl_writer *reply)
{
    frl_reader reader = frl_read(request.data, request.size);
    frl_reply_write(NULL, reply);
    const char *refusal = dispatch(manager, caller, &reader, reply);
    manager->counters[FRL_COUNTER_REQUESTS] += !refusal;
    (void)frl_audit_poll(manager); /* so that a change is on record before it is acknowledged */
    return refusal ? refuse(manager, refusal, reply) : NULL;
}

void frl_request_serve_serial(frl_manager *manager, frl_span request, frl_writer *reply)
{
    static const frl_caller owner = {"the serial port", FRL_ROLE_ADMIN, 0};
    const uint8_t kind = request.size > 0 ? request.data[0] : 0;
    const bool is_firmware = kind >= FRL_REQUEST_FIRMWARE && kind != FRL_REQUEST_OWNER;
    const bool enrols = kind == FRL_REQUEST_NEW_KEY || kind == FRL_REQUEST_OWNER ||
                        (kind >= FRL_REQUEST_BEGIN && kind <= FRL_REQUEST_APPLY);
    if (!is_firmware &&
        (manager->generation > 0 || frl_slots_state(&manager->slots) >= FRL_SLOT_NEWER)) {
        refuse(manager, already_configured, reply);
    } else if (!is_firmware && !enrols) {
        refuse(manager, frl_request_is_malformed, reply);
    } else {
        frl_request_serve(manager, &owner, request, reply);
    }
}
