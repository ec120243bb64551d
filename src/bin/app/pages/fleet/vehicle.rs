//! The chosen vehicle: its fault, its verdict and its trigger.

use lapwing::chart::fleet::trigger_scores;
use lapwing::fleet::{Class, Quantity};
use lapwing::job::share::FleetView;
use leptos::prelude::*;

use super::State;
use crate::components::{Badge, Chart, Choice, NumberField, Tone};

const LARGEST_PERCENT: f64 = (100.0 * FleetView::LARGEST_FAULT).round() as f64;

pub fn card(state: State) -> AnyView {
    let State { asked, fleet, .. } = state;
    let count = Memo::new(move |_| fleet.read().members.len());
    // The fleet may shrink before the choice follows.
    let place = move || asked.read().view.chosen.min(fleet.read().members.len() - 1);
    let chosen = Memo::new(move |_| place());
    let names = move || {
        let (count, fleet) = (count.get(), fleet.read_untracked());
        let names =
            fleet.members.iter().take(count).map(|member| format!("{}, {}", member.name, member.mission.name()));
        let options = names.enumerate().collect();
        view! { <Choice label="Vehicle" options value=chosen on_change=move |vehicle| asked.write().view.chosen = vehicle /> }
    };

    let fault = Memo::new(move |_| fleet.read().members[place()].fault);
    let opinion = Memo::new(move |_| {
        let (vehicle, fleet) = (place(), fleet.read());
        fleet.model().map(|_| (fleet.members[vehicle].verdict, fleet.neighbours_told(vehicle)))
    });
    let latest = Memo::new(move |_| {
        let (vehicle, fleet) = (place(), fleet.read());
        let member = &fleet.members[vehicle];
        (vehicle, member.scores.back().copied(), fleet.model().map_or(1.0, |model| model.kinds[member.kind].level))
    });
    let scores = Signal::derive(move || {
        let level = latest.get().2;
        untrack(|| trigger_scores(&fleet.read().members[place()], level))
    });
    let next = Memo::new(move |_| asked.read().view.next_fault);
    // The vehicles know only the faults that they were trained on.
    let either_sign = Memo::new(move |_| asked.read().settings.either_sign);
    let size = move || {
        view! {
            <NumberField
                label="Gain error, %"
                value=Signal::derive(move || f64::from(100.0 * next.get().size))
                on_change=move |percent: f64| asked.write().view.next_fault.size = (percent / 100.0) as f32
                min=if either_sign.get() { -LARGEST_PERCENT } else { 0.0 }
                max=LARGEST_PERCENT
            />
        }
    };
    let is_idle = move || opinion.read().is_none() && !state.training.is_running() && !state.experiment.is_running();
    let train = move |_| state.train();
    view! {
        <section class="card" aria-label="Chosen vehicle">
            {names}
            <div class="stack tight">
                <span class="row" role="status">{move || opinion.get().map_or_else(untrained, verdict)}</span>
                <span class="muted small">
                    {move || fault.get().map_or("No fault put in.".into(), |fault| format!("Its {fault}."))}
                </span>
            </div>
            <Chart figure=scores height=170 />
            <div class="fields fleet-fault">
                <Choice
                    label="Faulty sensor"
                    options=Quantity::ALL.map(|quantity| (quantity, quantity.to_string())).into()
                    value=Signal::derive(move || next.get().quantity)
                    on_change=move |quantity| asked.write().view.next_fault.quantity = quantity
                />
                {size}
            </div>
            <div class="row">
                <button class="primary" on:click=move |_| state.set_fault(chosen.get(), Some(next.get()))>
                    "Inject the fault"
                </button>
                <button disabled=move || fault.read().is_none() on:click=move |_| state.set_fault(chosen.get(), None)>
                    "Repair"
                </button>
                <Show when=is_idle><button on:click=train>"Train"</button></Show>
            </div>
        </section>
    }
    .into_any()
}

fn untrained() -> AnyView {
    view! { <Badge tone=Tone::Plain text="Not trained yet" /> }.into_any()
}

fn verdict((class, told): (Class, usize)) -> AnyView {
    if class.is_fault() {
        view! {
            <Badge tone=Tone::Bad text=format!("Says: {class}") />
            <span class="muted small">{format!("{told} of 3 neighbours told")}</span>
        }
        .into_any()
    } else {
        view! { <Badge tone=Tone::Good text="Says: healthy" /> }.into_any()
    }
}
