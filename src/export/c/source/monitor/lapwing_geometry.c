#include "lapwing_geometry.h"

static rotation about(int axis, float angle) {
    return rotation_of(lapwing_cos(0.5f * angle), vec_times(vec_axis(axis), lapwing_sin(0.5f * angle)));
}

rotation lapwing_from_angles(vec3 angles) {
    return lapwing_compose(lapwing_compose(about(2, angles.at[2]), about(1, angles.at[1])), about(0, angles.at[0]));
}

vec3 lapwing_to_angles(rotation attitude) {
    const vec3 down = lapwing_undo(attitude, vec_axis(2)), nose = lapwing_apply(attitude, vec_axis(0));
    const float level = lapwing_sqrt(square(down.at[1]) + square(down.at[2]));
    return vec(lapwing_atan2(down.at[1], down.at[2]), lapwing_atan2(-down.at[0], level),
               lapwing_atan2(nose.at[1], nose.at[0]));
}

rotation lapwing_from_turn(vec3 turn) {
    const float squared = vec_dot(turn, turn);
    return rotation_of(1.0f - squared * (0.125f - squared / 384.0f), vec_times(turn, 0.5f - squared / 48.0f));
}

/* Exact to 0.2% up to a radian. */
vec3 lapwing_to_turn(rotation a) { return vec_times(a.xyz, copysignf(6.0f / (2.0f + fabsf(a.w)), a.w)); }

rotation lapwing_rotation_at(const float *values) {
    return lapwing_normalised(rotation_of(values[0], vec_at(values + 1)));
}

rotation lapwing_normalised(rotation a) { return rotation_times(a, 1.0f / lapwing_sqrt(rotation_dot(a, a))); }

rotation lapwing_heading(rotation attitude) {
    return lapwing_normalised(rotation_of(attitude.w, vec(0.0f, 0.0f, attitude.xyz.at[2])));
}

rotation lapwing_compose(rotation a, rotation b) {
    const vec3 straight = vec_add(vec_times(b.xyz, a.w), vec_times(a.xyz, b.w));
    return rotation_of(a.w * b.w - vec_dot(a.xyz, b.xyz), vec_add(straight, vec_cross(a.xyz, b.xyz)));
}

vec3 lapwing_apply(rotation a, vec3 vector) {
    const vec3 twice = vec_times(vec_cross(a.xyz, vector), 2.0f);
    return vec_add(vec_add(vector, vec_times(twice, a.w)), vec_cross(a.xyz, twice));
}

vec3 lapwing_undo(rotation a, vec3 vector) { return lapwing_apply(rotation_inverse(a), vector); }
