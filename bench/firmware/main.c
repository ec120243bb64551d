/* Runs one network in Lapwing's runtime and in emlearn's two forms. For each, prints its instructions and outputs. */
#include <stdio.h>

#include "counter.h"
#include "shape.h"

typedef void contender(const float *inputs, float *outputs);
contender run_lapwing, run_loadable, run_inline;

int main(void) {
    static contender *const contenders[] = {run_lapwing, run_loadable, run_inline};
    static const float inputs[ROWS][INPUTS] = INPUT_VALUES;
    static float outputs[ROWS][OUTPUTS];
    start_counter();
    for (size_t i = 0; i < sizeof contenders / sizeof *contenders; i++) {
        const uint32_t before = read_counter();
        for (int row = 0; row < ROWS; row++) {
            contenders[i](inputs[row], outputs[row]);
        }
        printf("%lu", (unsigned long)instructions_since(before) / ROWS);
        for (int value = 0; value < ROWS * OUTPUTS; value++) {
            printf(" %.9g", (double)outputs[value / OUTPUTS][value % OUTPUTS]);
        }
        printf("\n");
    }
    return 0;
}
