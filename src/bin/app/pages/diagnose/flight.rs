//! Everything about one log, from the verdict down.

use std::sync::Arc;

use lapwing::diagnose::assess::words;
use lapwing::job::operator::FlightReport;
use leptos::prelude::*;

use super::plots::{self, Focus};
use super::session::{Opened, Session};

use super::{details, explorer, fly_on, inject, save, verdict};
use crate::components::{Icon, Notice, Tone};

#[component]
pub fn LogView(opened: Arc<Opened>) -> impl IntoView {
    let session = expect_context::<Session>();
    let log = opened.clone();
    let number = Memo::new(move |_| log.flight(session.view.flight.get()).map(|report| report.flight));
    let chip = |report: &Arc<FlightReport>| {
        let (flight, concern) = (report.flight, report.diagnosis.concern());
        let length = match report.diagnosis.airborne_s() {
            0.0 => "on the ground".into(),
            seconds => words::duration(seconds),
        };
        view! {
            <button
                class="chip"
                title=concern.label()
                aria-pressed=move || (number.get() == Some(flight)).to_string()
                on:click=move |_| session.view.show_flight(Some(flight))
            >
                <Icon glyph=Tone::from(concern).glyph() />
                {format!("Flight {flight}, {length}")}
            </button>
        }
    };
    let chooser = (opened.flights.len() > 1).then(|| {
        view! {
            <div class="row" role="group" aria-label="Flights">
                <span class="muted small">"This log holds " {opened.flights.len()} " flights"</span>
                {opened.flights.iter().map(chip).collect_view()}
            </div>
        }
    });
    let flight = move || {
        let report = opened.flight(number.get())?.clone();
        Some(untrack(|| flight_view(&opened, report)))
    };
    (chooser, flight)
}

fn flight_view(opened: &Arc<Opened>, report: Arc<FlightReport>) -> AnyView {
    let session = expect_context::<Session>();
    let focus = Focus::on(&report, session.view);
    let crashed = report.diagnosis.outcome.kind.is_bad();
    let faults: Vec<String> = opened.task.options.faults.iter().map(inject::describe).collect();
    let injected = (!faults.is_empty()).then(|| {
        view! {
            <Notice tone=Tone::Warn>
                "This is a trial, with " {words::list(&faults)} " written into the flight. Your file is unchanged. "
                <button class="chip" on:click=move |_| session.change_log(|options| options.faults.clear())>
                    "Remove injected faults"
                </button>
            </Notice>
        }
    });
    let notes = report.notes.join(" ");
    let tone = if report.damage.is_empty() { Tone::Plain } else { Tone::Warn };
    let notes = (!notes.is_empty()).then(|| view! { <Notice tone>{notes}</Notice> });
    let saving = save::flight_buttons(opened.clone(), report.clone());
    let (read, flight) = (opened.task.options.read.clone(), report.flight - 1);
    let source = opened.file.clone().map(|file| explorer::Source { file, read, flight });
    let ending = || plots::ending(report.clone(), session.view);
    view! {
        {injected}
        {verdict::card(&report, saving)}
        {notes}
        {verdict::tiles(&report, focus)}
        {crashed.then(ending)}
        {plots::evidence(report.clone(), focus)}
        <div class="columns cards">
            {verdict::findings(&report, focus)}
            {verdict::advice(&report)}
            {plots::track(&report, focus)}
        </div>
        {opened.task.options.sample.and_then(fly_on::section)}
        {inject::panel(&report, focus)}
        {(!crashed).then(ending)}
        {details::sections(report.clone())}
        {source.map(|source| explorer::section(source, session.view))}
    }
    .into_any()
}
