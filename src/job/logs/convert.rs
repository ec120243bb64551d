//! A flight as Lapwing's CSV, with faults written in if asked.

use serde::{Deserialize, Serialize};

use super::{about, only};
use crate::flight::{Flight, Span};
use crate::job::{JobError, Task};
use crate::log::{self, Damage, LogFile, ReadOptions};
use crate::progress::OnProgress;
use crate::sim::fault::Fault;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Convert {
    pub read: ReadOptions,
    /// Without it, the flight that is longest in the air.
    pub flight: Option<usize>,
    pub faults: Vec<Fault>,
    /// For faults that add noise.
    pub seed: u64,
}

/// A conversion's content, and what the user should know of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Converted<T = String> {
    pub content: T,
    pub damage: Vec<Damage>,
    pub notes: Vec<String>,
}

impl Convert {
    /// The flight to write, for a caller that can write it without holding all its text.
    pub fn flight(&self, file: &dyn LogFile, progress: OnProgress) -> Result<Converted<Flight>, JobError> {
        let mut log = log::read_unhashed(file, &self.read, progress).map_err(about(file))?;
        let (damage, mut notes) = (std::mem::take(&mut log.damage), std::mem::take(&mut log.notes));
        let index = self.flight.unwrap_or_else(|| longest(&log.flights));
        if self.flight.is_none() && log.flights.len() > 1 {
            notes.push(format!("This is flight {} of {}, the longest.", index + 1, log.flights.len()));
        }
        let mut content = log.into_flight(index).map_err(about(file))?;
        for (fault, offset) in self.faults.iter().zip(0..) {
            fault.write_into(&mut content, self.seed.wrapping_add(offset))?;
        }
        Ok(Converted { content, damage, notes })
    }
}

impl Task for Convert {
    type Output = Converted;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Converted, JobError> {
        let Converted { content, damage, notes } = self.flight(only(files)?, progress)?;
        let mut text = Vec::new();
        log::write_csv(&content, &mut text)?;
        Ok(Converted { content: String::from_utf8(text)?, damage, notes })
    }
}

fn longest(flights: &[Flight]) -> usize {
    let milliseconds = |flight: &Flight| {
        let airborne_s = Span::total_seconds(&flight.airborne());
        [airborne_s, flight.span().map_or(0.0, |span| span.seconds())].map(|seconds| (seconds * 1e3) as u64)
    };
    (0..flights.len()).rev().max_by_key(|&index| milliseconds(&flights[index])).unwrap_or(0)
}
