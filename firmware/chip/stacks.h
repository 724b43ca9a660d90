/* The stacks. The build sizes each for its worst case, and the linker script leaves a gap below it,
 * which the MPU forbids. */
#ifndef FRL_STACKS_H
#define FRL_STACKS_H

#include "protocol/base.h"

typedef enum {
    FRL_STACK_IDLE,
    FRL_STACK_SERVICE,
    FRL_STACK_CONSOLE,
    FRL_STACK_FORWARDING,
    FRL_STACK_INTERRUPTS, /* and start-up */
    FRL_STACK_COUNT
} frl_stack_name;

enum {
    FRL_STACK_GUARD_SIZE = 8 * 1024 /* as in the linker script; more than any function's frame */
};

typedef struct {
    const char *name;
    uint32_t *bottom;
    uint32_t *top;
} frl_stack;

extern const frl_stack frl_stacks[FRL_STACK_COUNT];

static inline size_t frl_stack_size(const frl_stack *stack)
{
    return (uintptr_t)stack->top - (uintptr_t)stack->bottom;
}

static inline uintptr_t frl_stack_guard(const frl_stack *stack)
{
    return (uintptr_t)stack->bottom - FRL_STACK_GUARD_SIZE;
}

/* The stack in whose guard that address lies, or NULL. */
const frl_stack *frl_stack_guarded_at(uintptr_t address);

#endif
