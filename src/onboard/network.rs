//! The forward pass of a dense network.
