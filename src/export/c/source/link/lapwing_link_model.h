/* A trained predictor for one direction of the operator link. */
#ifndef LAPWING_LINK_MODEL_H
#define LAPWING_LINK_MODEL_H

#include "lapwing_network.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LAPWING_LINK_CHANNELS 6
#define LAPWING_LINK_FEATURES 24
/* The tokens of one channel. The middle one is "no change". */
#define LAPWING_LINK_TOKENS 31

typedef enum {
    /* Down from the vehicle. */
    LAPWING_TELEMETRY,
    /* Up from the operator. */
    LAPWING_COMMANDS
} lapwing_direction;

typedef enum {
    /* Its gates lie in the order input, forget, output, candidate. */
    LAPWING_LSTM,
    /* Its gates lie in the order reset, update, candidate. */
    LAPWING_GRU
} lapwing_cell;

/* How a distribution becomes one value. */
typedef enum { LAPWING_MEAN, LAPWING_MEDIAN, LAPWING_GREEDY, LAPWING_SAMPLED } lapwing_decoding;

typedef struct {
    /* From the layer below to the gates. */
    lapwing_layer input;
    /* From the layer's own hidden values to the gates. It has no biases. */
    lapwing_layer recurrent;
} lapwing_recurrent_layer;

typedef struct {
    lapwing_cell cell;
    /* Plain numbers, which go to the first layer and also straight to the head. With none, tokens alone are read. */
    int features;
    /* A row for each token, and no biases. The rows of a step's tokens are summed, and follow the features. */
    lapwing_layer embedding;
    /* LAPWING_LINK_LAYERS of them, each of LAPWING_LINK_UNITS units. */
    const lapwing_recurrent_layer *layers;
    lapwing_layer head;
} lapwing_sequence;

/* A packet is rejected when one of its values is both far from the forecast and unlikely under it. */
typedef struct {
    /* For each channel, the error up to which a value is always believed. */
    float margins[LAPWING_LINK_CHANNELS];
    /* The least chance, in a window one margin wide, that a value further out must have. Zero rejects nothing. */
    float least_chance;
} lapwing_gate;

typedef struct {
    lapwing_direction direction;
    lapwing_sequence sequence;
    /* The bounds of each channel's tokens, increasing. */
    float dictionary[LAPWING_LINK_CHANNELS][LAPWING_LINK_TOKENS + 1];
    /* The usual size of each feature and of each channel's change. */
    float feature_sizes[LAPWING_LINK_FEATURES];
    float change_sizes[LAPWING_LINK_CHANNELS];
    /* One layer from the raw features to each gap's change. NULL when the network reads tokens alone. */
    const lapwing_network *linear;
    /* The share of the network's correction that the mean takes. */
    float trust;
    lapwing_decoding decoding;
    lapwing_gate gate;
} lapwing_link_model;

extern const lapwing_link_model lapwing_model;

#ifdef __cplusplus
}
#endif

#endif
