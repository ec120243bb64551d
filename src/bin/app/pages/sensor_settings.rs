//! The settings that diagnosing and training share.

use lapwing::diagnose::sensors::{Estimator, Settings};
use leptos::prelude::*;
use strum::VariantArray;

use crate::components::{Choice, NumberField};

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

#[component]
pub fn SensorSettings(settings: Signal<Settings>, #[prop(into)] on_change: Callback<Settings>) -> impl IntoView {
    let estimators = Estimator::VARIANTS.iter().map(|&estimator| (estimator, estimator_label(estimator).into()));
    view! {
        <Choice
            label="Estimator"
            options=estimators.collect()
            value=Signal::derive(move || settings.read().estimator)
            on_change=move |estimator: Estimator| on_change.run(Settings { estimator, ..settings.get() })
        />
        <NumberField
            label="Threshold scale"
            min=0.25
            max=4.0
            value=Signal::derive(move || f64::from(settings.read().threshold_scale))
            on_change=move |scale: f64| on_change.run(Settings { threshold_scale: scale as f32, ..settings.get() })
        />
        <NumberField
            label="Random seed"
            min=0.0
            max=u32::MAX.into()
            step=1.0
            value=Signal::derive(move || f64::from(settings.read().seed))
            on_change=move |seed: f64| on_change.run(Settings { seed: seed as u32, ..settings.get() })
        />
    }
}
