//! One vehicle's part in a fleet's diagnosis: readings and packets in, packets and verdicts out.
//!
//! Make an [`Agent`] with [`DEFAULT_PROTOCOL`], and lend it the detector of [`UAV`] or [`UGV`]. The README has the
//! units, axes and rate.

#![no_std]
#![forbid(unsafe_code)]

pub mod fleet;
pub mod math;
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub mod model;
pub mod network;
#[cfg(any(test, feature = "self-test"))]
pub mod self_test;

pub use fleet::{Agent, Detector, Reading, Report};
pub use model::{DEFAULT_PROTOCOL, SCRATCH_LEN, UAV, UGV};

/// What one kind of vehicle carries. [`Detector`] documents the fields.
#[derive(Clone, Copy, Debug)]
pub struct Classifiers {
    pub trigger: fleet::Broad<'static>,
    pub diagnoser: fleet::Broad<'static>,
    pub level: f32,
    pub caution: f32,
}

impl Classifiers {
    pub fn detector(self, scratch: &mut [f32; SCRATCH_LEN]) -> Detector<'_> {
        let Self { trigger, diagnoser, level, caution } = self;
        Detector { trigger, diagnoser, level, caution, scratch, score: 0.0 }
    }
}
