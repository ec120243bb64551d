//! PX4's sensors. Its `vehicle_*` topics follow whichever device is in use; the other devices are spares.

use super::calibration::{calibrate_compass, slot};
use crate::flight::{Context, Sensor};
use crate::log::draft::{Draft, Fixes, Reading, physics};
use crate::log::mavlink::rotor_count;
use crate::log::record::{Recording, Table};

pub fn fill(draft: &mut Draft, log: &Recording) {
    let attitude = log.table("vehicle_attitude").and_then(|table| {
        Some(Reading::new("", &sample_times(table), physics::euler_angles(&table.array("q", 4, 1.0)?)))
    });
    draft.only(Sensor::Attitude, attitude);
    inertial(draft, log, &GYRO);
    inertial(draft, log, &ACCEL);
    compasses(draft, log);
    barometers(draft, log);
    receivers(draft, log);
    let airspeeds = log.instances("airspeed").into_iter().filter_map(|table| {
        let device = format!("Airspeed {}", table.instance + 1);
        Some(Reading::new(device, &sample_times(table), table.columns("true_airspeed_m_s", 1.0)?))
    });
    let airspeeds: Vec<Reading> = airspeeds.collect();
    // 0 selects ground speed less wind in place of a sensor.
    let in_use = (log.parameter("ASPD_PRIMARY").unwrap_or(1.0) as usize).checked_sub(1);
    let switched_off = log.parameter("FW_ARSP_MODE") == Some(1.0) || log.parameter("FW_USE_AIRSPD") == Some(0.0);
    let unneeded = airspeeds.iter().all(Reading::is_silent) && rotor_count(super::mav_type(log)).is_some();
    draft.sensor(Sensor::Airspeed, airspeeds, in_use.filter(|_| !switched_off && !unneeded));
}

/// When each row was measured, where the log says; otherwise when it was published.
fn sample_times(table: &Table) -> Vec<f64> {
    let Some(sampled) = table.map("timestamp_sample", |time_us| time_us / 1e6) else { return table.time_s.clone() };
    let choose =
        |(&published, sampled): (&f64, f64)| if sampled > 0.0 && sampled <= published { sampled } else { published };
    table.time_s.iter().zip(sampled).map(choose).collect()
}

/// A sensor inside `sensor_combined`, whose rows repeat its last sample until it has another.
fn combined(log: &Recording, columns: impl Fn(&Table) -> Option<Vec<Vec<f32>>>, offset_field: &str) -> Option<Reading> {
    const NO_SAMPLE: f64 = i32::MAX as f64;
    let table = log.table("sensor_combined")?;
    let mut reading = Reading::new("", &table.time_s, columns(table)?);
    let Some(offsets_us) = table.wide(offset_field) else { return Some(reading) };
    for (time_s, offset_us) in reading.time_s.iter_mut().zip(&offsets_us) {
        *time_s = ((*time_s * 1e6).round() + offset_us) / 1e6;
    }
    let reading = reading.retain(&offsets_us.iter().map(|&offset| offset != NO_SAMPLE).collect::<Vec<_>>());
    let times = reading.time_s.clone();
    Some(reading.fresh(Some(times)))
}

/// The devices that fed a stream over time.
struct Selection {
    /// As in `CAL_MAG0_ID`.
    kind: &'static str,
    ids: Vec<(f64, f64)>,
}

impl Selection {
    /// From the first of these topics and fields that names a device. A change of device is a switch.
    fn new(draft: &mut Draft, log: &Recording, kind: &'static str, sources: &[(&str, &str)]) -> Self {
        let named = |&(topic, field): &(&str, &str)| {
            let mut ids = log.samples(topic, field);
            ids.retain(|&(_, id)| id > 0.0);
            ids.dedup_by_key(|&mut (_, id)| id);
            (!ids.is_empty()).then_some(ids)
        };
        let ids = sources.iter().find_map(named).unwrap_or_default();
        draft.step_on_change(Context::SensorSwitches, &ids);
        Self { kind, ids }
    }

    fn name(&self, log: &Recording, id: f64, instance: u8) -> String {
        format!("{}{}", self.kind, slot(log, self.kind, id).unwrap_or(instance))
    }

    /// Puts the stream in use before the other devices, and adds them all.
    fn add(&self, draft: &mut Draft, log: &Recording, sensor: Sensor, used: Option<Reading>, mut devices: Vec<Device>) {
        let first = devices.first().map(|device| device.id);
        let id = draft.at_take_off(&self.ids).or(first).unwrap_or(0.0);
        let name = |id: f64| {
            let instance = devices.iter().find(|device| device.id == id).map_or(0, |device| device.instance);
            self.name(log, id, instance)
        };
        let later = self.ids.iter().rfind(|&&(time_s, later)| later != id && Some(time_s) > draft.take_off_s());
        let label = later.map_or_else(|| name(id), |&(_, later)| format!("{}, then {}", name(id), name(later)));
        let own = devices.iter().position(|device| device.id == id).map(|index| devices.remove(index).reading);
        let used = used.or(own).map(|reading| Reading { device: label, ..reading });
        let in_use = used.is_some().then_some(0);
        let spares = devices.into_iter().map(|it| Reading { device: self.name(log, it.id, it.instance), ..it.reading });
        draft.sensor(sensor, used.into_iter().chain(spares).collect(), in_use);
    }
}

struct Device {
    id: f64,
    instance: u8,
    reading: Reading,
}

/// One device for each instance of a topic.
fn devices(
    log: &Recording,
    topic: &str,
    id_field: &str,
    read: impl Fn(&Table, f64) -> Option<Vec<Vec<f32>>>,
) -> Vec<Device> {
    let device = |table: &Table| {
        let id = table.samples(id_field).next().map_or(f64::from(table.instance), |(_, id)| id);
        Some(Device { id, instance: table.instance, reading: Reading::new("", &sample_times(table), read(table, id)?) })
    };
    log.instances(topic).into_iter().filter_map(device).collect()
}

struct Inertial {
    sensor: Sensor,
    kind: &'static str,
    combined: &'static str,
    offset: &'static str,
    id: &'static str,
    integral: &'static str,
}

const GYRO: Inertial = Inertial {
    sensor: Sensor::Gyro,
    kind: "GYRO",
    combined: "gyro_rad",
    offset: "",
    id: "gyro_device_id",
    integral: "delta_angle",
};
const ACCEL: Inertial = Inertial {
    sensor: Sensor::Accel,
    kind: "ACC",
    combined: "accelerometer_m_s2",
    offset: "accelerometer_timestamp_relative",
    id: "accel_device_id",
    integral: "delta_velocity",
};

fn inertial(draft: &mut Draft, log: &Recording, it: &Inertial) {
    let sources = [("estimator_selector_status", it.id), ("sensor_selection", it.id)];
    let selection = Selection::new(draft, log, it.kind, &sources);
    let all = devices(log, "vehicle_imu", it.id, |table, _| {
        let seconds = table.scaled(&format!("{}_dt|dt", it.integral), 1e-6)?;
        let rate = |axis: Vec<f32>| axis.iter().zip(&seconds).map(|(integral, seconds)| integral / seconds).collect();
        Some(table.array(it.integral, 3, 1.0)?.into_iter().map(rate).collect())
    });
    let used = combined(log, |table| table.array(it.combined, 3, 1.0), it.offset);
    selection.add(draft, log, it.sensor, used, all);
}

fn compasses(draft: &mut Draft, log: &Recording) {
    if log.parameter("SYS_HAS_MAG") == Some(0.0) {
        return;
    }
    let field = |table: &Table| table.array("magnetometer_ga", 3, 1.0);
    let mut all = devices(log, "vehicle_magnetometer", "device_id", |table, _| field(table));
    let voted = [("vehicle_magnetometer", "device_id"), ("sensor_selection", "mag_device_id")];
    // With a filter for each compass, every compass is published and the choice of filter decides.
    let by_filter = [("estimator_selector_status", "mag_device_id")];
    let selection = Selection::new(draft, log, "MAG", if all.len() > 1 { &by_filter } else { &voted });
    let used = match all.len() {
        0 => combined(log, field, "magnetometer_timestamp_relative"),
        1 => all.pop().map(|only| only.reading),
        _ => None,
    };
    if used.is_none() || !selection.ids.is_empty() {
        let mut raw =
            devices(log, "sensor_mag", "device_id", |it, id| calibrate_compass(log, id, it.columns("x y z", 1.0)?));
        raw.retain(|raw| all.iter().all(|published| published.id != raw.id));
        all.append(&mut raw);
    }
    selection.add(draft, log, Sensor::Mag, used, all);
}

fn barometers(draft: &mut Draft, log: &Recording) {
    /// No flight sees a pressure of so few pascals, so these are hectopascals.
    const MOST_HECTOPASCALS: f64 = 1500.0;
    let height = |table: &Table| table.columns("baro_alt_meter", 1.0);
    let sources = [("vehicle_air_data", "baro_device_id"), ("sensor_selection", "baro_device_id")];
    let selection = Selection::new(draft, log, "BARO", &sources);
    let voted = log.table("vehicle_air_data").and_then(|it| Some(Reading::new("", &sample_times(it), height(it)?)));
    let used = voted.or_else(|| combined(log, height, "baro_timestamp_relative"));
    let all = devices(log, "sensor_baro", "device_id", |table, _| {
        let unit =
            if table.samples("pressure").all(|(_, pressure)| pressure < MOST_HECTOPASCALS) { 100.0 } else { 1.0 };
        Some(vec![table.map("pressure", |pressure| physics::pressure_height(pressure * unit))?])
    });
    selection.add(draft, log, Sensor::Baro, used, all);
}

fn receivers(draft: &mut Draft, log: &Recording) {
    let mut tables = log.instances("vehicle_gps_position");
    let selection = Selection::new(draft, log, "GPS", &[("vehicle_gps_position", "device_id")]);
    let id = draft.at_take_off(&selection.ids);
    let mut each = log.instances("sensor_gps");
    let position = each.iter().position(|table| table.samples("device_id").next().map(|(_, id)| id) == id);
    let own = (!tables.is_empty() && !each.is_empty()).then(|| each.remove(position.unwrap_or(0)).instance);
    tables.extend(each);
    let readings = tables.iter().enumerate().filter_map(|(index, table)| {
        let number = own.filter(|_| index == 0).unwrap_or(table.instance);
        Some(draft.localise(Fixes { device: format!("GPS{}", u16::from(number) + 1), ..fixes(table)? }))
    });
    let readings = readings.collect();
    draft.sensor(Sensor::Gnss, readings, Some(0));
    let used = tables.first().copied();
    draft.series(Context::Satellites, used.into_iter().flat_map(|table| table.samples("satellites_used")));
    draft.reception(used.map(|table| (table, "hdop", 1.0)), used.map(|table| (table, "eph", 1.0)));
}

fn fixes(table: &Table) -> Option<Fixes> {
    let either = |new, old, divisor: f64| table.wide(new).or_else(|| table.map(old, |value| value / divisor));
    let valid = table.map("vel_ned_valid", |valid| valid != 0.0).unwrap_or_default();
    // Some drivers never set the flag, though they fill in the velocity.
    let flagged = valid.contains(&true);
    let velocity = ["vel_n_m_s", "vel_e_m_s", "vel_d_m_s"].map(|name| {
        let mut axis = table.scaled(name, 1.0).unwrap_or_default();
        axis.iter_mut().zip(&valid).filter(|(_, valid)| flagged && !**valid).for_each(|(value, _)| *value = f32::NAN);
        if flagged || axis.iter().any(|&value| value != 0.0) { axis } else { Vec::new() }
    });
    Some(Fixes {
        device: String::new(),
        time_s: table.time_s.clone(),
        latitude_deg: either("latitude_deg", "lat", 1e7)?,
        longitude_deg: either("longitude_deg", "lon", 1e7)?,
        altitude_m: either("altitude_msl_m", "alt", 1e3).unwrap_or_default(),
        velocity,
        // 8 is extrapolated, which is no measurement.
        has_fix: table.map("fix_type", |fix| (3.0..8.0).contains(&fix)).unwrap_or_default(),
    })
}
