//! The ways in which a log can differ from the flights that a vehicle was trained on.

use std::collections::BTreeMap;

use super::VehicleModel;
use crate::diagnose::sensors::feed::{Feed, Recording};
use crate::diagnose::sensors::{ModelMismatch, physics};
use crate::flight::statistics::{mean, median};
use crate::flight::{Airframe, Context, Flight, Sensor, Span};
use crate::onboard::geometry::Vec3;
use crate::onboard::monitor::frame::Source;

/// Logs of one vehicle differ by less than these factors, in a sensor's rate and in hover throttle.
const RATE_FACTOR: f32 = 1.6;
const THROTTLE_FACTOR: f32 = 1.3;
/// The horizontal field of another site differs by more than this many gauss.
const SITE_FIELD: f32 = 0.03;

/// Parameters that hold a calibration: the start and the middle of their names, and the change that counts.
const CALIBRATIONS: [(Sensor, &str, &str, f32); 4] = [
    (Sensor::Accel, "INS_ACC", "OFFS_", 0.15),
    (Sensor::Accel, "CAL_ACC", "OFF", 0.15),
    (Sensor::Mag, "COMPASS_OFS", "_", 30.0),
    (Sensor::Mag, "CAL_MAG", "OFF", 0.03),
];

pub fn motors(flight: &Flight) -> usize {
    flight.context.keys().filter(|name| matches!(name, Context::Motor(_))).count()
}

/// The sensor that a parameter calibrates, and the change in it that counts.
pub fn calibration_of(name: &str) -> Option<(Sensor, f32)> {
    let is_it = |(_, start, middle, _): &&(Sensor, &str, &str, f32)| {
        name.strip_prefix(start).is_some_and(|rest| rest.contains(middle))
    };
    CALIBRATIONS.iter().find(is_it).map(|&(sensor, _, _, change)| (sensor, change))
}

impl VehicleModel {
    /// Why a flight cannot be this vehicle's, or cannot be judged as it.
    pub fn stranger(&self, flight: &Flight, judged: &[Span]) -> Option<ModelMismatch> {
        let differs = |value: f32, limit: f32, what: String| ModelMismatch {
            value,
            limit,
            text: format!(
                "This log seems to come from another vehicle or another kind of logging than the saved one: {what}."
            ),
        };
        let (airframe, count) = (flight.airframe_at(f64::NEG_INFINITY), motors(flight));
        if let (Some(here), Some(saved)) = (airframe, self.airframe)
            && here != saved
        {
            return Some(differs(here as u8 as f32, saved as u8 as f32, format!("it is a {here}, not a {saved}")));
        }
        if count.min(self.motors) > 0 && count != self.motors {
            return Some(differs(
                count as f32,
                self.motors as f32,
                format!("it has {count} motors, not {}", self.motors),
            ));
        }
        if let [first, _, ..] = &self.recalibrations(flight)[..] {
            return Some(differs(
                first.value,
                first.limit,
                "its accelerometer and its compass are both calibrated otherwise".into(),
            ));
        }
        let apart = |a: f32, b: f32| if a.min(b) > 0.0 { (a / b).max(b / a) } else { 1.0 };
        let timing = Feed::new(flight, judged).timing();
        for sensor in Sensor::ALL {
            let [here, saved] =
                [timing, self.params.timing].map(|timing| timing.period_s[Source::in_use(sensor).index()]);
            if apart(here, saved) > RATE_FACTOR {
                let (here, saved) = (1.0 / here, 1.0 / saved);
                return Some(differs(
                    here,
                    saved,
                    format!("its {sensor} is logged at {here:.0} Hz, not {saved:.0} Hz"),
                ));
            }
        }
        let demands = (1..=count as u8).filter_map(|motor| flight.context(Context::Motor(motor)));
        let hovers = |&(time_s, _): &(f64, f32)| flight.airframe_at(time_s) == Some(Airframe::Multirotor);
        let in_flight = demands.filter_map(|demand| {
            median(judged.iter().flat_map(|&span| demand.within(span).samples()).filter(hovers).map(|(_, it)| it))
        });
        let (here, saved) = (mean(in_flight).unwrap_or(0.0), self.params.physics.hover_throttle);
        if airframe == Some(Airframe::Multirotor) && apart(here, saved) > THROTTLE_FACTOR {
            let what = format!("it hovers at {:.0}% throttle, not {:.0}%", 100.0 * here, 100.0 * saved);
            return Some(differs(here, saved, what));
        }
        let [value, limit] = self.headings.degrees();
        let text = "The saved vehicle only ever faced one way, so it cannot judge the compass in a flight that faces \
                    another; train it again with a flight that turns.";
        (!self.headings.cover(flight, judged)).then(|| ModelMismatch { value, limit, text: text.into() })
    }

    /// The sensors that have been calibrated anew since training.
    pub(crate) fn recalibrations(&self, flight: &Flight) -> Vec<ModelMismatch> {
        let change = |(name, saved): (&String, &f32)| {
            let ((sensor, limit), now) = (calibration_of(name)?, flight.parameters.get(name)?);
            let text = format!(
                "{} calibration differs from the saved vehicle's: {name} was {saved} and is {now}. \
                 If this is the same vehicle, train it again on flights since the change.",
                sensor.label()
            );
            ((now - saved).abs() > limit).then_some((sensor, ModelMismatch { value: (now - saved).abs(), limit, text }))
        };
        let by_sensor: BTreeMap<Sensor, ModelMismatch> = self.calibration.iter().filter_map(change).collect();
        by_sensor.into_values().collect()
    }

    /// The earth's field at this flight's site, if that is far from where the vehicle was trained.
    ///
    /// Only turning tells the earth's field from the compass's offset, so without it the two are not told apart.
    pub(crate) fn other_site(&self, recording: &Recording) -> Option<([f32; 3], ModelMismatch)> {
        const STRAIGHTEST: f32 = 0.85;
        let noses = recording
            .frames
            .iter()
            .filter(|frame| frame.is_judged())
            .map(|frame| frame.attitude().heading().apply(Vec3::AXES[0]));
        let mean_nose = Vec3([mean(noses.clone().map(|nose| nose[0]))?, mean(noses.map(|nose| nose[1]))?, 0.0]);
        let (mut own, trusted) = (self.params, recording.all_trusted());
        for _ in 0..2 {
            physics::refine(recording, &trusted, &mut own);
        }
        physics::centre(recording, &trusted, &mut own);
        let moved = (Vec3(own.physics.field) - Vec3(self.params.physics.field)).with_z(0.0).length();
        let text = format!(
            "The earth's field differs by {moved:.2} gauss from where the vehicle was trained, so this flight's own was used. \
             Train the vehicle again if it now flies here."
        );
        let is_there = Vec3(own.physics.field) != Vec3::ZERO && Vec3(self.params.physics.field) != Vec3::ZERO;
        (is_there && mean_nose.length() < STRAIGHTEST && moved > SITE_FIELD)
            .then_some((own.physics.field, ModelMismatch { value: moved, limit: SITE_FIELD, text }))
    }
}
