/* The monitor's memory. It is here so that you can allocate a `lapwing_monitor`; its fields are private. */
#ifndef LAPWING_MONITOR_STATE_H
#define LAPWING_MONITOR_STATE_H

#include "lapwing_monitor_model.h"
#include "lapwing_sensors.h"

/* A lane is one resampled signal: the channels in use, their spares, two quaternions, the motors and the current. */
#define LAPWING_SENSOR_LANES (2 * LAPWING_CHANNELS)
#define LAPWING_LANES (LAPWING_SENSOR_LANES + 8 + LAPWING_MOTORS + 1)
/* The ticks that can be open at once. It bounds the latency. */
#define LAPWING_OPEN_TICKS 16
#define LAPWING_MONITOR_FEATURES (16 + LAPWING_MOTORS)
/* Rotation, acceleration, change of velocity, and travel. */
#define LAPWING_MANOEUVRES 4
#define LAPWING_JUMP_TICKS 10
#define LAPWING_SUSPECTS 18

typedef struct {
    float at[3];
} lapwing_vec3;

/* A unit quaternion. An attitude turns body axes into earth axes. */
typedef struct {
    float w;
    lapwing_vec3 xyz;
} lapwing_rotation;

/* What the raw samples of one channel have looked like. */
typedef struct {
    float last;
    /* The block of samples that is being summed, and the last block's level and change. */
    float block_sum, block_count, last_level, last_change;
    float roughness;
    /* The share of samples that repeat the one before, up to the current hold. */
    float repeat_share;
    float repeats;
    /* The longest hold of the recent past. */
    float longest;
} lapwing_pulse;

typedef struct {
    uint32_t time_us;
    float value;
} lapwing_point;

typedef struct {
    /* `tick_us` is the start of the oldest open tick, and `oldest` its place in `sums`. */
    uint32_t now_us, tick_us, oldest;
    /* The sources that have ever spoken, and those that spoke during this tick. */
    uint16_t ever_heard, just_heard;
    int32_t excused_ticks;
    lapwing_phase phase;
    bool started, poor_reception;
    lapwing_rotation attitude, gyro_turn;
    /* The last sample that went into `gyro_turn`. */
    lapwing_vec3 gyro_rate;
    uint32_t heard_us[LAPWING_SOURCES];
    float silent_s[LAPWING_SOURCES];
    lapwing_point last[LAPWING_LANES];
    lapwing_pulse pulses[LAPWING_SENSOR_LANES];
    float sums[LAPWING_OPEN_TICKS][LAPWING_LANES];
} lapwing_intake;

typedef struct {
    /* An input that is missing or distrusted keeps its last value. It is NaN until it has had one. */
    float values[LAPWING_MONITOR_FEATURES];
    float slow_throttle;
    lapwing_vec3 rate;
} lapwing_features;

typedef struct {
    /* North, east, and the share by which the airspeed sensor reads high. */
    lapwing_vec3 state;
    lapwing_vec3 covariance[3];
} lapwing_wind;

/* An offset in body axes, and the ticks behind it. */
typedef struct {
    lapwing_vec3 offset;
    float ticks;
} lapwing_gyro_offset;

typedef struct {
    /* Of the gyro, and of its difference from the spare. */
    lapwing_gyro_offset gyro, spare_gyro;
    float smooth_sink_rate, smooth_acceleration, last_baro_correction;
    lapwing_wind wind;
} lapwing_relations;

/* One signal through the filters of every view. */
typedef struct {
    /* The baseline of a level, or the leaky sum of steps. */
    float memory[LAPWING_VIEWS];
    float halfway[LAPWING_VIEWS];
    float output[LAPWING_VIEWS];
    uint16_t ticks;
    uint8_t missing_ticks;
} lapwing_band;

typedef struct {
    lapwing_band mismatches[LAPWING_RELATIONS][3];
    lapwing_band movements[LAPWING_MANOEUVRES][3];
    /* The recent peak of each manoeuvre. */
    float manoeuvres[LAPWING_VIEWS][LAPWING_MANOEUVRES];
    /* From 1 at a start or a gap down to 0. */
    float unsettled[LAPWING_RELATIONS][LAPWING_VIEWS];
    float airspeed_sigma;
    /* How many times rougher than usual these sensors are. */
    float gyro_vibration, accel_vibration;
} lapwing_views;

typedef struct {
    float prediction[LAPWING_CHANNELS];
    float anchors[LAPWING_CHANNELS];
    float checkpoints[2][LAPWING_CHANNELS];
    int ticks;
    /* How long each sensor's anchors have been left alone. */
    float alone_s[LAPWING_SENSORS];
    /* An attitude from the raw sensors. */
    lapwing_rotation reference;
    /* The direction of thrust, for a vehicle that has no gyro, and the wind's share of it. */
    lapwing_vec3 thrust, lean;
    float lean_s;
    /* What thrust and drag miss of the force that GNSS implies, in body axes. */
    lapwing_vec3 unmodelled_force;
    lapwing_vec3 accel_error, velocity, position;
    float height;
} lapwing_stand_in;

typedef struct {
    uint32_t last_us;
    uint8_t blind_ticks[LAPWING_SENSORS];
} lapwing_footing;

typedef struct {
    /* The sources whose place in `alarms` is filled, now and at the last tick. */
    uint16_t distrusted, last_distrusted;
    /* Whether the attitude has gone wrong because of a sensor with an alarm. */
    bool attitude_bent;
    lapwing_alarm alarms[LAPWING_SOURCES];
    float scores[LAPWING_SUSPECTS];
    float suspected_s[LAPWING_SOURCES], noisy_s[LAPWING_SOURCES], recovered_s[LAPWING_SOURCES];
} lapwing_judge;

typedef struct {
    /* The sensors in use whose place in `alarms` is filled. */
    uint16_t confirmed;
    lapwing_alarm alarms[LAPWING_SENSORS];
    /* From 0 at an alarm to 1 at its confirmation. */
    float progress[LAPWING_SENSORS];
    float gaps[LAPWING_CHANNELS];
} lapwing_confirmations;

typedef struct {
    const lapwing_monitor_model *model;
    lapwing_intake intake;
    /* The last tick's lanes. */
    bool has_previous;
    float previous[LAPWING_LANES];
    lapwing_vec3 last_run;
    lapwing_features features;
    lapwing_relations relations;
    lapwing_views views;
    /* The Turn mismatch of the last ticks, oldest first. */
    lapwing_vec3 jumps[LAPWING_JUMP_TICKS];
    lapwing_stand_in stand_in;
    lapwing_footing footing;
    lapwing_judge judge;
    lapwing_confirmations confirmations;
    /* For each sensor with an alarm, how far its channel has lately been from its stand-in. */
    float disagreement[LAPWING_SENSORS];
    /* Since take-off, an excuse or a break. */
    uint8_t judged_ticks;
} lapwing_monitor;

#endif
