//! The settings that diagnosing and training share.

use lapwing::diagnose::sensors::{Estimator, Settings};
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{choice, number_field};

pub fn estimator_label(estimator: Estimator) -> &'static str {
    match estimator {
        Estimator::Dbn => "Deep belief network",
        Estimator::PublishedDbn => "Published DBN: 6 layers, slow",
        Estimator::ShallowBp => "Shallow network",
        Estimator::NoPreTraining => "DBN without pre-training",
        Estimator::Bls => "Broad learning system",
        Estimator::Lstm => "LSTM: cannot be exported",
        Estimator::Ridge => "Ridge regression",
        Estimator::Relations => "Physics alone",
    }
}

pub fn sensor_fields(settings: Signal<Settings>, on_change: Callback<Settings>) -> Vec<AnyView> {
    vec![
        choice(
            "Estimator",
            Estimator::VARIANTS.iter().map(|&estimator| (estimator, estimator_label(estimator))),
            move || settings.read().estimator,
            move |estimator| on_change.run(Settings { estimator, ..settings.get() }),
        ),
        number_field(
            "Threshold scale",
            [0.25, 4.0, 0.0],
            move || settings.read().threshold_scale.into(),
            move |scale| on_change.run(Settings { threshold_scale: scale as f32, ..settings.get() }),
        ),
        number_field(
            "Random seed",
            [0.0, u32::MAX.into(), 1.0],
            move || settings.read().seed.into(),
            move |seed| on_change.run(Settings { seed: seed as u32, ..settings.get() }),
        ),
    ]
}
