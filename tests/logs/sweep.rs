//! Damage changes no verdict: a damaged copy gains no finding and no crash, and loses no crash that the damage spared.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use lapwing::diagnose::assess;
use lapwing::diagnose::sensors::Settings;
use lapwing::flight::{Channel::*, Context, Flight, Sensor};
use lapwing::log;
use lapwing::sim::{Scenario, fly};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::build::dataflash::{Dataflash, IMU};
use crate::build::harm::Harm;
use crate::build::ulog::{self, Ulog};
use crate::common::{read_bytes, real_log};

/// Damage so close to a crash may take the evidence of it.
const EVENT_S: f64 = 10.0;

#[derive(Debug, Default)]
struct Verdict {
    faulty: BTreeSet<(Sensor, u8)>,
    /// The place of each flight that crashed, and when it did.
    crashes: Vec<(usize, f64)>,
}

fn verdict(bytes: &[u8]) -> Verdict {
    let mut verdict = Verdict::default();
    for (place, flight) in read_bytes(bytes).iter().flat_map(|log| &log.flights).enumerate() {
        let (diagnosis, _) = assess::diagnose(flight, &Settings::default(), None, &mut |_| {});
        verdict.faulty.extend(diagnosis.findings.iter().map(|it| (it.finding.sensor, it.finding.instance)));
        verdict.crashes.extend(diagnosis.outcome.kind.is_bad().then_some((place, diagnosis.outcome.time_s)));
    }
    verdict
}

/// The flight and the time that a log has reached at a byte. It has none in its definitions.
fn moment(bytes: &[u8], offset: usize) -> Option<(usize, f64)> {
    let flights = read_bytes(&bytes[..offset]).ok()?.flights;
    Some((flights.len() - 1, flights.last()?.span()?.end_s))
}

/// Harms a log in each way in turn, and describes each change of verdict. `LAPWING_DAMAGE_KEEP` names a folder for them.
fn sweep(name: &str, whole: &[u8], other: &[u8], trials: usize) -> Vec<String> {
    let seed = std::env::var("LAPWING_DAMAGE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(whole.len() as u64 + seed);
    let (before, mut changes) = (verdict(whole), Vec::new());
    for harm in Harm::ALL.into_iter().cycle().take(trials) {
        let mut places = std::iter::repeat_with(|| random.random_range(0..whole.len())).take(100);
        let Some((start, at)) = places.find_map(|start| Some((start, moment(whole, start)?))) else { continue };
        let damaged = harm.done_to(whole, start, other, &mut random);
        let after = verdict(&damaged);
        let is_spared = |crash: &(usize, f64)| crash.0 != at.0 || (crash.1 - at.1).abs() > EVENT_S;
        let change = if after.crashes.len() > before.crashes.len() {
            "gains a crash"
        } else if !before.crashes.iter().all(is_spared) {
            continue;
        } else if after.crashes.len() < before.crashes.len() {
            "loses a crash"
        } else if !after.faulty.is_subset(&before.faulty) {
            "gains a finding"
        } else {
            continue;
        };
        changes.push(format!("{name}, {harm:?} at byte {start} ({:.1} s), {change}: {after:?}", at.1));
        if let Some(folder) = std::env::var_os("LAPWING_DAMAGE_KEEP") {
            std::fs::write(Path::new(&folder).join(format!("{harm:?}-{start}-{name}")), damaged).unwrap();
        }
    }
    changes
}

/// A flight's attitude, IMU, barometer and flag as a DataFlash log in both forms, a ULog and a CSV.
fn written(flight: &Flight) -> [(&'static str, Vec<u8>); 4] {
    let (mut ardupilot, mut px4, mut csv) = (Dataflash::new(), Ulog::with_imu(0), Vec::new());
    for (name, letters) in [
        ("IMU", IMU),
        ("ATT", ("Qfff", "TimeUS,Roll,Pitch,Yaw")),
        ("BARO", ("Qf", "TimeUS,Alt")),
        ("EV", ("QB", "TimeUS,Id")),
    ] {
        ardupilot.define(name, letters);
    }
    let [attitude, air, landed] = [0, 2, 5].map(|topic| {
        let (name, members, letters, _) = ulog::TOPICS[topic];
        px4.topic(name, 0, &format!("uint64_t timestamp;{members}"), &format!("Q{letters}"))
    });
    let mut was_flying = false;
    for &time_s in &flight.stream(Sensor::Gyro, 0).unwrap().time_s {
        let now = |channel| f64::from(flight.channel(channel, 0).unwrap().held_or_first(time_s).unwrap());
        let (time_us, imu) = ((time_s * 1e6).round(), [GyroX, GyroY, GyroZ, AccelX, AccelY, AccelZ].map(now));
        let [roll, pitch, yaw] = [Roll, Pitch, Yaw].map(now);
        let cells = |values: &[f64]| String::from_iter(values.iter().map(|&value| format!(", {}", value as f32)));
        ardupilot.row(&format!("IMU, {time_us}{}", cells(&imu)));
        ardupilot.row(&format!("ATT, {time_us}{}", cells(&[roll, pitch, yaw].map(f64::to_degrees))));
        ardupilot.row(&format!("BARO, {time_us}{}", cells(&[now(BaroHeight)])));
        let q = glam::DQuat::from_euler(glam::EulerRot::ZYX, yaw, pitch, roll);
        px4.row(0, &[&[time_us], &imu[..]].concat());
        px4.row(attitude, &[time_us, q.w, q.x, q.y, q.z, 0.0]);
        px4.row(air, &[time_us, 8.0, now(BaroHeight)]);
        let is_flying = flight.context(Context::Airborne).unwrap().held_at(time_s) == Some(1.0);
        px4.row(landed, &[time_us, f64::from(!is_flying)]);
        if is_flying != std::mem::replace(&mut was_flying, is_flying) {
            ardupilot.row(&format!("EV, {time_us}, {}", if is_flying { 28 } else { 18 }));
        }
    }
    log::write_csv(flight, &mut csv).unwrap();
    [("bin", ardupilot.bytes), ("log", ardupilot.text.into()), ("ulg", px4.bytes), ("csv", csv)]
}

#[test]
fn damage_to_simulated_flights_changes_no_verdict() {
    let flown = |faults| written(&fly(&Scenario { seconds: 50.0, faults, ..Scenario::default() }).flight);
    let (healthy, crashed) = (flown(Vec::new()), flown(vec!["gyro_x:stuck@30s".parse().unwrap()]));
    let mut changes = Vec::new();
    for ((format, healthy), (_, crashed)) in healthy.iter().zip(&crashed) {
        assert_eq!([healthy, crashed].map(|bytes| verdict(bytes).crashes.len()), [0, 1], "{format}");
        changes.extend(sweep(&format!("healthy.{format}"), healthy, crashed, Harm::ALL.len()));
        changes.extend(sweep(&format!("crashed.{format}"), crashed, healthy, Harm::ALL.len()));
    }
    assert!(changes.is_empty(), "{changes:#?}");
}

/// Each log gets the blocks of the next with the same extension. `LAPWING_DAMAGE_TRIALS` raises the copies of each.
fn sweep_files(paths: &[PathBuf]) {
    let trials = std::env::var("LAPWING_DAMAGE_TRIALS").map_or(Harm::ALL.len(), |trials| trials.parse().unwrap());
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().trim_end_matches(".gz").to_owned();
    let format = |path: &Path| name(path).rsplit('.').next().unwrap().replace("bfl", "bbl");
    let unpacked = |path: &Path| {
        let (bytes, mut inside) = (std::fs::read(path).unwrap(), Vec::new());
        if flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut inside).is_ok() { inside } else { bytes }
    };
    let mut changes = Vec::new();
    for (place, path) in paths.iter().enumerate() {
        let other = paths.iter().cycle().skip(place + 1).find(|other| format(other) == format(path)).unwrap();
        let found = sweep(&name(path), &unpacked(path), &unpacked(other), trials);
        found.iter().for_each(|change| println!("{change}"));
        changes.extend(found);
    }
    assert!(changes.is_empty(), "{} of {} copies changed their verdict", changes.len(), paths.len() * trials);
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn damage_to_real_logs_changes_no_verdict() {
    let names = [
        "dataflash/copter_3.4.6_esc_failure_a.bin",
        "dataflash/copter_4.0.1_c.bin",
        "dataflash/copter_3.1_mechanical_fail.log",
        "dataflash/copter_4.0.1_c.log",
        "ulog/quad_v1.9_motor_failure.ulg",
        "ulog/quad_v1.11_paredes_2.ulg",
        "tlog/quad_3.5.5_acuasi_3.tlog",
        "tlog/vtol_sitl_uavlogviewer.tlog",
        "blackbox/bf4.2.0_gps_17s.bfl",
        "blackbox/bf2026_gps_quat.bfl",
        "dji/airdata_uiuc_b.csv",
        "dji/txtlogtocsv_mavic_2020.csv",
    ];
    sweep_files(&names.map(real_log));
}

#[test]
#[ignore = "needs LAPWING_DAMAGE_FOLDER"]
fn damage_a_folder_of_logs_on_request() {
    let folder = std::fs::read_dir(std::env::var_os("LAPWING_DAMAGE_FOLDER").unwrap()).unwrap();
    let mut paths: Vec<PathBuf> = folder.map(|entry| entry.unwrap().path()).collect();
    // A damaged zip is refused as a whole.
    paths.retain(|path| log::is_named_as_log(path) || path.extension().is_some_and(|end| end == "gz"));
    paths.sort();
    sweep_files(&paths);
}
