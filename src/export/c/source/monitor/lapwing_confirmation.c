/* Confirms an alarm once its evidence has lasted.
 *
 * A gust or a burst of vibration raises an alarm too, and that alarm may stand for a minute, since clearing takes close
 * agreement. So its age says little. What tells a fault is that the sensor goes on being wrong. */
#include "lapwing_stages.h"

/* How long each kind of evidence must last. Vibration comes and goes with the throttle, so noise takes longest. */
#define SILENCE_LASTS_S 1.5f
#define HOLD_LASTS_S 1.0f
#define GAP_LASTS_S 4.0f
#define GROSS_GAP_LASTS_S 1.0f
#define NOISE_LASTS_S 5.0f
/* Without evidence, all progress is lost in this long. */
#define FORGETTING_S 2.0f

/* The gap between a channel and its stand-in is in fault sizes. These make it evidence, and gross. */
#define LEAST_GAP 0.75f
#define GROSS_GAP 3.0f
/* Gaps are averaged over this long, and clipped first so that a spike is soon forgotten. */
#define GAP_MEMORY_S 1.0f
#define LARGEST_GAP 6.0f
/* A healthy filter turns its heading by several degrees. Unless that came as a jump, it gets this much more room. */
#define HEADING_ALLOWANCE 5.0f

/* What is wrong with a sensor during one tick, and how long that must go on. */
typedef struct {
    bool is_shown;
    int channel;
    lapwing_symptom symptom;
    float lasts_s;
} fault_sign;

static fault_sign shows(int channel, lapwing_symptom symptom, float lasts_s) {
    const fault_sign sign = {true, channel, symptom, lasts_s};
    return sign;
}

/* Every channel is followed, since a sensor has one alarm at a time and a false one must not hide a fault. */
static fault_sign follow_gaps(float *gaps, const lapwing_tick *tick, const lapwing_alarm *alarm,
                              const lapwing_stand_in *stand_in) {
    const bool has_jumped = alarm->symptom == LAPWING_JUMPS;
    const int accused = (int)alarm->channel;
    float widest = 0.0f;
    int furthest = accused;
    bool is_as_accused = false;
    for (int channel = lapwing_first_lane[alarm->source]; channel < lapwing_first_lane[alarm->source + 1]; channel++) {
        const float allowance = channel == LAPWING_YAW && !has_jumped ? HEADING_ALLOWANCE : 1.0f;
        const float gap =
            difference(channel, tick->frame.lanes[channel], lapwing_stand_in_estimate(stand_in, channel)) /
            (allowance * lapwing_fault_size(&tick->params->timing, channel));
        if (is_known(gap)) {
            gaps[channel] += (clamped(gap, -LARGEST_GAP, LARGEST_GAP) - gaps[channel]) * (TICK_S / GAP_MEMORY_S);
            const float lately = fabsf(gaps[channel]);
            is_as_accused = is_as_accused || (channel == accused && lately >= LEAST_GAP);
            if (lately > widest) {
                widest = lately;
                furthest = channel;
            }
        }
    }
    /* One error can show in two gaps, as with position and velocity. The relations have told which it is. */
    fault_sign sign = shows(is_as_accused ? accused : furthest, has_jumped ? LAPWING_JUMPS : LAPWING_DISAGREES,
                            widest >= GROSS_GAP ? GROSS_GAP_LASTS_S : GAP_LASTS_S);
    sign.is_shown = widest >= LEAST_GAP;
    return sign;
}

/* The surest sign that a sensor shows, given that of its gaps. */
static fault_sign sign_of(const lapwing_tick *tick, int sensor, fault_sign gap) {
    const lapwing_vital *vital = &tick->frame.vitals[sensor];
    const int first = lapwing_first_lane[sensor];
    if (vital->silent_s > SILENT_S) {
        return shows(first, LAPWING_SILENT, SILENCE_LASTS_S);
    }
    if (vital->frozen >= 1.0f) {
        return shows(first + vital->frozen_axis, LAPWING_FROZEN, HOLD_LASTS_S);
    }
    const lapwing_noise noise = lapwing_noisiest(tick, sensor);
    if (noise.ratio >= 1.0f) {
        /* Noise makes gaps of its own, so they only hasten it. */
        return shows(first + noise.axis, LAPWING_NOISY, gap.is_shown ? gap.lasts_s : NOISE_LASTS_S);
    }
    return gap;
}

void lapwing_confirmations_step(lapwing_confirmations *confirmations, const lapwing_tick *tick,
                                const lapwing_judge *judge, const lapwing_stand_in *stand_in,
                                const lapwing_footing *footing) {
    confirmations->confirmed &= judge->distrusted;
    for (int sensor = 0; sensor < LAPWING_SENSORS; sensor++) {
        float *progress = &confirmations->progress[sensor];
        if (trusts(judge->distrusted, sensor)) {
            *progress = 0.0f;
            fill(confirmations->gaps + lapwing_first_lane[sensor], axes_of(sensor), 0.0f);
            continue;
        }
        if (confirmations->confirmed & MEMBER(sensor)) {
            continue;
        }
        fault_sign gap = follow_gaps(confirmations->gaps, tick, &judge->alarms[sensor], stand_in);
        gap.is_shown = gap.is_shown && is_judged(&tick->frame) && lapwing_footing_is_firm(footing, sensor);
        const fault_sign sign = sign_of(tick, sensor, gap);
        *progress = sign.is_shown ? *progress + TICK_S / sign.lasts_s : larger(*progress - TICK_S / FORGETTING_S, 0.0f);
        if (*progress >= 1.0f) {
            const lapwing_alarm alarm = {(lapwing_source)sensor, (lapwing_channel)sign.channel, sign.symptom,
                                         tick->frame.closed_us, judge->alarms[sensor].alternative};
            confirmations->alarms[sensor] = alarm;
            confirmations->confirmed |= (uint16_t)MEMBER(sensor);
        }
    }
}
