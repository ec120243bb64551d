//! Why a model could not be trained or used.

use ndarray::ArrayView2;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LearnError {
    #[error("the setting {name} must be {allowed}")]
    Setting { name: &'static str, allowed: &'static str },
    #[error("there is nothing to learn from; give at least one row, with an input and a target")]
    NoData,
    #[error("there are {inputs} rows of inputs but {targets} of targets; give one target row for each")]
    RowMismatch { inputs: usize, targets: usize },
    #[error("training diverged; lower the learning rate")]
    Diverged,
    #[error("the model is damaged ({0}); train it again")]
    Damaged(&'static str),
}

impl LearnError {
    /// What is wrong with a model, for a message that gives its own remedy.
    pub fn fault(self) -> String {
        if let Self::Damaged(fault) = self { fault.into() } else { self.to_string() }
    }
}

/// Checks one setting: `allowed` finishes the sentence "it must be …".
pub fn require(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), LearnError> {
    if holds { Ok(()) } else { Err(LearnError::Setting { name, allowed }) }
}

/// Checks one thing about a model that was read from a file.
pub fn require_intact(holds: bool, fault: &'static str) -> Result<(), LearnError> {
    if holds { Ok(()) } else { Err(LearnError::Damaged(fault)) }
}

pub(super) fn check_data(inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<(), LearnError> {
    if inputs.nrows() != targets.nrows() {
        return Err(LearnError::RowMismatch { inputs: inputs.nrows(), targets: targets.nrows() });
    }
    if inputs.is_empty() || targets.is_empty() { Err(LearnError::NoData) } else { Ok(()) }
}
