/* The two classifiers that a vehicle carries, and what its squad has agreed on. */
#ifndef LAPWING_FLEET_MODEL_H
#define LAPWING_FLEET_MODEL_H

#include "lapwing_network.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A broad learning system. */
typedef struct {
    /* From the inputs to as many whitened ones. */
    lapwing_layer whitening;
    /* From those to the feature nodes. */
    lapwing_layer features;
    /* From those to the enhancement nodes. */
    lapwing_layer enhancement;
    /* From the feature nodes and then the enhancement nodes to the outputs. */
    lapwing_layer output;
} lapwing_broad;

typedef enum {
    /* A vehicle broadcasts its track when its trigger says so, and its neighbours answer. */
    LAPWING_TRIGGERED,
    /* Every vehicle broadcasts its track and runs its diagnoser once a window. None needs to answer. */
    LAPWING_PERIODIC
} lapwing_messaging;

/* The standard deviation of each sensor's white noise, in metres and seconds. */
typedef struct {
    float position;
    float velocity;
    float acceleration;
    float range;
} lapwing_noise_levels;

typedef struct {
    lapwing_messaging messaging;
    lapwing_noise_levels noise;
    /* How long to wait for answers. All attempts together must fit in a window. */
    uint32_t patience_ms;
    uint8_t retries;
} lapwing_protocol;

typedef struct {
    /* One output: near 0 when healthy and near 1 when faulty. */
    lapwing_broad trigger;
    /* An output for each class. */
    lapwing_broad diagnoser;
    /* The trigger says yes above this. */
    float level;
    /* Added to the diagnoser's output for the healthy class, where faults are rarer than in training. */
    float caution;
    lapwing_protocol protocol;
} lapwing_fleet_model;

extern const lapwing_fleet_model lapwing_model;

#ifdef __cplusplus
}
#endif

#endif
