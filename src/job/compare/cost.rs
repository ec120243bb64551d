//! How long a study takes, from its settings alone. It bounds the work that a link can ask for.

use super::presets::Study;
use super::setting::Values;

/// What training gets through in a second, with each weight counted once for each row.
const WEIGHT_ROWS_PER_S: f64 = 3e9;

/// For one seed, on one core.
pub fn seconds(study: Study, values: &Values) -> f64 {
    let get = |key: &str| values.get(key);
    match study {
        Study::Fleet => {
            let samples = get("samples");
            let broad = |nodes: f64| nodes * nodes * (samples + nodes) / 6e9;
            let diagnosers = broad(get("uav_feature_nodes") + get("uav_enhancement_nodes"))
                + broad(get("ugv_feature_nodes") + get("ugv_enhancement_nodes"));
            let trigger = get("uav_trigger_nodes").max(get("ugv_trigger_nodes")) + get("trigger_enhancement_nodes");
            let autoencoder = get("sae_units") * (get("sae_units") + 50.0) * samples / WEIGHT_ROWS_PER_S;
            let svm = samples * samples / 2e8 * (1.0 + get("svm_cost") / 20.0 + 4.0 / get("svm_sigma"));
            samples / 4000.0
                + svm
                + 1.5 * diagnosers
                + 4.0 * broad(trigger)
                + 2.0 * autoencoder * (get("sae_pre_training_passes") + get("sae_passes"))
        }
        Study::Link => {
            const ROWS: f64 = 24_000.0;
            let weights = (8.0 * get("layers") * get("units") + 4.0 * get("embedding") + 300.0) * (get("units") + 24.0);
            let passes = if get("simulated_passes") > 0.0 { get("simulated_passes") } else { get("passes") };
            6.0 * (1.0 + weights * ROWS * (passes * (1.0 + 8.0 / get("batch")) + 4.0) / (2.0 * WEIGHT_ROWS_PER_S))
        }
    }
}
