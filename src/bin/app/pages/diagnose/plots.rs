//! The evidence in pictures: each channel against its estimate, the track and the last ten seconds.

use std::sync::Arc;

use lapwing::chart::{Figure, evidence};
use lapwing::diagnose::sensors::Finding;
use lapwing::flight::{Channel, Sensor, Span};
use lapwing::job::operator::{FlightReport, figures};
use leptos::html;
use leptos::prelude::*;

use super::shared::View;
use crate::components::{Chart, Folded, TimeAxis, TimeChart, ZoomButtons};

/// What the plots of one flight are looking at.
#[derive(Clone, Copy)]
pub struct Focus {
    pub channel: Memo<Option<Channel>>,
    pub chosen: RwSignal<Option<Channel>>,
    pub axis: TimeAxis,
    card: NodeRef<html::Section>,
}

impl Focus {
    /// What the user chose, or else the whole flight, on the first finding's channel or else on the first sensor.
    pub fn on(report: &Arc<FlightReport>, view: View) -> Self {
        const GROUND_SHOWN_S: f64 = 3.0;
        let logged = report.evidence.as_ref().map_or(Span::new(0.0, 1.0), |evidence| evidence.span);
        let flown = report.diagnosis.flown().and_then(|flown| widened(flown, GROUND_SHOWN_S).overlap(logged));
        let faulty = report.diagnosis.findings.iter().map(|explained| explained.finding.sensor);
        let first = faulty.chain(Sensor::ALL).find_map(|sensor| Self::channel_of(report, sensor));
        let (report, whole) = (report.clone(), flown.unwrap_or(logged));
        let is_plotted = move |&channel: &Channel| {
            report.evidence.iter().flat_map(|evidence| &evidence.traces).any(|trace| trace.channel == channel)
        };
        let channel = Memo::new(move |_| view.channel.get().filter(&is_plotted).or(first));
        Self { channel, chosen: view.channel, axis: TimeAxis::kept(whole, whole, view.zoom), card: NodeRef::new() }
    }

    /// The channel of a sensor that is most worth a look, if it has any plot.
    pub fn channel_of(report: &FlightReport, sensor: Sensor) -> Option<Channel> {
        let traces = &report.evidence.as_ref()?.traces;
        let mut plotted = traces.iter().map(|trace| trace.channel).filter(|channel| channel.sensor() == sensor);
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

fn widened(span: Span, seconds: f64) -> Span {
    Span::new(span.start_s - seconds, span.end_s + seconds)
}

pub fn evidence(report: Arc<FlightReport>, focus: Focus) -> Option<AnyView> {
    focus.channel.get_untracked()?;
    let plotted: Vec<Channel> = report.evidence.as_ref()?.traces.iter().map(|trace| trace.channel).collect();
    let sensor = Memo::new(move |_| focus.channel.get().map(Channel::sensor));
    let chip = move |&channel: &Channel| {
        let pressed = move || (focus.channel.get() == Some(channel)).to_string();
        view! { <button class="chip" aria-pressed=pressed on:click=move |_| focus.chosen.set(Some(channel))>{channel.label()}</button> }
    };
    let chips =
        move || plotted.iter().filter(|channel| Some(channel.sensor()) == sensor.get()).map(chip).collect_view();
    let charts = move || {
        let gathered = report.evidence.as_ref()?;
        let trace = gathered.traces.iter().find(|trace| Some(trace.channel) == focus.channel.get())?;
        let findings: Vec<Finding> = report.diagnosis.findings.iter().map(|found| found.finding.clone()).collect();
        let reading = figures::with_modes(evidence::reading(trace, &findings), gathered);
        Some(view! {
            <TimeChart plot=reading axis=focus.axis height=230 />
            <TimeChart plot=evidence::residual(trace, &findings) axis=focus.axis height=150 />
        })
    };
    let card = view! {
        <section class="card" aria-label="Plots" node_ref=focus.card>
            <div class="row spread">
                <div class="row" role="group" aria-label="Channel">{chips}</div>
                <ZoomButtons axis=focus.axis />
            </div>
            {charts}
            <p class="muted small">
                "Drag to zoom; double-click to zoom out. The orange band is the estimate's uncertainty (2σ). "
                "A residual that stays outside the threshold raises an alarm."
            </p>
        </section>
    };
    Some(card.into_any())
}

/// The map, with a dot where the vehicle was at the plots' cursor.
pub fn track(report: &FlightReport, focus: Focus) -> Option<AnyView> {
    let points = report.evidence.as_ref()?.track.clone();
    let map = Signal::stored(figures::track(&points, &report.diagnosis)?);
    let size = RwSignal::new((0.0, 0.0));
    let frame = Memo::new(move |_| map.read().frame(size.get()));
    let place = Memo::new(move |_| {
        let time_s = focus.axis.cursor.get()?;
        let point = points.get(points.partition_point(|point| point.time_s < time_s))?;
        Some(frame.get().place((point.east.into(), point.north.into())))
    });
    let card = view! {
        <section class="card" aria-label=map.read_untracked().title()>
            <Chart figure=map height=300 size>
                <i
                    class="vehicle-dot"
                    hidden=move || place.get().is_none()
                    style:translate=move || place.get().map(|(x, y)| format!("{x}px {y}px"))
                ></i>
            </Chart>
        </section>
    };
    Some(card.into_any())
}

pub fn ending(report: Arc<FlightReport>, view: View) -> Option<AnyView> {
    let gathered = report.evidence.as_ref().filter(|evidence| !evidence.ending_plots.is_empty())?;
    report.diagnosis.flown()?;
    let outcome = report.diagnosis.outcome.clone();
    let (plots, axis) =
        (gathered.ending_plots.clone(), TimeAxis::kept(gathered.ending, gathered.ending, view.ending_zoom));
    let (open, note) = (outcome.kind.is_bad() || view.ending_zoom.get_untracked().is_some(), outcome.kind.label());
    let charts = move || {
        let chart =
            |plot| view! { <TimeChart plot=figures::ending_plot(plot, axis.whole, &outcome) axis height=150 /> };
        plots.iter().map(chart).collect_view()
    };
    let charts = StoredValue::new(charts);
    let section = view! {
        <Folded title="The last ten seconds" note open>
            <div class="columns">{charts.with_value(|charts| charts())}</div>
        </Folded>
    };
    Some(section.into_any())
}
