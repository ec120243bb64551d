//! Which file has which hash.

use lapwing::job::JobError;
use lapwing::job::operator::FlightReport;
use lapwing::job::share::{Fingerprint, Identify, State};
use leptos::prelude::*;
use web_sys::File;

use super::Links;
use crate::components::Activity;

impl Links {
    /// Hashes the files in a worker, unless that has been done.
    pub async fn identify(self, activity: Activity, files: &[File]) -> Result<Vec<Fingerprint>, JobError> {
        if let Some(known) = untrack(|| self.fingerprints(files)) {
            return Ok(known);
        }
        let fingerprints = activity.run(Identify {}, files).await?;
        self.known.write().extend(fingerprints.iter().copied().zip(files.iter().cloned()));
        Ok(fingerprints)
    }

    /// Takes a log's hash from its diagnosis, which saves reading it twice.
    pub fn recognise(self, file: Option<&File>, flights: &[FlightReport]) {
        let log = flights.first().and_then(|flight| flight.provenance.logs.first());
        self.known.write().extend(log.map(Fingerprint::of_log).zip(file.cloned()));
    }

    /// `None` unless all are known.
    pub fn fingerprints(self, files: &[File]) -> Option<Vec<Fingerprint>> {
        let known = self.known.read();
        files.iter().map(|file| Some(known.iter().find(|(_, other)| other == file)?.0)).collect()
    }

    /// The one that was given last, since an earlier one may have been moved.
    pub(super) fn file(self, wanted: Fingerprint) -> Option<File> {
        Some(self.known.read().iter().rfind(|(fingerprint, _)| *fingerprint == wanted)?.1.clone())
    }

    pub(super) fn missing_vehicle(self, state: &State) -> Option<Fingerprint> {
        state.vehicle().filter(|&vehicle| self.hangar.name_of(vehicle).is_none())
    }

    /// The logs to restore a state with, if all that it needs is at hand.
    pub(super) fn files_for(self, state: &State) -> Option<Vec<File>> {
        let logs: Option<Vec<File>> = state.logs().iter().map(|&log| self.file(log)).collect();
        match (state, self.missing_vehicle(state)) {
            (State::Vehicles(wanted), None) if wanted.vehicle.is_some() => Some(Vec::new()),
            (State::Vehicles(_), Some(_)) => logs.filter(|logs| !logs.is_empty()),
            (_, missing) => logs.filter(|_| missing.is_none()),
        }
    }
}
