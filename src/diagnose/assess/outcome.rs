//! How a flight ended.

use super::{Outcome, OutcomeKind};
use crate::flight::units::clock;
use crate::flight::{Flight, Span};

/// The course of a flight from take-off to its end.
pub struct Course {
    pub airborne: Vec<Span>,
    pub judged: Vec<Span>,
    pub outcome: Outcome,
}

impl Course {
    pub fn of(flight: &Flight) -> Self {
        let airborne = flight.airborne();
        let end_s = flight.span().map_or(0.0, |span| span.end_s);
        let (kind, time_s, text) = match airborne.last() {
            None => (OutcomeKind::Unknown, end_s, "The vehicle does not leave the ground in this log.".into()),
            Some(last) if last.end_s >= end_s => (OutcomeKind::EndsAirborne, end_s, "The log ends in the air.".into()),
            Some(last) => (OutcomeKind::Landed, last.end_s, format!("Landed at {}.", clock(last.end_s))),
        };
        Self { judged: airborne.clone(), airborne, outcome: Outcome { kind, time_s, text } }
    }

    /// What stopped the judging of a fault that lasted until `_end_s`.
    pub fn ending(&self, _end_s: f64) -> &'static str {
        if self.outcome.kind == OutcomeKind::Landed { "landing" } else { "the end of the log" }
    }
}
