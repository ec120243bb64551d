//! Diagnosing flights and learning vehicles.

pub mod provenance;

use serde::{Deserialize, Serialize};

use super::{JobError, Task, tasks};
use crate::log::LogFile;
use crate::progress::OnProgress;

tasks!(Operator: OperatorJob { Diagnose(Diagnose) });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnose {}

impl Task for Diagnose {
    type Output = ();

    fn run(&self, _files: &[&dyn LogFile], _progress: OnProgress) -> Result<(), JobError> {
        Err(JobError("this task is not built yet".into()))
    }
}

/// A file's name without its folders, which can give away a person or a place.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
