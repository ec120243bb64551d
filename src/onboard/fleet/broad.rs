//! The forward pass of a broad learning system, and the pair of them that a vehicle carries.

use super::super::network::{Activation, Weights, dense};
use super::{CLASSES, Evidence, HEALTHY, largest};

/// Each layer is its weights, a row for each input, and then its biases.
#[derive(Clone, Copy, Debug)]
pub struct Broad<'a> {
    pub feature_nodes: usize,
    pub enhancement_nodes: usize,
    /// From the inputs to as many whitened ones.
    pub whitening: Weights<'a>,
    /// From those to the feature nodes.
    pub features: Weights<'a>,
    /// From those to the enhancement nodes.
    pub enhancement: Weights<'a>,
    /// From the feature nodes and then the enhancement nodes to the outputs.
    pub output: Weights<'a>,
}

impl Broad<'_> {
    /// `scratch` holds at least a value for each input and each node.
    pub fn predict(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) {
        let (whitened, rest) = scratch.split_at_mut(inputs.len());
        let nodes = &mut rest[..self.feature_nodes + self.enhancement_nodes];
        let (features, enhancement) = nodes.split_at_mut(self.feature_nodes);
        dense(self.whitening, inputs, whitened);
        dense(self.features, whitened, features);
        Activation::Tanh.apply(features);
        dense(self.enhancement, features, enhancement);
        Activation::Tanh.apply(enhancement);
        dense(self.output, nodes, outputs);
    }
}

/// The two decisions that an agent leaves to a classifier.
pub trait Judge {
    /// Whether a vehicle's own evidence is worth the radio.
    fn suspects(&mut self, own: &Evidence) -> bool;
    /// The class, given the evidence after the neighbours have had their say.
    fn diagnose(&mut self, joint: &Evidence) -> u8;
}

#[derive(Debug)]
pub struct Detector<'a> {
    /// One output: near 0 when healthy and near 1 when faulty.
    pub trigger: Broad<'a>,
    /// An output for each class.
    pub diagnoser: Broad<'a>,
    /// The trigger says yes above this.
    pub level: f32,
    /// Added to the diagnoser's output for the healthy class, where faults are rarer than in training.
    pub caution: f32,
    /// Enough for either system.
    pub scratch: &'a mut [f32],
    /// The trigger's latest output.
    pub score: f32,
}

impl Judge for Detector<'_> {
    fn suspects(&mut self, own: &Evidence) -> bool {
        self.trigger.predict(&own.features(), core::slice::from_mut(&mut self.score), self.scratch);
        self.score > self.level
    }

    fn diagnose(&mut self, joint: &Evidence) -> u8 {
        let mut outputs = [0.0; CLASSES];
        self.diagnoser.predict(&joint.features(), &mut outputs, self.scratch);
        outputs[usize::from(HEALTHY)] += self.caution;
        largest(&outputs) as u8
    }
}
