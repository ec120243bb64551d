//! What the fleet has sent: the radio's bill and the event log.

use lapwing::fleet::{FleetEvent, Happening};
use lapwing::flight::units::clock;
use leptos::prelude::*;

use super::session::Session;
use crate::components::live;

const SHOWN_EVENTS: usize = 40;

pub fn radio_card(session: Session) -> AnyView {
    let fleet = session.fleet;
    let bytes = Memo::new(move |_| (fleet.read().bytes_sent, fleet.read().periodic_bytes()));
    let runs = Memo::new(move |_| (fleet.read().diagnoser_runs, fleet.read().windows));
    let bar = move |label: &'static str, pick: fn((u64, u64)) -> u64| {
        let share = move || pick(bytes.get()) as f64 / bytes.get().0.max(bytes.get().1).max(1) as f64;
        view! {
            <div class="stack tight">
                <div class="row spread">
                    <span>{label}</span>
                    <strong>{live(move || format!("{:.1} kB", pick(bytes.get()) as f64 / 1000.0))}</strong>
                </div>
                <div class="fleet-bar"><div style:width=move || format!("{}%", 100.0 * share())></div></div>
            </div>
        }
    };
    let summary = move || {
        let ((sent, periodic), (runs, windows)) = (bytes.get(), runs.get());
        let percent = 100.0 * sent as f64 / periodic.max(1) as f64;
        format!("That is {percent:.1}% of the bytes. The diagnoser ran in {runs} of {windows} windows.")
    };
    view! {
        <section class="card" aria-label="Radio">
            <h2>"Radio"</h2>
            {bar("Sent on events", |bytes| bytes.0)}
            {bar("Periodic messaging would have sent", |bytes| bytes.1)}
            <p class="muted">{live(summary)}</p>
        </section>
    }
    .into_any()
}

pub fn events_card(session: Session) -> AnyView {
    let fleet = session.fleet;
    let events: Memo<Vec<FleetEvent>> =
        Memo::new(move |_| fleet.read().events.iter().rev().take(SHOWN_EVENTS).copied().collect());
    let entry = move |event: FleetEvent| {
        let name = fleet.read_untracked().members.get(event.vehicle).map(|member| member.name.clone());
        let wrong = matches!(event.what, Happening::Concluded { class, .. } if class != event.truth);
        view! {
            <li>
                <span class="muted">{clock(event.time_s)}</span>
                <span>
                    <strong>{name}</strong>
                    {format!(" {}.", event.what)}
                    {wrong.then(|| view! { <em>{format!(" The truth: {}.", event.truth)}</em> })}
                </span>
            </li>
        }
    };
    view! {
        <section class="card" aria-label="Events">
            <h2>"Events"</h2>
            <p class="muted" hidden=move || !events.read().is_empty()>"Nothing yet: every trigger is quiet."</p>
            <ol class="fleet-events small" tabindex="0" aria-label="Newest first" hidden=move || events.read().is_empty()>
                {live(move || events.get().into_iter().map(entry).collect_view())}
            </ol>
        </section>
    }
    .into_any()
}
