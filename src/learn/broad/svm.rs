//! A support vector machine with a Gaussian kernel: one for each pair of classes, and a vote.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::{count_classes, winners};
use crate::learn::kernel::Kernel;
use crate::learn::{LearnError, Scaling, require};
use crate::onboard::math::exp;
use crate::onboard::network::add_weighted;

/// Training stops when no pair of samples breaks the optimality conditions by more.
const TOLERANCE: f32 = 1e-2;
const MOST_STEPS_PER_SAMPLE: usize = 50;
const PREDICTION_ROWS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SvmParams {
    /// The kernel is `exp(−distance² / 2σ²)`, on standardised inputs.
    pub sigma: f32,
    /// C, the price of a sample on the wrong side of its margin.
    pub cost: f32,
}

#[derive(Clone, Debug)]
pub struct Svm {
    sigma: f32,
    scaling: Scaling,
    classes: usize,
    pairs: Vec<Pair>,
}

#[derive(Clone, Debug)]
struct Pair {
    /// The class for a positive decision, and for a negative one.
    classes: [usize; 2],
    vectors: Array2<f32>,
    weights: Vec<f32>,
    bias: f32,
}

impl SvmParams {
    pub fn check(&self) -> Result<(), LearnError> {
        require((0.5..=1000.0).contains(&self.sigma), "sigma", "from 0.5 to 1000")?;
        require((0.001..=1000.0).contains(&self.cost), "cost", "from 0.001 to 1000")
    }

    pub fn fit(&self, inputs: ArrayView2<f32>, labels: &[u8]) -> Result<Svm, LearnError> {
        self.check()?;
        let classes = count_classes(inputs, labels)?;
        let scaling = Scaling::standard(inputs);
        let scaled = scaling.apply(inputs);
        let mut pairs = Vec::new();
        for pair in (0..classes).flat_map(|second| (0..second).map(move |first| [first, second])) {
            let rows: Vec<usize> = (0..labels.len()).filter(|&row| pair.contains(&labels[row].into())).collect();
            let signs: Vec<f32> =
                rows.iter().map(|&row| if pair[0] == usize::from(labels[row]) { 1.0 } else { -1.0 }).collect();
            let samples = scaled.select(Axis(0), &rows);
            let (weights, bias) = self.solve(samples.view(), &signs);
            let (support, weights): (Vec<usize>, _) =
                weights.into_iter().enumerate().filter(|pair| pair.1 != 0.0).unzip();
            pairs.push(Pair { classes: pair, vectors: samples.select(Axis(0), &support), weights, bias });
        }
        Ok(Svm { sigma: self.sigma, scaling, classes, pairs })
    }

    /// Sequential minimal optimisation, choosing each pair by second-order gain. Gives signed weights and the bias.
    fn solve(&self, samples: ArrayView2<f32>, signs: &[f32]) -> (Vec<f32>, f32) {
        let count = signs.len();
        let mut rows = KernelRows::new(samples, self.sigma);
        // Each weight lies between zero and its sign times the cost.
        let bounds: Vec<_> =
            signs.iter().map(|sign| ((sign * self.cost).min(0.0), (sign * self.cost).max(0.0))).collect();
        let (mut weights, mut errors) = (vec![0.0; count], signs.to_vec());
        let mut bias = signs.first().copied().unwrap_or(0.0);
        for _ in 0..MOST_STEPS_PER_SAMPLE * count {
            let Some(up) = best(count, |i| if weights[i] < bounds[i].1 { errors[i] } else { f32::MIN }) else { break };
            let can_fall = |i: usize| weights[i] > bounds[i].0;
            let Some(lowest) = best(count, |i| if can_fall(i) { -errors[i] } else { f32::MIN }) else { break };
            bias = 0.5 * (errors[up] + errors[lowest]);
            if errors[up] - errors[lowest] < TOLERANCE {
                break;
            }
            rows.fill(up);
            let curvature = |similarity: f32| (2.0 - 2.0 * similarity).max(1e-6);
            let gain = |i: usize| (errors[up] - errors[i]).max(0.0).powi(2) / curvature(rows.cache[up][i]);
            let down = best(count, |i| if can_fall(i) { gain(i) } else { f32::MIN }).unwrap_or(lowest);
            rows.fill(down);

            let (room_up, room_down) = (bounds[up].1 - weights[up], weights[down] - bounds[down].0);
            let step = ((errors[up] - errors[down]) / curvature(rows.cache[up][down])).min(room_up).min(room_down);
            weights[up] = if step == room_up { bounds[up].1 } else { weights[up] + step };
            weights[down] = if step == room_down { bounds[down].0 } else { weights[down] - step };
            for ((error, raised), lowered) in errors.iter_mut().zip(&rows.cache[up]).zip(&rows.cache[down]) {
                *error -= step * (raised - lowered);
            }
        }
        (weights, bias)
    }
}

/// The first index with the highest score, unless every score is `f32::MIN`.
fn best(count: usize, score: impl Fn(usize) -> f32) -> Option<usize> {
    let (mut top, mut found) = (f32::MIN, None);
    for index in 0..count {
        let score = score(index);
        if score > top {
            (top, found) = (score, Some(index));
        }
    }
    found
}

fn half_square(row: ArrayView1<f32>) -> f32 {
    0.5 * row.iter().map(|value| value * value).sum::<f32>()
}

/// The kernel, from a dot product and the two vectors' half squares.
fn similarity(product: f32, half_squares: f32, sigma: f32) -> f32 {
    exp((product - half_squares).min(0.0).max(-30.0 * sigma * sigma) / (sigma * sigma))
}

/// Rows of the kernel matrix, each made when it is first needed. Few are: mostly those of the support vectors.
struct KernelRows<'a> {
    samples: ArrayView2<'a, f32>,
    /// A row for each input.
    transposed: Vec<f32>,
    half_squares: Vec<f32>,
    sigma: f32,
    cache: Vec<Vec<f32>>,
}

impl<'a> KernelRows<'a> {
    fn new(samples: ArrayView2<'a, f32>, sigma: f32) -> Self {
        let (transposed, half_squares) = (samples.t().iter().copied().collect(), samples.outer_iter().map(half_square));
        Self {
            transposed,
            half_squares: half_squares.collect(),
            samples,
            sigma,
            cache: vec![Vec::new(); samples.nrows()],
        }
    }

    fn fill(&mut self, index: usize) {
        let row = &mut self.cache[index];
        if row.is_empty() {
            row.resize(self.half_squares.len(), 0.0);
            add_weighted(&self.samples.row(index).to_vec(), &self.transposed, row);
            for (value, other) in row.iter_mut().zip(&self.half_squares) {
                *value = similarity(*value, self.half_squares[index] + other, self.sigma);
            }
        }
    }
}

impl Svm {
    pub fn classify(&self, inputs: ArrayView2<f32>) -> Vec<u8> {
        let (scaled, mut kernel) = (self.scaling.apply(inputs), Kernel::default());
        let own: Vec<f32> = scaled.outer_iter().map(half_square).collect();
        let mut votes = Array2::zeros((inputs.nrows(), self.classes));
        for pair in &self.pairs {
            let theirs: Vec<f32> = pair.vectors.outer_iter().map(half_square).collect();
            for (chunk, rows) in scaled.axis_chunks_iter(Axis(0), PREDICTION_ROWS).enumerate() {
                let first = chunk * PREDICTION_ROWS;
                let mut decisions = vec![pair.bias; rows.nrows()];
                let products = kernel.product(pair.vectors.view(), rows.t());
                for ((products, weight), other) in products.outer_iter().zip(&pair.weights).zip(&theirs) {
                    let products = products.to_slice().expect("a product is row-major");
                    for ((decision, product), own) in decisions.iter_mut().zip(products).zip(&own[first..]) {
                        *decision += weight * similarity(*product, own + other, self.sigma);
                    }
                }
                for (row, decision) in (first..).zip(decisions) {
                    votes[[row, pair.classes[usize::from(decision < 0.0)]]] += 1.0;
                }
            }
        }
        winners(votes.view())
    }
}
