//! How long work tells its caller where it is.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being done, in the user's words: "Reading the log".
    pub stage: String,
    /// The share of this stage that is finished, from 0 to 1.
    pub done: f32,
    /// The latest training loss, for a loss curve.
    pub loss: Option<f32>,
}

pub type OnProgress<'a> = &'a mut dyn FnMut(Progress);

impl Progress {
    pub fn new(stage: impl Into<String>, done: f32) -> Self {
        Self { stage: stage.into(), done, loss: None }
    }
}
