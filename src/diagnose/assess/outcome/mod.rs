//! How a flight ended.

mod signs;
mod story;
mod upset;

use super::words::number;
use super::{Outcome, OutcomeKind};
use crate::flight::statistics::median;
use crate::flight::units::clock;
use crate::flight::{Airframe, Context, Flight, Span};
use crate::onboard::monitor::motion::GRAVITY;
pub use signs::Shock;
use signs::{AFTER_END_S, Signs};
pub use upset::Upset;

/// Judging stops this long before a crash is first seen, since its cause acts earlier.
const MARGIN_S: f64 = 0.5;

/// In metres. A barometer cannot tell less than this from the ground.
const LOW: f32 = 3.0;
/// In m/s: a descent that a landing may end with, and one that is worth telling of.
const GENTLE_DESCENT: f32 = 1.0;
const NOTABLE_DESCENT: f32 = 2.0;

/// The course of a flight from take-off to its end.
pub struct Course {
    pub airborne: Vec<Span>,
    pub judged: Vec<Span>,
    pub outcome: Outcome,
    /// The ones that the vehicle flew on from.
    pub upsets: Vec<Upset>,
    /// Shocks at landing that were no crash.
    pub bumps: Vec<Shock>,
    pub is_rover: bool,
}

impl Course {
    pub fn of(flight: &Flight) -> Self {
        let airborne = flight.airborne();
        let log_end_s = flight.span().map_or(0.0, |span| span.end_s);
        let is_rover = flight.airframe_at(log_end_s) == Some(Airframe::Rover);
        let outcome = peaceful(flight, airborne.last().copied(), log_end_s, is_rover);
        let mut course =
            Self { airborne, judged: Vec::new(), outcome, upsets: Vec::new(), bumps: Vec::new(), is_rover };
        for (index, &flown) in course.airborne.iter().enumerate() {
            let next_s = course.airborne.get(index + 1).map_or(log_end_s, |next| next.start_s);
            let upsets = upset::upsets(flight, Span::new(flown.start_s, next_s.min(flown.end_s + AFTER_END_S)));
            let signs = (Signs::at_sudden_stops(flight, flown, &upsets).find(|signs| signs.show_a_crash(false)))
                .unwrap_or_else(|| Signs::at_end(flight, flown, &upsets, next_s));
            let crash =
                signs.show_a_crash(signs.flown.end_s >= log_end_s).then(|| story::of_crash(flight, &signs, log_end_s));
            let sound_until_s = crash.as_ref().map_or(flown.end_s, |(_, first_sign_s)| first_sign_s - MARGIN_S);
            course.judged.extend(flown.overlap(Span::new(flown.start_s, sound_until_s)));
            course.upsets.extend(upsets.into_iter().filter(|upset| upset.span.end_s < sound_until_s));
            if let Some((outcome, _)) = crash {
                course.outcome = outcome;
                break;
            }
            course.bumps.extend(signs.shock);
        }
        course
    }

    /// What stopped the judging.
    pub fn ending(&self) -> &'static str {
        match self.outcome.kind {
            OutcomeKind::Landed if self.is_rover => "it stopped",
            OutcomeKind::Landed => "landing",
            OutcomeKind::Impact | OutcomeKind::LossOfControl => "the crash",
            OutcomeKind::EndsAirborne | OutcomeKind::Unknown => "the end of the log",
        }
    }
}

/// The outcome if there was no crash.
fn peaceful(flight: &Flight, last: Option<Span>, log_end_s: f64, is_rover: bool) -> Outcome {
    let outcome = |kind, time_s, text: &str| Outcome { kind, time_s, text: text.into() };
    let (unknown, at) = (|text| outcome(OutcomeKind::Unknown, log_end_s, text), clock(log_end_s));
    match last {
        None if flight.span().is_none() => {
            unknown("This log holds no sensor data that Lapwing can use; log attitude, IMU and GNSS next time.")
        }
        None if is_rover => unknown("The vehicle does not drive in this log."),
        None => unknown("There is no flight in this log: the vehicle never leaves the ground for more than a moment."),
        Some(last) if last.end_s < log_end_s => {
            let text = format!("{} at {}.", if is_rover { "Stopped" } else { "Landed" }, clock(last.end_s));
            outcome(OutcomeKind::Landed, last.end_s, &text)
        }
        Some(_) if is_rover => {
            outcome(OutcomeKind::EndsAirborne, log_end_s, &format!("The log ends at {at}, still driving."))
        }
        Some(last) if ends_on_touchdown(flight, last) || is_setting_down(flight, last) => {
            outcome(OutcomeKind::Landed, log_end_s, &format!("Landed at {at}."))
        }
        Some(last) if is_unflagged_and_low(flight, last) => {
            unknown("The log ends near the ground, too soon to tell whether the vehicle had landed.")
        }
        Some(_) => {
            let rates = flight.descent_rates(Span::new(log_end_s - 1.5, log_end_s));
            let descent = rates.into_iter().flatten().reduce(f32::min).filter(|&rate| rate > NOTABLE_DESCENT);
            let descent = descent.map(|rate| format!(", descending at {} m/s", number(rate))).unwrap_or_default();
            let text = format!("The log ends in the air at {at}{descent}, so it does not show how the flight ended.");
            outcome(OutcomeKind::EndsAirborne, log_end_s, &text)
        }
    }
}

/// DJI and Betaflight stop logging as the motors stop, so the landing is the last thing in the log.
fn ends_on_touchdown(flight: &Flight, last: Span) -> bool {
    let end = Span::new(last.end_s - 1.0, f64::INFINITY);
    let drops = |name| {
        flight
            .context(name)
            .is_some_and(|state| state.held_at(end.start_s) == Some(1.0) && state.held_at(end.end_s) == Some(0.0))
    };
    let is_landing =
        flight.throttle_at(last.end_s).is_none() && flight.spans_in_mode("land").any(|span| span.end_s > end.start_s);
    let is_down = flight.context(Context::Airborne).is_none()
        && story::height_at(flight, last.start_s, last.end_s).is_some_and(|height| height < LOW / 2.0);
    let is_gentle =
        flight.descent_rates(end).into_iter().flatten().reduce(f32::min).is_none_or(|rate| rate < GENTLE_DESCENT);
    is_gentle && (drops(Context::Airborne) || drops(Context::Armed) || is_landing || is_down)
}

/// Whether a log that stops before the autopilot declares a landing stops on the ground: idle motors, and no fall.
fn is_setting_down(flight: &Flight, last: Span) -> bool {
    const IDLE_SHARE: f32 = 0.6;
    /// In g, how far from its weight the force on a standing vehicle may read.
    const STANDING_ERROR: f32 = 0.15;
    let end = Span::new(last.end_s - 1.0, last.end_s);
    let usual =
        median((1..10).filter_map(|tenth| flight.throttle_at(last.start_s + last.seconds() * f64::from(tenth) / 10.0)));
    let idles = |time_s| flight.throttle_at(time_s).zip(usual).is_some_and(|(now, usual)| now < IDLE_SHARE * usual);
    let [baro, gnss] = flight.descent_rates(end).map(|rate| rate.map(|rate| rate.abs() < GENTLE_DESCENT));
    let borne = flight.specific_force(end).map(|force| (force.length() / GRAVITY - 1.0).abs() < STANDING_ERROR);
    let stands = [baro, gnss, borne].into_iter().flatten();
    flight.airframe_at(last.end_s) != Some(Airframe::Plane)
        && idles(end.start_s)
        && idles(end.end_s)
        && 2 * stands.clone().filter(|&stands| stands).count() >= stands.count().max(1)
}

fn is_unflagged_and_low(flight: &Flight, last: Span) -> bool {
    flight.context(Context::Airborne).is_none()
        && story::height_at(flight, last.start_s, last.end_s).is_some_and(|height| height < LOW)
}
