//! What runs on a vehicle, a sample at a time, in fixed memory.
//!
//! Nothing here uses more than `core` or reaches outside this folder, so it can be exported as is.

pub mod fleet;
pub mod geometry;
pub mod link;
pub mod math;
pub mod monitor;
pub mod network;
pub mod sensor;
