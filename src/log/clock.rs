//! The time of a log, which a few wild stamps must not disturb.

/// Rows of different messages are out of order by far less than this.
pub const JUMP_S: f64 = 10.0;
/// So many rows in a row make a jump real.
const ROWS_TO_GO_FORWARD: u32 = 8;
const ROWS_TO_GO_BACK: u32 = 32;

pub enum Tick {
    Onward,
    Back { for_good: bool },
}

#[derive(Clone, Default, PartialEq)]
pub struct Clock {
    now_s: f64,
    /// The latest stamp that is far from `now_s`, and how many in a row agreed with it.
    rival: (f64, u32),
}

impl Clock {
    pub fn starting_at(now_s: f64) -> Self {
        Self { now_s, rival: (now_s, 0) }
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
