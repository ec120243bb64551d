/* What a fault of each sensor does to the relations, and how well that explains the residuals. */
#include "lapwing_stages.h"

/* Side effects count for this much until the error's own effects are seen too. */
#define UNSUPPORTED_CREDIT 0.6f
/* Relations that share a sensor share its noise, so together they count for at most this many of the loudest. */
#define MOST_WITNESSES 1.3f
/* The relations that a wrong attitude shows in. */
#define BENDABLE (MEMBER(TURN) | MEMBER(FIELD) | MEMBER(ACCEL) | MEMBER(TILT))

/* For each view, the smallest error that is worth an alarm, however clear it is. */
typedef struct {
    float horizontal[LAPWING_VIEWS], vertical[LAPWING_VIEWS];
} least_error;

#define DEGREES(a, b, c, d) {(a) * DEGREE, (b) * DEGREE, (c) * DEGREE, (d) * DEGREE}

/* A view shows about two thirds of a step. These lie at about half of what it shows of the fault size. */
static const least_error least_angle = {DEGREES(0.6f, 0.75f, 1.1f, 2.0f), DEGREES(0.9f, 2.2f, 6.0f, 12.0f)};
static const least_error least_turn = {DEGREES(0.4f, 1.2f, 4.5f, 10.0f), DEGREES(0.5f, 1.6f, 6.0f, 13.0f)};
static const least_error least_force = {{0.4f, 0.4f, 0.45f, 0.5f}, {0.4f, 0.4f, 0.45f, 0.5f}};
static const least_error least_field = {{0.035f, 0.04f, 0.045f, 0.055f}, {0.035f, 0.04f, 0.045f, 0.055f}};
static const least_error least_height = {{1.8f, 2.2f, 2.8f, 5.0f}, {1.8f, 2.2f, 2.8f, 5.0f}};
static const least_error least_position = {{2.5f, 3.0f, 4.5f, 9.0f}, {3.0f, 4.0f, 6.0f, 11.0f}};
static const least_error least_run = {{0.8f, 2.2f, 5.0f, 10.0f}, {1.0f, 2.6f, 6.0f, 11.0f}};
static const least_error least_speed = {{1.2f, 1.3f, 1.5f, 1.8f}, {1.2f, 1.3f, 1.5f, 1.8f}};
/* The acceleration that a wrong velocity, or a wrong height, seems to show. */
static const least_error least_surge = {{6.0f, 2.5f, 2.0f, 2.0f}, {6.0f, 2.5f, 2.0f, 2.0f}};
static const least_error least_heave = {{15.0f, 5.0f, 2.0f, 2.0f}, {15.0f, 5.0f, 2.0f, 2.0f}};

/* How an error turns the autopilot's attitude: not at all, as a turn, or as a force that passes for tilted gravity. */
typedef enum { UNBENT, BENT_ALONG, BENT_BY_TILT } bend_kind;

/* An error, or one of its derivatives or integrals, and where it shows. */
typedef struct {
    /* The relations in which it shows as itself, and as its negative. */
    uint16_t adds_to, takes_from;
    const least_error *least;
    bend_kind bend;
    /* The share of the error that the autopilot's filter follows. */
    float share;
    /* The quickest view in which it can build up. Following a bad sensor takes the filter a moment. */
    int first_view;
} error_signature;

enum {
    NO_MORE,
    ATTITUDE_ERROR,
    GYRO_ERROR,
    GYRO_HALF_FOLLOWED,
    GYRO_MOSTLY_FOLLOWED,
    ACCEL_ERROR,
    ACCEL_FOLLOWED,
    MAG_ERROR,
    BARO_ERROR,
    BARO_HEAVE,
    GNSS_POSITION,
    GNSS_RUN,
    GNSS_SURGE,
    GNSS_AIR,
    GNSS_HEIGHT,
    AIRSPEED_ERROR,
    SPARE_GYRO_ERROR,
    SPARE_ACCEL_ERROR,
    SPARE_MAG_ERROR,
    SPARE_BARO_ERROR,
    SPARE_GNSS_ERROR,
    SPARE_AIR_ERROR
};

#define FELT_FORCES (MEMBER(ACCEL) | MEMBER(FORCE) | MEMBER(CLIMB) | MEMBER(ACCEL_PAIR))

static const error_signature signatures[] = {
    /* NO_MORE */ {0, 0, NULL, UNBENT, 0.0f, 0},
    /* ATTITUDE_ERROR */ {0, 0, &least_angle, BENT_ALONG, 1.0f, 0},
    /* GYRO_ERROR */ {MEMBER(GYRO_PAIR), MEMBER(TURN), &least_turn, UNBENT, 0.0f, 0},
    /* GYRO_HALF_FOLLOWED */ {MEMBER(GYRO_PAIR), MEMBER(TURN), &least_turn, BENT_ALONG, 0.5f, 1},
    /* GYRO_MOSTLY_FOLLOWED */ {MEMBER(GYRO_PAIR), MEMBER(TURN), &least_turn, BENT_ALONG, 0.85f, 1},
    /* ACCEL_ERROR */ {FELT_FORCES, 0, &least_force, UNBENT, 0.0f, 0},
    /* ACCEL_FOLLOWED */ {FELT_FORCES, 0, &least_force, BENT_BY_TILT, 0.65f, 1},
    /* MAG_ERROR */ {MEMBER(FIELD) | MEMBER(MAG_PAIR), 0, &least_field, UNBENT, 0.0f, 0},
    /* BARO_ERROR */ {MEMBER(HEIGHT) | MEMBER(BARO_PAIR), 0, &least_height, UNBENT, 0.0f, 0},
    /* BARO_HEAVE */ {0, MEMBER(CLIMB), &least_heave, UNBENT, 0.0f, 0},
    /* GNSS_POSITION */ {MEMBER(TRACK) | MEMBER(GNSS_PAIR), 0, &least_position, UNBENT, 0.0f, 0},
    /* GNSS_RUN */ {0, MEMBER(TRACK) | MEMBER(HEIGHT), &least_run, UNBENT, 0.0f, 0},
    /* GNSS_SURGE */ {0, MEMBER(ACCEL) | MEMBER(TILT), &least_surge, UNBENT, 0.0f, 0},
    /* GNSS_AIR */ {0, MEMBER(AIR), &least_speed, UNBENT, 0.0f, 0},
    /* GNSS_HEIGHT */ {0, MEMBER(HEIGHT), &least_position, UNBENT, 0.0f, 0},
    /* AIRSPEED_ERROR */ {MEMBER(AIR) | MEMBER(AIR_PAIR), 0, &least_speed, UNBENT, 0.0f, 0},
    /* SPARE_GYRO_ERROR */ {0, MEMBER(GYRO_PAIR), &least_turn, UNBENT, 0.0f, 0},
    /* SPARE_ACCEL_ERROR */ {0, MEMBER(ACCEL_PAIR), &least_force, UNBENT, 0.0f, 0},
    /* SPARE_MAG_ERROR */ {0, MEMBER(MAG_PAIR), &least_field, UNBENT, 0.0f, 0},
    /* SPARE_BARO_ERROR */ {0, MEMBER(BARO_PAIR), &least_height, UNBENT, 0.0f, 0},
    /* SPARE_GNSS_ERROR */ {0, MEMBER(GNSS_PAIR), &least_position, UNBENT, 0.0f, 0},
    /* SPARE_AIR_ERROR */ {0, MEMBER(AIR_PAIR), &least_speed, UNBENT, 0.0f, 0},
};

const lapwing_suspect lapwing_suspects[LAPWING_SUSPECTS] = {
    {LAPWING_ATTITUDE, LAPWING_ROLL, 1.0f, {ATTITUDE_ERROR}},
    {LAPWING_GYRO, LAPWING_GYRO_X, 1.0f, {GYRO_ERROR}},
    {LAPWING_GYRO, LAPWING_GYRO_X, 0.97f, {GYRO_HALF_FOLLOWED}},
    {LAPWING_GYRO, LAPWING_GYRO_X, 0.95f, {GYRO_MOSTLY_FOLLOWED}},
    {LAPWING_ACCEL, LAPWING_ACCEL_X, 1.0f, {ACCEL_ERROR}},
    {LAPWING_ACCEL, LAPWING_ACCEL_X, 0.95f, {ACCEL_FOLLOWED}},
    {LAPWING_MAG, LAPWING_MAG_X, 1.0f, {MAG_ERROR}},
    {LAPWING_BARO, LAPWING_BARO_HEIGHT, 1.0f, {BARO_ERROR, BARO_HEAVE}},
    {LAPWING_GNSS, LAPWING_GNSS_NORTH, 1.0f, {GNSS_POSITION}},
    /* Position and velocity witness each other. A wrong velocity must show elsewhere too, or the position is named. */
    {LAPWING_GNSS, LAPWING_GNSS_VEL_NORTH, 0.85f, {GNSS_RUN, GNSS_SURGE, GNSS_AIR}},
    /* In a glitch, position and velocity go wrong together. */
    {LAPWING_GNSS, LAPWING_GNSS_VEL_NORTH, 0.6f, {GNSS_SURGE, GNSS_HEIGHT, GNSS_POSITION, GNSS_AIR}},
    {LAPWING_AIRSPEED, LAPWING_AIRSPEED_VALUE, 1.0f, {AIRSPEED_ERROR}},
    {LAPWING_SPARE_GYRO, LAPWING_GYRO_X, 1.0f, {SPARE_GYRO_ERROR}},
    {LAPWING_SPARE_ACCEL, LAPWING_ACCEL_X, 1.0f, {SPARE_ACCEL_ERROR}},
    {LAPWING_SPARE_MAG, LAPWING_MAG_X, 1.0f, {SPARE_MAG_ERROR}},
    {LAPWING_SPARE_BARO, LAPWING_BARO_HEIGHT, 1.0f, {SPARE_BARO_ERROR}},
    {LAPWING_SPARE_GNSS, LAPWING_GNSS_NORTH, 1.0f, {SPARE_GNSS_ERROR}},
    {LAPWING_SPARE_AIRSPEED, LAPWING_AIRSPEED_VALUE, 1.0f, {SPARE_AIR_ERROR}},
};

/* The least-squares equations for the three axes of an error: normal * error = pull. */
typedef struct {
    vec3 normal[3];
    vec3 pull;
} equations;

/* The mismatch that a unit error along one axis causes by turning the attitude. */
static vec3 bent(const lapwing_scene *scene, const error_signature *signature, int relation, int axis) {
    const vec3 turn = signature->bend == BENT_ALONG
                          ? vec_times(vec_axis(axis), signature->share)
                          : vec_times(vec_cross(vec_axis(axis), scene->force), signature->share / (GRAVITY * GRAVITY));
    return relation == TURN ? turn : vec_cross(turn, relation == FIELD ? scene->field : scene->force);
}

static void add_relation(equations *sums, const lapwing_scene *scene, const error_signature *signature, int relation) {
    const unsigned member = MEMBER(relation);
    const float factor = signature->adds_to & member ? 1.0f : signature->takes_from & member ? -1.0f : 0.0f;
    const vec3 weights = scene->weights[relation], ratios = scene->ratios[relation];
    if (signature->bend == UNBENT || !(BENDABLE & member)) {
        /* Each axis of the error shows in that axis alone. */
        sums->pull = vec_add(sums->pull, vec_scaled(vec_times(weights, factor), ratios));
        sums->normal[0].at[0] += square(weights.at[0]);
        sums->normal[1].at[1] += square(weights.at[1]);
        sums->normal[2].at[2] += square(weights.at[2]);
        return;
    }
    vec3 responses[3];
    for (int axis = 0; axis < 3; axis++) {
        responses[axis] = bent(scene, signature, relation, axis);
        responses[axis].at[axis] += factor;
        responses[axis] = vec_scaled(responses[axis], weights);
    }
    sums->pull = vec_add(sums->pull, vec_through(responses, ratios));
    for (int axis = 0; axis < 3; axis++) {
        sums->normal[axis] = vec_add(sums->normal[axis], vec_through(responses, responses[axis]));
    }
}

/* An axis that nothing sees comes out as zero. */
static vec3 solve(const equations *sums) {
    const float trace = sums->normal[0].at[0] + sums->normal[1].at[1] + sums->normal[2].at[2];
    if (trace <= 0.0f) {
        return vec_zero();
    }
    vec3 rows[3];
    for (int axis = 0; axis < 3; axis++) {
        rows[axis] = vec_times(sums->normal[axis], 1.0f / trace);
        rows[axis].at[axis] += 1e-3f;
    }
    const vec3 adjugate[3] = {vec_cross(rows[1], rows[2]), vec_cross(rows[2], rows[0]), vec_cross(rows[0], rows[1])};
    return vec_times(vec_through(adjugate, sums->pull), 1.0f / (vec_dot(rows[0], adjugate[0]) * trace));
}

/* Adds a set's relations from `first` on, and returns the largest of `loudest` and their squared ratios. */
static float add_each(equations *sums, const lapwing_scene *scene, const error_signature *signature, unsigned set,
                      int first, float loudest) {
    for (int relation = first; set >> relation != 0; relation++) {
        if (set & MEMBER(relation)) {
            add_relation(sums, scene, signature, relation);
            loudest = larger(loudest, vec_dot(scene->ratios[relation], scene->ratios[relation]));
        }
    }
    return loudest;
}

static lapwing_fit fit_to(const lapwing_scene *scene, const error_signature *signature, int view) {
    const unsigned shown = signature->adds_to | signature->takes_from | (signature->bend == UNBENT ? 0u : BENDABLE);
    const unsigned heard = shown & scene->speaking, without_spares = MEMBER(GYRO_PAIR) - 1;
    lapwing_fit fit = {vec_zero(), 0.0f, 0.0f, 0.0f};
    if (heard == 0) {
        return fit;
    }
    equations alone = {{vec_zero(), vec_zero(), vec_zero()}, vec_zero()};
    float loudest = add_each(&alone, scene, signature, heard & without_spares, 0, 0.0f);
    equations all = alone;
    loudest = add_each(&all, scene, signature, heard, GYRO_PAIR, loudest);

    const vec3 error = solve(&all);
    const float level = 1.0f / signature->least->horizontal[view], down = 1.0f / signature->least->vertical[view];
    const float size = vec_length(vec_scaled(error, vec(level, level, down)));
    fit.error = error;
    fit.explained = vec_dot(error, all.pull);
    fit.explained_alone = vec_dot(error, vec_sub(vec_times(alone.pull, 2.0f), vec_through(alone.normal, error)));
    fit.strength = smaller(smaller(fit.explained, MOST_WITNESSES * loudest), square(size));
    return fit;
}

float lapwing_suspect_score(const lapwing_suspect *suspect, const lapwing_scene *scenes, lapwing_fit *strongest) {
    float score = 0.0f, credit = 1.0f, own = 0.0f;
    for (size_t i = 0; i < sizeof suspect->signatures && suspect->signatures[i] != NO_MORE; i++) {
        const error_signature *signature = &signatures[suspect->signatures[i]];
        for (int view = signature->first_view; view < LAPWING_VIEWS; view++) {
            const lapwing_fit fit = fit_to(&scenes[view], signature, view);
            score += suspect->credit * credit * fit.explained;
            own = i == 0 ? larger(own, fit.explained) : own;
            if (fit.strength > strongest->strength) {
                *strongest = fit;
            }
        }
        credit = smaller(UNSUPPORTED_CREDIT + own, 1.0f);
    }
    return score;
}
