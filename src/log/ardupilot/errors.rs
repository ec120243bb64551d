//! ArduPilot's ERR records in words.

use crate::flight::EventLevel::{self, Error, Failsafe, Info, Warning};

/// By `ERR.Subsys`, from 0.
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
    let (level, text) = match (*name, code) {
        ("Flight mode", _) => (Warning, "A change of flight mode was refused"),
        _ if subsystem == EKF_PRIMARY => return (Warning, format!("The autopilot switched to EKF core {code}")),
        (_, 0) => return (Info, format!("{name} cleared")),
        _ if name.ends_with("failsafe") => return (Failsafe, format!("{name} triggered")),
        ("Radio", 2) => (Warning, "Radio frames arrived late"),
        ("GPS", 2) => (Error, "GPS glitch"),
        ("Crash check", 1) => (Error, "Crash detected"),
        ("Crash check", 2) => (Error, "Loss of control detected"),
        ("Flip", 2) => (Warning, "Flip abandoned"),
        ("Parachute", 2) => (Warning, "Parachute not released: too low"),
        ("Parachute", 3) => (Warning, "Parachute not released: landed"),
        ("EKF check", 2) => (Error, "EKF variance too high"),
        ("Barometer", 2) => (Error, "Barometer glitch"),
        ("Terrain data", 2) => (Warning, "Terrain data missing"),
        ("Navigation", 2) => (Warning, "A destination could not be set"),
        ("Navigation", 5) => (Warning, "A destination is outside the fence"),
        ("Thrust loss check", 1) => (Error, "Possible loss of thrust"),
        ("Internal error", _) => (Error, "Internal error"),
        ("Compass", 2) => (Error, "Compass could not be read"),
        ("Radio" | "Compass" | "Optical flow" | "GPS" | "Barometer", 1) => {
            return (Error, format!("{name} failed to start"));
        }
        ("Radio" | "Compass" | "Optical flow" | "GPS" | "Barometer", 4) => return (Error, format!("{name} unhealthy")),
        _ => return (Error, format!("{name}: error {code}")),
    };
    (level, text.into())
}
