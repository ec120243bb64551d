//! From missions to a vehicle's trigger and diagnoser.

use ndarray::{Array2, ArrayView2};

use super::episodes::{Fixed, Recording, Sample, Trial, split};
use super::{FleetError, Kind, KindModel, Settings};
use crate::learn::broad::{Broad, BroadParams, one_hot};
use crate::onboard::fleet::{CLASSES, Evidence, HEALTHY, largest};
use crate::progress::{OnProgress, Progress};

/// Levels and cautions are chosen in steps of one over this.
const STEPS: u8 = 50;

/// A row of features for each sample that has this evidence.
pub(super) fn features(samples: &[Sample], evidence: fn(&Sample) -> Option<Evidence>) -> Array2<f32> {
    samples.iter().filter_map(evidence).map(|evidence| evidence.features()).collect::<Vec<_>>().into()
}

/// The rows that every method learns from.
pub(super) struct TrainingSet {
    pub own: Array2<f32>,
    pub joint: Array2<f32>,
    pub labels: Vec<u8>,
    seed: u64,
}

/// Trains one kind of vehicle on the training missions.
pub fn train(settings: &Settings, kind: Kind, progress: OnProgress) -> Result<KindModel, FleetError> {
    settings.check()?;
    TrainingSet::gather(settings, kind, progress).fit_model(settings, kind, progress)
}

impl TrainingSet {
    pub fn gather(settings: &Settings, kind: Kind, progress: OnProgress) -> Self {
        let (missions, mut samples) = (split(settings).0, Vec::new());
        let trial = Trial::equal_classes(settings);
        for number in missions.clone() {
            progress(Progress::new("Flying the training missions", number as f32 / missions.len() as f32));
            if let Some(recording) = Recording::new(settings, kind, number) {
                recording.play(settings, trial, &mut Fixed(true), &mut samples);
            }
        }
        samples.retain(|sample: &Sample| sample.joint.is_some());
        Self {
            own: features(&samples, |sample| sample.own),
            joint: features(&samples, |sample| sample.joint),
            labels: samples.iter().map(|sample| sample.truth.0).collect(),
            seed: settings.seed,
        }
    }

    pub fn is_fault(&self) -> Array2<f32> {
        Array2::from_shape_fn((self.labels.len(), 1), |(row, _)| f32::from(self.labels[row] != HEALTHY))
    }

    pub fn classes(&self) -> Array2<f32> {
        one_hot(&self.labels, CLASSES)
    }

    pub fn fit(&self, params: BroadParams, inputs: &Array2<f32>, targets: &Array2<f32>) -> Result<Broad, FleetError> {
        Ok(params.fit(inputs.view(), targets.view(), self.seed, &mut |_| {})?.into_model())
    }

    pub fn fit_model(&self, settings: &Settings, kind: Kind, progress: OnProgress) -> Result<KindModel, FleetError> {
        let trigger = self.fit(settings.trigger[kind], &self.own, &self.is_fault())?;
        let report = &mut |done| progress(Progress::new("Training the diagnoser", done));
        let diagnoser = settings.diagnoser[kind].fit(self.joint.view(), self.classes().view(), self.seed, report)?;
        let diagnoser = diagnoser.into_model();

        let (scores, outputs) = (trigger.predict(self.own.view()), diagnoser.predict(self.joint.view()));
        let (verdicts, margins) = blame(outputs.view());
        // A false trigger costs bytes even if the diagnoser dismisses it, so each counts as an error.
        let level = self.best_level(settings.fault_share, &verdicts, &|row| scores[[row, 0]]);
        let periodic_caution = self.best_level(settings.fault_share, &verdicts, &|row| margins[row]);
        Ok(KindModel { trigger, diagnoser, level, periodic_caution })
    }

    /// The level above which a row's verdict is best believed, when faults are only `fault_share` of all windows.
    fn best_level(&self, fault_share: f32, verdicts: &[u8], score: &dyn Fn(usize) -> f32) -> f32 {
        let gain = |level: f32| {
            let believed = (0..verdicts.len()).filter(|&row| score(row) > level);
            let worth = |row: usize| match self.labels[row] {
                HEALTHY => fault_share - 1.0,
                label => f32::from(verdicts[row] == label) * fault_share / (CLASSES - 1) as f32,
            };
            believed.map(worth).sum()
        };
        let levels: Vec<f32> = (0..=STEPS).rev().map(|step| f32::from(step) / f32::from(STEPS)).collect();
        levels[largest(&levels.iter().copied().map(gain).collect::<Vec<f32>>())]
    }
}

/// Each row's likeliest fault, and its lead over the healthy class.
fn blame(outputs: ArrayView2<f32>) -> (Vec<u8>, Vec<f32>) {
    let blame_row = |row: &[f32]| {
        let class = 1 + largest(&row[1..]);
        (class as u8, row[class] - row[0])
    };
    outputs.outer_iter().map(|row| blame_row(&row.to_vec())).unzip()
}
