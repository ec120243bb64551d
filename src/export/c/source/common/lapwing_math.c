/* Elementary functions from add, multiply and divide alone, since C libraries differ in their last bits. */
#include "lapwing_math.h"

#define QUARTER_TURN (0.5f * HALF_TURN)
#define EIGHTH_TURN (0.25f * HALF_TURN)
#define ROOT_2 1.41421356f
#define LN_2 0.693147181f
#define LOG2_E 1.44269504f
#define INT32_LIMIT 2147483648.0f

float lapwing_round(float x) {
    const float beyond = x < 0.0f ? x - 0.5f : x + 0.5f;
    if (fabsf(beyond) < INT32_LIMIT) {
        return (float)(int32_t)beyond;
    }
    return is_nan(x) ? 0.0f : copysignf(INT32_LIMIT, x);
}

float lapwing_sqrt(float x) {
    if (x < FLT_MIN) {
        return 0.0f;
    }
    /* Halving the exponent is within 6%, and each Newton step doubles the digits. */
    float root = from_bits((bits_of(x) >> 1) + 0x1fc00000u);
    root = 0.5f * (root + x / root);
    root = 0.5f * (root + x / root);
    return 0.5f * (root + x / root);
}

float lapwing_wrap_angle(float angle) { return angle - FULL_TURN * lapwing_round(angle / FULL_TURN); }

float lapwing_sin(float angle) {
    const float wrapped = lapwing_wrap_angle(angle);
    const float x = fabsf(wrapped) > QUARTER_TURN ? copysignf(HALF_TURN, wrapped) - wrapped : wrapped;
    const float s = x * x;
    const float tail = (-1.0f / 39916800.0f * s + 1.0f / 362880.0f) * s - 1.0f / 5040.0f;
    return x * (((tail * s + 1.0f / 120.0f) * s - 1.0f / 6.0f) * s + 1.0f);
}

float lapwing_cos(float angle) { return lapwing_sin(QUARTER_TURN - fabsf(lapwing_wrap_angle(angle))); }

float lapwing_atan2(float y, float x) {
    const bool is_steep = fabsf(y) > fabsf(x);
    const float lesser = fabsf(is_steep ? x : y), greater = fabsf(is_steep ? y : x);
    const float ratio = greater == 0.0f ? lesser : lesser / greater;
    /* The series converges quickly only below tan(pi/8). */
    const bool is_wide = ratio > ROOT_2 - 1.0f;
    const float t = is_wide ? (ratio - 1.0f) / (ratio + 1.0f) : ratio;
    const float s = t * t;
    const float tail = ((1.0f / 13.0f * s - 1.0f / 11.0f) * s + 1.0f / 9.0f) * s - 1.0f / 7.0f;
    const float octant = (is_wide ? EIGHTH_TURN : 0.0f) + t * (((tail * s + 1.0f / 5.0f) * s - 1.0f / 3.0f) * s + 1.0f);
    const float quadrant = is_steep ? QUARTER_TURN - octant : octant;
    return copysignf(x < 0.0f ? HALF_TURN - quadrant : quadrant, y);
}

float lapwing_exp(float x) {
    const float bounded = clamped(x, -87.0f, 87.0f);
    const float twos = lapwing_round(bounded * LOG2_E);
    const float r = bounded - twos * LN_2;
    const float tail = ((1.0f / 720.0f * r + 1.0f / 120.0f) * r + 1.0f / 24.0f) * r + 1.0f / 6.0f;
    return (((tail * r + 0.5f) * r + 1.0f) * r + 1.0f) * from_bits((uint32_t)((int32_t)twos + 127) << 23);
}

float lapwing_ln(float x) {
    const int32_t twos = (int32_t)(bits_of(x * ROOT_2) >> 23) - 127;
    const float mantissa = from_bits(bits_of(x) - ((uint32_t)twos << 23));
    const float t = (mantissa - 1.0f) / (mantissa + 1.0f);
    const float s = t * t;
    return (float)twos * LN_2 + 2.0f * t * (((1.0f / 7.0f * s + 1.0f / 5.0f) * s + 1.0f / 3.0f) * s + 1.0f);
}
