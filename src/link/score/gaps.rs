//! Error against the length of a gap, for the network and every baseline, on the same gaps.

use ndarray::Array2;
use serde::Serialize;

use super::kalman::Kalman;
use super::streams;
use crate::learn::{LearnError, Network};
use crate::link::linear::{self, origins};
use crate::link::{Direction, Forecaster, Stream, Track};
use crate::onboard::link::CHANNELS;
use crate::onboard::link::predictor::LINEAR_PERIODS;

/// The longest gap that is scored.
const PERIODS: usize = LINEAR_PERIODS;
const SCORED_PHASES: usize = 2;

/// One figure for each predictor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(remote = "Self")]
pub struct ByPredictor {
    /// The recurrent network, whichever its cell.
    pub lstm: f32,
    pub ridge: f32,
    /// These two forecast only positions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kalman: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant_velocity: Option<f32>,
    pub hold_last: f32,
}
crate::wire::in_order!(ByPredictor { lstm, ridge, kalman, constant_velocity, hold_last });

impl ByPredictor {
    /// Those that have a figure, with their names for people.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, f32)> + use<> {
        let figures = [Some(self.lstm), Some(self.ridge), self.kalman, self.constant_velocity, Some(self.hold_last)];
        let names = ["Network", "Ridge", "Kalman", "Constant velocity", "Hold last"];
        names.into_iter().zip(figures).filter_map(|(name, figure)| Some((name, figure?)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(remote = "Self")]
pub struct Gap {
    /// Since the last packet.
    pub seconds: u32,
    pub forecasts: u64,
    /// Telemetry: the distance in three dimensions, and the mean over the three angles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position_rmse_m: Option<ByPredictor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attitude_rmse_deg: Option<ByPredictor>,
    /// Commands: the mean over the sticks, as a share of full travel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stick_rmse: Option<ByPredictor>,
    /// The share of true values that lay inside the network's 90% band.
    pub inside_band: f32,
}
crate::wire::in_order!(Gap { seconds, forecasts, position_rmse_m, attitude_rmse_deg, stick_rmse, inside_band });

impl Gap {
    /// One kind of error as a table: each predictor's name, and its figure for each gap.
    pub fn rows(gaps: &[Self], errors: fn(&Self) -> Option<ByPredictor>) -> Vec<(&'static str, Vec<f32>)> {
        let columns: Vec<Vec<_>> = gaps.iter().filter_map(errors).map(|errors| errors.named().collect()).collect();
        let row = |(row, &(name, _))| {
            (name, columns.iter().filter_map(|column: &Vec<_>| column.get(row)).map(|cell: &(_, f32)| cell.1).collect())
        };
        columns.first().into_iter().flatten().enumerate().map(row).collect()
    }
}

/// The baselines that learn, fitted to the network's own training flights.
pub struct Baselines {
    /// From the network's features to each gap's change.
    ridge: Network,
    kalman: Option<Kalman>,
}

impl Baselines {
    pub fn fit(tracks: &[Track], period_s: u32) -> Result<Self, LearnError> {
        let direction = tracks.first().ok_or(LearnError::NoData)?.direction;
        let ridge = linear::fit(tracks, period_s)?;
        let tune = || Kalman::tuned(&streams(tracks, period_s, 1).collect::<Vec<_>>(), period_s);
        Ok(Self { ridge, kalman: (direction == Direction::Telemetry).then(tune) })
    }
}

/// Sums for one length of gap. They add up over flights.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    count: u64,
    inside: u64,
    /// For each predictor, in the order of [`ByPredictor`], and each channel.
    squares: [[f64; CHANNELS]; 5],
}

#[derive(Clone, Debug, Default)]
pub struct GapErrors([Sums; PERIODS]);

impl GapErrors {
    /// Opens a gap of every length after every packet of the tracks.
    pub fn of(forecaster: &Forecaster, baselines: &Baselines, tracks: &[Track]) -> Self {
        let mut errors = Self::default();
        for stream in streams(tracks, forecaster.params.period_s, SCORED_PHASES) {
            errors.add_stream(forecaster, baselines, &stream);
        }
        errors
    }

    fn add_stream(&mut self, forecaster: &Forecaster, baselines: &Baselines, stream: &Stream) {
        let direction = forecaster.direction;
        let origins = origins(&stream.packets, direction);
        let features: Array2<f32> = origins.iter().map(|(_, history)| history.features()).collect::<Vec<_>>().into();
        let ridge = baselines.ridge.predict(features.view());
        let kalman = baselines.kalman.as_ref().map(|kalman| kalman.forecasts::<PERIODS>(stream));
        let (mut predictor, mut fed) = (forecaster.predictor(), 0);
        for ((index, mut history), ridge) in origins.into_iter().zip(ridge.rows()) {
            for packet in &stream.packets[fed..=index] {
                match packet {
                    Some(packet) => predictor.receive(packet),
                    None => predictor.miss(),
                }
            }
            fed = index + 1;
            let (mut blind, held) = (predictor, stream.packets[index].unwrap_or_default());
            for (ahead, (sums, truth)) in self.0.iter_mut().zip(&stream.packets[fed..]).enumerate() {
                if ahead > 0 {
                    blind.miss();
                    history.skip(false);
                }
                let (Some(truth), Some(forecast)) = (truth, blind.forecast()) else { continue };
                let mut filtered = held;
                kalman.iter().for_each(|places| filtered[..3].copy_from_slice(&places[index][ahead]));
                let linear = history.packet(&std::array::from_fn(|channel| ridge[ahead * CHANNELS + channel]));
                for (squares, value) in
                    sums.squares.iter_mut().zip([forecast.value, linear, filtered, history.reckon(), held])
                {
                    let errors = direction.difference(truth, &value);
                    squares.iter_mut().zip(errors).for_each(|(sum, error)| *sum += f64::from(error * error));
                }
                sums.count += 1;
                sums.inside += forecast.covers(truth, direction) as u64;
            }
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (sums, other) in self.0.iter_mut().zip(&other.0) {
            (sums.count, sums.inside) = (sums.count + other.count, sums.inside + other.inside);
            sums.squares.as_flattened_mut().iter_mut().zip(other.squares.as_flattened()).for_each(|(a, b)| *a += b);
        }
    }

    pub fn summary(&self, forecaster: &Forecaster) -> Vec<Gap> {
        const SQUARE_DEGREES: f64 = 1f64.to_degrees().to_degrees();
        let telemetry = forecaster.direction == Direction::Telemetry;
        let gap = |(sums, periods): (&Sums, u32)| {
            let root_mean = |channels: std::ops::Range<usize>, factor: f64, position: bool| {
                let root = |squares: [f64; CHANNELS]| {
                    (factor * squares[channels.clone()].iter().sum::<f64>() / sums.count as f64).sqrt() as f32
                };
                let [lstm, ridge, kalman, reckoned, hold_last] = sums.squares.map(root);
                let (kalman, constant_velocity) = (position.then_some(kalman), position.then_some(reckoned));
                ByPredictor { lstm, ridge, kalman, constant_velocity, hold_last }
            };
            Gap {
                seconds: periods * forecaster.params.period_s,
                forecasts: sums.count,
                position_rmse_m: telemetry.then(|| root_mean(0..3, 1.0, true)),
                attitude_rmse_deg: telemetry.then(|| root_mean(3..6, SQUARE_DEGREES / 3.0, false)),
                stick_rmse: (!telemetry).then(|| root_mean(0..4, 0.25, false)),
                inside_band: sums.inside as f32 / (sums.count * forecaster.direction.channels() as u64) as f32,
            }
        };
        self.0.iter().zip(1..).filter(|(sums, _)| sums.count > 0).map(gap).collect()
    }
}
