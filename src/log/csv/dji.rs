//! DJI flight records as Airdata, Litchi, the `OSD.*` converters and DatCon export them.
//!
//! All but DatCon hold only fused values: position and velocity stand in for GNSS, and height for the barometer.

use super::mapping::Binding;
use super::table::Head;
use super::target::{Other, Target, plain};
use crate::flight::{Airframe, Channel, Context, Sensor, Stream};
use crate::log::draft::{Draft, physics, retain_rows};

/// Names that only these exports have, as [`plain`] leaves them.
const MARKS: [&str; 5] = ["osdlatitude", "flycstate", "compassheadingdegrees", "rcelevator", "imuatti0"];

/// A channel, its unit where the header gives none, and its names. The first row and name that match win.
/// A name that starts with `-` is reversed.
#[rustfmt::skip]
const COLUMNS: [(&str, &str, &str); 44] = [
    ("time", "", "time osdflytime"),
    ("time", "s", "clockoffsettime offsettime"),
    ("time", "clock", "customupdatetime customupdatetimelocal"),
    ("roll", "0.1 deg", "rollraw"),
    ("pitch", "0.1 deg", "-pitchraw"),
    ("yaw", "0.1 deg", "yawraw"),
    ("roll", "deg", "roll osdroll imuatti0roll imuatti0rollc"),
    ("pitch", "deg", "pitch osdpitch imuatti0pitch imuatti0pitchc"),
    ("yaw", "deg", "compassheading yaw osdyaw imuatti0yaw imuatti0yawc"),
    ("gyro_x", "deg/s", "imuatti0gyrox"), ("gyro_y", "deg/s", "imuatti0gyroy"), ("gyro_z", "deg/s", "imuatti0gyroz"),
    ("accel_x", "g", "imuatti0accelx"), ("accel_y", "g", "imuatti0accely"), ("accel_z", "g", "imuatti0accelz"),
    ("mag_x", "gauss", "imuatti0magx"), ("mag_y", "gauss", "imuatti0magy"), ("mag_z", "gauss", "imuatti0magz"),
    ("baro_height", "dm", "altituderaw"),
    ("baro_height", "", "heightabovetakeoff osdheight ascent altitude"),
    ("baro_height", "m", "imuatti0barometerraw imuatti0pressd imuatti0barometersmooth imuatti0altid"),
    ("latitude", "deg", "latitude osdlatitude gps0lat gpslat imuatti0latitude"),
    ("longitude", "deg", "longitude osdlongitude gps0long gpslong imuatti0longitude"),
    ("altitude", "m", "gps0heightmsl gpsheightmsl"),
    ("gnss_vel_north", "", "xspeed osdxspeed velocityx"),
    ("gnss_vel_east", "", "yspeed osdyspeed velocityy"),
    ("gnss_vel_down", "", "zspeed osdzspeed velocityz"),
    ("gnss_vel_north", "m/s", "gps0veln gpsveln"),
    ("gnss_vel_east", "m/s", "gps0vele gpsvele"),
    ("gnss_vel_down", "m/s", "gps0veld gpsveld"),
    ("satellites", "", "satellites osdgpsnum gps0numsv gpsnumsv"),
    ("voltage", "V", "voltage batteryvoltage smartbatteryvoltage"),
    ("current", "", "current batterycurrent centerbatterycurrent"),
    ("current", "mA", "-currentcurrent"),
    ("airborne", "", "isflying -osdisonground osdgroundorsky"),
    ("armed", "", "ismotorson osdismotoron osdismotorup"),
    ("command_stick_roll", "", "rcaileron"), ("command_stick_pitch", "", "rcelevator"),
    ("command_stick_yaw", "", "rcrudder"), ("command_stick_throttle", "", "rcthrottle"),
    ("mode_name", "", "flycstate osdflycstate flightmode"),
    ("message", "", "message appwarning appwarnwarn"),
    ("rpm_", "", "motorspeed"),
    ("motor_", "%", "motorpwm"),
];
const MOTOR_PLACES: [&str; 6] = ["rfront", "lfront", "lback", "rback", "rside", "lside"];

pub fn is_known(name: &str) -> bool {
    let name = plain(name);
    name.starts_with("osd") || MARKS.iter().any(|mark| name.starts_with(mark))
}

/// `None` if this is no DJI export, or one whose time or units cannot be told.
pub fn bind(head: &Head) -> Option<Vec<Binding>> {
    let names: Vec<String> = head.names.iter().map(|name| plain(name)).collect();
    names.iter().find(|name| MARKS.iter().any(|mark| name.starts_with(mark)))?;
    let mut bindings: Vec<Binding> = Vec::new();
    let mut bind = |channel: &str, usual_unit: &str, alias: &str| {
        let target = Target::from_name(channel).filter(|&target| bindings.iter().all(|it| it.target != target))?;
        let (reversed, alias) = alias.strip_prefix('-').map_or((false, alias), |alias| (true, alias));
        let binding = names.iter().enumerate().find_map(|(column, name)| {
            let stated = name.strip_prefix(alias)?;
            let unit = target.unit(if stated.is_empty() { usual_unit } else { stated });
            let is_clear = unit.is_some() || (stated.is_empty() && target.units().is_empty());
            is_clear.then_some(Binding { column, target, unit, reversed })
        });
        bindings.push(binding?);
        Some(())
    };
    for (channel, usual_unit, aliases) in COLUMNS {
        if channel.ends_with('_') {
            for (number, place) in (1..).zip(MOTOR_PLACES) {
                bind(&format!("{channel}{number}"), usual_unit, &[aliases, place].concat());
            }
        } else {
            aliases.split(' ').find_map(|alias| bind(channel, usual_unit, alias));
        }
    }
    let has = |other| bindings.iter().any(|binding| binding.target == Target::Other(other));
    (has(Other::Time) && bindings.iter().any(|binding| binding.target.stream().is_some())).then_some(bindings)
}

/// Settles what the header leaves open, once the streams are in the draft.
pub fn finish(draft: &mut Draft) {
    /// A fix in three dimensions needs so many.
    const FEWEST_SATELLITES: f32 = 4.0;
    const MOST_AMPERES: f32 = 500.0;
    draft.flight.firmware = "DJI".into();
    let start_s = draft.flight.span().map_or(0.0, |span| span.start_s);
    draft.state(Context::Airframe, [(start_s, f64::from(Airframe::Multirotor as u8))]);
    let flight = &mut draft.flight;
    if let Some(compass) = flight.stream_mut(Sensor::Mag, 0) {
        physics::scale_to_earth_field(&mut compass.columns);
    }
    let satellites = flight.context.get(&Context::Satellites).filter(|it| it.values.iter().any(|&count| count > 0.0));
    let modes = flight.context.get(&Context::Mode);
    if let Some(gnss) = flight.streams.iter_mut().find(|stream| stream.sensor == Sensor::Gnss) {
        for (row, &time_s) in gnss.time_s.iter().enumerate() {
            if satellites.and_then(|it| it.signal().held_at(time_s)).is_some_and(|count| count < FEWEST_SATELLITES) {
                gnss.columns.iter_mut().for_each(|column| column[row] = f32::NAN);
            }
        }
        // In Atti mode the aircraft ignores GNSS, and logs next to no velocity however it drifts.
        let is_atti =
            |code: f32| flight.mode_names.get(&(code as u32)).is_some_and(|name| name.eq_ignore_ascii_case("atti"));
        for (row, &time_s) in gnss.time_s.iter().enumerate() {
            if modes.and_then(|it| it.signal().held_at(time_s)).is_some_and(is_atti) {
                gnss.columns[Channel::GnssVelNorth.axis()..].iter_mut().for_each(|column| column[row] = f32::NAN);
            }
        }
        orient_velocity(gnss);
    }
    for (name, series) in &mut flight.context {
        use Context::*;
        match name {
            CommandStickRoll | CommandStickPitch | CommandStickYaw => centre_stick(&mut series.values),
            CommandStickThrottle => {
                centre_stick(&mut series.values);
                series.values.iter_mut().for_each(|stick| *stick = stick.midpoint(1.0));
            }
            // Some exporters label milliamperes as amperes.
            Current if series.values.iter().any(|amperes| amperes.abs() > MOST_AMPERES) => {
                series.values.iter_mut().for_each(|amperes| *amperes /= 1e3);
            }
            // Zero until the battery has reported.
            Voltage => series.values.iter_mut().filter(|volts| **volts == 0.0).for_each(|volts| *volts = f32::NAN),
            _ => {}
        }
    }
    flight.context.retain(|name, series| {
        let keep: Vec<bool> = series.values.iter().map(|value| value.is_finite()).collect();
        retain_rows(&mut series.time_s, std::slice::from_mut(&mut series.values), &keep);
        series.values.iter().any(|&value| value != 0.0 || *name != Context::Current)
    });
}

/// Exporters disagree on whether X is north or east. Takes the reading that fits the change in position far better.
fn orient_velocity(gnss: &mut Stream) {
    const STEP_ROWS: usize = 10;
    let (north, east) = (Channel::GnssVelNorth.axis(), Channel::GnssVelEast.axis());
    let misfit = |&(swapped, north_sign, east_sign): &(bool, f32, f32)| -> f32 {
        let axes =
            [(0, if swapped { east } else { north }, north_sign), (1, if swapped { north } else { east }, east_sign)];
        let error = |row: usize, (position, velocity, sign): (usize, usize, f32)| {
            let moved = gnss.columns[position][row] - gnss.columns[position][row - STEP_ROWS];
            let seconds = (gnss.time_s[row] - gnss.time_s[row - STEP_ROWS]) as f32;
            (moved / seconds - sign * gnss.columns[velocity][row - STEP_ROWS / 2]).abs()
        };
        let errors = (STEP_ROWS..gnss.time_s.len()).flat_map(|row| axes.map(|axis| error(row, axis)));
        errors.filter(|error| error.is_finite()).sum()
    };
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let readings = [false, true].into_iter().flat_map(|swapped| signs.map(|(north, east)| (swapped, north, east)));
    let usual = misfit(&(false, 1.0, 1.0));
    let better = readings.map(|reading| (misfit(&reading), reading)).filter(|(misfit, _)| *misfit < usual / 2.0);
    if let Some((_, (swapped, north_sign, east_sign))) = better.min_by(|a, b| a.0.total_cmp(&b.0)) {
        if swapped {
            gnss.columns.swap(north, east);
        }
        gnss.columns[north].iter_mut().for_each(|speed| *speed *= north_sign);
        gnss.columns[east].iter_mut().for_each(|speed| *speed *= east_sign);
    }
}

/// Sticks come as 1024 ± 660, as ± 660 or as ± 10,000.
fn centre_stick(values: &mut [f32]) {
    const THROW: f32 = 660.0;
    let is_offset = values.iter().filter(|&&value| (value - 1024.0).abs() <= THROW).count() > values.len() / 10 * 9;
    let (centre, throw) = match values.iter().all(|value| value.abs() <= THROW) {
        _ if is_offset => (1024.0, THROW),
        true => (0.0, THROW),
        false => (0.0, 10_000.0),
    };
    for value in values {
        *value = Some((*value - centre) / throw).filter(|stick| stick.abs() <= 1.0).unwrap_or(f32::NAN);
    }
}
