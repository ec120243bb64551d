//! Vehicles and releases that log the usual things in their own way.

use lapwing::flight::{Airframe, Channel::*, Context, Flight, Sensor};

use crate::build::{blackbox, dataflash, ulog};
use crate::{assert_near, context, only_flight, values};

/// Four seconds in Auto, of which the middle two are on the wing. A tailsitter's attitude turns 0.4 s after that starts.
fn vtol(rows: &[&str]) -> Flight {
    let mut log = dataflash::Dataflash::with_imu(0);
    log.define("ATT", ("QccC", "TimeUS,Roll,Pitch,Yaw"));
    log.define("MODE", ("QM", "TimeUS,Mode"));
    log.define("STAT", ("QB", "TimeUS,Stage"));
    log.define("QPOS", ("QB", "TimeUS,State"));
    log.row(&format!("MSG, {}, ArduPlane V4.5.1", dataflash::time_us(0)));
    log.row(&format!("MODE, {}, 10", dataflash::time_us(0)));
    rows.iter().for_each(|row| log.row(row));
    for step in 0..200 {
        log.imu(step);
        let time = dataflash::time_us(step);
        log.row(&format!("STAT, {time}, {}", if (50..150).contains(&step) { 3 } else { 2 }));
        log.row(&format!("ATT, {time}, 0, {}, 0", if (70..150).contains(&step) { 45 } else { -45 }));
    }
    only_flight(log.bytes)
}

fn airframes(flight: &Flight) -> [Airframe; 4] {
    [0.5, 1.2, 2.0, 3.5].map(|seconds| flight.airframe_at(1e5 + seconds).unwrap())
}

#[test]
fn a_quadplane_hovers_in_auto_when_its_stage_says_so() {
    use Airframe::*;
    assert_eq!(airframes(&vtol(&["PARM, Q_ENABLE, 1"])), [Multirotor, Plane, Plane, Multirotor]);
    assert_eq!(airframes(&vtol(&["PARM, Q_ENABLE, 0"])), [Plane; 4]);
    let approach = format!("QPOS, {}, 1", dataflash::time_us(1));
    assert_eq!(airframes(&vtol(&["PARM, Q_ENABLE, 1", &approach])), [Plane; 4]);
}

#[test]
fn an_ardupilot_tailsitters_sensors_turn_when_its_attitude_does() {
    use Airframe::*;
    let flight = vtol(&["PARM, Q_ENABLE, 1", "PARM, Q_TAILSIT_ENABLE, 1"]);
    assert_eq!(airframes(&flight), [Multirotor, Multirotor, Plane, Multirotor]);
    let accel = |row: usize| [AccelX, AccelY, AccelZ].map(|channel| values(&flight, channel)[row]);
    assert_eq!([accel(69), accel(70)], [[-9.75, 0.75, -0.5], [0.5, 0.75, -9.75]]);
}

#[test]
fn a_px4_tailsitter_cruises_level() {
    let mut log = ulog::Ulog::with_imu(10);
    log.parameter("MAV_TYPE", 20.0);
    let status =
        log.topic("vehicle_status", 0, "uint64_t timestamp;uint8_t vehicle_type;bool is_vtol_tailsitter;", "QBB");
    let attitude = log.topic("vehicle_attitude", 0, "uint64_t timestamp;float[4] q;", "Qffff");
    log.row(status, &[ulog::time_us(0), 2.0, 1.0]);
    let (sin, cos) = (-80f64.to_radians() / 2.0).sin_cos();
    (0..10).for_each(|step| log.row(attitude, &[ulog::time_us(step), cos, 0.0, sin, 0.0]));
    let flight = only_flight(log.bytes);
    assert_near(values(&flight, Pitch)[0], 10f32.to_radians(), 1e-4);
    assert_eq!([AccelX, AccelZ].map(|channel| values(&flight, channel)[0]), [9.75, 0.5]);
}

#[test]
fn px4s_renamed_gnss_topics_are_read() {
    let fields = "uint64_t timestamp;double latitude;double longitude;double altitude_msl;float vel_north;\
                  float vel_east;float vel_down;uint8_t fix_type;uint8_t satellites_used;";
    let mut log = ulog::Ulog::with_imu(50);
    log.record(b'F', format!("sensor_gnss:{fields}").as_bytes());
    let gnss = log.topic("vehicle_gnss", 0, "uint64_t timestamp;sensor_gnss receiver;", "QQdddfffBB");
    for step in 0..50 {
        log.row(gnss, &[ulog::time_us(step), 0.0, 45.0, 7.0, 100.0 + step as f64, 1.0, 2.0, -3.0, 3.0, 14.0]);
    }
    let flight = only_flight(log.bytes);
    assert_eq!([GnssDown, GnssVelEast].map(|channel| values(&flight, channel)[10]), [-10.0, 2.0]);
    assert_eq!(context(&flight, Context::Satellites)[0], 14.0);
}

#[test]
fn inavs_fields_tell_a_wing_from_a_multirotor_and_its_airspeed_is_no_sensor_in_use() {
    for (field, airframe) in [("mcPosAxisP", Airframe::Multirotor), ("fwAltP", Airframe::Plane)] {
        let bytes = blackbox::flight(50, 0, "H Firmware revision:INAV 7.1.2\n");
        let old = b"attitude[1],attitude[2]";
        let at = bytes.windows(old.len()).position(|text| text == old).unwrap();
        let flight =
            only_flight([&bytes[..at], format!("{field},AirSpeed").as_bytes(), &bytes[at + old.len()..]].concat());
        assert_eq!(flight.airframe_at(0.0), Some(airframe));
        assert_eq!([0, 1].map(|instance| flight.stream(Sensor::Airspeed, instance).is_some()), [false, true]);
    }
}

#[test]
fn datcon_reads_the_same_with_or_without_units() {
    let header = "offsetTime,IMU_ATTI(0):mag:X[aTesla],IMU_ATTI(0):mag:Y[aTesla],IMU_ATTI(0):mag:Z[aTesla],\
                  GPS(0):velN[meters/Sec],MotorCtrl:PWM:RFront[%],Motor:Speed:RFront[rpm],\
                  Battery(0):current[Amperes],Battery(0):totalVolts[volts]";
    for header in [header.into(), header.split(['[', ']']).step_by(2).collect::<String>()] {
        let rows: String = (0..20).map(|step| format!("{step}.5,600,0,800,3,55,5200,9,16\n")).collect();
        let flight = only_flight(format!("{header}\n{rows}"));
        assert_near(values(&flight, MagX)[0], 0.3, 1e-6);
        assert_eq!(values(&flight, GnssVelNorth)[0], 3.0);
        let names = [Context::Motor(1), Context::Rpm(1), Context::Current, Context::Voltage];
        assert_eq!(names.map(|name| context(&flight, name)[0]), [0.55, 5200.0, 9.0, 16.0]);
    }
}
