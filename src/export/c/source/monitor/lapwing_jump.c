/* Finds a step in the attitude that the gyro did not feel.
 *
 * A step in the Turn relation alone does not say which side made it. But a faulty gyro goes on disagreeing, and a
 * vehicle cannot turn in no time, so a step between two quiet stretches is the attitude's. The window has four ticks
 * before the step, two that resampling smears it over, and four after. */
#include "lapwing_stages.h"

/* A step as the change within the middle ticks. It suits a noisy gyro. */
static const float narrow[LAPWING_JUMP_TICKS] = {0.0f, 0.0f, 0.0f, 0.25f, 1.0f, 1.0f, 0.25f, 0.0f, 0.0f, 0.0f};
/* A step as the mean after less the mean before. It suits a noisy attitude. */
static const float wide[LAPWING_JUMP_TICKS] = {0.0f, 0.25f, 0.5f, 0.75f, 1.0f, 1.0f, 1.0f, 0.75f, 0.5f, 0.25f};
/* The rate on either side, as the change that it would make over the middle ticks. */
static const float before[LAPWING_JUMP_TICKS] = {0.5f, 1.0f, 0.5f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
static const float after[LAPWING_JUMP_TICKS] = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.5f, 1.0f, 0.5f};
/* Either side may move by this share of a step. */
#define NARROW_FLATNESS 0.45f
#define WIDE_FLATNESS 0.25f

void lapwing_jumps_push(vec3 *jumps, const lapwing_tick *tick) {
    const bool counts = is_judged(&tick->frame) && (lapwing_relation_sources[TURN] & tick->distrusted) == 0;
    /* With no gyro to say otherwise, all of a sudden turn is in doubt. */
    const vec3 unfelt = lapwing_has(&tick->params->timing, LAPWING_GYRO) ? tick->mismatches[TURN] : tick->motion.turn;
    memmove(jumps, jumps + 1, (LAPWING_JUMP_TICKS - 1) * sizeof *jumps);
    jumps[LAPWING_JUMP_TICKS - 1] = counts ? unfelt : vec_unknown();
}

static vec3 weighted(const vec3 *jumps, const float *weights) {
    vec3 sum = vec_zero();
    for (int i = 0; i < LAPWING_JUMP_TICKS; i++) {
        sum = vec_add(sum, vec_times(jumps[i], weights[i]));
    }
    return sum;
}

static float threshold_of(const float limit[2], const lapwing_views *views) {
    const float calm = limit[0], share = limit[1], turning = views->manoeuvres[1][0];
    return calm > 0.0f ? calm * views->gyro_vibration + share * turning : INFINITY;
}

vec3 lapwing_jump(const vec3 *jumps, const lapwing_views *views, const lapwing_limits *limits) {
    const vec3 step = weighted(jumps, limits->attitude_is_white ? wide : narrow);
    const float tilt = vec_length(vec_with_z(step, 0.0f)) / threshold_of(limits->jump[0], views);
    const float yaw = fabsf(step.at[2]) / threshold_of(limits->jump[1], views);
    const float most = (limits->attitude_is_white ? WIDE_FLATNESS : NARROW_FLATNESS) * vec_dot(step, step);
    const bool is_sudden = larger(tilt, yaw) >= 1.0f && fabsf(vec_dot(weighted(jumps, before), step)) < most &&
                           fabsf(vec_dot(weighted(jumps, after), step)) < most;
    return is_sudden ? step : vec_unknown();
}
