//! The field explorer: any numeric field of a log, read on demand.

use serde::{Deserialize, Serialize};

use super::{about, only};
use crate::flight::Series;
use crate::job::{JobError, Task};
use crate::log::fields::{self, FieldSamples, FieldSummary};
use crate::log::{LogFile, ReadError, ReadOptions};
use crate::progress::OnProgress;

/// A flight's fields whose names have every word of `search`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListFields {
    pub read: ReadOptions,
    pub flight: usize,
    pub search: String,
}

impl Task for ListFields {
    type Output = Vec<FieldSummary>;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Vec<FieldSummary>, JobError> {
        let file = only(files)?;
        let all = fields::list(file, &self.read, progress).map_err(about(file))?;
        let missing = ReadError::NoSuchFlight { flights: all.len() };
        let mut found = all.into_iter().nth(self.flight).ok_or(missing).map_err(about(file))?;
        found.retain(|field| fields::matches(&field.name, &self.search));
        Ok(found)
    }
}

/// The named fields, ready to plot: a series for each, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadFields {
    pub read: ReadOptions,
    pub flight: usize,
    pub names: Vec<String>,
}

impl ReadFields {
    /// Every sample at full precision, and the reader's notes.
    pub fn samples(
        &self,
        file: &dyn LogFile,
        progress: OnProgress,
    ) -> Result<(Vec<FieldSamples>, Vec<String>), JobError> {
        fields::read(file, &self.read, self.flight, &self.names, progress).map_err(about(file))
    }
}

impl Task for ReadFields {
    type Output = Vec<Series>;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Vec<Series>, JobError> {
        Ok(self.samples(only(files)?, progress)?.0.iter().map(plottable).collect())
    }
}

/// The named fields as the text of a CSV, with every sample at full precision.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldsCsv(pub ReadFields);

impl Task for FieldsCsv {
    type Output = String;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<String, JobError> {
        let mut text = Vec::new();
        fields::write_csv(&self.0.samples(only(files)?, progress)?.0, &mut text)?;
        Ok(String::from_utf8(text)?)
    }
}

/// A long field keeps only the lowest and highest of each run of samples, so that spikes survive.
fn plottable(field: &FieldSamples) -> Series {
    const MOST_POINTS: usize = 200_000;
    let run = field.values.len().div_ceil(MOST_POINTS / 2).max(1);
    let mut series = Series::default();
    for (time_s, values) in field.time_s.chunks(run).zip(field.values.chunks(run)) {
        let by_value = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
        let mut rows = [(0..values.len()).min_by(by_value), (0..values.len()).max_by(by_value)];
        tiny_sort::stable::sort(&mut rows);
        for row in rows.into_iter().flatten() {
            if series.time_s.last().is_none_or(|&last| time_s[row] > last) {
                series.push(time_s[row], values[row] as f32);
            }
        }
    }
    series
}
