use std::fs;

use lapwing::flight::Channel::*;
use lapwing::log::Format;

use crate::build::{ulog, zip};
use crate::common::{labelled_flight, lapwing_in};
use crate::{assert_same, only_flight, open, values};

/// What `ulog2csv` makes of the same rows as `ulog::flight`.
fn topic_files(prefix: &str, steps: usize) -> Vec<(String, String)> {
    let names = |member: &str| {
        let (kind, name) = member.split_once(' ').unwrap();
        let length = kind.split(['[', ']']).nth(1).map(|length| length.parse().unwrap());
        length.map_or(format!(",{name}"), |length: u8| (0..length).map(|index| format!(",{name}[{index}]")).collect())
    };
    let row = |step, values: &[f64]| {
        format!("{}{}\n", ulog::time_us(step), String::from_iter(values.iter().map(|value| format!(",{value}"))))
    };
    let file = |topic: &str, members: &str, rows: String| {
        let header = String::from_iter(members.split_terminator(';').map(names));
        (format!("{prefix}_{topic}_0.csv"), format!("timestamp{header}\n{rows}"))
    };
    let imu = (0..steps).map(|step| row(step, &[step as f64 / 64.0, 0.25, -0.5, 0.5, 0.75, -9.75])).collect();
    let mut files = vec![file("sensor_combined", "float[3] gyro_rad;float[3] accelerometer_m_s2;", imu)];
    for (topic, members, _, values) in ulog::TOPICS {
        files.push(file(topic, members, (0..steps).step_by(5).map(|step| row(step, values)).collect()));
    }
    files
}

fn zipped(files: &[(String, String)]) -> Vec<u8> {
    zip(&Vec::from_iter(files.iter().map(|(name, text)| (&name[..], text.as_bytes()))))
}

#[test]
fn a_zip_of_topics_gives_the_sensors_of_its_ulog() {
    let (log, whole) = (open(zipped(&topic_files("log_81_2019", 50))), only_flight(ulog::flight(50).bytes));
    assert_eq!((log.format, log.flights.len(), log.damage.len()), (Format::Ulog, 1, 0));
    let attitudes = [&log.flights[0], &whole].map(|flight| (values(flight, Yaw), &flight.mode_names));
    assert_eq!(attitudes[0], attitudes[1]);
    for stream in &log.flights[0].streams {
        let twin = whole.stream(stream.sensor, stream.instance).unwrap();
        assert_same(&(&stream.time_s, &stream.columns), &(&twin.time_s, &twin.columns));
    }
    assert_eq!(log.flights[0].streams.len(), whole.streams.len());
}

#[test]
fn a_damaged_row_is_reported_with_its_topic() {
    let mut files = topic_files("log", 50);
    files[0].1 = files[0].1.replacen("10100000,", "10100000,7,", 1);
    let log = open(zipped(&files));
    assert_eq!((values(&log.flights[0], GyroX).len(), log.damage.len()), (49, 1));
    assert!(log.damage[0].reason.starts_with("in sensor_combined_0, "));
}

#[test]
fn each_log_in_a_folder_is_one_flight_however_alike_their_names() {
    let folder = tempfile::tempdir().unwrap();
    let logs = [("day/a/log_1", 50), ("day/b/log_1", 100), ("day/b/log_1_again", 150)];
    let files: Vec<_> = logs.iter().flat_map(|(prefix, steps)| topic_files(prefix, *steps)).collect();
    for (name, text) in &files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let reports = lapwing_in(folder.path(), ["diagnose", "day", "--json"]).json_lines();
    let names = Vec::from_iter(reports.iter().map(|report| report["file"].as_str().unwrap().replace('\\', "/")));
    assert_eq!(names, logs.map(|(prefix, _)| format!("{prefix}_*.csv")));
    for (path, end_s) in [("day/a", 10.98), ("day/b/log_1_*.csv", 11.98)] {
        assert_eq!(lapwing_in(folder.path(), ["inspect", path, "--json"]).json()["flights"][0]["end_s"], end_s);
    }
    let in_zip = open(zipped(&files)).flights;
    assert_eq!(Vec::from_iter(in_zip.iter().map(|flight| values(flight, GyroX).len())), [50, 100, 150]);
}

#[test]
#[ignore = "needs LAPWING_FLIGHTS"]
fn labelled_zips_of_topics_hold_their_sensors() {
    for name in ["multirotor_v1.6_insfusion_tipover", "octo_v1.8_firefly_81_gnss_height", "quad_v1.12_phm_hover_1"] {
        let flight = labelled_flight(&format!("real/{name}.zip"));
        assert!([Roll, GyroX, AccelZ, MagX, BaroHeight].iter().all(|&channel| values(&flight, channel).len() > 50));
    }
}
