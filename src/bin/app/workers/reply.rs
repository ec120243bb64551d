//! What a worker says to the page. Both programs compile this file.

use lapwing::job::JobError;
use lapwing::progress::Progress;
use serde::{Deserialize, Serialize};

/// It travels encoded, in an array. The output of a job that is done comes next, and then its attachments.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// A job that is posted before this is lost.
    Ready,
    Progress(Progress),
    Done {
        memory_bytes: usize,
    },
    Failed(JobError),
    Crashed(String),
}
