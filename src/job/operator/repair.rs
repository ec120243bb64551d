//! The repaired CSV.

use serde::{Deserialize, Serialize};

use super::{Diagnose, FlightReport};
use crate::diagnose::assess::repair::repair;
use crate::job::{JobError, Task};
use crate::log::{ExtraColumn, LogFile, write_csv_with};
use crate::progress::OnProgress;

/// Diagnoses a log, and writes a flight with each faulty stretch replaced.
///
/// Of several flights it takes the one with a fault, or else the longest in the air.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repair(pub Diagnose);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repaired {
    pub csv: String,
    /// The number of the flight that `csv` holds.
    pub flight: usize,
    /// What [`Diagnose`] gives.
    pub reports: Vec<FlightReport>,
}

impl Task for Repair {
    type Output = Repaired;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Repaired, JobError> {
        let Self(diagnose) = self;
        let mut source = diagnose.read(files, progress)?;
        let judge = |(number, flight): &(usize, _)| diagnose.judge(&source, *number, flight, progress);
        let (reports, traces): (Vec<_>, Vec<_>) = source.flights.iter().map(judge).unzip();
        let claim = |&index: &usize| {
            let diagnosis = &reports[index].diagnosis;
            (!diagnosis.findings.is_empty(), diagnosis.airborne_s() as u64)
        };
        let chosen = (0..reports.len()).rev().max_by_key(claim).expect("a source holds a flight");

        let (number, mut flight) = source.flights.swap_remove(chosen);
        let traces = reports[chosen].evidence.as_ref().map_or(&traces[chosen], |evidence| &evidence.traces);
        let findings: Vec<_> = reports[chosen].diagnosis.findings.iter().map(|explained| &explained.finding).collect();
        let patches = repair(&mut flight, &findings, traces);
        let columns: Vec<_> = (patches.iter())
            .flat_map(|patch| {
                [("measured", &patch.measured), ("sigma", &patch.sigma), ("trusted", &patch.trusted)].map(
                    |(suffix, series)| ExtraColumn {
                        name: format!("{}_{suffix}", patch.channel),
                        signal: series.signal(),
                    },
                )
            })
            .collect();
        let mut csv = Vec::new();
        write_csv_with(&flight, &columns, &mut csv)?;
        Ok(Repaired { csv: String::from_utf8(csv)?, flight: number, reports })
    }
}
