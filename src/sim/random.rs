//! Seeded random numbers that are the same on every target.
//!
//! Inlined at every draw, they would add 40 kB to the download.

use glam::Vec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// One of a seed's many generators. No two seeds share any.
    pub fn numbered(seed: u64, number: u64) -> Self {
        Self::new(Self::new(seed).0.random::<u64>() ^ number)
    }

    /// An independent generator, so that what one part draws cannot shift another part's numbers.
    pub fn fork(&mut self) -> Self {
        Self::new(self.0.random())
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    pub fn sign(&mut self) -> f32 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    pub fn normal(&mut self) -> f32 {
        self.0.sample(StandardNormal)
    }

    pub fn normal3(&mut self) -> Vec3 {
        Vec3::new(self.normal(), self.normal(), self.normal())
    }
}

/// Moves a first-order Gauss–Markov process on: noise of deviation `sigma` that forgets over `memory_s`.
pub fn wander(value: f32, sigma: f32, memory_s: f32, dt: f32, random: &mut Random) -> f32 {
    let keep = memory_s / (memory_s + dt);
    keep * value + sigma * (1.0 - keep * keep).sqrt() * random.normal()
}
