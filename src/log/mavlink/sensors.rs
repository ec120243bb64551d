//! The sensors in MAVLink telemetry. The first of each is taken to be in use, unless parameters say otherwise.

use super::Speaker;
use crate::flight::{Context, Sensor};
use crate::log::ardupilot::{compass_in_use, numbered};
use crate::log::draft::{Draft, FIX_3D, Fixes, Reading, physics};
use crate::log::record::{Recording, Table, converted};

const UNKNOWN_U8: f64 = u8::MAX as f64;
const UNKNOWN_U16: f64 = u16::MAX as f64;

pub fn fill(draft: &mut Draft, log: &Recording, speaker: Speaker) {
    draft.only(Sensor::Attitude, log.table("ATTITUDE").and_then(|table| read(table, "roll pitch yaw", 1.0)));

    imus(draft, log, speaker);
    barometers(draft, log);
    receivers(draft, log);
    airspeed(draft, log);
}

fn read(table: &Table, fields: &str, factor: f64) -> Option<Reading> {
    Some(Reading::new(&table.time_s, table.columns(fields, factor)?))
}

fn imus(draft: &mut Draft, log: &Recording, speaker: Speaker) {
    // Only ArduPilot sends RAW_IMU in real units.
    let first = log.table(if speaker.is_px4 { "HIGHRES_IMU SCALED_IMU" } else { "RAW_IMU SCALED_IMU HIGHRES_IMU" });
    let imus = [first, log.table("SCALED_IMU2"), log.table("SCALED_IMU3")];
    for (sensor, device, fields, per_thousand) in [
        (Sensor::Gyro, "IMU", "xgyro ygyro zgyro", 1.0),
        (Sensor::Accel, "IMU", "xacc yacc zacc", physics::STANDARD_GRAVITY),
        (Sensor::Mag, "MAG", "xmag ymag zmag", 1.0),
    ] {
        let (indices, readings): (Vec<usize>, Vec<Reading>) = (imus.iter().enumerate())
            .filter_map(|(index, &table)| {
                let factor = if table?.name == "HIGHRES_IMU" { 1.0 } else { per_thousand / 1e3 };
                Some((index, read(table?, fields, factor)?.named(numbered(device, index))))
            })
            .unzip();
        let used = match sensor {
            // Without parameters, a compass of zeros is more likely absent than dead.
            Sensor::Mag if log.parameters.is_empty() => readings.iter().position(|it| !it.is_silent()),
            Sensor::Mag => {
                compass_in_use(log, None, &indices).and_then(|used| indices.iter().position(|&it| it == used))
            }
            _ => Some(0),
        };
        draft.sensor(sensor, readings, used);
    }
}

fn barometers(draft: &mut Draft, log: &Recording) {
    let barometers = log.instances("SCALED_PRESSURE SCALED_PRESSURE2 SCALED_PRESSURE3").into_iter().enumerate();
    let mut heights: Vec<Reading> = barometers
        .filter_map(|(index, table)| {
            let height = table.map("press_abs", &|hectopascals| physics::pressure_height(hectopascals * 100.0))?;
            Some(Reading::new(&table.time_s, vec![height]).named(numbered("BARO", index)))
        })
        .collect();
    if heights.is_empty() {
        heights.extend(log.table("HIGHRES_IMU").and_then(|table| read(table, "pressure_alt", 1.0)));
    }
    draft.sensor(Sensor::Baro, heights, Some(0));
}

fn airspeed(draft: &mut Draft, log: &Recording) {
    // Without a pitot in use, VFR_HUD carries an estimate.
    const DIFFERENTIAL_PRESSURE: u32 = 0x10;
    let enabled = log.samples("SYS_STATUS", "onboard_control_sensors_enabled");
    let is_enabled = enabled.last().is_some_and(|&(_, sensors)| sensors as u32 & DIFFERENTIAL_PRESSURE != 0);
    let is_fitted = log.parameter("ARSPD_TYPE|ARSPD_ENABLE") != Some(0.0);
    if is_fitted && log.parameter("ARSPD_USE").map_or(is_enabled, |used| used != 0.0) {
        draft.only(Sensor::Airspeed, log.table("VFR_HUD").and_then(|table| read(table, "airspeed", 1.0)));
    }
}

fn receivers(draft: &mut Draft, log: &Recording) {
    let tables = log.instances("GPS_RAW_INT GPS2_RAW");
    let read = |(index, table): (usize, &&Table)| Some(draft.localise(fixes(table)?).named(numbered("GPS", index)));
    let readings = tables.iter().enumerate().filter_map(read).collect();
    draft.sensor(Sensor::Gnss, readings, Some(0));
    if let Some(&used) = tables.first() {
        let satellites =
            converted(used.samples("satellites_visible"), &|count| if count < UNKNOWN_U8 { count } else { f64::NAN });
        draft.series(Context::Satellites, satellites);
        draft.reception(Some((used, "eph", 1e-2)), Some((used, "h_acc", 1e-3)));
    }
}

fn fixes(table: &Table) -> Option<Fixes> {
    let mut fixes = Fixes {
        time_s: table.time_s.clone(),
        latitude_deg: table.map("lat", &|value| value / 1e7)?,
        longitude_deg: table.map("lon", &|value| value / 1e7)?,
        altitude_m: table.map("alt", &|value| value / 1e3)?,
        has_fix: table.map("fix_type", &|fix| fix >= FIX_3D)?,
        ..Fixes::default()
    };
    let hundredths =
        |name| table.map(name, &|value| if value == UNKNOWN_U16 { f32::NAN } else { (value / 100.0) as f32 });
    fixes.set_course(&hundredths("vel")?, &hundredths("cog")?);
    Some(fixes)
}
