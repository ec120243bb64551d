//! Fitting a broad learning system, and growing it.
//!
//! Only the output weights are learned, by ridge regression on the nodes' values `A`. The learner keeps the Cholesky
//! factor of `AᵀA + λI`, so more nodes or more samples cost only their own share of the work.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, Par};
use ndarray::{Array2, ArrayView2, Axis, Slice, concatenate};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::Broad;
use super::whitening::{standardising, zca};
use crate::learn::dense::fill_evenly;
use crate::learn::error::check_data;
use crate::learn::kernel::Kernel;
use crate::learn::{LearnError, Random, require};

/// Rows summed in `f32` before their sum moves to `f64`.
const CHUNK_ROWS: usize = 2048;
const WHITENING_FLOOR: f32 = 0.1;
/// The deviation of a feature node's sum. Below 1, it keeps them nearly linear.
const FEATURE_SPREAD: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BroadParams {
    pub feature_nodes: usize,
    pub enhancement_nodes: usize,
    /// Scales the enhancement nodes' random weights: the larger, the more they bend.
    pub spread: f32,
    /// Weighs the squared output weights against the summed squared error.
    pub penalty: f32,
    /// ZCA; without it the inputs are only standardised.
    pub whiten: bool,
}

impl BroadParams {
    /// The factor takes 200 MB at this size, which a browser's worker can still hold.
    pub const MAX_NODES: usize = 5000;
    /// It leaves room to add enhancement nodes, each of which reads every feature node.
    pub const MAX_FEATURE_NODES: usize = 1000;

    pub fn check(&self) -> Result<(), LearnError> {
        let (features, enhancement) = (self.feature_nodes, self.enhancement_nodes);
        require((1..=Self::MAX_FEATURE_NODES).contains(&features), "feature nodes", "from 1 to 1000")?;
        let fits = (1..=Self::MAX_NODES - features).contains(&enhancement);
        require(fits, "nodes", "at least 1 of each kind, and at most 5000 in all")?;
        require((0.01..=100.0).contains(&self.spread), "spread", "from 0.01 to 100")?;
        require((1e-4..=1e6).contains(&self.penalty), "penalty", "from 0.0001 to 1000000")
    }

    /// `progress` gets the share that is done.
    pub fn fit(
        &self,
        inputs: ArrayView2<f32>,
        targets: ArrayView2<f32>,
        seed: u64,
        progress: &mut dyn FnMut(f32),
    ) -> Result<BroadLearner, LearnError> {
        self.check()?;
        check_data(inputs, targets)?;
        let mut random = Random::seed_from_u64(seed);
        let model = Broad {
            whitening: if self.whiten { zca(inputs, WHITENING_FLOOR)? } else { standardising(inputs) },
            features: random_layer(inputs.ncols(), self.feature_nodes, FEATURE_SPREAD, &mut random),
            enhancement: random_layer(self.feature_nodes, self.enhancement_nodes, self.spread, &mut random),
            output: Array2::zeros((0, targets.ncols())),
        };
        let columns = 1 + model.nodes();
        let mut learner = BroadLearner {
            params: *self,
            model,
            inputs: inputs.to_owned(),
            targets: targets.to_owned(),
            factor: Mat::zeros(columns, columns),
            moments: Mat::zeros(columns, targets.ncols()),
            random,
        };
        learner.add_penalty(0);
        learner.accumulate(0, 0, progress);
        learner.solve(0)?;
        Ok(learner)
    }
}

/// Drawn a node at a time, so that a layer which grew equals one that was drawn whole.
pub(super) fn random_layer(inputs: usize, nodes: usize, spread: f32, random: &mut Random) -> Array2<f32> {
    let mut layer = Array2::zeros((inputs + 1, nodes));
    let mut node = vec![0.0; inputs + 1];
    for mut column in layer.columns_mut() {
        fill_evenly(&mut node[..inputs], spread * (3.0 / inputs as f32).sqrt(), random);
        fill_evenly(&mut node[inputs..], spread.min(1.0), random);
        column.assign(&ndarray::aview1(&node));
    }
    layer
}

/// A fitted system that can still grow. After an error, fit a new one.
pub struct BroadLearner {
    params: BroadParams,
    model: Broad,
    inputs: Array2<f32>,
    targets: Array2<f32>,
    /// Lower triangular. Its rows and columns are in the order of [`Broad::node_values`].
    factor: Mat<f64>,
    /// `Aᵀ · targets`.
    moments: Mat<f64>,
    random: Random,
}

impl BroadLearner {
    pub fn model(&self) -> &Broad {
        &self.model
    }

    pub fn into_model(self) -> Broad {
        self.model
    }

    /// Gives the model that fitting with this many more enhancement nodes would have.
    pub fn add_nodes(&mut self, count: usize) -> Result<(), LearnError> {
        let BroadParams { feature_nodes, enhancement_nodes, spread, .. } = self.params;
        let grown = BroadParams { enhancement_nodes: enhancement_nodes.saturating_add(count), ..self.params };
        grown.check()?;
        self.params = grown;
        let known = self.factor.nrows();
        let added = random_layer(feature_nodes, count, spread, &mut self.random);
        let layer = concatenate![Axis(1), self.model.enhancement, added];
        self.model.enhancement = layer.as_standard_layout().into_owned();
        self.factor.resize_with(known + count, known + count, |_, _| 0.0);
        self.moments.resize_with(known + count, self.targets.ncols(), |_, _| 0.0);
        self.add_penalty(known);
        self.accumulate(0, known, &mut |_| {});
        self.solve(known)
    }

    /// Learns from more rows without reading the earlier ones again. The whitening stays as it was fitted.
    pub fn add_samples(&mut self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<(), LearnError> {
        check_data(inputs, targets)?;
        let fits = (inputs.ncols(), targets.ncols()) == (self.inputs.ncols(), self.targets.ncols());
        require(fits, "samples", "as wide as those that the model was fitted to")?;
        let known = self.inputs.nrows();
        self.inputs = concatenate![Axis(0), self.inputs, inputs];
        self.targets = concatenate![Axis(0), self.targets, targets];
        let size = self.factor.nrows();
        let lower =
            Mat::from_fn(size, size, |row, column| if row >= column { self.factor[(row, column)] } else { 0.0 });
        matmul(&mut self.factor, Accum::Replace, &lower, lower.transpose(), 1.0, Par::Seq);
        self.accumulate(known, 0, &mut |_| {});
        self.solve(0)
    }

    fn add_penalty(&mut self, first: usize) {
        (first..self.factor.nrows()).for_each(|node| self.factor[(node, node)] += f64::from(self.params.penalty));
    }

    /// Adds the samples from `first_row` on to the rows of `AᵀA` and `Aᵀ · targets` from `first_node` on.
    fn accumulate(&mut self, first_row: usize, first_node: usize, progress: &mut dyn FnMut(f32)) {
        let (mut kernel, rows) = (Kernel::default(), self.inputs.nrows());
        for start in (first_row..rows).step_by(CHUNK_ROWS) {
            progress((start - first_row) as f32 / (rows - first_row) as f32);
            let chunk = Slice::from(start..rows.min(start + CHUNK_ROWS));
            let values = self.model.node_values(&mut kernel, self.inputs.slice_axis(Axis(0), chunk));
            let new = values.view().split_at(Axis(1), first_node).1;
            let products = if first_node == 0 { kernel.gram(new) } else { kernel.product(values.t(), new) };
            add_transposed(self.factor.as_mut().get_mut(first_node.., ..), &products);
            let moments = kernel.product(self.targets.slice_axis(Axis(0), chunk).t(), new);
            add_transposed(self.moments.as_mut().get_mut(first_node.., ..), &moments);
        }
    }

    /// Factors the rows from `known` on, which hold sums until now, and finds the output weights.
    fn solve(&mut self, known: usize) -> Result<(), LearnError> {
        let (old, _, mut cross, mut new) = self.factor.as_mut().split_at_mut(known, known);
        solve_lower_triangular_in_place(old.rb(), cross.rb_mut().transpose_mut(), Par::Seq);
        matmul(new.rb_mut(), Accum::Add, cross.rb(), cross.rb().transpose(), -1.0, Par::Seq);
        let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(new.nrows(), Par::Seq, Default::default()));
        let factored =
            cholesky_in_place(new, Default::default(), Par::Seq, MemStack::new(&mut memory), Default::default());
        require(factored.is_ok(), "penalty", "larger for this many nodes")?;

        let mut weights = self.moments.clone();
        solve_lower_triangular_in_place(self.factor.as_ref(), weights.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.factor.transpose(), weights.as_mut(), Par::Seq);
        // The biases move from the first row to the last.
        let rows = weights.nrows();
        self.model.output =
            Array2::from_shape_fn((rows, weights.ncols()), |(row, column)| weights[((row + 1) % rows, column)] as f32);
        Ok(())
    }
}

/// A row-major matrix's rows are a column-major one's columns, so this runs through both in order.
fn add_transposed(sums: MatMut<f64>, part: &Array2<f32>) {
    for (column, row) in sums.col_iter_mut().zip(part.rows()) {
        column.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
}
