/* A sensor loop with a monitor in it. The sensors are made up: a vehicle hovers, and then its GNSS falls silent.
 *
 * Units are SI, radians and gauss. Body axes are forward-right-down, and earth axes north-east-down. */
#include <stdio.h>

#include "lapwing_model.h"

#define LOOP_US 1000u
#define TAKE_OFF_US 2000000u
#define FAULT_US 15000000u
#define END_US 20000000u
/* Give every motor that your vehicle has, in the order of its logs. */
#define MOTOR_COUNT 4

/* Too large for most stacks. */
static lapwing_monitor monitor;

/* Stands in for your drivers, which say when a sample is ready. Each sensor runs at the rate that the model expects. */
static bool is_ready(float period_s, uint32_t now_us) {
    const uint32_t period_us = (uint32_t)(period_s * 1e6f);
    return period_us > 0 && now_us % period_us < LOOP_US;
}

/* Real readings never repeat for long, and the monitor knows it. */
static void give(lapwing_source source, uint32_t now_us, const float *truth, int count) {
    static uint32_t draw = 1;
    float values[6];
    if (is_ready(lapwing_model.params->timing.period_s[source], now_us)) {
        for (int i = 0; i < count; i++) {
            draw = draw * 1664525u + 1013904223u;
            values[i] = truth[i] + 1e-6f * (float)(draw >> 24);
        }
        lapwing_monitor_sample(&monitor, now_us, source, values);
    }
}

static void read_drivers(uint32_t now_us) {
    const lapwing_params *params = lapwing_model.params;
    const float roll_pitch_yaw[3] = {0.0f, 0.0f, 0.0f};          /* rad */
    const float rate[3] = {0.0f, 0.0f, 0.0f};                    /* rad/s */
    const float specific_force[3] = {0.0f, 0.0f, -9.81f};        /* m/s^2 */
    const float height = 10.0f;                                  /* m, upwards */
    const float fix[6] = {0.0f, 0.0f, -10.0f, 0.0f, 0.0f, 0.0f}; /* north, east, down in m, then in m/s */
    give(LAPWING_ATTITUDE, now_us, roll_pitch_yaw, 3);
    give(LAPWING_GYRO, now_us, rate, 3);
    give(LAPWING_ACCEL, now_us, specific_force, 3);
    give(LAPWING_MAG, now_us, params->physics.field, 3); /* gauss */
    give(LAPWING_BARO, now_us, &height, 1);
    if (now_us < FAULT_US) {
        give(LAPWING_GNSS, now_us, fix, 6);
    }
    if (is_ready(params->timing.power_period_s, now_us)) {
        for (int motor = 0; motor < MOTOR_COUNT; motor++) {
            lapwing_monitor_motor(&monitor, now_us, motor, params->physics.hover_throttle); /* 0 to 1 */
        }
    }
}

static void announce(const char *stage, const lapwing_alarm *alarm) {
    printf("%.1f s: %s: %s %s\n", (double)alarm->raised_us / 1000000, stage, lapwing_channel_name(alarm->channel),
           lapwing_symptom_name(alarm->symptom));
}

/* Here you would tell the pilot, switch to a spare or land. */
static void act_on(const lapwing_alarm *alarm) {
    const lapwing_replacement replacement = lapwing_monitor_replacement(&monitor, alarm->channel);
    announce("confirmed", alarm);
    if (replacement.is_valid) {
        printf("it should read %.2f +- %.2f\n", (double)replacement.value, (double)replacement.uncertainty);
    }
}

int main(void) {
    unsigned logged = 0, acted_on = 0;
    lapwing_monitor_init(&monitor, &lapwing_model);
    for (uint32_t now_us = 0; now_us < END_US; now_us += LOOP_US) {
        if (now_us == TAKE_OFF_US) {
            lapwing_monitor_phase(&monitor, now_us, LAPWING_HOVERING); /* LAPWING_WINGED for a plane */
        }
        read_drivers(now_us);

        const unsigned alarms = lapwing_monitor_alarms(&monitor);
        const unsigned confirmed = lapwing_monitor_confirmed_alarms(&monitor);
        for (int source = 0; alarms >> source != 0; source++) {
            /* Healthy flights raise warnings too, so only log them. */
            if (alarms & ~logged & 1u << source) {
                announce("warning", lapwing_monitor_alarm(&monitor, (lapwing_source)source));
            }
            if (confirmed & ~acted_on & 1u << source) {
                act_on(lapwing_monitor_confirmed(&monitor, (lapwing_source)source));
            }
        }
        logged = alarms;
        acted_on = confirmed;
    }
    return 0;
}
