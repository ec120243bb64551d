//! The predictor at each end of the operator link.
