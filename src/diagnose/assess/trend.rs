//! How each channel's offset moves from flight to flight.

use serde::{Deserialize, Serialize};

use super::words::{count, duration, quantity};
use crate::diagnose::sensors::Level;
use crate::flight::Channel;
use crate::flight::statistics::median;

/// Fewer flights than this line up by chance too often.
const FEWEST_FLIGHTS: usize = 4;
/// Only the latest flights are fitted, so that a drift that began lately is not hidden by a long steady past.
const LATEST_FLIGHTS: usize = 12;
/// A drift has moved by this many times the flights' scatter about its line,
const SCATTERS_MOVED: f32 = 6.0;
/// and by this share of the limit.
const SHARE_MOVED: f32 = 0.15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trend {
    pub channel: Channel,
    /// One for each flight, oldest first, in the engine's units; `None` where it was not measured.
    pub offsets: Vec<Option<f32>>,
    /// The offset, either way, that counts as a fault.
    pub limit: f32,
    /// `None` if it holds steady, or there are too few flights to tell.
    pub drift: Option<Drift>,
    /// Whether it is drifting or was past its limit on the latest flight.
    pub needs_attention: bool,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub per_flight: f32,
    /// Until it reaches the limit; zero if it has.
    pub flights_left: f32,
    /// The same in time airborne, at the usual length of a flight.
    pub airborne_left_s: f64,
}

/// Takes each flight's time airborne and levels, oldest first.
pub fn trends(flights: &[(f64, &[Level])]) -> Vec<Trend> {
    let usual_flight_s = median(flights.iter().map(|&(seconds, _)| seconds as f32)).unwrap_or(0.0);
    let trend = |channel| {
        let levels = flights.iter().map(|(_, levels)| levels.iter().find(|level| level.channel == channel));
        let latest = levels.clone().flatten().next_back()?;
        let offsets: Vec<Option<f32>> = levels.map(|level| Some(level?.offset)).collect();
        let drift = drift(&offsets, latest.limit, usual_flight_s);
        let needs_attention = drift.is_some() || latest.offset.abs() > latest.limit;
        let text = describe(latest, offsets.iter().flatten().count(), drift);
        Some(Trend { channel, offsets, limit: latest.limit, drift, needs_attention, text })
    };
    Channel::ALL.into_iter().filter_map(trend).collect()
}

/// One sentence on all of a vehicle's trends.
pub fn summary(trends: &[Trend]) -> String {
    let flights = trends.iter().map(|trend| trend.offsets.iter().flatten().count()).max().unwrap_or(0);
    let (all, odd) = (count(trends.len(), "channel"), trends.iter().filter(|trend| trend.needs_attention).count());
    let early =
        if flights < FEWEST_FLIGHTS { format!(" A trend takes {FEWEST_FLIGHTS} flights.") } else { String::new() };
    match odd {
        _ if trends.is_empty() => "No channel's offset could be measured on these flights.".into(),
        0 if flights < FEWEST_FLIGHTS => format!("None of {all} is past its limit.{early}"),
        0 => format!("None of {all} is drifting or past its limit."),
        1 => format!("1 of {all} needs attention.{early}"),
        _ => format!("{odd} of {all} need attention.{early}"),
    }
}

/// Fits the median of the slopes between pairs of flights (Theil–Sen), which one odd flight does not tilt.
fn drift(offsets: &[Option<f32>], limit: f32, usual_flight_s: f32) -> Option<Drift> {
    let points = offsets.iter().enumerate().filter_map(|(flight, &offset)| Some((flight as f32, offset?)));
    let points: Vec<(f32, f32)> = points.rev().take(LATEST_FLIGHTS).collect();
    let (latest, earliest) = (points.first()?.0, points.last()?.0);
    let pairs = points.iter().enumerate().flat_map(|(index, a)| points[..index].iter().map(move |b| (a, b)));
    let per_flight = median(pairs.map(|(a, b)| (b.1 - a.1) / (b.0 - a.0)))?;
    let levelled = points.iter().map(|&(flight, offset)| offset + per_flight * (latest - flight));
    let now = median(levelled.clone())?;
    let scatter = levelled.map(|offset| (offset - now).abs()).sum::<f32>() / points.len() as f32;
    let moved = per_flight.abs() * (latest - earliest);
    let flights_left = ((limit.copysign(per_flight) - now) / per_flight).max(0.0);
    (points.len() >= FEWEST_FLIGHTS && moved > (SCATTERS_MOVED * scatter).max(SHARE_MOVED * limit)).then(|| Drift {
        per_flight,
        flights_left,
        airborne_left_s: f64::from(flights_left * usual_flight_s),
    })
}

fn describe(latest: &Level, flights: usize, drift: Option<Drift>) -> String {
    let size = |value: f32| quantity(latest.channel, value.abs());
    let (name, offset, limit) = (latest.channel.label(), size(latest.offset), size(latest.limit));
    match drift {
        _ if latest.offset.abs() > latest.limit => {
            format!("{name} was {offset} off on the latest flight, past its limit of {limit}. Recalibrate it.")
        }
        Some(Drift { per_flight, flights_left, airborne_left_s }) => {
            let when = match flights_left.round() as usize {
                0 => "on the next flight".into(),
                left => format!("in about {} ({} in the air)", count(left, "flight"), duration(airborne_left_s)),
            };
            format!("{name} drifts by {} a flight, and will reach its limit of {limit} {when}.", size(per_flight))
        }
        None if flights < FEWEST_FLIGHTS => format!("{name} is {offset} off, within its limit of {limit}."),
        None => format!("{name} shows no drift: it is {offset} off, within its limit of {limit}."),
    }
}
