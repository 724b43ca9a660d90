/* Text through a writer. The C library's printf would bring a heap and several kilobytes. */
#ifndef FRL_TEXT_H
#define FRL_TEXT_H

#include <stdarg.h>

#include "protocol/cursor.h"

/* Each writes as much as fits, and no terminator. */
void frl_put_text(frl_writer *out, const char *text);

/* Knows %s, %u, %llu, %0Nu and %0Nx. */
void frl_put_format(frl_writer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void frl_put_format_list(frl_writer *out, const char *format, va_list arguments);

/* In quotes, or null. */
void frl_put_json_string(frl_writer *out, const char *text);

void frl_put_hex(frl_writer *out, frl_span bytes);
void frl_put_ethernet_address(frl_writer *out, const uint8_t address[FRL_ADDRESS_SIZE]);
void frl_put_ipv4_address(frl_writer *out, const uint8_t address[4]);

/* For a text that ends in NUL, however much is written. */
static inline frl_writer frl_write_text(char *buffer, size_t size)
{
    memset(buffer, 0, size);
    return frl_write((uint8_t *)buffer, size - 1);
}

#endif
