//! A squad's broadcast channel.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::onboard::fleet::SQUAD;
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
    pub(super) fn patience_ms(&self) -> u32 {
        2 * self.delay_ms + 50
    }
}

pub(super) struct Transmission {
    pub sender: usize,
    pub sent_ms: u32,
    pub bytes: Vec<u8>,
    /// For each slot in range, whether the packet gets there.
    pub fates: [Option<bool>; SQUAD],
}

pub(super) struct Radio {
    pub settings: RadioSettings,
    /// In the order of their arrival.
    pub in_the_air: VecDeque<Transmission>,
    /// By each slot, framing included.
    pub bytes_sent: [u64; SQUAD],
    /// The true distance between each pair of slots.
    pub distances: [[f32; SQUAD]; SQUAD],
    random: Random,
}

impl Radio {
    pub fn new(settings: RadioSettings, random: Random) -> Self {
        Self { settings, in_the_air: VecDeque::new(), bytes_sent: [0; SQUAD], distances: Default::default(), random }
    }

    /// What a message of this length costs.
    pub const fn cost(message_bytes: usize) -> u64 {
        message_bytes as u64 + FRAMING_BYTES
    }

    /// A broadcast is counted once, however many hear it.
    pub fn send(&mut self, sender: usize, now_ms: u32, bytes: &[u8]) {
        self.bytes_sent[sender] += Self::cost(bytes.len());
        let fates = std::array::from_fn(|slot| {
            let in_range = slot != sender && self.distances[sender][slot] <= self.settings.range_m;
            in_range.then(|| !self.random.chance(self.settings.loss))
        });
        self.in_the_air.push_back(Transmission { sender, sent_ms: now_ms, bytes: bytes.to_vec(), fates });
    }

    pub fn next_arrival_ms(&self) -> Option<u32> {
        self.in_the_air.front().map(|transmission| transmission.sent_ms + self.settings.delay_ms)
    }
}
