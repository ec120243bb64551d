//! The experiment's figures.

use serde::{Deserialize, Serialize};

use super::Settings;
use super::flights::Flights;
use crate::flight::Span;
use crate::job::JobError;
use crate::job::operator::provenance::Provenance;
use crate::link::replay::{Delivery, Impairment};
use crate::link::score::{self, Baselines, Gap, GapErrors, Savings};
use crate::link::{Direction, Forecaster, LinkModel, Track};
use crate::progress::{OnProgress, Progress};

/// Rejection is scored on a link that only corrupts, and does so to this share of its packets.
const CORRUPTION: f32 = 0.05;
const HEADLINE_GAP_S: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(remote = "Self")]
pub struct Report {
    #[serde(flatten)]
    pub provenance: Provenance<Settings>,
    #[serde(flatten)]
    pub scores: Scores,
    pub notes: Vec<String>,
}
crate::wire::in_order!(Report { provenance, scores, notes });

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(remote = "Self")]
pub struct Scores {
    #[serde(flatten)]
    pub telemetry: DirectionScores,
    pub packets_saved: Savings,
    /// Absent if the flights have no commands.
    pub commands: Option<DirectionScores>,
    pub flights: Vec<FlightScores>,
}
crate::wire::in_order!(Scores { telemetry, packets_saved, commands, flights });

/// Over all the test flights together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectionScores {
    pub weights: usize,
    /// Of logged flight, without the simulated.
    pub training_s: f64,
    pub test_s: f64,
    pub gaps: Vec<Gap>,
    /// On a link that corrupts one packet in twenty and does nothing else.
    pub rejection: Delivery,
    /// On the link of the settings.
    pub delivery: Delivery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlightScores {
    pub name: String,
    pub seconds: f64,
    pub gaps: Vec<Gap>,
    /// Where the log itself lacks packets, as a .tlog does when its link drops.
    pub holes: Vec<Span>,
}

impl Scores {
    /// The result in a sentence, which names a baseline that did better.
    pub fn headline(&self) -> String {
        let gaps = &self.telemetry.gaps;
        let gap = gaps.iter().find(|gap| gap.seconds >= HEADLINE_GAP_S).or(gaps.last());
        let Some((seconds, errors)) = gap.and_then(|gap| Some((gap.seconds, gap.position_rmse_m?))) else {
            return "The test flights have too few packets in a row to score a gap.".into();
        };
        let best = errors.named().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 < errors.lstm);
        format!(
            "After {seconds} s without a packet the forecast is {:.2} m off, and constant velocity {:.2} m.{}",
            errors.lstm,
            errors.constant_velocity.unwrap_or_default(),
            best.map_or_else(String::new, |(name, error)| format!(" {name} does best here, at {error:.2} m.")),
        )
    }

    pub(super) fn of(
        model: &LinkModel,
        flights: &Flights,
        settings: &Settings,
        progress: OnProgress,
    ) -> Result<Self, JobError> {
        let tracks: Vec<Track> = flights.test.iter().map(|leg| leg.telemetry.clone()).collect();
        let (telemetry, each) = DirectionScores::of(&model.telemetry, flights, &tracks, settings, progress)?;
        let flight = |(leg, gaps): (&super::flights::Leg, Vec<Gap>)| FlightScores {
            name: leg.name.clone(),
            seconds: leg.telemetry.seconds(),
            gaps,
            holes: leg.telemetry.stream(settings.network.period_s, 0).holes(),
        };
        let packets_saved = Savings::of(&model.telemetry, &tracks, settings.tolerance());
        let tracks: Vec<Track> = flights.test.iter().filter_map(|leg| leg.commands.clone()).collect();
        let taught = flights.for_training(Direction::Commands).iter().any(|tracks| !tracks.is_empty());
        let commands = match &model.commands {
            Some(commands) if !tracks.is_empty() && taught => {
                Some(DirectionScores::of(commands, flights, &tracks, settings, progress)?.0)
            }
            _ => None,
        };
        Ok(Self { telemetry, packets_saved, commands, flights: flights.test.iter().zip(each).map(flight).collect() })
    }
}

impl DirectionScores {
    /// With each track's own gaps.
    fn of(
        forecaster: &Forecaster,
        flights: &Flights,
        tracks: &[Track],
        settings: &Settings,
        progress: OnProgress,
    ) -> Result<(Self, Vec<Vec<Gap>>), JobError> {
        let stage = format!("Scoring {}", forecaster.direction.name());
        progress(Progress::new(&stage, 0.0));
        let [simulated, logged] = flights.for_training(forecaster.direction);
        // Simulated flights only pull a linear model away from real ones, so the baselines get them as a last resort.
        let baselines = Baselines::fit(if logged.is_empty() { simulated } else { logged }, settings.network.period_s)?;
        let (mut all, mut each) = (GapErrors::default(), Vec::new());
        for (index, track) in tracks.iter().enumerate() {
            let errors = GapErrors::of(forecaster, &baselines, std::slice::from_ref(track));
            all.add(&errors);
            each.push(errors.summary(forecaster));
            progress(Progress::new(&stage, (index + 1) as f32 / (tracks.len() + 1) as f32));
        }
        let corrupting = Impairment { corruption: CORRUPTION, seed: settings.impairment.seed, ..Impairment::NONE };
        let scores = Self {
            weights: forecaster.weight_count(),
            training_s: logged.iter().fold(0.0, |sum, track| sum + track.seconds()),
            test_s: tracks.iter().map(Track::seconds).sum(),
            gaps: all.summary(forecaster),
            rejection: score::delivery(forecaster, tracks, &corrupting),
            delivery: score::delivery(forecaster, tracks, &settings.impairment),
        };
        Ok((scores, each))
    }
}
