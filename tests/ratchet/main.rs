//! Scores on real logs, none of which may fall below its record in `recorded.tsv`.

#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeMap;
use std::process::Command;

use common::{labelled_log, lapwing_in, real_log};

/// For each measure, how many cases are right, and of how many.
type Counts = BTreeMap<String, (u64, u64)>;

fn recorded(set: &str) -> Counts {
    let rows = include_str!("recorded.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
    rows.filter(|row| row[0] == set)
        .map(|row| (row[1].into(), (row[2].parse().unwrap(), row[3].parse().unwrap())))
        .collect()
}

/// Prints the counts as rows of `recorded.tsv`, so that a better one can be recorded.
fn assert_no_worse(set: &str, counts: &Counts) {
    counts.iter().for_each(|(measure, (right, of))| println!("{set}\t{measure}\t{right}\t{of}"));
    let records = recorded(set);
    assert!(!records.is_empty(), "nothing is recorded for {set}");
    let has_fallen =
        |&(measure, record): &(&String, &(u64, u64))| counts.get(measure).is_none_or(|now| now.0 < record.0);
    let fallen: Vec<_> = records.iter().filter(has_fallen).collect();
    assert!(fallen.is_empty(), "below these records: {fallen:?}");
}

#[test]
#[ignore = "needs LAPWING_FLIGHTS"]
fn labelled_flights_score_no_worse() {
    let scorer =
        Command::new("python3").arg(labelled_log("score")).arg(env!("CARGO_BIN_EXE_lapwing")).output().unwrap();
    assert!(scorer.status.success(), "{}", String::from_utf8_lossy(&scorer.stderr));
    // Each line reads like "outcome right   78 of 88".
    let count = |line: &str| {
        let (start, of) = line.rsplit_once(" of ").unwrap();
        let (measure, right) = start.rsplit_once(' ').unwrap();
        (measure.trim().to_owned(), (right.parse().unwrap(), of.parse().unwrap()))
    };
    assert_no_worse("labelled", &String::from_utf8(scorer.stdout).unwrap().lines().map(count).collect());
}

/// Three vehicles of the nine flights in docs/accuracy.md.
#[test]
#[ignore = "needs LAPWING_LOGS"]
fn standard_faults_score_no_worse() {
    let arguments = "evaluate --json --seed 2 --methods dbn dataflash/copter_3.5.5_acuasi_2.bin \
                     ulog/quad_v1.11_paredes_1.ulg ulog/octo_v1.14_cube_b.ulg";
    let scores = &lapwing_in(&real_log(""), arguments.split(' ')).json()["methods"][0];
    let part = |share: &str, of: u64| (scores[share].as_f64().unwrap() * of as f64).round() as u64;
    let counted = scores["counted"].as_u64().unwrap();
    let found = part("found", counted);
    let counts = [
        ("found, right sensor", (found, counted)),
        ("no healthy sensor blamed", (counted - part("blames_healthy", counted), counted)),
        ("right kind", (part("right_kind", found), found)),
    ];
    assert_no_worse("standard", &counts.map(|(measure, count)| (measure.into(), count)).into());
    assert_eq!(scores["false_alarms"]["findings"], 0);
    assert!(scores["median_delay_s"].as_f64().unwrap() < 1.2, "{}", scores["median_delay_s"]);
    assert!(scores["median_size_error"].as_f64().unwrap() < 0.04, "{}", scores["median_size_error"]);
}
