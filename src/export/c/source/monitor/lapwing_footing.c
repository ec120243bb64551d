/* Keeps track of whether each stand-in still has the sensor that it is worked out from. */
#include "lapwing_stages.h"

/* A stand-in that has missed this many ticks of its witness is only a guess. */
#define MOST_BLIND_TICKS 5
/* These add up changes, so what they have missed is lost until their own sensor is trusted again. */
#define ACCUMULATING (MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_BARO) | MEMBER(LAPWING_GNSS))

/* The sensor without which a stand-in cannot follow the vehicle. GNSS has none: its uncertainty grows instead. */
static int witness_of(int sensor, const lapwing_timing *timing) {
    switch (sensor) {
    case LAPWING_ATTITUDE:
        return lapwing_has(timing, LAPWING_GYRO) ? LAPWING_GYRO : LAPWING_GNSS;
    case LAPWING_BARO:
    case LAPWING_AIRSPEED:
        return LAPWING_GNSS;
    case LAPWING_GNSS:
        return LAPWING_NO_SOURCE;
    default:
        return LAPWING_ATTITUDE;
    }
}

static bool speaks(const lapwing_frame *frame, int sensor) {
    for (int lane = lapwing_first_lane[sensor]; lane < lapwing_first_lane[sensor + 1]; lane++) {
        if (is_known(frame->lanes[lane])) {
            return true;
        }
    }
    return false;
}

void lapwing_footing_init(lapwing_footing *footing) {
    footing->last_us = 0;
    memset(footing->blind_ticks, MOST_BLIND_TICKS, sizeof footing->blind_ticks);
}

void lapwing_footing_step(lapwing_footing *footing, const lapwing_tick *tick, unsigned distrusted) {
    const bool is_after_break = since(tick->frame.time_us, footing->last_us) != TICK_US;
    footing->last_us = tick->frame.time_us;
    for (int sensor = 0; sensor < LAPWING_SENSORS; sensor++) {
        const int witness = witness_of(sensor, &tick->params->timing);
        uint8_t *blind_ticks = &footing->blind_ticks[sensor];
        if (is_after_break) {
            *blind_ticks = MOST_BLIND_TICKS;
        } else if (witness != LAPWING_NO_SOURCE && !(trusts(distrusted, witness) && speaks(&tick->frame, witness))) {
            if (*blind_ticks < MOST_BLIND_TICKS) {
                ++*blind_ticks;
            }
        } else if (trusts(distrusted, sensor) || !(ACCUMULATING & MEMBER(sensor))) {
            *blind_ticks = 0;
        }
    }
}

bool lapwing_footing_is_firm(const lapwing_footing *footing, int sensor) {
    return footing->blind_ticks[sensor] < MOST_BLIND_TICKS;
}
