//! Carrying the operator link through lost and distorted packets.
