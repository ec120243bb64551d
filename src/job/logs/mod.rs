//! Looking into logs and converting them.

use serde::{Deserialize, Serialize};

use super::{JobError, Task, tasks};
use crate::log::LogFile;
use crate::progress::OnProgress;

tasks!(Logs: LogsJob { Inspect(Inspect) });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect {}

impl Task for Inspect {
    type Output = ();

    fn run(&self, _files: &[&dyn LogFile], _progress: OnProgress) -> Result<(), JobError> {
        Err(JobError("this task is not built yet".into()))
    }
}
