//! What a log holds.

use serde::{Deserialize, Serialize};

use super::{about, only};
use crate::flight::{Channel, Event, Flight, Sensor, Signal, Span};
use crate::job::operator::provenance::{LogHash, Provenance};
use crate::job::{JobError, Task};
use crate::log::{self, Damage, Format, LogFile, Mapping, Proposal, ReadError, ReadOptions};
use crate::progress::OnProgress;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inspect {
    pub read: ReadOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(remote = "Self")]
pub struct Inspection {
    pub format: Format,
    pub damage: Vec<Damage>,
    pub notes: Vec<String>,
    pub flights: Vec<FlightSummary>,
    #[serde(flatten)]
    pub provenance: Provenance<Inspect>,
}
crate::wire::in_order!(Inspection { format, damage, notes, flights, provenance });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlightSummary {
    pub start_s: f64,
    pub end_s: f64,
    pub airborne_s: f64,
    /// A rover's `airborne_s` is how long it drove.
    pub is_rover: bool,
    pub firmware: String,
    /// The sensors' channels, then the context channels.
    pub channels: Vec<ChannelSummary>,
    pub silent_sensors: Vec<Sensor>,
    pub modes: Vec<String>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelSummary {
    pub name: String,
    pub instance: u8,
    /// The autopilot's own name for the part; empty if unknown.
    pub device: String,
    pub samples: usize,
    pub min: f32,
    pub max: f32,
    pub mean: f64,
    /// From the median time between samples in the middle of the flight.
    pub rate_hz: Option<f64>,
}

impl Task for Inspect {
    type Output = Inspection;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Inspection, JobError> {
        let file = only(files)?;
        let log = log::read(file, &self.read, progress).map_err(about(file))?;
        Ok(Inspection {
            format: log.format,
            flights: log.flights.iter().map(FlightSummary::of).collect(),
            damage: log.damage,
            notes: log.notes,
            provenance: Provenance::new(self.clone(), vec![LogHash::new(file.name(), log.sha256)]),
        })
    }
}

impl FlightSummary {
    fn of(flight: &Flight) -> Self {
        let sensors = flight.streams.iter().flat_map(|stream| {
            let summary = |it: &Channel| {
                ChannelSummary::of(it.name().into(), stream.instance, &stream.device, stream.signal(it.axis()))
            };
            stream.sensor.channels().iter().filter_map(summary)
        });
        let context =
            flight.context.iter().filter_map(|(name, it)| ChannelSummary::of(name.to_string(), 0, "", it.signal()));
        let (start_s, end_s) = flight.span().map_or((0.0, 0.0), |span| (span.start_s, span.end_s));
        Self {
            start_s,
            end_s,
            airborne_s: Span::total_seconds(&flight.airborne()),
            is_rover: flight.is_rover(),
            firmware: flight.firmware.clone(),
            channels: sensors.chain(context).collect(),
            silent_sensors: flight.silent_sensors.clone(),
            modes: flight.mode_names.values().cloned().collect(),
            events: flight.events.clone(),
        }
    }
}

impl ChannelSummary {
    fn of(name: String, instance: u8, device: &str, signal: Signal) -> Option<Self> {
        const RATE_ROWS: usize = 200;
        let (mut samples, mut min, mut max, mut sum) = (0, f32::MAX, f32::MIN, 0.0);
        for (_, value) in signal.samples() {
            (samples, min, max, sum) = (samples + 1, min.min(value), max.max(value), sum + f64::from(value));
        }
        let rows = (signal.values.len() / 2).saturating_sub(RATE_ROWS / 2)
            ..(signal.values.len() / 2 + RATE_ROWS / 2).min(signal.values.len());
        let middle = Signal { time_s: &signal.time_s[rows.clone()], values: &signal.values[rows] };
        let (mean, rate_hz) = (sum / samples as f64, middle.period_s().map(f64::recip));
        (samples > 0).then(|| Self { name, instance, device: device.into(), samples, min, max, mean, rate_hz })
    }
}

/// Gives the mapping to confirm or correct for a CSV, and `None` for any other file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProposeMapping {}

impl Task for ProposeMapping {
    type Output = Option<Proposal>;

    fn run(&self, files: &[&dyn LogFile], progress: OnProgress) -> Result<Option<Proposal>, JobError> {
        Ok(match log::read_unhashed(only(files)?, &ReadOptions { mapping: Some(Mapping::EMPTY) }, progress) {
            Err(ReadError::NeedsMapping(proposal)) => Some(*proposal),
            _ => None,
        })
    }
}
