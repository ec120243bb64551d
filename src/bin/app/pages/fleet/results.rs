//! The experiment: its button, tables and charts.

use lapwing::chart::Figure;
use lapwing::chart::fleet::{accuracy_against_bytes, confusion, sweep};
use lapwing::fleet::{Kind, Results, Row};
use lapwing::job::fleet::FleetReport;
use lapwing::job::{JobError, model_file};
use leptos::prelude::*;

use super::State;
use crate::browser::download;
use crate::components::{ActivityPanel, Chart, Table, cells};
use crate::pages::export::Export;

pub fn section(state: State) -> AnyView {
    let State { report, experiment, fleet, .. } = state;
    // A failure shows where the experiment's would.
    let save = move |name: &str, bytes: Result<Vec<u8>, JobError>| match bytes {
        Ok(bytes) => download(name, &bytes),
        Err(error) => experiment.start(async { Err(error) }),
    };
    let save_model = move |_| {
        let bytes = fleet.read_untracked().model().map(model_file::save);
        bytes.into_iter().for_each(|bytes| save("fleet.lapwing", bytes.map_err(Into::into)));
    };
    let save_results = move |_| save("fleet.json", serde_json::to_vec(&*report.read_untracked()).map_err(Into::into));
    let untrained = Memo::new(move |_| fleet.read().model().is_none());
    let is_settled = Memo::new(move |_| !(untrained.get() || state.training.is_running() || experiment.is_running()));
    let model = move |()| Ok(fleet.read_untracked().model().map(model_file::save).transpose()?.unwrap_or_default());
    view! {
        <section class="card" aria-label="Experiment">
            <h2>"Experiment"</h2>
            <p class="muted">
                "Trains on 70% of many simulated missions and tests on the rest, in ten equal classes: healthy, and
                position, velocity or acceleration off by 0–3%, 3–6% or 6–9%. A missed trigger is a wrong diagnosis."
            </p>
            <div class="row">
                <button class="primary" disabled=move || experiment.is_running() on:click=move |_| state.run_experiment()>
                    "Run the experiment"
                </button>
                <button disabled=untrained on:click=save_model>"Download the model"</button>
                <button disabled=move || report.read().is_none() on:click=save_results>"Download the results"</button>
            </div>
        </section>
        <ActivityPanel activity=experiment />
        {move || report.read().as_ref().map(findings)}
        {move || is_settled.get().then(|| view! { <Export model /> })}
    }
    .into_any()
}

fn chart(figure: impl Figure + Send + Sync + 'static, height: u32) -> AnyView {
    view! { <Chart figure=Signal::stored(figure) height /> }.into_any()
}

fn table(label: &'static str, rows: Vec<Row>) -> AnyView {
    let headings = vec![label, "UAV", "UGV", "Mean", "Published UAV", "Published UGV", "Published mean"];
    view! { <div class="fleet-scores"><Table label headings>{rows.into_iter().map(cells).collect_view()}</Table></div> }
        .into_any()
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
    view! {
        <section class="card" aria-label="Accuracy">
            <h2>"Accuracy"</h2>
            {table("Ten classes, %", results.method_rows())}
            {table("Trigger and blame, %", results.trigger_rows())}
            <p class="muted small">{provenance}</p>
        </section>
        <section class="card" aria-label="Confusion">
            <h2>"Confusion"</h2>
            <div class="columns">{Kind::ALL.map(|kind| chart(confusion(kind, &kinds[kind]), 300))}</div>
            <p class="muted small">
                "Rows are the truth and columns the verdict. P, V and A are position, velocity and acceleration;
                1, 2 and 3 are 0–3%, 3–6% and 6–9%."
            </p>
        </section>
        <section class="card" aria-label="Bytes">
            <h2>"Bytes"</h2>
            <p>{results.everyday_summary(settings.fault_share)}</p>
            {chart(accuracy_against_bytes(kinds), 260)}
        </section>
        <section class="card" aria-label="Node counts">
            <h2>"Node counts"</h2>
            <div class="columns">{sweeps.map(|figure| chart(figure, 200))}</div>
        </section>
    }
    .into_any()
}
