//! A fleet vehicle's trigger and diagnoser.
