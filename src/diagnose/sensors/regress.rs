//! A small robust regression on band-passed signals.

use crate::flight::statistics::median;
use crate::onboard::geometry::Vec3;
use crate::onboard::monitor::views::Band;

/// Neighbouring ticks are near copies, so this many count as one observation against the priors.
const TICKS_PER_OBSERVATION: f64 = 25.0;
const ROUNDS: usize = 4;
const SWEEPS: usize = 100;

/// For each tick, a mismatch and the `N` things that may explain it.
pub type Rows<const N: usize> = Vec<(Vec3, [Vec3; N])>;

/// How much of each regressor is in the mismatch, as seen in one view. `priors` are the sizes to expect.
pub fn regress<const N: usize>(rows: &Rows<N>, accumulates: bool, view: usize, priors: [f32; N]) -> [f32; N] {
    let mut samples: Vec<(f32, [f32; N])> = Vec::new();
    for axis in 0..3 {
        let (mut target, mut bands) = (Band::default(), [Band::default(); N]);
        for (mismatch, regressors) in rows {
            let known = regressors.iter().fold(mismatch[axis], |sum, regressor| sum + regressor[axis]).is_finite();
            let or_missing = |value: f32| if known { value } else { f32::NAN };
            target.step(or_missing(mismatch[axis]), accumulates);
            bands
                .iter_mut()
                .zip(regressors)
                .for_each(|(band, regressor)| band.step(or_missing(regressor[axis]), accumulates));
            if known {
                samples.push((target.output[view], std::array::from_fn(|n| bands[n].output[view] * priors[n])));
            }
        }
    }
    let mut shares = [0.0; N];
    for _ in 0..ROUNDS {
        let left = |(target, regressors): &(f32, [f32; N])| {
            regressors.iter().zip(shares).fold(*target, |left, (x, share)| left - x * share)
        };
        let Some(spread) = median(samples.iter().map(|sample| left(sample).abs())).filter(|&spread| spread > 0.0)
        else {
            break;
        };
        let (mut normal, mut pull) = ([[0.0; N]; N], [0.0; N]);
        for sample in &samples {
            // Cauchy weights, so that a fault or a glitch counts for little.
            let variance = f64::from(2.0 * spread * spread + 0.1 * left(sample) * left(sample));
            let weight = 1.0 / (variance * TICKS_PER_OBSERVATION);
            for (i, &x) in sample.1.iter().enumerate() {
                pull[i] += weight * f64::from(x * sample.0);
                normal[i].iter_mut().zip(sample.1).for_each(|(sum, y)| *sum += weight * f64::from(x * y));
            }
        }
        // Gauss–Seidel converges on a positive definite system, and gives the same bits everywhere.
        for i in (0..N).cycle().take(SWEEPS * N) {
            let others: f64 = (0..N).filter(|&j| j != i).map(|j| normal[i][j] * f64::from(shares[j])).sum();
            shares[i] = ((pull[i] - others) / (normal[i][i] + 1.0)) as f32;
        }
    }
    std::array::from_fn(|n| Some(shares[n] * priors[n]).filter(|amount| amount.is_finite()).unwrap_or(0.0))
}
