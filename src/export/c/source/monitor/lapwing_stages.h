/* Private: the stages of a tick, in order, and what each hands to the next. Each has a source file of its name. */
#ifndef LAPWING_STAGES_H
#define LAPWING_STAGES_H

#include "lapwing_frame.h"

/* pulse: the raw samples of one channel. */
void lapwing_pulse_init(lapwing_pulse *pulse);
/* These two take the pulses of all of a source's channels. */
void lapwing_pulses_interrupt(lapwing_pulse *pulses, int count);
void lapwing_pulses_push(lapwing_pulse *pulses, int source, const float *values, const lapwing_timing *timing);
float lapwing_pulse_frozen(const lapwing_pulse *pulse, float period_s);

/* intake: samples at mixed rates become frames. */
void lapwing_intake_init(lapwing_intake *intake);
void lapwing_intake_restart(lapwing_intake *intake, uint32_t time_us);
/* Moves the clock on, and says whether that completes a tick. */
bool lapwing_intake_is_due(lapwing_intake *intake, const lapwing_timing *timing, uint32_t time_us);
void lapwing_intake_close(lapwing_intake *intake, const lapwing_timing *timing, lapwing_frame *frame);
void lapwing_intake_sample(lapwing_intake *intake, const lapwing_timing *timing, int source, uint32_t time_us,
                           const float *values);
void lapwing_intake_power(lapwing_intake *intake, const lapwing_timing *timing, int lane, uint32_t time_us,
                          float value);
void lapwing_intake_excuse(lapwing_intake *intake);

/* motion: changes from the middle of the last tick to the middle of this one. Vectors are in earth axes. */
typedef struct {
    rotation attitude;
    /* How far the attitude turned, and the same less how far the gyro turned. */
    vec3 turn, turn_beyond_gyro;
    /* How far the gyro turned, in body axes. */
    rotation gyro_turn;
    /* The accelerometer's specific force, and the acceleration that it implies. */
    vec3 force, felt_acceleration;
    /* From GNSS, with the specific force that they imply. */
    vec3 velocity, acceleration, implied_force;
    /* The change of GNSS position, and the distance that GNSS velocity covers. */
    vec3 travel, run;
    /* The change of barometric height, downwards. */
    float sink;
} lapwing_motion;

void lapwing_motion_between(lapwing_motion *motion, const float *before, const float *now, vec3 last_run,
                            const lapwing_params *params);

/* learned: the network's outputs. The gyro and compass are in body axes, the force in heading axes. */
enum { GYRO_OUTPUT = 0, FORCE_OUTPUT = 3, MAG_OUTPUT = 6, BARO_OUTPUT = 9, OUTPUTS = 10 };

/* relations: the physics that ties the sensors together. */
enum {
    TURN,   /* The attitude's turn less the gyro's. */
    FIELD,  /* The compass, which should be constant in earth axes. */
    ACCEL,  /* The accelerometer less the change of GNSS velocity. */
    TILT,   /* The acceleration that a multirotor's tilt and drag imply, less that of GNSS. */
    FORCE,  /* The accelerometer less a multirotor's thrust and drag. */
    TRACK,  /* The change of GNSS position less its velocity. */
    HEIGHT, /* The barometer's descent less that of GNSS velocity. */
    CLIMB,  /* The accelerometer less the barometer's acceleration. */
    AIR,    /* Airspeed less ground speed and wind. */
    /* The sensor in use less its spare. */
    GYRO_PAIR,
    ACCEL_PAIR,
    MAG_PAIR,
    BARO_PAIR,
    GNSS_PAIR,
    AIR_PAIR
};

/* The set of sources whose faults can break each relation. */
extern const uint16_t lapwing_relation_sources[LAPWING_RELATIONS];

/* One tick on its way through the stages. */
typedef struct {
    const lapwing_params *params;
    /* The sources that had an alarm when it began. Nothing is learned from them. */
    unsigned distrusted;
    lapwing_frame frame;
    lapwing_motion motion;
    float correction[OUTPUTS];
    /* In earth axes. NaN where a relation does not hold or lacks a signal. */
    vec3 mismatches[LAPWING_RELATIONS];
    /* What ground speed and wind say that the airspeed is, and its standard deviation. */
    float airspeed, airspeed_sigma;
    /* The force that thrust and drag explain, in body axes, and the drag within that, in earth axes. */
    vec3 modelled_force, drag;
} lapwing_tick;

void lapwing_features_init(lapwing_features *features);
void lapwing_learned_step(lapwing_features *features, const lapwing_network *network, lapwing_tick *tick);

void lapwing_relations_init(lapwing_relations *relations, const lapwing_params *params);
void lapwing_relations_step(lapwing_relations *relations, lapwing_tick *tick);

/* wind: gives the tick its expected airspeed, and then learns from the measured one unless that is NaN. */
void lapwing_wind_init(lapwing_wind *wind);
void lapwing_wind_step(lapwing_wind *wind, vec3 velocity, float measured, lapwing_tick *tick);

/* noise: how many times rougher than usual a sensor in use is, and a source's added noise over its threshold. */
typedef struct {
    int axis;
    float ratio;
} lapwing_noise;

float lapwing_vibration_of(const lapwing_tick *tick, int sensor);
lapwing_noise lapwing_noisiest(const lapwing_tick *tick, int source);

/* views: every mismatch over several time scales. A scene is one view, in units of its thresholds. */
typedef struct {
    vec3 ratios[LAPWING_RELATIONS];
    /* One over each threshold; 0 on an axis that has nothing to say. */
    vec3 weights[LAPWING_RELATIONS];
    /* The relations that have something to say. */
    unsigned speaking;
    /* In earth axes. */
    vec3 field, force;
} lapwing_scene;

void lapwing_views_init(lapwing_views *views, const lapwing_params *params);
void lapwing_views_step(lapwing_views *views, const lapwing_tick *tick);
void lapwing_views_scenes(const lapwing_views *views, const lapwing_tick *tick, lapwing_scene *scenes);

/* jump: a step of the attitude past its threshold, in earth axes, or an unknown vector. */
void lapwing_jumps_push(vec3 *jumps, const lapwing_tick *tick);
vec3 lapwing_jump(const vec3 *jumps, const lapwing_views *views, const lapwing_limits *limits);

/* stand_in: what each channel should read. */
void lapwing_stand_in_init(lapwing_stand_in *stand_in);
void lapwing_stand_in_step(lapwing_stand_in *stand_in, const lapwing_tick *tick, vec3 gyro_offset);
float lapwing_stand_in_estimate(const lapwing_stand_in *stand_in, int channel);
float lapwing_stand_in_uncertainty(const lapwing_stand_in *stand_in, int channel, bool is_silent,
                                   const lapwing_params *params);

/* One reading less another, the short way round for angles. */
static inline float difference(int channel, float reading, float other) {
    return channel <= LAPWING_YAW ? lapwing_wrap_angle(reading - other) : reading - other;
}

/* footing: whether each stand-in still has the sensor that it is worked out from. */
void lapwing_footing_init(lapwing_footing *footing);
void lapwing_footing_step(lapwing_footing *footing, const lapwing_tick *tick, unsigned distrusted);
bool lapwing_footing_is_firm(const lapwing_footing *footing, int sensor);

/* suspects: the error that best explains a scene. */
typedef struct {
    vec3 error;
    /* The sum of squared ratios that it removes, and the part of that which needs no spare. */
    float explained, explained_alone;
    /* At 1 or more, the error is both beyond the noise and large enough to matter. */
    float strength;
} lapwing_fit;

/* One way in which a source can go wrong. */
typedef struct {
    lapwing_source source;
    /* The first of the channels that the error is in. */
    lapwing_channel first;
    /* Below 1 for a rare way, so that a common one wins a tie. */
    float credit;
    /* Each is fitted apart. The first is the error's own, the others are its side effects, and 0 ends the list. */
    uint8_t signatures[4];
} lapwing_suspect;

extern const lapwing_suspect lapwing_suspects[LAPWING_SUSPECTS];

/* Returns the score that compares suspects with each other, and replaces `strongest` by any stronger fit. */
float lapwing_suspect_score(const lapwing_suspect *suspect, const lapwing_scene *scenes, lapwing_fit *strongest);

/* judge: raises and clears alarms. Silence beyond this, and a period and a half, is a dropout. */
#define SILENT_S 0.6f

void lapwing_judge_step(lapwing_judge *judge, const lapwing_tick *tick, const lapwing_scene *scenes, vec3 jump);
void lapwing_judge_review(lapwing_judge *judge, const lapwing_tick *tick, int source, bool agrees);

/* confirmation: picks out the alarms that keep their evidence. */
void lapwing_confirmations_step(lapwing_confirmations *confirmations, const lapwing_tick *tick,
                                const lapwing_judge *judge, const lapwing_stand_in *stand_in,
                                const lapwing_footing *footing);

#endif
