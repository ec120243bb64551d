//! Flies a simulated fault with the monitor on board, and its replacement values fed back to the autopilot.

use super::assess::judged;
use super::sensors::{Settings, VehicleModel};
use crate::flight::{Context, Sensor, Span};
use crate::onboard::monitor::frame::Source;
use crate::onboard::monitor::{Alarm, Input, Monitor, Phase};
use crate::progress::OnProgress;
use crate::sim::{Scenario, Truth, fly, fly_with};

/// The monitor starts judging this long after lift-off.
const LIFT_OFF_S: f64 = 1.5;

/// One mission flown three times.
pub struct Flights {
    pub healthy: Truth,
    pub faulty: Truth,
    pub helped: Truth,
    /// The first alarm of the helped flight, and its time.
    pub alarm: Option<(f64, Alarm)>,
}

/// Whether a replacement is soon enough for the autopilot. The loops on the gyro and the accelerometer cannot
/// wait for the slower sensors that it is made from.
pub fn can_feed_back(sensor: Sensor) -> bool {
    !matches!(sensor, Sensor::Gyro | Sensor::Accel)
}

/// The monitor learns the vehicle from a healthy flight of the same mission.
pub fn fly_on(scenario: &Scenario, progress: OnProgress) -> Result<Flights, String> {
    let mut healthy = fly(&Scenario { faults: Vec::new(), ..scenario.clone() });
    let flown = judged(&healthy.flight);
    // The loop shows the monitor the sensors alone, so it must not learn to lean on the motors.
    healthy.flight.context.retain(|name, _| !matches!(name, Context::Motor(_) | Context::Current));
    let vehicle = VehicleModel::train(&[(&healthy.flight, &flown)], &Settings::default(), progress)?;
    let (model, aloft) = (vehicle.onboard(), Span::new(flown[0].start_s + LIFT_OFF_S, flown[0].end_s));

    let (mut monitor, mut first_alarm) = (Monitor::new(model), None);
    let helped = fly_with(scenario, &mut |time_s, sensor, values| {
        let (time_us, source) = ((time_s * 1e6) as u64 as u32, Source::in_use(sensor));
        let phase = if aloft.contains(time_s) { scenario.airframe.into() } else { Phase::Grounded };
        monitor.push(model, time_us, Input::Phase(phase));
        monitor.push(model, time_us, Input::Sample(source, values));
        let Some(alarm) = monitor.alarm(source) else { return };
        first_alarm.get_or_insert((time_s, alarm));
        for (&channel, value) in sensor.channels().iter().zip(values).filter(|_| can_feed_back(sensor)) {
            let replacement = monitor.replacement(model, channel);
            // Even a replacement that has outlived its validity is nearer the truth than the faulty reading.
            if (channel == alarm.channel || value.is_nan()) && replacement.value.is_finite() {
                *value = replacement.value;
            }
        }
    });
    Ok(Flights { healthy: healthy.truth, faulty: fly(scenario).truth, helped: helped.truth, alarm: first_alarm })
}
