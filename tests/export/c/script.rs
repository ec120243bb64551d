//! Steps for `harness/player.c`: calls, and what the Rust answered to them.

use lapwing::flight::Channel;
use lapwing::onboard::monitor::{Input, Model, Monitor};

/// In the order of `lapwing_vectors.h`.
#[derive(Clone, Copy)]
pub enum Op {
    Sample,
    Motor,
    Current,
    Phase,
    PoorReception,
    Excuse,
    Restart,
    ExpectAlarms,
    ExpectAlarm,
    ExpectReplacement,
    StartAgent,
    Sense,
    Receive,
    Poll,
    ExpectReport,
    ExpectSent,
    Tick = 17,
    ExpectForecast = 19,
    Offer,
    Begin = 255,
}

#[derive(Default)]
pub struct Script {
    pub bytes: Vec<u8>,
    pub steps: usize,
}

impl Script {
    pub fn add(&mut self, time: u32, op: Op, index: usize, values: &[f32]) {
        self.bytes.extend(time.to_le_bytes());
        self.bytes.extend([op as u8, index as u8, values.len() as u8, 0]);
        self.bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        self.steps += 1;
    }

    pub fn input(&mut self, time_us: u32, input: Input) {
        match input {
            Input::Sample(source, values) => self.add(time_us, Op::Sample, source.index(), values),
            Input::Motor(motor, demand) => self.add(time_us, Op::Motor, motor, &[demand]),
            Input::Current(amperes) => self.add(time_us, Op::Current, 0, &[amperes]),
            Input::Phase(phase) => self.add(time_us, Op::Phase, phase as usize, &[]),
            Input::PoorReception(is_poor) => self.add(time_us, Op::PoorReception, is_poor.into(), &[]),
            Input::Excuse => self.add(time_us, Op::Excuse, 0, &[]),
            Input::Restart => self.add(time_us, Op::Restart, 0, &[]),
        }
    }

    /// Expects every alarm and every replacement to be the same as this monitor's, to the bit.
    pub fn expect(&mut self, monitor: &Monitor, model: Model) {
        self.add(0, Op::ExpectAlarms, monitor.alarms().count(), &[]);
        for alarm in monitor.alarms() {
            let alternative = alarm.alternative.map_or(-1, |sensor| sensor as i8);
            let values = [alarm.channel as i8, alarm.symptom as i8, alternative].map(f32::from);
            self.add(alarm.raised_us, Op::ExpectAlarm, alarm.source.index(), &values);
        }
        for channel in Channel::ALL {
            let replacement = monitor.replacement(model, channel);
            let values = [replacement.value, replacement.uncertainty, replacement.is_valid.into()];
            self.add(0, Op::ExpectReplacement, channel as usize, &values);
        }
    }
}
