//! One device's rows, on their way from a table to a stream.

use crate::flight::retain_rows;

/// The values of each channel, all equally many.
pub type Columns = Vec<Vec<f32>>;

/// The samples of one device, in the engine's units and in file order.
pub struct Reading {
    pub device: String,
    pub time_s: Vec<f64>,
    pub columns: Columns,
}

impl Reading {
    /// Of a device without a name.
    pub fn new(time_s: &[f64], columns: Columns) -> Self {
        Self { device: String::new(), time_s: time_s.to_vec(), columns }
    }

    pub fn named(self, device: String) -> Self {
        Self { device, ..self }
    }

    pub fn retain(mut self, keep: &[bool]) -> Self {
        retain_rows(&mut self.time_s, &mut self.columns, keep);
        self
    }

    /// Leaves out rows that only repeat the sensor's last sample, going by the time at which it took them.
    pub fn fresh(self, source_times: Option<Vec<f64>>) -> Self {
        let Some(times) = source_times.filter(|times| times.first() != times.last()) else { return self };
        let keep: Vec<bool> = (0..times.len()).map(|row| row == 0 || times[row] != times[row - 1]).collect();
        self.retain(&keep)
    }

    /// The same where the log does not say when. A value that is held for longer than it takes to sample stays.
    pub fn without_held_rows(self) -> Self {
        const LONGEST_PERIOD_S: f64 = 0.25;
        let mut kept_s = f64::NEG_INFINITY;
        let is_new = |(row, &time_s): (usize, &f64)| {
            let changed = row == 0 || self.columns.iter().any(|it| it[row].to_bits() != it[row - 1].to_bits());
            let keep = changed || (time_s - kept_s).abs() > LONGEST_PERIOD_S;
            kept_s = if keep { time_s } else { kept_s };
            keep
        };
        let keep: Vec<bool> = self.time_s.iter().enumerate().map(is_new).collect();
        self.retain(&keep)
    }

    /// Puts rows that were written newest first the other way round.
    pub fn oldest_first(mut self) -> Self {
        if self.time_s.is_sorted_by(|a, b| a >= b) && self.time_s.first() > self.time_s.last() {
            self.time_s.reverse();
            self.columns.iter_mut().for_each(|column| column.reverse());
        }
        self
    }

    /// Whether it holds nothing but zeros and NaN.
    pub fn is_silent(&self) -> bool {
        self.columns.iter().flatten().all(|&value| value == 0.0 || !value.is_finite())
    }
}
