/* The features that a classifier reads from the evidence, and the forward pass of a broad learning system. */
#include "lapwing_stages.h"

#define FEATURES_EACH 7
#define FEATURES (LAPWING_QUANTITIES * FEATURES_EACH)
/* Support, in natural-log units, beyond which a feature starts to saturate. */
#define SUPPORT_SCALE 4.0f

/* Each is within about 1 of zero. Those that decide a class are in deviations, so they suit any speed or noise. */
static void describe(const lapwing_estimate *evidence, int quantity, float *features) {
    const float gain = evidence[quantity].gain, sigma = evidence[quantity].sigma, support = evidence[quantity].support;
    const float rival = larger(evidence[(quantity + 1) % LAPWING_QUANTITIES].support,
                               evidence[(quantity + 2) % LAPWING_QUANTITIES].support);
    features[0] = lapwing_tanh(support / SUPPORT_SCALE);
    features[1] = lapwing_tanh((support - rival) / SUPPORT_SCALE);
    features[2] = lapwing_tanh(gain / (3.0f * sigma));
    features[3] = lapwing_tanh((fabsf(gain) - BAND_WIDTH) / sigma);
    features[4] = lapwing_tanh((fabsf(gain) - 2.0f * BAND_WIDTH) / sigma);
    features[5] = lapwing_tanh(gain / LARGEST_GAIN);
    features[6] = 0.25f * lapwing_ln(sigma / (0.1f * BAND_WIDTH));
}

static void run_layer(lapwing_weights layer, const float *inputs, int rows, float *outputs, int width) {
    lapwing_dense(&layer, inputs, rows, outputs, width);
}

void lapwing_classify(const lapwing_broad *broad, const lapwing_estimate *evidence, float *outputs, int count,
                      float *scratch) {
    float inputs[FEATURES], *whitened = scratch, *nodes = scratch + FEATURES,
                            *enhancement = nodes + broad->feature_nodes;
    for (int quantity = 0; quantity < LAPWING_QUANTITIES; quantity++) {
        describe(evidence, quantity, inputs + quantity * FEATURES_EACH);
    }
    run_layer(broad->whitening, inputs, FEATURES, whitened, FEATURES);
    run_layer(broad->features, whitened, FEATURES, nodes, broad->feature_nodes);
    lapwing_activate(LAPWING_ACTIVATION_TANH, nodes, broad->feature_nodes);
    run_layer(broad->enhancement, nodes, broad->feature_nodes, enhancement, broad->enhancement_nodes);
    lapwing_activate(LAPWING_ACTIVATION_TANH, enhancement, broad->enhancement_nodes);
    run_layer(broad->output, nodes, broad->feature_nodes + broad->enhancement_nodes, outputs, count);
}
