//! Fitting a broad learning system, and growing it.
//!
//! Only the output weights are learned, by ridge regression on the nodes' values `A`. The learner keeps the Cholesky
//! factor of `AᵀA + λI`, so more nodes or more samples cost only their own share of the work.

use ndarray::{Array2, ArrayView2, Axis, Slice, concatenate};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::Broad;
use super::whitening::{standardising, zca};
use crate::learn::cholesky::Triangle;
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
    /// The factor and one product take 200 MB at this size, which a browser's worker can still hold.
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
            whitening: if self.whiten { zca(inputs, WHITENING_FLOOR) } else { standardising(inputs) },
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
            factor: Triangle::default(),
            moments: vec![Vec::new(); targets.ncols()],
            random,
        };
        learner.make_room(columns);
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
    /// Its rows and columns are in the order of [`Broad::node_values`].
    factor: Triangle,
    /// `Aᵀ · target`, for each output.
    moments: Vec<Vec<f64>>,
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
        let known = self.factor.rows.len();
        let added = random_layer(feature_nodes, count, spread, &mut self.random);
        let layer = concatenate![Axis(1), self.model.enhancement, added];
        self.model.enhancement = layer.as_standard_layout().into_owned();
        self.make_room(count);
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
        self.factor.undo_factoring();
        self.accumulate(known, 0, &mut |_| {});
        self.solve(0)
    }

    fn make_room(&mut self, nodes: usize) {
        self.factor.grow(nodes, self.params.penalty.into());
        self.moments.iter_mut().for_each(|sums| sums.resize(self.factor.rows.len(), 0.0));
    }

    /// Adds the samples from `first_row` on to the rows of `AᵀA` and `Aᵀ · targets` from `first_node` on.
    fn accumulate(&mut self, first_row: usize, first_node: usize, progress: &mut dyn FnMut(f32)) {
        let (mut kernel, rows) = (Kernel::default(), self.inputs.nrows());
        for start in (first_row..rows).step_by(CHUNK_ROWS) {
            progress((start - first_row) as f32 / (rows - first_row) as f32);
            let chunk = Slice::from(start..rows.min(start + CHUNK_ROWS));
            let values = self.model.node_values(&mut kernel, self.inputs.slice_axis(Axis(0), chunk));
            let new = values.view().split_at(Axis(1), first_node).1;
            let products = if first_node == 0 { kernel.gram(new) } else { kernel.product(new.t(), values.view()) };
            add_to_rows(&mut self.factor.rows[first_node..], 0, &products);
            let moments = kernel.product(self.targets.slice_axis(Axis(0), chunk).t(), new);
            add_to_rows(&mut self.moments, first_node, &moments);
        }
    }

    /// Factors the rows from `known` on, which hold sums until now, and finds the output weights.
    fn solve(&mut self, known: usize) -> Result<(), LearnError> {
        require(self.factor.factor(known), "penalty", "larger for this many nodes")?;
        let mut weights = self.moments.clone();
        weights.iter_mut().for_each(|weights| self.factor.solve(weights));
        // The biases move from the first row to the last.
        let rows = self.factor.rows.len();
        self.model.output =
            Array2::from_shape_fn((rows, weights.len()), |(row, output)| weights[output][(row + 1) % rows] as f32);
        Ok(())
    }
}

/// Adds each row of `part` to its row of `sums`, from column `first` on and as far as that row goes.
fn add_to_rows(sums: &mut [Vec<f64>], first: usize, part: &Array2<f32>) {
    for (sums, row) in sums.iter_mut().zip(part.rows()) {
        sums[first..].iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
}
