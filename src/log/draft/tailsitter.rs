//! A tailsitter hovers nose up, but its sensors keep one set of axes. Turning them a quarter makes it a level
//! multirotor while it hovers and a level plane while it cruises.

use std::f32::consts::FRAC_PI_2;

use glam::{EulerRot, Quat};

use super::{Draft, physics};
use crate::flight::{Airframe, Context, Sensor, Stream};

impl Draft {
    /// For ArduPilot, whose sensors keep the plane's axes, and whose attitude is turned already while it hovers.
    pub fn stand_tailsitter_up(&mut self) {
        self.change_airframe_with_attitude();
        self.turn_while(Airframe::Multirotor, &|sensor, [x, y, z]| match sensor {
            Sensor::Attitude => [x, y, z],
            _ => [z, y, -x],
        });
    }

    /// For PX4, whose sensors and attitude keep the multirotor's axes.
    pub fn lay_tailsitter_down(&mut self) {
        self.turn_while(Airframe::Plane, &|sensor, [x, y, z]| match sensor {
            Sensor::Attitude => {
                let turned = rotation([x, y, z]) * Quat::from_rotation_y(FRAC_PI_2);
                let angles = physics::euler_angles(&[turned.w, turned.x, turned.y, turned.z].map(|part| vec![part]));
                [0, 1, 2].map(|axis| angles[axis][0])
            }
            _ => [-z, y, x],
        });
    }

    fn turn_while(&mut self, airframe: Airframe, turn: &dyn Fn(Sensor, [f32; 3]) -> [f32; 3]) {
        let Some(airframes) = self.flight.context.get(&Context::Airframe) else { return };
        for Stream { sensor, time_s, columns, .. } in &mut self.flight.streams {
            let [x, y, z] = &mut columns[..] else { continue };
            for (row, &time_s) in time_s.iter().enumerate() {
                if airframes.signal().held_or_first(time_s).map(f64::from) == Some(airframe.code()) {
                    [x[row], y[row], z[row]] = turn(*sensor, [x[row], y[row], z[row]]);
                }
            }
        }
    }

    /// The attitude changes axes when a transition is complete, which is some seconds after the mode changed.
    fn change_airframe_with_attitude(&mut self) {
        const LONGEST_TRANSITION_S: f64 = 15.0;
        /// The vehicle itself turns by less than this from one sample to the next.
        const OWN_TURN: f32 = FRAC_PI_2 / 3.0;
        let Some(attitude) = self.flight.stream(Sensor::Attitude, 0) else { return };
        let at = |row: usize| rotation([0, 1, 2].map(|axis| attitude.columns[axis][row]));
        let jumps = [-FRAC_PI_2, FRAC_PI_2].map(|pitch| {
            let is_jump = |&row: &usize| (at(row - 1) * Quat::from_rotation_y(pitch)).angle_between(at(row)) < OWN_TURN;
            Vec::from_iter((1..attitude.time_s.len()).filter(is_jump).map(|row| attitude.time_s[row]))
        });
        let Some(airframes) = self.flight.context.get_mut(&Context::Airframe) else { return };
        for row in 1..airframes.time_s.len() {
            let jumps = &jumps[usize::from(f64::from(airframes.values[row]) == Airframe::Plane.code())];
            let (time_s, next_s) = (airframes.time_s[row], airframes.time_s.get(row + 1).copied());
            // The mode or the stage may be logged a little late.
            let after_s = airframes.time_s[row - 1].max(time_s - 2.0);
            let jump_s = jumps.get(jumps.partition_point(|&jump_s| jump_s <= after_s)).copied();
            let before_s = next_s.unwrap_or(f64::INFINITY).min(time_s + LONGEST_TRANSITION_S);
            airframes.time_s[row] = jump_s.filter(|&jump_s| jump_s < before_s).unwrap_or(time_s);
        }
    }
}

fn rotation([roll, pitch, yaw]: [f32; 3]) -> Quat {
    Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll)
}
