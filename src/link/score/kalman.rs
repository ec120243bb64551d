//! The Kalman baseline. It gets the same six values, tilt included, and its noises are tuned on the training flights.
//!
//! Along each axis the state is position, velocity, acceleration, and the wind's push. Tilt measures the acceleration,
//! plus that push and drag.

use glam::{Mat4, Vec4};

use crate::link::{Packet, Stream};
use crate::onboard::math::{cos, sin};

const GRAVITY: f32 = 9.807;
const STEPS_PER_SECOND: u32 = 10;
const TUNING_ROUNDS: usize = 8;
/// Tuning looks this far ahead, at about this many packets.
const TUNING_PERIODS: usize = 3;
const TUNING_PACKETS: usize = 4000;

/// How fast velocity and acceleration fade (1/s), drag (1/s), then the variances of jerk, of velocity's random walk, of
/// the wind's change, of a position and of a tilt's acceleration.
type Tuning = [f32; 8];
const FIRST_GUESS: Tuning = [0.05, 1.0, 0.1, 1.0, 0.05, 0.02, 0.01, 0.3];

/// The filter for one kind of axis.
#[derive(Clone, Debug)]
struct Axis {
    transition: Mat4,
    noise: Mat4,
    tuning: Tuning,
}

#[derive(Clone, Debug)]
pub(super) struct Kalman {
    level: Axis,
    vertical: Axis,
}

impl Kalman {
    pub fn tuned(streams: &[Stream], period_s: u32) -> Self {
        // Long training sets are thinned by taking the same share from the middle of every stream.
        let total: usize = streams.iter().map(|stream| stream.packets.len()).sum();
        let kept = |stream: &Stream| {
            let length = stream.packets.len();
            let count = (length as u64 * TUNING_PACKETS.min(total) as u64 / total.max(1) as u64) as usize;
            Stream { packets: stream.packets[(length - count) / 2..][..count].to_vec(), ..*stream }
        };
        let streams: Vec<Stream> = streams.iter().map(kept).collect();
        let tune = |axes: std::ops::Range<usize>| {
            let series: Vec<_> =
                axes.flat_map(|axis| streams.iter().map(move |stream| readings(stream, axis))).collect();
            Axis::tuned(&series, period_s)
        };
        Self { level: tune(0..2), vertical: tune(2..3) }
    }

    /// For each period of the stream, the positions that it forecasts for the `N` after it.
    pub fn forecasts<const N: usize>(&self, stream: &Stream) -> Vec<[[f32; 3]; N]> {
        let mut forecasts = vec![[[0.0; 3]; N]; stream.packets.len()];
        for (axis, filter) in [&self.level, &self.level, &self.vertical].into_iter().enumerate() {
            filter.run(&readings(stream, axis), N, |index, ahead, place| forecasts[index][ahead][axis] = place);
        }
        forecasts
    }
}

/// A position, and on a level axis the acceleration that the tilt would give.
type Reading = Option<(f32, Option<f32>)>;

fn readings(stream: &Stream, axis: usize) -> Vec<Reading> {
    let read = |packet: Packet| {
        let [.., roll, pitch, yaw] = packet;
        let (forward, right) = (-cos(roll) * sin(pitch), sin(roll));
        let lean = [cos(yaw) * forward - sin(yaw) * right, sin(yaw) * forward + cos(yaw) * right];
        (packet[axis], lean.get(axis).map(|lean| GRAVITY * lean))
    };
    stream.packets.iter().map(|packet| packet.map(read)).collect()
}

impl Axis {
    fn new(tuning: Tuning, period_s: u32) -> Self {
        let [velocity_fade, acceleration_fade, _, jerk, walk, gusts, ..] = tuning;
        let dt = 1.0 / STEPS_PER_SECOND as f32;
        let keep = |fade: f32| libm::expf(-fade * dt);
        let velocity = Vec4::new(dt, keep(velocity_fade), 0.0, 0.0);
        let step =
            Mat4::from_cols(Vec4::X, velocity, Vec4::new(0.5 * dt * dt, dt, keep(acceleration_fade), 0.0), Vec4::W);
        let (mut transition, mut noise) = (Mat4::IDENTITY, Mat4::ZERO);
        for _ in 0..period_s * STEPS_PER_SECOND {
            transition = step * transition;
            noise = step * noise * step.transpose() + Mat4::from_diagonal(dt * Vec4::new(0.0, walk, jerk, gusts));
        }
        Self { transition, noise, tuning }
    }

    /// Coordinate descent in the logarithm of each number, with a step that shrinks.
    fn tuned(series: &[Vec<Reading>], period_s: u32) -> Self {
        let mut best = Self::new(FIRST_GUESS, period_s);
        let mut least = best.error(series);
        for round in 0..TUNING_ROUNDS {
            let factor = 1.0 + 3.0 / (1 + round) as f32;
            for index in 0..FIRST_GUESS.len() {
                for factor in [factor, 1.0 / factor] {
                    let mut tuning = best.tuning;
                    tuning[index] *= factor;
                    let candidate = Self::new(tuning, period_s);
                    let error = candidate.error(series);
                    if error < least {
                        (best, least) = (candidate, error);
                        break;
                    }
                }
            }
        }
        best
    }

    /// The squared error, with each length of gap weighted to count alike.
    fn error(&self, series: &[Vec<Reading>]) -> f64 {
        let mut sum = 0.0;
        for readings in series {
            self.run(readings, TUNING_PERIODS, |index, ahead, place| {
                let settled = index >= 2 && readings[index - 2..=index].iter().all(Option::is_some);
                if let (true, Some(Some((truth, _)))) = (settled, readings.get(index + ahead + 1)) {
                    sum += f64::from((place - truth) * (place - truth)) / (ahead + 1).pow(3) as f64;
                }
            });
        }
        sum
    }

    /// Gives `forecast` each period's index, a number of periods to skip, and the position after those.
    fn run(&self, readings: &[Reading], periods: usize, mut forecast: impl FnMut(usize, usize, f32)) {
        let [_, _, drag, .., place_variance, tilt_variance] = self.tuning;
        let first = readings.iter().flatten().next().map_or(0.0, |reading| reading.0);
        let (mut state, mut covariance) = (first * Vec4::X, Mat4::from_diagonal(Vec4::new(1.0, 25.0, 1.0, 1.0)));
        for (index, reading) in readings.iter().enumerate() {
            let mut measure = |row: Vec4, value: f32, variance: f32| {
                let shared = covariance * row;
                let gain = shared / (row.dot(shared) + variance);
                state += gain * (value - row.dot(state));
                covariance -= Mat4::from_cols(gain * shared.x, gain * shared.y, gain * shared.z, gain * shared.w);
            };
            if let Some((place, tilt)) = *reading {
                measure(Vec4::X, place, place_variance);
                tilt.into_iter().for_each(|tilt| measure(Vec4::new(0.0, drag, 1.0, 1.0), tilt, tilt_variance));
            }
            state = self.transition * state;
            covariance = self.transition * covariance * self.transition.transpose() + self.noise;
            covariance = 0.5 * (covariance + covariance.transpose());
            let mut later = state;
            for ahead in 0..periods {
                forecast(index, ahead, later.x);
                later = self.transition * later;
            }
        }
    }
}
