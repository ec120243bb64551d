/* Counts instructions under QEMU with `-icount shift=5`, where each takes 32 ns and SysTick runs at 25 MHz. */
#ifndef COUNTER_H
#define COUNTER_H

#include <stdint.h>

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xE000E018)
#define SYSTICK_MASK 0xFFFFFFu
#define ENABLED_ON_CORE_CLOCK 5u

static inline void start_counter(void) {
    SYSTICK_RELOAD = SYSTICK_MASK;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = ENABLED_ON_CORE_CLOCK;
    while (SYSTICK_VALUE == 0) {
    }
}

static inline uint32_t read_counter(void) { return SYSTICK_VALUE; }

/* To within two, and up to 20 million. */
static inline uint32_t instructions_since(uint32_t reading) {
    return (((reading - SYSTICK_VALUE) & SYSTICK_MASK) * 5 + 2) / 4;
}

#endif
