/* Private: arithmetic that gives the same bits on every target. Each source file includes this first. */
#ifndef LAPWING_MATH_H
#define LAPWING_MATH_H

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "NaN marks a missing value here: compile these files with -fno-fast-math -fno-finite-math-only"
#endif

/* A fused multiply-add or a reordered sum rounds differently from the model's training and its test vectors. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#pragma clang diagnostic ignored "-Wfloat-equal"
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-associative-math", "no-reciprocal-math", "signed-zeros")
#pragma GCC diagnostic ignored "-Wfloat-equal"
#else
#pragma STDC FP_CONTRACT OFF
#endif

#include <float.h>
#include <math.h> /* For NAN, INFINITY, fabsf and copysignf, which do not round. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HALF_TURN 3.14159265f
#define FULL_TURN 6.28318531f
#define GRAVITY 9.80665f
/* Where a fading value stops. It changes no sum, and denormal numbers would slow many processors tenfold. */
#define FADED 1e-12f

/* NaN stands for a missing value throughout. */
static inline bool is_known(float value) { return fabsf(value) <= FLT_MAX; }
static inline bool is_nan(float value) { return value != value; }
static inline float known_or(float value, float other) { return is_known(value) ? value : other; }

/* These two ignore a NaN. */
static inline float larger(float a, float b) { return a < b || is_nan(a) ? b : a; }
static inline float smaller(float a, float b) { return a > b || is_nan(a) ? b : a; }

/* This one keeps it. */
static inline float clamped(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}

static inline float square(float value) { return value * value; }

static inline void fill(float *values, int count, float value) {
    for (int i = 0; i < count; i++) {
        values[i] = value;
    }
}

static inline void copy(float *to, const float *from, int count) { memcpy(to, from, (size_t)count * sizeof *to); }

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* How long after `earlier` a time is. It stays right when the clock wraps. */
static inline int32_t since(uint32_t time, uint32_t earlier) { return (int32_t)(time - earlier); }

/* The nearest whole number within the range of int32_t, and zero for NaN. */
float lapwing_round(float x);
/* Zero for a negative number, so that a variance that rounding took below zero does no harm. */
float lapwing_sqrt(float x);
/* The same angle between -pi and pi. */
float lapwing_wrap_angle(float angle);
float lapwing_sin(float angle);
float lapwing_cos(float angle);
float lapwing_atan2(float y, float x);
/* Saturates near the ends of a float's range. */
float lapwing_exp(float x);
/* The natural logarithm of a positive, finite number. */
float lapwing_ln(float x);

#endif
