//! What each preset measures in one run.

mod fleet;
mod link;

use super::Report;
use super::experiment::Place;
use super::presets::Study;
use crate::job::JobError;
use crate::job::operator::provenance::LogHash;
use crate::log::LogFile;
use crate::progress::OnProgress;

pub fn run(place: &Place, files: &[&dyn LogFile], progress: OnProgress) -> Result<Report, JobError> {
    // In the order of their hashes, so that neither their names nor the order in which they came changes a figure.
    let mut logs = Vec::new();
    for &file in files {
        logs.push((LogHash::of(file)?, file));
    }
    logs.sort_by(|a, b| a.0.sha256.cmp(&b.0.sha256));
    logs.dedup_by(|a, b| a.0.sha256 == b.0.sha256);
    let (logs, files): (Vec<_>, Vec<_>) = logs.into_iter().unzip();
    let mut report = Report { logs, ..Report::default() };
    match place.study {
        Study::Fleet if !files.is_empty() => {
            return Err(JobError("the fleet is simulated, and takes no logs; run it without them".into()));
        }
        Study::Fleet => fleet::run(place, &mut report, progress)?,
        Study::Link => link::run(place, &files, &mut report, progress)?,
    }
    Ok(report)
}

fn percent(share: Option<f32>) -> f64 {
    100.0 * figure(share)
}

fn figure(value: Option<f32>) -> f64 {
    value.map_or(f64::NAN, f64::from)
}
