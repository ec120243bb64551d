/* Changes as tokens, and a softmax over those tokens as a distribution. */
#include "lapwing_stages.h"

/* After every channel's tokens come the markers, which say how a period began. */
enum { BEGIN = CHANNELS * TOKENS, RECEIVED, LOST_MARKERS, SILENT_MARKERS = LOST_MARKERS + LONGEST_GAP };

/* A change beyond the dictionary gets its outermost token. */
static int token_of(const float *edges, float change) {
    int token = 0;
    while (token + 1 < TOKENS && edges[token + 1] <= change) {
        token++;
    }
    return token;
}

void lapwing_words(const lapwing_link_model *model, const lapwing_history *history, int *words) {
    const int missed = (int)(history->missed < LONGEST_GAP ? history->missed : LONGEST_GAP);
    for (int i = 0; i < CHANNELS; i++) {
        words[i] = i * TOKENS + token_of(model->dictionary[i], history->last_change.at[i]);
    }
    if (missed == 0) {
        words[CHANNELS] = history->seen <= 1 ? BEGIN : RECEIVED;
    } else {
        words[CHANNELS] = (history->silent ? SILENT_MARKERS : LOST_MARKERS) + missed - 1;
    }
}

static float middle_of(lapwing_distribution of, int token) { return 0.5f * (of.edges[token] + of.edges[token + 1]); }

static float density_within(lapwing_distribution of, int token) {
    return of.chances[token] / (of.edges[token + 1] - of.edges[token]);
}

float lapwing_mean(lapwing_distribution of) {
    float sum = 0.0f;
    for (int token = 0; token < TOKENS; token++) {
        sum += of.chances[token] * middle_of(of, token);
    }
    return sum;
}

float lapwing_likeliest(lapwing_distribution of) {
    int best = 0;
    for (int token = 1; token < TOKENS; token++) {
        best = of.chances[token] > of.chances[best] ? token : best;
    }
    return middle_of(of, best);
}

float lapwing_quantile(lapwing_distribution of, float share) {
    for (int token = 0; token < TOKENS; token++) {
        if (share < of.chances[token]) {
            return of.edges[token] + share / density_within(of, token);
        }
        share -= of.chances[token];
    }
    return of.edges[TOKENS];
}

float lapwing_density(lapwing_distribution of, float change) {
    return change >= of.edges[0] && change <= of.edges[TOKENS] ? density_within(of, token_of(of.edges, change)) : 0.0f;
}
