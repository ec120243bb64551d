//! What ArduPilot says of its state, its commands and its health.

use super::vehicle::Vehicle;
use super::{device_index, errors, samples};
use crate::flight::{Context, EventLevel};
use crate::log::draft::{Draft, physics};
use crate::log::record::{Recording, mode_key};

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

pub fn states(draft: &mut Draft, log: &Recording, vehicle: Vehicle) {
    let start_s = log.table("ATT IMU GPS").and_then(|table| table.time_s.first().copied()).unwrap_or(0.0);
    let events = log.samples("EV", "Id");
    let flag = |set: &[u8], clear: &[u8]| -> Vec<(f64, f64)> {
        let relevant = events.iter().filter(|(_, id)| set.contains(&(*id as u8)) || clear.contains(&(*id as u8)));
        relevant.map(|&(time_s, id)| (time_s, f64::from(set.contains(&(id as u8))))).collect()
    };
    let mut armed = [flag(&[event::ARMED], &[event::DISARMED]), log.samples("ARM", "ArmState")].concat();
    tiny_sort::stable::sort_by(&mut armed, |a, b| a.0.total_cmp(&b.0));
    draft.state(Context::Armed, log.samples("STAT", "Armed"));
    draft.state(Context::Armed, with_opening_state(armed, start_s));
    draft.state(Context::Airborne, log.samples("STAT", "isFlying"));
    let airborne = flag(&[event::TAKE_OFF, event::NOT_LANDED], &[event::LANDED, event::DISARMED]);
    // Without a take-off, a landing does not show since when the vehicle was in the air.
    if let Some(take_off) = airborne.iter().position(|&(_, flying)| flying == 1.0) {
        draft.state(Context::Airborne, with_opening_state(airborne[take_off..].to_vec(), start_s));
    }

    let modes = log.samples("MODE", "Mode");
    let name = |mode| vehicle.mode_name(mode).map(Into::into).or_else(|| log.info.get(&mode_key(mode)).cloned());
    draft.modes(modes.iter().copied(), name);
    let airframe = |&(time_s, mode): &(f64, f64)| Some((time_s, f64::from(vehicle.airframe(mode as u32)? as u8)));
    draft.state(Context::Airframe, modes.iter().filter_map(airframe));
    draft.state(Context::Airframe, airframe(&(start_s, 0.0)));
}

/// A log that starts between changes was in the opposite state until the first.
fn with_opening_state(mut changes: Vec<(f64, f64)>, start_s: f64) -> Vec<(f64, f64)> {
    if let Some(&(_, first)) = changes.first().filter(|(time_s, _)| *time_s > start_s) {
        changes.insert(0, (start_s, 1.0 - first));
    }
    changes
}

pub fn events(draft: &mut Draft, log: &Recording) {
    for (time_s, text) in log.table("MSG").into_iter().flat_map(|table| table.texts("Message")) {
        draft.quote(time_s, level_of(text), text);
    }
    for ((time_s, subsystem), (_, code)) in log.samples("ERR", "Subsys").into_iter().zip(log.samples("ERR", "ECode")) {
        let (level, text) = errors::describe(subsystem as u8, code as u8);
        draft.say(time_s, level, text);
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
    for event in &draft.flight.events.clone() {
        if ["yaw alignment", "re-aligned", "yaw reset", "yaw aligned"].iter().any(|words| event.text.contains(words)) {
            draft.step(Context::FilterResets, event.time_s);
        }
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
        draft.series(Context::CommandRoll, samples(table, "DesRoll|RollIn", physics::wrapped_radians));
        draft.series(Context::CommandPitch, samples(table, "DesPitch|PitchIn", physics::wrapped_radians));
        draft.series(Context::CommandYaw, samples(table, "DesYaw|NavYaw", physics::wrapped_radians));
    }
    if let Some(table) = log.table("BAT CURR") {
        // The older form, which also has the board's voltage, holds whole hundredths.
        let is_whole = table.fields.iter().any(|field| field.name == "Vcc");
        for (name, field) in [(Context::Voltage, "Volt"), (Context::Current, "Curr")] {
            draft.measured(name, samples(table, field, |value| if is_whole { value / 100.0 } else { value }));
        }
    }
    let filter = log.table(&super::sensors::filter_message(log, 2));
    draft.field(Context::WindNorth, filter, "VWN", 1.0);
    draft.field(Context::WindEast, filter, "VWE", 1.0);
    if let Some(table) = log.table("RCIN") {
        sticks(draft, log, |channel| samples(table, &format!("C{channel}"), |pulse| pulse));
    }
    let all = log.instances("VIBE");
    if let Some(table) = all.iter().find(|table| device_index(table) == imu).or(all.first()) {
        if let Some(axes) = table.columns("VibeX VibeY VibeZ", 1.0) {
            draft.series(Context::Vibration, physics::worst_axis(&table.time_s, &axes));
        }
        draft.state(Context::Clipping, table.samples(&format!("Clip|Clip{imu}")));
    }
}

/// `pulses` gives the times and pulse widths of a radio channel, numbered from 1.
pub fn sticks(draft: &mut Draft, log: &Recording, pulses: impl Fn(u8) -> Vec<(f64, f64)>) {
    /// Other pulse widths mean that there is no signal.
    const SIGNAL: std::ops::Range<f64> = 800.0..2300.0;
    let sticks = [
        (Context::CommandStickRoll, "RCMAP_ROLL", 1.0, 1.0),
        // A short pulse is forward.
        (Context::CommandStickPitch, "RCMAP_PITCH", 2.0, -1.0),
        (Context::CommandStickThrottle, "RCMAP_THROTTLE", 3.0, 1.0),
        (Context::CommandStickYaw, "RCMAP_YAW", 4.0, 1.0),
    ];
    for (name, map, usual_channel, sign) in sticks {
        let channel = log.parameter(map).unwrap_or(usual_channel);
        let setting = |name: &str| log.parameter(&format!("RC{channel}_{name}"));
        let (low, high) = (setting("MIN").unwrap_or(1000.0), setting("MAX").unwrap_or(2000.0));
        let centre = setting("TRIM").unwrap_or(1500.0);
        let reversed = setting("REVERSED") == Some(1.0) || setting("REV") == Some(-1.0);
        let position = |pulse: f64| match name {
            _ if !SIGNAL.contains(&pulse) => f64::NAN,
            Context::CommandStickThrottle => physics::share(pulse, if reversed { (high, low) } else { (low, high) }),
            _ => {
                let deflection = physics::share(pulse, (centre, high)) - physics::share(pulse, (centre, low));
                deflection * if reversed { -sign } else { sign }
            }
        };
        draft.series(name, pulses(channel as u8).into_iter().map(|(time_s, pulse)| (time_s, position(pulse))));
    }
}
