//! Faults as text, and written into a log.

use std::f32::consts::PI;

use lapwing::flight::{Channel, Flight, Sensor};
use lapwing::sim::fault::{Fault, FaultKind};
use lapwing::sim::{Scenario, fly};
use proptest::prelude::*;

use crate::{rms, values};

fn parse(text: &str) -> Fault {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn clean() -> Flight {
    fly(&Scenario { seconds: 60.0, spare_sensors: true, ..Scenario::default() }).flight
}

/// The time, the clean value and the faulty one.
fn written(text: &str) -> Vec<(f64, f32, f32)> {
    let (fault, before) = (parse(text), clean());
    let mut after = before.clone();
    fault.write_into(&mut after, 1).unwrap();
    let samples = before.channel(fault.channel, 0).unwrap().samples();
    samples.zip(values(&after, fault.channel)).map(|((time_s, old), &new)| (time_s, old, new)).collect()
}

#[test]
fn spellings_of_one_fault_agree() {
    for (tidy, others) in [
        ("gyro_x:bias=3deg/s@60s", &["Gyro X : BIAS = 3 dps @ 60", "gyro_x.0:bias=3°/s@1:00", "gyro_x:bias@1min"][..]),
        ("pitch:bias=-2deg@10s", &["pitch:bias=−2°@10 sec", "pitch:bias=-0.034906585@10000ms"]),
        ("accel_z:bias=9.80665m/s2@1s", &["accel_z:bias=1G@1", "accel_z:bias=9.80665m/s²@1"]),
        ("mag_x:bias=0.1gauss@1s", &["mag_x:bias=0.1G@1", "mag_x:bias=10uT@1", "mag_x:bias=100mG@1"]),
        ("mag_x.1:gain=0.7@60s..90.5s", &["mag_x.1:gain=x0.7@60..1:30.5"]),
        ("baro_height:drift=0.5m/s@60s", &["baro:drift@60", "baro_height:drift=50cm/s@60"]),
        ("gnss:dropout@60s", &["gnss_vel_east:dropout@60"]),
        ("roll:stuck@10s", &[]),
    ] {
        for text in others.iter().chain([&tidy]) {
            assert_eq!(parse(text).to_string(), tidy, "{text}");
        }
    }
}

#[test]
fn a_bad_fault_names_its_cause() {
    for (text, cause) in [
        ("pitch:bias=2deg", "no @"),
        ("pitch@10", "no colon"),
        ("pich:bias@10", "\"pich\" is not a channel"),
        ("gyro:bias@10", "one of gyro_x, gyro_y, gyro_z."),
        ("pitch:wobble@10", "not a kind"),
        ("pitch:bias=2m@10", "measured in deg, not m"),
        ("pitch:drift=2deg@10", "measured in deg/s"),
        ("pitch:bias=2,5deg@10", "a number such as"),
        ("pitch:stuck=2@10", "takes no size"),
        ("pitch:noise=-1@10", "cannot be negative"),
        ("pitch:bias=1e99@10", "must be a number from"),
        ("pitch:bias@soon", "not a time"),
        ("pitch:bias@20..10", "end must come after"),
    ] {
        let error = text.parse::<Fault>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn every_standard_fault_survives_text_and_json() {
    for (channel, kind) in Channel::ALL.into_iter().flat_map(|channel| FaultKind::ALL.map(|kind| (channel, kind))) {
        let fault = Fault::standard(channel, kind, 12.5, true);
        let again = parse(&fault.to_string());
        assert!((again.size - fault.size).abs() <= 1e-5 * fault.size, "{fault}");
        assert_eq!((again.channel.sensor(), again.kind), (channel.sensor(), kind));
        assert_eq!(serde_json::from_str::<Fault>(&serde_json::to_string(&fault).unwrap()).unwrap(), fault);
    }
}

const NEARLY_FAULTS: &str = "(pitch|gnss|gyro_x\\.1|é):(bias|gain|drift)(=[-0-9.e°/sdg²]{0,6})?@[-0-9.:sé]{0,7}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_parses_is_a_valid_fault(text in NEARLY_FAULTS) {
        if let Ok(fault) = text.parse::<Fault>() {
            prop_assert!(fault.check().is_ok() && fault.to_string().parse::<Fault>().is_ok());
        }
    }
}

#[test]
fn each_kind_does_what_it_says_and_only_while_it_lasts() {
    let check = |text: &str, expected: &dyn Fn(f32, f32) -> f32| {
        for (time_s, old, new) in written(text) {
            let wanted = if (20.0..40.0).contains(&time_s) { expected(time_s as f32 - 20.0, old) } else { old };
            assert!((new - wanted).abs() < 1e-4, "{text} at {time_s}: {new} is not {wanted}");
        }
    };
    check("accel_x:bias=2@20..40", &|_, old| old + 2.0);
    check("baro:drift=0.5@20..40", &|since_s, old| old + 0.5 * since_s);
    check("mag_z:gain=1.3@20..40", &|_, old| 1.3 * old);
    let last_good = clean().channel(Channel::Roll, 0).unwrap().held_at(19.999).unwrap();
    check("roll:stuck@20..40", &|_, _| last_good);

    let noise = written("gyro_x:noise=0.5@0").into_iter().map(|(_, old, new)| new - old);
    assert!((rms(noise) - 0.5).abs() < 0.02);
    assert!(written("yaw:drift=30deg/s@0").iter().all(|(_, _, yaw)| yaw.abs() <= PI + 1e-5));
}

#[test]
fn a_gain_on_a_height_scales_its_change_since_take_off() {
    let mut flight = clean();
    parse("baro:bias=500@0").write_into(&mut flight, 1).unwrap();
    parse("baro:gain=0.5@10").write_into(&mut flight, 1).unwrap();
    let at_30_s = |flight: &Flight| flight.channel(Channel::BaroHeight, 0).unwrap().held_at(30.0).unwrap();
    assert!((at_30_s(&flight) - 500.0 - 0.5 * at_30_s(&clean())).abs() < 1.0);
}

#[test]
fn a_dropout_stops_one_instance_of_one_sensor() {
    let mut flight = clean();
    parse("mag.1:dropout@20..40").write_into(&mut flight, 1).unwrap();
    for (stream, old) in flight.streams.iter().zip(&clean().streams) {
        let lost = if (stream.sensor, stream.instance) == (Sensor::Mag, 1) { 20 * 25 } else { 0 };
        assert!(stream.columns.iter().all(|column| column.len() == stream.time_s.len()));
        assert_eq!(stream.time_s.len(), old.time_s.len() - lost);
    }
}

#[test]
fn a_fault_that_fits_nowhere_leaves_the_flight_alone() {
    for (text, cause) in [
        ("airspeed:bias@10", "has no airspeed"),
        ("gnss_north.1:bias@10", "has no gnss_north.1"),
        ("pitch:bias@61", "runs from 0.0 s to 60.0 s"),
        ("pitch:bias@-5", "runs from 0.0 s to 60.0 s"),
    ] {
        let mut flight = clean();
        let error = parse(text).write_into(&mut flight, 1).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
        assert_eq!(flight, clean());
    }
}
