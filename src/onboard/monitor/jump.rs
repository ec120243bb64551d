//! Finds a step in the attitude that the gyro did not feel.
//!
//! A step in the Turn relation alone does not say which side made it. But a faulty gyro goes on
//! disagreeing, and a vehicle cannot turn in no time, so a step between two quiet stretches is the attitude's.

use super::super::geometry::Vec3;

/// The window: four ticks before the step, two that resampling smears it over, and four after.
const TICKS: usize = 10;
type Weights = [f32; TICKS];

/// A step as the change within the middle ticks. It suits a noisy gyro.
const NARROW: Weights = [0.0, 0.0, 0.0, 0.25, 1.0, 1.0, 0.25, 0.0, 0.0, 0.0];
/// A step as the mean after less the mean before. It suits a noisy attitude.
const WIDE: Weights = [0.0, 0.25, 0.5, 0.75, 1.0, 1.0, 1.0, 0.75, 0.5, 0.25];
/// The rate on either side, as the change that it would make over the middle ticks.
const SIDES: [Weights; 2] =
    [[0.5, 1.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 0.5]];
/// Either side may move by this share of a narrow step, and of a wide one.
const FLATNESS: [f32; 2] = [0.45, 0.25];

/// The Turn mismatch of the last ticks, oldest first.
#[derive(Clone, Copy, Debug)]
pub struct Jumps([Vec3; TICKS]);

impl Jumps {
    pub const NEW: Self = Self([Vec3::UNKNOWN; TICKS]);

    pub fn push(&mut self, mismatch: Vec3) {
        self.0.copy_within(1.., 0);
        self.0[TICKS - 1] = mismatch;
    }

    fn weighted(&self, weights: &Weights) -> Vec3 {
        self.0.iter().zip(weights).fold(Vec3::ZERO, |sum, (&change, &weight)| sum + change * weight)
    }

    /// The change of the mismatch across the middle of the window, whatever its shape.
    pub fn change(&self, is_wide: bool) -> Vec3 {
        self.weighted(if is_wide { &WIDE } else { &NARROW })
    }

    /// That change, if it is a step.
    pub fn step(&self, is_wide: bool) -> Option<Vec3> {
        let step = self.change(is_wide);
        let is_flat =
            |side: &Weights| self.weighted(side).dot(step).abs() < FLATNESS[usize::from(is_wide)] * step.dot(step);
        SIDES.iter().all(is_flat).then_some(step)
    }
}
