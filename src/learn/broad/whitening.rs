//! Linear maps that prepare inputs. Each is a dense layer: a row of weights for each input, then the biases.

use ndarray::{Array2, ArrayView2};

use crate::learn::Scaling;

/// Zero-phase whitening of the standardised inputs: the whitening that moves them least.
///
/// `floor` is added to each direction's variance, so that one which hardly varies is not blown up into noise.
pub fn zca(inputs: ArrayView2<f32>, floor: f32) -> Array2<f32> {
    let scaling = Scaling::standard(inputs);
    let scaled = scaling.apply(inputs);
    let (rows, size) = scaled.dim();
    let columns = Array2::from_shape_fn((size, rows), |(column, row)| f64::from(scaled[[row, column]]));
    let mut covariance = product(columns.view(), columns.t()) / rows as f64;
    (0..size).for_each(|input| covariance[[input, input]] += f64::from(floor));
    after_scaling(&scaling, &inverse_root(covariance))
}

/// Of a positive-definite matrix, by the Newton–Schulz iteration, which takes only products.
fn inverse_root(matrix: Array2<f64>) -> Array2<f64> {
    /// Enough for variances that differ by a factor of 10¹⁰.
    const STEPS: usize = 36;
    // It converges if no eigenvalue is over 1.
    let trace: f64 = matrix.diag().iter().sum();
    let (mut inverse, mut root) = (Array2::eye(matrix.nrows()), matrix / trace);
    for _ in 0..STEPS {
        let mut correction = product(inverse.view(), root.view()) / -2.0;
        correction.diag_mut().iter_mut().for_each(|value| *value += 1.5);
        (root, inverse) = (product(root.view(), correction.view()), product(correction.view(), inverse.view()));
    }
    inverse / trace.sqrt()
}

/// The kernel has no `f64`, and these matrices are small.
fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), b.ncols()), |(row, column)| a.row(row).dot(&b.column(column)))
}

/// Only brings each input to a mean of 0 and a deviation of 1.
pub(super) fn standardising(inputs: ArrayView2<f32>) -> Array2<f32> {
    after_scaling(&Scaling::standard(inputs), &Array2::eye(inputs.ncols()))
}

fn after_scaling(scaling: &Scaling, map: &Array2<f64>) -> Array2<f32> {
    let size = map.nrows();
    let weight = |input: usize, output: usize| match scaling.spread[input] {
        0.0 => 0.0,
        spread => map[(input, output)] / f64::from(spread),
    };
    let bias = |output| -(0..size).map(|input| f64::from(scaling.origin[input]) * weight(input, output)).sum::<f64>();
    Array2::from_shape_fn(
        (size + 1, size),
        |(row, output)| if row < size { weight(row, output) } else { bias(output) } as f32,
    )
}
