/* The board's pins. */
#ifndef FRL_PINS_H
#define FRL_PINS_H

#include "firmware/chip/registers.h"

typedef uint8_t frl_pin;
#define FRL_PIN(port, number) ((frl_pin)(((port) - 'A') * 16 + (number)))

#define FRL_PIN_PLANT_INTERRUPT FRL_PIN('E', 3)
#define FRL_PIN_PLANT_SELECT FRL_PIN('E', 4)
#define FRL_PIN_PLANT_RESET FRL_PIN('F', 8)

/* The Nucleo's own, each high when it is lit or pressed. */
#define FRL_PIN_GREEN FRL_PIN('B', 0)
#define FRL_PIN_YELLOW FRL_PIN('E', 1)
#define FRL_PIN_RED FRL_PIN('B', 14)
#define FRL_PIN_BUTTON FRL_PIN('C', 13)

/* Gives every pin its function. The plant port's controller is left in reset. */
void frl_pins_start(void);

static inline uint32_t frl_pin_port(frl_pin pin)
{
    return pin / 16U;
}

/* The register of the pin's own port that corresponds to one of port A. */
static inline volatile uint32_t *frl_pin_register(frl_pin pin, volatile uint32_t *of_port_a)
{
    return of_port_a + frl_pin_port(pin) * ((GPIOB_BASE - GPIOA_BASE) / sizeof(uint32_t));
}

static inline void frl_pin_set(frl_pin pin, bool high)
{
    *frl_pin_register(pin, &GPIOA_BSRR) = (high ? GPIOA_BSRR_BS0 : GPIOA_BSRR_BR0) << (pin % 16U);
}

static inline bool frl_pin_is_high(frl_pin pin)
{
    return (*frl_pin_register(pin, &GPIOA_IDR) & BIT(pin % 16U)) != 0;
}

#endif
