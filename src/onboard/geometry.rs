//! Vectors and rotations.

use core::array::from_fn;
use core::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub};

use super::math::{atan2, cos, sin, sqrt};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3(pub [f32; 3]);

impl Vec3 {
    pub const ZERO: Self = Self([0.0; 3]);
    pub const UNKNOWN: Self = Self([f32::NAN; 3]);
    pub const AXES: [Self; 3] = [Self([1.0, 0.0, 0.0]), Self([0.0, 1.0, 0.0]), Self([0.0, 0.0, 1.0])];

    /// The three values from `first` on.
    pub fn at(values: &[f32], first: usize) -> Self {
        Self(from_fn(|axis| values[first + axis]))
    }

    /// A quantity that has no horizontal part.
    pub fn vertical(down: f32) -> Self {
        Self([f32::NAN, f32::NAN, down])
    }

    pub fn with_z(self, z: f32) -> Self {
        Self([self[0], self[1], z])
    }

    pub fn dot(self, other: Self) -> f32 {
        self[0] * other[0] + self[1] * other[1] + self[2] * other[2]
    }

    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    pub fn length(self) -> f32 {
        sqrt(self.dot(self))
    }

    /// The product, axis by axis.
    pub fn scaled(self, other: Self) -> Self {
        Self(from_fn(|axis| self[axis] * other[axis]))
    }

    pub fn is_known(self) -> bool {
        self.dot(self).is_finite()
    }

    /// Takes each unknown axis from `other`.
    pub fn or(self, other: Self) -> Self {
        Self(from_fn(|axis| known_or(self[axis], other[axis])))
    }

    pub fn largest_axis(self) -> usize {
        (1..3).fold(0, |best, axis| if self[axis].abs() > self[best].abs() { axis } else { best })
    }
}

/// NaN stands for a missing value throughout the monitor.
pub fn known_or(value: f32, other: f32) -> f32 {
    if value.is_finite() { value } else { other }
}

impl Index<usize> for Vec3 {
    type Output = f32;

    fn index(&self, axis: usize) -> &f32 {
        &self.0[axis]
    }
}

impl IndexMut<usize> for Vec3 {
    fn index_mut(&mut self, axis: usize) -> &mut f32 {
        &mut self.0[axis]
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|axis| self[axis] + other[axis]))
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(from_fn(|axis| self[axis] - other[axis]))
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(from_fn(|axis| self[axis] * factor))
    }
}

impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

/// A unit quaternion. An attitude turns body axes into earth axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation {
    pub w: f32,
    pub xyz: Vec3,
}

impl Rotation {
    pub const IDENTITY: Self = Self { w: 1.0, xyz: Vec3::ZERO };
    pub const UNKNOWN: Self = Self { w: f32::NAN, xyz: Vec3::UNKNOWN };

    /// From roll, pitch and yaw.
    pub fn from_angles(angles: Vec3) -> Self {
        let about = |axis: usize| Self { w: cos(0.5 * angles[axis]), xyz: Vec3::AXES[axis] * sin(0.5 * angles[axis]) };
        about(2) * about(1) * about(0)
    }

    /// From an axis times an angle of under a radian.
    pub fn from_turn(turn: Vec3) -> Self {
        let square = turn.dot(turn);
        Self { w: 1.0 - square * (0.125 - square / 384.0), xyz: turn * (0.5 - square / 48.0) }
    }

    /// The four values from `first` on, w first, at any length.
    pub fn at(values: &[f32], first: usize) -> Self {
        Self { w: values[first], xyz: Vec3::at(values, first + 1) }.normalised()
    }

    pub fn parts(self) -> [f32; 4] {
        [self.w, self.xyz[0], self.xyz[1], self.xyz[2]]
    }

    pub fn dot(self, other: Self) -> f32 {
        self.w * other.w + self.xyz.dot(other.xyz)
    }

    pub fn times(self, factor: f32) -> Self {
        Self { w: self.w * factor, xyz: self.xyz * factor }
    }

    pub fn normalised(self) -> Self {
        self.times(1.0 / sqrt(self.dot(self)))
    }

    pub fn inverse(self) -> Self {
        Self { w: self.w, xyz: -self.xyz }
    }

    pub fn is_known(self) -> bool {
        self.dot(self).is_finite()
    }

    /// The axis times the angle, exact to 0.2% up to a radian.
    pub fn turn(self) -> Vec3 {
        self.xyz * (6.0 / (2.0 + self.w.abs())).copysign(self.w)
    }

    /// Roll, pitch and yaw.
    pub fn angles(self) -> Vec3 {
        let down = self.undo(Vec3::AXES[2]);
        let nose = self.apply(Vec3::AXES[0]);
        let level = sqrt(down[1] * down[1] + down[2] * down[2]);
        Vec3([atan2(down[1], down[2]), atan2(-down[0], level), atan2(nose[1], nose[0])])
    }

    /// The same heading with no tilt.
    pub fn heading(self) -> Self {
        Self { w: self.w, xyz: Vec3([0.0, 0.0, self.xyz[2]]) }.normalised()
    }

    pub fn apply(self, vector: Vec3) -> Vec3 {
        let twice = self.xyz.cross(vector) * 2.0;
        vector + twice * self.w + self.xyz.cross(twice)
    }

    pub fn undo(self, vector: Vec3) -> Vec3 {
        self.inverse().apply(vector)
    }
}

impl Mul for Rotation {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            w: self.w * other.w - self.xyz.dot(other.xyz),
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz),
        }
    }
}
