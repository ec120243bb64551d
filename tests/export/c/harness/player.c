/* Takes the steps in the file "steps", in place of an export's own vectors, and prints each that fails.
 *
 * A step is its time, op, index and count, a byte of padding, and its values. Op 255 begins anew, and comes first. */
#include <stdio.h>
#include <stdlib.h>

#include "test/lapwing_vectors.h"

#define OP_BEGIN 255

bool lapwing_expect(const char *what, const float *found, const float *expected, int count) {
    for (int i = 0; i < count; i++) {
        if (found[i] != expected[i] && (found[i] == found[i] || expected[i] == expected[i])) {
            printf("number %d of the %s is %.9g, not %.9g\n", i, what, (double)found[i], (double)expected[i]);
            return false;
        }
    }
    return true;
}

int main(void) {
    FILE *file = fopen("steps", "rb");
    lapwing_step step;
    float values[UINT8_MAX];
    unsigned long taken = 0;
    for (; file && fread(&step, sizeof step, 1, file) == 1; taken++) {
        if (step.op == OP_BEGIN) {
            lapwing_begin_steps();
        } else if (fread(values, sizeof *values, step.count, file) != step.count || !lapwing_take_step(&step, values)) {
            printf("step %lu failed: op %d, index %d\n", taken, step.op, step.index);
            return EXIT_FAILURE;
        }
    }
    printf("took %lu steps\n", taken);
    return EXIT_SUCCESS;
}
