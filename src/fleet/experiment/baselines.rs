//! Other classifiers, on the evidence that the real agents gathered.

use super::{TestSet, share};
use crate::fleet::episodes::Sample;
use crate::fleet::training::TrainingSet;
use crate::fleet::{Class, FleetError, GainFault, Kind, Method, PerMethod, Quantity, Settings, TriggerResults};
use crate::learn::broad::BroadParams;
use crate::onboard::fleet::{BANDS, Evidence, largest};
use crate::progress::{OnProgress, Progress};

/// The accuracy of each method that needs no flight of its own.
pub fn diagnosers(
    settings: &Settings,
    kind: Kind,
    training: &TrainingSet,
    test: &TestSet,
    progress: OnProgress,
) -> Result<PerMethod<f32>, FleetError> {
    let mut report = |done| progress(Progress::new("Training the baselines", done));
    let (whitened, classes) = (settings.diagnoser[kind], training.classes());
    let plain = BroadParams { whiten: false, ..whitened };
    let mut accuracy = PerMethod::default();
    for (done, method, params, rows, test_rows) in [
        (0.0, Method::WithoutWhitening, plain, &training.joint, &test.joint),
        (0.2, Method::WithoutNeighbours, whitened, &training.own, &test.own),
        (0.4, Method::Bls, plain, &training.own, &test.own),
    ] {
        report(done);
        accuracy[method] = test.accuracy_of(&training.fit(params, rows, &classes)?, test_rows);
    }
    report(0.6);
    let svm = settings.svm.fit(training.joint.view(), &training.labels)?;
    accuracy[Method::Svm] = test.accuracy(&svm.classify(test.joint.view()));
    report(0.8);
    let autoencoder = settings.autoencoder.fit(training.joint.view(), &training.labels, settings.seed)?;
    accuracy[Method::Sae] = test.accuracy(&autoencoder.classify(test.joint.view()));
    let verdicts = test.samples.iter().filter_map(|sample| Some(likeliest(&sample.joint?, settings.either_sign)));
    accuracy[Method::Likelihood] = test.accuracy(&verdicts.collect::<Vec<_>>());
    Ok(accuracy)
}

/// The trigger that flew, beside two others.
pub fn triggers(
    settings: &Settings,
    kind: Kind,
    training: &TrainingSet,
    test: &TestSet,
) -> Result<TriggerResults, FleetError> {
    let plain = BroadParams { whiten: false, ..settings.trigger[kind] };
    let plain = training.fit(plain, &training.own, &training.is_fault())?;
    let is_likelier = |own: Evidence| log_odds(&own, settings.either_sign).map(libm::expf).iter().sum::<f32>() > 1.0;
    let mut fired = |sample: &Sample| sample.joint.is_some();
    Ok(TriggerResults {
        accuracy: test.trigger_accuracy(&mut fired),
        accuracy_without_whitening: test.trigger_accuracy_of(&plain),
        accuracy_of_likelihood: test.trigger_accuracy(&mut |sample| sample.own.is_some_and(is_likelier)),
        missed: share(test.samples, &|sample| sample.truth.is_fault(), &mut |sample| !fired(sample)),
        false_alarms: share(test.samples, &|sample| !sample.truth.is_fault(), &mut fired),
    })
}

/// The logarithm of each quantity's odds against health on ten equal classes, where each has three to health's one.
fn log_odds(evidence: &Evidence, either_sign: bool) -> [f32; 3] {
    evidence.0.map(|estimate| {
        let possible = if either_sign { 0.5 } else { 0.5 * libm::erfcf(-estimate.gain / estimate.sigma / 2f32.sqrt()) };
        estimate.support + libm::logf(BANDS as f32 * possible)
    })
}

/// The class that the features point to, with no learning.
fn likeliest(evidence: &Evidence, either_sign: bool) -> u8 {
    let odds = log_odds(evidence, either_sign);
    let best = largest(&odds);
    let fault = GainFault { quantity: Quantity::ALL[best], size: evidence.0[best].gain };
    Class::of((odds[best] > 0.0).then_some(fault)).0
}
