//! What the Link page has been asked, and what came back.

use std::sync::Arc;

use lapwing::flight::Span;
use lapwing::job::link::{Experiment, Fill, Outcome, Settings, Transmit, Transmitted};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::browser::download;
use crate::components::Activity;
use crate::workers;

/// Everything that the user has chosen, but for the logs themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub settings: Settings,
    /// The places, among the logs, of those that test. The others teach.
    pub test_logs: Vec<usize>,
    /// The test flight on show, whether its commands are, and the time in view.
    pub flight: usize,
    pub commands: bool,
    pub view: Option<Span>,
}

#[derive(Clone, Copy, Default)]
pub struct Session {
    pub request: RwSignal<Request>,
    pub files: RwSignal<Vec<File>>,
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    pub transmitted: RwSignal<Option<Arc<Transmitted>>>,
    pub training: Activity,
    pub sending: Activity,
    pub saving: Activity,
}

impl Session {
    /// The last of several logs tests. With none, the sample runs.
    pub fn open(self, files: Vec<File>) {
        let test_logs = if files.len() > 1 { vec![files.len() - 1] } else { Vec::new() };
        self.request.update(|request| {
            *request = Request { settings: request.settings.clone(), test_logs, ..Request::default() }
        });
        self.files.set(files);
        self.outcome.set(None);
        self.train();
    }

    pub fn train(self) {
        let Request { settings, test_logs, .. } = self.request.get_untracked();
        let mut files: Vec<(usize, File)> = self.files.get_untracked().into_iter().enumerate().collect();
        tiny_sort::stable::sort_by_key(&mut files, |(place, _)| test_logs.contains(place));
        let test_files = files.iter().filter(|(place, _)| test_logs.contains(place)).count();
        let files: Vec<File> = files.into_iter().map(|(_, file)| file).collect();
        self.sending.cancel();
        self.training.start(async move {
            let outcome = self.training.run(Experiment { settings, test_files, model: None }, &files).await?;
            self.transmitted.set(None);
            self.request.update(|request| request.flight = request.flight.min(outcome.flights.len() - 1));
            self.outcome.set(Some(Arc::new(outcome)));
            Ok(())
        });
    }

    /// Sends the chosen flight through the link as it is now set.
    pub fn transmit(self) {
        let (Some(outcome), request) = (self.outcome.get_untracked(), self.request.get_untracked()) else { return };
        let Some(flight) = outcome.flights.get(request.flight).cloned() else { return };
        let task = Transmit { model: outcome.model.clone(), flight, impairment: request.settings.impairment };
        self.sending.start(async move {
            self.transmitted.set(Some(Arc::new(workers::run(task, &[], |_| {}).await?)));
            Ok(())
        });
    }

    pub fn save_filled(self, outcome: &Outcome) {
        let task = Fill { model: outcome.model.clone(), flights: outcome.flights.clone() };
        self.saving.start(async move {
            download("link-filled.csv", self.saving.run(task, &[]).await?.as_bytes());
            Ok(())
        });
    }

    /// One value of the request, which changes only when that value does.
    pub fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        of: impl Fn(&Request) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| of(&self.request.read()))
    }
}
