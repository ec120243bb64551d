/* What a neighbour's ranges say of a vehicle's position.
 *
 * A range that does not fit two tracks could be either vehicle's fault. So a witness answers twice, as if its own
 * position were sound and as if it were not, and the vehicle keeps the answers that agree with each other and with it.
 */
#include "lapwing_stages.h"

#define FEWEST_RANGES (LAPWING_WINDOW / 3)
#define NEWTON_STEPS 2
/* How likely a witness's position is to be faulty, when its own check is quiet and when it is not. */
#define QUIET_DOUBT 0.05f
#define ALARMED_DOUBT 0.5f
#define ALARM_SIGMAS 2.5f
/* How likely a testimony is to be nonsense, and the deviation of such a one. */
#define NONSENSE 0.002f
#define NONSENSE_SIGMA LARGEST_GAIN
/* Sound, faulty or nonsense, for each of three neighbours. */
#define ANSWERS 3
#define COMBINATIONS (ANSWERS * ANSWERS * ANSWERS)

bool lapwing_has_enough(const float *ranges) {
    int count = 0;
    for (int k = 0; k < LAPWING_WINDOW; k++) {
        count += ranges[k] > 0.0f;
    }
    return count >= FEWEST_RANGES;
}

/* With the subject's positions shrunk by a share u, a range is missed by a - b u + c u^2, to first order in the miss.
 */
typedef struct {
    float a, b, c, witness_slope;
} range_term;

typedef struct {
    float gain;
    /* The sum of the squared metres by which a unit of gain moves each range. */
    float information;
    /* How far the gain moves for each unit of error in the witness's. */
    float leverage;
} range_fit;

static float dot(const float *a, const float *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static range_term term_of(const float *here, const float *witness, float undo, float range) {
    const float there[3] = {witness[0] * undo, witness[1] * undo, witness[2] * undo};
    const float apart[3] = {here[0] - there[0], here[1] - there[1], here[2] - there[2]};
    const float per_range = 1.0f / range;
    const range_term term = {0.5f * (dot(apart, apart) - square(range)) * per_range, dot(apart, here) * per_range,
                             0.5f * dot(here, here) * per_range, dot(apart, there) * per_range};
    return term;
}

static float miss_at(const range_term *term, float shrink) { return term->a - (term->b - term->c * shrink) * shrink; }

static float misfit_at(const range_term *terms, int count, float shrink) {
    float sum = 0.0f;
    for (int k = 0; k < count; k++) {
        sum += square(miss_at(&terms[k], shrink));
    }
    return sum;
}

/* The subject's gain that best fits the ranges, given the witness's. */
static range_fit fit_ranges(const lapwing_track *subject, const lapwing_track *witness, float witness_gain,
                            const float *ranges) {
    const float undo = 1.0f / larger(1.0f + witness_gain, 0.1f);
    range_term terms[LAPWING_WINDOW];
    int count = 0;
    for (int k = 0; k < LAPWING_WINDOW; k++) {
        if (ranges[k] > 0.0f) {
            terms[count++] = term_of(subject->positions[k], witness->positions[k], undo, ranges[k]);
        }
    }
    /* Two gains can fit a range, so start from the better of no fault and the subject's own estimate. */
    const float own = 1.0f - 1.0f / larger(1.0f + subject->gain, 0.1f);
    float shrink = misfit_at(terms, count, own) < misfit_at(terms, count, 0.0f) ? own : 0.0f;
    float information = 1.0f, shared = 0.0f;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        float pull = 0.0f;
        information = 1.0f;
        shared = 0.0f;
        for (int k = 0; k < count; k++) {
            const float slope = terms[k].b - 2.0f * terms[k].c * shrink;
            pull += slope * miss_at(&terms[k], shrink);
            information += square(slope);
            shared += slope * terms[k].witness_slope;
        }
        shrink = clamped(shrink + pull / information, -1.0f, 0.5f);
    }
    const range_fit fit = {1.0f / (1.0f - shrink) - 1.0f, information, shared / information};
    return fit;
}

lapwing_testimony lapwing_testify(const lapwing_track *subject, const lapwing_track *witness, const float *ranges,
                                  const lapwing_noise_levels *noise) {
    const float variance = square(noise->range) + 2.0f * square(noise->position);
    const range_fit sound = fit_ranges(subject, witness, 0.0f, ranges);
    const range_fit faulty = fit_ranges(subject, witness, witness->gain, ranges);
    lapwing_testimony testimony;
    testimony.sound_gain = sound.gain;
    testimony.sound_sigma = lapwing_sqrt(variance / sound.information);
    testimony.faulty_gain = faulty.gain;
    testimony.faulty_sigma = lapwing_sqrt(variance / faulty.information + square(faulty.leverage * witness->sigma));
    testimony.doubt = fabsf(witness->gain) > ALARM_SIGMAS * witness->sigma ? ALARMED_DOUBT : QUIET_DOUBT;
    return testimony;
}

/* One Gaussian of a mixture over the gain. */
typedef struct {
    float log_weight, gain, variance;
} belief;

static belief belief_of(float weight, float gain, float sigma) {
    const belief made = {lapwing_ln(weight), gain, square(sigma)};
    return made;
}

static belief product_of(belief a, belief b) {
    const float gap = b.gain - a.gain, spread = a.variance + b.variance, share = a.variance / spread;
    const float surprise = 0.5f * (square(gap) / spread + lapwing_ln(FULL_TURN * spread));
    const belief product = {a.log_weight + b.log_weight - surprise, a.gain + share * gap, share * b.variance};
    return product;
}

/* One Gaussian with the weight, mean and variance of a mixture. */
static belief merge(const belief *beliefs, int count) {
    belief top = beliefs[0];
    for (int i = 1; i < count; i++) {
        top = beliefs[i].log_weight > top.log_weight ? beliefs[i] : top;
    }
    float total = 0.0f, shift = 0.0f, spread = 0.0f;
    for (int i = 0; i < count; i++) {
        const float weight = lapwing_exp(larger(beliefs[i].log_weight - top.log_weight, -40.0f));
        const float gap = beliefs[i].gain - top.gain;
        total += weight;
        shift += weight * gap;
        spread += weight * (beliefs[i].variance + square(gap));
    }
    const float variance = larger(spread / total - square(shift / total), 0.5f * top.variance);
    const belief merged = {top.log_weight + lapwing_ln(total), top.gain + shift / total, variance};
    return merged;
}

lapwing_estimate lapwing_weigh(lapwing_estimate own, const lapwing_inquiry *inquiry) {
    const belief no_fault = {0.0f, 0.0f, 0.0f};
    belief beliefs[COMBINATIONS];
    int count = 1;
    float if_healthy = 0.0f;
    beliefs[0] = belief_of(1.0f, own.gain, own.sigma);
    for (int slot = 0; slot < LAPWING_SQUAD && count < COMBINATIONS; slot++) {
        if (!(inquiry->heard & 1u << slot)) {
            continue;
        }
        const lapwing_testimony *said = &inquiry->testimonies[slot];
        belief answers[ANSWERS] = {belief_of(1.0f - said->doubt, said->sound_gain, said->sound_sigma),
                                   belief_of(said->doubt, said->faulty_gain, said->faulty_sigma),
                                   belief_of(NONSENSE, 0.0f, NONSENSE_SIGMA)};
        for (int i = count * ANSWERS - 1; i >= 0; i--) {
            beliefs[i] = product_of(beliefs[i % count], answers[i / count]);
        }
        count *= ANSWERS;
        for (int i = 0; i < ANSWERS; i++) {
            answers[i] = product_of(no_fault, answers[i]);
        }
        if_healthy += merge(answers, ANSWERS).log_weight;
    }
    const belief merged = merge(beliefs, count);
    const lapwing_estimate joint = {merged.gain, lapwing_sqrt(merged.variance),
                                    own.support + merged.log_weight - if_healthy};
    return joint;
}
