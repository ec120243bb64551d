//! The experiment: its button, tables and charts.

use lapwing::chart::fleet::{accuracy_against_bytes, confusion, sweep};
use lapwing::fleet::{Kind, Results, Row};
use lapwing::job::fleet::FleetReport;
use lapwing::job::{JobError, model_file};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::download;
use crate::components::{Activity, activity_panel, cells, chart, live, remark, table, when};
use crate::pages::export::Export;

pub fn section(session: Session) -> AnyView {
    let Session { report, experiment, fleet, .. } = session;
    let saving = Activity::default();
    let save = move |name: &'static str, bytes: Result<Vec<u8>, JobError>| {
        saving.start(async move { bytes.map(|bytes| download(name, &bytes)) });
    };
    let model = move |()| Ok(fleet.read_untracked().model().map(model_file::save).transpose()?.unwrap_or_default());
    let save_model = move |_| save("fleet.lapwing", model(()));
    let save_results = move |_| save("fleet.json", serde_json::to_vec(&*report.read_untracked()).map_err(Into::into));
    let untrained = Memo::new(move |_| fleet.read().model().is_none());
    let is_settled = move || !(untrained.get() || session.training.is_running() || experiment.is_running());
    view! {
        <section class="card" aria-label="Experiment">
            <h2>"Experiment"</h2>
            <p class="muted">
                "Trains on 70% of many simulated missions and tests on the rest, in ten equal classes: healthy, and "
                "position, velocity or acceleration off by 0–3%, 3–6% or 6–9%. A missed trigger is a wrong diagnosis."
            </p>
            <div class="row">
                <button class="primary" disabled=move || experiment.is_running() on:click=move |_| session.run_experiment()>
                    "Run the experiment"
                </button>
                <button disabled=move || untrained.get() on:click=save_model>"Download the model"</button>
                <button disabled=move || report.read().is_none() on:click=save_results>"Download the results"</button>
            </div>
        </section>
        {activity_panel(experiment)}
        {activity_panel(saving)}
        {live(move || report.read().as_ref().map(findings))}
        {when(is_settled, move || view! { <Export model /> })}
    }
    .into_any()
}

fn scores(label: &str, rows: Vec<Row>) -> AnyView {
    let headings = [label, "UAV", "UGV", "Mean", "Published UAV", "Published UGV", "Published mean"];
    let table = table(label, &headings, rows.into_iter().map(cells).collect_view());
    view! { <div class="fleet-scores">{table}</div> }.into_any()
}

fn card(title: &'static str, content: Vec<AnyView>) -> AnyView {
    view! { <section class="card" aria-label=title><h2>{title}</h2> {content}</section> }.into_any()
}

fn columns(charts: Vec<AnyView>) -> AnyView {
    view! { <div class="columns">{charts}</div> }.into_any()
}

fn findings(report: &FleetReport) -> AnyView {
    let (results @ Results { kinds, .. }, settings) = (&report.results, &report.provenance.settings);
    let (features, enhancement) = ("feature nodes", "enhancement nodes");
    let sweeps = [
        sweep("Trigger", features, kinds, |kind| &kind.sweeps.trigger_feature_nodes),
        sweep("Trigger", enhancement, kinds, |kind| &kind.sweeps.trigger_enhancement_nodes),
        sweep("Ten-class", features, kinds, |kind| &kind.sweeps.diagnoser_feature_nodes),
        sweep("Ten-class", enhancement, kinds, |kind| &kind.sweeps.diagnoser_enhancement_nodes),
    ];
    let provenance = format!(
        "On {} test windows of each kind, with {} noise and seed {}. The published figures come from other data, whose \
         noise is not known. A trigger that always said yes would score 90%.",
        kinds.uav.test_samples, settings.noise, settings.seed
    );
    let accuracy = vec![
        scores("Ten classes, %", results.method_rows()),
        scores("Trigger and blame, %", results.trigger_rows()),
        remark(&provenance),
    ];
    let matrices = Kind::ALL.map(|kind| chart(confusion(kind, &kinds[kind]), 300));
    let key = "Rows are the truth and columns the verdict. P, V and A are position, velocity and acceleration; 1, 2 and \
               3 are 0–3%, 3–6% and 6–9%.";
    let everyday = view! { <p>{results.everyday_summary(settings.fault_share)}</p> }.into_any();
    vec![
        card("Accuracy", accuracy),
        card("Confusion", vec![columns(matrices.into()), remark(key)]),
        card("Bytes", vec![everyday, chart(accuracy_against_bytes(kinds), 260)]),
        card("Node counts", vec![columns(sweeps.map(|figure| chart(figure, 200)).into())]),
    ]
    .into_any()
}
