/* Members of a JSON object. Each writes the comma before it, unless it follows the brace. */
#ifndef FRL_JSON_H
#define FRL_JSON_H

#include "gateway/manage/text.h"

/* The key alone, for a value that the caller writes. */
void frl_json_key(frl_writer *out, const char *key);

/* NULL is null. */
void frl_json_string(frl_writer *out, const char *key, const char *text);
void frl_json_count(frl_writer *out, const char *key, uint64_t count);
void frl_json_truth(frl_writer *out, const char *key, bool truth);

/* To the millisecond. FRL_NEVER is null. */
void frl_json_seconds(frl_writer *out, const char *key, frl_time time);

/* NULL is null. */
void frl_json_address(frl_writer *out, const char *key, const uint8_t *address);

/* A string, without a key. */
void frl_json_hex(frl_writer *out, const uint8_t *bytes, size_t size);

#endif
