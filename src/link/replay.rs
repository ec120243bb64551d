//! A stream of packets through a link that loses, delays and corrupts them, and what the receiver makes of it.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::params::DirectionName;
use super::{Direction, Forecaster, Packet, Stream, percent};
use crate::learn::{LearnError, Random, require};
use crate::onboard::link::history::History;
use crate::onboard::link::predictor::Forecast;
use crate::onboard::link::receiver::Fate;

/// What corruption adds to, or takes from, one value of a packet.
const WRONG_METRES: f32 = 10.0;
const WRONG_RADIANS: f32 = 45f32.to_radians();
const WRONG_STICK: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Impairment {
    /// The chance that a packet is lost by itself.
    pub loss: f32,
    /// The share of the time that the link is out altogether.
    pub outage: f32,
    /// The mean length of one such burst.
    pub burst_s: f32,
    /// The receiver must forecast across this, rounded up to whole periods.
    pub delay_s: f32,
    /// The chance that one of a packet's values is off by 10 m, 45° or full stick.
    pub corruption: f32,
    pub seed: u64,
}

impl Default for Impairment {
    fn default() -> Self {
        Self { loss: 0.1, outage: 0.1, burst_s: 3.0, delay_s: 0.0, corruption: 0.03, seed: 1 }
    }
}

impl Impairment {
    /// Only the log's own holes are left.
    pub const NONE: Self = Self { loss: 0.0, outage: 0.0, burst_s: 1.0, delay_s: 0.0, corruption: 0.0, seed: 1 };

    pub fn check(&self) -> Result<(), LearnError> {
        require((0.0..=0.9).contains(&self.loss), "loss", "a share from 0 to 0.9")?;
        require((0.0..=0.5).contains(&self.outage), "outage", "a share from 0 to 0.5")?;
        require((1.0..=30.0).contains(&self.burst_s), "burst", "from 1 to 30 seconds")?;
        require((0.0..=5.0).contains(&self.delay_s), "delay", "from 0 to 5 seconds")?;
        require((0.0..=0.5).contains(&self.corruption), "corruption", "a share from 0 to 0.5")
    }

    /// What arrives of each packet. Bursts follow Gilbert's chain of two states.
    fn carry(&self, stream: &Stream, direction: Direction) -> Vec<Option<Packet>> {
        let mut random = Random::seed_from_u64(self.seed);
        let recover = (stream.period_s as f32 / self.burst_s).min(1.0);
        let fail = recover * self.outage / (1.0 - self.outage);
        let mut out = false;
        let carry = |packet: &Option<Packet>| {
            // The same draws whatever happens, so that changing one setting moves nothing else.
            let [burst, loss, corruption, which, sign]: [f32; 5] = std::array::from_fn(|_| random.random());
            out = if out { burst >= recover } else { burst < fail };
            let mut packet = packet.filter(|_| !out && loss >= self.loss)?;
            if corruption < self.corruption {
                let channel = (which * direction.channels() as f32) as usize;
                let size = match (direction, channel) {
                    (Direction::Commands, _) => WRONG_STICK,
                    (_, 0..3) => WRONG_METRES,
                    _ => WRONG_RADIANS,
                };
                packet[channel] += size.copysign(sign - 0.5);
                packet = direction.wrap(packet);
            }
            Some(packet)
        };
        stream.packets.iter().map(carry).collect()
    }
}

/// One period, as the operator's screen or the vehicle has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub time_s: f64,
    /// Absent where the log itself has a hole.
    pub truth: Option<Packet>,
    /// What became of this period's packet, however late.
    pub arrived: Option<Packet>,
    pub rejected: bool,
    /// What the receiver gives for now: the packet, or else its forecast. Absent before the first packet.
    pub shown: Option<Packet>,
    /// The ends of the 90% band, when a forecast is shown.
    pub band: Option<[Packet; 2]>,
    /// What a receiver that believes every packet, and keeps the velocity through gaps, would give.
    pub reckoned: Option<Packet>,
}

impl Tick {
    pub fn corrupted(&self) -> bool {
        self.arrived.is_some() && self.arrived != self.truth
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    #[serde(with = "DirectionName")]
    pub direction: Direction,
    pub sent: Stream,
    /// One for each of its packets.
    pub ticks: Vec<Tick>,
}

impl Replay {
    /// The forecaster and the impairment must have passed their checks.
    pub fn run(forecaster: &Forecaster, stream: &Stream, impairment: &Impairment) -> Self {
        let direction = forecaster.direction;
        let arrivals = impairment.carry(stream, direction);
        let delay = (impairment.delay_s / stream.period_s as f32).ceil() as usize;
        let blank = |(index, (&truth, &arrived))| Tick {
            time_s: stream.time_s(index),
            truth,
            arrived,
            rejected: false,
            shown: None,
            band: None,
            reckoned: None,
        };
        let mut ticks: Vec<Tick> = stream.packets.iter().zip(&arrivals).enumerate().map(blank).collect();
        let (mut receiver, mut naive) = (forecaster.receiver(), History::new(direction));
        for (index, arrived) in arrivals.iter().enumerate() {
            let due = if delay == 0 { receiver.forecast(0) } else { None };
            let fate = receiver.tick(arrived.as_ref());
            ticks[index].rejected = fate == Fate::Rejected;
            // By the time that this packet is in, it is `delay` periods later.
            let Some(now) = ticks.get_mut(index + delay) else { continue };
            let forecast = if delay == 0 { due } else { receiver.forecast(delay as u32 - 1) };
            if delay == 0 && fate == Fate::Accepted {
                now.shown = *arrived;
            } else if let Some(Forecast { value, low, high, .. }) = forecast {
                (now.shown, now.band) = (Some(value), Some([low, high]));
            }
            match arrived {
                Some(packet) => naive.push(packet),
                None => naive.skip(false),
            }
            now.reckoned = (naive.seen > 0).then(|| naive.reckon_over((naive.missed as usize + delay) as f32));
        }
        Self { direction, sent: stream.clone(), ticks }
    }

    /// Metres between two positions, or the root mean square over the sticks.
    pub fn distance(&self, a: &Packet, b: &Packet) -> f32 {
        let (channels, weight) = if self.direction == Direction::Telemetry { (3, 1.0) } else { (4, 0.25) };
        (weight * (0..channels).map(|i| (a[i] - b[i]) * (a[i] - b[i])).sum::<f32>()).sqrt()
    }
}

/// What a link did to its packets, and how the receiver coped.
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
