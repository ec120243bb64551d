/* One step of a recurrent network: embedding, stacked LSTM or GRU layers, and a dense head. */
#include "lapwing_stages.h"

/* Lower chances change nothing. */
#define LOWEST_SCORE (-30.0f)

/* `gates` hold the input's part. */
static void step_lstm(const lapwing_weights *recurrent, float *gates, float *hidden, int units) {
    const float *input = gates, *forget = input + units, *output = forget + units, *candidate = output + units;
    float *cells = hidden + units;
    lapwing_add_weighted(recurrent, hidden, units, gates, 4 * units);
    lapwing_activate(LAPWING_ACTIVATION_SIGMOID, gates, 3 * units);
    lapwing_activate(LAPWING_ACTIVATION_TANH, gates + 3 * units, units);
    for (int unit = 0; unit < units; unit++) {
        cells[unit] = forget[unit] * cells[unit] + input[unit] * candidate[unit];
        hidden[unit] = output[unit] * lapwing_tanh(cells[unit]);
    }
}

/* The same, with as much room again after `gates`. */
static void step_gru(const lapwing_weights *recurrent, float *gates, float *hidden, int units) {
    float *recalled = gates + 3 * units;
    fill(recalled, 3 * units, 0.0f);
    lapwing_add_weighted(recurrent, hidden, units, recalled, 3 * units);
    for (int unit = 0; unit < units; unit++) {
        const float reset = lapwing_sigmoid(gates[unit] + recalled[unit]);
        const float update = lapwing_sigmoid(gates[units + unit] + recalled[units + unit]);
        const float candidate = lapwing_tanh(gates[2 * units + unit] + reset * recalled[2 * units + unit]);
        hidden[unit] = candidate + update * (hidden[unit] - candidate);
    }
}

void lapwing_sequence_step(const lapwing_link_model *model, const float *features, const int *words, float *state,
                           float *outputs) {
    const lapwing_shape *shape = &model->shape;
    const bool is_lstm = shape->cell == LAPWING_CELL_LSTM;
    const int units = shape->units, gate_width = (is_lstm ? 4 : 3) * units;
    const float once = 1.0f;
    float below[LAPWING_MAX_UNITS + LAPWING_MAX_INPUTS], gates[6 * LAPWING_MAX_UNITS];

    copy(below, features, shape->features);
    fill(below + shape->features, shape->embedding, 0.0f);
    for (int i = 0; i < WORDS; i++) {
        lapwing_weights row = model->parameters;
        lapwing_skip_rows(&row, words[i], shape->embedding);
        lapwing_add_weighted(&row, &once, 1, below + shape->features, shape->embedding);
    }
    lapwing_weights parameters = model->parameters;
    lapwing_skip_rows(&parameters, shape->vocabulary, shape->embedding);
    for (int layer = 0; layer < shape->layers; layer++) {
        float *hidden = state + 2 * units * layer;
        lapwing_dense(&parameters, below, layer == 0 ? shape->features + shape->embedding : units, gates, gate_width);
        if (is_lstm) {
            step_lstm(&parameters, gates, hidden, units);
        } else {
            step_gru(&parameters, gates, hidden, units);
        }
        lapwing_skip_rows(&parameters, units, gate_width);
        copy(below, hidden, units);
    }
    copy(below + units, features, shape->features);
    lapwing_dense(&parameters, below, units + shape->features, outputs, shape->outputs);
}

/* Turns scores into chances that sum to 1. */
void lapwing_softmax(float *scores, int count) {
    float top = -FLT_MAX, sum = 0.0f;
    for (int i = 0; i < count; i++) {
        top = scores[i] > top ? scores[i] : top;
    }
    for (int i = 0; i < count; i++) {
        scores[i] = lapwing_exp(larger(scores[i] - top, LOWEST_SCORE));
        sum += scores[i];
    }
    const float share = 1.0f / sum;
    for (int i = 0; i < count; i++) {
        scores[i] *= share;
    }
}
