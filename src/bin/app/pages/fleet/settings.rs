//! All that the page remembers, as one value, and the form that changes it.

use lapwing::fleet::{Fleet, FleetError, GainFault, Kind, Profile, Quantity, Settings};
use lapwing::learn::broad::BroadParams;
use lapwing::onboard::fleet::SQUAD;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::{Choice, Folded, NumberField};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PageSettings {
    pub experiment: Settings,
    /// On the map. The experiment flies as many missions as its samples need.
    pub squads: usize,
    pub playing: bool,
    pub speed: f64,
    pub chosen: usize,
    /// What the next click puts in.
    pub next_fault: GainFault,
    /// Each faulty vehicle's number and fault.
    pub faults: Vec<(usize, GainFault)>,
}

impl Default for PageSettings {
    fn default() -> Self {
        Self {
            experiment: Settings::default(),
            squads: 4,
            playing: true,
            speed: 1.0,
            chosen: 0,
            next_fault: GainFault { quantity: Quantity::Position, size: 0.045 },
            faults: Vec::new(),
        }
    }
}

impl PageSettings {
    pub fn launch(&self) -> Result<Fleet, FleetError> {
        let mut fleet = Fleet::new(&self.experiment, self.squads)?;
        for &(vehicle, fault) in self.faults.iter().filter(|(vehicle, _)| *vehicle < self.squads * SQUAD) {
            fleet.inject(vehicle, Some(fault));
        }
        Ok(fleet)
    }
}

type Shared = RwSignal<PageSettings>;

/// A field of the experiment's settings. `$shown` multiplies the stored value, as 100 does for a percentage.
macro_rules! number {
    ($settings:ident, $label:expr, $limits:expr, step $step:expr, shown $shown:expr, |$experiment:ident| $place:expr) => {{
        let read = Signal::derive(move || {
            let $experiment = &$settings.read().experiment;
            $place as f64 * $shown
        });
        let write = Callback::new(move |value: f64| {
            let $experiment = &mut $settings.write().experiment;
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

fn world(settings: Shared) -> Vec<AnyView> {
    let vehicles = Signal::derive(move || (settings.read().squads * SQUAD) as f64);
    let resize = Callback::new(move |vehicles: f64| settings.write().squads = vehicles as usize / SQUAD);
    let (fewest, most) = (SQUAD as f64, (Fleet::MAX_SQUADS * SQUAD) as f64);
    vec![
        field("Vehicles on the map".into(), (fewest, most), fewest, vehicles, resize),
        view! {
            <Choice
                label="Sensor noise"
                options=Profile::ALL.map(|profile| (profile, profile.to_string())).into()
                value=Signal::derive(move || settings.read().experiment.noise)
                on_change=move |noise| settings.write().experiment.noise = noise
            />
        }
        .into_any(),
        number!(settings, "Seed", (0.0, 1e9), step 1.0, shown 1.0, |all| all.seed),
        number!(settings, "Radio range, m", (1.0, 10_000.0), step 1.0, shown 1.0, |all| all.radio.range_m),
        number!(settings, "Radio delay, ms", (0.0, 300.0), step 1.0, shown 1.0, |all| all.radio.delay_ms),
        number!(settings, "Packets lost, %", (0.0, 100.0), step 0.1, shown 100.0, |all| all.radio.loss),
        number!(settings, "Retries", (0.0, 3.0), step 1.0, shown 1.0, |all| all.radio.retries),
    ]
}

fn data(settings: Shared) -> Vec<AnyView> {
    vec![
        number!(settings, "Samples of each kind", (2000.0, 60_000.0), step 1.0, shown 1.0, |all| all.samples),
        view! {
            <Choice
                label="Faulty sensors read"
                options=vec![(false, "too high".into()), (true, "too high or too low".into())]
                value=Signal::derive(move || settings.read().experiment.either_sign)
                on_change=move |either| settings.write().experiment.either_sign = either
            />
        }
        .into_any(),
        number!(settings, "Faulty neighbours, %", (0.0, 100.0), step 0.1, shown 100.0, |all| all.faulty_neighbours),
        number!(settings, "Everyday faults, % of time", (0.1, 90.0), step 0.1, shown 100.0, |all| all.fault_share),
        number!(settings, "Trigger level on equal classes", (0.0, 1.0), step 0.01, shown 1.0, |all| all.trigger_level),
    ]
}

fn systems(settings: Shared) -> Vec<AnyView> {
    let (nodes, mut fields) = ((1.0, BroadParams::MAX_NODES as f64), Vec::new());
    for kind in Kind::ALL {
        let label = |rest: &str| format!("{kind} {rest}");
        fields.extend([
            number!(settings, label("trigger feature nodes"), nodes, step 1.0, shown 1.0, |all| all.trigger[kind].feature_nodes),
            number!(settings, label("trigger enhancement nodes"), nodes, step 1.0, shown 1.0, |all| all.trigger[kind].enhancement_nodes),
            number!(settings, label("diagnoser feature nodes"), nodes, step 1.0, shown 1.0, |all| all.diagnoser[kind].feature_nodes),
            number!(settings, label("diagnoser enhancement nodes"), nodes, step 1.0, shown 1.0, |all| all.diagnoser[kind].enhancement_nodes),
            number!(settings, label("diagnoser ridge penalty"), (0.001, 1e6), step 0.001, shown 1.0, |all| all.diagnoser[kind].penalty),
        ]);
    }
    fields
}

fn baselines(settings: Shared) -> Vec<AnyView> {
    vec![
        number!(settings, "SVM σ", (0.5, 1000.0), step 0.1, shown 1.0, |all| all.svm.sigma),
        number!(settings, "SVM C", (0.1, 1000.0), step 0.1, shown 1.0, |all| all.svm.cost),
        number!(settings, "Autoencoder tuning passes", (0.0, 500.0), step 1.0, shown 1.0, |all| all.autoencoder.tuning_passes),
        number!(settings, "Autoencoder rate", (0.001, 1.0), step 0.001, shown 1.0, |all| all.autoencoder.rate),
    ]
}

pub fn form(settings: Shared) -> AnyView {
    let publish = move |_| settings.update(|settings| settings.experiment = settings.experiment.clone().published());
    view! {
        <Folded title="Settings" note="A change trains the vehicles again">
            {group("Fleet and radio", world(settings))}
            {group("Data", data(settings))}
            {group("Broad learning systems", systems(settings))}
            {group("Baselines", baselines(settings))}
            <div class="row">
                <button on:click=publish>"Use the published sizes"</button>
                <button on:click=move |_| settings.write().experiment = Settings::default()>"Restore the defaults"</button>
            </div>
        </Folded>
    }
    .into_any()
}
