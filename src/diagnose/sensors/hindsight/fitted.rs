//! Chooses the channel, and the bias, drift or gain in it, that an alarm is about.

use std::ops::Range;

use super::shape::{Gap, Shape};
use super::{Episode, Hindsight, Window};
use crate::diagnose::sensors::Kind;
use crate::diagnose::sensors::trial::Raised;
use crate::flight::statistics::{mean, median};
use crate::flight::{Channel, Sensor, Span};
use crate::onboard::monitor::Symptom;
use crate::onboard::monitor::frame::TICK_S;
use crate::onboard::monitor::relations::Relation;

/// A gyro can stand in for the attitude if, in the quickest view, the two agree within this angle.
const STEADY_GYRO: f32 = 0.013;
/// A shape that explains less than this share is no description of the fault.
const POOR_SHARE: f32 = 0.3;
/// A filter may have begun to bend its attitude this many ticks before the alarm.
const BENDING_TICKS: usize = 80;

impl Hindsight<'_> {
    /// Where a channel counts from: take-off for a position, else zero.
    fn origin(&self, window: &Window, channel: Channel) -> f32 {
        let signal =
            self.feed.flight.channel(channel, self.feed.instance(window.source)).filter(|_| channel.is_position());
        let take_off_s = self.feed.judged.first().map_or(0.0, |span| span.start_s);
        signal.and_then(|signal| signal.held_or_first(take_off_s)).unwrap_or(0.0)
    }

    /// The best of `kinds` for a channel's gaps through a window. Its onset and end are ticks of the recording.
    pub(super) fn fit(
        &self,
        window: &Window,
        channel: Channel,
        gaps: &[f32],
        memory_s: (f32, f32),
        kinds: &[Kind],
    ) -> Option<Shape> {
        let (source, start) = (window.source, window.ticks.start);
        let recent = window.earliest.saturating_sub(50).max(start) - start..window.earliest - start + 10;
        let before = self.known_anchor(source, channel).filter(|_| window.from_take_off);
        let anchor = before.or(median(gaps.iter().copied().take(recent.end).skip(recent.start))).unwrap_or(0.0);
        let origin = self.origin(window, channel);
        let signal: Vec<f32> = window
            .ticks
            .clone()
            .zip(gaps)
            .map(|(tick, gap)| self.measured(source, channel, tick) - origin - (gap - anchor))
            .collect();
        let smear = 1.0 + self.params.timing.period_s[source.index()] / TICK_S;
        let onsets = window.earliest - start..window.alarm - start + 1;
        let shape = Gap { values: gaps, signal: &signal, before, smear, memory_s, onsets }.fit(kinds)?;
        Some(Shape { onset: shape.onset + start, end: shape.end.map(|end| end + start), ..shape })
    }

    /// In flight, a filter tilts or turns its attitude until a bad accelerometer or compass looks right again.
    fn fit_channel(&self, window: &Window, channel: Channel) -> Option<(Channel, Shape)> {
        /// Taking the bend out must make the fit this many times clearer.
        const UNBENT_MARGIN: f32 = 1.3;
        let kinds: Vec<Kind> =
            self.kinds.iter().copied().filter(|&kind| (channel, kind) != (Channel::Yaw, Kind::Gain)).collect();
        let least_memory_s = match channel.sensor() {
            Sensor::Gyro | Sensor::Accel => 30.0,
            Sensor::Attitude => 0.5,
            _ if channel.is_position() => 1.0,
            Sensor::Mag | Sensor::Baro | Sensor::Gnss | Sensor::Airspeed => 8.0,
        };
        let fit = |unbent: bool| {
            let unbent_from = unbent.then_some(window.alarm.saturating_sub(BENDING_TICKS));
            let gaps = self.gaps(window.source, channel, window.ticks.clone(), unbent_from);
            let shape = self.fit(window, channel, &gaps, (least_memory_s, f32::INFINITY), &kinds)?;
            Some(Shape { unbent, ..shape })
        };
        let can_bend = matches!(channel, Channel::AccelX | Channel::AccelY | Channel::MagX | Channel::MagY)
            && !window.source.spare
            && self.params.limits.calm[Relation::Turn as usize][0][0] < STEADY_GYRO
            && self.params.timing.has(Sensor::Gyro);
        let merit = |shape: &Shape| shape.clearness / if shape.unbent { UNBENT_MARGIN } else { 1.0 };
        let shapes = fit(false).into_iter().chain(can_bend.then(|| fit(true)).flatten());
        Some((channel, shapes.max_by(|a, b| merit(a).total_cmp(&merit(b)))?))
    }

    pub(super) fn shape(&self, window: &Window, raised: &Raised) -> Option<(Channel, Shape)> {
        let best = |channels: &[Channel]| {
            let shapes = channels.iter().filter_map(|&channel| self.fit_channel(window, channel));
            shapes.max_by(|a, b| self.weight(window, a).total_cmp(&self.weight(window, b)))
        };
        let channels = window.source.sensor.channels();
        match window.source.sensor {
            Sensor::Attitude if self.params.timing.has(Sensor::Gyro) => {
                self.attitude_shape(window, raised, || best(channels))
            }
            Sensor::Attitude if raised.alarm.symptom == Symptom::Jumps => {
                Self { kinds: &[Kind::Bias], ..*self }.fit_channel(&window.recent(), raised.alarm.channel)
            }
            Sensor::Gnss => match (best(&channels[..3]), best(&channels[3..])) {
                (Some(position), Some(velocity)) => {
                    Some(if self.blames_velocity(position.1, velocity) { velocity } else { position })
                }
                (position, velocity) => position.or(velocity),
            },
            _ => best(channels),
        }
    }

    /// Of a sensor's channels, the faulty one is that which was furthest off at the alarm and fits well.
    fn weight(&self, window: &Window, (channel, shape): &(Channel, Shape)) -> f32 {
        let soon = window.alarm.saturating_sub(15).max(shape.onset)..(window.alarm + 30).min(window.ticks.end);
        let origin = self.origin(window, *channel);
        let error = |tick: usize| match shape.kind {
            Kind::Drift => shape.amount * (tick - shape.onset) as f32 * TICK_S,
            Kind::Gain => (1.0 - 1.0 / shape.amount) * (self.measured(window.source, *channel, tick) - origin),
            _ => shape.amount,
        };
        mean(soon.map(|tick| error(tick).abs())).unwrap_or(0.0) * shape.explained.sqrt().sqrt()
    }

    /// Position and velocity witness each other, so either's fault shows in both gaps.
    fn blames_velocity(&self, position: Shape, (channel, velocity): (Channel, Shape)) -> bool {
        const FAINT: f32 = 20.0;
        if position.clearness.min(velocity.clearness) < FAINT {
            return velocity.clearness > position.clearness;
        }
        if (position.kind, velocity.kind) == (Kind::Drift, Kind::Bias) {
            // A drifting position and a biased velocity look the same, but only the velocity leaps at the onset.
            let mean_over = |ticks: Range<usize>| {
                mean(ticks.filter_map(|tick| Some(self.recording.frames.get(tick)?.value(channel)))).unwrap_or(f32::NAN)
            };
            let onset = velocity.onset.max(12);
            let leap = mean_over(onset + 4..onset + 8) - mean_over(onset - 8..onset - 4);
            let unfelt = mean(
                (onset - 6..onset + 6)
                    .filter_map(|tick| Some(-self.predictions.mismatches.get(tick)?.accel[channel.axis() - 3])),
            );
            return unfelt.map_or(leap, |unfelt| unfelt * 12.0 * TICK_S) / velocity.amount > 0.5;
        }
        if (velocity.share - position.share).abs() > 0.1 {
            velocity.share > position.share
        } else {
            velocity.clearness > position.clearness
        }
    }

    /// A fitted shape as a fault.
    pub(super) fn shaped(&self, window: &Window, raised: &Raised, channel: Channel, shape: Shape) -> Episode {
        let lag_s = f64::from(self.params.timing.lag_s[channel as usize] - 0.5 * TICK_S);
        let time_s = |tick: usize| self.recording.time_s.get(tick).map_or(f64::INFINITY, |time_s| time_s + lag_s);
        let is_from_take_off = window.from_take_off && shape.onset <= window.ticks.start + 5;
        let start_s = if is_from_take_off { window.judged.start_s } else { time_s(shape.onset) };
        if shape.share < POOR_SHARE && !shape.is_later {
            return self.episode(window, channel, Kind::Other, Span::new(start_s, time_s(raised.ticks.end - 1)));
        }
        let span = Span::new(start_s, shape.end.map_or(f64::INFINITY, time_s));
        let episode =
            Episode { shape: Some(shape), is_later: shape.is_later, ..self.episode(window, channel, shape.kind, span) };
        match shape.kind {
            Kind::Drift => {
                Episode { drift_per_s: shape.amount, offset: shape.amount * episode.span.seconds() as f32, ..episode }
            }
            Kind::Gain => {
                Episode { gain: shape.amount, offset: (1.0 - shape.amount) * self.origin(window, channel), ..episode }
            }
            _ => Episode { offset: shape.amount, ..episode },
        }
    }
}
