//! Evidence for each kind of fault, and the features that classifiers read from it.

use core::f32::consts::TAU;

use super::super::math::{ln, sqrt};
use super::super::network::tanh;
use super::{BAND_WIDTH, BANDS, QUANTITIES};

const FEATURES_EACH: usize = 7;
pub const FEATURES: usize = QUANTITIES * FEATURES_EACH;
pub(super) const LARGEST_GAIN: f32 = BANDS as f32 * BAND_WIDTH;
/// Support, in natural-log units, beyond which a feature starts to saturate.
const SUPPORT_SCALE: f32 = 4.0;

/// What follows if one quantity is the faulty one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The reading over the truth, less one.
    pub gain: f32,
    pub sigma: f32,
    /// The logarithm of how much likelier the data are with this fault than with none.
    pub support: f32,
}

impl Estimate {
    /// `explained` is the fall in the sum of squared, standardised residuals.
    pub(super) fn new(gain: f32, variance: f32, explained: f32) -> Self {
        // A sharp estimate pays for all the gains that it rules out.
        Self { gain, sigma: sqrt(variance), support: 0.5 * (explained + ln(TAU * variance)) - ln(LARGEST_GAIN) }
    }
}

/// For position, velocity and acceleration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence(pub [Estimate; QUANTITIES]);

impl Evidence {
    /// Each is within about ±1. Those that decide a class are measured in deviations, so they suit any speed or noise.
    pub fn features(&self) -> [f32; FEATURES] {
        let mut features = [0.0; FEATURES];
        for (quantity, row) in features.chunks_exact_mut(FEATURES_EACH).enumerate() {
            let Estimate { gain, sigma, support } = self.0[quantity];
            let rival = self.0[(quantity + 1) % QUANTITIES].support.max(self.0[(quantity + 2) % QUANTITIES].support);
            row.copy_from_slice(&[
                tanh(support / SUPPORT_SCALE),
                tanh((support - rival) / SUPPORT_SCALE),
                tanh(gain / (3.0 * sigma)),
                tanh((gain.abs() - BAND_WIDTH) / sigma),
                tanh((gain.abs() - 2.0 * BAND_WIDTH) / sigma),
                tanh(gain / LARGEST_GAIN),
                0.25 * ln(sigma / (0.1 * BAND_WIDTH)),
            ]);
        }
        features
    }
}
