/* Takes each input to the intake, and each tick that it completes through the other stages. */
#include "lapwing_stages.h"

#include "lapwing_monitor.h"

/* A channel agrees with its stand-in within this share of the fault size, on average over this long. */
#define AGREEMENT 0.3f
#define AGREEMENT_MEMORY_S 1.5f
/* After this many ticks, thresholds are within 10% of their usual values. */
#define WARM_UP_TICKS 90

static const lapwing_timing *timing_of(const lapwing_monitor *monitor) { return &monitor->model->params->timing; }

void lapwing_monitor_init(lapwing_monitor *monitor, const lapwing_monitor_model *model) {
    memset(monitor, 0, sizeof *monitor);
    monitor->model = model;
    monitor->last_run = vec_unknown();
    fill(monitor->previous, LAPWING_LANES, NAN);
    for (int i = 0; i < LAPWING_JUMP_TICKS; i++) {
        monitor->jumps[i] = vec_unknown();
    }
    lapwing_intake_init(&monitor->intake);
    lapwing_features_init(&monitor->features);
    lapwing_relations_init(&monitor->relations, model->params);
    lapwing_views_init(&monitor->views, model->params);
    lapwing_stand_in_init(&monitor->stand_in);
    lapwing_footing_init(&monitor->footing);
}

/* Moves everything on but the judge. */
static void observe(lapwing_monitor *monitor, lapwing_tick *tick) {
    const float *lanes = tick->frame.lanes;
    lapwing_motion_between(&tick->motion, monitor->has_previous ? monitor->previous : lanes, lanes, monitor->last_run,
                           tick->params);
    copy(monitor->previous, lanes, LAPWING_LANES);
    monitor->has_previous = true;
    monitor->last_run = tick->motion.run;
    lapwing_learned_step(&monitor->features, monitor->model->network, tick);
    lapwing_relations_step(&monitor->relations, tick);
    lapwing_views_step(&monitor->views, tick);
    lapwing_stand_in_step(&monitor->stand_in, tick, monitor->relations.gyro.offset);
    lapwing_jumps_push(monitor->jumps, tick);
}

static bool agrees_lately(lapwing_monitor *monitor, const lapwing_tick *tick, int channel) {
    const float size = lapwing_fault_size(timing_of(monitor), channel);
    const float gap =
        difference(channel, tick->frame.lanes[channel], lapwing_stand_in_estimate(&monitor->stand_in, channel));
    float *lately = &monitor->disagreement[lapwing_sensor_of_channel(channel)];
    if (!is_known(gap)) {
        return false;
    }
    *lately += (clamped(gap, -3.0f * size, 3.0f * size) - *lately) * (TICK_S / AGREEMENT_MEMORY_S);
    return fabsf(*lately) < AGREEMENT * size;
}

static void judge(lapwing_monitor *monitor, const lapwing_tick *tick) {
    lapwing_scene scenes[LAPWING_VIEWS];
    lapwing_views_scenes(&monitor->views, tick, scenes);
    lapwing_judge_step(&monitor->judge, tick, scenes,
                       lapwing_jump(monitor->jumps, &monitor->views, &tick->params->limits));
    for (int source = 0; source < LAPWING_SOURCES; source++) {
        if (!trusts(monitor->judge.distrusted, source)) {
            const bool agrees =
                !is_spare(source) && agrees_lately(monitor, tick, monitor->judge.alarms[source].channel);
            lapwing_judge_review(&monitor->judge, tick, source, agrees);
        }
    }
}

static void run_stages(lapwing_monitor *monitor) {
    lapwing_tick tick;
    tick.params = monitor->model->params;
    tick.distrusted = monitor->judge.distrusted;
    lapwing_intake_close(&monitor->intake, timing_of(monitor), &tick.frame);
    observe(monitor, &tick);
    const bool is_aloft = tick.frame.phase != LAPWING_GROUNDED;
    if (is_aloft) {
        judge(monitor, &tick);
    }
    lapwing_footing_step(&monitor->footing, &tick, monitor->judge.distrusted);
    if (is_aloft) {
        lapwing_confirmations_step(&monitor->confirmations, &tick, &monitor->judge, &monitor->stand_in,
                                   &monitor->footing);
    }
    if (!is_judged(&tick.frame)) {
        monitor->judged_ticks = 0;
    } else if (monitor->judged_ticks < WARM_UP_TICKS) {
        monitor->judged_ticks++;
    }
}

static void advance(lapwing_monitor *monitor, uint32_t time_us) {
    while (lapwing_intake_is_due(&monitor->intake, timing_of(monitor), time_us)) {
        run_stages(monitor);
    }
}

void lapwing_monitor_sample(lapwing_monitor *monitor, uint32_t time_us, lapwing_source source, const float *values) {
    advance(monitor, time_us);
    if ((unsigned)source < LAPWING_SOURCES) {
        lapwing_intake_sample(&monitor->intake, timing_of(monitor), source, time_us, values);
    }
}

void lapwing_monitor_motor(lapwing_monitor *monitor, uint32_t time_us, int motor, float demand) {
    advance(monitor, time_us);
    if (motor >= 0 && motor < LAPWING_MOTORS) {
        lapwing_intake_power(&monitor->intake, timing_of(monitor), MOTOR_LANE + motor, time_us, demand);
    }
}

void lapwing_monitor_current(lapwing_monitor *monitor, uint32_t time_us, float amperes) {
    advance(monitor, time_us);
    lapwing_intake_power(&monitor->intake, timing_of(monitor), CURRENT_LANE, time_us, amperes);
}

void lapwing_monitor_phase(lapwing_monitor *monitor, uint32_t time_us, lapwing_phase phase) {
    advance(monitor, time_us);
    monitor->intake.phase = phase;
}

void lapwing_monitor_poor_reception(lapwing_monitor *monitor, uint32_t time_us, bool is_poor) {
    advance(monitor, time_us);
    monitor->intake.poor_reception = is_poor;
}

void lapwing_monitor_excuse(lapwing_monitor *monitor, uint32_t time_us) {
    advance(monitor, time_us);
    lapwing_intake_excuse(&monitor->intake);
}

void lapwing_monitor_restart(lapwing_monitor *monitor, uint32_t time_us) {
    lapwing_intake_restart(&monitor->intake, time_us);
}

uint16_t lapwing_monitor_confirmed_alarms(const lapwing_monitor *monitor) { return monitor->confirmations.confirmed; }

const lapwing_alarm *lapwing_monitor_confirmed(const lapwing_monitor *monitor, lapwing_source source) {
    const bool stands = (unsigned)source < LAPWING_SENSORS && (monitor->confirmations.confirmed & MEMBER(source));
    return stands ? &monitor->confirmations.alarms[source] : NULL;
}

uint16_t lapwing_monitor_alarms(const lapwing_monitor *monitor) { return monitor->judge.distrusted; }

const lapwing_alarm *lapwing_monitor_alarm(const lapwing_monitor *monitor, lapwing_source source) {
    const bool stands = (unsigned)source < LAPWING_SOURCES && !trusts(monitor->judge.distrusted, source);
    return stands ? &monitor->judge.alarms[source] : NULL;
}

bool lapwing_monitor_is_warm(const lapwing_monitor *monitor) { return monitor->judged_ticks >= WARM_UP_TICKS; }

/* The stand-in's roll, pitch and yaw, turned by what the gyro has felt since their tick. */
static vec3 latest_angles(const lapwing_monitor *monitor) {
    vec3 angles;
    for (int axis = 0; axis < 3; axis++) {
        angles.at[axis] = lapwing_stand_in_estimate(&monitor->stand_in, LAPWING_ROLL + axis);
    }
    const rotation then = lapwing_rotation_at(monitor->previous + GYRO_TURN_LANE);
    const rotation turned = lapwing_compose(rotation_inverse(then), monitor->intake.gyro_turn);
    return lapwing_to_angles(lapwing_compose(lapwing_from_angles(angles), turned));
}

lapwing_replacement lapwing_monitor_replacement(const lapwing_monitor *monitor, lapwing_channel channel) {
    lapwing_replacement replacement = {NAN, NAN, false};
    if ((unsigned)channel >= LAPWING_CHANNELS) {
        return replacement;
    }
    const int sensor = lapwing_sensor_of_channel(channel);
    if (sensor == LAPWING_ATTITUDE && lapwing_has(timing_of(monitor), LAPWING_GYRO)) {
        const vec3 angles = latest_angles(monitor);
        replacement.value = angles.at[channel];
    } else {
        replacement.value = lapwing_stand_in_estimate(&monitor->stand_in, channel);
    }
    const lapwing_alarm *alarm = lapwing_monitor_alarm(monitor, (lapwing_source)sensor);
    const bool is_silent = alarm && alarm->symptom == LAPWING_SILENT;
    replacement.uncertainty =
        lapwing_stand_in_uncertainty(&monitor->stand_in, channel, is_silent, monitor->model->params);
    replacement.is_valid = is_known(replacement.value) && lapwing_footing_is_firm(&monitor->footing, sensor) &&
                           replacement.uncertainty < lapwing_fault_size(timing_of(monitor), channel);
    return replacement;
}
