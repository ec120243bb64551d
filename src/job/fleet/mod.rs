//! The fleet experiment.

use serde::{Deserialize, Serialize};

use super::{JobError, Task, tasks};
use crate::log::LogFile;
use crate::progress::OnProgress;

tasks!(Fleet: FleetJob { Experiment(Experiment) });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Experiment {}

impl Task for Experiment {
    type Output = ();

    fn run(&self, _files: &[&dyn LogFile], _progress: OnProgress) -> Result<(), JobError> {
        Err(JobError("this task is not built yet".into()))
    }
}
