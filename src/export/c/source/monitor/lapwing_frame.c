/* What is fixed about each sensor and channel. */
#include "lapwing_frame.h"

#include "lapwing_monitor.h"

/* Slower than this, a gyro's samples cannot be integrated, nor an accelerometer's averaged. */
#define SLOWEST_IMU_PERIOD_S 0.13f

const uint8_t lapwing_first_lane[LAPWING_SOURCES + 1] = {0, 3, 6, 9, 12, 13, 19, 20, 23, 26, 29, 32, 33, 39, 40};

int lapwing_sensor_of_channel(int channel) {
    static const uint8_t sensors[LAPWING_CHANNELS] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 5, 5, 5, 5, 5, 6};
    return sensors[channel];
}

bool lapwing_has(const lapwing_timing *timing, int source) {
    const float period_s = timing->period_s[source];
    const bool is_imu = sensor_of(source) == LAPWING_GYRO || sensor_of(source) == LAPWING_ACCEL;
    return period_s > 0.0f && (!is_imu || period_s < SLOWEST_IMU_PERIOD_S);
}

float lapwing_fault_size(const lapwing_timing *timing, int channel) {
    switch (lapwing_sensor_of_channel(channel)) {
    case LAPWING_ATTITUDE:
        return lapwing_has(timing, LAPWING_GYRO) ? 2.0f * DEGREE : 10.0f * DEGREE;
    case LAPWING_GYRO:
        return 3.0f * DEGREE;
    case LAPWING_ACCEL:
        return 1.0f;
    case LAPWING_MAG:
        return 0.1f;
    case LAPWING_BARO:
        return 5.0f;
    case LAPWING_GNSS:
        return channel < LAPWING_GNSS_VEL_NORTH ? 10.0f : 2.0f;
    default:
        return 3.0f;
    }
}

float lapwing_mean_demand(const lapwing_frame *frame) {
    float sum = 0.0f, count = 0.0f;
    for (int lane = MOTOR_LANE; lane < CURRENT_LANE; lane++) {
        if (is_known(frame->lanes[lane])) {
            sum += frame->lanes[lane];
            count += 1.0f;
        }
    }
    return count > 0.0f ? sum / count : NAN;
}

const char *lapwing_channel_name(lapwing_channel channel) {
    static const char names[LAPWING_CHANNELS][15] = {"roll",           "pitch",         "yaw",           "gyro_x",
                                                     "gyro_y",         "gyro_z",        "accel_x",       "accel_y",
                                                     "accel_z",        "mag_x",         "mag_y",         "mag_z",
                                                     "baro_height",    "gnss_north",    "gnss_east",     "gnss_down",
                                                     "gnss_vel_north", "gnss_vel_east", "gnss_vel_down", "airspeed"};
    return (unsigned)channel < LAPWING_CHANNELS ? names[channel] : "unknown";
}

const char *lapwing_symptom_name(lapwing_symptom symptom) {
    static const char names[][10] = {"disagrees", "jumps", "frozen", "noisy", "silent"};
    return (unsigned)symptom < sizeof names / sizeof *names ? names[symptom] : "unknown";
}
