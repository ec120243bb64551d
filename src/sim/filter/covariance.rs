//! The uncertainty of the filter's 15 error states.

use glam::{Mat3, Vec3};

pub const STATES: usize = 15;
// Where each group of three starts. The attitude error is about earth axes.
pub const ATTITUDE: usize = 0;
pub const VELOCITY: usize = 3;
pub const POSITION: usize = 6;
pub const GYRO_BIAS: usize = 9;
pub const ACCEL_BIAS: usize = 12;

/// Standard deviations of each group at the start, and of its random walk over one second.
const INITIAL: [f64; 5] = [0.02, 0.1, 0.3, 0.002, 0.05];
const WALK: [f64; 5] = [0.003, 0.08, 0.02, 0.0004, 0.004];

pub struct Covariance([[f64; STATES]; STATES]);

impl Covariance {
    pub fn new() -> Self {
        let mut covariance = Self([[0.0; STATES]; STATES]);
        (0..STATES).for_each(|state| covariance.forget(state, INITIAL[state / 3] as f32));
        covariance
    }

    /// Gives a state a new deviation, and no tie to any other.
    pub fn forget(&mut self, state: usize, sigma: f32) {
        self.0[state] = [0.0; STATES];
        self.0.iter_mut().for_each(|row| row[state] = 0.0);
        self.0[state][state] = f64::from(sigma * sigma);
    }

    /// `P ← F·P·Fᵀ + Q`, with the specific force in earth axes.
    pub fn predict(&mut self, earth_from_body: Mat3, force: Vec3, dt: f32) {
        let tilt_to_acceleration = Mat3::from_cols(Vec3::X.cross(force), Vec3::Y.cross(force), Vec3::Z.cross(force));
        // F is the identity plus these blocks. In this order each reads rows that are not yet changed.
        let blocks = [
            (POSITION, VELOCITY, Mat3::IDENTITY),
            (VELOCITY, ATTITUDE, tilt_to_acceleration),
            (VELOCITY, ACCEL_BIAS, -earth_from_body),
            (ATTITUDE, GYRO_BIAS, -earth_from_body),
        ];
        for _ in 0..2 {
            for (to, from, block) in blocks {
                for column in 0..3 {
                    let source = self.0[from + column];
                    for row in 0..3 {
                        add_scaled(&mut self.0[to + row], f64::from(block.col(column)[row] * dt), &source);
                    }
                }
            }
            self.0 = std::array::from_fn(|row| std::array::from_fn(|column| self.0[column][row]));
        }
        for state in 0..STATES {
            self.0[state][state] += WALK[state / 3] * WALK[state / 3] * f64::from(dt);
        }
    }

    pub fn variance(&self, state: usize) -> f32 {
        self.0[state][state] as f32
    }

    /// Takes in a direct measurement of one state, and gives the correction to them all.
    pub fn fuse(&mut self, state: usize, innovation: f32, sigma: f32) -> [f32; STATES] {
        let shared = self.0[state];
        let gain = shared.map(|value| value / (shared[state] + f64::from(sigma * sigma)));
        for (row, gain) in self.0.iter_mut().zip(gain) {
            add_scaled(row, -gain, &shared);
        }
        gain.map(|gain| gain as f32 * innovation)
    }
}

fn add_scaled(sum: &mut [f64; STATES], scale: f64, values: &[f64; STATES]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += scale * value;
    }
}
