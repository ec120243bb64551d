//! The broad learning system with its whitening, and the two classifiers that it is measured against.

mod autoencoder;
mod learner;
mod model;
mod regression;
mod svm;
mod whitening;

use ndarray::{Array2, ArrayView2};

use super::LearnError;
use crate::onboard::fleet::largest;
pub use autoencoder::{SparseAutoencoder, SparseAutoencoderParams};
pub use learner::{BroadLearner, BroadParams};
pub use model::Broad;
pub use regression::BroadRegressionParams;
pub use svm::{Svm, SvmParams};
pub use whitening::zca;

/// A row for each label, with a 1 in its column.
pub fn one_hot(labels: &[u8], classes: usize) -> Array2<f32> {
    Array2::from_shape_fn((labels.len(), classes), |(row, class)| f32::from(usize::from(labels[row]) == class))
}

/// The column of each row's largest value.
pub fn winners(outputs: ArrayView2<f32>) -> Vec<u8> {
    outputs.as_standard_layout().rows().into_iter().filter_map(|row| Some(largest(row.to_slice()?) as u8)).collect()
}

/// One more than the largest label.
fn count_classes(inputs: ArrayView2<f32>, labels: &[u8]) -> Result<usize, LearnError> {
    if inputs.nrows() != labels.len() {
        return Err(LearnError::RowMismatch { inputs: inputs.nrows(), targets: labels.len() });
    }
    labels.iter().max().filter(|_| !inputs.is_empty()).map(|&label| usize::from(label) + 1).ok_or(LearnError::NoData)
}
