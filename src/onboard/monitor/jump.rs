//! Finds a step in the attitude that the gyro did not feel.
//!
//! A step in the Turn relation alone does not say which side made it. But a faulty gyro goes on
//! disagreeing, and a vehicle cannot turn in no time, so a step between two quiet stretches is the attitude's.

use super::super::geometry::Vec3;

/// The ticks before the step, which resampling smears it over, and after it.
const SIDE: usize = 4;
const SMEAR: usize = 2;
const TICKS: usize = 2 * SIDE + SMEAR;
/// Either side may move by this share of the step.
const FLATNESS: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Jumps {
    /// For the last ticks, oldest first: the Turn mismatch, and the gyro's own turn.
    mismatches: [Vec3; TICKS],
    gyro_turns: [Vec3; TICKS],
}

struct Shape {
    step: Vec3,
    /// The movement within each side.
    sides: [Vec3; 2],
}

impl Shape {
    fn of(changes: &[Vec3; TICKS]) -> Self {
        let mut levels = [Vec3::ZERO; TICKS];
        for tick in 1..TICKS {
            levels[tick] = levels[tick - 1] + changes[tick];
        }
        let pair = |first: usize| (levels[first] + levels[first + 1]) * 0.5;
        let after = SIDE + SMEAR;
        Self {
            step: (pair(after) + pair(after + 2) - pair(0) - pair(2)) * 0.5,
            sides: [pair(2) - pair(0), pair(after + 2) - pair(after)],
        }
    }

    /// Whether it is a step of at least `share` of `size`, between flat sides, along the direction of `size`.
    fn is_step(&self, size: Vec3, share: f32) -> bool {
        let height = self.step.dot(size).abs();
        height >= share * size.dot(size) && self.sides.iter().all(|side| side.dot(size).abs() < FLATNESS * height)
    }
}

impl Jumps {
    pub const NEW: Self = Self { mismatches: [Vec3::UNKNOWN; TICKS], gyro_turns: [Vec3::UNKNOWN; TICKS] };

    pub fn push(&mut self, mismatch: Vec3, gyro_turn: Vec3) {
        for (history, newest) in [(&mut self.mismatches, mismatch), (&mut self.gyro_turns, gyro_turn)] {
            history.copy_within(1.., 0);
            history[TICKS - 1] = newest;
        }
    }

    /// The change of the mismatch across the middle of the window, whatever its shape.
    pub fn change(&self) -> Vec3 {
        Shape::of(&self.mismatches).step
    }

    /// That change, if it is a step and the gyro made none like it.
    pub fn step(&self) -> Option<Vec3> {
        let shape = Shape::of(&self.mismatches);
        let is_attitudes = shape.is_step(shape.step, 0.0) && !Shape::of(&self.gyro_turns).is_step(shape.step, 0.7);
        is_attitudes.then_some(shape.step)
    }
}
