//! Finding ULog's records. They have no checksum, so a record counts only if another follows it.

use std::ops::RangeInclusive;

use super::{FILE_HEADER_BYTES, MAGIC, OPENING};
use crate::log::input::{CUT_SHORT, Input, filler_starts_at};

/// A 16-bit payload length and a type letter.
pub const HEADER_BYTES: usize = 3;
/// Enough of a record to judge whether it is one.
const PREVIEW_BYTES: usize = 16;
const SYNC: [u8; 8] = [0x2F, 0x73, 0x13, 0x20, 0x25, 0x0C, 0xBB, 0x12];

#[derive(Default)]
pub struct Framing {
    /// The payload lengths that each subscription's data may have.
    lengths: Vec<Option<RangeInclusive<usize>>>,
    /// Where appended data starts. The record before each may be incomplete.
    pub restarts: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likeness {
    None,
    /// Of an unknown type or subscription.
    Possible,
    Likely,
}

impl Framing {
    pub fn expect(&mut self, id: u16, lengths: RangeInclusive<usize>) {
        let id = usize::from(id);
        self.lengths.resize(self.lengths.len().max(id + 1), None);
        self.lengths[id] = Some(lengths);
    }

    /// Moves to the next whole record and gives its size, header included.
    #[inline]
    pub fn next(&self, input: &mut Input) -> Option<usize> {
        loop {
            let restart = self.restarts.iter().copied().filter(|&restart| restart > input.offset()).min();
            let room = restart.map_or(usize::MAX, |restart| (restart - input.offset()).min(1 << 20) as usize);
            let size = size_at(input.peek(HEADER_BYTES))?;
            let bytes = input.peek((size + PREVIEW_BYTES).min(room));
            let (likeness, available) = (self.likeness(bytes), bytes.len());
            if available < size {
                if available < PREVIEW_BYTES || (likeness == Likeness::Likely && !self.holds_records(input, available))
                {
                    input.discard(available, CUT_SHORT);
                    continue;
                }
            } else if likeness > Likeness::None {
                let ends = available < size + HEADER_BYTES + 2;
                if ends || self.likeness(&bytes[size..]) > Likeness::None || filler_starts_at(bytes, size) {
                    return Some(size);
                }
            }
            input.resynchronise(|input| restart == Some(input.offset()) || self.starts_run(input, 0));
        }
    }

    /// Whether records go on inside what claims to be one last, cut record.
    fn holds_records(&self, input: &mut Input, available: usize) -> bool {
        (1..available).any(|start| self.starts_run(input, start))
    }

    /// Whether a likely record is at `start`, and then more records or the end of the file.
    fn starts_run(&self, input: &mut Input, mut start: usize) -> bool {
        const RUN: usize = 3;
        for place in 0..RUN {
            let bytes = input.peek(start + PREVIEW_BYTES);
            let Some(bytes) = bytes.get(start..) else { return place > 1 };
            let Some(size) = size_at(bytes) else { return place > 0 };
            if self.likeness(bytes) < if place == 0 { Likeness::Likely } else { Likeness::Possible } {
                return false;
            }
            start += size;
        }
        true
    }

    #[inline]
    fn likeness(&self, bytes: &[u8]) -> Likeness {
        const LONGEST_UNKNOWN: usize = 4096;
        let Some((&[low, high, kind], payload)) = bytes.split_first_chunk() else { return Likeness::None };
        let length = usize::from(u16::from_le_bytes([low, high]));
        let byte = |index: usize, test: fn(&u8) -> bool| index < length && payload.get(index).is_none_or(test);
        let keyed = |at: usize| {
            const TYPES: [&[u8]; 6] = [b"char", b"int", b"uint", b"float", b"double", b"bool"];
            let key = payload.get(at + 1..).unwrap_or_default();
            TYPES.iter().any(|kind| kind.iter().zip(key).all(|(a, b)| a == b))
                && payload.get(at).is_none_or(|&key| at + usize::from(key) < length)
        };
        let is_text =
            || payload.iter().take(length.min(PREVIEW_BYTES - HEADER_BYTES)).all(|byte| (b' '..=b'~').contains(byte));
        let likely = match (kind, payload) {
            (b'D', &[low, high, ..]) => match self.lengths.get(usize::from(u16::from_le_bytes([low, high]))) {
                Some(Some(lengths)) => lengths.contains(&length),
                _ if (2..LONGEST_UNKNOWN).contains(&length) => return Likeness::Possible,
                _ => false,
            },
            (b'F', _) => byte(0, u8::is_ascii_alphabetic) && is_text(),
            (b'I' | b'P', _) => keyed(0),
            (b'M' | b'Q', _) => keyed(1),
            (b'A', _) if (4..256).contains(&length) && !byte(3, u8::is_ascii_alphabetic) => return Likeness::Possible,
            (b'A', _) => (4..256).contains(&length),
            (b'L' | b'C', _) => (9..LONGEST_UNKNOWN).contains(&length) && byte(0, |level| level & !0x37 == 0),
            (b'R' | b'O', _) => length == 2,
            (b'S', _) => length == SYNC.len() && SYNC.starts_with(&payload[..payload.len().min(length)]),
            (b'B', _) => (40..256).contains(&length),
            (OPENING, _) => bytes.starts_with(MAGIC),
            (b'A'..=b'Z', _) if (1..LONGEST_UNKNOWN).contains(&length) => return Likeness::Possible,
            _ => false,
        };
        if likely { Likeness::Likely } else { Likeness::None }
    }
}

/// The size of the record that starts here, or of a header if that is cut short.
#[inline]
fn size_at(bytes: &[u8]) -> Option<usize> {
    match *bytes {
        [] => None,
        [b'U', b'L', OPENING, ..] => Some(FILE_HEADER_BYTES),
        [low, high, _, ..] => Some(HEADER_BYTES + usize::from(u16::from_le_bytes([low, high]))),
        _ => Some(HEADER_BYTES),
    }
}
