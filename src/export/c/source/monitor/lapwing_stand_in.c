/* What each channel should read, worked out from the other sensors.
 *
 * A prediction never reads its own channel, so it is off by a slowly wandering amount. An anchor follows that amount
 * while the sensor is trusted. At an alarm the anchor goes back to before the fault, and stays there. */
#include "lapwing_stages.h"

/* Anchors are saved this often. The copy before last is old enough to predate a fault that has just been found. */
#define CHECKPOINT_TICKS 60
/* How long the gyro alone is believed before gravity, with and without GNSS, takes over. */
#define TILT_MEMORY_S 6.0f
#define BLIND_TILT_MEMORY_S 15.0f
#define WIND_MEMORY_S 60.0f

void lapwing_stand_in_init(lapwing_stand_in *stand_in) {
    memset(stand_in, 0, sizeof *stand_in);
    fill(stand_in->prediction, LAPWING_CHANNELS, NAN);
    fill(stand_in->anchors, LAPWING_CHANNELS, NAN);
    fill(stand_in->checkpoints[0], LAPWING_CHANNELS, NAN);
    fill(stand_in->checkpoints[1], LAPWING_CHANNELS, NAN);
    stand_in->reference = rotation_unknown();
    stand_in->thrust = stand_in->unmodelled_force = stand_in->velocity = vec_unknown();
    stand_in->lean_s = 1.0f;
}

float lapwing_stand_in_estimate(const lapwing_stand_in *stand_in, int channel) {
    return difference(channel, stand_in->prediction[channel], -stand_in->anchors[channel]);
}

float lapwing_stand_in_uncertainty(const lapwing_stand_in *stand_in, int channel, bool is_silent,
                                   const lapwing_params *params) {
    const float alone_s = stand_in->alone_s[lapwing_sensor_of_channel(channel)];
    const float at_start = square(params->limits.reconstruction_error[channel][0]);
    const float later = square(params->limits.reconstruction_error[channel][1]);
    /* With all of GNSS gone, an unknown acceleration builds up. The barometer still holds the height. */
    const float acceleration = lapwing_has(&params->timing, LAPWING_ACCEL) ? 0.1f : 0.7f;
    float reckoning = 0.0f;
    if (is_silent && (channel == LAPWING_GNSS_NORTH || channel == LAPWING_GNSS_EAST)) {
        reckoning = 0.5f * acceleration * alone_s * alone_s;
    } else if (is_silent && (channel == LAPWING_GNSS_VEL_NORTH || channel == LAPWING_GNSS_VEL_EAST)) {
        reckoning = acceleration * alone_s;
    }
    return lapwing_sqrt(at_start + larger(later - at_start, 0.0f) * alone_s / 10.0f + square(reckoning));
}

static vec3 approach(vec3 state, vec3 target, float memory_s) {
    return vec_or(vec_or(vec_add(state, vec_times(vec_sub(target, state), TICK_S / memory_s)), state), target);
}

/* The turn that takes an attitude a tick towards gravity. */
static vec3 towards_gravity(const lapwing_tick *tick, rotation attitude) {
    const bool has_gnss = trusts(tick->distrusted, LAPWING_GNSS) && vec_is_known(tick->motion.implied_force);
    if (!trusts(tick->distrusted, LAPWING_ACCEL) || !(has_gnss || tick->frame.phase == LAPWING_HOVERING)) {
        return vec_zero();
    }
    const vec3 implied = has_gnss ? tick->motion.implied_force : vec(0.0f, 0.0f, -GRAVITY);
    const float memory_s = has_gnss ? TILT_MEMORY_S : BLIND_TILT_MEMORY_S;
    const vec3 offset = vec_at(tick->params->physics.offset + LAPWING_ACCEL_X);
    const vec3 felt = lapwing_apply(attitude, vec_sub(vec_at(tick->frame.lanes + LAPWING_ACCEL_X), offset));
    /* Noise in both vectors averages out of a cross product, but not out of a length. */
    return vec_or(vec_times(vec_cross(felt, implied), TICK_S / (memory_s * GRAVITY * GRAVITY)), vec_zero());
}

/* The same towards the compass, at a pace set by how well it has matched the attitude, against how well the gyro has.
 */
static vec3 towards_compass(const lapwing_tick *tick, rotation attitude) {
    const lapwing_params *params = tick->params;
    if (!trusts(tick->distrusted, LAPWING_MAG)) {
        return vec_zero();
    }
    const vec3 field = vec_at(params->physics.field);
    const float ratio = params->limits.calm[FIELD][1][0] / (vec_length(field) * params->limits.calm[TURN][1][0]);
    const float memory_s = clamped(known_or(4.0f * ratio * ratio, 80.0f), 1.0f, 80.0f);
    const vec3 offset = vec_add(vec_at(params->physics.offset + LAPWING_MAG_X), vec_at(tick->correction + MAG_OUTPUT));
    const vec3 felt = lapwing_apply(attitude, vec_sub(vec_at(tick->frame.lanes + LAPWING_MAG_X), offset));
    const vec3 turn = vec_times(vec_cross(felt, field), 1.0f / vec_dot(field, field));
    return vec_or(vec_times(turn, TICK_S / memory_s), vec_zero());
}

static vec3 follow_gyro(lapwing_stand_in *stand_in, const lapwing_tick *tick, vec3 gyro_offset) {
    const rotation with_offset = lapwing_compose(stand_in->reference, tick->motion.gyro_turn);
    const rotation turned = lapwing_compose(with_offset, lapwing_from_turn(vec_times(gyro_offset, -TICK_S)));
    if (rotation_is_known(turned) && is_judged(&tick->frame)) {
        const vec3 correction = vec_add(towards_gravity(tick, turned), towards_compass(tick, turned));
        stand_in->reference = lapwing_normalised(lapwing_compose(lapwing_from_turn(correction), turned));
    } else if (trusts(tick->distrusted, LAPWING_ATTITUDE) && rotation_is_known(tick->motion.attitude)) {
        /* Across a gap in the gyro only the autopilot's attitude knows the way. */
        stand_in->reference = tick->motion.attitude;
        fill(stand_in->anchors + LAPWING_ROLL, 3, 0.0f);
    } else if (rotation_is_known(turned)) {
        stand_in->reference = lapwing_normalised(turned);
    }
    return lapwing_to_angles(stand_in->reference);
}

/* Roll and pitch from the direction in which the rotors must have pushed. Nothing tells yaw. */
static vec3 follow_thrust(lapwing_stand_in *stand_in, const lapwing_tick *tick) {
    if (trusts(tick->distrusted, LAPWING_ATTITUDE)) {
        const vec3 tilt = tick->mismatches[TILT];
        stand_in->lean_s = smaller(stand_in->lean_s + (is_known(tilt.at[0]) ? TICK_S : 0.0f), WIND_MEMORY_S);
        stand_in->lean = approach(stand_in->lean, tilt, stand_in->lean_s);
    }
    const vec3 pushed = vec_add(vec_sub(tick->motion.implied_force, tick->drag), stand_in->lean);
    stand_in->thrust = approach(stand_in->thrust, pushed, 0.2f);
    if (tick->frame.phase != LAPWING_HOVERING) {
        return vec_unknown();
    }
    const rotation heading = lapwing_from_angles(vec(0.0f, 0.0f, tick->frame.lanes[LAPWING_YAW]));
    const vec3 down = lapwing_undo(heading, vec_negated(stand_in->thrust));
    const float level = lapwing_sqrt(square(down.at[0]) + square(down.at[2]));
    return vec(lapwing_atan2(-down.at[1], level), lapwing_atan2(down.at[0], down.at[2]), NAN);
}

/* Thrust and drag give the quick part of the specific force, and GNSS the slow part. */
static vec3 follow_force(lapwing_stand_in *stand_in, const lapwing_tick *tick) {
    const float memory_s = vec_is_known(tick->modelled_force) ? 1.0f : 0.3f;
    const vec3 modelled = vec_or(tick->modelled_force, vec(0.0f, 0.0f, -GRAVITY));
    const vec3 implied = lapwing_undo(tick->motion.attitude, tick->motion.implied_force);
    stand_in->unmodelled_force = approach(stand_in->unmodelled_force, vec_sub(implied, modelled), memory_s);
    return vec_add(modelled, vec_or(stand_in->unmodelled_force, vec_zero()));
}

static void navigate(lapwing_stand_in *stand_in, const lapwing_tick *tick) {
    const lapwing_motion *motion = &tick->motion;
    const bool is_inertial = trusts(tick->distrusted, LAPWING_ACCEL) && trusts(tick->distrusted, LAPWING_ATTITUDE);
    if (is_inertial && trusts(tick->distrusted, LAPWING_GNSS)) {
        stand_in->accel_error = approach(stand_in->accel_error, tick->mismatches[ACCEL], 10.0f);
    }
    const vec3 felt = is_inertial ? vec_sub(motion->felt_acceleration, stand_in->accel_error) : vec_unknown();
    const vec3 velocity = vec_add(stand_in->velocity, vec_or(vec_times(felt, TICK_S), vec_zero()));
    const float level_s = vec_is_known(felt) ? 0.6f : 0.15f, down_s = vec_is_known(felt) ? 2.0f : 0.4f;
    const float sink = known_or(trusts(tick->distrusted, LAPWING_BARO) ? motion->sink : NAN, motion->travel.at[2]);
    const vec3 moved = vec_times(vec_with_z(motion->travel, sink), 1.0f / TICK_S);
    stand_in->velocity = vec_with_z(approach(velocity, moved, level_s), approach(velocity, moved, down_s).at[2]);

    const vec3 run = vec_or(vec_or(motion->run, vec_times(stand_in->velocity, TICK_S)), vec_zero());
    stand_in->position = vec_add(stand_in->position, run);
    if (trusts(tick->distrusted, LAPWING_GNSS)) {
        stand_in->height -= known_or(motion->run.at[2], known_or(motion->travel.at[2], 0.0f));
    }
}

/* Over how long a channel's anchor averages. */
static float anchor_memory_s(int sensor, int channel) {
    switch (sensor) {
    case LAPWING_ATTITUDE:
        return 0.5f;
    case LAPWING_GYRO:
        return 10.0f;
    case LAPWING_BARO:
        return 2.0f;
    case LAPWING_GNSS:
        return channel < LAPWING_GNSS_VEL_NORTH ? 0.3f : 4.0f;
    default:
        return 4.0f;
    }
}

static void move_anchors(lapwing_stand_in *stand_in, const lapwing_tick *tick) {
    stand_in->ticks = (stand_in->ticks + 1) % CHECKPOINT_TICKS;
    if (stand_in->ticks == 0) {
        copy(stand_in->checkpoints[0], stand_in->checkpoints[1], LAPWING_CHANNELS);
        copy(stand_in->checkpoints[1], stand_in->anchors, LAPWING_CHANNELS);
    }
    for (int sensor = 0; sensor < LAPWING_SENSORS; sensor++) {
        float *alone_s = &stand_in->alone_s[sensor];
        const bool is_trusted = trusts(tick->distrusted, sensor), was_trusted = *alone_s == 0.0f;
        if (is_trusted) {
            *alone_s = 0.0f;
        } else {
            *alone_s = was_trusted ? (float)(CHECKPOINT_TICKS + stand_in->ticks) * TICK_S : *alone_s + TICK_S;
        }
        for (int channel = lapwing_first_lane[sensor]; channel < lapwing_first_lane[sensor + 1]; channel++) {
            const float anchor = stand_in->anchors[channel];
            if (is_trusted) {
                const float gap = tick->frame.lanes[channel] - stand_in->prediction[channel];
                const float pull = difference(channel, gap, anchor) * (TICK_S / anchor_memory_s(sensor, channel));
                stand_in->anchors[channel] = known_or(anchor + pull, known_or(anchor, gap));
            } else if (was_trusted) {
                stand_in->anchors[channel] = known_or(stand_in->checkpoints[0][channel], anchor);
            }
        }
    }
}

static void predict(lapwing_stand_in *stand_in, int first, vec3 values) {
    copy(stand_in->prediction + first, values.at, 3);
}

void lapwing_stand_in_step(lapwing_stand_in *stand_in, const lapwing_tick *tick, vec3 gyro_offset) {
    const lapwing_physics *physics = &tick->params->physics;
    const rotation attitude = tick->motion.attitude;
    const bool has_gyro = lapwing_has(&tick->params->timing, LAPWING_GYRO);
    const vec3 rate = vec_times(lapwing_undo(attitude, tick->motion.turn), 1.0f / TICK_S);
    const vec3 field = vec_add(lapwing_undo(attitude, vec_at(physics->field)), vec_at(physics->offset + LAPWING_MAG_X));
    predict(stand_in, LAPWING_ROLL,
            has_gyro ? follow_gyro(stand_in, tick, gyro_offset) : follow_thrust(stand_in, tick));
    predict(stand_in, LAPWING_GYRO_X, vec_add(rate, vec_at(tick->correction + GYRO_OUTPUT)));
    predict(stand_in, LAPWING_ACCEL_X,
            vec_add(follow_force(stand_in, tick), vec_at(physics->offset + LAPWING_ACCEL_X)));
    predict(stand_in, LAPWING_MAG_X, vec_add(field, vec_at(tick->correction + MAG_OUTPUT)));
    navigate(stand_in, tick);
    predict(stand_in, LAPWING_GNSS_NORTH, stand_in->position);
    predict(stand_in, LAPWING_GNSS_VEL_NORTH, stand_in->velocity);
    stand_in->prediction[LAPWING_BARO_HEIGHT] = stand_in->height + tick->correction[BARO_OUTPUT];
    stand_in->prediction[LAPWING_AIRSPEED_VALUE] = tick->airspeed;
    move_anchors(stand_in, tick);
}
