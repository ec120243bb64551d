/* Checks that this build answers exactly as Lapwing does. Run it on the target, with the firmware's compiler flags. */
#include <stdio.h>
#include <stdlib.h>

#include "lapwing_vectors.h"

static bool is_same(float a, float b) { return (a <= b && a >= b) || (!(a <= a) && !(b <= b)); }

bool lapwing_expect(const char *what, const float *found, const float *expected, int count) {
    for (int i = 0; i < count; i++) {
        if (!is_same(found[i], expected[i])) {
            printf("number %d of the %s is %.9g, not %.9g\n", i, what, (double)found[i], (double)expected[i]);
            return false;
        }
    }
    return true;
}

int main(void) {
    const float *values = lapwing_values;
    lapwing_begin_steps();
    for (uint32_t step = 0; step < lapwing_step_count; step++) {
        if (!lapwing_take_step(&lapwing_steps[step], values)) {
            printf("self-test FAILED at step %lu. If only the last digits differ, stop the compiler from fusing or\n"
                   "reordering float operations (-ffp-contract=off). Otherwise a file has changed: export again.\n",
                   (unsigned long)step);
            return EXIT_FAILURE;
        }
        values += lapwing_steps[step].count;
    }
    printf("self-test passed: %lu steps\n", (unsigned long)lapwing_step_count);
    return EXIT_SUCCESS;
}
