//! Calls the monitor from a sensor loop. Put your drivers in place of `read`.
//!
//! The vehicle here hangs still and level, and one of its sensors falls silent after 10 s.

use lapwing_monitor::{Input, MODEL, Monitor, Phase, Sensor, Source};

const LOOP_US: u32 = 1_000;
const TAKE_OFF_US: u32 = 2_000_000;
const FAILURE_US: u32 = 10_000_000;
const END_US: u32 = 15_000_000;

/// Body axes are forward-right-down, and earth axes north-east-down.
fn truth(sensor: Sensor) -> &'static [f32] {
    match sensor {
        Sensor::Attitude => &[0.0, 0.0, 0.0],              // roll, pitch and yaw in rad
        Sensor::Gyro => &[0.0, 0.0, 0.0],                  // rad/s
        Sensor::Accel => &[0.0, 0.0, -9.81],               // m/s²
        Sensor::Mag => &MODEL.params.physics.field,        // gauss
        Sensor::Baro => &[10.0],                           // m up
        Sensor::Gnss => &[0.0, 0.0, -10.0, 0.0, 0.0, 0.0], // m from the first fix, then m/s
        Sensor::Airspeed => &[0.0],                        // m/s
    }
}

/// A reading that never changes would raise an alarm by itself, so each gets a little noise.
fn read(sensor: Sensor, now_us: u32, values: &mut [f32]) {
    for (axis, (value, truth)) in values.iter_mut().zip(truth(sensor)).enumerate() {
        *value = truth + 0.001 * (now_us as f32 * 0.37 + axis as f32).sin();
    }
}

fn main() {
    let timing = &MODEL.params.timing;
    let failing = Sensor::ALL.into_iter().rfind(|&sensor| timing.has(sensor));
    let mut monitor = Monitor::new(MODEL);
    for now_us in (0..END_US).step_by(LOOP_US as usize) {
        if now_us == TAKE_OFF_US {
            monitor.push(MODEL, now_us, Input::Phase(Phase::Hovering));
        }
        for sensor in Sensor::ALL.into_iter().filter(|&sensor| timing.has(sensor)) {
            // Each sensor keeps the rate that it had in training.
            let period_us = ((timing.period_s[sensor as usize] * 1e6) as u32).max(LOOP_US);
            let has_failed = Some(sensor) == failing && now_us >= FAILURE_US;
            if now_us % period_us < LOOP_US && !has_failed {
                let values = &mut [0.0; 6][..sensor.channels().len()];
                read(sensor, now_us, values);
                monitor.push(MODEL, now_us, Input::Sample(Source::in_use(sensor), values));
            }
        }
        // If you have them, push `Input::Motor` for each motor and `Input::Current` too.

        // Healthy flights raise warnings too, so only log them.
        for alarm in monitor.alarms().filter(|alarm| alarm.raised_us == now_us) {
            println!("{:.1} s: warning: {} is {:?}", now_us as f32 * 1e-6, alarm.channel.name(), alarm.symptom);
        }
        // Here you would tell the pilot, switch to a spare or land.
        for alarm in monitor.confirmed_alarms().filter(|alarm| alarm.raised_us == now_us) {
            let replacement = monitor.replacement(MODEL, alarm.channel);
            println!("{:.1} s: confirmed: {} is {:?}", now_us as f32 * 1e-6, alarm.channel.name(), alarm.symptom);
            if replacement.is_valid {
                println!("it should read {:.2} ± {:.2}", replacement.value, replacement.uncertainty);
            }
        }
    }
}
