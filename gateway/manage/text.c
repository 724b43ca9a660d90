#include "gateway/manage/text.h"

static void put_character(frl_writer *out, char character)
{
    frl_put_uint(out, (uint8_t)character, 1);
}

void frl_put_text(frl_writer *out, const char *text)
{
    while (*text != '\0') {
        put_character(out, *text++);
    }
}

static void put_number(frl_writer *out, uint64_t value, unsigned base, size_t width)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value > 0 || count < width);
    while (count > 0) {
        put_character(out, digits[--count]);
    }
}

void frl_put_format_list(frl_writer *out, const char *format, va_list arguments)
{
    while (*format != '\0') {
        if (*format != '%') {
            put_character(out, *format++);
        } else if (format[1] == 's') {
            frl_put_text(out, va_arg(arguments, const char *));
            format += sizeof "%s" - 1;
        } else if (format[1] == 'u') {
            put_number(out, va_arg(arguments, unsigned), 10, 0);
            format += sizeof "%u" - 1;
        } else if (format[1] == 'l') {
            put_number(out, va_arg(arguments, unsigned long long), 10, 0);
            format += sizeof "%llu" - 1;
        } else {
            put_number(out, va_arg(arguments, unsigned), format[3] == 'x' ? 16 : 10,
                       (size_t)(format[2] - '0'));
            format += sizeof "%08x" - 1;
        }
    }
}

void frl_put_format(frl_writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    frl_put_format_list(out, format, arguments);
    va_end(arguments);
}

void frl_put_json_string(frl_writer *out, const char *text)
{
    if (!text) {
        frl_put_text(out, "null");
        return;
    }
    put_character(out, '"');
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\') {
            put_character(out, '\\');
        }
        frl_put(out, (uint8_t)*text < ' ' ? " " : text, 1);
    }
    put_character(out, '"');
}

void frl_put_hex(frl_writer *out, frl_span bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        put_number(out, bytes.data[i], 16, 2);
    }
}

void frl_put_ethernet_address(frl_writer *out, const uint8_t address[FRL_ADDRESS_SIZE])
{
    for (size_t i = 0; i < FRL_ADDRESS_SIZE; i++) {
        frl_put_format(out, "%s%02x", i > 0 ? ":" : "", address[i]);
    }
}

void frl_put_ipv4_address(frl_writer *out, const uint8_t address[4])
{
    frl_put_format(out, "%u.%u.%u.%u", address[0], address[1], address[2], address[3]);
}
