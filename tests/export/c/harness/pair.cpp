// Firmware in C++ that holds two exports compiled as C, with the prefixes "left" and "right".
#include "left/left_model.h"
#include "right/right_model.h"

static left_monitor first;
static right_monitor second;

int main() {
    left_monitor_init(&first, &left_model);
    right_monitor_init(&second, &right_model);
    // Only the first hears its barometer stop.
    for (uint32_t now_us = 0; now_us < 4000000; now_us += 20000) {
        const float attitude[3] = {}, height = 1e-6f * static_cast<float>(now_us);
        left_monitor_phase(&first, now_us, LEFT_HOVERING);
        right_monitor_phase(&second, now_us, RIGHT_HOVERING);
        left_monitor_sample(&first, now_us, LEFT_ATTITUDE, attitude);
        right_monitor_sample(&second, now_us, RIGHT_ATTITUDE, attitude);
        right_monitor_sample(&second, now_us, RIGHT_BARO, &height);
        if (now_us < 1000000) {
            left_monitor_sample(&first, now_us, LEFT_BARO, &height);
        }
    }
    return left_monitor_alarms(&first) == 1u << LEFT_BARO && right_monitor_alarms(&second) == 0 ? 0 : 1;
}
