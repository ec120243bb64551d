//! What can be taken away from a diagnosis: a report, a repaired log, and a vehicle's history.

use std::sync::Arc;

use lapwing::diagnose::assess::words;
use lapwing::job::operator::{FlightReport, Report, Rewrite, Unreadable};
use leptos::prelude::*;

use super::session::{Opened, Session};
use crate::browser::{download, name_after};
use crate::components::{Activity, ActivityPanel, Glyph, Icon};

pub fn flight_buttons(opened: Arc<Opened>, report: Arc<FlightReport>) -> AnyView {
    let activity = Activity::default();
    let flight = if report.flights > 1 { format!("flight-{}-", report.flight) } else { String::new() };
    let name = |ending: &str| name_after(&report.file, &format!("{flight}{ending}"));
    let (shown, csv_name, report_name) = (report.clone(), name("repaired.csv"), name("report.html"));
    let save_csv = move |_| {
        let (task, file, name) = (Rewrite::of(&shown), opened.file.clone(), csv_name.clone());
        activity.start(async move {
            download(&name, activity.run(task, file.as_slice()).await?.as_bytes());
            Ok(())
        });
    };
    let csv = view! { <button on:click=save_csv><Icon glyph=Glyph::Download /> "Repaired CSV"</button> };
    buttons(activity, report_name, vec![report], Vec::new(), csv.into_any())
}

/// `flights` are oldest first. `more` are further buttons, which may use the activity.
pub fn buttons(
    activity: Activity,
    report_name: String,
    flights: Vec<Arc<FlightReport>>,
    unreadable: Vec<Unreadable>,
    more: AnyView,
) -> AnyView {
    let (hangar, said) = (expect_context::<Session>().hangar, RwSignal::new(String::new()));
    let is_real = |flight: &&Arc<FlightReport>| {
        let options = &flight.provenance.settings;
        options.faults.is_empty() && options.sample.is_none()
    };
    let vehicle = flights.iter().filter(is_real).find_map(|flight| flight.vehicle.clone());
    let flights = StoredValue::new(flights);
    let save_report = move |_| {
        let flights = flights.read_value().iter().map(|flight| FlightReport::clone(flight)).collect();
        let (task, name) = (Report { flights, unreadable: unreadable.clone() }, report_name.clone());
        activity.start(async move {
            download(&name, activity.run(task, &[]).await?.as_bytes());
            Ok(())
        });
    };
    let remember = vehicle.map(|vehicle| {
        let label = format!("Add to the trends of {vehicle}");
        let add = move |_| {
            let (vehicle, flights) = (vehicle.clone(), flights.get_value());
            activity.start(async move {
                said.set(match hangar.remember(&vehicle, &flights).await? {
                    0 => "Nothing new to add.".into(),
                    added => format!("Added {}.", words::count(added, "flight")),
                });
                Ok(())
            });
        };
        view! { <button on:click=add>{label}</button> }
    });
    view! {
        <div class="row">
            <button on:click=save_report><Icon glyph=Glyph::Download /> "Report"</button>
            {more}
            {remember}
            <span class="muted small" role="status">{said}</span>
        </div>
        <ActivityPanel activity />
    }
    .into_any()
}
