//! PX4's devices, and which of them a stream came from.

use super::calibration::slot;
use crate::flight::{Context, Sensor};
use crate::log::draft::{Columns, Draft, Reading};
use crate::log::record::{Recording, Samples, Table};

/// The devices that fed a stream over time.
pub struct Selection {
    /// As in `CAL_MAG0_ID`.
    kind: &'static str,
    pub ids: Samples,
}

impl Selection {
    /// From the first of these topics and fields that names a device. A change of device is a switch.
    pub fn new(draft: &mut Draft, log: &Recording, kind: &'static str, sources: &[(&str, &str)]) -> Self {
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
    pub fn add(
        &self,
        draft: &mut Draft,
        log: &Recording,
        sensor: Sensor,
        used: Option<Reading>,
        mut devices: Vec<Device>,
    ) {
        let first = devices.first().map(|device| device.id);
        let id = draft.at_take_off(&self.ids).or(first).unwrap_or(0.0);
        let name = |id: f64| {
            let instance = devices.iter().find(|device| device.id == id).map_or(0, |device| device.instance);
            self.name(log, id, instance)
        };
        let take_off_s = draft.take_off_s();
        let later = self.ids.iter().rfind(|&&(time_s, later)| later != id && Some(time_s) > take_off_s);
        let label = later.map_or_else(|| name(id), |&(_, later)| format!("{}, then {}", name(id), name(later)));
        let own = devices.iter().position(|device| device.id == id).map(|index| devices.remove(index).reading);
        let used = used.or(own).map(|reading| reading.named(label));
        let in_use = used.is_some().then_some(0);
        let spares = devices.into_iter().map(|it| it.reading.named(self.name(log, it.id, it.instance)));
        draft.sensor(sensor, used.into_iter().chain(spares).collect(), in_use);
    }
}

pub struct Device {
    pub id: f64,
    instance: u8,
    pub reading: Reading,
}

/// One device for each instance of a topic. `read` is given its table and its id.
pub fn devices(
    log: &Recording,
    topic: &str,
    id_field: &str,
    read: &dyn Fn(&Table, f64) -> Option<Columns>,
) -> Vec<Device> {
    let device = |table: &Table| {
        let id = table.first(id_field).unwrap_or(table.instance.into());
        Some(Device { id, instance: table.instance, reading: Reading::new(&sample_times(table), read(table, id)?) })
    };
    log.instances(topic).into_iter().filter_map(device).collect()
}

/// When each row was measured, where the log says; otherwise when it was published.
pub fn sample_times(table: &Table) -> Vec<f64> {
    let Some(sampled) = table.map("timestamp_sample", &|time_us| time_us / 1e6) else { return table.time_s.clone() };
    let choose =
        |(&published, sampled): (&f64, f64)| if sampled > 0.0 && sampled <= published { sampled } else { published };
    table.time_s.iter().zip(sampled).map(choose).collect()
}
