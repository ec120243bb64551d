//! Why a flight or a setting cannot be used.

use super::Track;
use crate::learn::LearnError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error("it has no position; the link needs a log with GNSS latitude, longitude and a height")]
    NoPosition,
    #[error("it has no roll, pitch or yaw; the link needs all three beside the position")]
    NoAttitude,
    #[error(
        "it has {seconds:.0} s of unbroken flight with a position; the link needs {needed} s at this period",
        needed = Track::LEAST_PACKETS * *period_s as usize
    )]
    TooShort { seconds: f64, period_s: u32 },
    #[error(transparent)]
    Learn(#[from] LearnError),
}
