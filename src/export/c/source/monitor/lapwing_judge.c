/* Raises and clears alarms. */
#include "lapwing_stages.h"

/* Below this ratio in every relation, nobody is worth suspecting. */
#define QUIET_RATIO 0.45f
/* Evidence must last this long, so that the slower witnesses have their say. */
#define WAIT_S 0.45f
/* A gyro waits longer, until a step of the attitude has had time to show as one. */
#define WAIT_GYRO_S 0.75f
/* How far one suspect's score must lead, and how long a tie is waited out. */
#define LEAD 0.3f
#define TIE_S 6.0f
/* Scores are averaged over this long. */
#define SCORE_MEMORY_S 0.5f
/* A spare's word alone does not convict the sensor in use: other relations must explain this much. */
#define WITHOUT_SPARE 0.15f
/* A suspect whose samples look wrong has its score multiplied by this. */
#define SICK_CREDIT 1.6f
/* A frozen channel is convicted on this much evidence that it should have moved. */
#define FROZEN_STRENGTH 0.35f
/* A channel whose usual noise is under this share of the fault size may hold still by itself. */
#define LEAST_RESTLESS 0.002f
/* Nothing flies on a spare, so its faults can wait for more. */
#define SPARE_STRENGTH 1.6f
/* A channel that agrees with its stand-in for this long is trusted again. */
#define RECOVERY_S 8.0f

/* The sensors in body axes. In flight their readings never rest. */
#define IN_BODY_AXES (MEMBER(LAPWING_GYRO) | MEMBER(LAPWING_ACCEL) | MEMBER(LAPWING_MAG))
/* The sensors that the autopilot's filter fuses, so that their faults can bend its attitude. */
#define FUSED (IN_BODY_AXES | MEMBER(LAPWING_GNSS))

/* The best case against one source. */
typedef struct {
    /* The suspect with the best score. */
    int suspect;
    float score;
    lapwing_fit fit;
    lapwing_noise noise;
} source_charge;

static int channel_at(int source, int axis) { return lapwing_first_lane[sensor_of(source)] + axis; }

/* The channel, of three from `first` on, that an error in earth axes lies along. */
static int channel_along(int first, vec3 error, rotation attitude) {
    const int sensor = lapwing_sensor_of_channel(first);
    if (axes_of(sensor) == 1) {
        return first;
    }
    if (IN_BODY_AXES & MEMBER(sensor)) {
        error = lapwing_undo(attitude, error);
    } else if (sensor == LAPWING_ATTITUDE && rotation_is_known(attitude)) {
        error = lapwing_undo(lapwing_heading(attitude), error);
    }
    int largest = 0;
    for (int axis = 1; axis < 3; axis++) {
        largest = fabsf(error.at[axis]) > fabsf(error.at[largest]) ? axis : largest;
    }
    return first + largest;
}

static void convict(lapwing_judge *judge, const lapwing_tick *tick, int source, int channel, lapwing_symptom symptom,
                    int alternative) {
    /* A filter that loses GNSS resets itself, so then even a jump is a knock-on effect. */
    const bool is_knock_on = (symptom == LAPWING_DISAGREES && (judge->distrusted & FUSED)) ||
                             (symptom == LAPWING_JUMPS && !trusts(judge->distrusted, LAPWING_GNSS));
    const bool is_in_doubt = judge->attitude_bent && (IN_BODY_AXES & MEMBER(source)) && symptom == LAPWING_DISAGREES;
    if (source == LAPWING_ATTITUDE && is_knock_on) {
        judge->attitude_bent = true;
    } else if (!is_in_doubt && trusts(judge->distrusted, source)) {
        const lapwing_alarm alarm = {(lapwing_source)source, (lapwing_channel)channel, symptom, tick->frame.closed_us,
                                     (lapwing_source)alternative};
        judge->alarms[source] = alarm;
        judge->distrusted |= (uint16_t)MEMBER(source);
    }
}

/* The faults that show in a source's own samples. */
static void check_samples(lapwing_judge *judge, const lapwing_tick *tick, int source, lapwing_noise noise) {
    const lapwing_timing *timing = &tick->params->timing;
    const lapwing_vital *vital = &tick->frame.vitals[source];
    const bool is_there = lapwing_has(timing, source);
    if (is_there && vital->silent_s > SILENT_S + 1.5f * timing->period_s[source]) {
        convict(judge, tick, source, channel_at(source, 0), LAPWING_SILENT, LAPWING_NO_SOURCE);
    }
    /* The other sensors can rest, and need a relation to say that they should have moved. */
    if (is_there && (IN_BODY_AXES & MEMBER(sensor_of(source))) && vital->frozen >= 1.0f) {
        const int channel = channel_at(source, vital->frozen_axis);
        const float usual = tick->params->limits.usual_roughness[is_spare(source)][channel];
        if (usual > LEAST_RESTLESS * lapwing_fault_size(timing, channel)) {
            convict(judge, tick, source, channel, LAPWING_FROZEN, LAPWING_NO_SOURCE);
        }
    }
    float *noisy_s = &judge->noisy_s[source];
    *noisy_s = clamped(*noisy_s + (noise.ratio >= 1.0f ? TICK_S : -TICK_S), 0.0f, 2.0f);
    if (*noisy_s >= 1.0f) {
        convict(judge, tick, source, channel_at(source, noise.axis), LAPWING_NOISY, LAPWING_NO_SOURCE);
    }
}

/* A relation's largest ratio to its threshold, in any view. */
static float loudness(const lapwing_scene *scenes, int relation) {
    float most = 0.0f;
    for (int view = 0; view < LAPWING_VIEWS; view++) {
        most = larger(most, vec_dot(scenes[view].ratios[relation], scenes[view].ratios[relation]));
    }
    return lapwing_sqrt(most);
}

static void bring_charges(lapwing_judge *judge, const lapwing_tick *tick, const lapwing_scene *scenes,
                          source_charge *charges) {
    const lapwing_timing *timing = &tick->params->timing;
    bool is_loud = false;
    unsigned witnessed = 0;
    for (int relation = 0; relation < LAPWING_RELATIONS; relation++) {
        is_loud = is_loud || loudness(scenes, relation) > QUIET_RATIO;
        witnessed |= scenes[0].speaking & MEMBER(relation) ? lapwing_relation_sources[relation] : 0u;
    }
    for (int index = 0; index < LAPWING_SUSPECTS; index++) {
        const int source = lapwing_suspects[index].source;
        const bool is_there =
            (witnessed & MEMBER(source)) && lapwing_has(timing, sensor_of(source)) && timing->period_s[source] > 0.0f;
        lapwing_fit fit = {vec_zero(), 0.0f, 0.0f, 0.0f};
        const float fresh = is_loud && is_there ? lapwing_suspect_score(&lapwing_suspects[index], scenes, &fit) : 0.0f;
        judge->scores[index] += (fresh - judge->scores[index]) * (TICK_S / SCORE_MEMORY_S);

        source_charge *charge = &charges[source];
        const bool is_sick = tick->frame.vitals[source].frozen > 0.5f || charge->noise.ratio > 0.6f;
        const float score = judge->scores[index] * (is_sick ? SICK_CREDIT : 1.0f);
        /* Of a source's suspects that explain the residuals about as well, the one with the most to show speaks. */
        if (score > 1.4f * charge->score || (score > 0.7f * charge->score && fit.strength > charge->fit.strength)) {
            charge->fit = fit;
        }
        if (score > charge->score) {
            charge->suspect = index;
            charge->score = score;
        }
    }
}

/* The best-scoring other source in the relation that speaks loudest against `source`, or LAPWING_NO_SOURCE. */
static int rival_of(int source, const lapwing_scene *scenes, const source_charge *charges) {
    unsigned others = 0;
    float loudest = 0.0f;
    for (int relation = 0; relation < LAPWING_RELATIONS; relation++) {
        if ((lapwing_relation_sources[relation] & MEMBER(source)) && loudness(scenes, relation) >= loudest) {
            loudest = loudness(scenes, relation);
            others = lapwing_relation_sources[relation] & ~MEMBER(source);
        }
    }
    int rival = LAPWING_NO_SOURCE;
    for (int other = 0; other < LAPWING_SOURCES; other++) {
        if ((others & MEMBER(other)) && (rival == LAPWING_NO_SOURCE || charges[other].score >= charges[rival].score)) {
            rival = other;
        }
    }
    return rival;
}

/* Raises a source's alarm if the relations convict it. */
static void weigh(lapwing_judge *judge, const lapwing_tick *tick, const lapwing_scene *scenes, int source,
                  const source_charge *charges) {
    const source_charge *charge = &charges[source];
    const lapwing_vital *vital = &tick->frame.vitals[source];
    const int first = lapwing_suspects[charge->suspect].first;
    const int accused = channel_along(first, charge->fit.error, tick->motion.attitude);
    /* A hold is no fault unless the error lies along it. Position and velocity witness each other. */
    const bool is_frozen = vital->frozen >= 1.0f && vital->frozen_axis % 3 == accused - first;
    const float needed = is_frozen ? FROZEN_STRENGTH : is_spare(source) ? SPARE_STRENGTH : 1.0f;
    const bool is_suspected =
        charge->fit.strength >= needed && (is_spare(source) || charge->fit.explained_alone >= WITHOUT_SPARE);
    const float suspected_s = larger(judge->suspected_s[source] + (is_suspected ? TICK_S : -0.25f * TICK_S), 0.0f);
    judge->suspected_s[source] = suspected_s;
    if (!is_suspected || suspected_s < (sensor_of(source) == LAPWING_GYRO ? WAIT_GYRO_S : WAIT_S)) {
        return;
    }

    const int rival = rival_of(source, scenes, charges);
    const float lead = charge->score - (rival == LAPWING_NO_SOURCE ? 0.0f : charges[rival].score);
    const bool is_clear = lead >= LEAD * needed;
    const bool can_tie = rival != LAPWING_NO_SOURCE && !is_spare(source) && !is_spare(rival) && judge->distrusted == 0;
    if (!is_clear && !(can_tie && lead >= 0.0f && suspected_s >= TIE_S)) {
        return;
    }
    const int alternative = is_clear ? (int)LAPWING_NO_SOURCE : rival;
    if (is_frozen) {
        convict(judge, tick, source, channel_at(source, vital->frozen_axis), LAPWING_FROZEN, alternative);
    } else if (charge->noise.ratio >= 1.0f) {
        convict(judge, tick, source, channel_at(source, charge->noise.axis), LAPWING_NOISY, alternative);
    } else {
        convict(judge, tick, source, accused, LAPWING_DISAGREES, alternative);
    }
}

void lapwing_judge_step(lapwing_judge *judge, const lapwing_tick *tick, const lapwing_scene *scenes, vec3 jump) {
    const uint16_t before = judge->distrusted;
    source_charge charges[LAPWING_SOURCES];
    memset(charges, 0, sizeof charges);
    for (int source = 0; source < LAPWING_SOURCES; source++) {
        charges[source].noise = lapwing_noisiest(tick, source);
        check_samples(judge, tick, source, charges[source].noise);
    }
    if (!is_nan(jump.at[0])) {
        const int channel = channel_along(LAPWING_ROLL, jump, tick->motion.attitude);
        convict(judge, tick, LAPWING_ATTITUDE, channel, LAPWING_JUMPS, LAPWING_NO_SOURCE);
    }
    if (before != judge->last_distrusted) {
        /* Other relations speak now, so the old cases are void. */
        judge->last_distrusted = before;
        fill(judge->scores, LAPWING_SUSPECTS, 0.0f);
        fill(judge->suspected_s, LAPWING_SOURCES, 0.0f);
        judge->attitude_bent = judge->attitude_bent && (before & FUSED);
    }
    if (judge->distrusted != before) {
        return;
    }
    bring_charges(judge, tick, scenes, charges);
    /* A convicted source's relations are about to be set aside, and with them the case against the others. */
    for (int source = 0; source < LAPWING_SOURCES && judge->distrusted == before; source++) {
        weigh(judge, tick, scenes, source, charges);
    }
}

/* Clears a source's alarm once it has looked right for long enough. */
void lapwing_judge_review(lapwing_judge *judge, const lapwing_tick *tick, int source, bool agrees) {
    const lapwing_symptom symptom = judge->alarms[source].symptom;
    const lapwing_vital *vital = &tick->frame.vitals[source];
    bool looks_right;
    if (symptom == LAPWING_SILENT) {
        looks_right = vital->silent_s < SILENT_S;
    } else if (symptom == LAPWING_NOISY) {
        looks_right = lapwing_noisiest(tick, source).ratio < 0.5f;
    } else {
        looks_right = vital->frozen < 0.5f && (agrees || symptom == LAPWING_FROZEN);
    }
    judge->recovered_s[source] = looks_right ? judge->recovered_s[source] + TICK_S : 0.0f;
    if (judge->recovered_s[source] >= (symptom == LAPWING_SILENT ? SILENT_S : RECOVERY_S)) {
        judge->distrusted &= (uint16_t)~MEMBER(source);
        judge->recovered_s[source] = 0.0f;
    }
}
