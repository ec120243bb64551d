//! The figures over all test flights.

use std::sync::Arc;

use lapwing::chart::link as plots;
use lapwing::job::link::Outcome;
use lapwing::job::model_file;
use lapwing::link::percent;
use lapwing::link::score::{ByPredictor, Gap};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::download;
use crate::components::{Folded, Tone, activity_panel, cells, chart, download_button, notice, remark, table};
use crate::pages::export::Export;

#[component]
pub fn Summary(outcome: Arc<Outcome>) -> impl IntoView {
    let (scores, settings) = (&outcome.report.scores, &outcome.report.provenance.settings);
    let (telemetry, saved) = (&scores.telemetry, scores.packets_saved);
    let figure = |share: Option<f32>, text: String| view! { <div><strong>{percent(share)}</strong> <span class="muted small">{text}</span></div> };
    let learned = match telemetry.training_s / 60.0 {
        0.0 => "simulated flights alone".into(),
        minutes => format!("{minutes:.1} minutes of your logs"),
    };
    view! {
        <section class="card">
            <h2 data-link-result>{scores.headline()}</h2>
            {remark(&format!("RMSE over {:.1} minutes of flight that training never saw. It learned from {learned}.", telemetry.test_s / 60.0))}
            <div class="link-figures">
                {figure(telemetry.gaps.first().map(|gap| gap.inside_band), "of true values lay inside the 90% band".into())}
                {figure(
                    telemetry.rejection.corrupted_rejected,
                    format!("of packets off by 10 m or 45° were rejected, and {} of good ones", percent(telemetry.rejection.good_rejected)),
                )}
                {figure(
                    Some(saved.lstm),
                    format!(
                        "of packets can be left unsent with the receiver still within {} m and {}°; {} with constant velocity",
                        settings.tolerance_m,
                        settings.tolerance_deg,
                        percent(Some(saved.constant_velocity)),
                    ),
                )}
            </div>
            {outcome.report.notes.iter().map(|note| notice(Tone::Plain, note.clone().into_any())).collect_view()}
        </section>
    }
}

#[component]
pub fn Gaps(outcome: Arc<Outcome>) -> impl IntoView {
    let scores = &outcome.report.scores;
    let position = errors("Position RMSE (m)", &scores.telemetry.gaps, |gap| gap.position_rmse_m);
    view! {
        <section class="card">
            <h2>"Error against the length of a gap"</h2>
            <p class="muted small">"Every predictor sees the same six values, once a period, and meets the same gaps."</p>
            {position}
        </section>
        <Folded title="Attitude and commands" note="The same gaps">
            {errors("Attitude RMSE (°)", &outcome.report.scores.telemetry.gaps, |gap| gap.attitude_rmse_deg)}
            {outcome.report.scores.commands.as_ref().map(|commands| errors("Stick RMSE (share of full)", &commands.gaps, |gap| gap.stick_rmse))}
        </Folded>
    }
}

fn errors(title: &'static str, gaps: &[Gap], of: fn(&Gap) -> Option<ByPredictor>) -> AnyView {
    let headings = ["Predictor".to_owned()].into_iter().chain(gaps.iter().map(|gap| format!("{} s", gap.seconds)));
    let row = |(name, figures): (&str, Vec<f32>)| {
        cells([name.to_owned()].into_iter().chain(figures.iter().map(|error| format!("{error:.2}"))))
    };
    let rows = Gap::rows(gaps, of).into_iter().map(row).collect_view();
    view! {
        <div class="columns link-gaps">
            {chart(plots::gap_errors(title, gaps, of), 260)}
            {table(title, &headings.collect::<Vec<_>>(), rows)}
        </div>
    }
    .into_any()
}

#[component]
pub fn Downloads(outcome: Arc<Outcome>) -> impl IntoView {
    let session = expect_context::<Session>();
    let outcome = StoredValue::new(outcome);
    let model = move |()| Ok(model_file::save(&outcome.read_value().model)?);
    let save_model =
        move || session.saving.start(async move { model(()).map(|bytes| download("link.lapwing", &bytes)) });
    view! {
        <div class="row">
            {download_button("Save the model", save_model)}
            {download_button("Save the figures", move || session.save_figures(outcome.get_value()))}
            {download_button("Save the flights, gaps filled", move || session.save_filled(&outcome.read_value()))}
        </div>
        {activity_panel(session.saving)}
        <Export model />
    }
}
