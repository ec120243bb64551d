//! Unbroken healthy flight at 10 Hz, and its split into training and test.

use std::ops::Range;

use super::{ANGLES, ticks};
use crate::diagnose::assess::judged;
use crate::diagnose::sensors::feed::Feed;
use crate::diagnose::sensors::line_up;
use crate::flight::{Channel, Context, Flight, Sensor, Stream};
use crate::onboard::geometry::{Vec3, known_or};
use crate::onboard::monitor::frame::TICK_S;
use crate::onboard::monitor::motion::Motion;
use crate::sim::fault::Fault;
use crate::sim::{Noise, Scenario, fly};

const SHORTEST_S: f32 = 10.0;
/// A test needs room for a fault, with healthy flight before it and its judging after.
const SHORTEST_TEST_S: f32 = 40.0;
/// With few logs, this share of each teaches.
const TEACHING_SHARE: f32 = 0.55;
/// Each seed of an experiment has this many simulated flights of its own. The second half of them test.
const FLIGHTS_PER_SEED: u64 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub angles: Vec3,
    /// The gyro's mean since the last tick.
    pub rates: Vec3,
    /// Height, climb rate and wind speed. NaN where the log has none.
    pub air: [f32; 3],
}

#[derive(Clone, Debug)]
pub struct Stretch(pub Vec<Tick>);

impl Stretch {
    /// None if the flight has no attitude, or no gyro that is fast enough.
    pub fn all_of(flight: &Flight) -> Vec<Self> {
        let judged = judged(flight);
        let feed = Feed::new(flight, &judged);
        let (params, recording) = line_up(&[feed], feed.timing());
        let tick = |(frames, &time_s): (&[_], &f64)| {
            let (before, now) = (&frames[0], &frames[1]);
            let motion = Motion::between(before, now, &params);
            let wind = |name| flight.context(name).and_then(|signal| signal.held_at(time_s)).unwrap_or(f32::NAN);
            let air = [
                known_or(before.value(Channel::BaroHeight), -before.value(Channel::GnssDown)),
                -known_or(before.value(Channel::GnssVelDown), motion.sink / TICK_S),
                Vec3([wind(Context::WindNorth), wind(Context::WindEast), 0.0]).length(),
            ];
            let (angles, rates) = (now.vector(Channel::Roll), motion.gyro_turn.turn() * (1.0 / TICK_S));
            (now.is_judged() && angles.is_known() && rates.is_known()).then_some(Tick { angles, rates, air })
        };
        let all: Vec<Option<Tick>> = recording.frames.windows(2).zip(&recording.time_s).map(tick).collect();
        let runs = all.split(Option::is_none).filter(|run| run.len() >= ticks(SHORTEST_S));
        runs.map(|run| Self(run.iter().flatten().copied().collect())).collect()
    }

    pub fn angle(&self, axis: usize, tick: usize) -> f32 {
        self.0[tick].angles[axis]
    }

    fn part(&self, ticks: Range<usize>) -> Self {
        Self(self.0[ticks].to_vec())
    }

    /// The fault's times count from the first tick.
    pub fn with_fault(&self, fault: Fault) -> Self {
        let mut stream = Stream::new(Sensor::Attitude, 0);
        (0..).zip(&self.0).for_each(|(index, tick)| stream.push(f64::from(index) * f64::from(TICK_S), &tick.angles.0));
        let mut flight = Flight { streams: vec![stream], ..Flight::default() };
        // A fault that starts after the end changes nothing.
        fault.write_into(&mut flight, 0).ok();
        let angles = |index: usize| Vec3(ANGLES.map(|angle| flight.streams[0].columns[angle.axis()][index]));
        Self(self.0.iter().enumerate().map(|(index, &tick)| Tick { angles: angles(index), ..tick }).collect())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Split {
    pub training: Vec<Stretch>,
    pub test: Vec<Stretch>,
}

impl Split {
    /// Each flight is of another quadrotor, in other weather.
    pub fn simulated(noise: Noise, seed: u32, training_s: f32, test_flights: usize) -> Self {
        let flights = |first: u64| {
            let seeds = (first..first + FLIGHTS_PER_SEED / 2).map(|flight| FLIGHTS_PER_SEED * u64::from(seed) + flight);
            seeds.flat_map(|seed| Stretch::all_of(&fly(&Scenario { seed, noise, ..Scenario::default() }).flight))
        };
        let test = flights(FLIGHTS_PER_SEED / 2).filter(can_test).take(test_flights).collect();
        Self { training: first_seconds(flights(0), training_s), test }
    }

    /// With three flights or more that are long enough, every third tests. With fewer, the end of each does.
    pub fn logged(flights: Vec<Vec<Stretch>>, seed: u32, training_s: f32) -> Result<Self, String> {
        let mut split = Self::default();
        let (long, short): (Vec<_>, Vec<_>) = flights.into_iter().partition(|flight| flight.iter().any(can_test));
        let is_by_flight = long.len() >= 3;
        for (index, flight) in long.into_iter().enumerate() {
            for stretch in flight {
                let (length, tests) = (stretch.0.len(), index % 3 == seed as usize % 3);
                let cut = match is_by_flight {
                    true if tests => 0,
                    true => length,
                    false => {
                        ((length as f32 * TEACHING_SHARE) as usize).min(length.saturating_sub(ticks(SHORTEST_TEST_S)))
                    }
                };
                split.training.push(stretch.part(0..cut));
                split.test.extend(Some(stretch.part(cut..length)).filter(can_test));
            }
        }
        split.training.extend(short.into_iter().flatten());
        split.training.retain(|stretch| stretch.0.len() >= ticks(SHORTEST_S));
        // Every flight gives the same share of itself, so that a long one does not crowd out the others.
        let share = (training_s / seconds(&split.training)).min(1.0);
        split.training.iter_mut().for_each(|stretch| stretch.0.truncate((stretch.0.len() as f32 * share) as usize));
        if split.training.is_empty() || split.test.is_empty() {
            return Err(format!(
                "the logs hold too little flight with both an attitude and a gyro of 8 Hz or more; \
                 give one with at least {} s of it unbroken",
                SHORTEST_S + SHORTEST_TEST_S
            ));
        }
        Ok(split)
    }

    /// The same test, with the first part of the training.
    pub fn with_share(&self, share: f32) -> Self {
        let training = first_seconds(self.training.iter().cloned(), share * seconds(&self.training));
        Self { training, test: self.test.clone() }
    }
}

fn can_test(stretch: &Stretch) -> bool {
    stretch.0.len() >= ticks(SHORTEST_TEST_S)
}

fn seconds(stretches: &[Stretch]) -> f32 {
    stretches.iter().map(|stretch| stretch.0.len()).sum::<usize>() as f32 * TICK_S
}

fn first_seconds(mut stretches: impl Iterator<Item = Stretch>, seconds: f32) -> Vec<Stretch> {
    let (mut first, mut wanted) = (Vec::new(), ticks(seconds));
    while wanted > 0
        && let Some(mut stretch) = stretches.next()
    {
        stretch.0.truncate(wanted);
        wanted -= stretch.0.len();
        first.push(stretch);
    }
    first
}
