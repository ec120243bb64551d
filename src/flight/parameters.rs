//! The autopilot's settings as they change, and which sensors they leave unused.

use serde::{Deserialize, Serialize};

use super::{Flight, Sensor, Span};

/// A parameter that was given a new value while the log ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterChange {
    pub time_s: f64,
    pub name: String,
    pub from: f32,
    pub to: f32,
}

impl Flight {
    /// Every value that a parameter has during a span.
    pub fn parameter_during(&self, name: &str, span: Span) -> Vec<f32> {
        let mut values = Vec::from_iter(self.parameters.get(name).copied());
        for change in self.parameter_changes.iter().filter(|it| it.name == name && it.time_s <= span.end_s) {
            if change.time_s < span.start_s {
                values.clear();
            }
            values.push(change.to);
        }
        values
    }

    /// The parameter by which the state filter ignores a sensor for all of a span, though the sensor is logged.
    pub fn ignored_by(&self, sensor: Sensor, span: Span) -> Option<&'static str> {
        let always = |name: &str, holds: &dyn Fn(i32) -> bool| {
            let values = self.parameter_during(name, span);
            !values.is_empty() && values.into_iter().all(|value| holds(value as i32))
        };
        let is = |name: &str, wanted: i32| always(name, &|value| value == wanted);
        // ArduPilot's EKF3 has three sets of sources, which the pilot can switch between.
        let never_from = |quantity: &str, sources: &[i32]| {
            let values = (1..=3).flat_map(|set| self.parameter_during(&format!("EK3_SRC{set}_{quantity}"), span));
            self.parameters.contains_key(&format!("EK3_SRC1_{quantity}"))
                && values.into_iter().all(|source| !sources.contains(&(source as i32)))
        };
        let is_ekf3 = is("AHRS_EKF_TYPE", 3);
        let is_ekf2 = !is("EKF2_EN", 0) && !always("SYS_MC_EST_GROUP", &|estimator| estimator != 2);
        match sensor {
            // 5 is none.
            Sensor::Mag if is_ekf2 && is("EKF2_MAG_TYPE", 5) => Some("EKF2_MAG_TYPE"),
            Sensor::Baro if is_ekf2 && is("EKF2_BARO_CTRL", 0) => Some("EKF2_BARO_CTRL"),
            Sensor::Gnss if is_ekf2 && is("EKF2_GPS_CTRL", 0) => Some("EKF2_GPS_CTRL"),
            // For yaw, 1 is the compass, 2 GNSS, and 3 GNSS that falls back on the compass. Otherwise 3 is GNSS.
            Sensor::Mag if is_ekf3 && never_from("YAW", &[1, 3]) => Some("EK3_SRC1_YAW"),
            Sensor::Gnss if is_ekf3 && never_from("YAW", &[2, 3]) => {
                let quantities = ["POSXY", "VELXY", "POSZ", "VELZ"];
                quantities.iter().all(|quantity| never_from(quantity, &[3])).then_some("EK3_SRC1_POSXY")
            }
            _ => None,
        }
    }
}
