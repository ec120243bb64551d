//! The deep belief network: stacked RBMs, then back-propagation with momentum.

mod params;

use ndarray::{Array2, ArrayView2, Axis};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::dense::{Dense, gather_rows};
use super::error::check_data;
use super::held_out::{holds_out, trusted_share};
use super::kernel::Kernel;
use super::optimiser::Momentum;
use super::{Activation, LearnError, Network, Random, RidgeParams, Scaling};
use crate::progress::{OnProgress, Progress};
pub use params::DbnParams;

/// An error beyond this many spreads pulls no harder (Huber's loss), so that a spike cannot upset training.
const ERROR_LIMIT: f32 = 3.0;

impl DbnParams {
    /// A NaN target is no target for that output in that row, and a NaN input reads as its column's origin.
    /// Every pass reports its loss: the RBM's reconstruction error, then the mean squared error of the scaled targets.
    pub fn fit(
        &self,
        inputs: ArrayView2<f32>,
        targets: ArrayView2<f32>,
        progress: OnProgress,
    ) -> Result<Network, LearnError> {
        self.check()?;
        check_data(inputs, targets)?;
        let mut random = Random::seed_from_u64(self.seed);
        // The first RBM's visible units are Gaussian under tanh units, and probabilities under sigmoid ones.
        let input_scaling =
            if self.hidden == Activation::Sigmoid { Scaling::min_max(inputs, 0.0) } else { Scaling::standard(inputs) };
        let inputs = input_scaling.apply(inputs);
        let (skip, targets) = self.take_out_linear_part(inputs.view(), targets);
        let target_scaling = match self.output {
            Activation::Linear => Scaling::standard(targets.view()),
            Activation::Sigmoid => Scaling::min_max(targets.view(), 0.0),
            Activation::Tanh => Scaling::min_max(targets.view(), -1.0),
        };
        let targets = target_scaling.apply_to_targets(targets.view());
        let widths = [&[inputs.ncols()], &self.layers[..], &[targets.ncols()]].concat();
        let parameters = self.pre_train(&widths, inputs.view(), &mut random, progress)?;
        let (hidden, output) = (self.hidden, self.output);
        let mut network = Network { widths, parameters, skip, hidden, output, input_scaling, target_scaling };

        let [inputs, targets] = [&inputs, &targets].map(|table| table.as_slice().expect("scaled rows are row-major"));
        let rows = inputs.len() / network.inputs();
        let (held_out, training): (Vec<usize>, _) = (0..rows).partition(|&row| holds_out(row, rows, self.held_out));
        self.fine_tune(&mut network, inputs, targets, training, &mut random, progress)?;
        if !held_out.is_empty() {
            shrink_to_what_holds(&mut network, inputs, targets, &held_out);
        }
        Ok(network)
    }

    /// The skip path's weights, and what they leave of the targets.
    fn take_out_linear_part(&self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> (Vec<f32>, Array2<f32>) {
        if !self.linear_skip {
            return (Vec::new(), targets.to_owned());
        }
        let scaling = Scaling::standard(targets);
        let solution = RidgeParams::default().solve(inputs, scaling.apply_to_targets(targets).view());
        let weights = &solution.slice_axis(Axis(0), (..-1).into()) * &ndarray::aview1(&scaling.spread);
        let left = &targets - Kernel::default().product(inputs, weights.view());
        (weights.into_iter().collect(), left)
    }

    /// The first parameters: each hidden layer is an RBM that has learned the layer below.
    fn pre_train(
        &self,
        widths: &[usize],
        inputs: ArrayView2<f32>,
        random: &mut Random,
        progress: OnProgress,
    ) -> Result<Vec<f32>, LearnError> {
        let mut parameters = Vec::new();
        let mut below = ndarray::CowArray::from(inputs);
        for layer in 0..self.layers.len() {
            let stage = format!("Pre-training layer {} of {}", layer + 1, self.layers.len());
            let mut report = |pass, loss| progress(pass_done(&stage, pass, self.pre_training_passes, loss));
            let rbm = self.rbm(layer, random.next_u64()).fit(below.view(), &mut report)?;
            if layer + 1 < self.layers.len() {
                // An untrained machine needs only the width of its data.
                let rows = if self.pre_training_passes == 0 { 1 } else { below.nrows() };
                below = rbm.encode(below.slice_axis(Axis(0), (..rows).into())).into();
            }
            parameters.extend(rbm.parameters);
        }
        let last = Dense::stack(widths)[self.layers.len()];
        parameters.resize(last.end(), 0.0);
        // Beside a skip path the network starts silent, so that training starts from the linear fit.
        last.randomise(&mut parameters, if self.linear_skip { 0.1 } else { 1.0 }, random);
        Ok(parameters)
    }

    fn fine_tune(
        &self,
        network: &mut Network,
        inputs: &[f32],
        targets: &[f32],
        mut order: Vec<usize>,
        random: &mut Random,
        progress: OnProgress,
    ) -> Result<(), LearnError> {
        let (mut perceptron, input_count, output_count) = (network.perceptron(), network.inputs(), network.outputs());
        let parameters = &mut network.parameters;
        let mut optimiser = Momentum::new(parameters.len(), self.momentum, self.weight_decay);
        let (mut gradient, mut batch, mut errors) = (vec![0.0; parameters.len()], Vec::new(), Vec::new());
        let known = |row: usize| targets[row * output_count..][..output_count].iter().filter(|t| !t.is_nan()).count();
        order.retain(|&row| known(row) > 0);
        let target_count = order.iter().map(|&row| known(row)).sum::<usize>().max(1);
        // A short last batch gets a short step, or its few rows would count for more than the others.
        let row_weight = 1.0 / self.batch.min(order.len()) as f32;
        for pass in 0..self.passes {
            let rate = if self.rate_decays { self.rate * (1.0 - pass as f32 / self.passes as f32) } else { self.rate };
            order.shuffle(random);
            let mut squares = 0.0;
            for rows in order.chunks(self.batch) {
                gather_rows(inputs, input_count, rows, &mut batch);
                gather_rows(targets, output_count, rows, &mut errors);
                for (slot, output) in errors.iter_mut().zip(perceptron.forward(parameters, &batch)) {
                    let error = if slot.is_nan() { 0.0 } else { output - *slot };
                    squares += f64::from(error * error);
                    *slot = row_weight * error.clamp(-ERROR_LIMIT, ERROR_LIMIT);
                }
                perceptron.backward(parameters, &batch, &mut errors, &mut gradient);
                optimiser.step(parameters, &mut gradient, rate);
            }
            if !parameters.iter().all(|parameter| parameter.is_finite()) {
                return Err(LearnError::Diverged);
            }
            progress(pass_done("Fine-tuning", pass, self.passes, (squares / target_count as f64) as f32));
        }
        Ok(())
    }
}

fn pass_done(stage: &str, pass: usize, passes: usize, loss: f32) -> Progress {
    Progress { loss: Some(loss), ..Progress::new(stage, (pass + 1) as f32 / passes as f32) }
}

/// Scales each output of the layers by the factor, from 0 to 1, that fits the held-out rows best.
/// Where the layers learned only noise, that leaves the skip path.
fn shrink_to_what_holds(network: &mut Network, inputs: &[f32], targets: &[f32], held_out: &[usize]) {
    let (mut batch, mut wanted, width) = (Vec::new(), Vec::new(), network.outputs());
    gather_rows(inputs, network.inputs(), held_out, &mut batch);
    gather_rows(targets, width, held_out, &mut wanted);
    let mut perceptron = network.perceptron();
    let given = perceptron.forward(&network.parameters, &batch);
    for (output, spread) in network.target_scaling.spread.iter_mut().enumerate() {
        *spread *= trusted_share(given.iter().copied().zip(wanted.iter().copied()).skip(output).step_by(width));
    }
}
