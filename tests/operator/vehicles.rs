use lapwing::diagnose::assess::trend::{Trend, trends};
use lapwing::diagnose::sensors::{Level, Status};
use lapwing::flight::{Airframe, Channel, Sensor};
use lapwing::job::operator::{Diagnose, Options, Train, Vehicle};
use lapwing::job::{Task, model_file};

use crate::flights::*;

fn trend_of(offsets: &[f32]) -> Trend {
    let levels: Vec<[Level; 1]> =
        offsets.iter().map(|&offset| [Level { channel: Channel::AccelX, offset, limit: 1.0 }]).collect();
    trends(&levels.iter().map(|levels| (600.0, &levels[..])).collect::<Vec<_>>()).remove(0)
}

#[test]
fn a_drift_gives_the_time_left() {
    for sign in [1.0, -1.0] {
        let trend = trend_of(&[0.0, 0.11, 0.19, 0.3, 0.4].map(|offset| sign * offset));
        let drift = trend.drift.unwrap();
        assert!((drift.per_flight - sign * 0.1).abs() < 0.005 && (drift.flights_left - 6.0).abs() < 0.3, "{drift:?}");
        assert!(trend.needs_attention && trend.text.contains("in about 6 flights (6"), "{}", trend.text);
    }
}

#[test]
fn scatter_one_odd_flight_and_too_few_flights_are_no_drift() {
    for offsets in [&[0.1, -0.2, 0.15, -0.05, 0.2][..], &[0.0, 0.0, 0.01, 0.0, 0.7], &[0.0, 0.2, 0.4], &[0.3]] {
        assert!(!trend_of(offsets).needs_attention, "{offsets:?}");
    }
    assert!(trend_of(&[0.0, 1.2]).text.contains("past its limit"));
}

fn trained() -> Vehicle {
    let train = Train { name: "Quad".into(), ..Train::default() };
    let vehicle = train.run(&[&as_file("/home/pilot/first.csv", &healthy())], &mut |_| {}).unwrap().vehicle;
    model_file::load(&model_file::save(&vehicle).unwrap()).unwrap()
}

#[test]
fn a_saved_vehicle_finds_a_fault_that_is_there_from_take_off() {
    let task = Diagnose { vehicle: Some(trained()), ..Diagnose::default() };
    let judge = |flight| task.run(&[&as_file("later.csv", &flight)], &mut |_| {}).unwrap().remove(0).diagnosis;
    assert_eq!(judge(healthy()).verdict, Status::Healthy);
    assert_eq!(judge(with_fault(healthy(), "gyro_x:bias=3deg/s@0s")).findings[0].finding.sensor, Sensor::Gyro);
}

#[test]
fn training_keeps_the_majority_whichever_log_comes_first() {
    let plane = as_file("plane.csv", &simulated(Airframe::Plane, 90.0));
    let quads = [60.0, 70.0].map(|seconds| as_file("quad.csv", &simulated(Airframe::Multirotor, seconds)));
    let train = Train { name: "Quad".into(), ..Train::default() };
    let trained = train.run(&[&plane, &quads[0], &quads[1]], &mut |_| {}).unwrap();
    assert_eq!(trained.vehicle.history.len(), 2);
    assert!(matches!(&trained.left_out[..], [it] if it.reason.contains("it is a plane")), "{:?}", trained.left_out);
}

#[test]
fn the_history_takes_each_real_flight_once_and_no_folder() {
    let mut vehicle = trained();
    let report = |flight, faults: &[&str]| {
        let options = Options { faults: faults.iter().map(|it| it.parse().unwrap()).collect(), ..Options::default() };
        let task = Diagnose { options, vehicle: Some(vehicle.clone()), evidence: false };
        task.run(&[&as_file("later.csv", &flight)], &mut |_| {}).unwrap().remove(0)
    };
    let later = || cut(healthy(), 55.0);
    let reports =
        [report(healthy(), &[]), report(later(), &["roll:stuck@30s"]), report(later(), &[]), report(later(), &[])];
    assert_eq!(reports.map(|report| vehicle.remember(&report)), [false, false, true, false]);
    let history: Vec<_> = vehicle.history.iter().map(|record| (record.file.as_str(), record.trained_on)).collect();
    assert_eq!(history, [("first.csv", true), ("later.csv", false)]);
}
