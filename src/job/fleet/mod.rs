//! The fleet experiment. Each kind of vehicle is a task of its own, so that the two can run side by side.

use serde::{Deserialize, Serialize};

use super::model_file::Model;
use super::operator::provenance::Provenance;
use super::{JobError, Task, tasks};
use crate::fleet::{FleetModel, Kind, KindModel, KindResults, PerKind, Results, Settings, run_experiment, train};
use crate::learn::LearnError;
use crate::log::LogFile;
use crate::progress::OnProgress;

tasks!(Fleet: FleetJob { Train(Train), Experiment(Experiment) });

/// Trains a trigger and a diagnoser, and measures nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Train {
    pub settings: Settings,
    pub kind: Kind,
}

impl Task for Train {
    type Output = KindModel;

    fn run(&self, _files: &[&dyn LogFile], progress: OnProgress) -> Result<KindModel, JobError> {
        Ok(train(&self.settings, self.kind, progress)?)
    }
}

/// Trains as [`Train`] does, and then tests against the baselines.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Experiment {
    pub settings: Settings,
    pub kind: Kind,
}

impl Task for Experiment {
    type Output = (KindModel, KindResults);

    fn run(&self, _files: &[&dyn LogFile], progress: OnProgress) -> Result<Self::Output, JobError> {
        Ok(run_experiment(&self.settings, self.kind, progress)?)
    }
}

/// The experiment's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FleetReport {
    #[serde(flatten)]
    pub provenance: Provenance<Settings>,
    #[serde(flatten)]
    pub results: Results,
}

/// Puts the two kinds' experiments together.
pub fn combine(settings: Settings, outputs: PerKind<(KindModel, KindResults)>) -> (FleetModel, FleetReport) {
    let PerKind { uav, ugv } = outputs;
    let model = FleetModel { noise: settings.noise, kinds: PerKind { uav: uav.0, ugv: ugv.0 } };
    let results = Results::new(PerKind { uav: uav.1, ugv: ugv.1 });
    (model, FleetReport { provenance: Provenance::new(settings, Vec::new()), results })
}

impl Model for FleetModel {
    const KIND: &'static str = "fleet";

    fn check(&self) -> Result<(), String> {
        Kind::ALL.into_iter().try_for_each(|kind| self.kinds[kind].check()).map_err(LearnError::fault)
    }
}
