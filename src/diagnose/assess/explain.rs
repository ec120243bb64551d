//! A finding in plain words: what happened, how it is known, and what to do.

use super::Explained;
use super::words::{self, capitalised, duration, noun, number, quantity};
use crate::diagnose::sensors::{Finding, Kind};
use crate::flight::units::clock;
use crate::flight::{Channel, Sensor};

/// `device` is the autopilot's name for the part, and `ending` what stopped the judging, such as "landing".
pub fn explain(finding: Finding, device: &str, ending: &str) -> Explained {
    Explained {
        text: sentence(&finding, device, ending),
        evidence: evidence(&finding),
        action: action(&finding),
        finding,
    }
}

pub fn sentence(finding: &Finding, device: &str, ending: &str) -> String {
    let part = words::bracketed(device);
    let subject = match finding.is_of_whole_sensor() {
        true => format!("The {}{part}", noun(finding.sensor)),
        false => format!("{}{part}", finding.channel.label()),
    };
    let end = if finding.lasts_to_end { ending.into() } else { clock(finding.end_s) };
    let doubt = finding.alternative.map(|other| format!(", unless it is the {} that is wrong", noun(other)));
    let start = clock(finding.start_s);
    format!("{subject} {} from {start} until {end}{}.", symptom(finding), doubt.unwrap_or_default())
}

fn symptom(finding: &Finding) -> String {
    let size = |value: f32| quantity(finding.channel, value);
    let way = |value: f32, up: &'static str, down: &'static str| if value < 0.0 { down } else { up };
    match finding.kind {
        Kind::Stuck => format!("is stuck at {}", size(finding.offset)),
        Kind::Bias => format!("reads {} too {}", size(finding.offset.abs()), way(finding.offset, "high", "low")),
        Kind::Gain if finding.gain < 0.0 => "reads the wrong way round".into(),
        Kind::Gain if finding.gain >= 2.0 => format!("shows every change {} times too large", number(finding.gain)),
        Kind::Gain => format!(
            "shows {}% too {} of every change",
            number((finding.gain - 1.0).abs() * 100.0),
            way(finding.gain - 1.0, "much", "little")
        ),
        Kind::Drift => format!(
            "drifts {} by {} every 10 s",
            way(finding.drift_per_s, "up", "down"),
            size(finding.drift_per_s.abs() * 10.0)
        ),
        Kind::Noise => format!("is noisy, scattering by about {},", size(finding.error_rms)),
        Kind::Dropout => "gives no readings".into(),
        Kind::Other if finding.is_of_whole_sensor() => {
            let is_vertical = matches!(finding.channel, Channel::GnssDown | Channel::GnssVelDown);
            let direction = if is_vertical { "vertically" } else { "horizontally" };
            format!("is wrong, by about {} {direction},", size(finding.error_rms))
        }
        Kind::Other => format!("is wrong by about {}", size(finding.error_rms)),
    }
}

fn evidence(finding: &Finding) -> Vec<String> {
    let (name, witnesses) = (noun(finding.sensor), &finding.witnesses);
    let spare_agrees = witnesses.contains(&finding.sensor);
    let mut others: Vec<String> = witnesses
        .iter()
        .filter(|&&other| other != finding.sensor)
        .map(|&other| format!("the {}", noun(other)))
        .collect();
    others.extend(spare_agrees.then(|| format!("another {name}")));
    let mut lines = Vec::new();
    let (label, error) = (finding.channel.label(), quantity(finding.channel, finding.error_rms));
    lines.push(match (finding.kind, others.len()) {
        (Kind::Dropout, _) => "The other sensors kept logging, so this is not a gap in the log.".into(),
        (_, 0) => format!("{label} is {error} (root mean square) from what the rest of the log implies."),
        (_, 1) => format!("{label} is {error} (root mean square) from what {} implies.", others[0]),
        _ => format!(
            "{} agree with each other, and {label} is {error} (root mean square) from what they imply.",
            capitalised(&words::list(&others))
        ),
    });
    lines.push(format!(
        "It began at {:.1} s on the log's clock, and the alarm came {} later.",
        finding.start_s,
        duration((finding.detected_s - finding.start_s).max(0.0))
    ));
    if let Some(other) = finding.alternative {
        lines
            .push(format!("A fault in the {} would look the same: nothing in this log tells them apart.", noun(other)));
    }
    if !finding.consequences.is_empty() {
        let affected = capitalised(&words::sensors(&finding.consequences));
        lines.push(format!("{affected} went wrong as a result, which is no separate fault."));
    }
    if let (Kind::Drift, Some(limit_s)) = (finding.kind, finding.drift_limit_s) {
        let left_s = finding.start_s + limit_s - finding.end_s;
        lines.push(if left_s > 0.0 {
            format!("At this rate it had {} left before it would reach its limit.", duration(left_s))
        } else {
            format!(
                "It passed its limit at {}, {} after it began.",
                clock(finding.start_s + limit_s),
                duration(limit_s)
            )
        });
    }
    lines.push(match finding.trusted_s.filter(|&trusted_s| finding.start_s + trusted_s < finding.end_s) {
        None => "The reconstructed signal can be trusted for as long as the fault lasts.".into(),
        Some(..=0.0) => "The other sensors cannot reconstruct this signal well enough to trust.".into(),
        Some(trusted_s) => format!(
            "The reconstructed signal can be trusted for {}, until {}; after that it is only a guide.",
            duration(trusted_s),
            clock(finding.start_s + trusted_s)
        ),
    });
    lines
}

fn action(finding: &Finding) -> String {
    let also = finding.alternative.map(|other| format!(" Check the {} too.", noun(other)));
    format!("{}{}", remedy(finding.channel, finding.kind), also.unwrap_or_default())
}

fn remedy(channel: Channel, kind: Kind) -> &'static str {
    use {Kind::*, Sensor::*};
    match (channel.sensor(), kind) {
        (Attitude, Stuck | Dropout) => {
            "Read the autopilot's messages for a stalled state filter or an overloaded processor before the next flight."
        }
        (Attitude, _) if channel == Channel::Yaw => {
            "Recalibrate the compass and check its orientation setting before the next flight."
        }
        (Attitude, _) => {
            "Check that the flight controller is firmly mounted, and redo the level calibration before the next flight."
        }
        (Gyro | Accel, Stuck | Dropout) => {
            "Check the flight controller's power supply, and replace it or disable this IMU before the next flight."
        }
        (Gyro | Accel, Noise) => {
            "Check the propellers, motor bearings and the flight controller's damping before the next flight."
        }
        (Gyro | Accel, Drift) => {
            "Let the flight controller warm up, and calibrate it for temperature before the next flight."
        }
        (Gyro, Gain) => {
            "Calibration does not correct a gyro's scale: replace or disable this IMU before the next flight."
        }
        (Gyro | Accel, _) => "Check its mounting and recalibrate before the next flight.",
        (Mag | Gnss | Airspeed, Dropout) | (Mag | Gnss, Stuck) => {
            "Check its cable, connector and power before the next flight, and replace it if they are sound."
        }
        (Mag, Noise) => "Move it and its cable away from power wiring and transmitters before the next flight.",
        (Mag, _) => "Look for a magnet, steel or power wiring near it, and recalibrate before the next flight.",
        (Baro, Stuck) => "Check that its vent is not blocked before the next flight, and replace it if it is clear.",
        (Baro, Dropout) => {
            "Check its bus and power before the next flight, and replace it or fly on another barometer."
        }
        (Baro, Drift) => "Shield it from heat and sunlight, and let it warm up before the next flight.",
        (Baro, _) => "Check its foam cover, and shield it from rotor wash and light before the next flight.",
        (Gnss, _) => {
            "Check the antenna's view of the sky and look for interference nearby before flying on GNSS again."
        }
        (Airspeed, Noise) => {
            "Move the pitot tube out of the propeller's wash and fix its hoses before the next flight."
        }
        (Airspeed, Bias | Drift) => "Let it warm up and zero it with the pitot tube covered before the next flight.",
        (Airspeed, _) => "Check the pitot tube and its hoses for water, ice, dirt or leaks before the next flight.",
    }
}
