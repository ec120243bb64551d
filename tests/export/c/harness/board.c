/* Starts a Cortex-M4F on QEMU's mps2-an386 board. Output and the exit status reach the host by semihosting. */
#include <stdint.h>

#define STACK_TOP 0x20400000
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)
#define FULL_FPU_ACCESS (0xFu << 20)
#define FAULT_STATUS 99

extern void _start(void);
extern void _exit(int status);

static void reset(void) {
    COPROCESSOR_ACCESS |= FULL_FPU_ACCESS;
    __asm__ volatile("dsb; isb");
    _start();
}

static void fault(void) { _exit(FAULT_STATUS); }

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))STACK_TOP, reset,
                                                                                   fault, fault};
