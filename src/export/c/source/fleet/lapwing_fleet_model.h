/* The two classifiers that a vehicle carries, and what its squad has agreed on. */
#ifndef LAPWING_FLEET_MODEL_H
#define LAPWING_FLEET_MODEL_H

#include "lapwing_network.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A broad learning system. Each layer is its weights, a row for each input, and then its biases. */
typedef struct {
    uint16_t feature_nodes;
    uint16_t enhancement_nodes;
    /* From the inputs to as many whitened ones. */
    lapwing_weights whitening;
    /* From those to the feature nodes. */
    lapwing_weights features;
    /* From those to the enhancement nodes. */
    lapwing_weights enhancement;
    /* From the feature nodes and then the enhancement nodes to the outputs. */
    lapwing_weights output;
} lapwing_broad;

typedef enum {
    /* A vehicle broadcasts its track when its trigger says so, and its neighbours answer. */
    LAPWING_MESSAGING_TRIGGERED,
    /* Every vehicle broadcasts its track and runs its diagnoser once a window. None needs to answer. */
    LAPWING_MESSAGING_PERIODIC
} lapwing_messaging;

/* The standard deviation of each sensor's white noise, in metres and seconds. */
typedef struct {
    float position;
    float velocity;
    float acceleration;
    float range;
} lapwing_noise_levels;

/* What a squad agrees on beforehand. */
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
} lapwing_fleet_model;

#ifdef __cplusplus
}
#endif

#endif
