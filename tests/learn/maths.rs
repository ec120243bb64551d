//! The functions that vehicles run, against `f64`.

use std::f64::consts::TAU;

use lapwing::learn::Random;
use lapwing::onboard::{math, network};
use rand::{RngExt, SeedableRng};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn draws(low: f32, high: f32) -> impl Iterator<Item = f32> {
    let mut random = Random::seed_from_u64(3);
    (0..50_000).map(move |_| random.random_range(low..high)).chain([low, high, (low + high) / 2.0])
}

/// Spread evenly over the exponents of `f32`.
fn magnitudes() -> impl Iterator<Item = f32> {
    draws(-125.0, 126.0).map(libm::exp2f)
}

fn check(inputs: impl Iterator<Item = f32>, ours: fn(f32) -> f32, exact: fn(f64) -> f64, allowed: fn(f64) -> f64) {
    for x in inputs {
        let (got, wanted) = (f64::from(ours(x)), exact(x.into()));
        assert!((got - wanted).abs() <= allowed(wanted), "at {x}: {got}, not {wanted}");
    }
}

#[test]
fn activations_are_accurate_and_bounded() {
    check(draws(-12.0, 12.0).chain(magnitudes()), network::tanh, libm::tanh, |_| 4e-7);
    check(draws(-30.0, 30.0), network::sigmoid, |x| 1.0 / (1.0 + libm::exp(-x)), |_| 3e-7);
    assert!(draws(-9.0, 9.0).all(|x| network::tanh(x).abs() <= 1.0 + f32::EPSILON));
}

#[test]
fn roots_exponentials_and_logarithms_are_accurate() {
    check(magnitudes(), math::sqrt, f64::sqrt, |root| 2e-7 * root);
    check(draws(-5.0, 5.0), math::exp, libm::exp, |power| 6e-7 * power);
    check(draws(-87.0, 87.0), math::exp, libm::exp, |power| 5e-6 * power);
    check(magnitudes().chain(draws(0.5, 2.0)), math::ln, libm::log, |log| 1e-7 + 3e-7 * log.abs());
    assert_eq!([math::sqrt(0.0), math::sqrt(-1.0)], [0.0; 2]);
}

#[test]
fn trigonometry_is_accurate() {
    check(draws(-7.0, 7.0), math::sin, libm::sin, |_| 6e-7);
    check(draws(-7.0, 7.0), math::cos, libm::cos, |_| 6e-7);
    check(draws(-100.0, 100.0), math::sin, libm::sin, |_| 1e-5);
    let values: Vec<f32> = draws(-3.0, 3.0).collect();
    for pair in values.windows(2).chain([&[0.0, 0.0][..], &[0.0, -1.0], &[1.0, 0.0], &[-1e30, 1e-30]]) {
        let wanted = libm::atan2(pair[0].into(), pair[1].into());
        assert!((f64::from(math::atan2(pair[0], pair[1])) - wanted).abs() < 6e-7, "at {pair:?}");
    }
}

#[test]
fn wrapping_keeps_the_direction_and_rounding_finds_the_nearest() {
    for angle in draws(-100.0, 100.0) {
        let wrapped = math::wrap_angle(angle);
        assert!(wrapped.abs() <= std::f32::consts::PI + 1e-5);
        assert!(libm::remainder(f64::from(wrapped) - f64::from(angle), TAU).abs() < 1e-5);
    }
    check(draws(-1e5, 1e5), math::round, f64::round, |_| 0.0);
}
