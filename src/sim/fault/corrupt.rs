//! What a fault does to one sample, in a log and in the closed loop alike.

use super::{Fault, FaultKind};
use crate::flight::Sensor;
use crate::onboard::math::wrap_angle;
use crate::sim::random::Random;

pub(in crate::sim) struct Corruptor {
    pub fault: Fault,
    take_off_s: f64,
    random: Random,
    at_take_off: Option<f32>,
    last_good: Option<f32>,
}

impl Corruptor {
    pub fn new(fault: Fault, take_off_s: f64, seed: u64) -> Self {
        // Two noisy channels must not share their noise.
        let random = Random::new(seed ^ ((fault.channel as u64 + 1) << 48) ^ (u64::from(fault.instance) << 40));
        Self { fault, take_off_s, random, at_take_off: None, last_good: None }
    }

    /// Takes every sample of the channel in time order, and says whether the sensor still delivers it.
    pub fn apply(&mut self, time_s: f64, value: &mut f32) -> bool {
        let Fault { channel, kind, size, start_s, .. } = self.fault;
        let active = self.fault.is_active(time_s);
        if value.is_finite() {
            if self.at_take_off.is_none() || (time_s <= self.take_off_s && !active) {
                self.at_take_off = Some(*value);
            }
            if active {
                let origin = self.at_take_off.filter(|_| channel.is_position()).unwrap_or(0.0);
                let faulty = match kind {
                    FaultKind::Bias => *value + size,
                    FaultKind::Noise => *value + size * self.random.normal(),
                    FaultKind::Drift => *value + size * (time_s - start_s) as f32,
                    FaultKind::Gain => origin + size * (*value - origin),
                    FaultKind::Stuck => *self.last_good.get_or_insert(*value),
                    FaultKind::Dropout => *value,
                };
                *value = if channel.sensor() == Sensor::Attitude { wrap_angle(faulty) } else { faulty };
            } else {
                self.last_good = Some(*value);
            }
        }
        !(active && kind == FaultKind::Dropout)
    }
}
