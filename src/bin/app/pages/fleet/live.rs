//! The moving map, the radio's bill and the event log.

use lapwing::chart::Point;
use lapwing::chart::fleet::Map;
use lapwing::fleet::{FleetEvent, Happening};
use lapwing::flight::units::clock;
use lapwing::job::share::FleetView;
use leptos::prelude::*;

use super::State;
use crate::components::{Canvas, Choice};
use crate::shell::{page_is_showing, theme};

/// How long a packet is seen in flight, on the viewer's clock.
const HOP_S: f64 = 0.45;
/// After a longer wait for a frame, as in a hidden tab, the fleet does not catch up.
const LONGEST_FRAME_S: f64 = 0.25;
const MAP_HEIGHT: u32 = 540;
const SHOWN_EVENTS: usize = 40;

/// Moves the fleet on at each frame while `running`.
fn animate(state: State, running: Signal<bool>) {
    // Each frame changes this, and so asks for the next one.
    let last_frame_ms = RwSignal::new(None::<f64>);
    Effect::new(move || {
        let (before_ms, running) = (last_frame_ms.get(), running.get());
        let frame = move || {
            let now_ms = js_sys::Date::now();
            let passed_s = ((now_ms - before_ms.unwrap_or(now_ms)) / 1000.0).clamp(0.0, LONGEST_FRAME_S);
            if state.catching_up_to_s.get_untracked().is_some() {
                state.catch_up();
            } else {
                let speed = state.asked.read_untracked().view.speed;
                state.fleet.write().advance(passed_s * speed);
            }
            last_frame_ms.set(Some(now_ms));
        };
        if !running {
            last_frame_ms.update_untracked(|last| *last = None);
        } else if let Ok(request) = request_animation_frame_with_handle(frame) {
            on_cleanup(move || request.cancel());
        }
    });
}

pub fn map_card(state: State) -> AnyView {
    let State { asked, fleet, .. } = state;
    let showing = page_is_showing();
    let playing = Memo::new(move |_| asked.read().view.paused_at_s.is_none());
    animate(state, Signal::derive(move || (playing.get() || state.catching_up_to_s.read().is_some()) && showing.get()));

    let size = RwSignal::new(Point::default());
    let under = move |event: &web_sys::MouseEvent| {
        Map::vehicle_at(
            &fleet.read_untracked(),
            size.get_untracked(),
            (event.offset_x().into(), event.offset_y().into()),
        )
    };
    let click = move |event| {
        let Some(vehicle) = under(&event) else { return };
        let is_healthy = fleet.read_untracked().members[vehicle].fault.is_none();
        let fault = asked.read_untracked().view.next_fault;
        state.set_fault(vehicle, is_healthy.then_some(fault));
    };
    let pointing = RwSignal::new(false);
    let seconds = Memo::new(move |_| fleet.read().time_s().floor());
    let theme = theme();
    let legend = Map::legend().into_iter().map(|(symbol, key)| {
        view! {
            <span class="key">
                <span aria-hidden="true" style:color=move || theme.get().css(key.colour)>{symbol}</span>
                {key.label}
            </span>
        }
    });
    view! {
        <section class="card" aria-label="Map">
            <div class="row fleet-controls">
                <button on:click=move |_| state.pause(playing.get())>
                    {move || if playing.get() { "Pause" } else { "Play" }}
                </button>
                <Choice
                    label="Speed"
                    options=FleetView::SPEEDS.map(|speed| (speed, format!("{speed}×"))).into()
                    value=Signal::derive(move || asked.read().view.speed)
                    on_change=move |speed| asked.write().view.speed = speed
                />
                <span class="muted" role="timer" aria-label="Time">{move || clock(seconds.get())}</span>
            </div>
            <div
                class="fleet-map"
                class:pointing=pointing
                on:click=click
                on:mousemove=move |event| pointing.set(under(&event).is_some())
            >
                <Canvas
                    label="The fleet from above, with trails, radio links and messages"
                    height=MAP_HEIGHT
                    size
                    draw=move |sheet| {
                        let asked = asked.read();
                        Map { fleet: &fleet.read(), chosen: asked.view.chosen, hop_s: HOP_S * asked.view.speed }.draw(sheet);
                    }
                />
            </div>
            <div class="row small">{legend.collect_view()} <span class="muted">"Messages are slowed to be seen."</span></div>
        </section>
    }
    .into_any()
}

pub fn radio_card(state: State) -> AnyView {
    let fleet = state.fleet;
    let bytes = Memo::new(move |_| (fleet.read().bytes_sent, fleet.read().periodic_bytes()));
    let runs = Memo::new(move |_| (fleet.read().diagnoser_runs, fleet.read().windows));
    let bar = move |label: &'static str, pick: fn((u64, u64)) -> u64| {
        let share = move || pick(bytes.get()) as f64 / bytes.get().0.max(bytes.get().1).max(1) as f64;
        view! {
            <div class="stack tight">
                <div class="row spread">
                    <span>{label}</span>
                    <strong>{move || format!("{:.1} kB", pick(bytes.get()) as f64 / 1000.0)}</strong>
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
            <p class="muted">{summary}</p>
        </section>
    }
    .into_any()
}

pub fn events_card(state: State) -> AnyView {
    let fleet = state.fleet;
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
            <ol class="fleet-events small" tabindex="0" aria-label="Newest first">
                {move || events.get().into_iter().map(entry).collect_view()}
            </ol>
        </section>
    }
    .into_any()
}
