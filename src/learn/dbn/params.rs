//! The DBN's settings and presets.

use crate::learn::network::MAX_LAYERS;
use crate::learn::{Activation, HiddenStates, LearnError, RbmParams, require};

#[derive(Clone, Debug, PartialEq)]
pub struct DbnParams {
    /// The units of each hidden layer.
    pub layers: Vec<usize>,
    /// `Tanh` units see standardised inputs, and `Sigmoid` units inputs min-max scaled from 0 to 1.
    pub hidden: Activation,
    /// A `Linear` output learns standardised targets. The others learn min-max scaled ones and cannot leave their range.
    pub output: Activation,
    /// Passes for each RBM. With none, back-propagation starts from random weights.
    pub pre_training_passes: usize,
    pub pre_training_rate: f32,
    /// The k of CD-k.
    pub gibbs_steps: usize,
    pub hidden_states: HiddenStates,
    /// Passes of back-propagation.
    pub passes: usize,
    pub batch: usize,
    pub rate: f32,
    /// Whether the rate falls in a straight line towards zero.
    pub rate_decays: bool,
    pub momentum: f32,
    pub weight_decay: f32,
    /// Whether ridge regression goes straight from inputs to outputs, and the layers learn what it leaves.
    pub linear_skip: bool,
    /// The share of rows kept from back-propagation, to find how far each output of the layers can be trusted.
    pub held_out: f32,
    pub seed: u64,
}

/// Two RBMs beside a linear path: made for small, noisy tables and a fraction of a second.
impl Default for DbnParams {
    fn default() -> Self {
        Self {
            layers: vec![32, 16],
            hidden: Activation::Tanh,
            output: Activation::Linear,
            pre_training_passes: 2,
            pre_training_rate: 0.002,
            gibbs_steps: 1,
            hidden_states: HiddenStates::Sampled,
            passes: 30,
            batch: 32,
            rate: 0.04,
            rate_decays: true,
            momentum: 0.9,
            weight_decay: 5e-4,
            linear_skip: true,
            held_out: 0.15,
            seed: 0,
        }
    }
}

impl DbnParams {
    /// The published settings: six RBMs of 200 passes each, sigmoid units, a tanh output, rate 0.1 and momentum 0.5.
    pub fn published() -> Self {
        Self {
            layers: vec![100, 80, 60, 40, 20, 10],
            hidden: Activation::Sigmoid,
            output: Activation::Tanh,
            pre_training_passes: 200,
            pre_training_rate: 0.1,
            // The paper allows either. Sampling drowns min-max scaled readings, and six layers then pass nothing on.
            hidden_states: HiddenStates::MeanField,
            passes: 200,
            rate: 0.1,
            rate_decays: false,
            momentum: 0.5,
            weight_decay: 0.0,
            linear_skip: false,
            held_out: 0.0,
            ..Self::default()
        }
    }

    /// The shallow back-propagation baseline: the first hidden layer alone, with every other setting kept.
    pub fn shallow(mut self) -> Self {
        self.layers.truncate(1);
        self.without_pre_training()
    }

    /// The same network from random weights, which shows what the RBMs add.
    pub fn without_pre_training(self) -> Self {
        Self { pre_training_passes: 0, ..self }
    }

    pub fn check(&self) -> Result<(), LearnError> {
        require(self.layers.len() < MAX_LAYERS, "layers", "a list of at most 16 widths")?;
        (0..self.layers.len()).try_for_each(|layer| self.rbm(layer, 0).check())?;
        require((1..=100_000).contains(&self.passes), "passes", "from 1 to 100000")?;
        require(self.batch >= 1, "batch", "at least 1")?;
        require(self.rate > 0.0 && self.rate <= 10.0, "rate", "above 0 and at most 10")?;
        require((0.0..1.0).contains(&self.momentum), "momentum", "at least 0 and below 1")?;
        require((0.0..=1.0).contains(&self.weight_decay), "weight_decay", "from 0 to 1")?;
        require((0.0..=0.5).contains(&self.held_out), "held_out", "from 0 to 0.5")
    }

    pub(super) fn rbm(&self, layer: usize, seed: u64) -> RbmParams {
        RbmParams {
            units: self.layers[layer],
            visible: if layer == 0 && self.hidden == Activation::Tanh { Activation::Linear } else { self.hidden },
            hidden: self.hidden,
            states: self.hidden_states,
            gibbs_steps: self.gibbs_steps,
            passes: self.pre_training_passes,
            batch: self.batch,
            rate: self.pre_training_rate,
            seed,
        }
    }
}
