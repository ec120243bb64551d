//! `lapwing evaluate`.

use std::fs;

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

const CASES: &str = "evaluate =flight.csv --sensors gyro --kinds bias,dropout --json";

/// A folder with a log, and the cases of [`CASES`] in `out`; and the scores that came with them.
fn written() -> (tempfile::TempDir, serde_json::Value) {
    let folder = tempfile::tempdir().unwrap();
    lapwing_in(folder.path(), "simulate -o =flight.csv --seed 62 --seconds 60".split(' '));
    let scores = lapwing_in(folder.path(), format!("{CASES} --methods relations,hold_last --write out").split(' '));
    (folder, scores.json())
}

#[test]
fn our_own_alarms_score_the_same_from_a_csv_and_the_written_flights_hold_the_faults() {
    let (folder, ours) = written();
    let run = |line: &str| lapwing_in(folder.path(), line.split(' '));
    let again = run(&format!("{CASES} --alarms out/alarms.csv")).json();
    for method in 0..2 {
        let (ours, again) = (&ours["methods"][method], &again["methods"][method]);
        assert!(ours["found"].as_f64().unwrap() > 0.0);
        for score in ["method", "found", "blames_healthy", "median_delay_s", "by_sensor_and_kind", "false_alarms"] {
            assert_eq!(ours[score], again[score], "{score}");
        }
    }

    let refused = run(&format!("{CASES} --write out"));
    assert!(refused.status == 2 && refused.stderr.contains("already holds files"), "{}", refused.stderr);

    let read = |name: &str| fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    let (labels, splits) = (read("labels.csv"), read("splits.csv"));
    assert_eq!(labels.lines().count(), 1 + 1 + 4);
    let label: Vec<&str> = labels.lines().find(|line| line.contains("bias,gyro,gyro_x")).unwrap().split(',').collect();
    assert_eq!(label[1], "'=flight.csv");
    let finding = &run(&format!("diagnose out/flights/{}.csv --json", label[0])).json()["findings"][0];
    assert_eq!(finding["channel"], "gyro_x");
    assert_near(finding["start_s"].as_f64().unwrap(), label[6].parse().unwrap(), 1.5);
    let blocks = splits.lines().filter(|line| line.starts_with(label[0]));
    assert_eq!(blocks.map(|line| &line[line.len() - 1..]).take(4).collect::<String>(), "0120");
}

#[test]
fn alarms_from_elsewhere_are_read_as_people_save_them_or_refused_with_the_cause() {
    let (folder, ours) = written();
    let score = |text: String| {
        fs::write(folder.path().join("mine.csv"), text).unwrap();
        lapwing_in(folder.path(), format!("{CASES} --alarms mine.csv").split(' '))
    };
    let (first, healthy) = (&ours["methods"][0]["cases"][0], &ours["methods"][0]["untouched"][0]["case"]);
    let (case, healthy) = (first["case"].as_str().unwrap(), healthy.as_str().unwrap());
    let late = (first["counts_s"].as_f64().unwrap() + 2.5).to_string().replace('.', ",");
    let text =
        format!("\u{feff}My run\r\n\r\nSensor;Case;Detected s\r\nGYRO;{case}.csv;{late}\r\n;;\r\nmag;{healthy};20");
    let mine = &score(text).json()["methods"][0];
    assert_eq!((mine["found"].as_f64(), mine["false_alarms"]["findings"].as_u64()), (Some(0.25), Some(1)));
    assert_near(mine["median_delay_s"].as_f64().unwrap(), 2.5, 1e-4);
    assert!(mine["right_kind"].is_null() && mine["right_channel"].is_null());

    let rows = format!("a;{case};{late};gyro;gyro_x;bias\nb;{case};{late};gyro;;\nb;{healthy};0,5;mag;;");
    let both = &score(format!("method;case;detected_s;sensor;channel;kind\n{rows}")).json()["methods"];
    assert!(both[0]["right_kind"].is_number() && both[1]["right_kind"].is_null() && both[1]["right_channel"].is_null());
    assert_eq!(both[1]["false_alarms"]["findings"], 0, "an alarm before take-off is not scored");

    for (row, message) in [
        ("case_0,30,gyro,".into(), "line 2: \"case_0\" is not a case"),
        (format!("{case},30000,gyro,"), "outside the log"),
        (format!("{case},soon,gyro,"), "give a number"),
        (format!("{case},\"1,234\",gyro,"), "in two ways"),
        (format!("{case},30,sonar,"), "use one of attitude"),
        (format!("{case},30,gyro,mag_x"), "not a channel of the gyro"),
        (format!("{case},30,5,gyro,gyro_x"), "more cells than the header"),
    ] {
        let run = score(format!("case,detected_s,sensor,channel\n{row}\n"));
        assert!(run.status == 2 && run.stderr.contains(message), "{row}: {}", run.stderr);
    }
    assert!(score("time,what\n1,2\n".into()).stderr.contains("no header row"));
}
