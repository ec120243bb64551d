//! What needs attention besides sensor faults. Limits are the autopilot makers' own, or follow from physics.

mod airframe;
mod autopilot;
mod compass;
mod sensors;

use super::outcome::Course;
use super::{Advice, Topic};
use crate::diagnose::sensors::SensorCheck;
use crate::flight::{Context, Flight, Sensor, Span};

/// Severe advice first.
pub fn advise(flight: &Flight, course: &Course, check: &SensorCheck) -> Vec<Advice> {
    let case = Case { flight, course, check };
    let interference = compass::interference(&case);
    let mut advice: Vec<Advice> = (airframe::upset(&case).into_iter())
        .chain(sensors::silent(&case))
        .chain(airframe::vibration(&case))
        .chain(airframe::clipping(&case))
        .chain(airframe::hard_landing(&case))
        .chain(interference.clone())
        .chain(sensors::reception(&case))
        .chain(sensors::spares(&case))
        .chain(sensors::mismatches(&case))
        .chain(sensors::learned(&case, interference.is_some()))
        .chain(autopilot::failsafes(&case))
        .chain(autopilot::errors(&case))
        .chain(autopilot::checks_off(&case))
        .filter(|advice| advice.value.is_finite())
        .collect();
    tiny_sort::stable::sort_by_key(&mut advice, |advice| !advice.severe);
    advice
}

/// Everything that advice is drawn from.
struct Case<'a> {
    flight: &'a Flight,
    course: &'a Course,
    check: &'a SensorCheck,
}

impl Case<'_> {
    /// A context channel's samples in flight and before any crash, which would upset every measure.
    fn in_flight(&self, name: Context) -> impl Iterator<Item = f32> + Clone {
        let signal = self.flight.context(name);
        let samples =
            self.course.judged.iter().flat_map(move |&span| signal.map(|signal| signal.within(span).samples()));
        samples.flatten().map(|(_, value)| value)
    }

    fn is_faulty(&self, sensor: Sensor) -> bool {
        self.check.findings.iter().any(|finding| finding.sensor == sensor)
    }
}

impl Advice {
    fn new(topic: Topic, value: f32, limit: f32, unit: &str, text: String) -> Self {
        Self { topic, severe: false, value, limit, unit: unit.into(), text }
    }

    fn severe_if(self, severe: bool) -> Self {
        Self { severe, ..self }
    }
}

/// Consecutive windows that fill a span. A very long span gets longer ones, so that their number is bounded.
fn windows(span: Span, seconds: f64) -> impl Iterator<Item = Span> {
    const MOST: u32 = 50_000;
    let count = ((span.seconds() / seconds) as u32).min(MOST);
    let edge = move |index: u32| span.start_s + span.seconds() * f64::from(index) / f64::from(count);
    (0..count).map(move |index| Span::new(edge(index), edge(index + 1)))
}
