/* cmocka, with the headers that it expects before it. */
#ifndef CHECK_H
#define CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#ifdef __clang_analyzer__ /* which cannot see that a failure ends the test */
#undef assert_true
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

/* For the programs in tests/gateway, whose main() is in runner.c. */
void add_test(struct CMUnitTest test, int line);
extern char **test_arguments; /* of the command line, up to a NULL */

#define TEST(name)                                                     \
    static void name(void **state);                                    \
    __attribute__((constructor)) static void add_##name(void)          \
    {                                                                  \
        add_test((struct CMUnitTest)cmocka_unit_test(name), __LINE__); \
    }                                                                  \
    static void name(void **state __attribute__((unused)))

/* A seeded stream of numbers (splitmix64), so that a failure can be repeated. */
static inline uint64_t next_random(uint64_t *seed)
{
    uint64_t z = *seed += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

static inline void fill_random(uint64_t *seed, uint8_t *out, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        out[i] = (uint8_t)next_random(seed);
    }
}

#endif
