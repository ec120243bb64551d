//! Ridge regression, as a [`Network`] of one linear layer.

use ndarray::{Array2, ArrayView2, Axis, concatenate};

use super::cholesky::Triangle;
use super::error::check_data;
use super::kernel::Kernel;
use super::{Activation, LearnError, Network, Scaling, require};

/// Rows summed in `f32` before their sum moves to `f64`.
const CHUNK_ROWS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct RidgeParams {
    /// Weighs the squared weights against the mean squared error, with inputs and targets standardised.
    pub penalty: f32,
}

impl Default for RidgeParams {
    fn default() -> Self {
        Self { penalty: 1e-3 }
    }
}

impl RidgeParams {
    pub fn check(&self) -> Result<(), LearnError> {
        require((1e-6..=1e6).contains(&self.penalty), "penalty", "from 0.000001 to 1000000")
    }

    /// A NaN target is no target for that output in that row. An output with no target at all predicts zero.
    pub fn fit(&self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<Network, LearnError> {
        self.check()?;
        check_data(inputs, targets)?;
        let (input_scaling, target_scaling) = (Scaling::standard(inputs), Scaling::standard(targets));
        let parameters =
            self.solve(input_scaling.apply(inputs).view(), target_scaling.apply_to_targets(targets).view());
        Ok(Network {
            widths: vec![inputs.ncols(), targets.ncols()],
            parameters: parameters.into_iter().collect(),
            skip: Vec::new(),
            hidden: Activation::Linear,
            output: Activation::Linear,
            input_scaling,
            target_scaling,
        })
    }

    /// A row of weights for each scaled input, then a row of biases, which bear no penalty.
    pub(super) fn solve(&self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Array2<f32> {
        let unknowns = inputs.ncols() + 1;
        let ones = Array2::ones((inputs.nrows(), 1));
        let table = concatenate(Axis(1), &[inputs, ones.view(), targets]).expect("the rows were counted");
        let table = table.as_standard_layout();
        let mut kernel = Kernel::default();
        let mut solution = Array2::zeros((unknowns, targets.ncols()));
        let (mut rows, mut normal) = (Vec::new(), Triangle::default());
        let mut moments = Array2::<f64>::zeros((table.ncols(), table.ncols()));
        for (output, column) in targets.columns().into_iter().enumerate() {
            let known: Vec<usize> = (0..column.len()).filter(|&row| column[row].is_finite()).collect();
            if known.is_empty() {
                continue;
            }
            // Neighbouring outputs usually lack the same rows, and can share the work.
            if known != rows {
                rows = known;
                moments.fill(0.0);
                for chunk in rows.chunks(CHUNK_ROWS) {
                    let gram = kernel.gram(table.select(Axis(0), chunk).view());
                    moments.zip_mut_with(&gram, |sum, &part| *sum += f64::from(part) / rows.len() as f64);
                }
                normal.rows = (0..unknowns).map(|row| (0..=row).map(|at| moments[[row, at]]).collect()).collect();
                (0..inputs.ncols()).for_each(|input| normal.rows[input][input] += f64::from(self.penalty));
                normal.factor(0);
            }
            let mut weights: Vec<f64> = (0..unknowns).map(|row| moments[[row, unknowns + output]]).collect();
            normal.solve(&mut weights);
            solution.column_mut(output).iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight as f32);
        }
        solution
    }
}
