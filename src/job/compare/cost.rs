//! How long work takes, from its settings alone. It bounds the work that a link can ask for.
//!
//! Each formula grows as its work does. Its plain numbers are fitted to measured times, and err on the long side.

use super::presets::{Study, TRAINING_SHARES};
use super::setting::Values;
use super::studies;
use crate::fleet;
use crate::learn::broad::BroadParams;
use crate::link::{Cell, LinkParams};

/// The most work that an experiment or a link may ask for.
const MOST_SECONDS: f64 = 1800.0;
/// What training gets through in a second, with each weight counted once for each row.
const WEIGHT_ROWS_PER_S: f64 = 3e9;
/// What each layer costs a row, whatever its size, in weights.
const LAYER_OVERHEAD: f64 = 500.0;
/// To fly one second and line up its sensors.
const FLYING_S: f64 = 5e-4;

/// One network's size, and the seconds that its training takes for each row.
#[derive(Clone, Copy)]
struct Load {
    weights: f64,
    row_s: f64,
}

impl Load {
    fn new(depth: f64, units: f64, passes: f64, batch: f64) -> Self {
        let weights = 24.0 * units + (depth - 1.0).max(0.0) * units * units / 3.0 + (depth + 1.0) * LAYER_OVERHEAD;
        Self { weights, row_s: weights * passes * (1.0 + 8.0 / batch) / WEIGHT_ROWS_PER_S }
    }

    fn own(values: &Values, depth: f64) -> Self {
        Self::new(
            depth,
            values.get("units"),
            values.get("passes") + 2.0 * values.get("rbm_passes"),
            values.get("batch"),
        )
    }

    /// Lapwing's network for an angle, which may see each row in four mirror images.
    fn own_angle(values: &Values, depth: f64) -> Self {
        let load = Self::own(values, depth);
        Self { row_s: load.row_s * if values.is("mirrored", "yes") { 4.0 } else { 1.0 }, ..load }
    }

    fn published(values: &Values, depth: f64, tuning_passes: f64) -> Self {
        let passes = values.get("published_rbm_passes") * (0.5 + values.get("published_gibbs_steps"));
        Self::new(depth, values.get("published_units"), passes + tuning_passes, values.get("published_batch"))
    }

    fn chosen(values: &Values, [depth, published_depth]: [f64; 2]) -> Self {
        match values.is("design", "published") {
            true => Self::published(values, published_depth, values.get("published_passes")),
            false => Self::own_angle(values, depth),
        }
    }

    /// To train for three angles on so many seconds of flight, and to follow them through the test and so many cases.
    fn angles(self, values: &Values, training_s: f64, cases: f64) -> f64 {
        let watched_s = training_s + 200.0 * values.get("test_flights") + 200.0 * cases;
        30.0 * training_s * self.row_s + 90.0 * watched_s * self.weights / WEIGHT_ROWS_PER_S
    }
}

/// For one seed, on one core.
pub(super) fn seconds(study: Study, values: &Values) -> f64 {
    let get = |key: &str| values.get(key);
    let flying_s = || (get("training_s") + 120.0 * get("test_flights")) * FLYING_S * study.parts(values) as f64;
    match study {
        Study::Estimators => {
            let (units, nodes) = (get("lstm_units"), get("bls_feature_nodes") + get("bls_enhancement_nodes"));
            let lstm = 4.0 * units * (units + 40.0) * (get("lstm_passes") + 20.0) / WEIGHT_ROWS_PER_S;
            let bls = nodes * nodes * (1.0 + nodes / 50.0) / WEIGHT_ROWS_PER_S;
            let row_s = 3.0 * Load::own(values, get("depth")).row_s + lstm + bls;
            get("flights") * (get("faults") + 3.0) * get("flight_s") * (8.0 * 2.0 * FLYING_S + 20.0 * row_s)
        }
        Study::AgainstBp => {
            let (own, passes) = (Load::own_angle(values, get("depth")), get("published_passes"));
            let shallow = Load::new(1.0, get("published_units"), passes, get("published_batch"));
            let loads = [Load::published(values, get("published_depth"), passes), shallow, own, own, own, own];
            flying_s() + loads.map(|load| load.angles(values, get("training_s"), get("cases"))).iter().sum::<f64>()
        }
        Study::Passes => {
            get("training_s") * (FLYING_S + 10.0 * Load::published(values, get("published_depth"), 1.0).row_s)
        }
        Study::Depth => {
            let grid = (0..=get("deepest") as u32).flat_map(|depth| TRAINING_SHARES.map(|share| (depth, share)));
            let cell = |(depth, share): (u32, f32)| {
                Load::chosen(values, [depth.into(); 2]).angles(
                    values,
                    get("training_s") * f64::from(share),
                    get("cases"),
                )
            };
            flying_s() + grid.map(cell).sum::<f64>()
        }
        Study::Cases => {
            let load = Load::chosen(values, [get("depth"), get("published_depth")]);
            flying_s() + 2.0 * load.angles(values, get("training_s"), 2.0 * get("test_flights"))
        }
        Study::Fleet => fleet_seconds(&studies::fleet::settings(values, 0)),
        Study::Link => 6.0 * link_seconds(&studies::link::settings(values, 0, Cell::Lstm, 1).network),
    }
}

/// The fleet's whole experiment.
pub fn fleet_seconds(settings: &fleet::Settings) -> f64 {
    let fleet::Settings { svm, autoencoder, .. } = settings;
    let samples = settings.samples as f64;
    let weights = autoencoder.layers.iter().map(|&units| units as f64 * (units as f64 + 10.0)).sum::<f64>();
    let passes = (autoencoder.pretraining_passes + autoencoder.tuning_passes) as f64;
    fleet_training_seconds(settings)
        + samples * samples / 2e8 * f64::from(1.0 + svm.cost / 20.0 + 4.0 / svm.sigma)
        + 2.0 * weights * passes * samples / WEIGHT_ROWS_PER_S
}

/// The fleet's own models, without the baselines.
pub fn fleet_training_seconds(settings: &fleet::Settings) -> f64 {
    let fleet::Settings { trigger, diagnoser, .. } = settings;
    let samples = settings.samples as f64;
    let broad = |params: &BroadParams| {
        let nodes = (params.feature_nodes + params.enhancement_nodes) as f64;
        // The Gram matrix and its factor, then the enhancement layer, which every prediction goes through too.
        (nodes * nodes * (samples + nodes) + 4.0 * enhancement_weights(params) * samples) / 6e9
    };
    samples / 4000.0
        + 1.5 * (broad(&diagnoser.uav) + broad(&diagnoser.ugv))
        + 4.0 * broad(&trigger.uav).max(broad(&trigger.ugv))
}

fn enhancement_weights(params: &BroadParams) -> f64 {
    params.feature_nodes as f64 * params.enhancement_nodes as f64
}

/// To play one second of the live fleet. Every vehicle runs its trigger, and a faulty one its diagnoser too.
pub fn replay_seconds(settings: &fleet::Settings, vehicles: usize, faulty: usize) -> f64 {
    const VEHICLE_S: f64 = 3e-5;
    /// For each weight, once in a window of 3 s.
    const WEIGHT_S: f64 = 2e-10;
    let [trigger_s, diagnoser_s] = [settings.trigger, settings.diagnoser]
        .map(|systems| WEIGHT_S * enhancement_weights(&systems.uav).max(enhancement_weights(&systems.ugv)));
    vehicles as f64 * (VEHICLE_S + trigger_s) + faulty as f64 * diagnoser_s
}

/// To train and score one of the link's models.
pub fn link_seconds(network: &LinkParams) -> f64 {
    const ROWS: f64 = 24_000.0;
    let [layers, units, embedding, batch, passes, simulated_passes] =
        [network.layers, network.units, network.embedding, network.batch, network.passes, network.simulated_passes]
            .map(|count| count as f64);
    let weights = (8.0 * layers * units + 4.0 * embedding + 300.0) * (units + 24.0);
    // Logs are taken to hold a quarter as much flight as the simulator gives.
    let passes = simulated_passes.max(passes / if simulated_passes > 0.0 { 4.0 } else { 1.0 });
    1.0 + weights * ROWS * (passes * (1.0 + 8.0 / batch) + 4.0) / (2.0 * WEIGHT_ROWS_PER_S)
}

/// Refuses more work than [`MOST_SECONDS`]. `fewer` names what would lessen it.
pub fn check(seconds: f64, fewer: &str) -> Result<(), String> {
    let (minutes, most) = ((seconds / 60.0).ceil(), MOST_SECONDS / 60.0);
    if minutes > most {
        return Err(format!(
            "this would take about {minutes} minutes of one core, and the limit is {most}; use fewer {fewer}"
        ));
    }
    Ok(())
}
