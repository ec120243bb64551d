//! What each sensor reads: the truth, late, with interference, a scale error, a bias, wander and noise.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use super::random::{Random, wander};
use super::vehicle::{Body, GRAVITY, Vehicle};
use super::{LOOP_S, Noise, Scenario};
use crate::flight::{Airframe, Channel, Sensor};
use crate::onboard::math::wrap_angle;

const DEGREE: f32 = std::f32::consts::PI / 180.0;
const PUBLISHED_ATTITUDE_NOISE: f32 = 0.02 * DEGREE;
const PUBLISHED_GYRO_NOISE: f32 = 0.05 * DEGREE;
pub const ACCEL_RANGE: f32 = 16.0 * GRAVITY.z;
const GYRO_RANGE: f32 = 2000.0 * DEGREE;
const LONGEST_LAG_STEPS: usize = 10;

type Readings = [f32; Channel::ALL.len()];

/// One channel's errors, each as a standard deviation.
#[derive(Clone, Copy, Default)]
struct Errors {
    white: f32,
    bias: f32,
    scale: f32,
    wander: f32,
    wander_s: f32,
}

impl Errors {
    fn typical(channel: Channel) -> Self {
        let (white, bias, scale, wander, wander_s) = match (channel.sensor(), channel) {
            (Sensor::Attitude, _) => return Self::default(),
            (Sensor::Gyro, _) => (0.6 * DEGREE, 0.08 * DEGREE, 0.004, 0.05 * DEGREE, 60.0),
            (Sensor::Accel, _) => (0.35, 0.05, 0.003, 0.03, 30.0),
            (Sensor::Mag, _) => (0.003, 0.004, 0.01, 0.002, 20.0),
            (Sensor::Baro, _) => (0.12, 0.0, 0.01, 0.3, 4.0),
            (_, Channel::GnssDown) => (0.04, 0.0, 0.0, 1.8, 60.0),
            (Sensor::Gnss, _) if channel.is_position() => (0.02, 0.0, 0.0, 0.7, 60.0),
            (_, Channel::GnssVelDown) => (0.08, 0.0, 0.0, 0.07, 2.0),
            (Sensor::Gnss, _) => (0.05, 0.0, 0.0, 0.04, 2.0),
            (Sensor::Airspeed, _) => (0.25, 0.2, 0.015, 0.15, 5.0),
        };
        Self { white, bias, scale, wander, wander_s }
    }

    fn of(channel: Channel, noise: Noise) -> Self {
        if (channel.sensor(), noise) == (Sensor::Gyro, Noise::Published) {
            return Self { white: PUBLISHED_GYRO_NOISE, ..Self::default() };
        }
        let (Self { white, bias, scale, wander, wander_s }, level) = (Self::typical(channel), noise.level());
        Self { white: white * level, bias: bias * level, scale: scale * level, wander: wander * level, wander_s }
    }
}

impl Noise {
    fn level(self) -> f32 {
        match self {
            Self::Typical | Self::Published => 1.0,
            Self::Rough => 2.0,
            Self::Ideal => 0.0,
        }
    }
}

struct Axis {
    errors: Errors,
    gain: f32,
    bias: f32,
    wander: f32,
}

struct Device {
    sensor: Sensor,
    instance: u8,
    period_steps: u32,
    lag_steps: usize,
    /// Whether the motors' vibration sets its noise.
    shaken: bool,
    axes: Vec<Axis>,
    random: Random,
}

impl Device {
    fn new(sensor: Sensor, instance: u8, noise: Noise, mut random: Random) -> Self {
        let (period_steps, lag_steps) = match sensor {
            Sensor::Attitude | Sensor::Gyro | Sensor::Accel => (1, 0),
            Sensor::Mag => (2, 1),
            Sensor::Baro | Sensor::Airspeed => (5, 4),
            Sensor::Gnss => (10, random.between(6.0, LONGEST_LAG_STEPS as f32) as usize),
        };
        let axis = |&channel| {
            let errors = Errors::of(channel, noise);
            let gain = 1.0 + errors.scale * random.normal();
            Axis { errors, gain, bias: errors.bias * random.normal(), wander: 0.0 }
        };
        let axes = sensor.channels().iter().map(axis).collect();
        let shaken = sensor == Sensor::Accel || (sensor == Sensor::Gyro && noise != Noise::Published);
        let lag_steps = if noise == Noise::Ideal { 0 } else { lag_steps };
        Self { sensor, instance, period_steps, lag_steps, shaken, axes, random }
    }

    /// Adds its errors to the true values.
    fn spoil(&mut self, values: &mut [f32], shaking: f32) {
        let dt = self.period_steps as f32 * LOOP_S;
        let range = match self.sensor {
            Sensor::Gyro => GYRO_RANGE,
            Sensor::Accel => ACCEL_RANGE,
            _ => f32::INFINITY,
        };
        for (value, axis) in values.iter_mut().zip(&mut self.axes) {
            let white = axis.errors.white * if self.shaken { shaking } else { 1.0 };
            axis.wander = wander(axis.wander, axis.errors.wander, axis.errors.wander_s, dt, &mut self.random);
            *value = (axis.gain * *value + axis.bias + axis.wander + white * self.random.normal()).clamp(-range, range);
        }
    }
}

/// How hard the motors shake the vehicle: 1 in a hover.
pub fn shaking(load: f32) -> f32 {
    0.1 + 0.9 * load.sqrt()
}

pub struct Sensors {
    devices: Vec<Device>,
    noise: Noise,
    /// The latest first.
    history: VecDeque<Readings>,
    last_velocity: Vec3,
    earth_field: Vec3,
    /// The field of the motors' current at the compass, in a hover.
    current_field: Vec3,
    /// The height that the rotors' wash takes off the barometer, in a hover.
    wash_m: f32,
    /// The height that airflow adds to the barometer, for each (m/s)².
    suction: f32,
    random: Random,
}

impl Sensors {
    pub fn new(scenario: &Scenario, mut random: Random) -> Self {
        let mut devices = Vec::new();
        for (instance, sensor) in [0, 1].into_iter().flat_map(|instance| Sensor::ALL.map(|sensor| (instance, sensor))) {
            let faulty = scenario.faults.iter().any(|fault| (fault.channel.sensor(), fault.instance) == (sensor, 1));
            let spare = scenario.spare_sensors && !matches!(sensor, Sensor::Gnss | Sensor::Airspeed);
            let fitted =
                sensor != Sensor::Attitude && (sensor != Sensor::Airspeed || scenario.airframe == Airframe::Plane);
            let device = Device::new(sensor, instance, scenario.noise, random.fork());
            devices.extend((fitted && (instance == 0 || spare || faulty)).then_some(device));
        }
        let level = scenario.noise.level();
        let has_rotors = f32::from(scenario.airframe == Airframe::Multirotor);
        let horizontal = Vec2::from_angle(random.between(-0.15, 0.15)) * random.between(0.18, 0.26);
        Self {
            devices,
            noise: scenario.noise,
            history: VecDeque::new(),
            last_velocity: Vec3::ZERO,
            earth_field: horizontal.extend(random.between(0.38, 0.48)),
            current_field: level * random.between(0.006, 0.02) * random.normal3().normalize_or(Vec3::Z),
            wash_m: level * has_rotors * random.between(0.3, 0.9),
            suction: level * random.between(0.002, 0.004) * (1.0 + 2.0 * has_rotors),
            random,
        }
    }

    /// In earth axes and gauss.
    pub fn earth_field(&self) -> Vec3 {
        self.earth_field
    }

    /// Hands over each sample that is due at this step of the loop.
    pub fn sample(
        &mut self,
        step: u32,
        vehicle: &dyn Vehicle,
        wind: Vec3,
        deliver: &mut dyn FnMut(Sensor, u8, &mut [f32]),
    ) {
        let load = vehicle.load();
        let readings = self.undisturbed(vehicle.body(), wind, load);
        self.history.truncate(LONGEST_LAG_STEPS);
        self.history.push_front(readings);
        for device in self.devices.iter_mut().filter(|device| step.is_multiple_of(device.period_steps)) {
            let mut readings = self.history[device.lag_steps.min(self.history.len() - 1)];
            let values = &mut readings[device.sensor.range()];
            device.spoil(values, shaking(load));
            deliver(device.sensor, device.instance, values);
        }
    }

    /// What flawless sensors would read where these are mounted.
    fn undisturbed(&mut self, body: &Body, wind: Vec3, load: f32) -> Readings {
        // The mean over the step, as an accelerometer's filter gives, so that no jolt falls between samples.
        let acceleration = (body.velocity - std::mem::replace(&mut self.last_velocity, body.velocity)) / LOOP_S;
        let airflow = body.to_body(body.velocity - wind);
        let mut readings = Readings::default();
        for (first, vector) in [
            (Channel::GyroX, body.rate),
            (Channel::AccelX, body.to_body(acceleration - GRAVITY)),
            (Channel::MagX, body.to_body(self.earth_field) + self.current_field * load),
            (Channel::GnssNorth, body.position),
            (Channel::GnssVelNorth, body.velocity),
        ] {
            vector.write_to_slice(&mut readings[first as usize..]);
        }
        readings[Channel::BaroHeight as usize] =
            -body.position.z - self.wash_m * load + self.suction * airflow.length_squared();
        readings[Channel::Airspeed as usize] = airflow.x.max(0.0);
        readings
    }

    /// The attitude that goes to the controller and the log.
    pub fn reported_attitude(&mut self, truth: &Body, estimate: &Body) -> [f32; 3] {
        match self.noise {
            Noise::Published => {
                truth.euler().map(|angle| wrap_angle(angle + PUBLISHED_ATTITUDE_NOISE * self.random.normal()))
            }
            _ => estimate.euler(),
        }
    }
}
