//! Verifies steps of the attitude.

use super::{CLEAR, FITTING, LASTING_S, LEAST_STEP};
use crate::diagnose::sensors::hindsight::{Episode, Hindsight};
use crate::flight::statistics::{median, quantile};
use crate::flight::{Channel, Context, Sensor, Span};
use crate::onboard::geometry::Vec3;

const SHORTEST_JUMP_S: f64 = 3.0;

impl Hindsight<'_> {
    /// A step of the attitude stands if nothing else in the flight is like it, or if the other witnesses saw it too.
    pub(super) fn is_jump(&self, episode: &Episode, has_baseline: bool, may_be_bent: bool) -> bool {
        const UNRIVALLED: f32 = 3.0;
        const RARE: f32 = 1.25;
        let Some(shape) = episode.shape else { return false };
        let (size, seconds) = (self.params.timing.fault_size(episode.channel), episode.span.seconds());
        // A filter that is fed a bad sensor makes quick corrections of its own.
        let sharpness = self.sharpness(episode.channel, shape.onset) / if may_be_bent { 2.5 } else { 1.0 };
        let near = &self.recording.frames
            [self.recording.ticks(Span::new(episode.span.start_s - 0.3, episode.span.start_s + 0.3))];
        let rate = near.iter().map(|frame| frame.vector(Channel::GyroX).length()).fold(0.0, f32::max);
        // In a quick turn, one late or lost sample of the gyro is as much.
        let slip = 1.3 * rate * self.params.timing.period_s[Sensor::Gyro as usize];
        let sharpness = if shape.amount.abs() > slip { sharpness } else { 0.0 };
        let is_witnessed =
            has_baseline && seconds >= LASTING_S && shape.clearness >= CLEAR && shape.amount.abs() >= LEAST_STEP * size;
        // A gyro that has gone wrong makes steps too, but goes on disagreeing.
        shape.share >= FITTING
            && !self.is_realignment(episode)
            && seconds >= SHORTEST_JUMP_S
            && (self.params.limits.attitude_is_white && shape.clearness >= CLEAR
                || sharpness >= UNRIVALLED
                || sharpness >= RARE && is_witnessed)
    }

    /// Older autopilots do not log that their filter has reset.
    fn hides_resets(&self) -> bool {
        !self.params.limits.attitude_is_white && self.feed.flight.context(Context::FilterResets).is_none()
    }

    /// Whether a large step of the heading left it no further from the compass, once the filter had settled.
    fn is_realignment(&self, episode: &Episode) -> bool {
        let (north, start_s) = (Vec3(self.params.physics.field).with_z(0.0), episode.span.start_s);
        let from_compass = |span: Span| {
            median(
                self.recording
                    .ticks(span)
                    .map(|tick| north.cross(self.predictions.mismatches[tick].field)[2] / north.dot(north)),
            )
        };
        let after = from_compass(Span::new(start_s + 1.0, episode.span.end_s.min(start_s + 45.0)));
        let moved = after.zip(from_compass(Span::new(start_s - 30.0, start_s))).map(|(after, before)| after - before);
        // The compass cannot tell less than a few degrees.
        let is_large =
            episode.channel == Channel::Yaw && episode.offset.abs() > 2.0 * self.params.timing.fault_size(Channel::Yaw);
        self.hides_resets() && is_large && moved.is_some_and(|moved| moved / episode.offset < 0.6)
    }

    /// Filters align their heading as they first climb a few metres.
    pub(super) fn may_be_aligning(&self, episode: &Episode, flown_s: f64) -> bool {
        const FIRST_CLIMB: (f64, f32) = (15.0, 8.0);
        let (flight, start_s) = (self.feed.flight, episode.span.start_s);
        let is_first_climb = || {
            let (height, take_off_s) = (flight.channel(Channel::BaroHeight, 0)?, self.feed.judged.first()?.start_s);
            let highest = |span: Span| quantile(height.within(span).values.iter().copied(), 1.0);
            let (now, before) =
                (highest(Span::new(start_s - 1.0, start_s + 1.0))?, highest(Span::new(take_off_s, start_s - 2.0))?);
            Some(now >= before && now - height.held_at(take_off_s)? < FIRST_CLIMB.1)
        };
        self.hides_resets() && (flown_s < FIRST_CLIMB.0 || is_first_climb() == Some(true))
    }

    /// Whether the channel itself stepped by the fitted offset.
    pub(super) fn steps_itself(&self, episode: &Episode) -> bool {
        let Some(signal) = self.feed.flight.channel(episode.channel, 0) else { return false };
        let near = signal.within(Span::new(episode.span.start_s - 0.6, episode.span.start_s + 0.6)).values;
        let is_step = |four: &[f32]| {
            let [before, step, after] = [0, 1, 2].map(|index| (four[index + 1] - four[index]) / episode.offset);
            step - 0.5 * (before + after) > 0.6 && before.abs().max(after.abs()) < 0.45
        };
        near.windows(4).any(is_step)
    }
}
