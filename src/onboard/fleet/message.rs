//! What vehicles say to each other, as bytes. Numbers are little-endian.
//!
//! Each message starts with its kind, its sender's slot, the low byte of its window's number, and one byte that the
//! kind gives a meaning to.

use super::super::math::round;
use super::witness::{Testimony, Track};
use super::{CLASSES, SQUAD, WINDOW};

const HEADER_BYTES: usize = 4;
/// A track is its gain, that gain's deviation and its first position as `f32`, then each step in millimetres as `i16`.
const TRACK_NUMBERS: usize = 5;
const TESTIMONY_NUMBERS: usize = 5;
const STEPS_START: usize = HEADER_BYTES + 4 * TRACK_NUMBERS;
pub const MAX_MESSAGE_BYTES: usize = STEPS_START + 2 * 3 * (WINDOW - 1);
pub const VERDICT_BYTES: usize = HEADER_BYTES;
const STEP_M: f32 = 0.001;

/// A message's first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Track = 1,
    Testimony = 2,
    Verdict = 3,
}

impl MessageKind {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        [Self::Track, Self::Testimony, Self::Verdict].into_iter().find(|&kind| bytes.first() == Some(&(kind as u8)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
// There is no heap to box a track on.
#[allow(clippy::large_enum_variant)]
pub(super) enum Body {
    /// `wanted` has a bit for each slot that should answer.
    Track {
        wanted: u8,
        track: Track,
    },
    Testimony {
        about: u8,
        testimony: Testimony,
    },
    Verdict {
        class: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Message {
    pub sender: u8,
    pub window: u8,
    pub body: Body,
}

impl Message {
    pub fn send(&self, radio: &mut dyn FnMut(&[u8])) {
        let mut bytes = [0; MAX_MESSAGE_BYTES];
        let (kind, detail, length) = match &self.body {
            Body::Track { wanted, track } => {
                let mut sent = track.positions[0];
                put_numbers(&mut bytes, &[track.gain, track.sigma, sent[0], sent[1], sent[2]]);
                let steps = bytes[STEPS_START..].chunks_exact_mut(2);
                for (i, (slot, position)) in steps.zip(track.positions[1..].as_flattened()).enumerate() {
                    // Each step is from what the receiver will have, so rounding does not add up.
                    let step = round((position - sent[i % 3]) / STEP_M) as i16;
                    sent[i % 3] += f32::from(step) * STEP_M;
                    slot.copy_from_slice(&step.to_le_bytes());
                }
                (MessageKind::Track, *wanted, MAX_MESSAGE_BYTES)
            }
            Body::Testimony { about, testimony: Testimony { if_sound, if_faulty, doubt } } => {
                put_numbers(&mut bytes, &[if_sound[0], if_sound[1], if_faulty[0], if_faulty[1], *doubt]);
                (MessageKind::Testimony, *about, HEADER_BYTES + 4 * TESTIMONY_NUMBERS)
            }
            Body::Verdict { class } => (MessageKind::Verdict, *class, VERDICT_BYTES),
        };
        bytes[..HEADER_BYTES].copy_from_slice(&[kind as u8, self.sender, self.window, detail]);
        radio(&bytes[..length]);
    }

    /// `None` for anything that no agent would send.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let [_, sender, window, detail] = *bytes.first_chunk()?;
        let body = match MessageKind::of(bytes)? {
            MessageKind::Track if bytes.len() == MAX_MESSAGE_BYTES => {
                let [gain, sigma, north, east, down] = numbers::<TRACK_NUMBERS>(bytes)?;
                let mut positions = [[north, east, down]; WINDOW];
                let flat = positions.as_flattened_mut();
                for (i, step) in bytes[STEPS_START..].chunks_exact(2).enumerate() {
                    flat[i + 3] = flat[i] + f32::from(i16::from_le_bytes([step[0], step[1]])) * STEP_M;
                }
                Body::Track { wanted: detail, track: Track { positions, gain, sigma } }
            }
            MessageKind::Testimony => {
                let [sound, sound_sigma, faulty, faulty_sigma, doubt] = numbers::<TESTIMONY_NUMBERS>(bytes)?;
                let testimony = Testimony { if_sound: [sound, sound_sigma], if_faulty: [faulty, faulty_sigma], doubt };
                let possible = sound_sigma.min(faulty_sigma) > 1e-9 && (0.001..=0.999).contains(&doubt);
                possible.then_some(Body::Testimony { about: detail, testimony })?
            }
            MessageKind::Verdict if usize::from(detail) < CLASSES => Body::Verdict { class: detail },
            _ => return None,
        };
        (usize::from(sender) < SQUAD).then_some(Self { sender, window, body })
    }
}

fn put_numbers(bytes: &mut [u8], numbers: &[f32]) {
    for (slot, number) in bytes[HEADER_BYTES..].chunks_exact_mut(4).zip(numbers) {
        slot.copy_from_slice(&number.to_le_bytes());
    }
}

fn numbers<const N: usize>(bytes: &[u8]) -> Option<[f32; N]> {
    /// Beyond any field, and small enough to square twice.
    const LIMIT: f32 = 1e6;
    let mut numbers = [0.0; N];
    for (i, number) in numbers.iter_mut().enumerate() {
        *number = f32::from_le_bytes(*bytes.get(HEADER_BYTES + 4 * i..)?.first_chunk()?);
    }
    numbers.iter().all(|number| number.abs() < LIMIT).then_some(numbers)
}
