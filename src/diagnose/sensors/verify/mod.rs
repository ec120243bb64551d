//! Tells a fault from a passing disturbance, by what came after its alarm.
//!
//! Healthy flights are full of things that break a relation for a moment: rotor wash near the ground, a filter
//! settling its heading, vibration that a slow log turns into a wobble. A fault either lasts or is gross.

mod attitude;
mod fitted;
mod plain;

pub use fitted::least_bias;

use super::Kind;
use super::hindsight::{Episode, Hindsight};
use super::trial::Raised;
use crate::flight::{Channel, Sensor, Span};
use crate::onboard::geometry::Vec3;
use crate::onboard::monitor::Symptom;
use crate::onboard::monitor::frame::Frame;
use crate::onboard::monitor::suspects::BENDS_ATTITUDE;

/// A fault lasts this long.
const LASTING_S: f64 = 7.0;
/// A drift or a gain needs longer to tell from the approach of the ground.
const CREEPING_S: f64 = 13.0;
/// Vibration comes and goes with the throttle, sometimes on one axis, so noise in the IMU must outlast that.
const LASTING_IMU_NOISE_S: f64 = 16.0;
/// A log can only show that something changed if it has this much flight before the change.
const HEALTHY_S: f64 = 6.0;
/// An attitude that a fault has bent takes this long to recover.
const SETTLING_S: f64 = 30.0;
/// The onset of its effects may be placed this much before its own.
const LEAD_S: f64 = 8.0;
/// A fitted shape must stand this far above the noise, in variances, and explain this share of what is seen.
const CLEAR: f32 = 30.0;
const FITTING: f32 = 0.45;
/// The least step that is believed where small ones are common, as a share of the fault size.
const LEAST_STEP: f32 = 0.72;
/// A step of this share of the fault size is too sharp to be the effect of another sensor's fault.
pub const SHARP_STEP: f32 = 0.7;

impl Episode {
    /// Whether this fault may have bent the attitude, and so have made the gap of another sensor that leans on it.
    pub fn may_have_caused(&self, other: &Self) -> bool {
        let leans =
            !other.source.spare && (other.source.sensor == Sensor::Attitude || other.source.sensor.is_in_body_axes());
        let is_during = (self.span.start_s - LEAD_S..self.span.end_s + SETTLING_S).contains(&other.span.start_s);
        leans && is_during && self.source != other.source && self.source.bit() & BENDS_ATTITUDE != 0
    }

    /// Whether it shows in the samples themselves, so that no other sensor's fault can have feigned it.
    pub fn is_plain(&self) -> bool {
        matches!(self.kind, Kind::Stuck | Kind::Noise | Kind::Dropout)
    }
}

impl Hindsight<'_> {
    /// The fault that an alarm stands for, if any, given the faults found before it.
    pub fn verified(&self, raised: &Raised, earlier: &[Episode]) -> Option<Episode> {
        let episode = self.examine(raised, 0);
        if self.is_fault(raised, &episode, earlier) {
            return Some(episode);
        }
        // A plain step may fit a little worse than a gain or a drift, and yet stand where they do not.
        let best = episode.shape.filter(|shape| shape.kind != Kind::Bias && shape.clearness >= CLEAR)?;
        let step = Self { kinds: &[Kind::Bias], ..*self }.examine(raised, 0);
        (step.shape?.explained > 0.85 * best.explained && self.is_fault(raised, &step, earlier)).then_some(step)
    }

    /// A dive or a flip leaves lasting errors in every integral, and they are no sensor's.
    fn begins_in_aerobatics(&self, episode: &Episode) -> bool {
        const STEEPEST_COSINE: f32 = 0.64;
        const QUICKEST_TURN: f32 = 3.5;
        // A channel that has gone wrong may itself read like aerobatics, so it counts only up to its onset.
        let near = |is_own: bool| {
            let until_s = episode.span.start_s + if is_own { -0.3 } else { 1.5 };
            &self.recording.frames[self.recording.ticks(Span::new(episode.span.start_s - 3.0, until_s))]
        };
        let is_steep = |frame: &Frame| frame.attitude().apply(Vec3::AXES[2])[2] < STEEPEST_COSINE;
        near(matches!(episode.channel, Channel::Roll | Channel::Pitch)).iter().any(is_steep)
            || near(episode.source.sensor == Sensor::Gyro)
                .iter()
                .any(|frame| frame.vector(Channel::GyroX).length() > QUICKEST_TURN)
    }

    fn is_fault(&self, raised: &Raised, episode: &Episode, earlier: &[Episode]) -> bool {
        let (sensor, seconds) = (episode.source.sensor, episode.span.seconds());
        let lasts = |needed_s: f64| seconds >= if episode.lasts { 0.5 * needed_s } else { needed_s };
        let flown_s: f64 =
            self.feed.judged.iter().map(|span| (episode.span.start_s - span.start_s).clamp(0.0, span.seconds())).sum();
        let has_baseline = self.params.anchored || flown_s >= HEALTHY_S;

        let may_be_bent = earlier.iter().any(|fault| fault.may_have_caused(episode));
        // A large fault may bring the vehicle down before it has had time to last.
        let is_cut_short = episode.lasts && (1.5..CREEPING_S).contains(&seconds) && episode.channel != Channel::Yaw;
        match episode.kind {
            _ if episode.is_later => false,
            Kind::Dropout => self.is_dropout(episode),
            Kind::Stuck => lasts(3.0) && self.recording.closed_s[raised.ticks.start] - episode.span.start_s > 0.3,
            Kind::Noise if matches!(sensor, Sensor::Gyro | Sensor::Accel) => {
                let is_vibration = self.params.anchored && self.is_vibration_of_the_day(episode, flown_s);
                has_baseline && !is_vibration && self.is_noise(episode, lasts(LASTING_IMU_NOISE_S))
            }
            Kind::Noise => self.is_noise(episode, lasts(LASTING_S) && has_baseline),
            _ if self.begins_in_aerobatics(episode) => false,
            Kind::Bias | Kind::Other if episode.channel == Channel::Yaw && self.may_be_aligning(episode, flown_s) => {
                false
            }
            Kind::Bias if raised.alarm.symptom == Symptom::Jumps && self.params.timing.has(Sensor::Gyro) => {
                self.is_jump(episode, has_baseline, may_be_bent)
            }
            _ if !has_baseline => false,
            // Tilt and drag are a rough witness, so with nothing better a bias must also have come as a step.
            Kind::Bias | Kind::Gain if sensor == Sensor::Attitude && !self.params.timing.has(Sensor::Gyro) => {
                let is_tilted = episode.offset.abs() >= LEAST_STEP * self.params.timing.fault_size(episode.channel)
                    && seconds >= LASTING_S;
                let is_clear =
                    episode.shape.is_some_and(|shape| shape.kind == Kind::Bias && shape.clearness >= 0.5 * CLEAR);
                is_clear && is_tilted && self.steps_itself(episode) && self.persists(episode)
                    || self.is_gross(raised, episode)
            }
            // What a bent attitude does to the other gaps creeps, so after such a fault only a sharp step is believed.
            _ if may_be_bent => self.is_step(episode, SHARP_STEP) && self.is_clear(episode),
            _ => self.is_clear(episode) || self.is_gross(raised, episode) || is_cut_short && self.is_step(episode, 2.0),
        }
    }
}
