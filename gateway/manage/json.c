#include "gateway/manage/json.h"

void frl_json_key(frl_writer *out, const char *key)
{
    const uint8_t last = out->used > 0 ? out->start[out->used - 1] : '{';
    frl_put_format(out, "%s\"%s\":", last == '{' ? "" : ",", key);
}

void frl_json_string(frl_writer *out, const char *key, const char *text)
{
    frl_json_key(out, key);
    frl_put_json_string(out, text);
}

void frl_json_count(frl_writer *out, const char *key, uint64_t count)
{
    frl_json_key(out, key);
    frl_put_format(out, "%llu", (unsigned long long)count);
}

void frl_json_truth(frl_writer *out, const char *key, bool truth)
{
    frl_json_key(out, key);
    frl_put_text(out, truth ? "true" : "false");
}

void frl_json_seconds(frl_writer *out, const char *key, frl_time time)
{
    frl_json_key(out, key);
    if (time == FRL_NEVER) {
        frl_put_json_string(out, NULL);
    } else {
        frl_put_format(out, "%llu.%03u", (unsigned long long)(time / FRL_SECOND),
                       (unsigned)(time % FRL_SECOND / FRL_MILLISECOND));
    }
}

void frl_json_address(frl_writer *out, const char *key, const uint8_t *address)
{
    frl_json_key(out, key);
    if (!address) {
        frl_put_json_string(out, NULL);
        return;
    }
    frl_put_text(out, "\"");
    frl_put_ethernet_address(out, address);
    frl_put_text(out, "\"");
}

void frl_json_hex(frl_writer *out, const uint8_t *bytes, size_t size)
{
    frl_put_text(out, "\"");
    frl_put_hex(out, (frl_span){bytes, size});
    frl_put_text(out, "\"");
}
