/* Watches the raw samples of one channel for added noise and for a frozen value. */
#include "lapwing_stages.h"

/* Turns the mean absolute second difference of white noise into its standard deviation. */
#define SIGMA_PER_BEND 0.5117f
/* Fast samples are summed over this long first, which takes out much of the rotors' vibration. */
#define BLOCK_S 0.02f
/* Roughness is averaged over this long, and over no fewer samples than this. */
#define ROUGHNESS_S 1.5f
#define ROUGHNESS_SAMPLES 10.0f
/* A hold is beyond chance once it has lasted this long, and is this unlikely (as a logarithm). */
#define FROZEN_S 1.0f
#define FROZEN_SURPRISE 30.0f
/* A hold must also outlast every earlier one by this factor. */
#define FROZEN_MARGIN 2.5f
/* How far each sample moves the share of repeats. */
#define SHARE_PER_SAMPLE 0.04f

void lapwing_pulse_init(lapwing_pulse *pulse) {
    memset(pulse, 0, sizeof *pulse);
    pulse->repeat_share = 0.7f;
    lapwing_pulses_interrupt(pulse, 1);
}

/* Forgets the last samples, which are too old to compare with. */
void lapwing_pulses_interrupt(lapwing_pulse *pulses, int count) {
    for (int i = 0; i < count; i++) {
        pulses[i].last = pulses[i].last_level = pulses[i].last_change = NAN;
    }
}

static void count_repeats(lapwing_pulse *pulse, float value, float period_s) {
    const float change = value - pulse->last, repeats = pulse->repeats;
    pulse->last = value;
    if (change == 0.0f) {
        pulse->repeats = repeats + 1.0f;
    } else if (is_known(change)) {
        const float faded = pulse->longest * (1.0f - 0.05f * period_s);
        if (repeats > 0.0f) {
            const float share = repeats / (repeats + 1.0f);
            pulse->repeat_share += (share - pulse->repeat_share) * smaller(SHARE_PER_SAMPLE * (repeats + 1.0f), 1.0f);
            pulse->longest = larger(repeats, faded);
            pulse->repeats = 0.0f;
            return;
        }
        if (pulse->repeat_share > FADED) {
            pulse->repeat_share -= pulse->repeat_share * SHARE_PER_SAMPLE;
        }
        pulse->longest = faded > FADED ? faded : 0.0f;
    }
}

static void end_block(lapwing_pulse *pulse, int channel, float period_s, float fault_size) {
    const float sum = pulse->block_sum, count = pulse->block_count;
    /* Dividing by the root leaves white noise at its own size. */
    const float level = sum / lapwing_sqrt(count);
    const float change = difference(channel, level, pulse->last_level);
    const float bend = fabsf(change - pulse->last_change) * SIGMA_PER_BEND;
    pulse->block_sum = pulse->block_count = 0.0f;
    pulse->last_level = level;
    pulse->last_change = change;
    if (is_known(bend)) {
        /* A step bends only two samples, and clipping keeps them from passing for noise. */
        const float clipped = smaller(bend, 2.5f * fault_size + 2.0f * pulse->roughness);
        const float share = smaller(count * period_s / ROUGHNESS_S, 1.0f / ROUGHNESS_SAMPLES);
        pulse->roughness += (clipped - pulse->roughness) * share;
    }
}

void lapwing_pulses_push(lapwing_pulse *pulses, int source, const float *values, const lapwing_timing *timing) {
    const int sensor = sensor_of(source), first = lapwing_first_lane[sensor], axes = axes_of(source);
    const float period_s = timing->period_s[source], block_s = sensor == LAPWING_ATTITUDE ? 0.0f : BLOCK_S;
    for (int axis = 0; axis < axes; axis++) {
        lapwing_pulse *pulse = &pulses[axis];
        if (is_nan(values[axis])) {
            continue;
        }
        count_repeats(pulse, values[axis], period_s);
        pulse->block_sum += values[axis];
        pulse->block_count += 1.0f;
        if ((pulse->block_count + 0.5f) * period_s >= block_s) {
            end_block(pulse, first + axis, period_s, lapwing_fault_size(timing, first + axis));
        }
    }
}

/* At 1 or more, chance cannot explain the current hold. */
float lapwing_pulse_frozen(const lapwing_pulse *pulse, float period_s) {
    if (pulse->repeats == 0.0f) {
        return 0.0f;
    }
    const float surprise = -pulse->repeats * lapwing_ln(clamped(pulse->repeat_share, 0.03f, 1.0f));
    const float outlasts = pulse->repeats / (FROZEN_MARGIN * pulse->longest + 1.0f);
    return smaller(smaller(pulse->repeats * period_s / FROZEN_S, surprise / FROZEN_SURPRISE), outlasts);
}
