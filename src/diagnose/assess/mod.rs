//! The whole answer for one flight: outcome, verdict and advice, in words.
