//! ArduPilot's sensors. Every device is logged; the one in use is the one that the filter had at take-off.

use super::{device_index, samples, times};
use crate::flight::{Context, Sensor};
use crate::log::draft::{Draft, FIX_3D, Fixes, Reading, physics};
use crate::log::record::{Recording, Table};

/// Returns the index of the IMU in use.
pub fn fill(draft: &mut Draft, log: &Recording) -> usize {
    let attitude = log.table("ATT").and_then(|table| {
        let angle = |name| table.map(name, &|degrees| physics::wrapped_radians(degrees) as f32);
        Some(Reading::new(&times(table), vec![angle("Roll")?, angle("Pitch")?, angle("Yaw")?]))
    });
    draft.only(Sensor::Attitude, attitude);

    let cores = log.samples(&filter_message(log, 4), "PI");
    draft.step_on_change(Context::FilterResets, &cores);
    let core = draft.at_take_off(&cores).unwrap_or(0.0) as usize;
    let imu = imu_of_core(log, core);
    for (sensor, fields) in [(Sensor::Gyro, "GyrX GyrY GyrZ"), (Sensor::Accel, "AccX AccY AccZ")] {
        add(draft, log, sensor, "IMU IMU2 IMU3", Some(imu), &|_, table| read(table, fields, 1.0));
    }

    let logged: Vec<usize> = log.instances("MAG MAG2 MAG3").into_iter().map(device_index).collect();
    let compass = compass_in_use(log, chosen(draft, log, core, "MI"), &logged);
    add(draft, log, Sensor::Mag, "MAG MAG2 MAG3", compass, &|_, table| {
        Some(read(table, "MagX MagY MagZ", 1e-3)?.fresh(table.wide("S")))
    });

    let barometer = chosen(draft, log, core, "BI").or(log.parameter("BARO_PRIMARY|GND_PRIMARY").map(|it| it as usize));
    add(draft, log, Sensor::Baro, "BARO BAR2 BAR3", barometer.or(Some(0)), &|_, table| {
        Some(read(table, "Alt", 1.0)?.fresh(table.wide("SMS")))
    });
    if log.table("BARO BAR2 BAR3").is_none() {
        let height = log.table("CTUN").and_then(|table| read(table, "BarAlt|BAlt", 1.0));
        draft.only(Sensor::Baro, height.map(|height| height.named("BARO".into())));
    }

    receivers(draft, log);
    let primary = log.samples("ARSP", "Pri");
    draft.step_on_change(Context::SensorSwitches, &primary);
    let pitot = draft.at_take_off(&primary).unwrap_or(0.0) as usize;
    let is_used = log.parameter(&format!("{}_USE", numbered("ARSPD", pitot))) != Some(0.0);
    add(draft, log, Sensor::Airspeed, "ARSP ASP2", is_used.then_some(pitot), &|_, table| read(table, "Airspeed", 1.0));
    imu
}

/// The filter's choice, the primary compass or the first that is `logged`, whichever is first switched on.
pub fn compass_in_use(log: &Recording, chosen: Option<usize>, logged: &[usize]) -> Option<usize> {
    let is_on = |name: &str| log.parameter(name) != Some(0.0);
    let primary = log.parameter("COMPASS_PRIMARY").map(|index| index as usize);
    let mut candidates = chosen.into_iter().chain(primary).chain(logged.iter().copied());
    candidates.find(|&index| is_on("MAG_ENABLE|COMPASS_ENABLE") && is_on(&numbered("COMPASS_USE", index)))
}

/// The name of a message of the filter that flies the vehicle, such as `XKF4`.
pub fn filter_message(log: &Recording, number: u8) -> String {
    match log.parameter("AHRS_EKF_TYPE") {
        Some(2.0) => format!("NKF{number}"),
        Some(3.0) => format!("XKF{number}"),
        _ => format!("XKF{number} NKF{number} EKF{number}"),
    }
}

/// Each core of the filter runs on one of the IMUs in a mask.
fn imu_of_core(log: &Recording, core: usize) -> usize {
    let mask = log.parameter(if log.parameter("AHRS_EKF_TYPE") == Some(2.0) { "EK2_IMU_MASK" } else { "EK3_IMU_MASK" });
    let imu = (0..8).filter(|imu| mask.unwrap_or(255.0) as u8 >> imu & 1 == 1).nth(core).unwrap_or(0);
    (imu..3).chain(0..imu).find(|&imu| log.parameter(&numbered("INS_USE", imu)) != Some(0.0)).unwrap_or(imu)
}

/// The device that a core had chosen at take-off. A change of choice is a switch.
fn chosen(draft: &mut Draft, log: &Recording, core: usize, field: &str) -> Option<usize> {
    let names = filter_message(log, 2);
    let mut tables = log.instances(&if names.contains("XKF") { format!("XKFS {names}") } else { names });
    tables.retain(|table| table.has(field));
    let table = tables.iter().find(|table| usize::from(table.instance) == core).or(tables.first())?;
    let choices = table.samples(field);
    draft.step_on_change(Context::SensorSwitches, &choices);
    draft.at_take_off(&choices).map(|index| index as usize)
}

/// `MAG`, `MAG2`, `MAG3`: how ArduPilot names devices and their parameters.
pub fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name}{}", index.saturating_add(1)) }
}

fn read(table: &Table, fields: &str, factor: f64) -> Option<Reading> {
    Some(Reading::new(&times(table), table.columns(fields, factor)?))
}

/// Adds the devices that these messages log. If the one in use is not among them, the first stands in.
fn add(
    draft: &mut Draft,
    log: &Recording,
    sensor: Sensor,
    messages: &str,
    in_use: Option<usize>,
    read: &dyn Fn(&mut Draft, &Table) -> Option<Reading>,
) {
    let mut tables = log.instances(messages);
    tiny_sort::stable::sort_by_key(&mut tables, |table| Some(device_index(table)) != in_use);
    let name = messages.split(' ').next().unwrap_or_default();
    let named = |table: &&Table| Some(read(draft, table)?.named(numbered(name, device_index(table))));
    let readings = tables.iter().filter_map(named).collect();
    draft.sensor(sensor, readings, in_use.map(|_| 0));
}

fn receivers(draft: &mut Draft, log: &Recording) {
    /// Instances from here on are blends of the real receivers.
    const BLENDED: usize = 2;
    let mut tables = log.instances("GPS GPS2");
    tables.retain(|table| device_index(table) < BLENDED);

    let used =
        tables.iter().find(|table| draft.at_take_off(&table.samples("U")) == Some(1.0)).or(tables.first()).copied();
    let Some(used) = used else { return };
    if tables.len() > 1 {
        draft.step_on_change(Context::SensorSwitches, &used.samples("U"));
    }
    let accuracy = |receiver: &Table| {
        log.instances("GPA GPA2").into_iter().find(|table| device_index(table) == device_index(receiver))
    };
    add(draft, log, Sensor::Gnss, "GPS GPS2", Some(device_index(used)), &|draft, table| {
        let mut fixes = fixes(table).filter(|_| device_index(table) < BLENDED)?;
        let no_climb_rate = accuracy(table).is_some_and(|it| it.never_sets("VV"));
        if no_climb_rate || fixes.velocity[2].iter().all(|&down| down == 0.0) {
            fixes.velocity[2].clear();
        }
        // Without a fix the receiver's clock may stand still, and those rows must stay.
        let epochs = table.wide("GMS|TimeMS|Time").map(|epochs| {
            epochs.into_iter().zip(&fixes.has_fix).map(|(epoch, &fixed)| if fixed { epoch } else { f64::NAN }).collect()
        });
        Some(draft.localise(fixes).fresh(epochs))
    });
    draft.series(Context::Satellites, samples(used, "NSats"));
    draft.reception(Some((used, "HDop", 1.0)), accuracy(used).map(|table| (table, "HAcc", 1.0)));
}

fn fixes(table: &Table) -> Option<Fixes> {
    let mut fixes = Fixes {
        time_s: table.time_s.clone(),
        latitude_deg: table.wide("Lat")?,
        longitude_deg: table.wide("Lng")?,
        altitude_m: table.wide("Alt").unwrap_or_default(),
        has_fix: table.map("Status", &|status| status >= FIX_3D)?,
        ..Fixes::default()
    };
    fixes.set_course(&table.scaled("Spd", 1.0).unwrap_or_default(), &table.scaled("GCrs", 1.0).unwrap_or_default());
    fixes.velocity[2] = table.scaled("VZ", 1.0).unwrap_or_default();
    Some(fixes)
}
