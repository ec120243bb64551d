//! What each preset measures in one run.

mod against_bp;
mod angles;
mod cases;
mod estimators;
pub(super) mod fleet;
mod grids;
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

/// The settings that logs leave with nothing to change.
const OF_THE_SIMULATOR: [&str; 5] = ["noise", "airframe", "flights", "flight_s", "test_flights"];

pub fn run(place: &Place, files: &[&dyn LogFile], progress: OnProgress) -> Result<Report, JobError> {
    if let Some(swept) = place.swept.filter(|swept| !files.is_empty() && OF_THE_SIMULATOR.contains(&swept.key)) {
        return Err(JobError(format!("{} changes only simulated flights; sweep it without logs", swept.key)));
    }
    let mut report = Report::default();
    let files = in_order(files, &mut report.logs)?;
    let study = match place.study {
        Study::Estimators => estimators::run,
        Study::AgainstBp => against_bp::run,
        Study::Passes => grids::by_passes,
        Study::Depth => grids::by_depth,
        Study::Cases => cases::run,
        Study::Fleet => fleet::run,
        Study::Link => link::run,
    };
    study(place, &files, &mut report, progress)?;
    Ok(report)
}

/// Each log once, in the order of the hashes, so that neither their names nor the order in which they came changes a
/// figure.
fn in_order<'a>(files: &[&'a dyn LogFile], hashes: &mut Vec<LogHash>) -> Result<Vec<&'a dyn LogFile>, JobError> {
    let mut ordered = Vec::new();
    for &file in files {
        let hash = LogHash::of(file)?;
        if let Err(place) = hashes.binary_search_by(|known| known.sha256.cmp(&hash.sha256)) {
            hashes.insert(place, hash);
            ordered.insert(place, file);
        }
    }
    Ok(ordered)
}

/// Gives each flight in the logs to `take`, which says whether it could use it. A log that gives nothing has `lack`, and
/// costs a note, unless all do.
fn read_flights(
    files: &[&dyn LogFile],
    report: &mut Report,
    lack: &str,
    take: &mut dyn FnMut(&str, Flight) -> bool,
) -> Result<(), JobError> {
    let mut faults = Vec::new();
    for &file in files {
        let (name, mut is_used) = (base_name(file.name()), false);
        match log::read(file, &ReadOptions::default(), &mut |_| {}) {
            Ok(log) => {
                log.flights.into_iter().for_each(|flight| is_used |= take(name, flight));
                faults.extend((!is_used).then(|| format!("{name}: it has {lack}")));
            }
            Err(error) => faults.push(format!("{name}: {error}")),
        }
    }
    if !files.is_empty() && faults.len() == files.len() {
        return Err(JobError(format!("no log can be used; give others, or none. {}", faults.join(". "))));
    }
    faults.iter().for_each(|fault| report.note(&format!("Left out {fault}.")));
    Ok(())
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
        linear_skip: values.is("linear_skip", "yes"),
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
