//! The measured experiment: real agents on the test missions, and the baselines on the evidence that they gathered.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::episodes::{Recording, Sample, Trial, split};
use super::training::{TrainingSet, features};
use super::{
    Class, FleetError, GainFault, Kind, KindModel, KindResults, Method, Profile, Quantity, RadioSettings, Rare,
    RarePoint, Settings, Sweeps, TriggerResults,
};
use crate::learn::broad::{Broad, BroadParams, winners};
use crate::onboard::fleet::{BANDS, CLASSES, Detector, Evidence, Judge, Messaging, largest};
use crate::progress::{OnProgress, Progress};

const HEAVY_LOSS: f32 = 0.2;
const CURVE_LEVELS: [f32; 12] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98];
const FEATURE_SWEEP: [usize; 5] = [4, 8, 16, 32, 64];
const TRIGGER_SWEEP: [usize; 6] = [5, 10, 20, 40, 60, 120];
const DIAGNOSER_SWEEP: [usize; 6] = [10, 25, 50, 100, 200, 400];
/// Keeps the sweep over feature nodes quick, whatever the size of the diagnoser.
const SWEPT_DIAGNOSER_NODES: usize = 100;

/// Trains one kind of vehicle and measures it. The model is the one that [`super::train`] gives.
pub fn run_experiment(
    settings: &Settings,
    kind: Kind,
    progress: OnProgress,
) -> Result<(KindModel, KindResults), FleetError> {
    settings.check()?;
    let training = TrainingSet::gather(settings, kind, progress);
    let model = training.fit_model(settings, kind, progress)?;
    let [equal, lossy, periodic, rare, rare_periodic, rare_eager] = play_trials(settings, kind, &model, progress);
    let test = TestSet::new(&equal, settings.trigger_level);

    let mut accuracy = baselines(settings, kind, &training, &test, progress)?;
    for (method, samples) in [(Method::Collaborative, &equal), (Method::Lossy, &lossy), (Method::Periodic, &periodic)] {
        accuracy.insert(method, share(samples.iter().map(Sample::is_right)));
    }
    let mut confusion = [[0; CLASSES]; CLASSES];
    equal.iter().for_each(|sample| confusion[usize::from(sample.truth.0)][usize::from(sample.verdict.0)] += 1);
    let blamed = |beside_fault: bool| {
        let healthy = equal.iter().filter(|sample| !sample.truth.is_fault() && sample.beside_fault == beside_fault);
        share(healthy.map(|sample| sample.verdict.is_fault()))
    };
    let results = KindResults {
        training_samples: training.labels.len(),
        test_samples: equal.len(),
        trigger: trigger_results(settings.trigger[kind], settings.either_sign, &training, &test)?,
        accuracy,
        confusion,
        blamed_beside_healthy: blamed(false),
        blamed_beside_faulty: blamed(true),
        everyday: Rare {
            triggered: rare_point(model.level, rare.iter().copied()),
            periodic: rare_point(model.periodic_caution, rare_periodic.iter().copied()),
            curve: curve(&model.trigger, &rare_eager),
        },
        sweeps: sweeps(settings, kind, &training, &test, progress)?,
    };
    Ok((model, results))
}

/// Each judge's share of right verdicts in ten equal classes, on the same missions, which no training flies.
pub fn unseen_accuracy(noise: Profile, kind: Kind, judges: [&mut dyn Judge; 2]) -> [f32; 2] {
    const MISSIONS: std::ops::Range<usize> = 1_000_000..1_000_016;
    let settings = Settings { noise, ..Settings::default() };
    let trial = Trial { messaging: Messaging::Triggered, radio: settings.radio, everyday: false };
    let recordings: Vec<_> = MISSIONS.filter_map(|number| Recording::new(&settings, kind, number)).collect();
    judges.map(|judge| {
        let mut samples = Vec::new();
        recordings.iter().for_each(|recording| recording.play(&settings, trial, judge, &mut samples));
        share(samples.iter().map(Sample::is_right))
    })
}

/// The share that is true; zero of none.
fn share(outcomes: impl Iterator<Item = bool>) -> f32 {
    let (true_count, count) = outcomes.fold((0, 0), |(sum, count), outcome| (sum + u32::from(outcome), count + 1));
    true_count as f32 / count.max(1) as f32
}

fn play_trials(settings: &Settings, kind: Kind, model: &KindModel, progress: OnProgress) -> [Vec<Sample>; 6] {
    let equal = Trial { messaging: Messaging::Triggered, radio: settings.radio, everyday: false };
    let rare = Trial { everyday: true, ..equal };
    // Each with its trigger's level and its diagnoser's caution.
    let trials = [
        (equal, settings.trigger_level, 0.0),
        (Trial { radio: RadioSettings { loss: HEAVY_LOSS, ..equal.radio }, ..equal }, settings.trigger_level, 0.0),
        (Trial { messaging: Messaging::Periodic, ..equal }, 0.0, 0.0),
        (rare, model.level, 0.0),
        (Trial { messaging: Messaging::Periodic, ..rare }, 0.0, model.periodic_caution),
        (rare, CURVE_LEVELS[0], 0.0),
    ];
    let (missions, mut scratch) = (split(settings).1, Vec::new());
    let mut played = trials.map(|_| Vec::new());
    for number in missions.clone() {
        progress(Progress::new("Flying the test missions", (number - missions.start) as f32 / missions.len() as f32));
        let Some(recording) = Recording::new(settings, kind, number) else { continue };
        for ((trial, level, caution), samples) in trials.into_iter().zip(&mut played) {
            recording.play(settings, trial, &mut Detector { level, caution, ..model.detector(&mut scratch) }, samples);
        }
    }
    played
}

/// The samples of ten equal classes, as tables for other classifiers.
struct TestSet<'a> {
    samples: &'a [Sample],
    level: f32,
    /// A row for each sample that the trigger saw.
    seen: Array2<f32>,
    /// A row for each sample that it said yes to.
    own: Array2<f32>,
    joint: Array2<f32>,
}

impl<'a> TestSet<'a> {
    fn new(samples: &'a [Sample], level: f32) -> Self {
        Self {
            samples,
            level,
            seen: features(samples.iter().flat_map(|sample| &sample.own)),
            own: features(samples.iter().filter(|sample| sample.joint.is_some()).flat_map(|sample| &sample.own)),
            joint: features(samples.iter().flat_map(|sample| &sample.joint)),
        }
    }

    /// End to end, given a verdict for each sample that the trigger said yes to.
    fn accuracy(&self, verdicts: impl IntoIterator<Item = u8>) -> f32 {
        let mut verdicts = verdicts.into_iter();
        share(
            self.samples.iter().map(|sample| sample.joint.and_then(|_| verdicts.next()).unwrap_or(0) == sample.truth.0),
        )
    }

    fn accuracy_of(&self, diagnoser: &Broad, rows: &Array2<f32>) -> f32 {
        self.accuracy(winners(diagnoser.predict(rows.view()).view()))
    }

    fn trigger_accuracy(&self, trigger: &Broad) -> f32 {
        let mut scores = trigger.predict(self.seen.view()).into_iter();
        let says_yes = |sample: &Sample| sample.own.and_then(|_| scores.next()).is_some_and(|score| score > self.level);
        share(self.samples.iter().map(says_yes).zip(self.samples).map(|(yes, sample)| yes == sample.truth.is_fault()))
    }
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

fn baselines(
    settings: &Settings,
    kind: Kind,
    training: &TrainingSet,
    test: &TestSet,
    progress: OnProgress,
) -> Result<BTreeMap<Method, f32>, FleetError> {
    const STAGE: &str = "Training the baselines";
    let (whitened, classes) = (settings.diagnoser[kind], training.classes());
    let plain = BroadParams { whiten: false, ..whitened };
    let mut accuracy = BTreeMap::new();
    for (method, params, rows, test_rows) in [
        (Method::WithoutWhitening, plain, &training.joint, &test.joint),
        (Method::WithoutNeighbours, whitened, &training.own, &test.own),
        (Method::Bls, plain, &training.own, &test.own),
    ] {
        progress(Progress::new(STAGE, accuracy.len() as f32 / 5.0));
        accuracy.insert(method, test.accuracy_of(&training.fit(params, rows, &classes)?, test_rows));
    }
    progress(Progress::new(STAGE, 0.6));
    let svm = settings.svm.fit(training.joint.view(), &training.labels)?;
    accuracy.insert(Method::Svm, test.accuracy(svm.classify(test.joint.view())));
    progress(Progress::new(STAGE, 0.8));
    let autoencoder = settings.autoencoder.fit(training.joint.view(), &training.labels, settings.seed)?;
    accuracy.insert(Method::Sae, test.accuracy(autoencoder.classify(test.joint.view())));
    let evidence = test.samples.iter().flat_map(|sample| &sample.joint);
    accuracy.insert(Method::Likelihood, test.accuracy(evidence.map(|joint| likeliest(joint, settings.either_sign))));
    Ok(accuracy)
}

fn trigger_results(
    params: BroadParams,
    either_sign: bool,
    training: &TrainingSet,
    test: &TestSet,
) -> Result<TriggerResults, FleetError> {
    let plain = training.fit(BroadParams { whiten: false, ..params }, &training.own, &training.is_fault())?;
    let fired = |faulty: bool| {
        test.samples.iter().filter(move |sample| sample.truth.is_fault() == faulty).map(|sample| sample.joint.is_some())
    };
    let likelier = |own: Evidence| log_odds(&own, either_sign).map(libm::expf).iter().sum::<f32>() > 1.0;
    let accuracy = |says_yes: &dyn Fn(&Sample) -> bool| {
        share(test.samples.iter().map(|sample| says_yes(sample) == sample.truth.is_fault()))
    };
    Ok(TriggerResults {
        accuracy: accuracy(&|sample| sample.joint.is_some()),
        accuracy_without_whitening: test.trigger_accuracy(&plain),
        accuracy_of_likelihood: accuracy(&|sample| sample.own.is_some_and(likelier)),
        missed: share(fired(true).map(|fired| !fired)),
        false_alarms: share(fired(false)),
    })
}

fn rare_point(level: f32, samples: impl Iterator<Item = Sample> + Clone) -> RarePoint {
    RarePoint {
        level,
        accuracy: share(samples.clone().map(|sample| sample.is_right())),
        bytes: samples.clone().map(|sample| sample.bytes).sum(),
        diagnoser_runs: samples.filter(|sample| sample.joint.is_some()).count() as u64,
    }
}

/// From samples that were played at the lowest level: a higher one only silences some of them.
fn curve(trigger: &Broad, eager: &[Sample]) -> Vec<RarePoint> {
    let own: Vec<Evidence> = eager.iter().filter_map(|sample| sample.own).collect();
    let mut scores = trigger.predict(features(own.iter()).view()).into_iter();
    let scored: Vec<_> = eager.iter().map(|sample| (sample, sample.own.and_then(|_| scores.next()))).collect();
    let point = |level: f32| {
        let played = |&(sample, score): &(&Sample, Option<f32>)| match score {
            Some(score) if score > level => *sample,
            _ => Sample { truth: sample.truth, ..Sample::default() },
        };
        rare_point(level, scored.iter().map(played))
    };
    CURVE_LEVELS.map(point).into()
}

fn sweeps(
    settings: &Settings,
    kind: Kind,
    training: &TrainingSet,
    test: &TestSet,
    progress: OnProgress,
) -> Result<Sweeps, FleetError> {
    let sweep = |params: BroadParams,
                 rows: &Array2<f32>,
                 targets: &Array2<f32>,
                 sizes: &[usize],
                 score: &dyn Fn(&Broad) -> f32| {
        let by_features = FEATURE_SWEEP.into_iter().map(|feature_nodes| {
            let enhancement_nodes = params.enhancement_nodes.min(SWEPT_DIAGNOSER_NODES);
            let sized = BroadParams { feature_nodes, enhancement_nodes, ..params };
            Ok((feature_nodes, score(&training.fit(sized, rows, targets)?)))
        });
        let by_features = by_features.collect::<Result<Vec<_>, FleetError>>()?;
        // One system grows through all the sizes.
        let smallest = BroadParams { enhancement_nodes: sizes[0], ..params };
        let mut learner = smallest.fit(rows.view(), targets.view(), settings.seed, &mut |_| {})?;
        let mut by_enhancement = vec![(sizes[0], score(learner.model()))];
        for pair in sizes.windows(2) {
            learner.add_nodes(pair[1] - pair[0])?;
            by_enhancement.push((pair[1], score(learner.model())));
        }
        Ok::<_, FleetError>((by_features, by_enhancement))
    };
    progress(Progress::new("Sweeping the node counts", 0.0));
    let score = |trigger: &Broad| test.trigger_accuracy(trigger);
    let (trigger_feature_nodes, trigger_enhancement_nodes) =
        sweep(settings.trigger[kind], &training.own, &training.is_fault(), &TRIGGER_SWEEP, &score)?;
    progress(Progress::new("Sweeping the node counts", 0.3));
    let score = |diagnoser: &Broad| test.accuracy_of(diagnoser, &test.joint);
    let (diagnoser_feature_nodes, diagnoser_enhancement_nodes) =
        sweep(settings.diagnoser[kind], &training.joint, &training.classes(), &DIAGNOSER_SWEEP, &score)?;
    Ok(Sweeps {
        trigger_feature_nodes,
        trigger_enhancement_nodes,
        diagnoser_feature_nodes,
        diagnoser_enhancement_nodes,
    })
}
