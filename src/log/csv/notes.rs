//! The `note` column of Lapwing's CSV, which carries all of a flight that is not a sample.
//!
//! Each cell starts with a word of Lapwing's, so a spreadsheet never takes a log's text for a formula.

use crate::flight::{EventLevel, Flight};

pub const COLUMN: &str = "note";
const VERSION: &str = "lapwing csv 1";
const LEVELS: [(EventLevel, &str); 4] = [
    (EventLevel::Info, "info"),
    (EventLevel::Warning, "warning"),
    (EventLevel::Error, "error"),
    (EventLevel::Failsafe, "failsafe"),
];

/// Every note, with the time from which it may be written.
pub fn of(flight: &Flight) -> Vec<(f64, String)> {
    let mut facts = vec![VERSION.to_owned()];
    facts.extend((!flight.firmware.is_empty()).then(|| format!("firmware: {}", flight.firmware)));
    let named = flight.streams.iter().filter(|stream| !stream.device.is_empty());
    facts.extend(named.map(|stream| format!("device {}.{}: {}", stream.sensor, stream.instance, stream.device)));
    facts.extend(flight.silent_sensors.iter().map(|sensor| format!("silent: {sensor}")));
    facts.extend(flight.mode_names.iter().map(|(mode, name)| format!("mode {mode}: {name}")));
    facts.extend(flight.parameters.iter().map(|(name, value)| format!("parameter {name}: {value}")));
    let events = flight.events.iter().map(|event| {
        let level = LEVELS[event.level as usize].1;
        (event.time_s, format!("{level} {}: {}", event.time_s, event.text))
    });
    facts.into_iter().map(|fact| (f64::NEG_INFINITY, fact)).chain(events).collect()
}
