//! Drawings of the Fleet page. Not built yet.
