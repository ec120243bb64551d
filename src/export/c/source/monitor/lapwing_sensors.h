/* The sensors, their channels and their alarms.
 *
 * Units are SI, radians and gauss. Body axes are forward-right-down, and earth axes north-east-down. */
#ifndef LAPWING_SENSORS_H
#define LAPWING_SENSORS_H

#include <stdint.h>

/* A sensor that the autopilot flies on, or the one further instance that it is compared with. */
typedef enum {
    LAPWING_ATTITUDE,       /* 3 values: the autopilot's roll, pitch and yaw, rad */
    LAPWING_GYRO,           /* 3 values: body axes, rad/s */
    LAPWING_ACCEL,          /* 3 values: specific force in body axes, m/s^2; z reads -9.8 at rest */
    LAPWING_MAG,            /* 3 values: the calibrated field in body axes, gauss */
    LAPWING_BARO,           /* 1 value: height, upwards from any fixed level, m */
    LAPWING_GNSS,           /* 6 values: position from the first fix in earth axes, m; then velocity, m/s */
    LAPWING_AIRSPEED,       /* 1 value: m/s */
    LAPWING_SPARE_ATTITUDE, /* Not judged. */
    LAPWING_SPARE_GYRO,
    LAPWING_SPARE_ACCEL,
    LAPWING_SPARE_MAG,
    LAPWING_SPARE_BARO,
    LAPWING_SPARE_GNSS,
    LAPWING_SPARE_AIRSPEED,
    LAPWING_NO_SOURCE
} lapwing_source;

/* Each sensor's values, in the order in which a sample holds them. */
typedef enum {
    LAPWING_ROLL,
    LAPWING_PITCH,
    LAPWING_YAW,
    LAPWING_GYRO_X,
    LAPWING_GYRO_Y,
    LAPWING_GYRO_Z,
    LAPWING_ACCEL_X,
    LAPWING_ACCEL_Y,
    LAPWING_ACCEL_Z,
    LAPWING_MAG_X,
    LAPWING_MAG_Y,
    LAPWING_MAG_Z,
    LAPWING_BARO_HEIGHT,
    LAPWING_GNSS_NORTH,
    LAPWING_GNSS_EAST,
    LAPWING_GNSS_DOWN,
    LAPWING_GNSS_VEL_NORTH,
    LAPWING_GNSS_VEL_EAST,
    LAPWING_GNSS_VEL_DOWN,
    LAPWING_AIRSPEED_VALUE
} lapwing_channel;

/* What the vehicle is doing, which decides the laws that its sensors must obey. */
typedef enum {
    LAPWING_GROUNDED, /* Nothing is judged. */
    LAPWING_HOVERING, /* Held up by its rotors, at any speed. */
    LAPWING_WINGED,   /* Held up by its wings. */
    LAPWING_DRIVING
} lapwing_phase;

/* What gave a fault away. */
typedef enum {
    LAPWING_DISAGREES, /* The other sensors agree with each other, and not with it. */
    LAPWING_JUMPS,     /* The attitude stepped, and the gyro felt no turn. */
    LAPWING_FROZEN,    /* It holds one value. */
    LAPWING_NOISY,
    LAPWING_SILENT /* It gives no samples. The channel is the sensor's first. */
} lapwing_symptom;

typedef struct {
    lapwing_source source;
    lapwing_channel channel;
    lapwing_symptom symptom;
    /* The time of the call that raised it. */
    uint32_t raised_us;
    /* A sensor whose fault would explain the evidence as well, or LAPWING_NO_SOURCE. */
    lapwing_source alternative;
} lapwing_alarm;

#endif
