//! The test samples of ten equal classes, as tables for other classifiers.

use ndarray::Array2;

use super::share;
use crate::fleet::episodes::Sample;
use crate::fleet::training::features;
use crate::learn::broad::{Broad, winners};
use crate::onboard::fleet::HEALTHY;

pub struct TestSet<'a> {
    pub samples: &'a [Sample],
    level: f32,
    /// A row for each sample that the trigger saw.
    seen: Array2<f32>,
    /// A row for each sample that it said yes to.
    pub own: Array2<f32>,
    pub joint: Array2<f32>,
}

impl<'a> TestSet<'a> {
    pub fn new(samples: &'a [Sample], level: f32) -> Self {
        Self {
            samples,
            level,
            seen: features(samples, |sample| sample.own),
            own: features(samples, |sample| sample.joint.and(sample.own)),
            joint: features(samples, |sample| sample.joint),
        }
    }

    /// End to end, given a verdict for each sample that the trigger said yes to.
    pub fn accuracy(&self, verdicts: &[u8]) -> f32 {
        let mut verdicts = verdicts.iter().copied();
        let mut is_right =
            |sample: &Sample| sample.joint.and_then(|_| verdicts.next()).unwrap_or(HEALTHY) == sample.truth.0;
        share(self.samples, &|_| true, &mut is_right)
    }

    pub fn accuracy_of(&self, diagnoser: &Broad, rows: &Array2<f32>) -> f32 {
        self.accuracy(&winners(diagnoser.predict(rows.view()).view()))
    }

    /// `says_yes` gets every sample, in order.
    pub fn trigger_accuracy(&self, says_yes: &mut dyn FnMut(&Sample) -> bool) -> f32 {
        share(self.samples, &|_| true, &mut |sample| says_yes(sample) == sample.truth.is_fault())
    }

    pub fn trigger_accuracy_of(&self, trigger: &Broad) -> f32 {
        let scores = trigger.predict(self.seen.view());
        let mut scores = scores.iter();
        self.trigger_accuracy(&mut |sample| {
            sample.own.and_then(|_| scores.next()).is_some_and(|&score| score > self.level)
        })
    }
}
