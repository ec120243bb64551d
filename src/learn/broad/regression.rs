//! A broad learning system for regression, as a [`Network`].
//!
//! Its feature nodes are linear, so they fold into the enhancement nodes' weights and the skip path.

use ndarray::{ArrayView2, Axis, aview1, concatenate};
use rand::SeedableRng;

use super::learner::random_layer;
use super::model::apply;
use crate::learn::error::check_data;
use crate::learn::kernel::Kernel;
use crate::learn::{Activation, LearnError, Network, Random, RidgeParams, Scaling, require};

#[derive(Clone, Debug, PartialEq)]
pub struct BroadRegressionParams {
    pub feature_nodes: usize,
    pub enhancement_nodes: usize,
    /// Scales the enhancement nodes' random weights: the larger, the more they bend.
    pub spread: f32,
    /// As in [`RidgeParams`].
    pub penalty: f32,
    pub seed: u64,
}

impl Default for BroadRegressionParams {
    fn default() -> Self {
        Self { feature_nodes: 40, enhancement_nodes: 80, spread: 1.0, penalty: 0.03, seed: 0 }
    }
}

impl BroadRegressionParams {
    /// A NaN target is no target for that output in that row.
    pub fn fit(&self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<Network, LearnError> {
        let Self { feature_nodes, enhancement_nodes, spread, penalty, seed } = *self;
        let fits = [feature_nodes, enhancement_nodes].iter().all(|nodes| (1..=1000).contains(nodes));
        require(fits, "nodes", "from 1 to 1000 of each kind")?;
        let ridge = RidgeParams { penalty };
        ridge.check()?;
        check_data(inputs, targets)?;
        let (mut random, mut kernel) = (Random::seed_from_u64(seed), Kernel::default());
        let features = random_layer(inputs.ncols(), feature_nodes, 1.0, &mut random);
        let features = features.view().split_at(Axis(0), inputs.ncols()).0;
        let enhancement = random_layer(feature_nodes, enhancement_nodes, spread, &mut random);
        let (weights, biases) = enhancement.view().split_at(Axis(0), feature_nodes);
        let hidden = concatenate![Axis(0), kernel.product(features, weights), biases];

        let (input_scaling, target_scaling) = (Scaling::standard(inputs), Scaling::standard(targets));
        let scaled = input_scaling.apply(inputs);
        let enhanced = apply(&mut kernel, &hidden, scaled.view(), Activation::Tanh);
        let nodes = concatenate![Axis(1), kernel.product(scaled.view(), features), enhanced];
        let solution = ridge.solve(nodes.view(), target_scaling.apply_to_targets(targets).view());
        let (from_features, output) = solution.view().split_at(Axis(0), feature_nodes);
        let skip = kernel.product(features, from_features) * aview1(&target_scaling.spread);
        Ok(Network {
            widths: vec![inputs.ncols(), enhancement_nodes, targets.ncols()],
            parameters: hidden.iter().chain(output).copied().collect(),
            skip: skip.into_iter().collect(),
            hidden: Activation::Tanh,
            output: Activation::Linear,
            input_scaling,
            target_scaling,
        })
    }
}
