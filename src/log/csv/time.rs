//! The time column of a CSV, in whatever way it is written.

use std::cmp::Ordering;

use super::cell::{self, DAY_S};
use super::mapping::Binding;
use super::table::Head;
use super::target::{CLOCK, Target};
use crate::log::clock::{Clock, JUMP_S, Tick};

/// Times past this many seconds count from 1970, and are moved to start at zero.
const EPOCH_S: f64 = 1e8;

#[derive(Clone)]
pub struct Time {
    pub binding: Binding,
    /// −1 if the newest row comes first.
    pub direction: f64,
    clock: Clock,
    /// The header came again since the last row.
    pub follows_header: bool,
    /// Added to every value: it takes off an epoch, and puts on each midnight passed.
    shift: Option<f64>,
    last: f64,
}

/// The mean time between the first rows.
pub fn row_period_s(head: &Head, bindings: &[Binding]) -> Option<f64> {
    let binding = *bindings.iter().find(|binding| binding.target == Target::TIME)?;
    let times = Time::new(head, binding).first_times(head);
    Some((times.last()? - times[0]).abs() / (times.len() - 1) as f64).filter(|&period_s| period_s > 0.0)
}

impl Time {
    pub fn new(head: &Head, binding: Binding) -> Self {
        let new = |direction| Self {
            binding,
            direction,
            clock: Clock::default(),
            follows_header: false,
            shift: None,
            last: 0.0,
        };
        let times = new(1.0).first_times(head);
        let steps = |order| times.windows(2).filter(|pair| pair[0].partial_cmp(&pair[1]) == Some(order)).count();
        // A few steps back are damage or a new flight. Newest first, nearly all go back.
        new(if steps(Ordering::Greater) > 4 * steps(Ordering::Less) + 1 { -1.0 } else { 1.0 })
    }

    fn first_times(mut self, head: &Head) -> Vec<f64> {
        head.cells(self.binding.column).into_iter().filter_map(|cell| self.read(head, cell)).collect()
    }

    pub fn read(&mut self, head: &Head, cell: &[u8]) -> Option<f64> {
        if self.binding.unit != Some(CLOCK) {
            let count = head.decimal.number(cell).filter(|count| count.is_finite())?;
            let factor = self.binding.unit.map_or(1.0, |unit| unit.factor);
            let count = count + *self.shift.get_or_insert(if count * factor > EPOCH_S { -count } else { 0.0 });
            // Dividing by 1000 is exact where multiplying by 0.001 is not.
            return Some(if factor < 1.0 { count / factor.recip().round() } else { count * factor });
        }
        let (seconds, has_date) = cell::clock(cell).filter(|(seconds, _)| seconds.is_finite())?;
        // A spreadsheet may have cut the clock to minutes and seconds.
        let period = if has_date || cell.iter().filter(|&&byte| byte == b':').count() > 1 { DAY_S } else { 3600.0 };
        let shift = match self.shift {
            Some(shift) => shift + ((self.last - seconds) / period).round() * period,
            None if has_date => -seconds,
            None => 0.0,
        };
        (self.shift, self.last) = (Some(shift), seconds);
        Some(((seconds + shift) * 1e6).round() / 1e6)
    }

    /// Whether the clock has gone back for good, or jumps under a new header, so that another flight starts.
    pub fn starts_again(&mut self, time_s: f64) -> bool {
        let time_s = time_s * self.direction;
        if self.clock == Clock::default() {
            self.clock = Clock::starting_at(time_s);
        }
        let follows_header = std::mem::take(&mut self.follows_header);
        let jumps = (time_s - self.clock.latest_s()).abs() >= JUMP_S;
        let again = (follows_header && jumps) || matches!(self.clock.tick(time_s), Tick::Back { for_good: true });
        if again {
            self.clock = Clock::starting_at(time_s);
        }
        again
    }
}
