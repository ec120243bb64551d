//! Conversions that several dialects need.

use std::f64::consts::{PI, TAU};

use crate::flight::statistics::median;
use crate::log::record::Samples;

pub const STANDARD_GRAVITY: f64 = 9.806_65;
pub const RADIANS_PER_DEGREE: f64 = PI / 180.0;
/// The shortest and the longest pulse to a servo or a motor in microseconds, where no parameter says otherwise.
pub const USUAL_PULSES: (f64, f64) = (1000.0, 2000.0);
pub const CENTRE_PULSE: f64 = 1500.0;

/// Roll, pitch and yaw from columns of w, x, y and z that turn body axes into earth axes.
pub fn euler_angles(quaternion: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let mut angles = vec![vec![f32::NAN; quaternion[0].len()]; 3];
    for row in 0..quaternion[0].len() {
        let [w, x, y, z] = [0, 1, 2, 3].map(|part| f64::from(quaternion[part][row]));
        let norm = w * w + x * x + y * y + z * z;
        if (0.5..2.0).contains(&norm) {
            angles[0][row] = libm::atan2f((2.0 * (w * x + y * z)) as f32, (w * w - x * x - y * y + z * z) as f32);
            angles[1][row] = libm::asin((2.0 * (w * y - x * z) / norm).clamp(-1.0, 1.0)) as f32;
            angles[2][row] = libm::atan2f((2.0 * (w * z + x * y)) as f32, (w * w + x * x - y * y - z * z) as f32);
        }
    }
    angles
}

/// An angle in degrees as radians from −π to π.
pub fn wrapped_radians(degrees: f64) -> f64 {
    wrapped(degrees * RADIANS_PER_DEGREE)
}

pub fn wrapped(radians: f64) -> f64 {
    if radians.abs() <= PI { radians } else { libm::remainder(radians, TAU) }
}

/// Height above sea level in the standard atmosphere.
pub fn pressure_height(pascals: f64) -> f32 {
    if pascals > 0.0 { (44_330.77 * (1.0 - libm::pow(pascals / 101_325.0, 0.190_263))) as f32 } else { f32::NAN }
}

/// Where a value lies between two ends, from 0 to 1.
pub fn share(value: f64, (low, high): (f64, f64)) -> f64 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

/// The largest of several columns at each time.
pub fn worst_axis(time_s: &[f64], axes: &[Vec<f32>]) -> Samples {
    let worst = |row: usize| axes.iter().map(|axis| axis[row]).fold(f32::NAN, f32::max);
    time_s.iter().enumerate().map(|(row, &time_s)| (time_s, worst(row).into())).collect()
}

/// Scales a compass that is logged in counts of unknown size, so that its median strength is the earth's usual.
pub fn scale_to_earth_field(axes: &mut [Vec<f32>]) {
    const USUAL_GAUSS: f32 = 0.5;
    let strengths = (0..axes[0].len()).map(|row| axes.iter().map(|axis| axis[row] * axis[row]).sum::<f32>().sqrt());
    if let Some(strength) = median(strengths.filter(|&strength| strength > 0.0)) {
        axes.iter_mut().flatten().for_each(|value| *value *= USUAL_GAUSS / strength);
    }
}
