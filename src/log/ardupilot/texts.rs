//! How grave ArduPilot's texts are. A DataFlash log gives them no severity, and telemetry calls many a routine one
//! critical, so that a ground station shows it.

use crate::flight::EventLevel::{self, Error, Failsafe, Info, Warning};
use crate::log::draft::{Kinds, level_by_words};

const KINDS: &Kinds = &[
    // A check that refuses to arm may name any trouble, and so may the end of that trouble.
    (Warning, "prearm|arm: throttle|arm: *failsafe|arm: *not |arm: *inconsistent|arm: leaning"),
    (Info, "cleared|resolved|recovered|now ok|re-enabled|compensation off|locate copter|autotune: s|autotune: pilot"),
    (Failsafe, "parachute*released|fence*breach|terminating|battery*is critical"),
    (Error, "watchdog|wdg:|internal error|crash: |crash detected|hard landing detected|thrust loss|yaw imbalance"),
    (Error, "ekf variance|gps glitch|vibration compensation on|emergency yaw reset|stopped aiding|forced reset"),
    (Error, "transition failed|failed to complete takeoff|airspeed sensor*fail|engine*fail|motor*fail"),
    (Warning, "battery*is low|low battery|lane switch|primary changed|switching to compass|mag anomaly"),
    (Warning, "mode change*failed|smartrtl deactivated|autotune: fail|angle assist|alt assist|landing aborted"),
];

/// For a text of no known kind that comes with no severity.
const ALARMING: &Kinds = &[(Warning, "arm: |fail|error|glitch|unhealthy|not healthy|variance|crash|anomaly|loss|lost")];

/// `sent` is the severity that telemetry gave it.
pub fn level_of(text: &str, sent: Option<EventLevel>) -> EventLevel {
    level_by_words(text, KINDS).or(sent).or_else(|| level_by_words(text, ALARMING)).unwrap_or(Info)
}
