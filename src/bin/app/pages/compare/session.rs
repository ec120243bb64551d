//! The experiment on screen, and its runs as they end.

use lapwing::job::JobError;
use lapwing::job::compare::{Experiment, Finished, Preset};
use lapwing::job::share::{CompareState, State};
use leptos::prelude::*;
use web_sys::File;

use crate::components::Activity;
use crate::links::Links;
use crate::workers;

#[derive(Clone, Copy)]
pub struct Session {
    pub asked: RwSignal<Option<Experiment>>,
    pub files: RwSignal<Vec<File>>,
    /// A place for each run of the plan, filled when it ends.
    pub ended: RwSignal<Vec<Option<Result<Finished, JobError>>>>,
    /// The runs that a link asks for, if not all.
    only: RwSignal<Option<Vec<usize>>>,
    pub activity: Activity,
    pub links: Links,
}

impl Session {
    pub fn new() -> Self {
        let (asked, files, ended, only, activity) = Default::default();
        Self { asked, files, ended, only, activity, links: expect_context() }
    }

    pub fn run(self, experiment: Experiment) {
        self.ask(Some(experiment), None);
        self.start();
    }

    pub fn use_logs(self, files: Vec<File>) {
        self.files.set(files);
        self.asked.get_untracked().into_iter().for_each(|experiment| self.run(experiment));
    }

    pub fn resume(self) {
        if self.progress().0 > 0 {
            self.only.set(None);
        }
        self.start();
    }

    /// How many runs have ended, and how many there are.
    pub fn progress(self) -> (usize, usize) {
        let ended = self.ended.read();
        (ended.iter().flatten().count(), ended.len())
    }

    fn ask(self, experiment: Option<Experiment>, only: Option<Vec<usize>>) {
        self.activity.cancel();
        let runs = experiment.as_ref().and_then(|experiment| experiment.plan().ok()).map_or(0, |plan| plan.len());
        self.ended.set(vec![None; runs]);
        self.asked.set(experiment);
        self.only.set(only);
    }

    /// The logs stay while a preset that takes none is chosen.
    fn logs(self, experiment: &Experiment) -> Vec<File> {
        if Preset::find(&experiment.preset).is_ok_and(|preset| preset.takes_logs) {
            self.files.get()
        } else {
            Vec::new()
        }
    }

    /// Starts the runs that have not ended.
    fn start(self) {
        let Some(experiment) = self.asked.get_untracked() else { return };
        let (files, only) = (untrack(|| self.logs(&experiment)), self.only.get_untracked());
        self.activity.start(async move {
            self.links.identify(self.activity, &files).await?;
            let mut plan = experiment.plan().map_err(JobError)?;
            plan.retain(|run| only.as_ref().is_none_or(|only| only.contains(&run.index)));
            let total = plan.len();
            plan.retain(|run| self.ended.read_untracked()[run.index].is_none());
            let (files, before) = (&files, total - plan.len());
            let runs = plan.into_iter().map(|run| async move { (run.index, workers::run(run, files, drop).await) });
            let note = |(index, result): (usize, _)| self.ended.write()[index] = Some(result);
            self.activity.run_all("Running the experiment", before, runs, note).await;
            Ok(())
        });
    }

    pub fn state(self) -> Option<State> {
        let Some(experiment) = self.asked.get() else { return Some(State::Compare(CompareState::default())) };
        let (ended, runs) = self.progress();
        let only = match self.activity.is_running() || ended == 0 {
            true => self.only.get(),
            false => (ended < runs).then(|| (0..runs).filter(|&run| self.ended.read()[run].is_some()).collect()),
        };
        let logs = self.links.fingerprints(&self.logs(&experiment))?;
        Some(State::Compare(CompareState::of(experiment, logs, only)))
    }

    pub fn restore(self, state: State, files: Vec<File>) {
        if self.state().as_ref() == Some(&state) {
            return;
        }
        let State::Compare(state) = state else { return };
        self.files.set(files);
        self.ask(state.experiment(), state.only);
        self.start();
    }
}
