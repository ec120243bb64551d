//! A fully connected layer, and the helpers that batches need.
//!
//! A model keeps all its parameters in one vector and its gradient in another of the same length, so that an optimiser
//! is one loop. Batches are row-major slices with a row for each sample.

use std::ops::Range;

use ndarray::ArrayView2;
use rand::RngExt;

use super::Random;
use super::kernel::{Kernel, matrix};

/// Where one layer lies in a model's parameters: its weights (a row for each input), then its biases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    pub start: usize,
}

impl Dense {
    /// Layers that feed each other and lie end to end, given the number of inputs and of each layer's units.
    pub fn stack(widths: &[usize]) -> Vec<Self> {
        let mut start = 0;
        let next = |pair: &[usize]| {
            let layer = Self { inputs: pair[0], outputs: pair[1], start };
            start = layer.end();
            layer
        };
        widths.windows(2).map(next).collect()
    }

    pub fn weights(self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    pub fn biases(self) -> Range<usize> {
        self.weights().end..self.end()
    }

    /// Where the next layer starts.
    pub fn end(self) -> usize {
        self.start + (self.inputs + 1) * self.outputs
    }

    pub fn weight_matrix(self, parameters: &[f32]) -> ArrayView2<'_, f32> {
        matrix(&parameters[self.weights()], self.outputs)
    }

    /// Draws the weights evenly from Glorot's range, times `gain`.
    pub fn randomise(self, parameters: &mut [f32], gain: f32, random: &mut Random) {
        fill_evenly(&mut parameters[self.weights()], gain * (6.0 / (self.inputs + self.outputs) as f32).sqrt(), random);
    }

    /// `y = x · weights + biases`, for `x`: (rows, inputs) and `y`: (rows, outputs), which is sized here.
    pub fn forward(self, kernel: &mut Kernel, parameters: &[f32], x: &[f32], y: &mut Vec<f32>) {
        repeat_row(&parameters[self.biases()], x.len() / self.inputs, y);
        kernel.add_product(matrix(x, self.inputs), self.weight_matrix(parameters), y);
    }

    /// Given `dy`: (rows, outputs), adds this layer's part into the model's `gradient`.
    pub fn add_gradient(self, kernel: &mut Kernel, x: &[f32], dy: &[f32], gradient: &mut [f32]) {
        kernel.add_product(matrix(x, self.inputs).t(), matrix(dy, self.outputs), &mut gradient[self.weights()]);
        add_rows(dy, &mut gradient[self.biases()]);
    }

    /// Given `dy`: (rows, outputs), sets `dx`: (rows, inputs), which is sized here.
    pub fn backward(self, kernel: &mut Kernel, parameters: &[f32], dy: &[f32], dx: &mut Vec<f32>) {
        set_zeros(dx, dy.len() / self.outputs * self.inputs);
        kernel.add_product(matrix(dy, self.outputs), self.weight_matrix(parameters).t(), dx);
    }
}

/// Draws each value evenly from within ±`limit`.
pub fn fill_evenly(values: &mut [f32], limit: f32, random: &mut Random) {
    values.fill_with(|| limit * (2.0 * random.random::<f32>() - 1.0));
}

pub fn set_zeros(values: &mut Vec<f32>, length: usize) {
    values.clear();
    values.resize(length, 0.0);
}

/// Makes `batch` that many copies of `row`.
pub fn repeat_row(row: &[f32], rows: usize, batch: &mut Vec<f32>) {
    let length = rows * row.len();
    batch.clear();
    batch.extend_from_slice(&row[..row.len().min(length)]);
    // Doubling needs few copies, and in a browser each one is a call out of WebAssembly.
    while batch.len() < length {
        batch.extend_from_within(..batch.len().min(length - batch.len()));
    }
}

/// Adds every row of `batch` to `sums`.
pub fn add_rows(batch: &[f32], sums: &mut [f32]) {
    for row in batch.chunks_exact(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
}

/// Makes `batch` the chosen rows of `table`, which is `width` wide.
pub fn gather_rows(table: &[f32], width: usize, rows: &[usize], batch: &mut Vec<f32>) {
    batch.clear();
    for row in rows {
        batch.extend_from_slice(&table[row * width..][..width]);
    }
}

/// Summed in eight interleaved parts, which is quick and the same on every platform.
pub fn sum_of_squares(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut parts = [0.0; 8];
    for chunk in chunks {
        parts.iter_mut().zip(chunk).for_each(|(part, value)| *part += value * value);
    }
    parts.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>()
}
