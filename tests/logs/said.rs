//! What each autopilot said, and how grave it is.

use lapwing::flight::EventLevel::{self, Error, Failsafe, Info, Warning};
use lapwing::flight::{Flight, ParameterChange};
use lapwing::log::write_csv;

use crate::build::{dataflash, pack, padded, tlog, ulog};
use crate::{assert_same, only_flight};

fn said(flight: &Flight) -> Vec<(EventLevel, &str)> {
    flight.events.iter().map(|event| (event.level, event.text.as_str())).collect()
}

fn telemetry(autopilot: u8, texts: &[(u8, &str)]) -> Vec<EventLevel> {
    let mut log = tlog::Tlog::new();
    log.heartbeat(2, autopilot, 0);
    for (step, &(severity, text)) in texts.iter().enumerate() {
        log.step(step);
        log.message(253, 83, [&[severity][..], &padded(text, 50)].concat());
    }
    only_flight(log.bytes).events.iter().map(|event| event.level).collect()
}

#[test]
fn ardupilots_texts_get_their_level_from_their_kind() {
    let texts = [
        (Info, "EKF3 IMU0 is using GPS"),
        (Info, "Glitch cleared"),
        (Info, "Failsafe. Short event off: reason=3"),
        (Info, "Airspeed sensor 1 now OK. Re-enabled"),
        (Warning, "PreArm: Battery failsafe"),
        (Warning, "Arm: Radio failsafe on"),
        (Warning, "Battery 1 is low 10.2V used 900 mAh"),
        (Warning, "Some script failed"),
        (Error, "Potential Thrust Loss (3)"),
        (Error, "Airspeed sensor 1 failure. Disabling"),
        (Error, "Forcing logging for watchdog reset"),
        (Failsafe, "Battery 1 is critical 12.9V used 4950 mAh"),
        (Failsafe, "RC Long Failsafe On: switched to RTL"),
    ];
    let mut log = dataflash::flight(10);
    texts.iter().for_each(|(_, text)| log.row(&format!("MSG, {}, {text}", dataflash::time_us(9))));
    assert_eq!(said(&only_flight(log.bytes))[1..], texts);
}

#[test]
fn a_mode_that_a_failsafe_chose_and_a_watchdog_reset_are_told_once() {
    let mut log = dataflash::Dataflash::with_imu(10);
    log.define("MODE", ("QMB", "TimeUS,Mode,Rsn"));
    log.define("WDOG", ("Qh", "TimeUS,Tsk"));
    let rows = ["MSG, @, ArduPlane V4.5.1", "MODE, @, 11, 3", "MODE, @, 10, 1", "MODE, @, 11, 4", "MODE, @, 11, 4"];
    for (step, row) in rows.into_iter().chain(["WDOG, @, 2", "WDOG, @, 2"]).enumerate() {
        log.row(&row.replace('@', &dataflash::time_us(10 + step).to_string()));
    }
    let expected = [(Failsafe, "Battery failsafe: changed to RTL"), (Error, "The watchdog restarted the autopilot")];
    assert_eq!(said(&only_flight(log.bytes))[1..], expected);
}

#[test]
fn telemetry_keeps_its_severity_unless_the_text_is_known_better() {
    let modern = [(6, "Frame: QUAD"), (2, "Winch jammed"), (2, "GPS Glitch cleared"), (2, "PreArm: Need 3D Fix")];
    assert_eq!(telemetry(3, &modern), [Info, Error, Info, Warning]);
    // Before 3.4 the scale ran the other way.
    assert_eq!(telemetry(3, &[(1, "GROUND START"), (3, "Bad gyro"), (3, "EKF variance")]), [Info, Warning, Error]);
    let px4 = [(0, "Motor failure detected"), (4, "Compass needs calibration - Land now!"), (1, "Some alert")];
    assert_eq!(telemetry(12, &px4), [Error; 3]);
}

#[test]
fn px4s_flags_are_told_in_words() {
    let mut log = ulog::Ulog::with_imu(100);
    let armed = log.topic("actuator_armed", 0, "uint64_t timestamp;bool manual_lockdown;", "QB");
    let gnss = log.topic("sensor_gps", 0, "uint64_t timestamp;uint8_t jamming_state;uint8_t spoofing_state;", "QBB");
    for (step, jamming, spoofing) in [(0, 2.0, 1.0), (5, 0.0, 1.0), (6, 2.0, 1.0), (10, 3.0, 1.0), (20, 3.0, 2.0)] {
        log.row(gnss, &[ulog::time_us(step), jamming, spoofing]);
    }
    log.say(ulog::time_us(25), b"Accel 1 clipping, not safe to fly!");
    log.say(ulog::time_us(30), b"Kill engaged");
    for (step, killed) in [(0, 0.0), (31, 1.0), (40, 0.0), (99, 1.0)] {
        log.row(armed, &[ulog::time_us(step), killed]);
    }
    let expected = [
        (Warning, "The GNSS receiver reports interference, but keeps its fix"),
        (Error, "The GNSS receiver reports jamming"),
        (Error, "The GNSS receiver reports spoofing"),
        (Error, "Accel 1 clipping, not safe to fly!"),
        (Warning, "Kill engaged"),
        (Warning, "Kill switch engaged"),
    ];
    assert_eq!(said(&only_flight(log.bytes)), expected);
}

#[test]
fn djis_messages_and_flags_are_told_once_in_every_export() {
    let export = |header: &str, quiet: &str, loud: &str| {
        let row = |step: usize| format!("{step},1,2,{}\n", if (5..9).contains(&step) { loud } else { quiet });
        only_flight(format!("{header}\n{}", (0..12).map(row).collect::<String>()))
    };
    let airdata = "time(millisecond),pitch(degrees),compass_heading(degrees),message";
    let both = "Low battery Low battery (Code: 1). Compass Error";
    assert_eq!(said(&export(airdata, "", both)), [(Warning, "Low battery (Code: 1)"), (Error, "Compass Error")]);
    let litchi = "time(millisecond),pitch(deg),yaw(deg),Rc_elevator,App_Tip,App_Warning";
    assert_eq!(said(&export(litchi, "0,,", "0,Taking off,Yaw Error")), [(Info, "Taking off"), (Error, "Yaw Error")]);
    let osd = "OSD.flyTime [s],OSD.pitch,OSD.yaw,OSD.latitude,OSD.isMotorBlocked,OSD.flightAction,APP.tip";
    let flight = export(osd, "0,False,None,RTH in progress.", "0,True,OutOfControlGoHome,RTH in progress.; Landing.");
    let expected = [
        (Info, "RTH in progress"),
        (Error, "A motor is blocked"),
        (Failsafe, "Automatic action: OutOfControlGoHome"),
        (Info, "Landing"),
    ];
    assert_eq!(said(&flight), expected);
    let datcon = "offsetTime,IMU_ATTI(0):pitch,IMU_ATTI(0):yaw,compassError";
    assert_eq!(said(&export(datcon, "0", "1")), [(Error, "Compass error")]);
}

#[test]
fn a_blackboxs_failsafe_phases_are_named() {
    let header = "H Field S name:failsafePhase\nH Field S signed:0\nH Field S predictor:0\nH Field S encoding:1\n";
    for (firmware, text) in [("Betaflight 4.4.2", "motors stopped"), ("INAV 7.1.2", "returning home")] {
        let mut bytes = crate::build::blackbox::flight(20, 0, &format!("{header}H Firmware revision:{firmware}\n"));
        bytes.extend(b"S\0S\x01S\x03S\0");
        let expected = [
            (Failsafe, "Radio failsafe triggered"),
            (Failsafe, &format!("Radio failsafe: {text}")),
            (Info, "Radio failsafe cleared"),
        ];
        assert_eq!(said(&only_flight(bytes)), expected);
    }
}

#[test]
fn changes_of_parameters_are_kept_but_not_private_or_routine_ones() {
    let (mut bin, mut px4, mut radio) = (dataflash::flight(50), ulog::flight(50), tlog::flight(50));
    for value in [1.0, 1.0, 0.5] {
        for name in ["FS_THR_ENABLE", "STAT_RUNTIME", "AHRS_ORIGIN_LAT"] {
            bin.row(&format!("PARM, {name}, {value}"));
            px4.parameter(name, value);
            radio.message(22, 220, [pack("fHH", &[value, 3.0, 0.0]), padded(name, 16), vec![9]].concat());
        }
    }
    for (bytes, end_s) in [(bin.bytes, 100_000.98), (px4.bytes, 10.98), (radio.bytes, 4.9)] {
        let flight = only_flight(bytes);
        let [ParameterChange { time_s, name, from, to }] = &flight.parameter_changes[..] else { panic!("{end_s}") };
        assert_eq!((name.as_str(), *from, *to, flight.parameters[name]), ("FS_THR_ENABLE", 1.0, 0.5, 1.0));
        assert!((time_s - end_s).abs() < 0.01, "{time_s}");
        let mut csv = Vec::new();
        write_csv(&flight, &mut csv).unwrap();
        assert_same(&only_flight(csv), &flight);
    }
}

#[test]
fn a_coarse_place_is_taken_out_of_a_message_too() {
    let mut log = ulog::Ulog::with_imu(10);
    log.say(ulog::time_us(5), b"gps init lat  47.39 lon -8.54 alt 48.5 m");
    assert_eq!(only_flight(log.bytes).events[0].text, "gps init lat  … lon -… alt 48.5 m");
}
