//! The Vehicles page: train a model on one vehicle's flights, keep it, and watch its sensors over time.

mod card;

use std::slice;
use std::sync::Arc;

use lapwing::diagnose::assess::words;
use lapwing::diagnose::sensors::Settings;
use lapwing::job::JobError;
use lapwing::job::logs::ProposeMapping;
use lapwing::job::operator::{LeftOut, Train, Trained, Vehicle, base_name};
use lapwing::job::share::{Fingerprint, Page, State, VehiclesState};
use lapwing::job::simulation::Simulate;
use lapwing::log::{Mapping, Proposal, ReadOptions};
use lapwing::sim::{Sample, Scenario};
use leptos::prelude::*;
use web_sys::File;

use super::mapping::{self, Mappings};
use super::sensor_settings::{estimator_label, sensor_fields};
use crate::browser::scroll_to_top;
use crate::components::{
    Activity, DropZone, FileButton, Folded, Tone, activity_panel, cells, intro, live, notice, table, when,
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

/// A CSV among some logs, whose mapping must be confirmed before they can teach.
#[derive(Clone)]
struct Question {
    logs: Vec<File>,
    file: File,
    proposal: Arc<Proposal>,
}

#[component]
pub fn VehiclesPage() -> impl IntoView {
    let (hangar, activity) = (expect_context::<Hangar>(), Activity::default());
    let request = RwSignal::new(Train::default());
    let news = RwSignal::new(None::<News>);
    let links = expect_context::<Links>();
    // Those that the latest vehicle learned from, for as long as the settings are the ones that it learned with.
    let taught_by = RwSignal::new(Vec::new());
    let (mappings, question) = (expect_context::<Mappings>(), RwSignal::new(None::<Question>));
    let clear = move || {
        news.set(None);
        taught_by.set(Vec::new());
        question.set(None);
        request.write().read = ReadOptions::default();
    };
    let learn = move |logs: Vec<File>, may_ask: bool| {
        activity.start(async move {
            taught_by.set(links.identify(activity, &logs).await?);
            let trained = train(activity, request.get_untracked(), &logs).await;
            if may_ask && let Some(asked) = first_in_doubt(activity, &logs, trained.as_ref().ok()).await {
                mappings.note_header(&asked.file, &asked.proposal);
                question.set(Some(asked));
                return Ok(());
            }
            news.set(Some(keep(hangar, trained?).await?));
            question.set(None);
            Ok(())
        });
    };
    let load_chosen = move |files: Vec<File>| {
        clear();
        activity.start(async move { load(hangar, &files).await.map(|loaded| news.set(Some(loaded))) });
    };
    let take = move |files: Vec<File>| {
        let logs: Vec<File> = files.iter().filter(|file| !is_model(file)).cloned().collect();
        if logs.is_empty() {
            return load_chosen(files);
        }
        clear();
        learn(logs, true);
    };
    let start_sample = move |_| {
        clear();
        activity.start(async move {
            let task = Train { name: "Simulated quadrotor".into(), ..request.get_untracked() };
            news.set(Some(keep(hangar, train(activity, task, &sample_logs(activity).await?).await?).await?));
            Ok(())
        });
    };
    let ask = move |Question { logs, file, proposal }| {
        let (mapped_logs, mapped_file) = (logs.clone(), file.clone());
        let confirm = move |mapping: Mapping| {
            mappings.confirm(&mapped_file, mapping.clone());
            request.write().read.mapping = Some(mapping);
            learn(mapped_logs.clone(), false);
        };
        let leave_out = move |_| {
            request.write().read.mapping = None;
            learn(logs.clone(), false);
        };
        let form = view! {
            {mapping::form(proposal.clone(), None, "Confirm and train", Box::new(confirm))}
            <div><button class="quiet" on:click=leave_out>"Train without such files"</button></div>
            {activity_panel(activity)}
        };
        scroll_to_top();
        mapping::question(&file, &proposal, form.into_any())
    };
    let state = move || {
        let vehicle = news.read().as_ref().and_then(|news| news.vehicle).filter(|&kept| hangar.name_of(kept).is_some());
        let logs = if vehicle.is_some() { taught_by.get() } else { Vec::new() };
        let Train { read, sensors, .. } = request.get();
        let read = if logs.is_empty() { ReadOptions::default() } else { read };
        (!activity.is_running()).then_some(State::Vehicles(VehiclesState { read, sensors, logs, vehicle }))
    };
    let restore = move |state, files: Vec<File>| {
        let State::Vehicles(VehiclesState { read, sensors, logs, vehicle }) = state else { return };
        clear();
        request.update(|request| (request.read, request.sensors) = (read, sensors));
        let name = vehicle.and_then(|vehicle| hangar.name_of(vehicle));
        if name.is_none() && !files.is_empty() {
            return learn(files, false);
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
        {live(move || question.get().map(|question| untrack(|| ask(question))))}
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
            {when(move || question.read().is_none(), move || activity_panel(activity))}
        </section>
        <Folded title="Training settings" note=move || estimator_label(request.read().sensors.estimator)>
            <div class="fields">{sensor_fields(sensors, change_sensors)}</div>
        </Folded>
    }
}

async fn train(activity: Activity, mut task: Train, logs: &[File]) -> Result<Trained, JobError> {
    if task.name.trim().is_empty() {
        task.name = Vehicle::UNNAMED.into();
    }
    activity.run(task, logs).await
}

/// Looks only at the logs that taught nothing, since it reads each again.
async fn first_in_doubt(activity: Activity, logs: &[File], trained: Option<&Trained>) -> Option<Question> {
    let is_left_out = |file: &&File| {
        trained.is_none_or(|trained| trained.left_out.iter().any(|log| log.file == base_name(&file.name())))
    };
    for file in logs.iter().filter(is_left_out) {
        if let Ok(Some(proposal)) = activity.run(ProposeMapping {}, slice::from_ref(file)).await
            && !proposal.doubts.is_empty()
        {
            return Some(Question { logs: logs.into(), file: file.clone(), proposal: Arc::new(proposal) });
        }
    }
    None
}

async fn keep(hangar: Hangar, trained: Trained) -> Result<News, JobError> {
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
