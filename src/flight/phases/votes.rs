//! The sensors' votes on whether the vehicle moves. No single sensor decides, because any one may be faulty.

use crate::flight::statistics::median;
use crate::flight::{Channel, Flight, Span};

const STEP_S: f64 = 0.5;
/// Each vote looks this far to either side.
const REACH_S: f64 = 1.0;

/// No vehicle in the air holds its attitude this well for two seconds.
const SWAY: f32 = 0.4f32.to_radians();
/// Nor does the calmest hover hold it to a DJI log's last digit.
const PARKED_SWAY: f32 = 0.15f32.to_radians();
/// Above an accelerometer's noise, and below what turning rotors cause.
const SHAKING: f32 = 0.08;
/// In m/s, as are the other speeds.
const WALKING_SPEED: f32 = 1.0;
const RUNNING_SPEED: f32 = 3.0;
const CLIMB_RATE: f32 = 1.0;
/// Above what rotor wash and a few minutes of weather do to a barometer.
const CLEAR_HEIGHT: f32 = 4.0;
const FLYING_AIRSPEED: f32 = 9.0;
/// In m/s²: half of gravity.
const FREE_FALL: f32 = 5.0;
/// The ground's height is the median of the barometer's first few samples.
const GROUND_SAMPLES: usize = 5;

/// What the sensors say of one step of time.
#[derive(Clone, Copy, Debug)]
pub struct Vote {
    pub span: Span,
    pub motion: Motion,
    /// How many sensors show what only flight does: height, speed or free fall.
    pub aloft: usize,
    /// Whether it goes faster than someone carries it, over the ground or through the air.
    pub fast: Option<bool>,
    /// Whether the log has any sensor of height or speed at this time.
    pub sees_travel: bool,
    pub throttle: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Moving,
    /// An inertial sensor and another agree that it stands, and at most one disagrees.
    Resting,
    /// The log has no IMU, but its attitude is stiller than any in flight.
    Parked,
    /// The sensors that there are show no motion, but a calm hover could look the same.
    Quiet,
    Unsure,
}

/// One for each step in which any sensor has a sample, so that a gap in the log costs nothing.
pub fn votes(flight: &Flight, whole: Span) -> Vec<Vote> {
    let heights = flight.samples(Channel::BaroHeight, whole).map(|(_, height)| height);
    let ground = median(heights.take(GROUND_SAMPLES)).unwrap_or(0.0);
    let mut votes = Vec::new();
    let mut start_s = whole.start_s;
    while start_s < whole.end_s {
        let end_s = (start_s + STEP_S).max(start_s.next_up()).min(whole.end_s);
        votes.push(vote(flight, Span::new(start_s, end_s), ground));
        let next = flight
            .streams
            .iter()
            .filter_map(|stream| stream.time_s.get(stream.time_s.partition_point(|&time_s| time_s < end_s)).copied());
        start_s = next.reduce(f64::min).filter(|&next_s| next_s > end_s + 2.0 * REACH_S).unwrap_or(end_s);
    }
    votes
}

fn vote(flight: &Flight, span: Span, ground: f32) -> Vote {
    let middle_s = (span.start_s + span.end_s) / 2.0;
    let window = Span::new(middle_s - REACH_S, middle_s + REACH_S);
    let over = |value: Option<f32>, limit: f32| value.map(|value| value > limit);
    let sway = flight.sway_by_attitude(window);
    let attitude = over(sway, SWAY);
    let imu = [over(flight.sway_by_gyro(window), SWAY), over(flight.shaking(window), SHAKING)];
    let [velocity, position] = flight.speeds(window);
    let climbing = flight.rate_of(Channel::BaroHeight, window).is_some_and(|rate| rate.abs() > CLIMB_RATE);
    let height = flight.median_of(Channel::BaroHeight, window).map(|height| climbing || height - ground > CLEAR_HEIGHT);
    let airspeed = over(flight.median_of(Channel::Airspeed, window), FLYING_AIRSPEED);
    let falling = flight.specific_force(span).map(|force| force.length() < FREE_FALL);

    let travel = [height, over(velocity, WALKING_SPEED), over(position, WALKING_SPEED), airspeed];
    let inertial = [attitude, imu[0], imu[1]];
    let (moving, still) =
        (count(&inertial, true) + count(&travel, true), count(&inertial, false) + count(&travel, false));
    // Idling rotors shake both halves of the IMU, so the two together are not enough.
    let only_shaken = attitude == Some(false) && count(&travel, true) == 0;
    let has_tilt = flight.samples(Channel::Roll, window).next().is_some();
    let is_parked = imu == [None, None] && has_tilt && over(sway, PARKED_SWAY) == Some(false);
    let motion = match (moving, still) {
        (0 | 1, _) if is_parked => Motion::Parked,
        (2.., _) | (1, 0) if !only_shaken => Motion::Moving,
        (0 | 1, _) if count(&inertial, false) >= 2 => Motion::Resting,
        _ if only_shaken => Motion::Quiet,
        (0, 1..) => Motion::Quiet,
        _ => Motion::Unsure,
    };
    let fast = over(velocity.into_iter().chain(position).reduce(f32::min), RUNNING_SPEED);
    Vote {
        span,
        motion,
        aloft: count(&[height, fast, airspeed, falling], true),
        fast: [fast, airspeed].into_iter().flatten().max(),
        sees_travel: travel.iter().any(Option::is_some),
        throttle: flight.throttle_at(middle_s),
    }
}

fn count(opinions: &[Option<bool>], wanted: bool) -> usize {
    opinions.iter().filter(|&&opinion| opinion == Some(wanted)).count()
}
