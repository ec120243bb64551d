//! Experiments that compare methods.
//!
//! An [`Experiment`] is a [`Preset`] with some settings changed. [`Experiment::plan`] splits it into [`Run`]s, which may
//! finish in any order and on any worker, and [`Experiment::report`] sums up whichever have finished.

pub(super) mod cost;
mod experiment;
mod figure;
mod groups;
mod presets;
mod report;
mod setting;
mod sheet;
mod studies;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{JobError, Task, tasks};
use crate::log::LogFile;
use crate::progress::OnProgress;
pub use experiment::{Experiment, Sweep};
pub use figure::Draw;
pub use presets::{PRESETS, Preset};
pub use report::Report;
pub use setting::{Allowed, Setting};
pub use sheet::{Cell, Chart, Column, Point, Role, Row, Series, Style, Table, file_stem};

tasks!(Compare: CompareJob { Run(Run), Draw(Draw) });

static CLOCK: OnceLock<fn() -> f64> = OnceLock::new();

/// Lends runs a clock that counts seconds. Without one, their timing columns stay empty.
pub fn lend_clock(seconds: fn() -> f64) {
    CLOCK.get_or_init(|| seconds);
}

fn now_s() -> f64 {
    CLOCK.get().map_or(f64::NAN, |seconds| seconds())
}

/// One part of an experiment, for one seed and one value of its sweep. It takes all the experiment's logs, in any order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub experiment: Experiment,
    /// Its place in the plan.
    pub index: usize,
}

/// What a run measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    index: usize,
    report: Report,
}

impl Task for Run {
    type Output = Finished;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Finished, JobError> {
        self.experiment.check().map_err(JobError)?;
        let place = self.experiment.place(self.index).map_err(JobError)?;
        Ok(Finished { index: self.index, report: studies::run(&place, files, progress)? })
    }
}
