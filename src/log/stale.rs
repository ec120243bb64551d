//! Stale blocks: whole records that a card or a download has left where others belong.
//!
//! They are well formed, and only their time gives them away. A clock that jumps may also be a pause in logging or
//! another boot, so a block counts as stale only if the flight's own clock resumes after it.

use super::input::Input;

pub const STALE: &str = "a stale block of records from another time; the card may be failing";
/// How far to look for the flight's own clock. It is a few of a card's largest clusters.
pub const HORIZON_BYTES: usize = 160 << 10;
/// Records of different kinds are out of order by less than this.
const JUMP_S: f64 = 1.0;
/// Fewer stamps in a row are wild ones, as healthy logs have.
const RUN: u32 = 8;
/// A clock means nothing before so many stamps.
const FIRST_STAMPS: u32 = 24;
/// A log starts with the last sample of each topic, however old. Until so many stamps, only damage casts doubt on them.
const SETTLING_STAMPS: u32 = 512;

/// What a record says of where it belongs.
#[derive(Clone, Copy, PartialEq)]
pub enum Stamp {
    None,
    At(f64),
    /// The first record of a log.
    Opening,
    /// It would change the meaning of the records after it.
    Redefinition,
}

impl Stamp {
    /// Some firmware stamps whole runs of records with zero.
    #[inline]
    pub fn at(time_s: f64) -> Self {
        if time_s != 0.0 && time_s.is_finite() { Self::At(time_s) } else { Self::None }
    }
}

/// Follows one log's clock.
#[derive(Default)]
pub struct Guard {
    now_s: f64,
    /// The stamps that kept time, and how long they took.
    stamps: u32,
    elapsed_s: f64,
    /// Bounds the work that a log of nothing but jumps can cause.
    looked_bytes: u64,
}

impl Guard {
    /// Moves to the next record that is not stale, and gives its size.
    ///
    /// `frame` does the same for any record, and gives its stamp too. It must change nothing but the input.
    #[inline]
    pub fn next(
        &mut self,
        input: &mut Input,
        mut frame: impl FnMut(&mut Input) -> Option<(usize, Stamp)>,
    ) -> Option<usize> {
        loop {
            let (size, stamp) = frame(input)?;
            if self.keeps_time(stamp) || !self.skips(input, size, stamp, &mut frame) {
                return Some(size);
            }
        }
    }

    /// Skips from the record here to where the clock resumes, if it does.
    #[cold]
    pub fn skips(
        &mut self,
        input: &mut Input,
        size: usize,
        stamp: Stamp,
        frame: &mut dyn FnMut(&mut Input) -> Option<(usize, Stamp)>,
    ) -> bool {
        let (from, follows_damage) = (input.offset(), input.follows_damage());
        let stale_bytes = input.look_ahead(HORIZON_BYTES, |input| {
            let mut last_size = size;
            let mut later = std::iter::from_fn(|| {
                input.advance(last_size);
                let (size, stamp) = frame(input)?;
                last_size = size;
                Some((input.offset() - from, stamp))
            });
            self.stale_bytes(from, stamp, follows_damage, &mut later)
        });
        stale_bytes.inspect(|&bytes| input.discard(bytes as usize, STALE)).is_some()
    }

    /// Whether a record needs no second look.
    #[inline]
    pub fn keeps_time(&mut self, stamp: Stamp) -> bool {
        match stamp {
            Stamp::None => true,
            Stamp::At(time_s) if (time_s - self.now_s).abs() <= JUMP_S => {
                (self.elapsed_s, self.stamps) = (self.elapsed_s + time_s - self.now_s, self.stamps.saturating_add(1));
                self.now_s = time_s;
                true
            }
            Stamp::At(time_s) if self.stamps < FIRST_STAMPS => {
                self.now_s = time_s;
                true
            }
            _ => self.stamps < FIRST_STAMPS,
        }
    }

    /// The length of the stale block that starts with a record, if one does. `later` gives the records after it, each
    /// with its distance.
    pub fn stale_bytes(
        &mut self,
        offset: u64,
        first: Stamp,
        follows_damage: bool,
        later: &mut dyn Iterator<Item = (u64, Stamp)>,
    ) -> Option<u64> {
        // A log fills unevenly, and its definitions take no time.
        const SLACK: f64 = 3.0;
        const MARGIN_S: f64 = 5.0;
        let first_s = if let Stamp::At(time_s) = first { time_s } else { f64::NAN };
        let seconds_per_byte = self.elapsed_s / offset.max(1) as f64;
        // The block took the place of its own length of the flight. A pause before it would leave the clock later.
        let latest_s = if first_s > self.now_s { first_s - JUMP_S } else { f64::INFINITY };
        // The next log may start soon after this one.
        let margin_s = if first_s.is_nan() { JUMP_S } else { MARGIN_S };
        let is_due = |time_s: f64, bytes: u64| {
            let due_s = self.now_s + SLACK * seconds_per_byte * bytes as f64;
            (self.now_s - JUMP_S..=latest_s.min(due_s + margin_s)).contains(&time_s)
        };
        let budget =
            if follows_damage || self.stamps >= SETTLING_STAMPS { 8 * (offset + HORIZON_BYTES as u64) } else { 0 };
        let affordable = budget.saturating_sub(self.looked_bytes);
        let (mut previous_s, mut passed, mut reached) = (first_s, 1, 0);
        // Where the clock seems to resume, its latest time, and by how many the stamps for it outnumber the others.
        let mut resumed: Option<(u64, f64, u32)> = None;
        for (bytes, stamp) in later.take_while(|&(bytes, _)| bytes < affordable) {
            reached = bytes;
            let time_s = match stamp {
                Stamp::At(time_s) => time_s,
                // Another log, which defines its records afresh.
                Stamp::Redefinition if first == Stamp::Opening => break,
                _ => continue,
            };
            let flows_on = (time_s - previous_s).abs() <= JUMP_S;
            resumed = match resumed {
                Some((at, last_s, lead)) if (time_s - last_s).abs() <= JUMP_S => Some((at, time_s, lead + 1)),
                Some((at, last_s, lead)) => (lead > 1).then_some((at, last_s, lead - 1)),
                None => (!flows_on && is_due(time_s, bytes)).then_some((bytes, time_s, 1)),
            };
            if resumed.is_some() && passed < RUN && !follows_damage && !first_s.is_nan() {
                self.looked_bytes += bytes;
                return None;
            } else if resumed.is_some_and(|(.., lead)| lead == RUN) {
                break;
            }
            (previous_s, passed) = (time_s, passed + 1);
        }
        self.looked_bytes += reached;
        if resumed.is_none() && !first_s.is_nan() {
            self.now_s = first_s;
        }
        resumed.map(|(bytes, ..)| bytes)
    }
}
