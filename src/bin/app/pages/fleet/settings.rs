//! The form that changes the fleet and its experiment.

use lapwing::fleet::{Fleet, Kind, Profile, Settings};
use lapwing::job::share::FleetState;
use lapwing::learn::broad::BroadParams;
use lapwing::onboard::fleet::SQUAD;
use leptos::prelude::*;

use crate::components::{Choice, Folded, NumberField};

type Shared = RwSignal<FleetState>;

/// A field of the experiment's settings. `$shown` multiplies the stored value, as 100 does for a percentage.
macro_rules! number {
    ($asked:ident, $label:expr, $limits:expr, step $step:expr, shown $shown:expr, |$experiment:ident| $place:expr) => {{
        let read = Signal::derive(move || {
            let $experiment = &$asked.read().settings;
            $place as f64 * $shown
        });
        let write = Callback::new(move |value: f64| {
            let $experiment = &mut $asked.write().settings;
            $place = (value / $shown) as _;
        });
        field($label.into(), $limits, $step, read, write)
    }};
}

fn field(label: String, (min, max): (f64, f64), step: f64, value: Signal<f64>, on_change: Callback<f64>) -> AnyView {
    view! { <NumberField label value on_change min max step /> }.into_any()
}

fn group(legend: &'static str, fields: Vec<AnyView>) -> AnyView {
    view! { <fieldset class="fleet-group"><legend>{legend}</legend> <div class="fields">{fields}</div></fieldset> }
        .into_any()
}

fn world(asked: Shared) -> Vec<AnyView> {
    let vehicles = Signal::derive(move || (asked.read().squads * SQUAD) as f64);
    let resize = Callback::new(move |vehicles: f64| asked.write().squads = vehicles as usize / SQUAD);
    let (fewest, most) = (SQUAD as f64, (Fleet::MAX_SQUADS * SQUAD) as f64);
    vec![
        field("Vehicles on the map".into(), (fewest, most), fewest, vehicles, resize),
        view! {
            <Choice
                label="Sensor noise"
                options=Profile::ALL.map(|profile| (profile, profile.to_string())).into()
                value=Signal::derive(move || asked.read().settings.noise)
                on_change=move |noise| asked.write().settings.noise = noise
            />
        }
        .into_any(),
        number!(asked, "Seed", (0.0, 1e9), step 1.0, shown 1.0, |all| all.seed),
        number!(asked, "Radio range, m", (1.0, 10_000.0), step 1.0, shown 1.0, |all| all.radio.range_m),
        number!(asked, "Radio delay, ms", (0.0, 300.0), step 1.0, shown 1.0, |all| all.radio.delay_ms),
        number!(asked, "Packets lost, %", (0.0, 100.0), step 0.1, shown 100.0, |all| all.radio.loss),
        number!(asked, "Retries", (0.0, 3.0), step 1.0, shown 1.0, |all| all.radio.retries),
    ]
}

fn data(asked: Shared) -> Vec<AnyView> {
    vec![
        number!(asked, "Samples of each kind", (2000.0, 60_000.0), step 1.0, shown 1.0, |all| all.samples),
        view! {
            <Choice
                label="Faulty sensors read"
                options=vec![(false, "too high".into()), (true, "too high or too low".into())]
                value=Signal::derive(move || asked.read().settings.either_sign)
                on_change=move |either| asked.write().settings.either_sign = either
            />
        }
        .into_any(),
        number!(asked, "Faulty neighbours, %", (0.0, 100.0), step 0.1, shown 100.0, |all| all.faulty_neighbours),
        number!(asked, "Everyday faults, % of time", (0.1, 90.0), step 0.1, shown 100.0, |all| all.fault_share),
        number!(asked, "Trigger level on equal classes", (0.0, 1.0), step 0.01, shown 1.0, |all| all.trigger_level),
    ]
}

fn systems(asked: Shared) -> Vec<AnyView> {
    let (nodes, mut fields) = ((1.0, BroadParams::MAX_NODES as f64), Vec::new());
    for kind in Kind::ALL {
        let label = |rest: &str| format!("{kind} {rest}");
        fields.extend([
            number!(asked, label("trigger feature nodes"), nodes, step 1.0, shown 1.0, |all| all.trigger[kind].feature_nodes),
            number!(asked, label("trigger enhancement nodes"), nodes, step 1.0, shown 1.0, |all| all.trigger[kind].enhancement_nodes),
            number!(asked, label("diagnoser feature nodes"), nodes, step 1.0, shown 1.0, |all| all.diagnoser[kind].feature_nodes),
            number!(asked, label("diagnoser enhancement nodes"), nodes, step 1.0, shown 1.0, |all| all.diagnoser[kind].enhancement_nodes),
            number!(asked, label("diagnoser ridge penalty"), (0.001, 1e6), step 0.001, shown 1.0, |all| all.diagnoser[kind].penalty),
        ]);
    }
    fields
}

fn baselines(asked: Shared) -> Vec<AnyView> {
    vec![
        number!(asked, "SVM σ", (0.5, 1000.0), step 0.1, shown 1.0, |all| all.svm.sigma),
        number!(asked, "SVM C", (0.1, 1000.0), step 0.1, shown 1.0, |all| all.svm.cost),
        number!(asked, "Autoencoder tuning passes", (0.0, 500.0), step 1.0, shown 1.0, |all| all.autoencoder.tuning_passes),
        number!(asked, "Autoencoder rate", (0.001, 1.0), step 0.001, shown 1.0, |all| all.autoencoder.rate),
    ]
}

pub fn form(asked: Shared) -> AnyView {
    let publish = move |_| asked.update(|asked| asked.settings = asked.settings.clone().published());
    view! {
        <Folded title="Settings" note="A change trains the vehicles again">
            {group("Fleet and radio", world(asked))}
            {group("Data", data(asked))}
            {group("Broad learning systems", systems(asked))}
            {group("Baselines", baselines(asked))}
            <div class="row">
                <button on:click=publish>"Use the published sizes"</button>
                <button on:click=move |_| asked.write().settings = Settings::default()>"Restore the defaults"</button>
            </div>
        </Folded>
    }
    .into_any()
}
