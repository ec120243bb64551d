//! The evidence in pictures: each channel against its estimate, the track and the last ten seconds.

use std::sync::Arc;

use lapwing::chart::{Figure, evidence};
use lapwing::diagnose::sensors::{Finding, SensorStatus, Status};
use lapwing::flight::{Channel, Sensor, Span};
use lapwing::job::operator::{FlightReport, figures};
use leptos::html;
use leptos::prelude::*;

use super::session::Opened;
use super::shared::View;
use crate::components::{Folded, TimeAxis, canvas, chip, figure, legend_key, live, remark, time_chart, zoom_buttons};

/// What the plots of one flight are looking at.
#[derive(Clone, Copy)]
pub struct Focus {
    pub channel: Memo<Option<Channel>>,
    pub chosen: RwSignal<Option<Channel>>,
    pub axis: TimeAxis,
    card: NodeRef<html::Section>,
}

impl Focus {
    /// What the user chose, or else the whole flight, on the sensor that is most worth a look.
    pub fn on(report: &Arc<FlightReport>, view: View) -> Self {
        const GROUND_SHOWN_S: f64 = 3.0;
        let logged = report.evidence.as_ref().map_or(Span::new(0.0, 1.0), |evidence| evidence.span);
        let flown = report.diagnosis.flown().and_then(|flown| widened(flown, GROUND_SHOWN_S).overlap(logged));
        let faulty = report.diagnosis.findings.iter().map(|explained| explained.finding.sensor);
        let sensors = Sensor::ALL.into_iter();
        let is_doubted = |status: &&SensorStatus| report.diagnosis.advice_on(status).is_some_and(|it| it.severe);
        let advised = report.diagnosis.sensors.iter().filter(is_doubted).map(|status| status.sensor);
        let checked = sensors.clone().filter(|&sensor| is_checked(report, sensor));
        let first =
            faulty.chain(advised).chain(checked).chain(sensors).find_map(|sensor| Self::channel_of(report, sensor));
        let (report, whole) = (report.clone(), flown.unwrap_or(logged));
        let is_plotted = move |channel: &Channel| report.traced().contains(channel);
        let channel = Memo::new(move |_| view.channel.get().filter(&is_plotted).or(first));
        Self { channel, chosen: view.channel, axis: TimeAxis::kept(whole, whole, view.zoom), card: NodeRef::new() }
    }

    /// The channel of a sensor that is most worth a look, if it has any plot.
    pub fn channel_of(report: &FlightReport, sensor: Sensor) -> Option<Channel> {
        let mut plotted = report.traced().iter().copied().filter(|channel| channel.sensor() == sensor);
        let faulty =
            |channel: &Channel| report.diagnosis.findings.iter().any(|found| found.finding.channel == *channel);
        plotted.clone().find(faulty).or_else(|| plotted.next())
    }

    pub fn show_onset(self, finding: &Finding) {
        const AROUND_S: f64 = 6.0;
        self.chosen.set(Some(finding.channel));
        self.axis.show(widened(Span::new(finding.start_s, finding.detected_s), AROUND_S));
        if let Some(card) = self.card.get_untracked() {
            card.scroll_into_view();
        }
    }
}

fn is_checked(report: &FlightReport, sensor: Sensor) -> bool {
    let mut sensors = report.diagnosis.sensors.iter();
    sensors.any(|status| (status.sensor, status.instance) == (sensor, 0) && status.status != Status::NotChecked)
}

fn widened(span: Span, seconds: f64) -> Span {
    Span::new(span.start_s - seconds, span.end_s + seconds)
}

pub fn evidence(opened: Arc<Opened>, report: Arc<FlightReport>, focus: Focus) -> Option<AnyView> {
    focus.channel.get_untracked()?;
    let plotted = report.traced().to_vec();
    let sensor = Memo::new(move |_| focus.channel.get().map(Channel::sensor));
    let chip = move |&channel: &Channel| {
        chip(channel.label(), move || focus.channel.get() == Some(channel), move || focus.chosen.set(Some(channel)))
    };
    let chips =
        move || plotted.iter().filter(|channel| Some(channel.sensor()) == sensor.get()).map(chip).collect_view();
    let charts = move || {
        let gathered = report.evidence.as_ref()?;
        let trace = &opened.trace(report.flight, focus.channel.get()?)?;
        let findings: Vec<Finding> = report.diagnosis.findings.iter().map(|found| found.finding.clone()).collect();
        if !is_checked(&report, trace.channel.sensor()) {
            let measured = figures::with_modes(evidence::measured(trace), gathered);
            let why = remark("This sensor could not be checked, so there is no estimate to compare it with.");
            return Some(vec![time_chart(measured, focus.axis, 250), why]);
        }
        let reading = figures::with_modes(evidence::reading(trace, &findings), gathered);
        Some(vec![
            time_chart(reading, focus.axis, 250),
            time_chart(evidence::residual(trace, &findings), focus.axis, 160),
        ])
    };
    let card = view! {
        <section class="card" aria-label="Plots" node_ref=focus.card>
            <div class="row spread">
                <div class="row" role="group" aria-label="Channel">{live(chips)}</div>
                {zoom_buttons(focus.axis)}
            </div>
            {live(charts)}
            {remark(
                "Drag to zoom; double-click to zoom out. The orange band is the estimate's uncertainty (2σ). A residual \
                 that stays outside the threshold raises an alarm.",
            )}
        </section>
    };
    Some(card.into_any())
}

/// The map, with a dot where the vehicle was at the plots' cursor.
pub fn track(report: &FlightReport, focus: Focus) -> Option<AnyView> {
    let points = report.evidence.as_ref()?.track.clone();
    let map = Arc::new(figures::track(&points, &report.diagnosis)?);
    let (title, keys) = (map.title(), map.legend().into_iter().map(|key| legend_key(key, None)).collect());
    let (size, drawn) = (RwSignal::default(), map.clone());
    let frame = Memo::new(move |_| map.frame(size.get()));
    let shift = Memo::new(move |_| {
        let time_s = focus.axis.cursor.get()?;
        let point = points.get(points.partition_point(|point| point.time_s < time_s))?;
        let (x, y) = frame.get().place((point.east.into(), point.north.into()));
        Some(format!("{x}px {y}px"))
    });
    let drawing = view! {
        <div class="track">
            {canvas(title.clone(), 300, size, Box::new(move |sheet| drawn.draw(sheet)))}
            <i class="vehicle-dot" hidden=move || shift.read().is_none() style:translate=move || shift.get()></i>
        </div>
    };
    let map = figure(title.clone(), keys, drawing.into_any());
    Some(view! { <section class="card" aria-label=title>{map}</section> }.into_any())
}

pub fn ending(report: &FlightReport, view: View) -> Option<AnyView> {
    let gathered = report.evidence.as_ref().filter(|evidence| !evidence.ending_plots.is_empty())?;
    report.diagnosis.flown()?;
    let (plots, outcome) = (gathered.ending_plots.clone(), report.diagnosis.outcome.clone());
    let axis = TimeAxis::kept(gathered.ending, gathered.ending, view.ending_zoom);
    let (open, note) =
        (outcome.kind.is_bad() || view.ending_zoom.get_untracked().is_some(), report.diagnosis.outcome_label());
    let charts = move || {
        plots.iter().map(|plot| time_chart(figures::ending_plot(plot, axis.whole, &outcome), axis, 150)).collect_view()
    };
    Some(
        view! { <Folded title="The last ten seconds" note open><div class="columns">{charts()}</div></Folded> }
            .into_any(),
    )
}
