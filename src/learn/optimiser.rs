//! Rules that move parameters down a gradient. Each step clears the gradient for the next batch.

use super::dense::sum_of_squares;

/// Gradient descent with classical momentum.
#[derive(Clone, Debug)]
pub struct Momentum {
    velocity: Vec<f32>,
    momentum: f32,
    weight_decay: f32,
}

impl Momentum {
    pub fn new(parameters: usize, momentum: f32, weight_decay: f32) -> Self {
        Self { velocity: vec![0.0; parameters], momentum, weight_decay }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradient: &mut [f32], rate: f32) {
        let Self { momentum, weight_decay, .. } = *self;
        for ((parameter, gradient), velocity) in parameters.iter_mut().zip(gradient).zip(&mut self.velocity) {
            *velocity = momentum * *velocity - rate * (*gradient + weight_decay * *parameter);
            *parameter += *velocity;
            *gradient = 0.0;
        }
    }
}

/// Adam, with weight decay kept apart from the gradient.
#[derive(Clone, Debug)]
pub struct Adam {
    mean: Vec<f32>,
    square: Vec<f32>,
    /// What remains of the two averages' zero start.
    unfilled: [f32; 2],
    weight_decay: f32,
}

impl Adam {
    const KEEP: [f32; 2] = [0.9, 0.999];
    const FLOOR: f32 = 1e-8;

    pub fn new(parameters: usize, weight_decay: f32) -> Self {
        Self { mean: vec![0.0; parameters], square: vec![0.0; parameters], unfilled: [1.0; 2], weight_decay }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradient: &mut [f32], rate: f32) {
        let [keep_mean, keep_square] = Self::KEEP;
        self.unfilled = [self.unfilled[0] * keep_mean, self.unfilled[1] * keep_square];
        let step = rate * (1.0 - self.unfilled[1]).sqrt() / (1.0 - self.unfilled[0]);
        let shrink = 1.0 - rate * self.weight_decay;
        let averages = self.mean.iter_mut().zip(&mut self.square);
        for ((parameter, gradient), (mean, square)) in parameters.iter_mut().zip(gradient).zip(averages) {
            *mean = keep_mean * *mean + (1.0 - keep_mean) * *gradient;
            *square = keep_square * *square + (1.0 - keep_square) * *gradient * *gradient;
            *parameter = shrink * *parameter - step * *mean / (square.sqrt() + Self::FLOOR);
            *gradient = 0.0;
        }
    }
}

/// Shortens a gradient that is longer than `limit`, keeping its direction.
pub fn clip(gradient: &mut [f32], limit: f32) {
    let length = sum_of_squares(gradient).sqrt();
    if length > limit {
        let factor = limit / length;
        gradient.iter_mut().for_each(|value| *value *= factor);
    }
}
