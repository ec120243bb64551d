//! Units that a CSV does not state, or that a mapping gets wrong.

use std::fmt::Write;

use lapwing::diagnose::assess;
use lapwing::flight::{Channel, Flight, Sensor};
use lapwing::job::Task;
use lapwing::job::logs::ProposeMapping;
use lapwing::log::{self, Log, Mapping, MemoryFile, Proposal, ReadError, ReadOptions};
use lapwing::sim::{Scenario, fly};

use crate::common::{read_bytes, real_flight};

const DEGREES: f32 = 180.0 / std::f32::consts::PI;

fn file(text: &str) -> MemoryFile {
    MemoryFile { name: "log.csv".into(), bytes: text.into() }
}

fn proposal(text: &str) -> Proposal {
    ProposeMapping {}.run(&[&file(text)], &mut |_| {}).unwrap().unwrap()
}

fn units(text: &str) -> String {
    let Proposal { columns, mapping, .. } = proposal(text);
    let mapped = columns.iter().filter_map(|column| mapping.columns.iter().find(|it| it.column == column.name));
    Vec::from_iter(mapped.skip(1).map(|column| column.unit.as_str())).join(" ")
}

fn read(text: &str, mapping: &Mapping) -> Result<Log, ReadError> {
    log::read(&file(text), &ReadOptions { mapping: Some(mapping.clone()) }, &mut |_| {})
}

/// A minute at 50 Hz. Each column stays at zero for the first half, and then swings to its size once every 6 s.
fn swinging(header: &str, sizes: &[f32]) -> String {
    let row = |step: i32| {
        let swing = ((step - 1500).max(0) as f32 / 50.0).sin();
        let cells: String = sizes.iter().map(|size| format!(",{}", size * swing)).collect();
        format!("{}{cells}\n", step as f32 / 50.0)
    };
    format!("{header}\n{}", (0..3000).map(row).collect::<String>())
}

/// Attitude, gyro, accelerometer and height under bare names, each multiplied by its factor.
fn bare_csv(flight: &Flight, factors: [f32; 4]) -> String {
    let sensors = [Sensor::Attitude, Sensor::Gyro, Sensor::Accel, Sensor::Baro].into_iter().zip(factors);
    let mut text = String::from("time,roll,pitch,yaw,gx,gy,gz,ax,ay,az,alt\n");
    for &time_s in &flight.stream(Sensor::Gyro, 0).unwrap().time_s {
        write!(text, "{time_s}").unwrap();
        for (sensor, factor) in sensors.clone() {
            for &channel in sensor.channels() {
                let value = flight.channel(channel, 0).and_then(|signal| signal.held_at(time_s));
                write!(text, ",{}", value.unwrap_or(f32::NAN) * factor).unwrap();
            }
        }
        text.push('\n');
    }
    text
}

#[track_caller]
fn assert_read_rightly(flight: &Flight) {
    for (factors, expected) in [
        ([DEGREES, DEGREES, 1.0 / 9.81, 1.0], "deg deg deg deg/s deg/s deg/s g g g m"),
        ([DEGREES, 1.0, 1.0, 1.0], "deg deg deg rad/s rad/s rad/s m/s2 m/s2 m/s2 m"),
        ([1.0; 4], "rad rad rad rad/s rad/s rad/s m/s2 m/s2 m/s2 m"),
    ] {
        let text = bare_csv(flight, factors);
        assert_eq!(units(&text), expected);
        let outcome = assess::outcome(&read(&text, &proposal(&text).mapping).unwrap().flights[0]);
        assert!(!outcome.kind.is_bad(), "{}", outcome.text);
    }
}

#[test]
fn a_confirmed_proposal_invents_no_crash() {
    assert_read_rightly(&fly(&Scenario { seconds: 60.0, ..Scenario::default() }).flight);
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn nor_does_it_for_real_flights() {
    for name in ["3.3_erle_218", "3.5.5_acuasi_1", "3.5.5_acuasi_3", "4.0.1_a", "4.0.1_c", "4.5.7_matek_hover"] {
        println!("{name}");
        assert_read_rightly(&real_flight(&format!("dataflash/copter_{name}.bin")));
    }
}

#[test]
fn units_are_judged_on_whole_columns_and_a_sensors_axes_together() {
    for (header, sizes, expected) in [
        ("t,roll,pitch,yaw", &[0.5, 5.0, 1.0][..], "deg deg deg"),
        ("t,roll,pitch,yaw", &[0.5, 0.5, 90.0], "deg deg deg"),
        ("time_s,roll,pitch,yaw", &[0.5, 5.0, 1.0], "deg deg deg"),
        ("t,roll,pitch,yaw", &[900.0, 800.0, 17_000.0], "0.01 deg 0.01 deg 0.01 deg"),
        ("t,roll,pitch,yaw", &[3.0, 1.5, 3.0], "rad rad rad"),
        ("t,roll,pitch,heading", &[0.5, 0.5, 90.0], "rad rad deg"),
        ("t,roll (rad),pitch (rad),yaw", &[0.5, 0.5, 90.0], "rad rad deg"),
        ("t,roll (deg),pitch", &[1.0, 1.0], "deg deg"),
        ("t,roll,pitch,yaw,gx,gy", &[6.0, 1.0, 1.0, 6.0, 1.0], "deg deg deg deg/s deg/s"),
        ("t,gx,gy", &[20.0, 1.0], "deg/s deg/s"),
        ("t,gx (rad/s)", &[20.0], "rad/s"),
        ("t,lat,lon", &[45e7, 7e7], "1e-7 deg 1e-7 deg"),
    ] {
        assert_eq!(units(&swinging(header, sizes)), expected, "{header}: {sizes:?}");
    }
    assert_eq!(units("t,roll,yaw\n0,1,12.9\n1,1,12.91\n"), "deg deg", "a yaw that never comes within a turn");
    for late in [swinging("time_s,pitch", &[5.0]), swinging("time_s,lat,lon", &[45e7, 7e7])] {
        assert!(matches!(read_bytes(late), Err(ReadError::NeedsMapping(_))));
    }
}

#[test]
fn a_mapping_that_the_values_rule_out_is_refused() {
    let text = bare_csv(&fly(&Scenario { seconds: 60.0, ..Scenario::default() }).flight, [DEGREES, DEGREES, 1.0, 1.0]);
    for (column, wrong, right) in [("pitch", "rad", "deg"), ("gy", "rad/s", "deg/s"), ("az", "g", "m/s2")] {
        let mut mapping = proposal(&text).mapping;
        mapping.columns.iter_mut().find(|mapped| mapped.column == column).unwrap().unit = wrong.into();
        let refusal = read(&text, &mapping).unwrap_err().to_string();
        assert!(
            refusal.contains(&format!("{column:?} runs from")) && refusal.contains(&format!("({right} would fit)"))
        );
    }
}

#[test]
fn a_mapping_may_have_an_unwrapped_yaw_and_a_compass_in_counts() {
    let rows: String = (0..3000).map(|step| format!("{},{},400\n", step as f32 / 10.0, step as f32 / 30.0)).collect();
    let json = r#"{"version": 1, "columns": [{"column": "t", "channel": "time", "unit": "s"},
        {"column": "a", "channel": "yaw", "unit": "rad"}, {"column": "b", "channel": "mag_z", "unit": "gauss"}]}"#;
    let log = read(&format!("t,a,b\n{rows}"), &Mapping::from_json(json.as_bytes()).unwrap()).unwrap();
    assert!(log.flights[0].channel(Channel::Yaw, 0).is_some() && log.notes[0].contains("too large to be in gauss"));
}

#[test]
fn any_csv_has_a_proposal_with_each_columns_range() {
    let Proposal { doubts, columns, .. } = proposal(&swinging("time_s,roll (deg),other", &[31.6, 2e4]));
    assert_eq!(doubts, [""; 0]);
    assert_eq!(Vec::from_iter(columns.iter().map(|it| &it.range)), ["0 to 59.98", "-31.6 to 31.6", "-20000 to 20000"]);

    let mut own = Vec::new();
    log::write_csv(&fly(&Scenario { seconds: 30.0, ..Scenario::default() }).flight, &mut own).unwrap();
    let dji =
        "time(millisecond),latitude,longitude,compass_heading(degrees),flycState\n0,45,7,270,Atti\n100,45,7,271,Atti\n";
    for text in [str::from_utf8(&own).unwrap(), dji] {
        let mapped = read(text, &proposal(text).mapping).unwrap();
        crate::assert_same(&mapped.flights, &read_bytes(text).unwrap().flights);
    }
}
