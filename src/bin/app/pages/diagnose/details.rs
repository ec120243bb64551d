//! The folded tables under a verdict.

use std::sync::Arc;

use lapwing::diagnose::assess::timeline::Entry;
use lapwing::diagnose::assess::words;
use lapwing::diagnose::sensors::{Learned, SensorStatus, Status};
use lapwing::flight::units::clock;
use lapwing::job::operator::FlightReport;
use lapwing::log::Damage;
use leptos::prelude::*;

use crate::components::{Badge, Folded, cells, remark, search_table, table};
use crate::pages::sensor_settings::estimator_label;

pub fn sections(report: Arc<FlightReport>) -> AnyView {
    let section = |title: &str, note: Option<String>, content: fn(&FlightReport) -> AnyView| {
        let report = report.clone();
        Some(view! { <Folded title note=note?>{content(&report)}</Folded> }.into_any())
    };
    let counted = |count: usize, noun| (count > 0).then(|| words::count(count, noun));
    let diagnosis = &report.diagnosis;
    let checked = diagnosis.sensors.iter().filter(|status| status.status != Status::NotChecked).count();
    let estimator = estimator_label(report.provenance.settings.sensors.estimator);
    let learner = if diagnosis.self_trained { estimator } else { "Saved vehicle" };
    let parameters = report.evidence.as_ref().map_or(0, |evidence| evidence.parameters.len());
    let spares = if diagnosis.sensors.iter().any(|status| status.instance > 0) { ", counting spares" } else { "" };
    vec![
        section("What could be checked", Some(format!("{checked} of {}{spares}", diagnosis.sensors.len())), coverage),
        section("What learning added", (!diagnosis.learned.is_empty()).then(|| learner.into()), learned),
        section("Whole timeline", counted(diagnosis.timeline.len(), "line"), timeline),
        section("Parameters", counted(parameters, "parameter"), parameter_table),
        section("Damage to the file", counted(report.damage.len(), "place"), damage),
    ]
    .into_any()
}

fn coverage(report: &FlightReport) -> AnyView {
    let row = |status: &SensorStatus| {
        let judged = if status.judged_s > 0.0 { words::duration(status.judged_s) } else { "–".into() };
        let bias = report.diagnosis.visible_bias(status).unwrap_or("–".into());
        let (tone, text) = super::verdict::badge(&report.diagnosis, status);
        let badge = view! { <Badge tone text /> }.into_any();
        let [part, judged, bias, reason] =
            [words::part(status), judged, bias, status.reason.clone()].map(String::into_any);
        cells([part, badge, judged, bias, reason])
    };
    let rows = report.diagnosis.sensors.iter().map(row).collect_view();
    let headings = ["Sensor", "Result", "Judged for", "Smallest visible offset", "How"];
    view! { <div class="coverage">{table("What could be checked", &headings, rows)}</div> }.into_any()
}

fn learned(report: &FlightReport) -> AnyView {
    let row = |learned: &Learned| {
        let change = match (100.0 * (1.0 - learned.residual_ratio)).round() {
            0.0 => "No change".into(),
            percent => format!("{}% {}", percent.abs(), if percent > 0.0 { "smaller" } else { "larger" }),
        };
        cells([learned.sensor.label().into(), change, words::quantity(learned.sensor.channels()[0], learned.effect)])
    };
    let rows = report.diagnosis.learned.iter().map(row).collect_view();
    let method = "Physics ties the sensors together, and the estimator learns what that leaves over on this airframe. \
                  Its gain is measured on stretches that it did not train on.";
    let headings = ["Sensor", "Residual, against physics alone", "Usual correction"];
    vec![remark(method), table("What learning added", &headings, rows)].into_any()
}

fn timeline(report: &FlightReport) -> AnyView {
    let row = |entry: &Entry| vec![clock(entry.time_s), entry.label().into(), entry.text.clone()];
    search_table(
        "Whole timeline",
        &["Time", "Kind", "What happened"],
        report.diagnosis.timeline.iter().map(row).collect(),
    )
}

fn parameter_table(report: &FlightReport) -> AnyView {
    let parameters = report.evidence.iter().flat_map(|evidence| evidence.parameter_table());
    search_table("Parameters", &["Name", "Value"], parameters.map(|(name, value)| vec![name.into(), value]).collect())
}

fn damage(report: &FlightReport) -> AnyView {
    let row = |damage: &Damage| vec![damage.offset.to_string(), damage.bytes.to_string(), damage.reason.clone()];
    let rows = report.damage.iter().map(row).collect();
    search_table("Damaged places", &["At byte", "Bytes lost", "Reason"], rows)
}
