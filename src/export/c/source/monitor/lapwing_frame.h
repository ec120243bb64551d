/* Private: everything that the sensors said during one tick, on a common clock. */
#ifndef LAPWING_FRAME_H
#define LAPWING_FRAME_H

#include "lapwing_geometry.h"

#define TICK_US INT32_C(100000)
#define TICK_S 0.1f
#define DEGREE (HALF_TURN / 180.0f)
/* A member of a set of sources or of relations. */
#define MEMBER(index) (1u << (index))

/* The channels in use are the first lanes, in their own order. */
enum {
    SPARE_LANE = LAPWING_CHANNELS,
    /* Angles wrap, so attitude is resampled as a quaternion and its own lanes are filled from that. */
    ATTITUDE_LANE = LAPWING_SENSOR_LANES,
    /* The quaternion that integrating the gyro gives, from an arbitrary start. */
    GYRO_TURN_LANE = ATTITUDE_LANE + 4,
    MOTOR_LANE = GYRO_TURN_LANE + 4,
    CURRENT_LANE = MOTOR_LANE + LAPWING_MOTORS
};

/* What the raw samples of one source look like, apart from any relation. */
typedef struct {
    /* How long it has been silent beyond its usual period while others spoke. */
    float silent_s;
    /* The channel that has repeated its value the most surprisingly. At 1 or more, chance cannot explain it. */
    int frozen_axis;
    float frozen;
} lapwing_vital;

typedef struct {
    /* The middle of the tick, and when it was complete. */
    uint32_t time_us, closed_us;
    lapwing_phase phase;
    /* Whether a filter reset, a switch of sensor or a break in the stream may have moved the values. */
    bool excused;
    /* Means over the tick. NaN where samples did not cover it. */
    float lanes[LAPWING_LANES];
    /* The white noise of each sensor lane's raw samples, as a standard deviation. */
    float roughness[LAPWING_SENSOR_LANES];
    lapwing_vital vitals[LAPWING_SOURCES];
} lapwing_frame;

static inline bool is_judged(const lapwing_frame *frame) { return frame->phase != LAPWING_GROUNDED && !frame->excused; }
static inline bool is_spare(int source) { return source >= LAPWING_SENSORS; }
static inline int sensor_of(int source) { return is_spare(source) ? source - LAPWING_SENSORS : source; }
static inline bool trusts(unsigned distrusted, int source) { return (distrusted & MEMBER(source)) == 0; }

/* A source's lanes run from its first to the next source's first. */
extern const uint8_t lapwing_first_lane[LAPWING_SOURCES + 1];

static inline int axes_of(int source) { return lapwing_first_lane[source + 1] - lapwing_first_lane[source]; }

int lapwing_sensor_of_channel(int channel);
/* Whether the vehicle has a source, at a rate that is of use. */
bool lapwing_has(const lapwing_timing *timing, int source);
/* The error from which a channel counts as faulty. */
float lapwing_fault_size(const lapwing_timing *timing, int channel);
/* The mean demand of the motors. */
float lapwing_mean_demand(const lapwing_frame *frame);

#endif
