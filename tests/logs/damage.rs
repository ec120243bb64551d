//! Damage that is well formed: stale blocks, garbage values, and logs that run into each other.

use lapwing::diagnose::assess;
use lapwing::diagnose::sensors::{Kind, Settings};
use lapwing::flight::{Channel::*, Context, Flight, Sensor, retain_rows};
use lapwing::sim::{Scenario, fly};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::build::dataflash::{self, Dataflash};
use crate::build::harm::Harm;
use crate::build::ulog::{self, Ulog};
use crate::build::{self, blackbox};
use crate::{assert_same, context, only_flight, open, samples, values};

#[test]
fn a_harmed_block_costs_only_its_own_samples() {
    const STEPS: usize = 6000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut logs = build::every_format(STEPS);
    // In a CSV that Lapwing did not write, rates that grow so large would cast doubt on their unit.
    logs[5].1.clear();
    lapwing::log::write_csv(&only_flight(&logs[0].1), &mut logs[5].1).unwrap();
    for (format, whole) in logs {
        let rates = samples(&only_flight(&whole), GyroX, 0);
        for harm in Harm::ALL.into_iter().filter(|&harm| harm != Harm::Flipped) {
            let log = open(harm.done_to(&whole, whole.len() / 2, &whole[whole.len() / 4 * 3..], &mut random));
            let kept = samples(&log.flights[0], GyroX, 0);
            let is_logged =
                |sample: &&(f64, f32)| rates.get(rates.partition_point(|it| it.0 < sample.0)) == Some(sample);
            let (logged, case) = (kept.iter().filter(is_logged).count(), format!("{format}, {harm:?}"));
            assert!(logged > STEPS * 9 / 10 && kept.len() - logged < 8, "{case}: {logged} of {}", kept.len());
            assert!(log.flights.len() == 1 && kept.last() == rates.last(), "{case}");
            // A seam that falls between two records leaves nothing to see.
            assert!(!log.damage.is_empty() || matches!(harm, Harm::Doubled | Harm::Dropped), "{case}");
        }
    }
}

#[test]
fn a_flight_resumes_after_stale_rows_from_any_time_and_takes_nothing_from_them() {
    // The last is too long to see past.
    for (shift_s, rows) in [(-86_400, 120), (-5, 120), (5000, 120), (-86_400, 6000)] {
        let mut log = dataflash::flight(500);
        let stale_us = |row: usize| dataflash::time_us(500 + row) as i64 + shift_s * 1_000_000;
        (0..rows).for_each(|row| log.row(&format!("IMU, {}, 9, 9, 9, 9, 9, 9", stale_us(row))));
        log.row(&format!("EV, {}, 18", stale_us(rows)));
        (520..600).for_each(|step| log.imu(step));
        for log in [open(log.bytes), open(log.text)] {
            let expected = Vec::from_iter((0..500).chain(520..600).map(|step| step as f32 / 64.0));
            assert_eq!((values(&log.flights[0], GyroX), log.damage.len()), (expected, 1), "{shift_s} s");
            assert_eq!(context(&log.flights[0], Context::Airborne), [1.0]);
        }
    }
}

#[test]
fn a_pause_in_logging_is_no_damage() {
    let mut log = Ulog::with_imu(500);
    let air = log.topic("vehicle_air_data", 0, "uint64_t timestamp;float baro_alt_meter;", "Qf");
    (5000..5020).for_each(|step| log.imu(step));
    // A topic's last sample from before the pause.
    log.row(air, &[ulog::time_us(499), 1.0]);
    (5020..5500).for_each(|step| log.imu(step));
    let log = open(log.bytes);
    assert_eq!((values(&log.flights[0], GyroX).len(), log.damage.len()), (1000, 0));
}

#[test]
fn a_stale_opening_starts_no_flight() {
    let logs = [ulog::flight(2000).bytes, dataflash::flight(2000).bytes];
    for mut bytes in logs.into_iter().chain([blackbox::flight(8000, 0, blackbox::BETAFLIGHT)]) {
        let (last, middle) = (samples(&only_flight(&bytes), GyroX, 0).pop(), bytes.len() / 2);
        bytes.copy_within(..180, middle);
        assert_eq!(samples(&only_flight(bytes), GyroX, 0).pop(), last);
    }
}

#[test]
fn logs_in_one_file_are_separate_flights_whichever_way_the_clock_goes() {
    for second in [0..300, 700..1000, 9000..9300] {
        let (mut px4, mut ardupilot) = (Ulog::with_imu(0), Dataflash::with_imu(0));
        second.clone().for_each(|step| px4.imu(step));
        second.clone().for_each(|step| ardupilot.imu(step));
        for (first, second) in [(ulog::flight(500).bytes, px4.bytes), (dataflash::flight(500).bytes, ardupilot.bytes)] {
            let log = open([&first[..], &second].concat());
            assert_same(&(log.flights, log.damage.len()), &([only_flight(&first), only_flight(&second)], 0));
        }
    }
    let later: String = (0..100).map(|step| format!("{},1,1,1,0,-9\n", 500.0 + f64::from(step) / 50.0)).collect();
    assert_eq!(open(build::csv(100) + &build::csv(0) + &later).flights.len(), 2);
}

#[test]
fn a_value_that_cannot_be_is_left_out_but_an_impact_and_a_broken_sensor_stay() {
    let mut log = Ulog::with_imu(0);
    let battery = log.topic("battery_status", 0, "uint64_t timestamp;float voltage_v;", "Qf");
    for step in 0..200 {
        let accel = [(20, 1.4e16), (40, -310.0)].iter().find(|it| it.0 == step).map_or(-9.75, |it| it.1);
        log.row(0, &[ulog::time_us(step), if step < 100 { 0.5 } else { 900.0 }, 0.0, 0.0, 0.0, 0.0, accel]);
        log.row(battery, &[ulog::time_us(step), if step == 7 { 3e9 } else { 16.0 }]);
    }
    let log = open(log.bytes);
    let (accel, flight) = (values(&log.flights[0], AccelZ), &log.flights[0]);
    assert_eq!((accel.len(), accel[39], values(flight, GyroX).pop()), (199, -310.0, Some(900.0)));
    assert_eq!(context(flight, Context::Voltage), [16.0; 199]);
    assert!(log.notes[0].ends_with("left out: accel (1), voltage (1)."), "{:?}", log.notes);
}

#[test]
fn a_lone_spike_in_a_slow_sensor_is_left_out_but_many_are_its_own() {
    for (every, kept) in [(150, 199), (20, 200)] {
        let mut log = Ulog::with_imu(200);
        let air = log.topic("vehicle_air_data", 0, "uint64_t timestamp;float baro_alt_meter;", "Qf");
        (0..200).for_each(|step| log.row(air, &[ulog::time_us(step), if step % every == 0 { 480.0 } else { 120.0 }]));
        assert_eq!(values(&only_flight(log.bytes), BaroHeight).len(), kept);
    }
}

#[test]
fn a_row_whose_cells_have_shifted_is_left_out() {
    let own = |row: &str| format!("{}{row}\n", build::csv(30));
    let dji = |row: &str| {
        let rows = (0..30).map(|step| format!("{step}00,45,7,1,9,0,0,0,P-GPS,\n"));
        let names = "time(millisecond),latitude,longitude,xSpeed(mph),satellites,pitch(degrees),roll(degrees)";
        format!("{names},compass_heading(degrees),flycState,message\n{}{row}\n", String::from_iter(rows))
    };
    for (text, is_used) in [
        (own("0.6,0,1,2,3,4,"), false),
        (own("0.6,0,1,2,3"), false),
        (dji("3000,45,7,1,9,9,0,0,0,P-GPS,"), false),
        (dji("3000,45,7,1,9,0,0,0,P-GPS,Wind is strong, fly with care"), true),
    ] {
        let log = open(text);
        assert_eq!((values(&log.flights[0], Roll).len(), log.damage.len()), if is_used { (31, 0) } else { (30, 1) });
    }
}

#[test]
fn a_stray_quote_costs_only_a_few_rows() {
    let log = open(build::csv(1000).replacen("\n2,", "\n2,\"", 1));
    assert_eq!((values(&log.flights[0], GyroX).len(), log.damage.len()), (980, 1));
}

#[test]
fn a_gap_that_every_stream_shares_is_the_loggers() {
    let dropouts = |flight: &Flight| {
        let (diagnosis, _) = assess::diagnose(flight, &Settings::default(), None, &mut |_| {});
        diagnosis.findings.iter().filter(|it| it.finding.kind == Kind::Dropout).count()
    };
    for (others_keep_one_in, expected) in [(1, 1), (5, 0)] {
        let mut flight = fly(&Scenario { seconds: 60.0, ..Scenario::default() }).flight;
        for stream in &mut flight.streams {
            let is_kept = |(row, time_s)| {
                !(30.0..36.0).contains(time_s) || (stream.sensor != Sensor::Gnss && row % others_keep_one_in == 0)
            };
            let keep: Vec<bool> = stream.time_s.iter().enumerate().map(is_kept).collect();
            retain_rows(&mut stream.time_s, &mut stream.columns, &keep);
        }
        assert_eq!(dropouts(&flight), expected);
    }
}
