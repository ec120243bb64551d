//! Work in progress: its stage, its loss curve, Cancel, and what went wrong.

use std::pin::Pin;

use futures::future::{AbortHandle, abortable};
use lapwing::chart::{Colour, Line, LinePlot};
use lapwing::job::{Job, JobError, Task};
use lapwing::progress::Progress;
use leptos::prelude::*;
use web_sys::File;

use super::{Chart, Notice, Tone};
use crate::workers;

/// One piece of background work at a time. It is cancelled when its component goes.
#[derive(Clone, Copy)]
pub struct Activity {
    progress: RwSignal<Option<Progress>>,
    /// The losses of the latest stage that reported any.
    losses: RwSignal<(String, Vec<f32>)>,
    error: RwSignal<Option<JobError>>,
    running: StoredValue<Option<AbortHandle>>,
}

impl Default for Activity {
    fn default() -> Self {
        let running = StoredValue::new(None::<AbortHandle>);
        on_cleanup(move || _ = running.try_with_value(|running| running.as_ref().map(AbortHandle::abort)));
        Self { progress: RwSignal::default(), losses: RwSignal::default(), error: RwSignal::default(), running }
    }
}

impl Activity {
    /// Starts `work` in place of whatever was running.
    pub fn start(self, work: impl Future<Output = Result<(), JobError>> + 'static) {
        self.start_boxed(Box::pin(work));
    }

    /// Not generic, so that the download holds one copy.
    fn start_boxed(self, work: Pin<Box<dyn Future<Output = Result<(), JobError>>>>) {
        self.cancel();
        self.progress.set(Some(Progress::new("Starting", 0.0)));
        let (work, handle) = abortable(work);
        self.running.set_value(Some(handle.clone()));
        leptos::task::spawn_local(async move {
            if let Ok(result) = work.await
                && !handle.is_aborted()
            {
                self.progress.try_set(None);
                self.error.try_set(result.err());
            }
        });
    }

    /// Runs a task in a worker and shows its progress. Await it in the work given to [`Self::start`].
    pub async fn run<T: Task + Into<Job>>(self, task: T, files: &[File]) -> Result<T::Output, JobError> {
        workers::run(task, files, |progress| self.report(progress)).await
    }

    pub fn report(self, progress: Progress) {
        if let Some(loss) = progress.loss {
            self.losses.update(|(stage, losses)| {
                if *stage != progress.stage {
                    (*stage, *losses) = (progress.stage.clone(), Vec::new());
                }
                losses.push(loss);
            });
        }
        self.progress.set(Some(progress));
    }

    /// Ends the work and its workers at once, and clears any error.
    pub fn cancel(self) {
        if let Some(running) = self.running.write_value().take() {
            running.abort();
        }
        self.progress.set(None);
        self.losses.set(Default::default());
        self.error.set(None);
    }

    pub fn is_running(self) -> bool {
        self.progress.read().is_some()
    }
}

/// Shows an [`Activity`] while it runs or after it failed, and nothing otherwise.
#[component]
pub fn ActivityPanel(activity: Activity) -> impl IntoView {
    let running = Memo::new(move |_| activity.is_running());
    let training = Memo::new(move |_| activity.losses.read().1.len() > 1);
    let stage = Memo::new(move |_| activity.progress.read().as_ref().map(|progress| progress.stage.clone()));
    let done = move || activity.progress.read().as_ref().map_or(0.0, |progress| progress.done);
    let curve = Signal::derive(move || {
        let points = activity.losses.read().1.iter().zip(1..).map(|(&loss, pass)| (pass.into(), loss.into())).collect();
        LinePlot::new("Training loss", "passes", vec![Line::new("", Colour::Green, points)])
    });
    let panel = move || {
        view! {
            <div class="card activity">
                <div class="row spread">
                    <strong role="status">{stage} "…"</strong>
                    <button on:click=move |_| activity.cancel()>"Cancel"</button>
                </div>
                <progress aria-label="Progress" max="1" value=done></progress>
                {move || training.get().then(|| view! { <Chart figure=curve height=130 /> })}
            </div>
        }
    };
    let failure =
        |error: JobError| view! { <div role="alert"><Notice tone=Tone::Bad>{sentence(&error.0)}</Notice></div> };
    view! {
        {move || running.get().then(panel)}
        {move || activity.error.get().map(failure)}
    }
}

/// The engine's messages are written to follow "lapwing: " on a terminal.
pub fn sentence(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default();
    let mut text = message.to_owned();
    // A file's name keeps its case.
    if !first_word.is_empty() && first_word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?', '!']) {
        text.push('.');
    }
    text
}
