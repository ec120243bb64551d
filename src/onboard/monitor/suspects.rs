//! What a fault of each sensor does to the relations.

use super::super::sensor::{Channel, Sensor};
use super::frame::Source;
use super::relations::{Relation, Relation::*};
use super::views::VIEWS;

/// How an error, a vector in earth axes, turns the logged attitude, each with the share that the filter follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bend {
    None,
    /// The error is a turn.
    Along(f32),
    /// The error is a force, which the filter takes for tilted gravity.
    Tilt(f32),
}

/// For each view, the smallest horizontal and vertical error that is worth an alarm, however clear it is.
pub type Least = [[f32; VIEWS]; 2];

/// An error, or one of its derivatives or integrals, and where it shows.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The relations in which it shows as itself, times a factor.
    pub effects: &'static [(Relation, f32)],
    pub bend: Bend,
    pub least: Least,
    /// The quickest view in which it can build up.
    pub first_view: usize,
}

/// One way in which a source can go wrong.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    pub source: Source,
    /// The first of the channels that the error is in.
    pub first_channel: Channel,
    /// Each is fitted apart. The first is the error's own, and the others are its side effects.
    pub signatures: &'static [Signature],
    /// Below 1 for a rare way, so that a common one wins a tie.
    pub credit: f32,
}

const fn degrees([a, b, c, d]: [f32; VIEWS]) -> [f32; VIEWS] {
    [a.to_radians(), b.to_radians(), c.to_radians(), d.to_radians()]
}

// A view shows about two thirds of a step. These lie at about half of what it shows of the fault size.
const ANGLE: Least = [degrees([0.6, 0.75, 1.1, 2.0]), degrees([0.9, 2.2, 6.0, 12.0])];
const TURN: Least = [degrees([0.4, 1.2, 4.5, 10.0]), degrees([0.5, 1.6, 6.0, 13.0])];
const FORCE: Least = [[0.4, 0.4, 0.45, 0.5]; 2];
const FIELD: Least = [[0.035, 0.04, 0.045, 0.055]; 2];
const HEIGHT: Least = [[1.8, 2.2, 2.8, 5.0]; 2];
const POSITION: Least = [[2.5, 3.0, 4.5, 9.0], [3.0, 4.0, 6.0, 11.0]];
const RUN: Least = [[0.8, 2.2, 5.0, 10.0], [1.0, 2.6, 6.0, 11.0]];
const SPEED: Least = [[1.2, 1.3, 1.5, 1.8]; 2];
/// The acceleration that a wrong velocity, or a wrong height, seems to show.
const SURGE: Least = [[6.0, 2.5, 2.0, 2.0]; 2];
const HEAVE: Least = [[15.0, 5.0, 2.0, 2.0]; 2];

const fn shows(effects: &'static [(Relation, f32)], least: Least) -> Signature {
    Signature { effects, bend: Bend::None, least, first_view: 0 }
}

/// In flight the autopilot's filter follows a bad sensor for part of the way, which takes it a moment.
const fn followed(signature: Signature, bend: Bend) -> Signature {
    Signature { bend, first_view: 1, ..signature }
}

const fn suspect(first_channel: Channel, credit: f32, signatures: &'static [Signature]) -> Suspect {
    Suspect { source: Source::in_use(first_channel.sensor()), first_channel, signatures, credit }
}

const fn spare(first_channel: Channel, signatures: &'static [Signature]) -> Suspect {
    Suspect { source: Source::spare(first_channel.sensor()), first_channel, signatures, credit: 1.0 }
}

const GYRO: Signature = shows(&[(Turn, -1.0), (SpareGyro, 1.0)], TURN);
const ACCEL: Signature = shows(&[(Accel, 1.0), (Force, 1.0), (Climb, 1.0), (SpareAccel, 1.0)], FORCE);
const GNSS_SURGE: Signature = shows(&[(Accel, -1.0), (Tilt, -1.0)], SURGE);
const GNSS_AIR: Signature = shows(&[(Air, -1.0)], SPEED);
const GNSS_POSITION: Signature = shows(&[(Track, 1.0), (SpareGnss, 1.0)], POSITION);

pub const SUSPECTS: [Suspect; 18] = [
    suspect(Channel::Roll, 1.0, &[Signature { bend: Bend::Along(1.0), ..shows(&[], ANGLE) }]),
    suspect(Channel::GyroX, 1.0, &[GYRO]),
    suspect(Channel::GyroX, 0.97, &[followed(GYRO, Bend::Along(0.5))]),
    suspect(Channel::GyroX, 0.95, &[followed(GYRO, Bend::Along(0.85))]),
    suspect(Channel::AccelX, 1.0, &[ACCEL]),
    suspect(Channel::AccelX, 0.95, &[followed(ACCEL, Bend::Tilt(0.65))]),
    suspect(Channel::MagX, 1.0, &[shows(&[(Field, 1.0), (SpareMag, 1.0)], FIELD)]),
    suspect(
        Channel::BaroHeight,
        1.0,
        &[shows(&[(Height, 1.0), (SpareBaro, 1.0)], HEIGHT), shows(&[(Climb, -1.0)], HEAVE)],
    ),
    suspect(Channel::GnssNorth, 1.0, &[GNSS_POSITION]),
    // Position and velocity witness each other. A wrong velocity must show elsewhere too, or the position is named.
    suspect(Channel::GnssVelNorth, 0.85, &[shows(&[(Track, -1.0), (Height, -1.0)], RUN), GNSS_SURGE, GNSS_AIR]),
    // In a glitch, position and velocity go wrong together.
    suspect(Channel::GnssVelNorth, 0.6, &[GNSS_SURGE, shows(&[(Height, -1.0)], POSITION), GNSS_POSITION, GNSS_AIR]),
    suspect(Channel::Airspeed, 1.0, &[shows(&[(Air, 1.0), (SpareAir, 1.0)], SPEED)]),
    spare(Channel::GyroX, &[shows(&[(SpareGyro, -1.0)], TURN)]),
    spare(Channel::AccelX, &[shows(&[(SpareAccel, -1.0)], FORCE)]),
    spare(Channel::MagX, &[shows(&[(SpareMag, -1.0)], FIELD)]),
    spare(Channel::BaroHeight, &[shows(&[(SpareBaro, -1.0)], HEIGHT)]),
    spare(Channel::GnssNorth, &[shows(&[(SpareGnss, -1.0)], POSITION)]),
    spare(Channel::Airspeed, &[shows(&[(SpareAir, -1.0)], SPEED)]),
];

/// Sensors that the autopilot's filter fuses, so that their faults can bend its attitude.
pub const BENDS_ATTITUDE: u16 = Source::in_use(Sensor::Gyro).bit()
    | Source::in_use(Sensor::Accel).bit()
    | Source::in_use(Sensor::Mag).bit()
    | Source::in_use(Sensor::Gnss).bit();
