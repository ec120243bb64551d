//! What each step of the vectors means.

use core::array::from_fn;

use super::agree;
use crate::fleet::MAX_MESSAGE_BYTES;
use crate::{Agent, Classifiers, DEFAULT_PROTOCOL, Detector, Reading, Report, SCRATCH_LEN, UAV, UGV};

#[derive(Clone, Copy)]
pub enum Op {
    /// The index is 0 for a UAV and 1 for a UGV, and the value is the slot.
    StartAgent,
    Sense,
    Receive,
    Poll,
    /// The latest call's report, with its class, its witnesses and the trigger's score.
    ExpectReport,
    /// The bytes of the latest packet.
    ExpectSent,
}

pub struct Bench {
    agent: Agent,
    classifiers: Classifiers,
    report: Option<Report>,
    score: f32,
    sent: ([u8; MAX_MESSAGE_BYTES], usize),
}

impl Bench {
    pub fn new() -> Self {
        let agent = Agent::new(0, DEFAULT_PROTOCOL);
        Self { agent, classifiers: UAV, report: None, score: 0.0, sent: ([0; MAX_MESSAGE_BYTES], 0) }
    }

    pub fn passes(&mut self, now_ms: u32, op: Op, index: usize, values: &[f32]) -> bool {
        let mut scratch = [0.0; SCRATCH_LEN];
        let mut detector = Detector { score: self.score, ..self.classifiers.detector(&mut scratch) };
        let bytes: [u8; MAX_MESSAGE_BYTES] = from_fn(|i| values.get(i).map_or(0, |&value| value as u8));
        let radio = &mut |packet: &[u8]| {
            self.sent.0[..packet.len()].copy_from_slice(packet);
            self.sent.1 = packet.len();
        };
        match op {
            Op::StartAgent => {
                (self.agent, self.classifiers) = (Agent::new(bytes[0], DEFAULT_PROTOCOL), [UAV, UGV][index]);
                detector.score = 0.0;
            }
            Op::Sense => {
                let [position, velocity, force] = [0, 3, 6].map(|first| from_fn(|axis| values[first + axis]));
                let reading = Reading { position, velocity, force, ranges: from_fn(|slot| values[9 + slot]) };
                self.report = self.agent.sense(&reading, now_ms, &mut detector, radio);
            }
            Op::Receive => self.agent.receive(&bytes[..values.len()], radio),
            Op::Poll => self.report = self.agent.poll(now_ms, &mut detector, radio),
            Op::ExpectReport => {
                let (kind, class, witnesses) = match self.report {
                    None => (0, 0, 0),
                    Some(Report::Quiet) => (1, 0, 0),
                    Some(Report::Unsettled) => (2, 0, 0),
                    Some(Report::Asking) => (3, 0, 0),
                    Some(Report::Diagnosed { class, witnesses }) => (4, class, witnesses),
                };
                return kind == index && agree(&[class.into(), witnesses.into(), self.score], values);
            }
            Op::ExpectSent => return self.sent.0[..self.sent.1] == bytes[..values.len()],
        }
        self.score = detector.score;
        true
    }
}
