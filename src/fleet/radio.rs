//! A squad's broadcast channel.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::onboard::fleet::{MessageKind, SQUAD};
use crate::sim::random::Random;

/// What a link adds to each message: a start mark, a length, a squad's address and a checksum.
const FRAMING_BYTES: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RadioSettings {
    /// Ranging reaches as far.
    pub range_m: f32,
    pub delay_ms: u32,
    /// The share of packets that each listener misses.
    pub loss: f32,
    /// How often a vehicle asks again.
    pub retries: u8,
}

impl Default for RadioSettings {
    fn default() -> Self {
        Self { range_m: 200.0, delay_ms: 100, loss: 0.02, retries: 2 }
    }
}

impl RadioSettings {
    /// There and back, with time to answer.
    pub fn patience_ms(&self) -> u32 {
        2 * self.delay_ms + 50
    }
}

#[derive(Clone, Copy)]
pub(super) struct Transmission {
    pub sender: usize,
    pub sent_ms: u32,
    pub kind: Option<MessageKind>,
    /// In bytes, framing included. A broadcast is counted once, however many hear it.
    pub cost: u64,
    /// For each slot in range, whether the packet gets there.
    pub fates: [Option<bool>; SQUAD],
}

pub(super) struct Radio {
    pub settings: RadioSettings,
    /// In the order of their arrival.
    pub in_the_air: VecDeque<(Transmission, Vec<u8>)>,
    /// Everything sent, until the owner takes it.
    pub sent: Vec<Transmission>,
    /// The true distance between each pair of slots.
    pub distances: [[f32; SQUAD]; SQUAD],
    random: Random,
}

impl Radio {
    pub fn new(settings: RadioSettings, random: Random) -> Self {
        Self { settings, in_the_air: VecDeque::new(), sent: Vec::new(), distances: Default::default(), random }
    }

    /// What a message of this length costs.
    pub const fn cost(message_bytes: usize) -> u64 {
        message_bytes as u64 + FRAMING_BYTES
    }

    pub fn send(&mut self, sender: usize, now_ms: u32, bytes: &[u8]) {
        let fates = std::array::from_fn(|slot| {
            let in_range = slot != sender && self.distances[sender][slot] <= self.settings.range_m;
            in_range.then(|| !self.random.chance(self.settings.loss))
        });
        let transmission = Transmission {
            sender,
            sent_ms: now_ms,
            kind: MessageKind::of(bytes),
            cost: Self::cost(bytes.len()),
            fates,
        };
        self.sent.push(transmission);
        self.in_the_air.push_back((transmission, bytes.to_vec()));
    }

    pub fn next_arrival_ms(&self) -> Option<u32> {
        self.in_the_air.front().map(|(transmission, _)| transmission.sent_ms + self.settings.delay_ms)
    }
}
