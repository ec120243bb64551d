//! A squad's four agents and the radio between them. Nothing but readings and packets ever reaches an agent.

use super::radio::{Radio, RadioSettings};
use super::{GainFault, Profile};
use crate::onboard::fleet::{Agent, Judge, Messaging, Protocol, Reading, Report, SQUAD};
use crate::sim::random::Random;

/// Each slot's classifier.
pub(super) type Judges<'a, 'b> = &'a mut [&'b mut dyn Judge; SQUAD];
/// Gets the slot, the time and its report.
pub(super) type OnReport<'a> = &'a mut dyn FnMut(usize, u32, Report);

/// The noise on one reading of each slot. It is drawn apart from the fault, so that several trials can share it.
pub(super) fn draw_noise(profile: Profile, random: &mut Random) -> [Reading; SQUAD] {
    let levels = profile.levels();
    std::array::from_fn(|slot| Reading {
        position: (levels.position * random.normal3()).into(),
        velocity: (levels.velocity * random.normal3()).into(),
        force: (levels.acceleration * random.normal3()).into(),
        ranges: std::array::from_fn(|other| if other == slot { 0.0 } else { levels.range * random.normal() }),
    })
}

pub(super) struct Crew {
    pub agents: [Agent; SQUAD],
    pub radio: Radio,
    pub faults: [Option<GainFault>; SQUAD],
}

impl Crew {
    pub fn new(messaging: Messaging, profile: Profile, radio: RadioSettings, random: Random) -> Self {
        let protocol =
            Protocol { messaging, noise: profile.levels(), patience_ms: radio.patience_ms(), retries: radio.retries };
        let agents = std::array::from_fn(|slot| Agent::new(slot as u8, protocol));
        Self { agents, radio: Radio::new(radio, random), faults: [None; SQUAD] }
    }

    /// Gives each agent what its sensors make of the truth.
    pub fn sense(
        &mut self,
        now_ms: u32,
        truth: &[Reading; SQUAD],
        noise: &[Reading; SQUAD],
        judges: Judges,
        on_report: OnReport,
    ) {
        for slot in 0..SQUAD {
            let (mut reading, noise) = (truth[slot], &noise[slot]);
            self.radio.distances[slot] = reading.ranges;
            if let Some(fault) = self.faults[slot] {
                fault.apply(&mut reading);
            }
            for axis in 0..3 {
                reading.position[axis] += noise.position[axis];
                reading.velocity[axis] += noise.velocity[axis];
                reading.force[axis] += noise.force[axis];
            }
            for (range, noise) in reading.ranges.iter_mut().zip(noise.ranges) {
                *range = if *range <= self.radio.settings.range_m { *range + noise } else { 0.0 };
            }
            let radio = &mut |bytes: &[u8]| self.radio.send(slot, now_ms, bytes);
            if let Some(report) = self.agents[slot].sense(&reading, now_ms, judges[slot], radio) {
                on_report(slot, now_ms, report);
            }
        }
    }

    /// Delivers packets and wakes agents, in time order, from one time until another.
    pub fn talk(&mut self, mut now_ms: u32, until_ms: u32, judges: Judges, on_report: OnReport) {
        loop {
            for (slot, agent) in self.agents.iter_mut().enumerate() {
                if let Some(report) =
                    agent.poll(now_ms, judges[slot], &mut |bytes| self.radio.send(slot, now_ms, bytes))
                {
                    on_report(slot, now_ms, report);
                }
            }
            let arrival_ms = self.radio.next_arrival_ms();
            match self.agents.iter().filter_map(Agent::deadline_ms).chain(arrival_ms).min() {
                Some(next_ms) if next_ms <= until_ms => now_ms = next_ms,
                _ => return,
            }
            if let Some((packet, message)) = self.radio.in_the_air.pop_front_if(|_| arrival_ms == Some(now_ms)) {
                for slot in (0..SQUAD).filter(|&slot| packet.fates[slot] == Some(true)) {
                    self.agents[slot].receive(&message, &mut |bytes| self.radio.send(slot, now_ms, bytes));
                }
            }
        }
    }
}
