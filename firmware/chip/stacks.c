#include "firmware/chip/stacks.h"

extern uint32_t frl_idle_stack[], frl_idle_stack_top[];
extern uint32_t frl_service_stack[], frl_service_stack_top[];
extern uint32_t frl_console_stack[], frl_console_stack_top[];
extern uint32_t frl_forwarding_stack[], frl_forwarding_stack_top[];
extern uint32_t frl_interrupt_stack[], frl_interrupt_stack_top[];

const frl_stack frl_stacks[FRL_STACK_COUNT] = {
    [FRL_STACK_IDLE] = {"idle", frl_idle_stack, frl_idle_stack_top},
    [FRL_STACK_SERVICE] = {"service", frl_service_stack, frl_service_stack_top},
    [FRL_STACK_CONSOLE] = {"console", frl_console_stack, frl_console_stack_top},
    [FRL_STACK_FORWARDING] = {"forwarding", frl_forwarding_stack, frl_forwarding_stack_top},
    [FRL_STACK_INTERRUPTS] = {"interrupts", frl_interrupt_stack, frl_interrupt_stack_top},
};

const frl_stack *frl_stack_guarded_at(uintptr_t address)
{
    for (size_t i = 0; i < FRL_STACK_COUNT; i++) {
        if (address - frl_stack_guard(&frl_stacks[i]) < FRL_STACK_GUARD_SIZE) {
            return &frl_stacks[i];
        }
    }
    return NULL;
}
