//! Watches one vehicle's sensors: samples in, alarms and replacement values out.
//!
//! Make a [`Monitor`] with [`MODEL`], and push each [`Input`] to it. The README has the units, axes and rates.

#![no_std]
#![forbid(unsafe_code)]

pub mod geometry;
pub mod math;
pub mod monitor;
#[rustfmt::skip]
#[allow(clippy::approx_constant)]
pub mod model;
pub mod network;
#[cfg(any(test, feature = "self-test"))]
pub mod self_test;
pub mod sensor;

pub use model::MODEL;
pub use monitor::frame::Source;
pub use monitor::{Alarm, Input, Monitor, Phase, Replacement, Symptom};
pub use sensor::{Channel, Sensor};
