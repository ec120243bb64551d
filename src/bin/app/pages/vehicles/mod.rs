//! The Vehicles page: train a model on one vehicle's flights, keep it, and watch its sensors over time.

mod card;

use lapwing::diagnose::assess::words;
use lapwing::diagnose::sensors::Settings;
use lapwing::job::JobError;
use lapwing::job::model_file::{self, ModelFileError};
use lapwing::job::operator::{LeftOut, Train};
use leptos::prelude::*;
use web_sys::File;

use super::hangar::Hangar;
use super::sensor_settings::{SensorSettings, estimator_label};
use crate::browser::bytes_of;
use crate::components::{Activity, ActivityPanel, DropZone, FileButton, Folded, Notice, Table, Tone, cells};

const UNNAMED: &str = "My vehicle";

/// What the latest training or loading came to.
#[derive(Clone)]
struct News {
    text: String,
    left_out: Vec<LeftOut>,
}

#[component]
pub fn VehiclesPage() -> impl IntoView {
    let (hangar, activity) = (expect_context::<Hangar>(), Activity::default());
    let request = RwSignal::new(Train::default());
    let news = RwSignal::new(None::<News>);
    let take = move |files: Vec<File>| {
        news.set(None);
        activity.start(async move {
            let is_model = |file: &File| file.name().to_lowercase().ends_with(&format!(".{}", model_file::EXTENSION));
            let logs: Vec<File> = files.iter().filter(|file| !is_model(file)).cloned().collect();
            news.set(Some(if logs.is_empty() {
                load(hangar, &files).await?
            } else {
                train(hangar, activity, request.get_untracked(), &logs).await?
            }));
            Ok(())
        });
    };
    let load_chosen = move |files: Vec<File>| {
        news.set(None);
        activity.start(async move { load(hangar, &files).await.map(|loaded| news.set(Some(loaded))) });
    };
    let saved = move || match hangar.all() {
        none if none.is_empty() => view! { <p class="muted">"No vehicle is saved in this browser yet."</p> }.into_any(),
        all => all.into_iter().map(card::vehicle).collect_view().into_any(),
    };
    view! {
        <header class="stack tight">
            <h1>"Vehicles"</h1>
            <p class="lead">
                "Teach Lapwing one vehicle from its healthy flights. It then finds faults that are there from take-off, "
                "and shows each sensor drifting from flight to flight."
            </p>
        </header>
        {move || news.get().map(news_view)}
        {saved}
        <section class="card">
            <h2>"Add a vehicle"</h2>
            <div class="fields">
                <label class="field">
                    <span>"Name"</span>
                    <input placeholder=UNNAMED maxlength="100" on:input=move |event| request.write().name = event_target_value(&event) />
                </label>
            </div>
            <DropZone
                prompt="Drop several logs of this vehicle"
                hint="They are taken in order of name. A flight with a fault, a crash or too little in it is left out."
                whole_page=true
                on_files=take
            >
                <FileButton label="Load a .lapwing file" on_files=load_chosen />
            </DropZone>
            <ActivityPanel activity />
        </section>
        <Folded title="Training settings" note=move || estimator_label(request.read().sensors.estimator)>
            <div class="fields">
                <SensorSettings
                    settings=Signal::derive(move || request.read().sensors.clone())
                    on_change=move |sensors: Settings| request.write().sensors = sensors
                />
            </div>
        </Folded>
    }
}

async fn train(hangar: Hangar, activity: Activity, mut task: Train, logs: &[File]) -> Result<News, JobError> {
    if task.name.trim().is_empty() {
        task.name = UNNAMED.into();
    }
    let trained = activity.run(task, logs).await?;
    let flights = words::count(trained.vehicle.history.len(), "flight");
    let name = hangar.add(trained.vehicle).await?;
    Ok(News { text: format!("{name} has learned from {flights}."), left_out: trained.left_out })
}

async fn load(hangar: Hangar, files: &[File]) -> Result<News, JobError> {
    let mut names = Vec::new();
    for file in files {
        let named = |error: ModelFileError| JobError(format!("{}: {error}", file.name()));
        if file.size() > model_file::SIZE_LIMIT as f64 {
            return Err(named(ModelFileError::TooLarge));
        }
        names.push(hangar.add(model_file::load(&bytes_of(file).await?).map_err(named)?).await?);
    }
    Ok(News { text: format!("Loaded {}.", words::list(names)), left_out: Vec::new() })
}

fn news_view(News { text, left_out }: News) -> impl IntoView {
    window().scroll_to_with_x_and_y(0.0, 0.0);
    let table = (!left_out.is_empty()).then(|| {
        view! {
            <section class="card">
                <h2>"Left out of training"</h2>
                <Table label="Left out of training" headings=vec!["Log", "Why"]>
                    {left_out.into_iter().map(|log| cells([log.file, log.reason])).collect_view()}
                </Table>
            </section>
        }
    });
    view! {
        <div role="status">
            <Notice tone=Tone::Good>{text} " To judge a log with it, choose it on the Diagnose page."</Notice>
        </div>
        {table}
    }
}
