/* What a window says of a vehicle's own sensors.
 *
 * Position must follow the integral of velocity, and velocity that of acceleration. A wrong gain leaves a residual of
 * known shape in one relation or both, so its size is a least-squares fit. */
#include "lapwing_stages.h"

#define PERIOD_S ((float)LAPWING_PERIOD_MS / 1000.0f)
/* A window whose best fit leaves this many times the noise's variance holds a jump, which no steady gain explains. */
#define UNSETTLED_MISFIT 2.5f
#define VALUES (3 * LAPWING_WINDOW)

/* A residual's noise is white noise plus an integrated one, from an unknown start. A scalar Kalman filter turns the
 * residual, and each shape that may explain it, into its innovations. That makes plain least squares the best fit.
 * `series` starts from zero, and holds three axes for each reading. */
static void whiten(float *series, float white_sigma, float integrated_sigma) {
    const float white = square(white_sigma), walk = square(integrated_sigma * PERIOD_S);
    float variance = white, levels[3] = {0.0f, 0.0f, 0.0f};
    for (int k = 1; k < LAPWING_WINDOW; k++) {
        const float predicted = variance + walk;
        const float gain = predicted / (predicted + white), weight = 1.0f / lapwing_sqrt(predicted + white);
        variance = gain * white;
        for (int axis = 0; axis < 3; axis++) {
            const float innovation = series[3 * k + axis] - levels[axis];
            levels[axis] += gain * innovation;
            series[3 * k + axis] = weight * innovation;
        }
    }
}

typedef struct {
    float factor, variance, misfit;
} shape_fit;

/* Fits a residual as a multiple of a shape. */
static shape_fit fit_shape(const float *residual, const float *shape) {
    /* A vehicle that stands still says nothing about a gain: its deviation is then 1. */
    float information = 1.0f, product = 0.0f;
    for (int i = 0; i < VALUES; i++) {
        information += square(shape[i]);
        product += shape[i] * residual[i];
    }
    shape_fit fit = {product / information, 1.0f / information, 0.0f};
    for (int i = 0; i < VALUES; i++) {
        fit.misfit += square(residual[i] - fit.factor * shape[i]);
    }
    return fit;
}

/* Twice the log-likelihood that a fit gains. */
static float explained_by(shape_fit fit) { return square(fit.factor) / fit.variance; }

/* For a shape that was integrated from the faulty sensor: the gain that the factor undoes. */
static shape_fit inverted(shape_fit fit) {
    const float gain = 1.0f / larger(1.0f + fit.factor, 0.1f);
    const shape_fit undone = {gain - 1.0f, fit.variance * square(square(gain)), fit.misfit};
    return undone;
}

static lapwing_estimate estimate_of(float gain, float variance, float explained) {
    /* A sharp estimate pays for all the gains that it rules out. */
    const float support = 0.5f * (explained + lapwing_ln(FULL_TURN * variance)) - lapwing_ln(LARGEST_GAIN);
    const lapwing_estimate estimate = {gain, lapwing_sqrt(variance), support};
    return estimate;
}

static shape_fit fit_travel(const lapwing_reading *window, const lapwing_noise_levels *noise) {
    float residual[VALUES] = {0.0f}, travelled[VALUES] = {0.0f};
    for (int i = 3; i < VALUES; i++) {
        const lapwing_reading *now = &window[i / 3], *before = now - 1;
        const int axis = i % 3;
        /* The trapezoid rule with its first correction, which a manoeuvre needs at millimetre noise. */
        const float bend = (now->force[axis] - before->force[axis]) * (PERIOD_S / 12.0f);
        travelled[i] = travelled[i - 3] + (0.5f * (now->velocity[axis] + before->velocity[axis]) - bend) * PERIOD_S;
        residual[i] = now->position[axis] - window->position[axis] - travelled[i];
    }
    whiten(residual, noise->position, noise->velocity);
    whiten(travelled, noise->position, noise->velocity);
    return fit_shape(residual, travelled);
}

/* As a multiple of the speed gained, which a wrong velocity gives, and of the force alone, which a wrong force gives.
 */
static void fit_speeding(const lapwing_reading *window, const lapwing_noise_levels *noise, shape_fit *of_gained,
                         shape_fit *of_pushed) {
    float residual[VALUES] = {0.0f}, gained[VALUES] = {0.0f}, pushed[VALUES] = {0.0f};
    for (int i = 3; i < VALUES; i++) {
        const int k = i / 3, axis = i % 3;
        pushed[i] = pushed[i - 3] + window[k].force[axis] * PERIOD_S;
        gained[i] = pushed[i] + (axis == 2 ? GRAVITY * PERIOD_S * (float)k : 0.0f);
        residual[i] = window[k].velocity[axis] - window->velocity[axis] - gained[i];
    }
    whiten(residual, noise->velocity, noise->acceleration);
    whiten(gained, noise->velocity, noise->acceleration);
    whiten(pushed, noise->velocity, noise->acceleration);
    *of_gained = fit_shape(residual, gained);
    *of_pushed = fit_shape(residual, pushed);
}

bool lapwing_check_window(const lapwing_reading *window, const lapwing_noise_levels *noise,
                          lapwing_estimate *evidence) {
    const shape_fit position = fit_travel(window, noise), by_position = inverted(position);
    shape_fit by_acceleration, acceleration;
    fit_speeding(window, noise, &by_acceleration, &acceleration);
    /* Both relations measure the velocity's gain, and any disagreement counts against that fault. */
    const float gap = by_acceleration.factor - by_position.factor;
    const float spread = by_position.variance + by_acceleration.variance, share = by_position.variance / spread;
    const float explained = explained_by(position) + explained_by(by_acceleration) - square(gap) / spread;
    const shape_fit undone = inverted(acceleration);
    evidence[0] = estimate_of(position.factor, position.variance, explained_by(position));
    evidence[1] = estimate_of(by_position.factor + share * gap, share * by_acceleration.variance, explained);
    evidence[2] = estimate_of(undone.factor, undone.variance, explained_by(acceleration));
    const float most = UNSETTLED_MISFIT * (float)VALUES;
    return position.misfit < most && (by_acceleration.misfit < most || acceleration.misfit < most);
}
