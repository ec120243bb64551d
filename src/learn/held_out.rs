//! Rows that are kept from training, to find how far each output can be trusted.

/// They come in this many runs, because neighbouring rows of a time series are near copies.
const RUNS: usize = 6;

pub fn holds_out(row: usize, rows: usize, share: f32) -> bool {
    let place_in_run = ((row as f64 + 0.5) * RUNS as f64 / rows as f64).fract();
    rows >= 2 * RUNS && (place_in_run - 0.5).abs() < f64::from(share) / 2.0
}

/// The factor, from 0 to 1, that takes what was given closest to what was wanted.
pub fn trusted_share(given_and_wanted: impl Iterator<Item = (f32, f32)>) -> f32 {
    let pairs = given_and_wanted.filter(|(_, wanted)| !wanted.is_nan());
    let (agreement, power) = pairs.fold((0.0, 0.0), |sums, (g, w)| (sums.0 + g * w, sums.1 + g * g));
    if power > 0.0 { f32::clamp(agreement / power, 0.0, 1.0) } else { 0.0 }
}
