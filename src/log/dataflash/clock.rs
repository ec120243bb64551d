//! The time of a DataFlash log, which a few wild stamps must not disturb.

use crate::log::record::Row;

/// Rows of different messages are out of order by far less than this.
const JUMP_S: f64 = 10.0;
/// So many rows in a row make a jump real.
const ROWS_TO_GO_FORWARD: u32 = 8;
const ROWS_TO_GO_BACK: u32 = 32;

/// Which field of a message holds its time.
#[derive(Clone, Copy)]
pub enum TimeSource {
    Microseconds(usize),
    Milliseconds(usize),
    /// The only clock in the oldest logs is the receiver's time of week in milliseconds, good while it has a fix.
    TimeOfWeek {
        field: usize,
        status: usize,
    },
}

pub enum Tick {
    Onward,
    Back { for_good: bool },
}

#[derive(Default)]
pub struct Clock {
    now_s: f64,
    /// The latest stamp that is far from `now_s`, and how many in a row agreed with it.
    rival: (f64, u32),
    first_time_of_week_ms: Option<f64>,
}

impl Clock {
    #[inline]
    pub fn read(&mut self, source: TimeSource, row: &impl Row) -> Option<f64> {
        const WEEK_MS: f64 = 7.0 * 24.0 * 3600e3;
        let time_s = match source {
            TimeSource::Microseconds(field) => row.number(field) / 1e6,
            TimeSource::Milliseconds(field) => row.number(field) / 1e3,
            TimeSource::TimeOfWeek { field, status } => {
                let time_ms = Some(row.number(field)).filter(|&time| time > 0.0 && row.number(status) >= 2.0)?;
                (time_ms - *self.first_time_of_week_ms.get_or_insert(time_ms)).rem_euclid(WEEK_MS) / 1e3
            }
        };
        time_s.is_finite().then_some(time_s)
    }

    #[inline]
    pub fn tick(&mut self, time_s: f64) -> Tick {
        let now_s = self.now_s;
        if (time_s - now_s).abs() < JUMP_S {
            (self.now_s, self.rival.1) = (time_s, 0);
            return Tick::Onward;
        }
        let agreeing = if (time_s - self.rival.0).abs() < JUMP_S { self.rival.1 + 1 } else { 1 };
        self.rival = (time_s, agreeing);
        if time_s < now_s {
            // Some firmware stamps whole runs of parameters and definitions with zero.
            self.rival.1 -= u32::from(time_s == 0.0);
            return Tick::Back { for_good: agreeing >= ROWS_TO_GO_BACK };
        }
        if agreeing >= ROWS_TO_GO_FORWARD {
            self.now_s = time_s;
        }
        Tick::Onward
    }

    /// The time to give a row that has none. It follows a forward jump at once.
    pub fn latest_s(&self) -> f64 {
        if self.rival.1 > 0 { self.rival.0.max(self.now_s) } else { self.now_s }
    }
}
