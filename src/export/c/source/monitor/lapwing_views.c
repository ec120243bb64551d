/* Looks at every mismatch over several time scales, and sets its threshold at each.
 *
 * All relations pass through the same filters. A fault of any shape therefore keeps, within a view, the proportions
 * between relations that its sensor dictates. */
#include "lapwing_stages.h"

/* A level that is missing for longer than this may return anywhere. */
#define STALE_TICKS 30
/* Right after a start or a gap, thresholds are higher by this factor. */
#define UNSETTLED_FACTOR 2.0f
/* The relations whose mismatch is a step to be summed, rather than a level. */
#define ACCUMULATING (MEMBER(TURN) | MEMBER(TRACK) | MEMBER(HEIGHT) | MEMBER(GYRO_PAIR))

/* What one tick does in a view. */
typedef struct {
    float smoothing, forgetting, peak_kept, unsettled_kept, unsettled_after_gap;
} view_rates;

/* From the time over which a view smooths twice, and the time over which it forgets. */
#define RATES(smooth_s, forget_s)                                                                                      \
    {TICK_S / (smooth_s), TICK_S / (forget_s), 1.0f - TICK_S / (4.0f * (smooth_s)),                                    \
     1.0f - TICK_S / ((smooth_s) + 0.7f), 0.3f / ((smooth_s) + 0.3f)}

static const view_rates rates[LAPWING_VIEWS] = {RATES(0.15f, 0.8f), RATES(0.4f, 3.0f), RATES(1.0f, 10.0f),
                                                RATES(2.2f, 40.0f)};

/* What a unit of each manoeuvre may add to a healthy mismatch, horizontally and vertically. */
static const float looseness[LAPWING_RELATIONS][2][LAPWING_MANOEUVRES] = {
    /* TURN */ {{0.03f, 0.0f, 0.0f, 0.0f}, {0.03f, 0.0f, 0.0f, 0.0f}},
    /* FIELD */ {{0.02f, 0.0f, 0.0f, 0.0f}, {0.015f, 0.0f, 0.0f, 0.0f}},
    /* ACCEL */ {{0.1f, 0.12f, 0.0f, 0.0f}, {0.1f, 0.1f, 0.0f, 0.0f}},
    /* TILT */ {{0.2f, 0.15f, 0.05f, 0.0f}, {0.0f, 0.0f, 0.0f, 0.0f}},
    /* FORCE */ {{0.2f, 0.1f, 0.05f, 0.0f}, {0.3f, 0.4f, 0.05f, 0.0f}},
    /* TRACK */ {{0.0f, 0.0f, 0.06f, 0.015f}, {0.0f, 0.0f, 0.06f, 0.01f}},
    /* HEIGHT */ {{0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.1f, 0.12f, 0.01f}},
    /* CLIMB */ {{0.0f, 0.0f, 0.0f, 0.0f}, {0.2f, 0.4f, 0.1f, 0.0f}},
    /* AIR */ {{0.0f, 0.0f, 0.0f, 0.0f}, {0.15f, 0.0f, 0.02f, 0.0f}},
    /* GYRO_PAIR */ {{0.02f, 0.0f, 0.0f, 0.0f}, {0.02f, 0.0f, 0.0f, 0.0f}},
    /* ACCEL_PAIR */ {{0.05f, 0.04f, 0.0f, 0.0f}, {0.05f, 0.04f, 0.0f, 0.0f}},
    /* MAG_PAIR */ {{0.03f, 0.0f, 0.0f, 0.0f}, {0.02f, 0.0f, 0.0f, 0.0f}},
    /* BARO_PAIR */ {{0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.05f, 0.05f, 0.003f}},
    /* GNSS_PAIR */ {{0.5f, 0.0f, 0.2f, 0.01f}, {0.0f, 0.0f, 0.2f, 0.01f}},
    /* AIR_PAIR */ {{0.0f, 0.0f, 0.0f, 0.0f}, {0.15f, 0.0f, 0.03f, 0.0f}},
};

static void filter(lapwing_band *band, float input, bool accumulates) {
    const bool has_input = is_known(input);
    if (has_input) {
        band->missing_ticks = 0;
        if (band->ticks < UINT16_MAX) {
            band->ticks++;
        }
    } else if (band->ticks == 0) {
        return;
    } else if (++band->missing_ticks > STALE_TICKS) {
        band->ticks = 0;
    }
    const float newness = has_input ? 1.0f / (float)band->ticks : 0.0f;
    for (int view = 0; view < LAPWING_VIEWS; view++) {
        const float smoothing = rates[view].smoothing, forgetting = rates[view].forgetting;
        float *memory = &band->memory[view], recent = 0.0f;
        if (accumulates) {
            recent = *memory = (*memory + (has_input ? input : 0.0f)) * (1.0f - forgetting);
        } else if (has_input) {
            *memory += (input - *memory) * (newness > forgetting ? newness : forgetting);
            recent = input - *memory;
        }
        band->halfway[view] += (recent - band->halfway[view]) * smoothing;
        band->output[view] += (band->halfway[view] - band->output[view]) * smoothing;
    }
}

static void forget(lapwing_views *views, int relation) {
    memset(views->mismatches[relation], 0, sizeof views->mismatches[relation]);
    fill(views->unsettled[relation], LAPWING_VIEWS, 1.0f);
}

/* For a level whose baseline is known. */
static void anchor(lapwing_views *views, int relation, vec3 baseline) {
    for (int axis = 0; axis < 3; axis++) {
        fill(views->mismatches[relation][axis].memory, LAPWING_VIEWS, baseline.at[axis]);
        views->mismatches[relation][axis].ticks = UINT16_MAX;
    }
}

void lapwing_views_init(lapwing_views *views, const lapwing_params *params) {
    memset(views, 0, sizeof *views);
    for (int relation = 0; relation < LAPWING_RELATIONS; relation++) {
        fill(views->unsettled[relation], LAPWING_VIEWS, 1.0f);
    }
    views->gyro_vibration = views->accel_vibration = 1.0f;
    if (params->anchored) {
        anchor(views, FIELD, vec_at(params->physics.field));
        anchor(views, ACCEL, vec_zero());
        anchor(views, CLIMB, vec_zero());
        anchor(views, ACCEL_PAIR, vec_zero());
        anchor(views, MAG_PAIR, vec_zero());
    }
}

static void follow_manoeuvre(lapwing_views *views, int kind, vec3 movement, bool accumulates) {
    lapwing_band *bands = views->movements[kind];
    for (int axis = 0; axis < 3; axis++) {
        filter(&bands[axis], movement.at[axis], accumulates);
    }
    for (int view = 0; view < LAPWING_VIEWS; view++) {
        const float size = vec_length(vec(bands[0].output[view], bands[1].output[view], bands[2].output[view]));
        views->manoeuvres[view][kind] = larger(size, views->manoeuvres[view][kind] * rates[view].peak_kept);
    }
}

static void follow_mismatch(lapwing_views *views, int relation, vec3 mismatch) {
    bool has_returned = false;
    for (int axis = 0; axis < 3; axis++) {
        lapwing_band *band = &views->mismatches[relation][axis];
        has_returned = has_returned || (band->missing_ticks > 0 && is_known(mismatch.at[axis]));
        filter(band, mismatch.at[axis], (ACCUMULATING & MEMBER(relation)) != 0);
    }
    for (int view = 0; view < LAPWING_VIEWS; view++) {
        float *unsettled = &views->unsettled[relation][view];
        *unsettled =
            larger(*unsettled * rates[view].unsettled_kept, has_returned ? rates[view].unsettled_after_gap : FADED);
    }
}

void lapwing_views_step(lapwing_views *views, const lapwing_tick *tick) {
    const lapwing_motion *motion = &tick->motion;
    if (!is_judged(&tick->frame)) {
        lapwing_views_init(views, tick->params);
        return;
    }
    follow_manoeuvre(views, 0, motion->turn, true);
    follow_manoeuvre(views, 1, vec_or(motion->felt_acceleration, motion->acceleration), false);
    follow_manoeuvre(views, 2, motion->velocity, false);
    follow_manoeuvre(views, 3, motion->run, true);
    for (int relation = 0; relation < LAPWING_RELATIONS; relation++) {
        if (lapwing_relation_sources[relation] & tick->distrusted) {
            forget(views, relation);
        } else {
            follow_mismatch(views, relation, tick->mismatches[relation]);
        }
    }
    views->gyro_vibration = lapwing_vibration_of(tick, LAPWING_GYRO);
    views->accel_vibration = lapwing_vibration_of(tick, LAPWING_ACCEL);
    views->airspeed_sigma = known_or(tick->airspeed_sigma, 0.0f);
}

/* The factor by which thresholds are raised after a start or a gap, and by vibration. */
static float caution(const lapwing_views *views, int relation, int view) {
    float vibration = 1.0f;
    if (relation == TURN || relation == GYRO_PAIR) {
        vibration = views->gyro_vibration;
    } else if (relation == ACCEL || relation == FORCE || relation == ACCEL_PAIR) {
        vibration = views->accel_vibration;
    }
    /* The slow views still hold what happened before the vibration changed. */
    const float follows = view < 2 ? vibration : 0.5f * (1.0f + vibration);
    return follows * (1.0f + UNSETTLED_FACTOR * views->unsettled[relation][view]);
}

/* The horizontal or the vertical threshold. NaN where the relation is turned off. */
static float threshold_of(const lapwing_views *views, const lapwing_limits *limits, int relation, int view, int part) {
    const float calm = limits->calm[relation][view][part];
    const float *shares = looseness[relation][part], *amounts = views->manoeuvres[view];
    const float wind_doubt = relation == AIR ? 3.0f * views->airspeed_sigma : 0.0f;
    const float slack =
        wind_doubt + shares[0] * amounts[0] + shares[1] * amounts[1] + shares[2] * amounts[2] + shares[3] * amounts[3];
    return calm > 0.0f ? (calm + limits->manoeuvre * slack) * caution(views, relation, view) : NAN;
}

static bool is_live(const lapwing_band *band) { return band->ticks > 0 && band->missing_ticks == 0; }

static inline void show(lapwing_scene *scene, int relation, int axis, float residual, float threshold) {
    if (is_known(residual + threshold)) {
        scene->weights[relation].at[axis] = 1.0f / threshold;
        scene->ratios[relation].at[axis] = residual / threshold;
        scene->speaking |= MEMBER(relation);
    }
}

void lapwing_views_scenes(const lapwing_views *views, const lapwing_tick *tick, lapwing_scene *scenes) {
    const lapwing_limits *limits = &tick->params->limits;
    memset(scenes, 0, LAPWING_VIEWS * sizeof *scenes);
    for (int view = 0; view < LAPWING_VIEWS; view++) {
        scenes[view].field = vec_at(tick->params->physics.field);
        scenes[view].force = vec_or(tick->motion.force, vec(0.0f, 0.0f, -GRAVITY));
    }
    for (int relation = 0; relation < LAPWING_RELATIONS; relation++) {
        const lapwing_band *bands = views->mismatches[relation];
        const bool has_north = is_live(&bands[0]), has_east = is_live(&bands[1]), has_down = is_live(&bands[2]);
        for (int view = 0; view < LAPWING_VIEWS && (has_north || has_east); view++) {
            const float threshold = threshold_of(views, limits, relation, view, 0);
            show(&scenes[view], relation, 0, has_north ? bands[0].output[view] : NAN, threshold);
            show(&scenes[view], relation, 1, has_east ? bands[1].output[view] : NAN, threshold);
        }
        for (int view = 0; view < LAPWING_VIEWS && has_down; view++) {
            show(&scenes[view], relation, 2, bands[2].output[view], threshold_of(views, limits, relation, view, 1));
        }
    }
}
