use lapwing::diagnose::assess::{OutcomeKind, outcome};
use lapwing::flight::{Flight, Sensor, Sortie};

use crate::common::{labelled_flight, read_bytes, real_flight, real_log, real_logs};
use crate::flights::{bare, diagnose, with_each_standard_fault};

fn airborne_s(flight: &Flight) -> f64 {
    flight.airborne().iter().map(|span| span.seconds()).sum()
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn clean_logs_fly_as_long_as_the_manifest_says_and_need_no_severe_advice() {
    let manifest = real_log("MANIFEST.tsv");
    let manifest = std::fs::read_to_string(manifest).unwrap();
    let column = manifest.lines().next().unwrap().split('\t').position(|name| name == "airborne_s").unwrap();
    for ((path, role), row) in real_logs().into_iter().zip(manifest.lines().skip(1)) {
        if role != "clean" && role != "no-flight" {
            continue;
        }
        let flights = read_bytes(std::fs::read(&path).unwrap()).unwrap().flights;
        let flown_s: f64 = flights.iter().map(airborne_s).sum();
        let wanted_s: f64 = row.split('\t').nth(column).unwrap().parse().unwrap_or(0.0);
        // Where the manifest goes by height, it leaves out low hovering.
        assert!(
            (0.9 * wanted_s - 2.0..=1.35 * wanted_s).contains(&flown_s),
            "{path:?} flew {flown_s} s, not {wanted_s}"
        );
        for diagnosis in flights.iter().map(diagnose) {
            assert!(!diagnosis.outcome.kind.is_bad(), "{path:?}: {}", diagnosis.headline);
            assert!(diagnosis.advice.iter().all(|advice| !advice.severe), "{path:?}: {}", diagnosis.headline);
        }
    }
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn the_crashes_and_the_bad_compass_lead_their_headlines() {
    for (log, opening) in [
        ("dataflash/copter_3.3_log171.bin", "Impact at 3:59"),
        ("ulog/quad_v1.15_ekf_failure.ulg", "Impact at 1:55: the autopilot declared a landing in mid-air at 1:54"),
        ("dataflash/copter_3.1_mechanical_fail.log", "Loss of control at 2:38, 107 m up"),
        ("dataflash/copter_4.0.1_a.bin", "The compass (MAG) follows the throttle"),
    ] {
        let flight = real_flight(log);
        let diagnosis = diagnose(&flight);
        assert!(diagnosis.headline.starts_with(opening), "{log}: {}", diagnosis.headline);
        assert_eq!(outcome(&bare(&flight)).kind.is_bad(), diagnosis.outcome.kind.is_bad(), "{log} without its flags");
    }
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn no_standard_fault_changes_hard_flying_or_a_log_without_a_flag() {
    for log in ["dataflash/copter_3.3_erle_218.bin", "dji/airdata_uiuc_b.csv"] {
        let flight = real_flight(log);
        let wanted = (flight.airborne(), OutcomeKind::Landed);
        for (fault, faulty) in with_each_standard_fault(&flight) {
            assert_eq!((faulty.airborne(), outcome(&faulty).kind), wanted, "{log} with {fault}");
        }
    }
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn freestyle_flying_is_no_crash_with_or_without_gnss() {
    let mut flight = real_flight("blackbox/bf2026_gps_quat.bfl");
    assert_eq!(outcome(&flight).kind, OutcomeKind::Landed);
    flight.streams.retain(|stream| stream.sensor != Sensor::Gnss);
    assert_eq!(outcome(&flight).kind, OutcomeKind::Landed);
}

#[test]
#[ignore = "needs LAPWING_FLIGHTS"]
fn labelled_flights_have_their_sorties_and_crashes() {
    for (log, sorties, crashes) in [
        ("real/quad_3.3_erle_83_frozen_compass.bin.gz", 2, 0),
        ("real/quad_3.3_erle_118_overloaded_flips.bin.gz", 3, 2),
        ("real/heli_3.0.1_tradheli_brownout.log.gz", 2, 0),
        ("real/fw_v1.6_auvsi_passenger_3.zip", 1, 0),
        ("made/gyro_bias_no_flag.csv.gz", 1, 0),
    ] {
        let flown = labelled_flight(log).sorties();
        assert_eq!((flown.len(), flown.iter().filter_map(Sortie::crash).count()), (sorties, crashes), "{log}");
    }
    let freestyle = labelled_flight("real/bf3.4_quad_freestyle_14.bbl.gz");
    assert!(outcome(&freestyle).time_s > 139.0, "it is still 13 m up at 132 s");
}
