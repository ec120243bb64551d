//! Lets an estimator run free beside the readings, raises an alarm where they part, and names the fault.

use std::ops::Range;

use super::{ANGLES, Estimator, Stretch, ticks};
use crate::diagnose::misfit::Misfit;
use crate::flight::Channel;
use crate::flight::statistics::{mean, quantile};
use crate::onboard::math::wrap_angle;
use crate::sim::fault::{Fault, FaultKind};

/// A residual is the mean over this many ticks, less that over a run's first ones.
const SMOOTHING_TICKS: usize = 5;
/// Resampling can spread a step over this many ticks.
const STEP_TICKS: usize = 2;
/// A reading that repeats exactly for this many ticks raises an alarm, whatever the estimator.
const FROZEN_TICKS: usize = 20;
/// A fitted threshold is a margin times the peak that this share of healthy runs stay below.
const HEALTHY_SHARE: f32 = 0.99;
/// A gain is read from changes over this many ticks, in which a run's drift is slight.
const GAIN_LAG_TICKS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Detector {
    /// How long each run lasts. They overlap by half, so that one began well before any fault.
    pub memory_s: f32,
    /// The estimator's drift is measured over this long and taken out; 0 for never.
    pub trim_s: f32,
    /// For each angle, in radians: on a sudden step of the residual, and on all of it.
    pub thresholds: [[f32; 2]; 3],
    /// The share by which thresholds rise for each radian a second of turning.
    pub manoeuvre: f32,
    /// How long after an alarm is read to name the fault.
    pub fit_s: f32,
    /// A gain this far from 1 is a gain fault.
    pub gain_tolerance: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    pub axis: usize,
    pub tick: usize,
    /// Where the run that raised it began.
    pub start: usize,
}

/// `reading = gain × estimate + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub gain: f32,
    pub offset: f32,
}

impl Line {
    /// By least squares, from pairs of a reading and its estimate.
    pub fn through(pairs: &[(f32, f32)]) -> Self {
        let mean_of = |of: &dyn Fn(&(f32, f32)) -> f32| mean(pairs.iter().map(of)).unwrap_or(f32::NAN);
        let (y, x) = (mean_of(&|pair| pair.0), mean_of(&|pair| pair.1));
        let gain = mean_of(&|pair| (pair.0 - y) * (pair.1 - x)) / mean_of(&|pair| (pair.1 - x) * (pair.1 - x));
        Self { gain, offset: y - gain * x }
    }
}

pub struct Tracker<'a> {
    estimator: &'a Estimator,
    detector: &'a Detector,
    pub stretch: Stretch,
    /// At each tick, what the estimator's steps have lately fallen short by.
    trims: Vec<[f32; 3]>,
}

impl Detector {
    /// Sets each threshold that is 0 from healthy flight.
    pub fn calibrated(mut self, estimator: &Estimator, healthy: &[Stretch], margin: f32) -> Self {
        let mut peaks: [[Vec<f32>; 2]; 3] = Default::default();
        for stretch in healthy {
            let tracker = Tracker::new(estimator, &self, stretch.clone());
            for start in tracker.starts(0..stretch.0.len()) {
                for (axis, peaks) in peaks.iter_mut().enumerate() {
                    let highest = |[a, b]: [f32; 2], (_, [c, d]): (usize, [f32; 2])| [a.max(c), b.max(d)];
                    let highest = tracker.residuals(axis, start).fold([0.0; 2], highest);
                    peaks.iter_mut().zip(highest).for_each(|(peaks, peak)| peaks.push(peak));
                }
            }
        }
        let thresholds = self.thresholds.as_flattened_mut().iter_mut().zip(peaks.into_iter().flatten());
        for (threshold, peaks) in thresholds.filter(|(threshold, _)| **threshold == 0.0) {
            *threshold = margin * quantile(peaks, HEALTHY_SHARE).unwrap_or(f32::INFINITY);
        }
        self
    }
}

impl<'a> Tracker<'a> {
    pub fn new(estimator: &'a Estimator, detector: &'a Detector, stretch: Stretch) -> Self {
        let mut tracker = Self { estimator, detector, trims: vec![[0.0; 3]; stretch.0.len()], stretch };
        tracker.trim(1..tracker.trims.len());
        tracker
    }

    /// The same flight with a fault in it. No run may start after `until`.
    pub fn with_fault(&self, fault: Fault, until: usize) -> Self {
        let mut tracker = Self { stretch: self.stretch.with_fault(fault), trims: self.trims.clone(), ..*self };
        tracker.trim(ticks(fault.start_s as f32).max(1)..until.min(self.trims.len()));
        tracker
    }

    fn trim(&mut self, span: Range<usize>) {
        let (memory, mut scratch) = (ticks(self.detector.trim_s), Vec::new());
        for tick in span.filter(|_| memory > 0 && self.estimator.integrates()) {
            for axis in 0..3 {
                let (previous, trim) = (self.stretch.angle(axis, tick - 1), self.trims[tick - 1][axis]);
                let estimate = self.estimator.step(&self.stretch.0[tick - 1..], axis, previous, &mut scratch);
                let short = wrap_angle(self.stretch.angle(axis, tick) - estimate);
                // It starts from no drift, with the weight of half its memory.
                self.trims[tick][axis] = trim + (short - trim) / memory.min(memory / 2 + tick) as f32;
            }
        }
    }

    /// Each later tick with its reading and an estimate that has not read this angle since `start`.
    /// The reading is moved by whole turns to lie beside the estimate, which does not wrap.
    pub fn run_free(&self, axis: usize, start: usize) -> impl Iterator<Item = (usize, f32, f32)> {
        let (mut estimate, mut scratch) = (self.stretch.angle(axis, start), Vec::new());
        (start + 1..self.stretch.0.len()).map(move |tick| {
            let previous = wrap_angle(estimate);
            let next = self.estimator.step(&self.stretch.0[tick - 1..], axis, previous, &mut scratch);
            estimate += wrap_angle(next - previous) + self.trims[start][axis];
            (tick, estimate + wrap_angle(self.stretch.angle(axis, tick) - estimate), estimate)
        })
    }

    /// Adds the errors of runs of so many ticks, laid end to end.
    pub fn measure(&self, length: usize, misfits: &mut [Misfit; 3]) {
        for (axis, misfit) in misfits.iter_mut().enumerate() {
            let starts = (0..self.stretch.0.len().saturating_sub(length).max(1)).step_by(length);
            let runs = starts.flat_map(|start| self.run_free(axis, start).take(length));
            misfit.add(ANGLES[axis], &runs.map(|(_, reading, estimate)| (reading, estimate)).collect::<Vec<_>>());
        }
    }

    fn starts(&self, span: Range<usize>) -> impl Iterator<Item = usize> + use<> {
        span.step_by(ticks(self.detector.memory_s / 2.0))
    }

    /// At each tick of one run, the size of the residual's latest step and of all of it, as if in calm flight.
    fn residuals(&self, axis: usize, start: usize) -> impl Iterator<Item = (usize, [f32; 2])> {
        let (mut recent, mut origin, mut fastest) = ([0.0; SMOOTHING_TICKS], 0.0, 0.0f32);
        let run = self.run_free(axis, start).take(ticks(self.detector.memory_s));
        run.map(move |(tick, reading, estimate)| {
            recent.rotate_right(1);
            recent[0] = reading - estimate;
            let smooth = recent.iter().sum::<f32>() / SMOOTHING_TICKS as f32;
            if tick <= start + SMOOTHING_TICKS {
                origin = smooth;
            }
            let rate = self.stretch.0[tick].rates.length();
            fastest = fastest.max(rate);
            let calm = |residual: f32, rate: f32| residual.abs() / (1.0 + self.detector.manoeuvre * rate);
            (tick, [calm(recent[0] - recent[STEP_TICKS], rate), calm(smooth - origin, fastest)])
        })
    }

    fn is_constant(&self, axis: usize, span: Range<usize>) -> bool {
        self.stretch.0[span].windows(2).all(|pair| pair[0].angles[axis] == pair[1].angles[axis])
    }

    pub fn first_alarm(&self, span: Range<usize>) -> Option<Alarm> {
        let frozen = |tick: usize| {
            let start = tick - FROZEN_TICKS;
            (0..3).find(|&axis| self.is_constant(axis, start..tick + 1)).map(|axis| Alarm { axis, tick, start })
        };
        let mut first = span.clone().skip(FROZEN_TICKS).find_map(frozen);
        for start in self.starts(span.clone()) {
            for axis in 0..3 {
                let end = first.map_or(span.end, |alarm| alarm.tick);
                let mut residuals = self.residuals(axis, start).take(end.saturating_sub(start + 1));
                let [sudden, whole] = self.detector.thresholds[axis];
                let crossing = residuals.find(|&(_, [step, size])| step >= sudden || size >= whole);
                first = crossing.map(|(tick, _)| Alarm { axis, tick, start }).or(first);
            }
        }
        first
    }

    /// A constant reading is stuck. Otherwise its changes are as large as the estimate's, which is a bias, or not.
    pub fn name(&self, Alarm { axis, tick, start }: Alarm) -> FaultKind {
        let after = self.run_free(axis, start).skip(tick - start - 1).take(ticks(self.detector.fit_s));
        let pairs: Vec<_> = after.map(|(_, reading, estimate)| (reading, estimate)).collect();
        if self.is_constant(axis, tick..tick + pairs.len()) {
            return FaultKind::Stuck;
        }
        let later = pairs.iter().skip(GAIN_LAG_TICKS);
        let changes: Vec<_> = pairs.iter().zip(later).map(|(was, is)| (is.0 - was.0, is.1 - was.1)).collect();
        // An angle that moves by less than a healthy residual does says little about its gain.
        let usual = mean(changes.iter().map(|change| change.1)).unwrap_or(0.0);
        let motion = mean(changes.iter().map(|change| (change.1 - usual) * (change.1 - usual))).unwrap_or(0.0);
        let [noise, _] = self.detector.thresholds[axis];
        let gain_error = (Line::through(&changes).gain - 1.0) * motion / (motion + noise * noise);
        // Yaw has no zero for a gain to act about.
        let is_gain = gain_error.abs() > self.detector.gain_tolerance && ANGLES[axis] != Channel::Yaw;
        if is_gain { FaultKind::Gain } else { FaultKind::Bias }
    }
}
