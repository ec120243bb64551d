//! The learning algorithms. Every test also runs as WebAssembly, under `wasm-pack test`.

mod broad;
mod dbn;
mod kernel;
mod maths;
mod rbm;
mod regression;
mod ridge;
mod sequence;

use lapwing::learn::Random;
use ndarray::{Array2, ArrayView2};
use rand::{RngExt, SeedableRng};

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// Evenly spread, with mean 0 and variance 1.
fn noise(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut random = Random::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || (random.random::<f32>() - 0.5) * 12f32.sqrt())
}

fn rmse(a: ArrayView2<f32>, b: ArrayView2<f32>) -> f32 {
    (&a - &b).mapv(|error| error * error).mean().unwrap().sqrt()
}

/// FNV-1a over the values' bits.
fn fingerprint<'a>(values: impl IntoIterator<Item = &'a f32>) -> u64 {
    let mix = |hash: u64, value: &f32| (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
    values.into_iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// Compares every element of `gradient` with a central difference of `loss`.
fn check_gradient(parameters: &[f32], gradient: &[f32], mut loss: impl FnMut(&[f32]) -> f64) {
    const STEP: f32 = 5e-3;
    let typical = gradient.iter().map(|slope| slope.abs()).sum::<f32>() / gradient.len() as f32;
    assert!(typical > 1e-3, "the gradient is too small to check");
    let mut moved = parameters.to_vec();
    for (index, &slope) in gradient.iter().enumerate() {
        let [above, below] = [STEP, -STEP].map(|step| {
            moved[index] = parameters[index] + step;
            loss(&moved)
        });
        moved[index] = parameters[index];
        let numerical = (above - below) as f32 / (2.0 * STEP);
        let allowed = 0.005 * (slope.abs() + typical);
        assert!((numerical - slope).abs() < allowed, "parameter {index}: {slope}, but numerically {numerical}");
    }
}
