//! Learning algorithms. They know nothing about flights.

pub mod broad;
