//! Simulated vehicles, and faults to write into their sensors or into a log.

pub mod fault;
pub mod random;
