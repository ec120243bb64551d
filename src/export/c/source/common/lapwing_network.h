/* The forward pass of a trained network, over constant weights. */
#ifndef LAPWING_NETWORK_H
#define LAPWING_NETWORK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { LAPWING_LINEAR, LAPWING_SIGMOID, LAPWING_TANH } lapwing_activation;

/* A matrix with a row for each input. It has either `weights`, or `codes` and `scales`. */
typedef struct {
    int inputs;
    int outputs;
    const float *weights;
    /* A weight is its code times its output's scale. */
    const int8_t *codes;
    const float *scales;
    /* NULL in a layer that adds to another's sums. */
    const float *biases;
} lapwing_layer;

/* output = target_origin + target_spread * layers(x) + skip(x), where x = (input - input_origin) / input_spread. */
typedef struct {
    int depth;
    const lapwing_layer *layers;
    /* NULL for none. */
    const lapwing_layer *skip;
    lapwing_activation hidden;
    lapwing_activation output;
    const float *input_origin;
    const float *input_spread;
    const float *target_origin;
    const float *target_spread;
} lapwing_network;

/* `scratch` holds a value for each input and for each unit of every layer. */
void lapwing_network_predict(const lapwing_network *network, const float *inputs, float *outputs, float *scratch);

/* outputs = biases + inputs * weights */
void lapwing_dense(const lapwing_layer *layer, const float *inputs, float *outputs);

/* outputs += inputs * weights */
void lapwing_add_weighted(const lapwing_layer *layer, const float *inputs, float *outputs);

/* outputs += one row of the weights */
void lapwing_add_row(const lapwing_layer *layer, int row, float *outputs);

void lapwing_activate(lapwing_activation activation, float *values, int count);

/* A value as a network sees it. A missing value, or one that never varied in training, reads as zero. */
float lapwing_scale(float value, float origin, float spread);

float lapwing_tanh(float x);
float lapwing_sigmoid(float x);

#ifdef __cplusplus
}
#endif

#endif
