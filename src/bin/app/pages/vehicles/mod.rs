//! The Vehicles page: train a model on one vehicle's flights, keep it, and watch its sensors over time.

mod card;

use lapwing::diagnose::assess::words;
use lapwing::diagnose::sensors::Settings;
use lapwing::job::JobError;
use lapwing::job::operator::{LeftOut, Train, Vehicle};
use lapwing::job::share::{Fingerprint, Page, State, VehiclesState};
use lapwing::job::simulation::Simulate;
use lapwing::sim::{Sample, Scenario};
use leptos::prelude::*;
use web_sys::File;

use super::sensor_settings::{estimator_label, sensor_fields};
use crate::browser::scroll_to_top;
use crate::components::{
    Activity, DropZone, FileButton, Folded, Tone, activity_panel, cells, intro, live, notice, table,
};
use crate::hangar::{Hangar, is_model, read_vehicle};
use crate::links::Links;

/// What the latest training or loading came to.
#[derive(Clone)]
struct News {
    text: String,
    left_out: Vec<LeftOut>,
    vehicle: Option<Fingerprint>,
}

#[component]
pub fn VehiclesPage() -> impl IntoView {
    let (hangar, activity) = (expect_context::<Hangar>(), Activity::default());
    let request = RwSignal::new(Train::default());
    let news = RwSignal::new(None::<News>);
    let links = expect_context::<Links>();
    // Those that the latest vehicle learned from, for as long as the settings are the ones that it learned with.
    let taught_by = RwSignal::new(Vec::new());
    let start = move |files: Vec<File>, are_models: bool| {
        news.set(None);
        taught_by.set(Vec::new());
        activity.start(async move {
            news.set(Some(if are_models {
                load(hangar, &files).await?
            } else {
                taught_by.set(links.identify(activity, &files).await?);
                train(hangar, activity, request.get_untracked(), &files).await?
            }));
            Ok(())
        });
    };
    let take = move |files: Vec<File>| {
        let logs: Vec<File> = files.iter().filter(|file| !is_model(file)).cloned().collect();
        if logs.is_empty() { start(files, true) } else { start(logs, false) }
    };
    let load_chosen = move |files| start(files, true);
    let start_sample = move |_| {
        news.set(None);
        taught_by.set(Vec::new());
        activity.start(async move {
            let task = Train { name: "Simulated quadrotor".into(), ..request.get_untracked() };
            news.set(Some(train(hangar, activity, task, &sample_logs(activity).await?).await?));
            Ok(())
        });
    };
    let state = move || {
        let vehicle = news.read().as_ref().and_then(|news| news.vehicle).filter(|&kept| hangar.name_of(kept).is_some());
        let logs = if vehicle.is_some() { taught_by.get() } else { Vec::new() };
        let sensors = request.read().sensors.clone();
        (!activity.is_running()).then_some(State::Vehicles(VehiclesState { sensors, logs, vehicle }))
    };
    let restore = move |state, files: Vec<File>| {
        let State::Vehicles(VehiclesState { sensors, logs, vehicle }) = state else { return };
        request.write().sensors = sensors;
        let name = vehicle.and_then(|vehicle| hangar.name_of(vehicle));
        if name.is_none() && !files.is_empty() {
            return start(files, false);
        }
        activity.cancel();
        taught_by.set(logs);
        news.set(name.map(|name| News { text: format!("{name} is saved here."), left_out: Vec::new(), vehicle }));
    };
    links.attach(Page::Vehicles, state, restore);
    let sensors = Signal::derive(move || request.read().sensors.clone());
    let change_sensors = Callback::new(move |sensors: Settings| {
        request.write().sensors = sensors;
        taught_by.set(Vec::new());
    });
    let saved = move || match hangar.all() {
        _ if !hangar.is_read() => view! { <p class="muted">"Looking for saved vehicles…"</p> }.into_any(),
        none if none.is_empty() => view! { <p class="muted">"No vehicle is saved in this browser yet."</p> }.into_any(),
        all => all.into_iter().map(card::vehicle).collect_view().into_any(),
    };
    view! {
        {intro(
            "Vehicles",
            "Teach Lapwing one vehicle from its healthy flights. It then finds faults that are there from take-off, shows \
             each sensor drifting from flight to flight, and exports a monitor for a microcontroller.",
        )}
        {live(move || news.get().map(news_view))}
        {live(saved)}
        <section class="card">
            <h2>"Add a vehicle"</h2>
            <div class="fields">
                <label class="field">
                    <span>"Name"</span>
                    <input placeholder=Vehicle::UNNAMED maxlength="100" on:input=move |event| request.write().name = event_target_value(&event) />
                </label>
            </div>
            <DropZone
                prompt="Drop several logs of this vehicle"
                hint="They are taken in order of name. A flight with a fault, a crash or too little in it is left out."
                on_files=take
            >
                <FileButton label="Load a .lapwing file" on_files=load_chosen />
                <button on:click=start_sample>"Try a sample vehicle"</button>
            </DropZone>
            {activity_panel(activity)}
        </section>
        <Folded title="Training settings" note=move || estimator_label(request.read().sensors.estimator)>
            <div class="fields">{sensor_fields(sensors, change_sensors)}</div>
        </Folded>
    }
}

async fn train(hangar: Hangar, activity: Activity, mut task: Train, logs: &[File]) -> Result<News, JobError> {
    if task.name.trim().is_empty() {
        task.name = Vehicle::UNNAMED.into();
    }
    let trained = activity.run(task, logs).await?;
    let flights = words::count(trained.vehicle.history.len(), "flight");
    let name = hangar.add(trained.vehicle).await?;
    Ok(News {
        text: format!("{name} has learned from {flights}."),
        left_out: trained.left_out,
        vehicle: hangar.fingerprint_of(&name),
    })
}

/// Flights of the vehicle that flies the healthy sample.
async fn sample_logs(activity: Activity) -> Result<Vec<File>, JobError> {
    let mut logs = Vec::new();
    for seconds in [90.0, 150.0, 180.0] {
        let task = Simulate(Scenario { seconds, ..Sample::Healthy.scenario() });
        let csv = activity.run_job(task.into(), &[]).await?.output;
        logs.push(csv.text_file(&format!("simulated-{}.csv", logs.len() + 1))?);
    }
    Ok(logs)
}

async fn load(hangar: Hangar, files: &[File]) -> Result<News, JobError> {
    let mut names = Vec::new();
    for file in files {
        names.push(hangar.add(read_vehicle(file).await?).await?);
    }
    let vehicle = names.last().and_then(|name| hangar.fingerprint_of(name));
    Ok(News { text: format!("Loaded {}.", words::list(names)), left_out: Vec::new(), vehicle })
}

fn news_view(News { text, left_out, .. }: News) -> AnyView {
    scroll_to_top();
    let left_out = (!left_out.is_empty()).then(|| {
        let rows = left_out.into_iter().map(|log| cells([log.file, log.reason])).collect_view();
        let title = "Left out of training";
        view! { <section class="card"><h2>{title}</h2> {table(title, &["Log", "Why"], rows)}</section> }
    });
    let text = text + " To judge a log with it, choose it under Settings on the Diagnose page.";
    view! { <div role="status">{notice(Tone::Good, text.into_any())}</div> {left_out} }.into_any()
}
