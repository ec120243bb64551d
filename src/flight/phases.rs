//! When the vehicle was in the air.

use super::{Context, Flight, Span};

impl Flight {
    /// From each take-off to its landing, in time order.
    pub fn airborne(&self) -> Vec<Span> {
        let (Some(whole), Some(flag)) = (self.span(), self.context(Context::Airborne)) else { return Vec::new() };
        let mut spans = Vec::new();
        let mut start = None;
        for (time_s, value) in flag.samples().chain([(whole.end_s, 0.0)]) {
            if value > 0.5 {
                start.get_or_insert(time_s);
            } else if let Some(start_s) = start.take() {
                spans.extend(Span::new(start_s, time_s).overlap(whole));
            }
        }
        spans
    }
}
