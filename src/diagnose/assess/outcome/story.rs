//! A crash in words.

use super::LOW;
use super::signs::Signs;
use crate::diagnose::assess::words::{self, number};
use crate::diagnose::assess::{Outcome, OutcomeKind};
use crate::flight::units::clock;
use crate::flight::{Channel, Context, Flight, Span};

/// An upset this long before the ground is a loss of control in its own right, and not part of the impact.
const SEPARATE_UPSET_S: f64 = 2.0;
/// A barometer near the ground can show a fall of up to this speed that never happened.
const CERTAIN_FALL: f32 = 7.0;

/// The outcome, and the time of the crash's first sign.
pub fn of_crash(flight: &Flight, signs: &Signs, log_end_s: f64) -> (Outcome, f64) {
    let fall = signs.falls.iter().flatten().copied().min_by(|a, b| a.1.total_cmp(&b.1));
    let contact_s = signs.shock.map(|shock| shock.time_s);
    let upset_s = signs.upset.map(|upset| upset.span.start_s);
    let lost_s = upset_s.filter(|&upset_s| contact_s.is_none_or(|contact_s| contact_s - upset_s > SEPARATE_UPSET_S));
    let impact_s = contact_s.or(fall.map(|(time_s, _)| time_s)).or(signs.reported_s).unwrap_or(signs.flown.end_s);
    let (kind, time_s) = lost_s.map_or((OutcomeKind::Impact, impact_s), |lost_s| (OutcomeKind::LossOfControl, lost_s));
    let false_landing_s = false_landing(flight, signs.flown.start_s, impact_s).filter(|_| fall.is_some());

    let height = lost_s.and_then(|lost_s| height_at(flight, signs.flown.start_s, lost_s));
    let height = height.filter(|&height| height > LOW).map(|height| format!(", {height:.0} m up"));
    let cause = false_landing_s.map(|at| format!("the autopilot declared a landing in mid-air at {}, and ", clock(at)));
    let cut_short = signs.flown.end_s >= log_end_s && contact_s.is_none() && signs.overturned.is_none();
    let last = cut_short.then(|| format!(" The log ends {} later.", words::duration(log_end_s - time_s)));
    let text = format!(
        "{} at {}{}: {}the vehicle {}.{} Inspect it before it flies again.",
        kind.label(),
        clock(time_s),
        height.unwrap_or_default(),
        cause.unwrap_or_default(),
        words::list(happenings(signs, fall.map(|(_, rate)| rate))),
        last.unwrap_or_default(),
    );
    let signs_s = [upset_s, false_landing_s, fall.map(|(time_s, _)| time_s - 1.0)];
    (Outcome { kind, time_s, text }, signs_s.into_iter().flatten().fold(time_s, f64::min))
}

/// What the vehicle did, in order.
fn happenings(signs: &Signs, fall: Option<f32>) -> Vec<String> {
    let turned = signs.upset.map(|upset| match upset.tilt.map(f32::to_degrees) {
        Some(..90.0) if upset.against_demand => "tilted far from its demanded attitude",
        Some(..90.0) => "tilted onto its side",
        _ => "turned over",
    });
    let hit_first = signs.upset.zip(signs.shock).is_some_and(|(upset, shock)| shock.time_s < upset.span.start_s + 0.2);
    let is_certain =
        |&rate: &f32| rate > CERTAIN_FALL || signs.falls.iter().all(Option::is_some) || signs.upset.is_none();
    let ended =
        signs.overturned.map(|tilt| if tilt.to_degrees() < 120.0 { "ended on its side" } else { "ended upside down" });
    let happenings = [
        turned.filter(|_| !hit_first).map(String::from),
        fall.filter(is_certain).map(|rate| format!("fell at {} m/s", number(rate))),
        signs.shock.map(|shock| format!("hit at {} g", number(shock.peak_g))),
        ended.or(turned.filter(|_| hit_first)).map(String::from),
    ];
    let told: Vec<String> = happenings.into_iter().flatten().collect();
    if told.is_empty() { vec!["struck something".into()] } else { told }
}

/// When the autopilot's flag dropped, if that was shortly before an impact and too soon to be caused by it.
fn false_landing(flight: &Flight, take_off_s: f64, impact_s: f64) -> Option<f64> {
    let before = Span::new(take_off_s.max(impact_s - 10.0), impact_s - 0.7);
    let flag = flight.context(Context::Airborne)?.within(Span::new(f64::NEG_INFINITY, before.end_s)).samples();
    let drops = flag.clone().zip(flag.skip(1)).filter(|(earlier, later)| earlier.1 > 0.5 && later.1 < 0.5);
    drops.map(|(_, (time_s, _))| time_s).find(|&time_s| before.contains(time_s))
}

/// Above the take-off, by the barometer.
pub fn height_at(flight: &Flight, take_off_s: f64, time_s: f64) -> Option<f32> {
    let height = |time_s: f64| flight.median_of(Channel::BaroHeight, Span::new(time_s - 1.0, time_s + 0.2));
    Some(height(time_s)? - height(take_off_s)?)
}
