//! What a link did to its packets, and how the receiver coped.

use serde::{Deserialize, Serialize};

use super::Replay;
use crate::link::{Direction, percent};
use crate::onboard::link::predictor::Forecast;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub packets: u64,
    pub lost: u64,
    pub corrupted: u64,
    pub rejected: u64,
    /// Shares of the corrupted packets and of the good ones. Absent if there were none.
    pub corrupted_rejected: Option<f32>,
    pub good_rejected: Option<f32>,
    /// Of what was shown, over every period: metres for telemetry, and a share of full stick for commands.
    pub rmse: f32,
    /// The same for a receiver that believes every packet, and keeps the velocity or the sticks through gaps.
    pub unprotected_rmse: f32,
    /// The share of true values inside the band, where there was one.
    pub inside_band: Option<f32>,
}

impl Delivery {
    /// In sentences.
    pub fn describe(&self, direction: Direction) -> String {
        let Self { packets, lost, corrupted, rejected, .. } = self;
        let amount = |error: f32| match direction {
            Direction::Telemetry => format!("{error:.2} m"),
            Direction::Commands => format!("{} of full stick", percent(Some(error))),
        };
        let caught = (self.corrupted_rejected.unwrap_or(0.0) * *corrupted as f32).round() as u64;
        format!(
            "Of {packets} packets, {lost} were lost and {corrupted} corrupted. The receiver rejected {caught} of the \
             corrupted and {} of the good. It was {} off (RMSE), against {} with no protection.",
            rejected.saturating_sub(caught),
            amount(self.rmse),
            amount(self.unprotected_rmse),
        )
    }

    pub fn of<R: std::borrow::Borrow<Replay>>(replays: impl IntoIterator<Item = R>) -> Self {
        let mut delivery = Self::default();
        let (mut rejected, mut squares, mut shown, mut inside, mut banded) = ([0; 2], [0.0; 2], 0u64, 0, 0);
        for replay in replays {
            let replay @ Replay { direction, ticks, .. } = replay.borrow();
            for (tick, truth) in ticks.iter().filter_map(|tick| Some((tick, tick.truth?))) {
                delivery.packets += 1;
                delivery.lost += u64::from(tick.arrived.is_none());
                delivery.corrupted += u64::from(tick.corrupted());
                rejected[usize::from(tick.corrupted())] += u64::from(tick.rejected);
                let (Some(value), Some(reckoned)) = (tick.shown, tick.reckoned) else { continue };
                shown += 1;
                for (sum, given) in squares.iter_mut().zip([value, reckoned]) {
                    *sum += f64::from(replay.distance(&given, &truth)).powi(2);
                }
                if let Some([low, high]) = tick.band {
                    inside += Forecast { value, low, high, ended: 0.0 }.covers(&truth, *direction) as u64;
                    banded += direction.channels() as u64;
                }
            }
        }
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f32 / whole as f32);
        let [rmse, unprotected_rmse] = squares.map(|sum| (sum / shown.max(1) as f64).sqrt() as f32);
        Self {
            corrupted_rejected: share(rejected[1], delivery.corrupted),
            good_rejected: share(rejected[0], delivery.packets - delivery.lost - delivery.corrupted),
            rejected: rejected[0] + rejected[1],
            inside_band: share(inside, banded),
            rmse,
            unprotected_rmse,
            ..delivery
        }
    }
}
