//! How a flight ended.

mod signs;
mod upset;

use super::words::{self, number};
use super::{Outcome, OutcomeKind};
use crate::flight::statistics::median;
use crate::flight::units::clock;
use crate::flight::{Airframe, Channel, Context, Flight, Span};
pub use signs::Shock;
use signs::{AFTER_END_S, Signs};
pub use upset::Upset;

/// An upset this long before the ground is a loss of control in its own right, and not part of the impact.
const SEPARATE_UPSET_S: f64 = 2.0;
/// Judging stops this long before a crash is first seen, since its cause acts earlier.
const MARGIN_S: f64 = 0.5;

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
            let mut upsets = upset::upsets(flight, Span::new(flown.start_s, next_s.min(flown.end_s + AFTER_END_S)));
            let signs = Signs::at_end(flight, flown, &upsets, next_s);
            let crashed = signs.show_a_crash(flown.end_s >= log_end_s);
            upsets.pop_if(|_| crashed && signs.upset.is_some());
            course.upsets.extend(upsets);
            if crashed {
                let first_s;
                (course.outcome, first_s) = crash(flight, &signs, flown, log_end_s);
                course.judged.extend(flown.overlap(Span::new(flown.start_s, first_s - MARGIN_S)));
                break;
            }
            course.judged.push(flown);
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
            unknown("This log holds no sensor data; log attitude, IMU and GNSS next time.")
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
        Some(last) if is_setting_down(flight, last) => {
            outcome(OutcomeKind::Landed, log_end_s, &format!("Landed at {at}."))
        }
        Some(_) => {
            let rates = flight.descent_rates(Span::new(log_end_s - 1.5, log_end_s));
            let descent = rates.into_iter().flatten().reduce(f32::min).filter(|&rate| rate > 2.0);
            let descent = descent.map(|rate| format!(", descending at {} m/s", number(rate))).unwrap_or_default();
            let text = format!("The log ends in the air at {at}{descent}, so it does not show how the flight ended.");
            outcome(OutcomeKind::EndsAirborne, log_end_s, &text)
        }
    }
}

/// Whether a log that stops before the autopilot declares a landing stops on the ground: idle motors, and no fall.
fn is_setting_down(flight: &Flight, last: Span) -> bool {
    const IDLE_SHARE: f32 = 0.6;
    let end = Span::new(last.end_s - 1.0, last.end_s);
    let usual =
        median((1..10).filter_map(|tenth| flight.throttle_at(last.start_s + last.seconds() * f64::from(tenth) / 10.0)));
    let idles = |time_s| flight.throttle_at(time_s).zip(usual).is_some_and(|(now, usual)| now < IDLE_SHARE * usual);
    let [baro, gnss] = flight.descent_rates(end).map(|rate| rate.map(|rate| rate.abs() < 1.0));
    let borne = flight.specific_force(end).map(|force| (force.length() / signs::GRAVITY - 1.0).abs() < 0.15);
    let stands = [baro, gnss, borne].into_iter().flatten();
    flight.airframe_at(last.end_s) != Some(Airframe::Plane)
        && idles(end.start_s)
        && idles(end.end_s)
        && 2 * stands.clone().filter(|&stands| stands).count() >= stands.count().max(1)
}

/// The outcome, and the time of the crash's first sign.
fn crash(flight: &Flight, signs: &Signs, flown: Span, log_end_s: f64) -> (Outcome, f64) {
    let fall = signs.falls.iter().flatten().copied().min_by(|a, b| a.1.total_cmp(&b.1));
    let contact_s = signs.shock.map(|shock| shock.time_s);
    let upset_s = signs.upset.map(|upset| upset.span.start_s);
    let lost_s = upset_s.filter(|&upset_s| contact_s.is_none_or(|contact_s| contact_s - upset_s > SEPARATE_UPSET_S));
    let impact_s = contact_s.or(fall.map(|(time_s, _)| time_s)).or(signs.reported_s).unwrap_or(flown.end_s);
    let (kind, time_s) = lost_s.map_or((OutcomeKind::Impact, impact_s), |lost_s| (OutcomeKind::LossOfControl, lost_s));
    let false_landing_s = false_landing(flight, Span::new(flown.start_s, time_s));

    let mut story = Vec::new();
    let turned = signs.upset.map(|upset| match upset.tilt.map(f32::to_degrees) {
        Some(..90.0) if upset.against_demand => "tilted far from its demanded attitude",
        Some(..90.0) => "tilted onto its side",
        _ => "turned over",
    });
    let turned_first = upset_s.is_some_and(|upset_s| contact_s.is_none_or(|contact_s| upset_s < contact_s - 0.2));
    story.extend(turned.filter(|_| turned_first).map(String::from));
    story.extend(fall.map(|(_, rate)| format!("fell at {} m/s", number(rate))));
    story.extend(signs.shock.map(|shock| format!("hit at {} g", number(shock.peak_g))));
    story.extend(match signs.overturned.map(f32::to_degrees) {
        Some(..120.0) => Some("ended on its side".into()),
        Some(_) => Some("ended upside down".into()),
        None => turned.filter(|_| !turned_first).map(String::from),
    });
    let height = lost_s.and_then(|lost_s| height_at(flight, flown, lost_s));
    let mut text = format!("{} at {}{}: ", kind.label(), clock(time_s), height.unwrap_or_default());
    if let Some(landing_s) = false_landing_s {
        text += &format!("the autopilot declared a landing in mid-air at {}, and ", clock(landing_s));
    }
    text += &format!("the vehicle {}.", words::list(story));
    if flown.end_s >= log_end_s && signs.shock.is_none() && signs.overturned.is_none() {
        text += &format!(" The log ends {} later.", words::duration(log_end_s - time_s));
    }
    text += " Inspect it before it flies again.";
    let first_s =
        [upset_s, false_landing_s, fall.map(|(time_s, _)| time_s - 1.0)].into_iter().flatten().fold(time_s, f64::min);
    (Outcome { kind, time_s, text }, first_s)
}

/// When the autopilot's flag dropped, if it stayed down until the end of `flown`.
fn false_landing(flight: &Flight, flown: Span) -> Option<f64> {
    const SHORTEST_FALL_S: f64 = 0.7;
    let flag = flight.context(Context::Airborne)?.within(Span::new(f64::NEG_INFINITY, flown.end_s));
    let (landed_s, _) = flag.samples().rev().take_while(|&(_, flying)| flying < 0.5).last()?;
    (landed_s > flown.start_s + SHORTEST_FALL_S && landed_s < flown.end_s - SHORTEST_FALL_S).then_some(landed_s)
}

/// Such as ", 107 m up"; nothing near the ground.
fn height_at(flight: &Flight, flown: Span, time_s: f64) -> Option<String> {
    let height = |time_s: f64| flight.median_of(Channel::BaroHeight, Span::new(time_s - 1.0, time_s + 0.2));
    let above = height(time_s)? - height(flown.start_s)?;
    (above > 3.0).then(|| format!(", {above:.0} m up"))
}
