use lapwing::flight::{Airframe, Channel::*, Context, EventLevel, Sensor};

use crate::build::pack;
use crate::build::ulog::{IMU, TOPICS, Ulog, flight, flight_without, time_us};
use crate::{assert_near, assert_same, context, only_flight, open, refusal, samples, values};

#[test]
fn a_flight_comes_out_in_the_engines_units() {
    let flight = only_flight(flight(50).bytes);
    assert_eq!(samples(&flight, GyroX, 0)[32], (10.64, 0.5));
    for (channel, expected) in
        [(Roll, 90f32.to_radians()), (Pitch, 0.0), (Yaw, 90f32.to_radians()), (MagZ, 0.5), (BaroHeight, 120.5)]
    {
        assert_near(values(&flight, channel)[0], expected, 1e-6);
    }
    assert_eq!(flight.mode_names[&2], "Position");
    assert_eq!(flight.airframe_at(10.5), Some(Airframe::Multirotor));
    assert_eq!([1, 2, 3].map(|motor| context(&flight, Context::Motor(motor)).pop()), [Some(0.5), Some(0.25), None]);
    assert_eq!(context(&flight, Context::Airborne), [1.0]);
}

#[test]
fn zeroed_bytes_cost_only_the_records_that_they_touch() {
    const RECORD_BYTES: usize = 37;
    let whole = Ulog::with_imu(200).bytes;
    let first = whole.len() - 200 * RECORD_BYTES;
    for start in 2000..2000 + RECORD_BYTES {
        let mut bytes = whole.clone();
        bytes[start..start + 512].fill(0);
        let log = open(bytes);
        let touched = (start - first) / RECORD_BYTES..=(start + 511 - first) / RECORD_BYTES;
        let expected: Vec<f32> =
            (0..200).filter(|step| !touched.contains(step)).map(|step| step as f32 / 64.0).collect();
        assert_eq!(values(&log.flights[0], GyroX), expected, "from byte {start}");
        assert_eq!(log.damage.iter().map(|lost| lost.bytes).sum::<u64>() as usize, touched.count() * RECORD_BYTES);
        assert!(log.damage[0].reason.contains("copy it from the card"));
    }
}

#[test]
fn a_malformed_record_is_skipped_alone() {
    let nameless_key = (b'M', b"\0\x07char[3]abc".to_vec());
    let non_ascii_topic = (b'A', b"\0\x09\0\xFF\xFE\x80".to_vec());
    for (kind, payload) in [nameless_key, non_ascii_topic] {
        let mut log = Ulog::with_imu(5);
        log.record(kind, &payload);
        (5..10).for_each(|step| log.imu(step));
        let log = open(log.bytes);
        assert_eq!(values(&log.flights[0], GyroX).len(), 10);
        assert_eq!(log.damage.iter().map(|lost| lost.bytes as usize).collect::<Vec<_>>(), [3 + payload.len()]);
    }
}

#[test]
fn text_in_another_encoding_and_unknown_records_are_tolerated() {
    let mut log = Ulog::with_imu(5);
    log.say(10e6, b"45\xB0C");
    log.record(b'X', b"from a later version");
    log.imu(5);
    let log = open(log.bytes);
    assert_eq!((log.flights[0].events[0].text.as_str(), log.damage.len()), ("45\u{FFFD}C", 0));
    assert_eq!(values(&log.flights[0], GyroX).len(), 6);
}

#[test]
fn a_crash_dump_after_half_a_record_is_shown() {
    let mut log = Ulog::with_imu(20);
    log.bytes.truncate(log.bytes.len() - 18);
    let end = log.bytes.len() as f64;
    log.bytes[27..43].copy_from_slice(&pack("QQ", &[1.0, end]));
    log.record(b'M', b"\0\x18char[16] hardfault_plainHard fault in mc");
    let log = open(log.bytes);
    assert_eq!(values(&log.flights[0], GyroX).len(), 19);
    assert!(log.flights[0].events[0].text.ends_with("Hard fault in mc"));
    assert_eq!(log.damage[0].bytes, 19);
}

#[test]
fn unknown_incompatible_features_and_encryption_are_refused() {
    let mut bytes = Ulog::with_imu(5).bytes;
    bytes[27] = 2;
    assert!(refusal(bytes).contains("update Lapwing"));
    assert!(refusal(b"ULogEnc\x01\0\0\0\0\0\0\0\0").contains("decrypt"));
}

#[test]
fn the_timestamp_is_found_by_name_at_the_top_level() {
    let mut log = Ulog::with_imu(5);
    let late = log.topic("vehicle_air_data", 0, "float baro_alt_meter;uint64_t timestamp;", "fQ");
    let absent = log.topic("airspeed", 0, "float true_airspeed_m_s;", "f");
    let nested = log.topic("esc_status", 0, "report[1] esc;uint64_t timestamp;", "QiiQ");
    // The nested type comes too late for that subscription, as it never does from a real logger.
    log.record(b'F', b"report:uint64_t timestamp;int32_t esc_rpm;uint8_t[4] _padding0;");
    log.record(b'A', &[&[0, nested as u8, 0], &b"esc_status"[..]].concat());
    log.row(late, &[7.5, 10.02e6]);
    log.row(absent, &[12.0]);
    log.row(nested, &[3e6, 4000.0, 0.0, 10.04e6]);
    let flight = only_flight(log.bytes);
    assert_eq!(samples(&flight, BaroHeight, 0), [(10.02, 7.5)]);
    assert!(flight.stream(Sensor::Airspeed, 0).is_none());
    assert_eq!(flight.context(Context::Rpm(1)).unwrap().samples().collect::<Vec<_>>(), [(10.04, 4000.0)]);
}

#[test]
fn definitions_that_nest_without_end_are_passed_over() {
    let mut log = Ulog::with_imu(5);
    log.topic("circle", 0, "uint64_t timestamp;circle[60000] again;", "");
    log.record(b'F', b"empty:");
    log.record(b'F', b"wide:empty[60000] a;empty[60000] b;");
    log.topic("wider", 0, "wide[60000] a;", "");
    assert_eq!(values(&only_flight(log.bytes), GyroX).len(), 5);
}

#[test]
fn wild_timestamps_do_not_stretch_the_flight() {
    let mut log = Ulog::with_imu(50);
    let baro = log.topic("vehicle_air_data", 0, "uint64_t timestamp;float baro_alt_meter;", "Qf");
    log.row(baro, &[0.0, 1.0]);
    log.row(0, &[2f64.powi(60), 9.0, 9.0, 9.0, 9.0, 9.0, 9.0]);
    (50..100).for_each(|step| log.imu(step));
    log.row(0, &[2f64.powi(61), 9.0, 9.0, 9.0, 9.0, 9.0, 9.0]);
    let log = open(log.bytes);
    let span = log.flights[0].span().unwrap();
    assert_eq!((span.start_s, span.end_s, values(&log.flights[0], GyroX).len()), (10.0, 11.98, 100));
    assert!(log.notes[0].contains("gyro") && log.notes[0].contains("baro"), "{:?}", log.notes);
}

#[test]
fn a_hole_in_the_log_stays_a_gap() {
    let mut log = Ulog::with_imu(0);
    (0..600).filter(|step| !(200..350).contains(step) && step % 6 < 4).for_each(|step| log.imu(step));
    let flight = only_flight(log.bytes);
    let gyro = flight.channel(GyroX, 0).unwrap();
    assert_near(gyro.period_s().unwrap() as f32, 0.02, 1e-6);
    assert_eq!((gyro.at(15.5, 1.0), gyro.at(10.01, 1.0)), (None, Some(0.5 / 64.0)));
}

#[test]
fn instances_of_a_topic_stay_apart() {
    let mut log = Ulog::with_imu(10);
    log.parameter("MAV_TYPE", 15.0);
    let members = "uint64_t timestamp;float[3] output;";
    let banks = [0, 1].map(|instance| log.topic("actuator_outputs", instance, members, "Qfff"));
    for (step, pulse) in [(0, 1000.0), (1, 1500.0)] {
        log.row(banks[0], &[time_us(step), 1500.0, 1500.0, 1500.0]);
        log.row(banks[1], &[time_us(step), pulse, pulse, pulse]);
    }
    assert_eq!(context(&only_flight(log.bytes), Context::Motor(3)), [0.0, 0.5]);
}

#[test]
fn a_track_is_the_same_under_old_and_new_field_names() {
    let track = |members: &str, letters: &str, (per_degree, per_metre): (f64, f64)| {
        let mut log = Ulog::with_imu(10);
        let gnss =
            log.topic("vehicle_gps_position", 0, &format!("uint64_t timestamp;{members}uint8_t fix_type;"), letters);
        for (step, fix) in [(0, 2.0), (1, 3.0), (2, 3.0)] {
            let place = [(45.0 + step as f64 / 8.0) * per_degree, 7.0 * per_degree, (100 + step) as f64 * per_metre];
            log.row(gnss, &[time_us(step), place[0], place[1], place[2], fix]);
        }
        only_flight(log.bytes).stream(Sensor::Gnss, 0).unwrap().clone()
    };
    let old = track("int32_t lat;int32_t lon;int32_t alt;", "QiiiB", (1e7, 1e3));
    assert_same(&old, &track("double latitude_deg;double longitude_deg;double altitude_msl_m;", "QdddB", (1.0, 1.0)));
    // The row without a 3D fix stays, and an eighth of a degree there is 13,892 m.
    assert!(old.time_s.len() == 3 && old.columns.iter().all(|column| column[0].is_nan()));
    assert_near(old.columns[0][2], 13_892.0, 1.0);
    assert_eq!(old.columns[2][2], -1.0);
}

#[test]
fn each_topic_can_be_absent() {
    let whole = only_flight(flight(20).bytes);
    for (topic, ..) in TOPICS {
        let flight = only_flight(flight_without(20, topic).bytes);
        let parts = |flight: &lapwing::flight::Flight| flight.streams.len() + flight.context.len();
        assert!(topic == "vehicle_imu" || parts(&flight) < parts(&whole), "{topic}");
        flight
            .streams
            .iter()
            .for_each(|stream| assert_same(&Some(stream), &whole.stream(stream.sensor, stream.instance)));
    }
}

#[test]
fn nan_is_missing_data_and_a_sensor_of_nothing_else_is_absent() {
    let mut log = Ulog::new();
    log.topic("sensor_combined", 0, IMU, "Qffffff");
    let compass = log.topic("vehicle_magnetometer", 0, "uint64_t timestamp;float[3] magnetometer_ga;", "Qfff");
    for step in 0..200 {
        let accel = if (50..150).contains(&step) { f64::NAN } else { -9.75 };
        log.row(0, &[time_us(step), 0.25, 0.0, 0.0, accel, accel, accel]);
        log.row(compass, &[time_us(step), f64::NAN, f64::NAN, f64::NAN]);
    }
    let flight = only_flight(log.bytes);
    assert_eq!((values(&flight, GyroX).len(), values(&flight, AccelZ).len()), (200, 100));
    assert!(flight.stream(Sensor::Mag, 0).is_none() && flight.silent_sensors == [Sensor::Mag]);
}

#[test]
fn a_stale_sample_is_dropped_but_a_constant_one_is_not() {
    let mut log = Ulog::new();
    log.topic("sensor_combined", 0, "uint64_t timestamp;int32_t baro_timestamp_relative;float baro_alt_meter;", "Qif");
    for step in 0..40 {
        log.row(0, &[time_us(step), if step < 4 { i32::MAX.into() } else { -20e3 * (step % 4) as f64 }, 43.18]);
    }
    let heights = samples(&only_flight(log.bytes), BaroHeight, 0);
    assert_eq!((heights.len(), heights[0], heights[1]), (9, (10.08, 43.18), (10.16, 43.18)));
}

#[test]
fn spares_come_from_the_devices_that_are_not_in_use() {
    let mut log = Ulog::with_imu(50);
    for (name, value) in [
        ("CAL_BARO1_ID", 22.0),
        ("CAL_MAG0_ID", 5.0),
        ("CAL_MAG0_PRIO", 75.0),
        ("CAL_MAG0_ROT", 2.0),
        ("CAL_MAG0_XOFF", 0.25),
    ] {
        log.parameter(name, value);
    }
    ["X", "Y", "Z"].iter().for_each(|axis| log.parameter(&format!("CAL_MAG0_{axis}SCALE"), 1.0));
    let voted =
        log.topic("vehicle_air_data", 0, "uint64_t timestamp;uint32_t baro_device_id;float baro_alt_meter;", "QIf");
    let each =
        [0, 1].map(|it| log.topic("sensor_baro", it, "uint64_t timestamp;uint32_t device_id;float pressure;", "QIf"));
    let compass = log.topic("sensor_mag", 0, "uint64_t timestamp;uint32_t device_id;float x;float y;float z;", "QIfff");
    for step in [0, 25] {
        log.row(voted, &[time_us(step), 22.0, 0.8 * step as f64]);
        log.row(each[0], &[time_us(step), 11.0, 898.75]);
        log.row(each[1], &[time_us(step), 22.0, 1013.25]);
        log.row(compass, &[time_us(step), 5.0, 0.5, 0.0, 0.5]);
    }
    let flight = only_flight(log.bytes);
    assert_eq!([0, 1].map(|it| flight.stream(Sensor::Baro, it).unwrap().device.as_str()), ["BARO1", "BARO0"]);
    assert_eq!(values(&flight, BaroHeight), [0.0, 20.0]);
    assert_near(samples(&flight, BaroHeight, 1)[1].1, 1000.0, 0.5);
    // With no voted compass, the driver's samples are calibrated and turned by the 90° of their mounting.
    assert_near(values(&flight, MagX)[0], 0.0, 1e-6);
    assert_near(values(&flight, MagY)[0], 0.25, 1e-6);
}

#[test]
fn the_highest_instance_of_a_topic_has_a_name() {
    let mut log = Ulog::with_imu(5);
    let pitot = log.topic("airspeed", u8::MAX, "uint64_t timestamp;float true_airspeed_m_s;", "Qf");
    log.row(pitot, &[time_us(2), 12.0]);
    assert_eq!(only_flight(log.bytes).stream(Sensor::Airspeed, 0).unwrap().device, "Airspeed 256");
}

#[test]
fn a_lost_position_and_the_failsafe_are_events() {
    let mut log = Ulog::with_imu(590);
    let status = log.topic("vehicle_status", 0, "uint64_t timestamp;bool failsafe;", "QB");
    let position = log.topic("vehicle_local_position", 0, "uint64_t timestamp;bool xy_valid;", "QB");
    let landed = log.topic("vehicle_land_detected", 0, "uint64_t timestamp;bool landed;", "QB");
    for (topic, step, value) in
        [(status, 0, 0.0), (position, 0, 1.0), (landed, 50, 0.0), (position, 75, 0.0), (status, 80, 1.0)]
    {
        log.row(topic, &[time_us(step), value]);
    }
    let events: Vec<_> = only_flight(log.bytes).events.iter().map(|event| (event.time_s, event.level)).collect();
    assert_eq!(events, [(11.5, EventLevel::Warning), (11.6, EventLevel::Failsafe)]);
}
