/* libFuzzer's entry points. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *corpus; /* the first folder on the command line */

void fuzz_fail(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void fuzz_seed(const frl_writer *input)
{
    static unsigned count;
    char path[4096];
    REQUIRE(!input->failed);
    if (corpus) {
        (void)snprintf(path, sizeof path, "%s/seed-%u", corpus, count++);
        FILE *file = fopen(path, "wb");
        REQUIRE(file && fwrite(input->start, 1, input->used, file) == input->used);
        REQUIRE(fclose(file) == 0);
    }
}

frl_span fuzz_take_bytes(frl_reader *input)
{
    static const uint8_t nothing[1];
    size_t size = frl_take_uint(input, 2) % 2048;
    size = size < input->left ? size : input->left;
    const uint8_t *bytes = frl_take(input, size);
    return bytes ? (frl_span){bytes, size} : (frl_span){nothing, 0};
}

void fuzz_put_bytes(frl_writer *input, const void *bytes, size_t size)
{
    frl_put_uint(input, (uint32_t)size, 2);
    frl_put(input, bytes, size);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    struct stat status;
    for (int i = 1; i < *argc && !corpus; i++) {
        if (stat((*argv)[i], &status) == 0 && S_ISDIR(status.st_mode)) {
            corpus = (*argv)[i];
        }
    }
    /* The simulated network asserts with cmocka, which would otherwise exit without a word. */
    REQUIRE(setenv("CMOCKA_TEST_ABORT", "1", 1) == 0);
    fuzz_setup();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    frl_reader input = frl_read(data, size);
    fuzz_one(&input);
    return 0;
}
