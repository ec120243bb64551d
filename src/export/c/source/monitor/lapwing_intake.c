/* Turns samples at mixed rates into frames.
 *
 * Each lane is drawn as straight lines between its samples, moved back by its lag, and averaged over each tick. */
#include "lapwing_stages.h"

/* A longer silence of all sensors starts the stream afresh. */
#define BREAK_US INT32_C(3000000)
/* How long values may go on settling after a reset or a switch. */
#define EXCUSE_US INT32_C(1000000)
#define OPEN_US (LAPWING_OPEN_TICKS * TICK_US)
/* No sensor reads this much. Larger values would overflow the sums. */
#define LARGEST_VALUE 1e7f
#define MOST_AXES 6

static int32_t micros(float seconds) { return (int32_t)(seconds * 1e6f); }

/* Samples further apart than this are not joined. */
static int32_t longest_join_us(float period_s) { return micros(2.6f * period_s + 0.05f); }

void lapwing_intake_init(lapwing_intake *intake) {
    memset(intake, 0, sizeof *intake);
    intake->attitude.w = intake->gyro_turn.w = 1.0f;
    for (int lane = 0; lane < LAPWING_SENSOR_LANES; lane++) {
        lapwing_pulse_init(&intake->pulses[lane]);
    }
}

void lapwing_intake_restart(lapwing_intake *intake, uint32_t time_us) {
    memset(intake->sums, 0, sizeof intake->sums);
    if (intake->started) {
        /* An empty tick keeps what changed during the break from passing for one tick's change. */
        fill(intake->sums[intake->oldest], LAPWING_LANES, NAN);
    }
    intake->started = true;
    intake->now_us = intake->tick_us = time_us;
    intake->excused_ticks = 1;
    for (int lane = 0; lane < LAPWING_LANES; lane++) {
        intake->last[lane].value = NAN;
    }
}

bool lapwing_intake_is_due(lapwing_intake *intake, const lapwing_timing *timing, uint32_t time_us) {
    const int32_t step_us = since(time_us, intake->now_us);
    if (!intake->started || step_us < -BREAK_US || step_us > BREAK_US) {
        lapwing_intake_restart(intake, time_us);
    } else if (step_us > 0) {
        intake->now_us = time_us;
    }
    return since(intake->now_us, intake->tick_us) >= TICK_US + micros(timing->latency_s);
}

void lapwing_intake_excuse(lapwing_intake *intake) {
    intake->excused_ticks = (since(intake->now_us, intake->tick_us) + EXCUSE_US) / TICK_US;
}

static float *sum_of(lapwing_intake *intake, int32_t tick, int lane) {
    return &intake->sums[(intake->oldest + (uint32_t)tick) % LAPWING_OPEN_TICKS][lane];
}

/* Adds the area under a line from `at` that reaches `value` at `end`. A NaN slope marks those ticks as missing. */
static void draw_across(lapwing_intake *intake, int lane, int32_t at, int32_t end, float value, float slope) {
    const int32_t end_of_open = end < OPEN_US ? end : OPEN_US;
    while (at < end_of_open) {
        const int32_t tick = at / TICK_US, boundary = (tick + 1) * TICK_US;
        const int32_t until = end_of_open < boundary ? end_of_open : boundary;
        const float middle = value - slope * (0.5f * ((float)(end - at) + (float)(end - until)));
        *sum_of(intake, tick, lane) += middle * (float)(until - at);
        at = until;
    }
}

/* The sums of the open tick that holds all of a line, as a fast sensor's nearly always does. Otherwise NULL. */
static inline float *sums_holding(lapwing_intake *intake, uint32_t from_us, int32_t length, int32_t join_us) {
    const int32_t start = since(from_us, intake->tick_us);
    const bool holds =
        length > 0 && length <= join_us && start >= 0 && start < OPEN_US && start % TICK_US + length <= TICK_US;
    return holds ? sum_of(intake, start / TICK_US, 0) : NULL;
}

/* Adds the area under the line from a lane's last sample to this one to the ticks that it crosses. */
static void draw(lapwing_intake *intake, int lane, uint32_t time_us, float value, int32_t join_us) {
    const lapwing_point from = intake->last[lane];
    const int32_t start = since(from.time_us, intake->tick_us), length = since(time_us, from.time_us);
    const bool has_start = !is_nan(from.value);
    if (is_nan(value) || (has_start && length <= 0 && length >= -BREAK_US)) {
        return;
    }
    intake->last[lane].time_us = time_us;
    intake->last[lane].value = value;
    float *sums = sums_holding(intake, from.time_us, length, join_us);
    if (has_start && sums) {
        sums[lane] += 0.5f * (value + from.value) * (float)length;
    } else {
        const float slope = has_start && length > 0 && length <= join_us ? (value - from.value) / (float)length : NAN;
        draw_across(intake, lane, has_start && start > 0 ? start : 0, since(time_us, intake->tick_us), value, slope);
    }
}

/* The same for lanes that are sampled together, whose tick need be found only once. */
static void draw_together(lapwing_intake *intake, int first, int count, uint32_t time_us, const float *values,
                          int32_t join_us) {
    const uint32_t from_us = intake->last[first].time_us;
    const int32_t length = since(time_us, from_us);
    float *sums = sums_holding(intake, from_us, length, join_us);
    for (int lane = first; lane < first + count; lane++) {
        lapwing_point *last = &intake->last[lane];
        const float value = values[lane - first], area = 0.5f * (value + last->value) * (float)length;
        if (sums && last->time_us == from_us && !is_nan(area)) {
            sums[lane] += area;
            last->time_us = time_us;
            last->value = value;
        } else {
            draw(intake, lane, time_us, value, join_us);
        }
    }
}

static void draw_quaternion(lapwing_intake *intake, int first, uint32_t time_us, rotation turn, int32_t join_us) {
    const float parts[4] = {turn.w, turn.xyz.at[0], turn.xyz.at[1], turn.xyz.at[2]};
    draw_together(intake, first, 4, time_us, parts, join_us);
}

static void take_attitude(lapwing_intake *intake, uint32_t time_us, vec3 angles, int32_t join_us) {
    const rotation attitude = lapwing_from_angles(angles);
    if (rotation_is_known(attitude)) {
        /* A quaternion and its negative are the same attitude, but their mean is none. */
        intake->attitude = rotation_times(attitude, copysignf(1.0f, rotation_dot(attitude, intake->attitude)));
        draw_quaternion(intake, ATTITUDE_LANE, time_us, intake->attitude, join_us);
    }
}

/* A sample that lacks an axis is passed over whole, so that the next one's step covers its time. */
static void integrate_gyro(lapwing_intake *intake, uint32_t time_us, vec3 rate, int32_t join_us) {
    const lapwing_point last = intake->last[GYRO_TURN_LANE];
    const int32_t step_us = is_nan(last.value) ? INT32_MAX : since(time_us, last.time_us);
    if (!vec_is_known(rate) || (step_us <= 0 && step_us >= -BREAK_US)) {
        return;
    }
    const vec3 turn = vec_times(vec_add(rate, intake->gyro_rate), (float)step_us * 0.5e-6f);
    if (step_us > 0 && step_us <= join_us && vec_dot(turn, turn) < 4.0f) {
        intake->gyro_turn = lapwing_normalised(lapwing_compose(intake->gyro_turn, lapwing_from_turn(turn)));
    }
    intake->gyro_rate = rate;
    draw_quaternion(intake, GYRO_TURN_LANE, time_us, intake->gyro_turn, join_us);
}

void lapwing_intake_sample(lapwing_intake *intake, const lapwing_timing *timing, int source, uint32_t time_us,
                           const float *values) {
    const int sensor = sensor_of(source), axes = axes_of(source);
    const float period_s = timing->period_s[source];
    if (period_s == 0.0f || (sensor == LAPWING_GNSS && intake->poor_reception)) {
        return;
    }
    float sample[MOST_AXES];
    bool has_value = false;
    for (int axis = 0; axis < axes; axis++) {
        const bool is_usable = fabsf(values[axis]) < LARGEST_VALUE;
        sample[axis] = is_usable ? values[axis] : NAN;
        has_value |= is_usable;
    }
    if (!has_value) {
        return;
    }
    const int32_t join_us = longest_join_us(period_s), since_us = since(time_us, intake->heard_us[source]);
    intake->heard_us[source] = time_us;
    intake->just_heard |= (uint16_t)MEMBER(source);

    const int first = lapwing_first_lane[source];
    if (since_us < 0 || since_us > join_us) {
        lapwing_pulses_interrupt(intake->pulses + first, axes);
    }
    lapwing_pulses_push(intake->pulses + first, source, sample, timing);
    if (sensor == LAPWING_ATTITUDE) {
        if (!is_spare(source)) {
            take_attitude(intake, time_us, vec_at(sample), join_us);
        }
        return;
    }
    const float *lags_s = (is_spare(source) ? timing->spare_lag_s : timing->lag_s) + lapwing_first_lane[sensor];
    if (source == LAPWING_GYRO) {
        integrate_gyro(intake, time_us - (uint32_t)micros(lags_s[0]), vec_at(sample), join_us);
    }
    for (int axis = 0, end = 1; axis < axes; axis = end++) {
        while (end < axes && lags_s[end] == lags_s[axis]) {
            end++;
        }
        const uint32_t lagged_us = time_us - (uint32_t)micros(lags_s[axis]);
        draw_together(intake, first + axis, end - axis, lagged_us, sample + axis, join_us);
    }
}

void lapwing_intake_power(lapwing_intake *intake, const lapwing_timing *timing, int lane, uint32_t time_us,
                          float value) {
    draw(intake, lane, time_us, fabsf(value) < LARGEST_VALUE ? value : NAN, longest_join_us(timing->power_period_s));
}

/* Silence counts only while other sensors speak, so that a gap in the whole stream is not a dropout. */
static void count_silence(lapwing_intake *intake) {
    const unsigned others = intake->just_heard & (MEMBER(LAPWING_SENSORS) - 1);
    const unsigned silent = intake->ever_heard & ~(unsigned)intake->just_heard;
    for (int source = 0; source < LAPWING_SOURCES; source++) {
        if (!(silent & MEMBER(source)) || (sensor_of(source) == LAPWING_GNSS && intake->poor_reception)) {
            intake->silent_s[source] = 0.0f;
        } else if (others != 0) {
            intake->silent_s[source] += TICK_S;
        }
    }
    intake->ever_heard |= intake->just_heard;
    intake->just_heard = 0;
}

static lapwing_vital vital_of(const lapwing_intake *intake, float period_s, int source) {
    lapwing_vital vital = {larger(intake->silent_s[source] - period_s, 0.0f), 0, 0.0f};
    for (int axis = 0; axis < axes_of(source); axis++) {
        const float frozen = lapwing_pulse_frozen(&intake->pulses[lapwing_first_lane[source] + axis], period_s);
        if (frozen > vital.frozen) {
            vital.frozen = frozen;
            vital.frozen_axis = axis;
        }
    }
    return vital;
}

void lapwing_intake_close(lapwing_intake *intake, const lapwing_timing *timing, lapwing_frame *frame) {
    frame->time_us = intake->tick_us + TICK_US / 2;
    frame->closed_us = intake->now_us;
    frame->phase = intake->phase;
    frame->excused = intake->excused_ticks > 0;
    intake->tick_us += TICK_US;
    for (int lane = 0; lane < LAPWING_LANES; lane++) {
        lapwing_point *last = &intake->last[lane];
        const int32_t beyond_us = since(last->time_us, intake->tick_us);
        float *sum = sum_of(intake, 0, lane);
        frame->lanes[lane] = !is_nan(last->value) && beyond_us >= 0 ? *sum / (float)TICK_US : NAN;
        *sum = 0.0f;
        /* Left alone, an old sample would seem new again when the clock wraps. */
        if (beyond_us < -4 * BREAK_US) {
            last->value = NAN;
        }
    }
    const vec3 angles = lapwing_to_angles(lapwing_rotation_at(frame->lanes + ATTITUDE_LANE));
    copy(frame->lanes + LAPWING_ROLL, angles.at, 3);
    for (int lane = 0; lane < LAPWING_SENSOR_LANES; lane++) {
        frame->roughness[lane] = intake->pulses[lane].roughness;
    }
    count_silence(intake);
    for (int source = 0; source < LAPWING_SOURCES; source++) {
        frame->vitals[source] = vital_of(intake, timing->period_s[source], source);
    }
    intake->oldest = (intake->oldest + 1) % LAPWING_OPEN_TICKS;
    if (frame->excused) {
        intake->excused_ticks--;
    }
}
