/* Counts the instructions of each step, in a program linked with --wrap=lapwing_take_step, and prints them at its exit:
 * a line of "meter OP INDEX CALLS TOTAL MOST" for each kind of step, and then "second MOST" for a monitor's inputs. */
#include <stdio.h>
#include <stdlib.h>

#include "counter.h"
#include "test/lapwing_vectors.h"

#define OPS (LAPWING_OP_OFFER + 1)
#define INDEXES 32
#define SECOND_US 1000000

static struct {
    unsigned long calls, total, most;
} tallies[OPS][INDEXES];
static unsigned long this_second, busiest_second;
static uint32_t second_start_us;

bool __real_lapwing_take_step(const lapwing_step *step, const float *values);

static void report(void) {
    for (int op = 0; op < OPS; op++) {
        for (int index = 0; index < INDEXES; index++) {
            if (tallies[op][index].calls > 0) {
                printf("meter %d %d %lu %lu %lu\n", op, index, tallies[op][index].calls, tallies[op][index].total,
                       tallies[op][index].most);
            }
        }
    }
    printf("second %lu\n", busiest_second);
}

__attribute__((constructor)) static void start(void) {
    start_counter();
    atexit(report);
}

bool __wrap_lapwing_take_step(const lapwing_step *step, const float *values) {
    const uint32_t before = read_counter();
    const bool passed = __real_lapwing_take_step(step, values);
    const unsigned long spent = instructions_since(before);
    const int op = step->op, index = step->index % INDEXES;
    tallies[op][index].calls++;
    tallies[op][index].total += spent;
    tallies[op][index].most = spent > tallies[op][index].most ? spent : tallies[op][index].most;
    if (op <= LAPWING_OP_RESTART) {
        if (step->time - second_start_us >= SECOND_US) {
            second_start_us = step->time;
            this_second = 0;
        }
        this_second += spent;
        busiest_second = this_second > busiest_second ? this_second : busiest_second;
    }
    return passed;
}
