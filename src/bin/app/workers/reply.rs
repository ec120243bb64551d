//! What a worker says to the page. Both programs compile this file.

use lapwing::job::JobError;
use lapwing::progress::Progress;
use serde::{Deserialize, Serialize};

/// It travels encoded, in an array whose second element is the job's output, if any.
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
