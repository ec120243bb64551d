//! The autopilot's state filter: an error-state Kalman filter with gyro and accelerometer biases.
//!
//! As on a real autopilot, a measurement far from its prediction is refused, and one that is refused for long
//! enough is believed after all: the state resets to it.

mod covariance;

use glam::{Mat3, Quat, Vec3};

use super::LOOP_S;
use super::vehicle::{Body, GRAVITY, follow, turned};
use crate::flight::{Event, EventLevel, Sensor};
use covariance::{ACCEL_BIAS, ATTITUDE, Covariance, GYRO_BIAS, POSITION, VELOCITY};

const YAW: usize = ATTITUDE + 2;
const DOWN: usize = POSITION + 2;
/// A measurement further off than this many standard deviations is refused.
const GATE: f32 = 5.0;
const RESET_AFTER_S: f64 = 5.0;
const DEAD_RECKONING_S: f64 = 10.0;
/// The lags that the autopilot is set to assume.
const GNSS_LAG_S: f32 = 0.16;
const BARO_LAG_S: f32 = 0.08;
const MAG_LAG_S: f32 = 0.02;
const MAX_GYRO_BIAS: f32 = 0.2;
const MAX_ACCEL_BIAS: f32 = 1.5;
/// Readings are cut to these, so that no fault can make the state overflow.
const MAX_RATE: f32 = 100.0;
const MAX_FORCE: f32 = 500.0;
/// The share of each airspeed sample that goes into the estimate.
const AIRSPEED_WEIGHT: f32 = 0.3;
/// After this many resets of the height, the barometer gives way to GNSS.
const BARO_RESETS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Aid {
    Velocity,
    Position,
    Height,
    Heading,
}

impl Aid {
    /// The first state that it measures, and the deviation that the filter assumes of it.
    fn model(self) -> (usize, f32) {
        match self {
            Self::Velocity => (VELOCITY, 0.3),
            Self::Position => (POSITION, 0.8),
            Self::Height => (DOWN, 0.8),
            Self::Heading => (YAW, 0.12),
        }
    }

    fn name(self) -> &'static str {
        ["velocity", "position", "height", "heading"][self as usize]
    }
}

pub struct Filter {
    state: Body,
    gyro_bias: Vec3,
    accel_bias: Vec3,
    covariance: Covariance,
    earth_field: Vec3,
    /// The latest samples. One that stops coming is held.
    gyro: Vec3,
    accel: Vec3,
    airspeed: f32,
    /// Samples that wait for the next update.
    mag: Option<Vec3>,
    baro_height: Option<f32>,
    gnss: Option<(Vec3, Vec3)>,
    /// For each aid, when it was last believed.
    fused_s: [f64; 4],
    height_resets: u32,
    pub attitude_resets: u32,
    pub events: Vec<Event>,
}

impl Filter {
    /// Starts aligned, as after a minute's wait on the ground.
    pub fn new(start: &Body, earth_field: Vec3) -> Self {
        Self {
            state: *start,
            gyro_bias: Vec3::ZERO,
            accel_bias: Vec3::ZERO,
            covariance: Covariance::new(),
            earth_field,
            gyro: Vec3::ZERO,
            accel: start.to_body(-GRAVITY),
            airspeed: 0.0,
            mag: None,
            baro_height: None,
            gnss: None,
            fused_s: [0.0; 4],
            height_resets: 0,
            attitude_resets: 0,
            events: Vec::new(),
        }
    }

    pub fn estimate(&self) -> Body {
        self.state
    }

    pub fn airspeed(&self) -> f32 {
        self.airspeed
    }

    pub fn accel(&self) -> Vec3 {
        self.accel
    }

    pub fn has_lost_position(&self, time_s: f64) -> bool {
        time_s - self.fused_s[Aid::Position as usize] > DEAD_RECKONING_S
    }

    pub fn receive(&mut self, sensor: Sensor, values: &[f32]) {
        match sensor {
            Sensor::Gyro => self.gyro = Vec3::from_slice(values),
            Sensor::Accel => self.accel = Vec3::from_slice(values),
            Sensor::Mag => self.mag = Some(Vec3::from_slice(values)),
            Sensor::Baro => self.baro_height = Some(values[0]),
            Sensor::Gnss => self.gnss = Some((Vec3::from_slice(values), Vec3::from_slice(&values[3..]))),
            Sensor::Airspeed => self.airspeed += (values[0] - self.airspeed) * AIRSPEED_WEIGHT,
            Sensor::Attitude => {}
        }
    }

    /// Runs one step of the loop on what has been received.
    pub fn update(&mut self, time_s: f64) {
        self.predict();

        let trusts_baro = self.height_resets < BARO_RESETS;
        if let Some(height) = self.baro_height.take().filter(|_| trusts_baro) {
            self.aid(Aid::Height, &[-height + self.state.velocity.z * BARO_LAG_S - self.state.position.z], time_s);
        } else if trusts_baro && time_s - self.fused_s[Aid::Height as usize] > 2.0 * RESET_AFTER_S {
            // A silent barometer gives way too.
            self.height_resets = BARO_RESETS;
        }
        if trusts_baro && self.height_resets == BARO_RESETS {
            self.report(time_s, EventLevel::Error, "Barometer unhealthy; using GNSS height".into());
        }
        if let Some((position, velocity)) = self.gnss.take() {
            let innovation = velocity + self.state.acceleration * GNSS_LAG_S - self.state.velocity;
            self.aid(Aid::Velocity, &innovation.to_array(), time_s);
            let innovation = position + self.state.velocity * GNSS_LAG_S - self.state.position;
            self.aid(Aid::Position, &[innovation.x, innovation.y], time_s);
            if !trusts_baro {
                self.aid(Aid::Height, &[innovation.z], time_s);
            }
        }
        if let Some(field) = self.mag.take() {
            let seen = (turned(self.state.attitude, -self.state.rate * MAG_LAG_S) * field).truncate();
            let known = self.earth_field.truncate();
            self.aid(Aid::Heading, &[libm::atan2f(seen.perp_dot(known), seen.dot(known))], time_s);
        }
    }

    fn predict(&mut self) {
        let state = &mut self.state;
        let rate = self.gyro.clamp_length_max(MAX_RATE) - self.gyro_bias;
        state.attitude = turned(state.attitude, 0.5 * (state.rate + rate) * LOOP_S);
        state.rate = rate;
        let force = state.attitude * (self.accel.clamp_length_max(MAX_FORCE) - self.accel_bias);
        state.position += (state.velocity + 0.5 * LOOP_S * (force + GRAVITY)) * LOOP_S;
        state.velocity += (force + GRAVITY) * LOOP_S;
        // Smoothed, since its one use is to bring a late GNSS velocity up to date.
        state.acceleration += (force + GRAVITY - state.acceleration) * follow(0.5 * GNSS_LAG_S, LOOP_S);
        self.covariance.predict(Mat3::from_quat(state.attitude), force, LOOP_S);
    }

    fn aid(&mut self, aid: Aid, innovations: &[f32], time_s: f64) {
        let (first, sigma) = aid.model();
        let measured = || (first..).zip(innovations.iter().copied());
        let plausible = |(state, innovation): (usize, f32)| {
            innovation * innovation < GATE * GATE * (self.covariance.variance(state) + sigma * sigma)
        };
        let mut correction = [0.0; covariance::STATES];
        if measured().all(plausible) {
            for (state, innovation) in measured() {
                let more = self.covariance.fuse(state, innovation - correction[state], sigma);
                correction.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            }
        } else if time_s - self.fused_s[aid as usize] > RESET_AFTER_S {
            for (state, innovation) in measured() {
                correction[state] = innovation;
                self.covariance.forget(state, sigma);
            }
            self.height_resets += u32::from(aid == Aid::Height);
            self.attitude_resets += u32::from(aid == Aid::Heading);
            self.report(time_s, EventLevel::Warning, format!("State filter reset its {}", aid.name()));
        } else {
            return;
        }
        self.fused_s[aid as usize] = time_s;

        let group = |first: usize| Vec3::from_slice(&correction[first..]);
        self.state.attitude = (Quat::from_scaled_axis(group(ATTITUDE)) * self.state.attitude).normalize();
        self.state.velocity += group(VELOCITY);
        self.state.position += group(POSITION);
        self.gyro_bias = (self.gyro_bias + group(GYRO_BIAS)).clamp_length_max(MAX_GYRO_BIAS);
        self.accel_bias = (self.accel_bias + group(ACCEL_BIAS)).clamp_length_max(MAX_ACCEL_BIAS);
    }

    fn report(&mut self, time_s: f64, level: EventLevel, text: String) {
        self.events.push(Event { time_s, level, text });
    }
}
