//! Linear maps that prepare inputs. Each is a dense layer: a row of weights for each input, then the biases.

use faer::{Mat, Side};
use ndarray::{Array2, ArrayView2};

use crate::learn::{LearnError, Scaling};

/// Zero-phase whitening of the standardised inputs: the whitening that moves them least.
///
/// `floor` is added to each direction's variance, so that one which hardly varies is not blown up into noise.
pub fn zca(inputs: ArrayView2<f32>, floor: f32) -> Result<Array2<f32>, LearnError> {
    let scaling = Scaling::standard(inputs);
    let scaled = scaling.apply(inputs);
    let scaled = Mat::from_fn(scaled.nrows(), scaled.ncols(), |row, column| f64::from(scaled[[row, column]]));
    let covariance = scaled.transpose() * &scaled / scaled.nrows() as f64;
    let eigen = covariance.self_adjoint_eigen(Side::Lower).map_err(|_| LearnError::Diverged)?;
    let (directions, variances) = (eigen.U(), eigen.S().column_vector());
    let shrunk = Mat::from_fn(inputs.ncols(), inputs.ncols(), |row, column| {
        directions[(row, column)] / (variances[column].max(0.0) + f64::from(floor)).sqrt()
    });
    Ok(after_scaling(&scaling, &(shrunk * directions.transpose())))
}

/// Only brings each input to a mean of 0 and a deviation of 1.
pub(super) fn standardising(inputs: ArrayView2<f32>) -> Array2<f32> {
    after_scaling(&Scaling::standard(inputs), &Mat::identity(inputs.ncols(), inputs.ncols()))
}

fn after_scaling(scaling: &Scaling, map: &Mat<f64>) -> Array2<f32> {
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
