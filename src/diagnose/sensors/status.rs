//! Says of each sensor whether it was checked, against what, and how finely.

use super::examination::Examination;
use super::glance::GLANCE_TICKS;
use super::verify::least_bias;
use super::{SensorStatus, Status};
use crate::flight::statistics::median;
use crate::flight::{Channel, Sensor, Span};
use crate::onboard::monitor::frame::{Source, TICK_S};
use crate::onboard::monitor::relations::Relation;

/// A shorter check says nothing.
const SHORTEST_S: f64 = 10.0;
/// Nor does one that covers less than this share of the flight.
const LEAST_SHARE: f64 = 0.33;
/// Nor does one that would miss an error this many times the fault size.
const COARSEST: f32 = 5.0;
/// An offset just at the threshold is caught about half the time, and one this many times as large nine times in ten.
const SURE_MARGIN: f32 = 2.0;

pub fn status(examination: &Examination, source: Source) -> Option<SensorStatus> {
    let stream = examination.feed.stream(source)?;
    let (glances, timing) = (&examination.trial.glances, &examination.params.timing);
    let visible = |channel: Channel| {
        glances.iter().map(move |glance| glance.visible[usize::from(source.spare)][channel as usize])
    };
    let seen = source.sensor.channels().iter().filter_map(|&channel| Some((channel, median(visible(channel))?)));
    let finest = seen.clone().map(|(channel, size)| size / timing.fault_size(channel)).fold(f32::INFINITY, f32::min);
    let counts = seen.clone().map(|(channel, _)| visible(channel).filter(|size| size.is_finite()).count());
    let judged_s = (counts.max().unwrap_or(0) * GLANCE_TICKS) as f64 * f64::from((TICK_S * 1e3).round()) / 1e3;

    let covered =
        seen.filter(|&(channel, _)| channel.axis() < 3 && !matches!(channel, Channel::Yaw | Channel::GnssDown));
    let is_uneven = covered.clone().any(|(channel, size)| size > COARSEST * timing.fault_size(channel));
    let threshold =
        covered.map(|(channel, size)| size.max(least_bias(channel, &examination.params))).fold(0.0, f32::max);

    let flown_s = Span::total_seconds(examination.feed.judged);
    let (status, reason) = if examination.episodes.iter().any(|(_, episode)| episode.source == source) {
        (Status::Fault, witnesses(examination, source))
    } else if judged_s >= SHORTEST_S.max(LEAST_SHARE * flown_s) && finest <= COARSEST {
        let caveat = if is_uneven { " On some axes only a gross error would show." } else { "" };
        (Status::Healthy, witnesses(examination, source) + caveat)
    } else {
        (Status::NotChecked, why_not(examination, source, judged_s, flown_s))
    };
    Some(SensorStatus {
        sensor: source.sensor,
        instance: stream.instance,
        device: stream.device.clone(),
        in_use: !source.spare,
        status,
        reason,
        judged_s,
        smallest_visible_bias: if is_uneven { 0.0 } else { SURE_MARGIN * threshold },
    })
}

fn witnesses(examination: &Examination, source: Source) -> String {
    if source == Source::in_use(Sensor::Gnss) && examination.feed.flight.channel(Channel::GnssVelNorth, 0).is_none() {
        return "Checked only for leaps, noise and dropouts, since the log has no velocity.".into();
    }
    let live = examination.trial.glances.iter().fold(0, |live, glance| live | glance.live);
    let is_own = |relation: &Relation| relation.sources() & source.bit() != 0;
    let mut names: Vec<&str> =
        Relation::members(live).filter(is_own).filter_map(|relation| witness(relation, source)).collect();
    names.dedup();
    match names.split_last() {
        None => "Only its own samples could be checked.".into(),
        Some((last, [])) => format!("Checked against {last}."),
        Some((last, others)) => format!("Checked against {} and {last}.", others.join(", ")),
    }
}

/// What a relation compares a source with, if the relation can find its faults.
fn witness(relation: Relation, source: Source) -> Option<&'static str> {
    use {Relation as R, Sensor as S};
    Some(match (relation, source.sensor) {
        _ if source.spare => "the one in use",
        _ if relation.is_spare() => "its spare",
        (R::Turn, S::Attitude) => "the gyro",
        (R::Field, S::Attitude) => "the compass",
        (R::Turn | R::Field, _) => "the attitude",
        (R::Accel, S::Attitude | S::Gnss) | (R::Climb, S::Baro) => "the accelerometer",
        (R::Tilt, S::Attitude) | (R::Height, S::Baro) => "GNSS velocity",
        (R::Accel, S::Accel) => "the vehicle's motion",
        (R::Force, S::Accel) => "thrust and drag",
        (R::Track, _) => "its own motion",
        (R::Height, S::Gnss) | (R::Climb, S::Accel) => "the barometer",
        (R::Air, S::Airspeed) => "ground speed and wind",
        _ => return None,
    })
}

fn why_not(examination: &Examination, source: Source, judged_s: f64, flown_s: f64) -> String {
    let (feed, timing) = (examination.feed, &examination.params.timing);
    let is_lost = examination.episodes.iter().any(|(_, episode)| !episode.source.spare);
    let period_s = timing.period_s[source.index()];
    let has_tilt = feed.flight.channel(Channel::Roll, 0).is_some() && feed.flight.channel(Channel::Pitch, 0).is_some();
    if feed.judged.is_empty() && examination.recording.is_full() {
        "The first ten hours of the log have no flight to judge it in.".into()
    } else if feed.judged.is_empty() {
        "The log has no normal flight to judge it in.".into()
    } else if flown_s < SHORTEST_S + 3.0 {
        format!("Only {flown_s:.0} s of flight can be used, which is too short to judge it.")
    } else if source == Source::spare(Sensor::Attitude) {
        "Only the attitude that the autopilot flies on is checked.".into()
    } else if period_s == 0.0 && examination.params.anchored {
        "The saved vehicle was trained without it. Train the vehicle again on logs that have it.".into()
    } else if period_s == 0.0 {
        "It has too few samples.".into()
    } else if !source.spare && !timing.has(source.sensor) {
        format!("It is logged at {:.1} Hz, too slowly to check. The autopilot's own log has it faster.", 1.0 / period_s)
    } else if source.sensor == Sensor::Attitude && !has_tilt {
        "The log has no roll or pitch.".into()
    } else if judged_s >= SHORTEST_S.max(LEAST_SHARE * flown_s) {
        "Its comparison with the other sensors is too noisy in this log to show a fault.".into()
    } else if judged_s > 0.0 {
        let until = if is_lost { ", since the sensor that witnesses it failed" } else { "" };
        format!("It could be checked for only {judged_s:.0} s of {flown_s:.0} s{until}.")
    } else if source.spare {
        "It could not be compared with the one in use for long enough.".into()
    } else {
        let witness = match source.sensor {
            Sensor::Attitude => "a gyro, a compass or GNSS velocity",
            Sensor::Gyro | Sensor::Accel | Sensor::Mag => "the attitude",
            Sensor::Baro => "GNSS or an accelerometer",
            Sensor::Gnss => "a position with good reception",
            Sensor::Airspeed => "GNSS velocity in winged flight",
        };
        format!(
            "The {} check needs {witness}, which this log lacks for most of the flight.",
            source.sensor.label().to_lowercase().replace("gnss", "GNSS")
        )
    }
}
