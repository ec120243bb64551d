//! Hindsight on the attitude, which has three witnesses: the gyro, the compass and gravity.

use super::shape::Shape;
use super::{Episode, Hindsight, Window};
use crate::diagnose::sensors::Kind;
use crate::diagnose::sensors::rebuild::AttitudeMismatches;
use crate::diagnose::sensors::trial::Raised;
use crate::flight::statistics::{median, quantile};
use crate::flight::{Channel, Sensor};
use crate::onboard::geometry::{Rotation, Vec3, known_or};
use crate::onboard::monitor::Symptom;
use crate::onboard::monitor::motion::GRAVITY;
use crate::onboard::monitor::relations::Relation;

/// However steady they look, the compass and gravity place an angle no better than this, in radians.
const WITNESS_SIGMA: f32 = 0.002;
/// Two fits whose onsets are within this many ticks are of one event.
const SAME_ONSET_TICKS: usize = 5;
/// A jump is compared with those of this many ticks either side.
const RIVAL_TICKS: usize = 600;

/// The relations that place an angle without the gyro.
fn absolute_witnesses(channel: Channel) -> impl Iterator<Item = Relation> {
    let both = [Relation::Field, Relation::Accel].into_iter();
    both.filter(move |&relation| (channel, relation) != (Channel::Yaw, Relation::Accel))
}

impl Hindsight<'_> {
    /// With white noise on the attitude, the sum of the gyro is known to be a random walk under it.
    fn memory_s(&self, relation: Relation) -> (f32, f32) {
        (0.5, if relation == Relation::Turn && self.params.limits.attitude_is_white { 0.5 } else { f32::INFINITY })
    }

    /// The axis, in earth axes, about which an error of one angle turns. Only the later angles move it.
    fn axis(&self, channel: Channel, tick: usize) -> Vec3 {
        let angles = self.recording.frames[tick].vector(Channel::Roll);
        let later = Vec3(std::array::from_fn(|axis| if axis > channel.axis() { angles[axis] } else { 0.0 }));
        Rotation::from_angles(later).apply(Vec3::AXES[channel.axis()])
    }

    /// A relation's mismatch as an error of one angle.
    fn angle_errors(&self, window: &Window, channel: Channel, relation: Relation) -> Vec<f32> {
        let (mut sum, field) = (0.0, Vec3(self.params.physics.field));
        let mut last_axis = self.axis(channel, window.ticks.start.saturating_sub(1));
        let error = |tick: usize| {
            let (axis, AttitudeMismatches { field: compass, accel, .. }) =
                (self.axis(channel, tick), self.predictions.mismatches[tick]);
            let turn = self.predictions.turn(self.recording, tick, window.alarm.saturating_sub(10));
            let along = |mismatch: Vec3, turned: Vec3| {
                mismatch.dot(axis.cross(turned)) / axis.cross(turned).dot(axis.cross(turned))
            };
            // A turn lies between two ticks, and so must the axis that it is measured along.
            sum += known_or(turn.dot(axis + std::mem::replace(&mut last_axis, axis)) * 0.5, 0.0);
            match relation {
                Relation::Field => along(compass - field, field),
                Relation::Accel => along(accel.with_z(0.0), Vec3::AXES[2] * -GRAVITY),
                _ if turn.is_known() => sum,
                _ => f32::NAN,
            }
        };
        window.ticks.clone().map(error).collect()
    }

    /// What one witness makes of a shape whose onset and end are known.
    fn witness(&self, window: &Window, channel: Channel, shape: Shape, relation: Relation) -> Option<Shape> {
        let end =
            shape.end.map_or(window.ticks.end, |end| end.saturating_sub(3).max(shape.onset + 1).min(window.ticks.end));
        let during = Window { earliest: shape.onset, alarm: shape.onset, ticks: window.ticks.start..end, ..*window };
        self.fit(
            &during,
            channel,
            &self.angle_errors(&during, channel, relation),
            self.memory_s(relation),
            &[shape.kind],
        )
    }

    /// A step, timed by the gyro and measured by every witness in proportion to its precision.
    fn angle_step(&self, window: &Window, channel: Channel) -> Option<Shape> {
        let step = self.fit(
            window,
            channel,
            &self.angle_errors(window, channel, Relation::Turn),
            self.memory_s(Relation::Turn),
            &[Kind::Bias],
        )?;
        let others = absolute_witnesses(channel).filter_map(|relation| self.witness(window, channel, step, relation));
        let others = others.map(|shape| (1.0 / (1.0 / shape.precision + WITNESS_SIGMA * WITNESS_SIGMA), shape.amount));
        let (precision, sum) = others
            .chain([(step.precision, step.amount)])
            .fold((0.0, 0.0), |(all, sum), (precision, amount)| (all + precision, sum + precision * amount));
        let amount = known_or(sum / precision, step.amount);
        Some(Shape {
            amount,
            clearness: amount * amount * precision,
            precision,
            felt: step.amount / amount,
            is_later: false,
            ..step
        })
    }

    /// `best` is what the blended prediction gave. The relations themselves measure a step more exactly.
    pub(super) fn attitude_shape(
        &self,
        window: &Window,
        raised: &Raised,
        best: impl Fn() -> Option<(Channel, Shape)>,
    ) -> Option<(Channel, Shape)> {
        let felt = |(channel, shape): (Channel, Shape)| {
            let unchanged = if shape.kind == Kind::Gain { 1.0 } else { 0.0 };
            let felt = self
                .witness(window, channel, shape, Relation::Turn)
                .map_or(0.0, |turn| (turn.amount - unchanged) / (shape.amount - unchanged));
            (channel, Shape { felt, ..shape })
        };
        if raised.alarm.symptom == Symptom::Jumps {
            let (channel, size) = (raised.alarm.channel, self.params.timing.fault_size(raised.alarm.channel));
            let jump = self.angle_step(&window.recent(), channel)?;
            let is_gain = |&(other, shape): &(Channel, Shape)| {
                other == channel && shape.kind == Kind::Gain && shape.onset.abs_diff(jump.onset) <= SAME_ONSET_TICKS
            };
            let gain = (jump.amount.abs() > 0.25 * size).then(best).flatten().filter(is_gain).map(felt);
            return Some(gain.filter(|(_, gain)| gain.felt > 0.7).unwrap_or((channel, jump)));
        }
        let (channel, shape) = felt(best()?);
        let step = (shape.kind == Kind::Bias).then(|| self.angle_step(window, channel)).flatten();
        Some((
            channel,
            step.filter(|step| step.onset.abs_diff(shape.onset) <= SAME_ONSET_TICKS).map_or(shape, |step| Shape {
                amount: step.amount,
                felt: step.felt,
                ..shape
            }),
        ))
    }

    /// Whether an angle parts far from the gyro while the compass and gravity bear it out, so that the gyro is at fault.
    pub fn only_the_gyro_objects(&self, raised: &Raised, episode: &Episode) -> bool {
        /// In radians: enough for any compass to show, and the most that a witness can.
        const FAR: f32 = 0.6;
        const FURTHEST: f32 = 1.0;
        /// A witness that sees less than this share of it sees nothing.
        const UNSEEN: f32 = 0.3;
        /// In gauss. A flight that hardly turns can leave the fit too little of the earth's field to show a turn.
        const LEAST_FIELD: f32 = 0.1;
        const BLOCK_TICKS: usize = 5;
        if episode.source.sensor != Sensor::Attitude || episode.is_plain() || raised.alarm.symptom == Symptom::Jumps {
            return false;
        }
        let (window, channel) = (self.window(raised, 0), episode.channel);
        let onset = self.recording.ticks(episode.span).start.saturating_sub(window.ticks.start);
        let furthest = |relation: Relation| {
            let errors = self.angle_errors(&window, channel, relation);
            let (before, after) = errors.split_at_checked(onset)?;
            let usual = median(before.iter().copied().rev().take(4 * BLOCK_TICKS))?;
            let levels = after.chunks(BLOCK_TICKS).filter_map(|block| median(block.iter().copied()));
            levels.map(|level| (level - usual).abs()).reduce(f32::max)
        };
        let Some(parted) = furthest(Relation::Turn).filter(|&parted| parted > FAR) else { return false };
        let across = self.axis(channel, window.alarm).cross(Vec3(self.params.physics.field)).length();
        let can_see = |&relation: &Relation| relation != Relation::Field || across > LEAST_FIELD;
        let seen = absolute_witnesses(channel).filter(can_see).filter_map(furthest).reduce(f32::max);
        seen.is_some_and(|seen| seen < UNSEEN * parted.min(FURTHEST))
    }

    /// How many times larger the Turn mismatch's sudden change at a tick is than all but the rarest around it.
    pub fn sharpness(&self, channel: Channel, onset: usize) -> f32 {
        let ticks = onset.saturating_sub(RIVAL_TICKS)..(onset + RIVAL_TICKS).min(self.recording.frames.len());
        let judged = |tick: usize| {
            if self.recording.frames[tick].is_judged() {
                self.predictions.mismatches[tick].turn.dot(self.axis(channel, tick))
            } else {
                f32::NAN
            }
        };
        let changes: Vec<f32> = ticks.clone().map(judged).collect();
        let sudden =
            changes.windows(6).map(|six| (six[2] + six[3] - 0.5 * (six[0] + six[5])).abs()).zip(ticks.start + 2..);
        let own = sudden
            .clone()
            .filter(|(_, tick)| tick.abs_diff(onset) <= 2)
            .fold(0.0, |most, (change, _)| change.max(most));
        own / quantile(sudden.filter(|(_, tick)| tick.abs_diff(onset) > 6).map(|(change, _)| change), 0.995)
            .unwrap_or(f32::INFINITY)
    }
}
