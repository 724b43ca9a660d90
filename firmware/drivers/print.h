/* Lines on the console. */
#ifndef FRL_PRINT_H
#define FRL_PRINT_H

#include "protocol/base.h"

#include <stdarg.h>

enum {
    FRL_LINE_MAX = 288 /* with the line end; a longer line is cut */
};

/* Formats as frl_put_format() does, and adds the line end. Never waits: false means that the
 * console had no room, and nothing was printed. */
bool frl_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool frl_print_prefixed(const char *prefix, const char *format, va_list arguments);

#endif
