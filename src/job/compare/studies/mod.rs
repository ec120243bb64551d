//! What each preset measures in one run.

mod angles;
mod cases;
mod estimators;
pub(super) mod fleet;
pub(super) mod link;

use super::Report;
use super::experiment::Place;
use super::presets::Study;
use crate::flight::Flight;
use crate::job::JobError;
use crate::job::operator::base_name;
use crate::job::operator::provenance::LogHash;
use crate::learn::DbnParams;
use crate::log::{self, LogFile, ReadOptions};
use crate::progress::OnProgress;

const OF_THE_SIMULATOR: [&str; 5] = ["noise", "airframe", "flights", "flight_s", "test_flights"];

pub fn run(place: &Place, files: &[&dyn LogFile], progress: OnProgress) -> Result<Report, JobError> {
    if let Some(swept) = place.swept.filter(|swept| !files.is_empty() && OF_THE_SIMULATOR.contains(&swept.key)) {
        return Err(JobError(format!("{} changes only simulated flights; sweep it without logs", swept.key)));
    }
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
        Study::Estimators => estimators::run(place, &files, &mut report, progress)?,
        Study::Passes => {
            angles::by_passes(place, &angles::split(place, &files, 0, &mut report)?, &mut report, progress)?
        }
        Study::AgainstBp | Study::Depth | Study::Cases => {
            let split = angles::split(place, &files, place.values.count("test_flights"), &mut report)?;
            let study = match place.study {
                Study::AgainstBp => angles::against_bp,
                Study::Depth => angles::by_depth,
                _ => cases::run,
            };
            study(place, &split, &mut report, progress)?;
        }
        Study::Fleet if !files.is_empty() => {
            return Err(JobError("the fleet is simulated, and takes no logs; run it without them".into()));
        }
        Study::Fleet => fleet::run(place, &mut report, progress)?,
        Study::Link => link::run(place, &files, &mut report, progress)?,
    }
    Ok(report)
}

/// What `prepare` makes of each flight in the logs. A log that gives nothing costs a note, unless all do.
fn read_flights<T>(
    files: &[&dyn LogFile],
    report: &mut Report,
    lack: &str,
    prepare: impl Fn(&str, Flight) -> Option<T>,
) -> Result<Vec<T>, JobError> {
    let (mut prepared, mut faults) = (Vec::new(), Vec::new());
    for &file in files {
        let (name, before) = (base_name(file.name()), prepared.len());
        match log::read(file, &ReadOptions::default(), &mut |_| {}) {
            Ok(log) => {
                prepared.extend(log.flights.into_iter().filter_map(|flight| prepare(name, flight)));
                faults.extend((prepared.len() == before).then(|| format!("{name}: it has {lack}")));
            }
            Err(error) => faults.push(format!("{name}: {error}")),
        }
    }
    if prepared.is_empty() && !faults.is_empty() {
        return Err(JobError(format!("no log can be used; give others, or none. {}", faults.join(". "))));
    }
    faults.iter().for_each(|fault| report.note(&format!("Left out {fault}.")));
    Ok(prepared)
}

/// Lapwing's own DBN. The layers after the first are half as wide.
fn network(Place { values, seed, .. }: &Place, depth: usize) -> DbnParams {
    let units = values.count("units");
    DbnParams {
        layers: (0..depth).map(|layer| if layer == 0 { units } else { units / 2 }).collect(),
        pre_training_passes: values.count("rbm_passes"),
        pre_training_rate: values.number("rbm_rate"),
        passes: values.count("passes"),
        batch: values.count("batch"),
        rate: values.number("rate"),
        momentum: values.number("momentum"),
        weight_decay: values.number("weight_decay"),
        linear_skip: values.count("linear_skip") == 0,
        seed: (*seed).into(),
        ..DbnParams::default()
    }
}

fn percent(share: Option<f32>) -> f64 {
    100.0 * figure(share)
}

fn figure(value: Option<f32>) -> f64 {
    value.map_or(f64::NAN, f64::from)
}
