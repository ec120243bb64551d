/* Tells noise that has been added to one channel from vibration and hard flying. */
#include "lapwing_stages.h"

static float usual_roughness(const lapwing_tick *tick, int lane) {
    return tick->params->limits.usual_roughness[lane / SPARE_LANE][lane % SPARE_LANE];
}

float lapwing_vibration_of(const lapwing_tick *tick, int sensor) {
    float usual = 0.0f, now = 0.0f;
    for (int lane = lapwing_first_lane[sensor]; lane < lapwing_first_lane[sensor + 1]; lane++) {
        usual += usual_roughness(tick, lane);
        now += tick->frame.roughness[lane];
    }
    return usual > 0.0f ? clamped(now / usual, 0.8f, 3.0f) : 1.0f;
}

/* How many times rougher than usual a lane's neighbours are: the other axes, and the other instance. */
static float neighbours_rise(const lapwing_tick *tick, int source, int axis) {
    const int sensor = sensor_of(source), twin = (source + LAPWING_SENSORS) % LAPWING_SOURCES;
    if (sensor > LAPWING_MAG) {
        return 1.0f; /* Vibration does not reach these. */
    }
    const int first = lapwing_first_lane[source];
    const int neighbours[3] = {first + (axis + 1) % 3, first + (axis + 2) % 3, lapwing_first_lane[twin] + axis};
    const bool has_twin = sensor != LAPWING_MAG && lapwing_has(&tick->params->timing, twin);
    float sum = 0.0f, most = 0.0f, count = 0.0f;
    for (int i = 0; i < (has_twin ? 3 : 2); i++) {
        const float usual = usual_roughness(tick, neighbours[i]);
        const float rise = usual > 0.0f ? tick->frame.roughness[neighbours[i]] / usual : 0.0f;
        if (rise > 0.0f) {
            sum += rise;
            most = larger(most, rise);
            count += 1.0f;
        }
    }
    return count > 0.0f ? 0.5f * (most + sum / count) : 1.0f;
}

lapwing_noise lapwing_noisiest(const lapwing_tick *tick, int source) {
    lapwing_noise worst = {0, 0.0f};
    for (int axis = 0; axis < axes_of(source); axis++) {
        const int lane = lapwing_first_lane[source] + axis;
        const float threshold = tick->params->limits.noise[lane / SPARE_LANE][lane % SPARE_LANE];
        const float roughness = tick->frame.roughness[lane];
        /* Added noise is never more than all the noise, which is quicker to rule out. */
        if (threshold > 0.0f && roughness > 0.3f * threshold) {
            const float expected = usual_roughness(tick, lane) * larger(neighbours_rise(tick, source, axis), 0.7f);
            const float ratio = lapwing_sqrt(square(roughness) - square(expected)) / threshold;
            if (ratio > worst.ratio) {
                worst.axis = axis;
                worst.ratio = ratio;
            }
        }
    }
    return worst;
}
