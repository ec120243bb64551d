//! Healthy flights: they obey the relations that diagnosis relies on, and they end well.

use glam::Vec3;
use lapwing::flight::{Channel, Flight, Sensor};
use lapwing::onboard::math::wrap_angle;
use lapwing::sim::vehicle::{Body, GRAVITY};
use lapwing::sim::{Noise, Scenario, Simulated, fly};

use crate::{AIRFRAMES, rms, values};

const PERIOD_S: f32 = 0.02;

fn vector(flight: &Flight, sensor: Sensor, first: usize, index: usize) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| flight.stream(sensor, 0).unwrap().columns[first + axis][index]))
}

fn attitude_errors_deg(simulated: &Simulated, channel: Channel) -> impl Iterator<Item = f32> {
    let pairs = values(&simulated.flight, channel).iter().zip(&simulated.truth.attitude);
    pairs.map(move |(logged, truth)| wrap_angle(logged - truth[channel.axis()]).to_degrees())
}

#[test]
fn every_airframe_takes_off_travels_and_lands_without_a_warning() {
    for (airframe, seed) in AIRFRAMES.into_iter().flat_map(|airframe| (0..12).map(move |seed| (airframe, seed))) {
        let seconds = 60.0 + 10.0 * seed as f64;
        let simulated = fly(&Scenario { airframe, seed, seconds, ..Scenario::default() });
        let (flight, truth) = (&simulated.flight, &simulated.truth);
        let said: Vec<_> = flight.events.iter().map(|event| event.text.as_str()).collect();
        assert_eq!((said, truth.impact_s), (vec!["Armed", "Disarmed"], None), "{airframe} {seed}");
        let [airborne] = flight.airborne()[..] else { panic!("{airframe} {seed} did not fly just once") };
        assert!(airborne.start_s < 6.0 && airborne.end_s > seconds - 15.0, "{airframe} {seed}: {airborne:?}");
        assert!(truth.position.iter().any(|position| position[0].hypot(position[1]) > 10.0));
        assert!(rms(attitude_errors_deg(&simulated, Channel::Roll)) < 1.5, "{airframe} {seed}");
        assert_eq!(flight.airframe_at(10.0), Some(airframe));
    }
}

#[test]
fn ideal_sensors_integrate_to_the_true_motion() {
    for airframe in AIRFRAMES {
        let Simulated { flight, truth } = fly(&Scenario { airframe, noise: Noise::Ideal, ..Scenario::default() });
        let attitude = |step: usize| Body::attitude_from(truth.attitude[step]);
        // Each second holds 50 inertial samples and 5 fixes.
        for second in 1..100 {
            let (mut turned, mut gained) = (attitude(50 * second), Vec3::ZERO);
            for step in 50 * second + 1..=50 * second + 50 {
                let rate = 0.5 * (vector(&flight, Sensor::Gyro, 0, step - 1) + vector(&flight, Sensor::Gyro, 0, step));
                turned *= glam::Quat::from_scaled_axis(rate * PERIOD_S);
                gained += (attitude(step) * vector(&flight, Sensor::Accel, 0, step) + GRAVITY) * PERIOD_S;
            }
            let miss_deg = 2.0 * (turned.conjugate() * attitude(50 * second + 50)).xyz().length().to_degrees();
            assert!(miss_deg < 0.5, "{airframe} at {second} s: {miss_deg}°");
            let velocity = |second| vector(&flight, Sensor::Gnss, 3, 5 * second);
            assert!(gained.distance(velocity(second + 1) - velocity(second)) < 0.01, "{airframe} at {second} s");
        }
    }
}

#[test]
fn the_published_profile_logs_the_truth_plus_white_noise() {
    let simulated = fly(&Scenario { noise: Noise::Published, ..Scenario::default() });
    for &channel in Sensor::Attitude.channels() {
        assert!((rms(attitude_errors_deg(&simulated, channel)) - 0.02).abs() < 0.001);
    }
    // The vehicle stands still for the last seconds.
    let still = values(&simulated.flight, Channel::GyroZ).iter().rev().take(100);
    assert!((rms(still.map(|rate| rate.to_degrees())) - 0.05).abs() < 0.01);
}

#[test]
fn a_seed_gives_one_flight() {
    let scenario = Scenario { seconds: 30.0, ..Scenario::default() };
    assert_eq!(fly(&scenario), fly(&scenario));
    assert_ne!(fly(&scenario).truth.position, fly(&Scenario { seed: 2, ..scenario.clone() }).truth.position);
    assert_eq!(fly(&scenario).truth.position, fly(&Scenario { spare_sensors: true, ..scenario }).truth.position);
}
