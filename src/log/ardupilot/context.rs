//! What ArduPilot says of its state, its commands and its health.

use super::vehicle::Vehicle;
use super::{device_index, errors, samples, sticks};
use crate::flight::{Airframe, Context, Event, EventLevel};
use crate::log::draft::{Draft, physics};
use crate::log::record::{Recording, Samples, converted, mode_key};

/// Ids of EV records.
mod event {
    pub const ARMED: u8 = 10;
    pub const DISARMED: u8 = 11;
    pub const TAKE_OFF: u8 = 16;
    pub const LANDED: u8 = 18;
    pub const NOT_LANDED: u8 = 28;
    pub const PARACHUTE_RELEASED: u8 = 51;
    pub const EMERGENCY_STOP: u8 = 54;
    pub const YAW_RESET: u8 = 62;
}

/// What the filter says when it resets its heading.
const YAW_RESETS: [&str; 4] = ["yaw alignment", "re-aligned", "yaw reset", "yaw aligned"];

pub fn states(draft: &mut Draft, log: &Recording, vehicle: Vehicle) {
    let start_s = log.table("ATT IMU GPS").and_then(|table| table.time_s.first().copied()).unwrap_or(0.0);

    let mut armed = [flag(log, &[event::ARMED], &[event::DISARMED]), log.samples("ARM", "ArmState")].concat();
    tiny_sort::stable::sort_by(&mut armed, |a, b| a.0.total_cmp(&b.0));
    draft.state(Context::Armed, log.samples("STAT", "Armed"));
    draft.state(Context::Armed, with_opening_state(armed, start_s));
    draft.state(Context::Airborne, log.samples("STAT", "isFlying"));
    let airborne = flag(log, &[event::TAKE_OFF, event::NOT_LANDED], &[event::LANDED, event::DISARMED]);
    // Without a take-off, a landing does not show since when the vehicle was in the air.
    if let Some(take_off) = airborne.iter().position(|&(_, flying)| flying == 1.0) {
        draft.state(Context::Airborne, with_opening_state(airborne[take_off..].to_vec(), start_s));
    }

    let modes = log.samples("MODE", "Mode");
    draft.modes(modes.clone(), &|mode| vehicle.mode_name(mode).or_else(|| log.info(&mode_key(mode))).map(Into::into));
    draft.state(
        Context::Airframe,
        converted(modes, &|mode| vehicle.airframe(mode as u32).map_or(f64::NAN, Airframe::code)),
    );
    draft.airframe(start_s, vehicle.airframe(0));
}

/// The state that some events set and others clear.
fn flag(log: &Recording, set: &[u8], clear: &[u8]) -> Samples {
    let mut events = log.samples("EV", "Id");
    events.retain(|&(_, id)| set.contains(&(id as u8)) || clear.contains(&(id as u8)));
    converted(events, &|id| f64::from(set.contains(&(id as u8))))
}

/// A log that starts between changes was in the opposite state until the first.
fn with_opening_state(mut changes: Samples, start_s: f64) -> Samples {
    if let Some(&(_, first)) = changes.first().filter(|(time_s, _)| *time_s > start_s) {
        changes.insert(0, (start_s, 1.0 - first));
    }
    changes
}

pub fn events(draft: &mut Draft, log: &Recording) {
    for (time_s, text) in log.texts("MSG", "Message") {
        draft.quote(time_s, level_of(text), text);
    }
    for ((time_s, subsystem), (_, code)) in log.samples("ERR", "Subsys").into_iter().zip(log.samples("ERR", "ECode")) {
        let (level, text) = errors::describe(subsystem as u8, code as u8);
        draft.say(time_s, level, &text);
        if subsystem as u8 == errors::EKF_PRIMARY {
            draft.step(Context::FilterResets, time_s);
        }
    }
    for (time_s, id) in log.samples("EV", "Id") {
        match id as u8 {
            event::YAW_RESET => draft.step(Context::FilterResets, time_s),
            event::PARACHUTE_RELEASED => draft.say(time_s, EventLevel::Failsafe, "Parachute released"),
            event::EMERGENCY_STOP => draft.say(time_s, EventLevel::Warning, "Motors stopped by the emergency switch"),
            _ => {}
        }
    }
    let realigns = |event: &&Event| YAW_RESETS.iter().any(|words| event.text.contains(words));
    for time_s in Vec::from_iter(draft.flight.events.iter().filter(realigns).map(|event| event.time_s)) {
        draft.step(Context::FilterResets, time_s);
    }
    draft.step_on_change(Context::FilterResets, &log.samples("ATT", "AEKF"));
}

/// MSG records carry no severity.
pub fn level_of(text: &str) -> EventLevel {
    const ALARMING: [&str; 9] =
        ["prearm", "fail", "error", "glitch", "unhealthy", "variance", "crash", "anomaly", "loss"];
    let text = text.to_lowercase();
    let alarming = ALARMING.iter().any(|word| text.contains(word)) && !text.contains("clear");
    if alarming { EventLevel::Warning } else { EventLevel::Info }
}

/// `imu` is the index of the one in use.
pub fn measurements(draft: &mut Draft, log: &Recording, imu: usize) {
    if let Some(table) = log.table("ATT") {
        for (name, field) in [
            (Context::CommandRoll, "DesRoll|RollIn"),
            (Context::CommandPitch, "DesPitch|PitchIn"),
            (Context::CommandYaw, "DesYaw|NavYaw"),
        ] {
            draft.series(name, converted(samples(table, field), &physics::wrapped_radians));
        }
    }
    if let Some(table) = log.table("BAT CURR") {
        // The older form, which also has the board's voltage, holds whole hundredths.
        let is_whole = table.fields.iter().any(|field| field.name == "Vcc");
        for (name, field) in [(Context::Voltage, "Volt"), (Context::Current, "Curr")] {
            draft.measured(
                name,
                converted(samples(table, field), &|value| if is_whole { value / 100.0 } else { value }),
            );
        }
    }
    let filter = log.table(&super::sensors::filter_message(log, 2));
    draft.field(Context::WindNorth, filter, "VWN", 1.0);
    draft.field(Context::WindEast, filter, "VWE", 1.0);
    if let Some(table) = log.table("RCIN") {
        sticks(draft, log, &|channel| samples(table, &format!("C{channel}")));
    }
    let all = log.instances("VIBE");
    if let Some(table) = all.iter().find(|table| device_index(table) == imu).or(all.first()) {
        if let Some(axes) = table.columns("VibeX VibeY VibeZ", 1.0) {
            draft.series(Context::Vibration, physics::worst_axis(&table.time_s, &axes));
        }
        draft.state(Context::Clipping, table.samples(&format!("Clip|Clip{imu}")));
    }
}
