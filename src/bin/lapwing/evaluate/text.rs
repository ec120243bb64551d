//! The scores as text for a terminal.

use lapwing::diagnose::evaluate::{Score, Scores};

use super::Results;
use crate::page::{Page, row};

/// The measures side by side, then each sensor and kind for the first method.
pub fn text(methods: &[Results]) -> Page {
    let (mut page, first) = (Page::default(), &methods[0].scores);
    page.table(1, &measures(methods));
    page.gap();
    let mut rows =
        vec![row(&first.method, ["", "counted", "never counted", "no witness", "found", "right kind", "delay, s"])];
    for tally in &first.by_sensor_and_kind {
        let Score { counted, never_counted, no_witness, found, right_kind, median_delay_s, .. } = tally.score;
        let mut cells = vec![tally.kind.to_string()];
        cells.extend([counted, never_counted, no_witness].map(|count| count.to_string()));
        cells.extend([percent(found), percent(right_kind), decimal(median_delay_s)]);
        rows.push(row(tally.sensor, cells));
    }
    page.table(2, &rows);
    page
}

fn measures(methods: &[Results]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    let mut add = |label: &str, cell: &dyn Fn(&Scores) -> String| {
        rows.push(row(label, methods.iter().map(|results| cell(&results.scores))));
    };
    add("", &|scores| scores.method.clone());
    add("faults counted", &|scores| scores.overall.counted.to_string());
    add("found, right sensor", &|scores| percent(scores.overall.found));
    add("also blame a healthy sensor", &|scores| percent(scores.overall.blames_healthy));
    add("right channel", &|scores| percent(scores.overall.right_channel));
    add("right kind", &|scores| percent(scores.overall.right_kind));
    add("median delay in s, bias and stuck", &|scores| decimal(scores.overall.median_delay_s));
    add("median error of a bias's size", &|scores| percent(scores.overall.median_size_error));
    add("findings in untouched flight", &|scores| {
        format!("{} in {:.0} min", scores.false_alarms.findings, scores.false_alarms.airborne_s / 60.0)
    });
    add("  an hour, 95% interval", &|scores| {
        scores.false_alarms.per_hour_interval.map(|rate| format!("{rate:.1}")).join(" to ")
    });
    let first = &methods[0].scores;
    for group in first.reconstruction.keys() {
        add(&format!("reconstruction / hold-last, {group}"), &|scores| {
            decimal(scores.reconstruction.get(group).copied())
        });
    }
    for sensor in first.residual_ratio.keys() {
        add(&format!("residual / relations alone, {sensor}"), &|scores| {
            decimal(scores.residual_ratio.get(sensor).copied())
        });
    }
    rows
}

fn percent(share: Option<f32>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

fn decimal(value: Option<f32>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}
