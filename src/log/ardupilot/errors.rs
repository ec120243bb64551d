//! ArduPilot's ERR records in words.

use crate::flight::EventLevel::{self, Error, Failsafe, Info, Warning};

const SUBSYSTEMS: [&str; 32] = [
    "Autopilot",
    "Main loop",
    "Radio",
    "Compass",
    "Optical flow",
    "Radio failsafe",
    "Battery failsafe",
    "GPS failsafe",
    "Ground station failsafe",
    "Fence failsafe",
    "Flight mode",
    "GPS",
    "Crash check",
    "Flip",
    "Autotune",
    "Parachute",
    "EKF check",
    "EKF failsafe",
    "Barometer",
    "CPU",
    "ADS-B failsafe",
    "Terrain data",
    "Navigation",
    "Terrain failsafe",
    "EKF primary",
    "Thrust loss check",
    "Sensor failsafe",
    "Leak failsafe",
    "Pilot input failsafe",
    "Vibration failsafe",
    "Internal error",
    "Dead reckoning failsafe",
];

pub const EKF_PRIMARY: u8 = 24;

pub fn describe(subsystem: u8, code: u8) -> (EventLevel, String) {
    let Some(name) = SUBSYSTEMS.get(usize::from(subsystem)) else {
        return (Error, format!("Error {code} in subsystem {subsystem}"));
    };
    let (level, text) = match (subsystem, code) {
        (10, _) => (Warning, "A change of flight mode was refused"),
        (EKF_PRIMARY, _) => return (Warning, format!("The autopilot switched to EKF core {code}")),
        (_, 0) => return (Info, format!("{name} cleared")),
        _ if name.ends_with("failsafe") => return (Failsafe, format!("{name} triggered")),
        (2, 2) => (Warning, "Radio frames arrived late"),
        (11, 2) => (Error, "GPS glitch"),
        (12, 1) => (Error, "Crash detected"),
        (12, 2) => (Error, "Loss of control detected"),
        (13, 2) => (Warning, "Flip abandoned"),
        (15, 2) => (Warning, "Parachute not released: too low"),
        (15, 3) => (Warning, "Parachute not released: landed"),
        (16, 2) => (Error, "EKF variance too high"),
        (18, 2) => (Error, "Barometer glitch"),
        (21, 2) => (Warning, "Terrain data missing"),
        (22, 2) => (Warning, "A destination could not be set"),
        (22, 5) => (Warning, "A destination is outside the fence"),
        (25, 1) => (Error, "Possible loss of thrust"),
        (3, 2) => (Error, "Compass could not be read"),
        (2..=4 | 11 | 18, 1) => return (Error, format!("{name} failed to start")),
        (2..=4 | 11 | 18, 4) => return (Error, format!("{name} unhealthy")),
        _ => return (Error, format!("{name}: error {code}")),
    };
    (level, text.into())
}
