/* A hook for Unicorn that sums up a run: which instructions it executes, and which addresses they
 * read and write. trace.py installs it; in Python it would take a hundred times as long.
 *
 * The addresses come from the benchmark's decoder and the registers. With a hook on memory itself,
 * Unicorn computes wrong results. */
#include "firmware/bench/meter/decode.h"

/* trace.py has the same structure. */
typedef struct {
    uint64_t instructions, path, addresses;
    uint32_t uncached_start, uncached_size; /* all addresses in here count as one */
    const uint16_t *code;                   /* a copy of the memory from address 0 */
    int (*read_register)(void *engine, int id, void *value);
    int register_ids[16];
} trace;

static void add(uint64_t *hash, uint64_t value)
{
    *hash = (*hash ^ *hash >> 29 ^ value) * UINT64_C(0x9E3779B97F4A7C15);
}

static uint32_t value_of(const trace *run, void *engine, unsigned number)
{
    uint32_t value = 0;
    if (number != FRL_NO_REGISTER) {
        run->read_register(engine, run->register_ids[number], &value);
    }
    return value;
}

/* Unicorn does not call this for what an IT block skips, so a condition shows as a branch does. */
void on_instruction(void *engine, uint64_t address, uint32_t size, trace *run)
{
    (void)size;
    run->instructions++;
    add(&run->path, address);

    const frl_instruction in = frl_decode(run->code[address / 2], run->code[address / 2 + 1]);
    if (in.width > 0) {
        const uint32_t data = value_of(run, engine, in.first) +
                              (value_of(run, engine, in.second) << in.shift) + (uint32_t)in.offset;
        const bool uncached = data - run->uncached_start < run->uncached_size;
        add(&run->addresses, uncached ? run->uncached_start : data);
    }
}
