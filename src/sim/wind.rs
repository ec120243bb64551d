//! A steady wind that grows with height, and gusts on top of it.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::random::{Random, wander};
use super::vehicle::follow;

const GUST_MEMORY_S: f32 = 4.0;
/// Takes the edge off the gusts, as a vehicle's size does.
const GUST_SMOOTHING_S: f32 = 0.3;
/// The height at which the wind has half its strength, over and above that at the ground.
const SHEAR_HEIGHT_M: f32 = 5.0;

#[derive(Clone, Debug)]
pub struct Wind {
    steady: Vec2,
    gust_sigma: f32,
    gust: Vec3,
    velocity: Vec3,
    random: Random,
}

impl Wind {
    pub fn new(mut random: Random) -> Self {
        let speed = random.between(0.5, 5.0);
        let steady = Vec2::from_angle(random.between(-PI, PI)) * speed;
        Self { steady, gust_sigma: 0.2 + 0.2 * speed, gust: Vec3::ZERO, velocity: Vec3::ZERO, random }
    }

    /// The same steady wind with gusts of its own, for another vehicle nearby.
    pub fn nearby(&mut self) -> Self {
        Self { random: self.random.fork(), ..self.clone() }
    }

    pub fn upwind_heading(&self) -> f32 {
        (-self.steady).to_angle()
    }

    /// The air's velocity over the ground.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    pub fn step(&mut self, height_m: f32, dt: f32) -> Vec3 {
        let gusts = self.gust.to_array().map(|gust| wander(gust, self.gust_sigma, GUST_MEMORY_S, dt, &mut self.random));
        self.gust = gusts.into();
        let aloft = height_m.max(0.0) / (height_m.max(0.0) + SHEAR_HEIGHT_M);
        let strength = 0.3 + 0.7 * aloft;
        let target = (self.steady.extend(0.0) + self.gust) * Vec3::new(strength, strength, 0.4 * aloft);
        self.velocity += (target - self.velocity) * follow(GUST_SMOOTHING_S, dt);
        self.velocity
    }
}
