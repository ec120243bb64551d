use lapwing::flight::{Channel, Flight, Sensor};
use lapwing::log;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::common::{read_bytes, real_flight, real_log, real_logs};
use crate::{assert_same, open, samples};

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn every_log_opens_or_is_refused_as_its_role_says() {
    for (path, role) in real_logs() {
        let bytes = std::fs::read(&path).unwrap();
        if role == "refuse" {
            assert!(read_bytes(bytes).unwrap_err().to_string().contains("CSV"));
            continue;
        }
        let log = open(&bytes);
        let lost: u64 = log.damage.iter().map(|lost| lost.bytes).sum();
        assert!(lost < 200, "{} lost {lost} bytes", path.display());
        let flies = log.flights.iter().any(|flight| flight.streams.len() >= 3 && !flight.airborne().is_empty());
        assert!(flies || !["clean", "fault"].contains(&role.as_str()), "{}", path.display());
    }
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn real_flights_survive_lapwings_csv_exactly() {
    let names =
        ["ulog/quad_v1.16_gps_interference.ulg", "dataflash/copter_4.0.1_c.bin", "tlog/vtol_sitl_uavlogviewer.tlog"];
    for flight in names.into_iter().chain(["dji/litchi_mavic_2018.csv"]).map(real_flight) {
        let mut text = Vec::new();
        log::write_csv(&flight, &mut text).unwrap();
        assert_same(&open(text).flights, &[flight]);
    }
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn a_flight_is_the_same_in_two_formats() {
    let names = [
        "dataflash/copter_4.0.1_c.bin",
        "dataflash/copter_4.0.1_c.log",
        "dataflash/copter_3.5.5_acuasi_3.bin",
        "tlog/quad_3.5.5_acuasi_3.tlog",
    ];
    let [binary, text, onboard, telemetry] = names.map(real_flight);
    for stream in &binary.streams {
        let twin = text.stream(stream.sensor, stream.instance).unwrap();
        assert_eq!(stream.time_s, twin.time_s);
        let mut pairs = stream.columns.iter().flatten().zip(twin.columns.iter().flatten());
        assert!(
            pairs.all(|(a, b)| (a - b).abs() <= 1e-5 * a.abs().max(1.0) || (a.is_nan() && b.is_nan())),
            "{}",
            stream.sensor
        );
    }
    // Telemetry takes other samples of the same signals, and measures position from another first fix.
    use Channel::*;
    for (channel, tolerance) in [
        (Roll, 0.01),
        (Pitch, 0.01),
        (Yaw, 0.01),
        (GyroZ, 0.02),
        (MagX, 0.01),
        (BaroHeight, 0.6),
        (GnssNorth, 1.0),
        (GnssVelEast, 0.2),
    ] {
        let reference = onboard.channel(channel, 0).unwrap();
        let gap = |(time_s, value): (f64, f32)| Some(value - reference.at(time_s, 0.5)?);
        let gaps: Vec<f32> = samples(&telemetry, channel, 0).into_iter().filter_map(gap).collect();
        let origin = if channel.is_position() {
            lapwing::flight::statistics::median(gaps.iter().copied()).unwrap()
        } else {
            0.0
        };
        let typical = lapwing::flight::statistics::median(gaps.iter().map(|gap| (gap - origin).abs())).unwrap();
        assert!(gaps.len() > 200 && typical < tolerance, "{channel}: {typical} over {} samples", gaps.len());
    }
}

/// How many of `damaged`'s samples are `whole`'s, and how many are not.
fn kept_and_invented(damaged: &Flight, whole: &Flight) -> (usize, usize) {
    let (mut kept, mut invented) = (0, 0);
    for stream in &damaged.streams {
        let original = whole.stream(stream.sensor, stream.instance).unwrap();
        // A compass in counts is scaled by its median, which moves a little with any loss.
        let tolerance =
            if stream.sensor == Sensor::Mag && whole.firmware.starts_with("Betaflight") { 1e-2 } else { 0.0 };
        let is_row = |row: usize, at: usize| {
            let mut pairs = stream.columns.iter().zip(&original.columns).map(|(own, other)| (own[row], other[at]));
            pairs.all(|(a, b)| (a - b).abs() <= tolerance || (a.is_nan() && b.is_nan()))
        };
        for (row, time_s) in stream.time_s.iter().enumerate() {
            // Where the first row of a held value is lost, the next one stands in for it.
            let after = original.time_s.partition_point(|other| other <= time_s);
            let is_kept = (after.saturating_sub(1)..(after + 1).min(original.time_s.len())).any(|at| is_row(row, at));
            *if is_kept { &mut kept } else { &mut invented } += 1;
        }
    }
    (kept, invented)
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn zeroing_512_bytes_loses_under_a_hundredth_and_invents_nothing() {
    let trials = std::env::var("LAPWING_DAMAGE_TRIALS").map_or(12, |trials| trials.parse().unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    for (name, definitions) in [
        ("ulog/vtol_pyulog_small_6s.ulg", 0.42),
        ("ulog/quad_v1.11_paredes_2.ulg", 0.06),
        ("dataflash/copter_3.5.5_acuasi_1.bin", 0.02),
        ("dataflash/copter_4.0.1_c.log", 0.02),
        ("tlog/quad_3.5.5_acuasi_3.tlog", 0.02),
        ("blackbox/bf4.2.0_gps_17s.bfl", 0.02),
        ("dji/airdata_uiuc_b.csv", 0.01),
    ] {
        let path = real_log(name);
        let bytes = std::fs::read(path).unwrap();
        let whole = open(&bytes);
        let (all, mut least) = (kept_and_invented(&whole.flights[0], &whole.flights[0]).0, 1.0f64);
        for _ in 0..trials {
            let start =
                random.random_range((bytes.len() as f64 * definitions) as u64..bytes.len() as u64 - 512) as usize;
            let mut damaged = bytes.clone();
            damaged[start..start + 512].fill(0);
            let log = open(damaged);
            let (kept, invented) = kept_and_invented(&log.flights[0], &whole.flights[0]);
            least = least.min(kept as f64 / all as f64);
            assert!(least >= 0.99 && invented == 0, "{name} at {start}: {kept} of {all} kept, {invented} invented");
            assert!(log.flights.len() == 1 && log.damage.len() > whole.damage.len(), "{name} at {start}");
        }
        println!("{name}: at least {:.2}% kept", 100.0 * least);
    }
}
