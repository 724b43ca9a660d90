#include "firmware/chip/pins.h"

#include "firmware/chip/clocks.h"

/* A test checks each row, by the signal in its comment, against the chip's description. */
static const struct {
    frl_pin pin;
    uint8_t function;
    bool pull_up;
} alternates[] = {
    {FRL_PIN('E', 2), 5, false},   /* SPI4 SCK */
    {FRL_PIN('E', 5), 5, true},    /* SPI4 MISO */
    {FRL_PIN('E', 6), 5, false},   /* SPI4 MOSI */
    {FRL_PIN('D', 8), 7, true},    /* USART3 TX */
    {FRL_PIN('D', 9), 7, true},    /* USART3 RX */
    {FRL_PIN('A', 1), 11, false},  /* ETH REF_CLK */
    {FRL_PIN('A', 2), 11, false},  /* ETH MDIO */
    {FRL_PIN('A', 7), 11, false},  /* ETH CRS_DV */
    {FRL_PIN('B', 13), 11, false}, /* ETH TXD1 */
    {FRL_PIN('C', 1), 11, false},  /* ETH MDC */
    {FRL_PIN('C', 4), 11, false},  /* ETH RXD0 */
    {FRL_PIN('C', 5), 11, false},  /* ETH RXD1 */
    {FRL_PIN('G', 11), 11, false}, /* ETH TX_EN */
    {FRL_PIN('G', 13), 11, false}, /* ETH TXD0 */
};

static void set_field(frl_pin pin, volatile uint32_t *of_port_a, uint32_t width, uint32_t value)
{
    volatile uint32_t *target = frl_pin_register(pin, of_port_a);
    uint32_t position = pin % 16U * width % 32U;
    *target = (*target & ~FIELD(position, width)) | (value << position);
}

static void enable_port(frl_pin pin)
{
    frl_clock_enable(&RCC_AHB4ENR, RCC_AHB4ENR_GPIOAEN << frl_pin_port(pin));
}

/* The mode comes last, so that the pin never drives a level that was not meant. */
static void set_mode(frl_pin pin, uint32_t mode, bool pull_up)
{
    set_field(pin, &GPIOA_OSPEEDR, 2, GPIOA_OSPEEDR_OSPEEDR0_HIGH_SPEED);
    set_field(pin, &GPIOA_PUPDR, 2, pull_up ? GPIOA_PUPDR_PUPDR0_PULL_UP : 0);
    set_field(pin, &GPIOA_MODER, 2, mode);
}

static void make_output(frl_pin pin, bool high)
{
    enable_port(pin);
    frl_pin_set(pin, high);
    set_mode(pin, GPIOA_MODER_MODER0_OUTPUT, false);
}

void frl_pins_start(void)
{
    make_output(FRL_PIN_PLANT_RESET, false);
    make_output(FRL_PIN_PLANT_SELECT, true);
    make_output(FRL_PIN_GREEN, false);
    make_output(FRL_PIN_YELLOW, false);
    make_output(FRL_PIN_RED, false);
    enable_port(FRL_PIN_BUTTON);
    set_mode(FRL_PIN_BUTTON, GPIOA_MODER_MODER0_INPUT, false);
    /* The Nucleo has a pull-down too. Without either, a floating pin could erase the key. */
    set_field(FRL_PIN_BUTTON, &GPIOA_PUPDR, 2, GPIOA_PUPDR_PUPDR0_PULL_DOWN);
    enable_port(FRL_PIN_PLANT_INTERRUPT);
    set_mode(FRL_PIN_PLANT_INTERRUPT, GPIOA_MODER_MODER0_INPUT, true);

    for (size_t i = 0; i < sizeof alternates / sizeof alternates[0]; i++) {
        frl_pin pin = alternates[i].pin;
        enable_port(pin);
        set_field(pin, pin % 16U < 8 ? &GPIOA_AFR0 : &GPIOA_AFR1, 4, alternates[i].function);
        set_mode(pin, GPIOA_MODER_MODER0_ALTERNATE, alternates[i].pull_up);
    }
}
