//! What PX4 said: its texts, and the flags that it raises with no text.

use super::sensors::RECEIVER_IN_USE;
use crate::flight::Context;
use crate::flight::EventLevel::{self, Error, Failsafe, Info, Warning};
use crate::log::draft::{Draft, Kinds, level_by_words};
use crate::log::record::{Recording, changes, converted};

/// Texts that are more or less grave than the level that they are sent with.
const KINDS: &Kinds = &[
    (Warning, "preflight fail|preflight:|kill* engaged|arming denied|radio_status timeout"),
    (Info, "kill switch off|kill*disengaged|regained"),
    (Error, "land now|not safe to fly|stopping compass use|emergency yaw reset|(filter fault)|critical battery"),
    (Failsafe, "quad-chute|quadchute|flight terminat|parachute*deploy|parachute*releas"),
    (Warning, "connection to*lost|data link lost"),
];

/// Adds a text that was sent with a level, in a ULog or by telemetry.
pub fn quote(draft: &mut Draft, time_s: f64, sent: EventLevel, text: &str) {
    draft.quote(time_s, level_by_words(text, KINDS).unwrap_or(sent), text);
}

pub fn fill(draft: &mut Draft, log: &Recording) {
    for event in &log.events {
        quote(draft, event.time_s, event.level, &event.text);
    }
    kill_switch(draft, log);
    let status = |field| log.samples("vehicle_status failsafe_flags", field);
    draft.say_on_change(&status("failsafe"), &[(1, Failsafe, "The autopilot entered failsafe")]);
    draft.say_on_change(
        &status("rc_signal_lost|manual_control_signal_lost"),
        &[(1, Warning, "Radio signal lost"), (0, Info, "Radio signal regained")],
    );
    // The first two bits are roll and pitch. The later ones differ between releases, so they are taken by name.
    let tilted = converted(status("failure_detector_status"), &|bits| f64::from(bits as u32 & 0b11 != 0));
    draft.say_on_change(&tilted, &[(1, Error, "The failure detector saw the vehicle tilt past its limit")]);
    for (field, text) in [
        ("fd_motor", "The failure detector saw a motor fail"),
        ("fd_imbalanced_prop", "The failure detector saw an unbalanced propeller"),
    ] {
        draft.say_on_change(&log.samples("failure_detector_status", field), &[(1, Error, text)]);
    }
    for (time_s, valid) in changes(&log.samples("vehicle_local_position", "xy_valid")) {
        if valid == 0.0 && draft.flight.context(Context::Airborne).and_then(|flag| flag.held_at(time_s)) == Some(1.0) {
            draft.say(time_s, Warning, "The autopilot lost its position estimate");
        }
    }
    interference(draft, log);
}

/// Some releases say it in words too.
fn kill_switch(draft: &mut Draft, log: &Recording) {
    const SAME_MOMENT_S: f64 = 1.0;
    let mut told_s: Vec<f64> = log.events.iter().filter(|it| it.is_kill_switch()).map(|it| it.time_s).collect();
    tiny_sort::stable::sort_by(&mut told_s, f64::total_cmp);
    for (time_s, engaged) in changes(&log.samples("actuator_armed", "kill|manual_lockdown")) {
        let next_s = told_s.get(told_s.partition_point(|&told_s| told_s < time_s - SAME_MOMENT_S));
        if engaged == 1.0 && next_s.is_none_or(|&told_s| told_s > time_s + SAME_MOMENT_S) {
            draft.say(time_s, Warning, "Kill switch engaged");
        }
    }
}

/// 0 is unknown and 1 is none. A receiver near a camera or a computer often gives the milder jamming state.
fn interference(draft: &mut Draft, log: &Recording) {
    const JAMMING: [(u8, EventLevel, &str); 2] = [
        (2, Warning, "The GNSS receiver reports interference, but keeps its fix"),
        (3, Error, "The GNSS receiver reports jamming"),
    ];
    const SPOOFED: &str = "The GNSS receiver reports spoofing";
    for (field, meanings) in
        [("jamming_state", JAMMING), ("spoofing_state", [(2, Error, SPOOFED), (3, Error, SPOOFED)])]
    {
        let topics = format!("{RECEIVER_IN_USE} sensor_gps sensor_gnss");
        let mut states = log.samples(&topics, &format!("{field}|receiver.{field}"));
        states.retain(|&(_, state)| state != 0.0);
        // It counts from the first sample on.
        states.splice(..0, states.first().map(|&(time_s, _)| (time_s, 0.0)));
        draft.say_on_change(&states, &meanings);
    }
}
