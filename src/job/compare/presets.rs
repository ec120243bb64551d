//! The experiments on offer, and the settings of each.

use super::setting::{Setting, Values, choice, number, quoted, whole};

#[derive(Debug)]
pub struct Preset {
    pub id: &'static str,
    pub title: &'static str,
    /// What it measures, in a sentence.
    pub summary: &'static str,
    /// How its data and the published ones differ. It is the first note of every report.
    pub note: &'static str,
    /// Whether logs can take the place of its simulated flights.
    pub takes_logs: bool,
    pub seeds: u32,
    pub(super) study: Study,
    groups: &'static [&'static [Setting]],
    /// Where its defaults differ from its groups'.
    defaults: &'static [(&'static str, f64)],
}

/// The code behind a preset. It is named here and not called, so that the page can list presets without the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Study {
    Fleet,
    Link,
}

impl Study {
    /// How many runs one seed is split into.
    pub fn parts(self, _values: &Values) -> usize {
        match self {
            Self::Fleet => 1,
            Self::Link => 6,
        }
    }
}

impl Preset {
    pub fn find(id: &str) -> Result<&'static Self, String> {
        PRESETS.iter().find(|preset| preset.id == id).ok_or_else(|| {
            let ids: Vec<&str> = PRESETS.iter().map(|preset| preset.id).collect();
            format!("there is no preset {}; use one of {}", quoted(id), ids.join(", "))
        })
    }

    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = self.groups.concat();
        for setting in &mut settings {
            let own = self.defaults.iter().find(|(key, _)| *key == setting.key);
            setting.default = own.map_or(setting.default, |&(_, default)| default);
        }
        settings
    }
}

const FLEET_PRESET: Preset = Preset {
    id: "fleet",
    title: "Fleet: collaborative BLS",
    summary: "The trigger, the diagnoser and its baselines on ten classes of fault, with sweeps over the node counts.",
    note: "The published figures come from other data, of unknown noise. Ours are from simulated missions that \
           training never saw.",
    takes_logs: false,
    seeds: 3,
    study: Study::Fleet,
    groups: &[FLEET],
    defaults: &[],
};

const LINK_PRESET: Preset = Preset {
    id: "link",
    title: "Link: LSTM against GRU",
    summary: "Both cells forecast lost packets at periods of 1, 2 and 3 s, beside a Kalman filter and dead reckoning.",
    note: "The paper gives no figures, and its data are not public. Ours are from flights that training never saw.",
    takes_logs: true,
    seeds: 3,
    study: Study::Link,
    groups: &[LINK],
    defaults: &[],
};

pub static PRESETS: &[Preset] = &[
    FLEET_PRESET,
    Preset {
        id: "fleet_published",
        title: "Fleet, at the published sizes",
        summary: "The same with diagnosers of 350 + 3,500 and 250 + 3,000 nodes. It is slow.",
        seeds: 1,
        defaults: &[
            ("uav_feature_nodes", 350.0),
            ("uav_enhancement_nodes", 3500.0),
            ("ugv_feature_nodes", 250.0),
            ("ugv_enhancement_nodes", 3000.0),
        ],
        ..FLEET_PRESET
    },
    LINK_PRESET,
    Preset {
        id: "link_published",
        title: "Link, with the published network",
        summary: "The same with six layers of 64 cells that read tokens alone and sample their output. It is slow.",
        seeds: 1,
        defaults: &[
            ("layers", 6.0),
            ("units", 64.0),
            ("embedding", 32.0),
            ("tokens_only", 1.0),
            ("decoding", 3.0),
            ("dropout", 0.1),
            ("passes", 20.0),
            ("simulated_passes", 0.0),
            ("rate", 0.004),
        ],
        ..LINK_PRESET
    },
];

const NO_YES: &[&str] = &["no", "yes"];

const FLEET: &[Setting] = &[
    choice("noise", "Sensor noise", &["lab", "field"]),
    whole("samples", "Windows for each kind of vehicle", 20_000, 2000, 60_000),
    choice("either_sign", "Gains may be too low as well", NO_YES),
    number("faulty_neighbours", "Share of neighbours with a fault", 0.2, 0.0, 1.0),
    number("fault_share", "Share of everyday windows with a fault", 0.05, 0.001, 0.9),
    number("trigger_level", "Trigger threshold", 0.5, 0.0, 1.0),
    whole("uav_trigger_nodes", "UAV trigger's feature nodes", 26, 1, 500),
    whole("ugv_trigger_nodes", "UGV trigger's feature nodes", 28, 1, 500),
    whole("trigger_enhancement_nodes", "Triggers' enhancement nodes", 60, 1, 1000),
    whole("uav_feature_nodes", "UAV diagnoser's feature nodes", 40, 1, 500),
    whole("uav_enhancement_nodes", "UAV diagnoser's enhancement nodes", 200, 1, 4500),
    whole("ugv_feature_nodes", "UGV diagnoser's feature nodes", 40, 1, 500),
    whole("ugv_enhancement_nodes", "UGV diagnoser's enhancement nodes", 200, 1, 4500),
    number("spread", "Spread of the enhancement weights", 2.0, 0.01, 100.0),
    number("penalty", "Ridge penalty", 1.0, 0.01, 1e6),
    number("svm_sigma", "SVM σ", 3.5, 0.5, 1000.0),
    number("svm_cost", "SVM C", 5.5, 0.001, 100.0),
    whole("sae_units", "Autoencoder's first layer, units", 50, 5, 256),
    whole("sae_pre_training_passes", "Autoencoder's passes for each layer", 2, 0, 500),
    whole("sae_passes", "Autoencoder's tuning passes", 10, 1, 500),
    number("sae_rate", "Autoencoder's learning rate", 0.02, 0.0001, 1.0),
    number("range_m", "Radio range, m", 200.0, 1.0, 10_000.0),
    whole("delay_ms", "Radio delay, ms", 100, 0, 300),
    number("loss", "Share of packets lost", 0.02, 0.0, 1.0),
    whole("retries", "Retries", 2, 0, 3),
];

const LINK: &[Setting] = &[
    whole("layers", "Layers", 2, 1, 8),
    whole("units", "Cells in a layer", 48, 1, 128),
    whole("embedding", "Embedding width", 8, 1, 64),
    choice("tokens_only", "Reads tokens alone", NO_YES),
    choice("decoding", "Decoding", &["mean", "median", "greedy", "sampled"]),
    number("trust", "Share of the network's correction taken", 0.7, 0.0, 1.0),
    number("dropout", "Dropout", 0.03, 0.0, 0.9),
    whole("sequence", "Periods in a training sequence", 20, 8, 100),
    whole("batch", "Sequences in a batch", 32, 1, 256),
    whole("passes", "Passes over the logs", 25, 1, 200),
    whole("simulated_passes", "Passes over simulated flights first", 6, 0, 200),
    number("rate", "Learning rate", 0.01, 0.00001, 0.1),
    number("loss", "Share of packets lost one by one", 0.1, 0.0, 0.9),
    number("outage", "Share of the time lost in bursts", 0.1, 0.0, 0.5),
    number("burst_s", "Mean length of a burst, s", 3.0, 1.0, 30.0),
    number("delay_s", "Delay, s", 0.0, 0.0, 5.0),
    number("corruption", "Share of packets distorted", 0.03, 0.0, 0.5),
    number("tolerance_m", "Surprise that is sent, m", 1.0, 0.01, 100.0),
    number("tolerance_deg", "Surprise that is sent, °", 5.0, 0.1, 180.0),
];
