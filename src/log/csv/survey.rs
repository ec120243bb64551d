//! What each column of a table holds from its first row to its last, in little memory.

use csv::ByteRecord;

use super::cell::Decimal;
use super::table::{Head, cell_of};
use crate::flight::statistics::quantile;

pub struct Survey {
    decimal: Decimal,
    rows: u64,
    pub columns: Vec<Column>,
}

/// In the column's own unit.
#[derive(Default)]
pub struct Column {
    holds_words: bool,
    range: Option<(f64, f64)>,
    values: Sample,
    /// How much it changes from row to row. A value that is only repeated does not count.
    slopes: Sample,
    /// The row at which it took its latest value, and that value.
    latest: Option<(u64, f64)>,
}

impl Survey {
    pub fn new(head: &Head) -> Self {
        let column = |column| Column { holds_words: head.holds_words(column), ..Column::default() };
        Self { decimal: head.decimal, rows: 0, columns: (0..head.names.len()).map(column).collect() }
    }

    /// Passes over a comment.
    pub fn add(&mut self, row: &ByteRecord) {
        if cell_of(row, 0).starts_with(b"#") {
            return;
        }
        self.rows += 1;
        for (place, column) in self.columns.iter_mut().enumerate().take(row.len()) {
            let cell = cell_of(row, place);
            if !column.holds_words
                && !cell.is_empty()
                && let Some(value) = self.decimal.number(cell).filter(|value| value.is_finite())
            {
                column.add(self.rows, value);
            }
        }
    }
}

impl Column {
    fn add(&mut self, row: u64, value: f64) {
        self.range = Some(self.range.map_or((value, value), |(least, most)| (least.min(value), most.max(value))));
        self.values.add(value);
        match self.latest {
            Some((_, latest)) if latest == value => return,
            Some((since, latest)) => self.slopes.add((value - latest).abs() / (row - since) as f64),
            None => {}
        }
        self.latest = Some((row, value));
    }

    /// The value that this share of the rows stays under.
    pub fn level(&self, share: f32) -> f64 {
        quantile(self.values.kept.iter().copied(), share).unwrap_or(0.0).into()
    }

    /// The same, whatever the sign.
    pub fn size(&self, share: f32) -> f64 {
        quantile(self.values.kept.iter().map(|value| value.abs()), share).unwrap_or(0.0).into()
    }

    /// How large it gets, leaving out a few wild samples.
    pub fn peak(&self) -> f64 {
        self.size(0.99)
    }

    /// How fast it changes for each row, leaving out the jumps of an angle that wraps.
    pub fn steepest(&self) -> Option<f64> {
        quantile(self.slopes.kept.iter().copied(), 0.98).map(f64::from)
    }

    /// Such as "-35.21 to 31.6"; empty if it holds no number.
    pub fn range(&self) -> String {
        self.range.map(|(least, most)| format!("{} to {}", rounded(least), rounded(most))).unwrap_or_default()
    }
}

fn rounded(value: f64) -> String {
    const LONGEST: f64 = 1e20;
    let short = format!("{value:.3e}");
    match value.abs() {
        1e3..LONGEST => format!("{value:.0}"),
        0.0 | 1e-6..1e3 => short.parse().unwrap_or(value).to_string(),
        _ => short,
    }
}

/// Evenly spaced ones of the numbers that it is given.
#[derive(Default)]
struct Sample {
    kept: Vec<f32>,
    given: u64,
    halvings: u32,
}

impl Sample {
    fn add(&mut self, value: f64) {
        const MOST: usize = 2048;
        if self.given.trailing_zeros() >= self.halvings {
            self.kept.push(value as f32);
        }
        self.given += 1;
        if self.kept.len() == MOST {
            self.kept = self.kept.iter().step_by(2).copied().collect();
            self.halvings += 1;
        }
    }
}
