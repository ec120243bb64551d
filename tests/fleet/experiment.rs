//! The experiment, at a fifth of its size.

use lapwing::fleet::{Kind, Method, Profile, Settings, run_experiment};

use crate::{MODEL, small};

#[test]
fn lab_diagnosis_is_accurate_and_cheap() {
    let (model, results) = run_experiment(&small(), Kind::Uav, &mut |_| {}).unwrap();
    assert!(model == MODEL.kinds.uav, "training alone gives another model");
    assert_eq!((results.training_samples, results.test_samples), (2800, 1200));
    assert!(results.confusion.iter().all(|row| row.iter().sum::<u32>() == 120));
    let right: u32 = (0..10).map(|class| results.confusion[class][class]).sum();
    assert_eq!(right as f32 / 1200.0, results.accuracy[Method::Collaborative]);
    for (method, accuracy) in Method::ALL.into_iter().zip(results.accuracy.0) {
        assert!(accuracy > 0.97, "{method:?}: {accuracy}");
    }
    let trigger = results.trigger;
    assert!((1.0 - trigger.accuracy - 0.9 * trigger.missed - 0.1 * trigger.false_alarms).abs() < 1e-5);

    let everyday = &results.everyday;
    assert_eq!(everyday.periodic.diagnoser_runs, 1200);
    assert!(everyday.triggered.bytes * 10 < everyday.periodic.bytes);
    assert!(everyday.triggered.accuracy > everyday.periodic.accuracy - 0.01);
    assert!(everyday.curve.is_sorted_by(|lower, higher| lower.bytes >= higher.bytes));
}

#[test]
fn in_field_noise_neighbours_help() {
    let settings = Settings { noise: Profile::Field, ..small() };
    let accuracy = run_experiment(&settings, Kind::Ugv, &mut |_| {}).unwrap().1.accuracy;
    assert!(accuracy[Method::Collaborative] > accuracy[Method::WithoutNeighbours] + 0.02, "{accuracy:?}");
}

#[test]
fn a_trigger_that_seldom_fires_leaves_every_method_wrong() {
    let results = run_experiment(&Settings { trigger_level: 1.0, ..small() }, Kind::Ugv, &mut |_| {}).unwrap().1;
    assert!(results.trigger.missed > 0.2);
    for (method, accuracy) in Method::ALL.into_iter().zip(results.accuracy.0) {
        assert_eq!(accuracy > 1.001 - 0.9 * results.trigger.missed, method == Method::Periodic, "{method:?}");
    }
}
