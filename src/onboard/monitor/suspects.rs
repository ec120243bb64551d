//! What a fault of each sensor does to the relations, and how well that explains what is seen.

use super::super::geometry::Vec3;
use super::super::sensor::{Channel, Sensor};
use super::frame::Source;
use super::relations::{RELATIONS, Relation, Relation::*};
use super::views::VIEWS;

/// How an error, a vector in earth axes, shows in a relation.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    /// As itself, times this.
    Direct(Relation, f32),
    /// As a rotation of the earth's field, times this.
    TurnsField(Relation, f32),
    /// As a rotation of the specific force, times this.
    TurnsForce(Relation, f32),
}
use Effect::*;

/// One way in which a source can go wrong.
#[derive(Clone, Copy, Debug)]
pub struct Suspect {
    pub source: Source,
    /// The first of the channels that the error is in.
    pub first_channel: Channel,
    /// The effects of the error itself.
    pub effects: &'static [Effect],
    /// Each holds the effects of a derivative or an integral of the error, which is fitted apart.
    pub side_effects: &'static [&'static [Effect]],
    /// Below 1 for a rare way, so that a common one wins a tie.
    pub credit: f32,
}

const fn suspect(first_channel: Channel, effects: &'static [Effect]) -> Suspect {
    Suspect { source: Source::in_use(first_channel.sensor()), first_channel, effects, side_effects: &[], credit: 1.0 }
}

const fn spare(first_channel: Channel, effects: &'static [Effect]) -> Suspect {
    Suspect { source: Source::spare(first_channel.sensor()), ..suspect(first_channel, effects) }
}

const GNSS_ACCELERATION: &[Effect] = &[Direct(Accel, -1.0), Direct(Tilt, -1.0)];

pub const SUSPECTS: [Suspect; 17] = [
    suspect(Channel::Roll, &[Direct(Turn, 1.0), TurnsField(Field, 1.0), TurnsForce(Accel, 1.0), TurnsForce(Tilt, 1.0)]),
    suspect(Channel::GyroX, &[Direct(Turn, -1.0), Direct(SpareGyro, 1.0)]),
    // In flight the autopilot's filter follows a bad gyro for part of the way.
    Suspect {
        credit: 0.95,
        ..suspect(
            Channel::GyroX,
            &[
                Direct(Turn, -0.5),
                TurnsField(Field, 0.5),
                TurnsForce(Accel, 0.5),
                TurnsForce(Tilt, 0.5),
                Direct(SpareGyro, 1.0),
            ],
        )
    },
    Suspect {
        credit: 0.9,
        ..suspect(
            Channel::GyroX,
            &[
                Direct(Turn, -0.15),
                TurnsField(Field, 0.85),
                TurnsForce(Accel, 0.85),
                TurnsForce(Tilt, 0.85),
                Direct(SpareGyro, 1.0),
            ],
        )
    },
    suspect(Channel::AccelX, &[Direct(Accel, 1.0), Direct(Force, 1.0), Direct(Climb, 1.0), Direct(SpareAccel, 1.0)]),
    suspect(Channel::MagX, &[Direct(Field, 1.0), Direct(SpareMag, 1.0)]),
    Suspect {
        side_effects: &[&[Direct(Climb, -1.0)]],
        ..suspect(Channel::BaroHeight, &[Direct(Height, 1.0), Direct(SpareBaro, 1.0)])
    },
    suspect(Channel::GnssNorth, &[Direct(Track, 1.0), Direct(SpareGnss, 1.0)]),
    Suspect {
        side_effects: &[GNSS_ACCELERATION, &[Direct(Air, -1.0)]],
        ..suspect(Channel::GnssVelNorth, &[Direct(Track, -1.0), Direct(Height, -1.0)])
    },
    // In a glitch, position and velocity go wrong together.
    Suspect {
        side_effects: &[
            &[Direct(Height, -1.0)],
            &[Direct(Track, 1.0)],
            &[Direct(Air, -1.0)],
            &[Direct(SpareGnss, 1.0)],
        ],
        credit: 0.6,
        ..suspect(Channel::GnssVelNorth, GNSS_ACCELERATION)
    },
    suspect(Channel::Airspeed, &[Direct(Air, 1.0), Direct(SpareAir, 1.0)]),
    spare(Channel::GyroX, &[Direct(SpareGyro, -1.0)]),
    spare(Channel::AccelX, &[Direct(SpareAccel, -1.0)]),
    spare(Channel::MagX, &[Direct(SpareMag, -1.0)]),
    spare(Channel::BaroHeight, &[Direct(SpareBaro, -1.0)]),
    spare(Channel::GnssNorth, &[Direct(SpareGnss, -1.0)]),
    spare(Channel::Airspeed, &[Direct(SpareAir, -1.0)]),
];

/// Side effects count for this much until the error's own effects are seen too.
const UNSUPPORTED_CREDIT: f32 = 0.6;

/// The residuals of one view, in units of their thresholds.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub ratios: [Vec3; RELATIONS],
    /// One over each threshold; 0 where a relation has nothing to say.
    pub weights: [Vec3; RELATIONS],
    /// In earth axes.
    pub field: Vec3,
    pub force: Vec3,
}

/// The error that best explains a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    pub error: Vec3,
    /// The sum of squared ratios that it removes. At 1 it is as strong as one residual at its threshold.
    pub explained: f32,
    /// The part of that which needs no spare.
    pub explained_alone: f32,
}

/// How well one suspect explains every view.
#[derive(Clone, Copy, Debug, Default)]
pub struct Case {
    /// Compares suspects with each other.
    pub score: f32,
    /// The strongest single fit.
    pub strongest: Fit,
}

impl Scene {
    /// The ratios that a unit error along each axis causes in an effect's relation.
    pub fn response(&self, effect: Effect) -> (Relation, [Vec3; 3]) {
        let (relation, gain, turned) = match effect {
            Direct(relation, gain) => (relation, gain, None),
            TurnsField(relation, gain) => (relation, gain, Some(self.field)),
            TurnsForce(relation, gain) => (relation, gain, Some(self.force)),
        };
        let weights = self.weights[relation as usize] * gain;
        (relation, Vec3::AXES.map(|axis| turned.map_or(axis, |vector| axis.cross(vector)).scaled(weights)))
    }

    /// Least squares over the three axes of the error.
    fn fit(&self, effects: &[Effect]) -> Fit {
        let (mut normal, mut pull) = ([Vec3::ZERO; 3], Vec3::ZERO);
        let (mut normal_alone, mut pull_alone) = (normal, pull);
        for &effect in effects {
            let (relation, response) = self.response(effect);
            for axis in 0..3 {
                pull[axis] += response[axis].dot(self.ratios[relation as usize]);
                normal[axis] += Vec3(response.map(|other| response[axis].dot(other)));
            }
            // Spares come last in every list.
            if !relation.is_spare() {
                (normal_alone, pull_alone) = (normal, pull);
            }
        }
        let error = solve(normal, pull);
        let kept = Vec3(normal_alone.map(|row| row.dot(error)));
        Fit { error, explained: error.dot(pull), explained_alone: error.dot(pull_alone * 2.0 - kept) }
    }
}

/// Solves a symmetric system. An axis that nothing sees comes out as zero.
fn solve(mut matrix: [Vec3; 3], target: Vec3) -> Vec3 {
    let trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    if trace <= 0.0 {
        return Vec3::ZERO;
    }
    for axis in 0..3 {
        matrix[axis] = matrix[axis] * (1.0 / trace);
        matrix[axis][axis] += 1e-4;
    }
    let adjugate = [matrix[1].cross(matrix[2]), matrix[2].cross(matrix[0]), matrix[0].cross(matrix[1])];
    Vec3(adjugate.map(|row| row.dot(target))) * (1.0 / (matrix[0].dot(adjugate[0]) * trace))
}

impl Suspect {
    pub fn case(&self, scenes: &[Scene; VIEWS]) -> Case {
        let mut case = Case::default();
        for scene in scenes {
            let fit = scene.fit(self.effects);
            case.score += fit.explained;
            if fit.explained > case.strongest.explained {
                case.strongest = fit;
            }
        }
        let side_credit = (UNSUPPORTED_CREDIT + case.strongest.explained).min(1.0);
        for effects in self.side_effects {
            for scene in scenes {
                let fit = scene.fit(effects);
                case.score += side_credit * fit.explained;
                if fit.explained > case.strongest.explained {
                    case.strongest = fit;
                }
            }
        }
        case.score *= self.credit;
        case
    }
}

/// Sensors that the autopilot's filter fuses, so that their faults can bend its attitude.
pub const BENDS_ATTITUDE: u16 = Source::in_use(Sensor::Gyro).bit()
    | Source::in_use(Sensor::Accel).bit()
    | Source::in_use(Sensor::Mag).bit()
    | Source::in_use(Sensor::Gnss).bit();
