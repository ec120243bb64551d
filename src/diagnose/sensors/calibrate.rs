//! Sets the thresholds from how large each residual gets in healthy flight.

use super::feed::{Recording, is_judged};
use super::teach::Panel;
use crate::flight::Sensor;
use crate::flight::statistics::{median, quantile};
use crate::onboard::geometry::Vec3;
use crate::onboard::monitor::frame::{CHANNELS, SPARE_LANE, Source};
use crate::onboard::monitor::params::{Limits, Params};
use crate::onboard::monitor::relations::{RELATIONS, Relation};
use crate::onboard::monitor::views::VIEWS;
use crate::onboard::monitor::watch::Watch;

const DEGREE: f32 = std::f32::consts::PI / 180.0;
/// Residuals are summarised by their peak in each block of this many ticks.
const BLOCK_TICKS: usize = 30;

/// How a threshold follows from the peaks: their quantile, times a margin.
#[derive(Clone, Copy)]
pub struct Rule {
    share: f32,
    margin: f32,
}

impl Rule {
    /// For a log that has not been screened, most of which may be faulty.
    pub const UNSCREENED: Self = Self { share: 0.25, margin: 4.0 };
    pub const HEALTHY: Self = Self { share: 0.85, margin: 1.9 };

    fn threshold(self, peaks: &[f32]) -> f32 {
        quantile(peaks.iter().copied(), self.share).unwrap_or(0.0) * self.margin
    }
}

/// The lowest horizontal and vertical thresholds in each view. A quiet flight is no promise of a quiet next minute.
const fn floors(relation: Relation) -> [[f32; VIEWS]; 2] {
    const OFF: [f32; VIEWS] = [0.0; VIEWS];
    const TURN: [f32; VIEWS] = [0.5 * DEGREE, 0.8 * DEGREE, 1.6 * DEGREE, 3.5 * DEGREE];
    match relation {
        Relation::Turn => [TURN, [0.7 * DEGREE, 1.5 * DEGREE, 3.5 * DEGREE, 8.0 * DEGREE]],
        Relation::Field => [[0.025, 0.025, 0.03, 0.04]; 2],
        Relation::Accel => [[0.5, 0.3, 0.3, 0.35]; 2],
        Relation::Tilt => [[0.8, 0.7, 0.8, 1.0], OFF],
        Relation::Force => [[0.5, 0.5, 0.6, 0.9], [1.0, 0.8, 0.8, 1.0]],
        Relation::Track => [[0.8, 1.2, 2.5, 5.0], [1.2, 2.0, 4.0, 8.0]],
        Relation::Height => [OFF, [1.3, 1.6, 2.2, 4.0]],
        Relation::Climb => [OFF, [4.0, 1.2, 0.5, 0.4]],
        Relation::Air => [OFF, [1.0, 1.0, 1.2, 1.5]],
        Relation::SpareGyro => [TURN; 2],
        Relation::SpareAccel => [[0.4, 0.3, 0.3, 0.4]; 2],
        Relation::SpareMag => [[0.025, 0.025, 0.03, 0.04]; 2],
        Relation::SpareBaro => [OFF, [1.0, 1.2, 1.8, 3.0]],
        Relation::SpareGnss => [[1.5, 2.0, 3.0, 6.0], [2.0, 3.0, 5.0, 9.0]],
        Relation::SpareAir => [OFF, [1.0, 1.0, 1.2, 1.5]],
    }
}

/// The lowest thresholds for a step in tilt and in yaw, where the attitude comes from a filter that corrects itself.
const JUMP_FLOORS: [f32; 2] = [0.9 * DEGREE, 1.0 * DEGREE];
const JUMP_SHARE_OF_TURN: f32 = 0.03;
/// The same where the attitude is the truth plus white noise, whose tails are known.
const WHITE_JUMP_FLOOR: f32 = 0.04 * DEGREE;
const WHITE_JUMP_SIGMAS: f32 = 6.0;

/// The peak of a signal in each block.
#[derive(Clone, Default)]
pub struct Peaks {
    pub peaks: Vec<f32>,
    ticks: usize,
}

impl Peaks {
    fn push(&mut self, value: f32) {
        if value.is_finite() {
            if self.ticks.is_multiple_of(BLOCK_TICKS) {
                self.peaks.push(0.0);
            }
            self.ticks += 1;
            let peak = self.peaks.last_mut().expect("a block has been started");
            *peak = peak.max(value);
        }
    }
}

/// The horizontal and the vertical magnitude.
fn parts(vector: Vec3) -> [f32; 2] {
    [vector.with_z(0.0).length(), vector[2].abs()]
}

/// How the residuals of a recording behave where their sensors are trusted.
#[derive(Default)]
pub struct Survey {
    /// What manoeuvres do not account for, by relation, view and part.
    pub excess: [[[Peaks; 2]; VIEWS]; RELATIONS],
    pub jumps: [Vec<f32>; 2],
    turn_mismatches: Vec<Vec3>,
}

impl Survey {
    pub fn of(recording: &Recording, distrusted: &[u16], params: &Params, panel: &Panel) -> Self {
        let (mut survey, mut watch) = (Self::default(), Watch::new(params));
        for (tick, (frame, &distrusted)) in recording.frames.iter().zip(distrusted).enumerate() {
            let seen = watch.observe(frame, panel.model(params, tick), distrusted);
            if !is_judged(frame) {
                continue;
            }
            let views = &watch.views;
            for relation in Relation::ALL {
                for view in 0..VIEWS {
                    let (residual, slack) = (parts(views.residual(relation, view)), views.slack(relation, view));
                    for (part, peaks) in survey.excess[relation as usize][view].iter_mut().enumerate() {
                        peaks.push(residual[part] / views.caution(relation, view) - 0.5 * slack[part]);
                    }
                }
            }
            if watch.jumps.change().is_known() {
                survey.jumps.iter_mut().zip(parts(watch.jumps.change())).for_each(|(jumps, jump)| jumps.push(jump));
                survey.turn_mismatches.push(seen.mismatches.of[Relation::Turn as usize]);
            }
        }
        survey
    }

    /// White noise on the attitude makes each tick's mismatch undo half of the last. A filter's corrections persist.
    fn attitude_is_white(&self) -> bool {
        let clipped = |axis: usize| {
            let limit = 4.0 * median(self.turn_mismatches.iter().map(|step| step[axis].abs())).unwrap_or(0.0);
            self.turn_mismatches.iter().map(move |step| step[axis].clamp(-limit, limit))
        };
        let moment =
            |axis: usize, apart: usize| clipped(axis).zip(clipped(axis).skip(apart)).map(|(a, b)| a * b).sum::<f32>();
        self.turn_mismatches.len() > 50 && (0..3).all(|axis| moment(axis, 1) < -0.25 * moment(axis, 0))
    }

    fn jump_limits(&self, rule: Rule) -> [[f32; 2]; 2] {
        /// The median magnitude of a normal vector with two axes and with one, in standard deviations.
        const MEDIAN_SIGMAS: [f32; 2] = [1.177, 0.674];
        let is_white = self.attitude_is_white();
        [0, 1].map(|part| {
            let jumps = &self.jumps[part];
            let white = WHITE_JUMP_SIGMAS * median(jumps.iter().copied()).unwrap_or(0.0) / MEDIAN_SIGMAS[part];
            let mut peaks = Peaks::default();
            jumps.iter().for_each(|&jump| peaks.push(jump));
            match is_white && white < 0.25 * JUMP_FLOORS[part] {
                true => [white.max(WHITE_JUMP_FLOOR), 0.0],
                false => [rule.threshold(&peaks.peaks).max(JUMP_FLOORS[part]), JUMP_SHARE_OF_TURN],
            }
        })
    }
}

/// The usual roughness of each channel from `first_lane` on.
fn usual_roughness(recording: &Recording, distrusted: &[u16], first_lane: usize, rule: Rule) -> [f32; CHANNELS] {
    let mut usual = [0.0; CHANNELS];
    for sensor in Sensor::ALL {
        let source = Source { sensor, spare: first_lane == SPARE_LANE };
        let frames = recording
            .frames
            .iter()
            .zip(distrusted)
            .filter(|(frame, distrusted)| is_judged(frame) && *distrusted & source.bit() == 0);
        let mut frames: Vec<_> = frames.map(|(frame, _)| frame).collect();
        if rule.share < 0.5 {
            frames.truncate(frames.len().div_ceil(4));
        }
        let frames = frames.iter().step_by(3);
        for channel in sensor.range() {
            usual[channel] = median(frames.clone().map(|frame| frame.roughness[first_lane + channel])).unwrap_or(0.0);
        }
    }
    usual
}

pub fn limits(recording: &Recording, distrusted: &[u16], survey: &Survey, rule: Rule) -> Limits {
    let mut limits = Limits {
        manoeuvre: 1.0,
        jump: survey.jump_limits(rule),
        usual_roughness: usual_roughness(recording, distrusted, 0, rule),
        spare_roughness: usual_roughness(recording, distrusted, SPARE_LANE, rule),
        ..Limits::default()
    };
    for relation in Relation::ALL {
        for (view, calm) in limits.calm[relation as usize].iter_mut().enumerate() {
            *calm = [0, 1].map(|part| match floors(relation)[part][view] {
                0.0 => 0.0,
                floor => rule.threshold(&survey.excess[relation as usize][view][part].peaks).max(floor),
            });
        }
    }
    limits
}

/// Multiplies every threshold.
pub fn scale(limits: &mut Limits, factor: f32) {
    let calm = limits.calm.as_flattened_mut().as_flattened_mut().iter_mut();
    calm.chain(limits.jump.as_flattened_mut()).chain([&mut limits.manoeuvre]).for_each(|limit| *limit *= factor);
}
