/* A reading, and the agent's memory. The fields of everything but the reading are private. */
#ifndef LAPWING_FLEET_STATE_H
#define LAPWING_FLEET_STATE_H

#include <stdbool.h>

#include "lapwing_fleet_model.h"
#include "lapwing_sizes.h"

/* A vehicle and its three neighbours. Each has a slot, from 0. */
#define LAPWING_SQUAD 4
/* Readings in a window. */
#define LAPWING_WINDOW 30
/* Position, velocity and acceleration. */
#define LAPWING_QUANTITIES 3

/* What a vehicle's sensors give each period, in metres and seconds, north-east-down. */
typedef struct {
    /* From the field's centre. */
    float position[3];
    float velocity[3];
    /* The accelerometer's mean since the last reading, turned to earth axes. At rest it reads -9.8 down. */
    float force[3];
    /* To each slot; zero for the vehicle's own, and for one that is out of reach. */
    float ranges[LAPWING_SQUAD];
} lapwing_reading;

/* What follows if one quantity is the faulty one. */
typedef struct {
    /* The reading over the truth, less one, and its standard deviation. */
    float gain, sigma;
    /* The logarithm of how much likelier the data are with this fault than with none. */
    float support;
} lapwing_estimate;

/* A vehicle's measured positions over a window, with its own estimate of their gain. */
typedef struct {
    float positions[LAPWING_WINDOW][3];
    float gain, sigma;
} lapwing_track;

/* The gain of another vehicle's position. */
typedef struct {
    /* If the witness's position is sound. */
    float sound_gain, sound_sigma;
    /* If it has the gain that the witness's own check suggests, and the probability of that. */
    float faulty_gain, faulty_sigma, doubt;
} lapwing_testimony;

typedef struct {
    bool is_open;
    uint32_t deadline_ms;
    uint8_t retries_left;
    /* A bit for each neighbour in reach that has not been heard, and for each that has. */
    uint8_t awaited, heard;
    lapwing_testimony testimonies[LAPWING_SQUAD];
} lapwing_inquiry;

typedef struct {
    const lapwing_fleet_model *model;
    lapwing_protocol protocol;
    uint8_t slot;
    uint8_t filled;
    /* The number of the last whole window. */
    uint8_t window;
    uint8_t verdicts[LAPWING_SQUAD];
    float score;
    lapwing_reading readings[LAPWING_WINDOW];
    /* What is kept of the last whole window. */
    lapwing_track track;
    float ranges[LAPWING_SQUAD][LAPWING_WINDOW];
    lapwing_estimate own[LAPWING_QUANTITIES];
    lapwing_inquiry inquiry;
    float scratch[LAPWING_SCRATCH_LEN];
} lapwing_agent;

#endif
