use lapwing::flight::Channel::*;
use lapwing::log::Format;

use crate::build::blackbox::{BETAFLIGHT, flight};
use crate::{assert_near, only_flight, open, samples, values};

#[test]
fn axes_are_turned_and_units_follow_the_firmware() {
    for (firmware, climb_m) in [(BETAFLIGHT, 0.1), ("H Firmware revision:INAV 7.1.0 (abc) MATEKF405\n", 1.0)] {
        let flight = only_flight(flight(50, 1_000_000, firmware));
        let degrees = [(GyroX, 1.0), (GyroY, -20.0), (GyroZ, -30.0), (Roll, 10.0), (Pitch, -5.0), (Yaw, -90.0)];
        degrees
            .into_iter()
            .for_each(|(channel, value)| assert_near(values(&flight, channel)[1].to_degrees(), value, 1e-4));
        assert_near(values(&flight, AccelZ)[1], -9.80665, 1e-5);
        assert_near(values(&flight, GnssDown)[1], -climb_m, 1e-5);
    }
}

#[test]
fn the_gyro_is_scaled_by_either_spelling_of_its_header() {
    for (header, degrees_per_count) in [("H gyro_scale:0x3f800000\n", 1.0), ("H gyro.scale:0x3d79c190\n", 1.0 / 16.4)] {
        assert_near(
            values(&only_flight(flight(50, 0, header)), GyroX)[41].to_degrees(),
            41.0 * degrees_per_count,
            1e-4,
        );
    }
}

#[test]
fn full_flash_is_decoded_up_to_the_cut() {
    let bytes = flight(100, 0, BETAFLIGHT);
    let log = open(&bytes[..bytes.len() - 2]);
    assert_eq!((log.format, values(&log.flights[0], GyroX).len()), (Format::Blackbox, 99));
    assert!(log.damage[0].reason.contains("ends inside a record"));
}

#[test]
fn both_clocks_are_unwrapped() {
    let flight = only_flight(flight(200, u32::MAX - 999_999, BETAFLIGHT));
    for (channel, count, seconds) in [(GyroX, 200, 1.99), (GnssNorth, 20, 1.9)] {
        let samples = samples(&flight, channel, 0);
        assert_eq!(samples.len(), count);
        assert_near((samples[count - 1].0 - samples[0].0) as f32, seconds, 1e-6);
    }
}

#[test]
fn each_session_is_a_flight_however_the_last_one_ended() {
    let session = flight(40, 0, BETAFLIGHT);
    let log = open([&session[..], b"E\xFFEnd of log\0", &[0xFF; 900], &session, &session].concat());
    assert_eq!(log.flights.iter().map(|flight| values(flight, GyroX).len()).collect::<Vec<_>>(), [40; 3]);
    assert_eq!(log.damage, []);
}

#[test]
fn damage_spoils_frames_only_up_to_the_next_whole_one() {
    let whole = flight(400, 0, BETAFLIGHT);
    let rates = samples(&only_flight(&whole), GyroX, 0);
    for start in 2000..2100 {
        let mut bytes = whole.clone();
        bytes[start..start + 64].fill(0);
        let log = open(bytes);
        let kept = samples(&log.flights[0], GyroX, 0);
        assert!(kept.len() >= 400 - 17 && kept.iter().all(|sample| rates.contains(sample)), "from byte {start}");
        assert!(!log.damage.is_empty());
    }
}

#[test]
fn whole_frames_are_kept_where_the_differences_lack_declared_fields() {
    let mut bytes = flight(400, 0, BETAFLIGHT);
    // The header now promises three numbers where the frames hold one packed group.
    let at = bytes.windows(8).position(|text| text == b"10,10,10").unwrap();
    bytes[at..at + 8].copy_from_slice(b"00,00,00");
    let log = open(bytes);
    let steps: Vec<f32> = values(&log.flights[0], GyroX).iter().map(|rate| rate.to_degrees().round()).collect();
    assert_eq!(steps, Vec::from_iter((0..50).map(|frame| 8.0 * frame as f32)));
    assert!(log.damage[0].reason.contains("header declares"), "{:?}", log.damage[0]);
}

#[test]
#[ignore = "needs LAPWING_FLIGHTS"]
fn a_labelled_log_whose_differences_lack_a_quaternion_is_read_to_its_end() {
    assert!(values(&crate::common::labelled_flight("real/inav8_wing_hb1_0327_damaged.bbl.gz"), GyroX).len() > 9000);
}
