/* A target is one file in targets/ that defines fuzz_setup() and fuzz_one(). */
#ifndef FUZZ_H
#define FUZZ_H

#include "protocol/cursor.h"

/* Runs once. It builds what the inputs need, and gives the first of them to fuzz_seed(). */
void fuzz_setup(void);

/* Runs one input, and leaves no trace of it for the next. */
void fuzz_one(frl_reader *input);

void fuzz_seed(const frl_writer *input);

/* A length of two bytes, and that many bytes or as many as are left. */
frl_span fuzz_take_bytes(frl_reader *input);
void fuzz_put_bytes(frl_writer *input, const void *bytes, size_t size);

_Noreturn void fuzz_fail(const char *condition, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

#endif
