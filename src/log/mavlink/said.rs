//! The texts in MAVLink telemetry.

use super::Speaker;
use crate::flight::EventLevel;
use crate::log::draft::Draft;
use crate::log::record::{Recording, Table};
use crate::log::ulog::syslog_level;
use crate::log::{ardupilot, px4};

pub fn fill(draft: &mut Draft, log: &Recording, speaker: Speaker) {
    const OLD_LOW: u8 = 1;
    const OLD_HIGH: u8 = 3;
    const INFO: u8 = 6;
    let texts = log.table("STATUSTEXT").map(whole_texts).unwrap_or_default();
    // Before 3.4, ArduPilot's severities ran upwards from 1, which most of its texts had, to 5.
    let severities = || texts.iter().map(|&(_, severity, _)| severity);
    let is_reversed =
        speaker.ardupilot.is_some() && severities().any(|it| it == OLD_LOW) && severities().max() < Some(INFO);
    for &(time_s, severity, ref text) in &texts {
        let sent = match is_reversed {
            true => (severity >= OLD_HIGH).then_some(EventLevel::Warning),
            false => Some(syslog_level(severity)),
        };
        match sent {
            Some(sent) if speaker.is_px4 => px4::quote(draft, time_s, sent, text),
            _ => draft.quote(time_s, ardupilot::level_of(text, sent), text),
        }
    }
}

/// Each with its time and severity. A long text comes in numbered chunks.
fn whole_texts(table: &Table) -> Vec<(f64, u8, String)> {
    let mut whole: Vec<(f64, u8, String)> = Vec::new();
    for (((time_s, text), (_, severity)), (_, chunk)) in
        table.texts("text").zip(table.samples("severity")).zip(table.samples("chunk_seq"))
    {
        match whole.last_mut() {
            Some((.., start)) if chunk > 0.0 => start.push_str(text),
            _ => whole.push((time_s, severity as u8, text.into())),
        }
    }
    whole
}
