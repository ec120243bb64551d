/* The physics that ties the sensors together. Each relation gives a mismatch in earth axes. */
#include "lapwing_stages.h"

/* A gyro's offset moves with temperature. It is followed over this many ticks. */
#define GYRO_OFFSET_TICKS 400.0f
/* One tick pulls it by no more than this, so that a filter's sudden correction is not taken for an offset. */
#define GYRO_OFFSET_PULL 0.04f
/* The barometer is differentiated twice, which needs this much smoothing. */
#define CLIMB_SMOOTHING_S 0.3f
/* Below this share of hover throttle the ground may be carrying the vehicle. */
#define LOWEST_THRUST 0.6f
/* Beyond this tilt a multirotor's thrust says little. */
#define STEEPEST_COSINE 0.6f

const uint16_t lapwing_relation_sources[LAPWING_RELATIONS] = {
    /* TURN */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_GYRO),
    /* FIELD */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_MAG),
    /* ACCEL */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_ACCEL) | MEMBER(LAPWING_GNSS),
    /* TILT */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_GNSS),
    /* FORCE */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_ACCEL) | MEMBER(LAPWING_GNSS),
    /* TRACK */ MEMBER(LAPWING_GNSS),
    /* HEIGHT */ MEMBER(LAPWING_BARO) | MEMBER(LAPWING_GNSS),
    /* CLIMB */ MEMBER(LAPWING_ATTITUDE) | MEMBER(LAPWING_ACCEL) | MEMBER(LAPWING_BARO),
    /* AIR */ MEMBER(LAPWING_AIRSPEED) | MEMBER(LAPWING_GNSS),
    MEMBER(LAPWING_GYRO) | MEMBER(LAPWING_SPARE_GYRO),
    MEMBER(LAPWING_ACCEL) | MEMBER(LAPWING_SPARE_ACCEL),
    MEMBER(LAPWING_MAG) | MEMBER(LAPWING_SPARE_MAG),
    MEMBER(LAPWING_BARO) | MEMBER(LAPWING_SPARE_BARO),
    MEMBER(LAPWING_GNSS) | MEMBER(LAPWING_SPARE_GNSS),
    MEMBER(LAPWING_AIRSPEED) | MEMBER(LAPWING_SPARE_AIRSPEED),
};

void lapwing_relations_init(lapwing_relations *relations, const lapwing_params *params) {
    memset(relations, 0, sizeof *relations);
    if (params->anchored) {
        relations->gyro.offset = vec_at(params->physics.offset + LAPWING_GYRO_X);
        relations->spare_gyro.offset = vec_at(params->physics.spare_offset + LAPWING_GYRO_X);
        relations->gyro.ticks = relations->spare_gyro.ticks = GYRO_OFFSET_TICKS;
    }
    relations->last_baro_correction = NAN;
    lapwing_wind_init(&relations->wind);
}

static bool learns(const lapwing_tick *tick, int relation) {
    return (tick->distrusted & lapwing_relation_sources[relation]) == 0 && !tick->frame.excused;
}

static vec3 beyond_offset(lapwing_gyro_offset *gyro, vec3 excess, bool is_learning) {
    if (is_learning && vec_is_known(excess)) {
        gyro->ticks = smaller(gyro->ticks + 1.0f, GYRO_OFFSET_TICKS);
        /* The first guess, zero, counts for a few seconds, so that one noisy tick cannot set the offset. */
        const float share = 1.0f / (gyro->ticks + 20.0f);
        for (int axis = 0; axis < 3; axis++) {
            const float error = excess.at[axis] - gyro->offset.at[axis];
            gyro->offset.at[axis] += clamped(error, -GYRO_OFFSET_PULL, GYRO_OFFSET_PULL) * share;
        }
    }
    return vec_sub(excess, gyro->offset);
}

static void relate_attitude(lapwing_relations *relations, lapwing_tick *tick) {
    const rotation attitude = tick->motion.attitude;
    const vec3 excess = vec_times(lapwing_undo(attitude, vec_negated(tick->motion.turn_beyond_gyro)), 1.0f / TICK_S);
    const vec3 gyro_error = beyond_offset(&relations->gyro, excess, learns(tick, TURN));
    tick->mismatches[TURN] = vec_times(lapwing_apply(attitude, gyro_error), -TICK_S);

    const vec3 offset =
        vec_add(vec_at(tick->params->physics.offset + LAPWING_MAG_X), vec_at(tick->correction + MAG_OUTPUT));
    tick->mismatches[FIELD] = lapwing_apply(attitude, vec_sub(vec_at(tick->frame.lanes + LAPWING_MAG_X), offset));
}

/* The force of rotors that push along the body's vertical with this downward force. */
static vec3 tilt_force(const lapwing_tick *tick, vec3 body_down, float down_force) {
    const bool holds = tick->frame.phase == LAPWING_HOVERING && body_down.at[2] > STEEPEST_COSINE;
    return holds ? vec_times(body_down, down_force / body_down.at[2]) : vec_unknown();
}

/* The downward force of a multirotor's rotors at this throttle. */
static float rotor_lift(const lapwing_tick *tick, vec3 body_down) {
    const lapwing_physics *physics = &tick->params->physics;
    const float throttle = lapwing_mean_demand(&tick->frame), hover = physics->hover_throttle;
    const bool holds = tick->frame.phase == LAPWING_HOVERING && throttle > LOWEST_THRUST * hover;
    return holds ? -(GRAVITY + physics->thrust * (throttle - hover)) * body_down.at[2] : NAN;
}

static void relate_forces(lapwing_tick *tick) {
    const lapwing_motion *motion = &tick->motion;
    const float *drag = tick->params->physics.drag;
    const bool has_gnss = lapwing_has(&tick->params->timing, LAPWING_GNSS);
    /* With no GNSS the vehicle is taken to hover. With GNSS that has gone quiet, the drag is unknown. */
    const vec3 level = has_gnss ? vec_with_z(motion->velocity, 0.0f) : vec_zero();
    const vec3 learned = lapwing_apply(lapwing_heading(motion->attitude), vec_at(tick->correction + FORCE_OUTPUT));
    tick->drag = vec_add(vec_times(level, -(drag[0] + drag[1] * vec_length(level))), vec_with_z(learned, 0.0f));

    const vec3 body_down = lapwing_apply(motion->attitude, vec_axis(2)), implied = motion->implied_force;
    const vec3 tilt = vec_sub(vec_add(tilt_force(tick, body_down, implied.at[2]), tick->drag), implied);
    tick->mismatches[TILT] = vec_with_z(tilt, NAN);

    const float lift = rotor_lift(tick, body_down) + learned.at[2], down_force = motion->force.at[2];
    const vec3 side_force = vec_sub(vec_sub(motion->force, tilt_force(tick, body_down, down_force)), tick->drag);
    tick->mismatches[FORCE] = vec_with_z(side_force, down_force - lift);
    tick->modelled_force = lapwing_undo(motion->attitude, vec_add(tilt_force(tick, body_down, lift), tick->drag));

    /* With no GNSS at all, a hovering vehicle's acceleration is at least known to average zero. */
    const bool is_blind = tick->frame.phase == LAPWING_HOVERING && !has_gnss;
    tick->mismatches[ACCEL] =
        vec_sub(motion->felt_acceleration, is_blind ? vec(0.0f, 0.0f, NAN) : motion->acceleration);
}

static void relate_height(lapwing_relations *relations, lapwing_tick *tick) {
    const lapwing_motion *motion = &tick->motion;
    const float correction = tick->correction[BARO_OUTPUT];
    const float sink = motion->sink + known_or(correction - relations->last_baro_correction, 0.0f);
    relations->last_baro_correction = correction;
    tick->mismatches[HEIGHT] = vec_vertical(sink - known_or(motion->run.at[2], motion->travel.at[2]));

    const float share = TICK_S / CLIMB_SMOOTHING_S, was = relations->smooth_acceleration;
    const float rate_change = (sink / TICK_S - relations->smooth_sink_rate) * share;
    const float smoothed = was + (motion->felt_acceleration.at[2] - was) * share;
    relations->smooth_sink_rate += known_or(rate_change, 0.0f);
    relations->smooth_acceleration = known_or(smoothed, was);
    tick->mismatches[CLIMB] = vec_vertical(smoothed - rate_change / TICK_S);
}

static void relate_airspeed(lapwing_relations *relations, lapwing_tick *tick) {
    const vec3 velocity = tick->frame.phase == LAPWING_WINGED ? tick->motion.velocity : vec_unknown();
    const float measured = tick->frame.lanes[LAPWING_AIRSPEED_VALUE];
    lapwing_wind_step(&relations->wind, velocity, learns(tick, AIR) ? measured : NAN, tick);
    tick->mismatches[AIR] = vec_vertical(measured - tick->airspeed);
}

/* The sensor in use less its spare, for three channels from `first` on. */
static vec3 from_spare(const lapwing_tick *tick, int first) {
    return vec_sub(vec_at(tick->frame.lanes + first), vec_at(tick->frame.lanes + SPARE_LANE + first));
}

/* The same for a sensor in body axes, less their usual difference, in earth axes. */
static vec3 beyond_spare(const lapwing_tick *tick, int first) {
    const vec3 usual = vec_at(tick->params->physics.spare_offset + first);
    return lapwing_apply(tick->motion.attitude, vec_sub(from_spare(tick, first), usual));
}

static void relate_spares(lapwing_relations *relations, lapwing_tick *tick) {
    const float *lanes = tick->frame.lanes, *spares = lanes + SPARE_LANE;
    const vec3 gyro_error =
        beyond_offset(&relations->spare_gyro, from_spare(tick, LAPWING_GYRO_X), learns(tick, GYRO_PAIR));
    tick->mismatches[GYRO_PAIR] = vec_times(lapwing_apply(tick->motion.attitude, gyro_error), TICK_S);
    tick->mismatches[ACCEL_PAIR] = beyond_spare(tick, LAPWING_ACCEL_X);
    tick->mismatches[MAG_PAIR] = beyond_spare(tick, LAPWING_MAG_X);
    tick->mismatches[BARO_PAIR] = vec_vertical(-(lanes[LAPWING_BARO_HEIGHT] - spares[LAPWING_BARO_HEIGHT]));
    tick->mismatches[GNSS_PAIR] = from_spare(tick, LAPWING_GNSS_NORTH);
    tick->mismatches[AIR_PAIR] = vec_vertical(lanes[LAPWING_AIRSPEED_VALUE] - spares[LAPWING_AIRSPEED_VALUE]);
}

void lapwing_relations_step(lapwing_relations *relations, lapwing_tick *tick) {
    relate_attitude(relations, tick);
    relate_forces(tick);
    tick->mismatches[TRACK] = vec_sub(tick->motion.travel, tick->motion.run);
    relate_height(relations, tick);
    relate_airspeed(relations, tick);
    relate_spares(relations, tick);
}
