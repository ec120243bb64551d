//! One saved vehicle, with its flights and each sensor's trend.

use std::sync::Arc;

use lapwing::chart::{Colour, Line, LinePlot, Stroke};
use lapwing::diagnose::assess::trend::{self, Trend};
use lapwing::diagnose::assess::words;
use lapwing::job::model_file;
use lapwing::job::operator::{Record, Vehicle};
use leptos::prelude::*;

use crate::browser::download;
use crate::components::{
    Activity, Folded, Tone, activity_panel, alert, chart, download_button, notice, remark, search_table,
};
use crate::hangar::{Hangar, Kept};
use crate::pages::export::Export;

pub fn vehicle(kept: Arc<Kept>) -> AnyView {
    let (hangar, activity) = (expect_context::<Hangar>(), Activity::default());
    let name = kept.name.clone();
    let problems = [kept.storage_error.as_ref(), kept.vehicle.as_ref().err()].into_iter().flatten();
    let problems = problems.map(|error| alert(Tone::Bad, &error.0)).collect_view();
    let body = kept.vehicle.as_ref().ok().map(history);
    let can_export = kept.vehicle.is_ok();
    let kept = StoredValue::new(kept);
    let save = move || {
        let kept = kept.get_value();
        download(&format!("{}.{}", kept.name, model_file::EXTENSION), &kept.bytes);
    };
    let delete = move |_| {
        let name = kept.read_value().name.clone();
        let question = format!("Delete {name} and its history from this browser? This cannot be undone.");
        if window().confirm_with_message(&question) == Ok(true) {
            activity.start(async move { hangar.delete(&name).await });
        }
    };
    view! {
        <section class="card vehicle" aria-label=name.clone()>
            <div class="row spread">
                <h2>{name.clone()}</h2>
                <div class="row">
                    {download_button("Download", save)}
                    <button on:click=delete>"Delete"</button>
                </div>
            </div>
            {activity_panel(activity)}
            {problems}
            {body}
            {can_export.then(|| view! { <Export model=move |()| Ok(kept.read_value().bytes.clone()) /> })}
        </section>
    }
    .into_any()
}

fn history(vehicle: &Vehicle) -> AnyView {
    let records = &vehicle.history;
    let summary = format!(
        "Trained on {}. Its history holds {}, {} in all.",
        words::count(records.iter().filter(|record| record.trained_on).count(), "flight"),
        words::count(records.len(), "flight"),
        words::duration(records.iter().map(|record| record.airborne_s).sum()),
    );
    let trends = vehicle.trends();
    let warnings = trends.iter().filter(|trend| trend.needs_attention).map(|trend| trend.text.clone());
    let warnings: Vec<_> = warnings.map(|text| notice(Tone::Warn, text.into_any())).collect();
    let (open, note) = (!warnings.is_empty(), trend::summary(&trends));
    let row = |(number, record): (usize, &Record)| {
        let trained = if record.trained_on { "Yes" } else { "No" };
        let airborne = words::duration(record.airborne_s);
        vec![number.to_string(), record.file.clone(), airborne, record.concern.label().into(), trained.into()]
    };
    let mut rows: Vec<_> = (1..).zip(records).map(row).collect();
    rows.reverse();
    view! {
        <p class="muted">{summary}</p>
        {warnings}
        <Folded title="Trends" note open>
            <div class="columns">{trends.chunk_by(same_plot).map(trend_chart).collect_view()}</div>
        </Folded>
        <Folded title="Flights">
            {search_table("Flights", &["Flight", "Log", "Duration", "Result", "Trained on"], rows.clone())}
        </Folded>
    }
    .into_any()
}

fn same_plot(a: &Trend, b: &Trend) -> bool {
    a.channel.sensor() == b.channel.sensor() && a.channel.unit() == b.channel.unit()
}

/// Takes the trends of channels that share a sensor and a unit.
fn trend_chart(trends: &[Trend]) -> AnyView {
    let (sensor, unit) = (trends[0].channel.sensor(), trends[0].channel.unit());
    let line = |(index, trend): (usize, &Trend)| {
        let offsets = (1..).zip(&trend.offsets);
        let points =
            offsets.filter_map(|(flight, &offset)| Some((f64::from(flight), f64::from(offset? * unit.per_si))));
        Line::new(trend.channel.label(), Colour::series(index), points.collect()).with_dots()
    };
    let mut lines: Vec<Line> = trends.iter().enumerate().map(line).collect();
    let limit = f64::from(trends.iter().map(|trend| trend.limit).fold(f32::INFINITY, f32::min) * unit.per_si);
    let (first, last) = (0.5, trends[0].offsets.len() as f64 + 0.5);
    let edges = vec![(first, limit), (last, limit), (f64::NAN, f64::NAN), (first, -limit), (last, -limit)];
    lines.push(Line::new("Limit", Colour::Red, edges).with_stroke(Stroke::Dashed));
    let plot = LinePlot::new(format!("{} offset ({})", sensor.label(), unit.symbol), "flight", lines);
    let texts = trends.iter().map(|trend| remark(&trend.text)).collect_view();
    view! { <div class="stack tight">{chart(LinePlot { whole_x: true, ..plot }, 190)} {texts}</div> }.into_any()
}
