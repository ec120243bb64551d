//! `lapwing evaluate`.

use super::assert_near;
use super::common::lapwing_in;

#[test]
fn it_scores_each_method_and_the_relations_beat_holding_the_last_value() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| lapwing_in(folder.path(), line.split(' '));
    run("simulate -o flight.csv --seed 61 --seconds 70");
    let result = run("evaluate flight.csv --sensors gyro --kinds bias,dropout --json").json();
    assert_eq!(result["logs"][0]["sha256"].as_str().unwrap().len(), 64);
    let methods = result["methods"].as_array().unwrap();
    let names: Vec<_> = methods.iter().map(|method| method["method"].as_str().unwrap()).collect();
    assert_eq!(names, ["dbn", "ridge", "relations", "hold_last"]);

    let [dbn, .., hold_last] = &methods[..] else { unreachable!() };
    assert_eq!((dbn["counted"].as_u64(), dbn["found"].as_f64()), (Some(4), Some(1.0)));
    assert!(hold_last["found"].as_f64().unwrap() < 1.0);
    // With no event, the upper end of a Poisson rate's 95% interval is 3.689 events.
    let alarms = &dbn["false_alarms"];
    let hours = alarms["airborne_s"].as_f64().unwrap() / 3600.0;
    assert_near(alarms["per_hour_interval"][1].as_f64().unwrap() * hours, 3.689, 0.001);

    let slight = run("evaluate flight.csv --sensors gyro --kinds bias --methods relations --size 0.02");
    assert!(
        slight.stdout.lines().any(|line| line.starts_with("found") && line.ends_with(" 0.0%")),
        "{}",
        slight.stdout
    );
}

#[test]
fn it_says_what_is_wrong_with_its_input() {
    let folder = tempfile::tempdir().unwrap();
    for (line, message) in [
        ("evaluate missing.ulg", "check the path"),
        ("evaluate missing.ulg --size 0", "choose from 0.01 to 100"),
        ("evaluate missing.ulg --methods magic", "use one of dbn"),
    ] {
        let run = lapwing_in(folder.path(), line.split(' '));
        assert!(run.status == 2 && run.stderr.contains(message), "{line}: {}", run.stderr);
    }
}
