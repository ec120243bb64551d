//! What the autopilot reported, and which of its safety checks were switched off.

use super::Case;
use crate::diagnose::assess::words::{self, count};
use crate::diagnose::assess::{Advice, OutcomeKind, Topic};
use crate::flight::units::clock;
use crate::flight::{Event, EventLevel, Span};

const EVENTS_QUOTED: usize = 3;
/// Messages this close together tell of one thing.
const SAME_CAUSE_S: f64 = 1.0;
/// The vehicle is on the ground for this long before its autopilot says so.
const TOUCHDOWN_S: f64 = 1.5;

/// A parameter, the value that switches a check off, and the check. PX4's circuit breakers each have a key.
const SWITCHES: [(&str, f32, &str); 12] = [
    ("ARMING_CHECK", 0.0, "all pre-arm checks"),
    ("ARMING_SKIPCHK", -1.0, "all pre-arm checks"),
    ("FS_THR_ENABLE", 0.0, "the radio failsafe"),
    ("THR_FAILSAFE", 0.0, "the radio failsafe"),
    ("FS_EKF_THRESH", 0.0, "the state filter's failsafe"),
    ("FS_CRASH_CHECK", 0.0, "the crash check"),
    ("FS_VIBE_ENABLE", 0.0, "the vibration failsafe"),
    ("NAV_RCL_ACT", 0.0, "the radio failsafe"),
    ("COM_ARM_MAG_ANG", -1.0, "the check that the compasses agree"),
    ("CBRK_SUPPLY_CHK", 894_281.0, "the power supply check"),
    ("CBRK_VELPOSERR", 201_607.0, "the position error check"),
    ("CBRK_GPSFAIL", 240_024.0, "the GNSS failure check"),
];

pub fn checks_off(case: &Case) -> Option<Advice> {
    let is_off = |&&(name, off, _): &&(&str, f32, &str)| case.flight.parameters.get(name) == Some(&off);
    // A rover leaves its crash check off as it comes.
    let switches = SWITCHES.iter().filter(|(name, ..)| !(case.course.is_rover && *name == "FS_CRASH_CHECK"));
    let off: Vec<String> =
        switches.filter(is_off).map(|(name, off, check)| format!("{check} ({name} = {off})")).collect();
    let text =
        format!("Switched off in the autopilot: {}. Switch on whatever is not off on purpose.", words::list(&off));
    (!off.is_empty()).then(|| Advice::new(Topic::SafetyChecks, off.len() as f32, 0.0, "checks off", text))
}

pub fn failsafes(case: &Case) -> Option<Advice> {
    let (number, quoted) = in_flight(case, EventLevel::Failsafe)?;
    let text = format!(
        "The autopilot reported {} in flight: {quoted}. Find the cause before the next flight.",
        count(number, "failsafe")
    );
    Some(Advice::new(Topic::Failsafe, number as f32, 0.0, "failsafes", text))
}

pub fn errors(case: &Case) -> Option<Advice> {
    let (number, quoted) = in_flight(case, EventLevel::Error)?;
    let text = format!("The autopilot reported {} in flight: {quoted}.", count(number, "error"));
    Some(Advice::new(Topic::AutopilotError, number as f32, 0.0, "errors", text))
}

/// How many times an event of a level came in flight and before any crash, and the first few in words.
fn in_flight(case: &Case, level: EventLevel) -> Option<(usize, String)> {
    let course = case.course;
    let counts = |event: &&Event| {
        let before_crash = !course.outcome.kind.is_bad() || event.time_s <= course.outcome.time_s;
        let flying = |span: &Span| {
            span.contains(event.time_s)
                && (span.end_s - event.time_s > TOUCHDOWN_S || course.outcome.kind != OutcomeKind::Landed)
        };
        event.level == level && before_crash && course.airborne.iter().any(flying)
    };
    let mut events: Vec<&Event> = case.flight.events.iter().filter(counts).collect();
    events.dedup_by(|later, first| later.time_s - first.time_s < SAME_CAUSE_S);
    let mut quoted: Vec<&Event> = Vec::new();
    for &event in &events {
        if quoted.len() < EVENTS_QUOTED && quoted.iter().all(|earlier| earlier.text != event.text) {
            quoted.push(event);
        }
    }
    let more = (events.len() > quoted.len()).then(|| format!("{} more", events.len() - quoted.len()));
    let quotes = quoted.iter().map(|event| format!("“{}” at {}", message(event), clock(event.time_s)));
    (!events.is_empty()).then(|| (events.len(), words::list(quotes.chain(more))))
}

/// PX4 starts a message with the module that sent it, such as "[commander]".
fn message(event: &Event) -> &str {
    let after_module = event.text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    after_module.map_or(event.text.as_str(), |(_, text)| text).trim().trim_end_matches('.')
}
