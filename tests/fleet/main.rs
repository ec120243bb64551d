#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;

mod agents;
mod command;
mod experiment;
mod live;

use std::sync::LazyLock;

use lapwing::fleet::{FleetModel, PerKind, Settings, train};

fn small() -> Settings {
    Settings { samples: 4000, ..Settings::default() }
}

static MODEL: LazyLock<FleetModel> = LazyLock::new(|| FleetModel {
    noise: small().noise,
    kinds: PerKind::from_fn(|kind| train(&small(), kind, &mut |_| {}).unwrap()),
});
