//! With the whole log in hand, turns an alarm into a fault: its channel, kind, size, onset and end.

use std::ops::Range;

use super::Kind;
use super::feed::{Feed, Recording};
use super::rebuild::{Predictions, known_anchor};
use super::samples::{hold_at, noise_around, silence_at};
use super::shape::{Gap, Shape};
use super::trial::Raised;
use crate::flight::statistics::{mean, median, quantile};
use crate::flight::{Channel, Sensor, Span};
use crate::onboard::geometry::known_or;
use crate::onboard::math::wrap_angle;
use crate::onboard::monitor::frame::{SPARE_LANE, Source, TICK_S};
use crate::onboard::monitor::noise::noisiest;
use crate::onboard::monitor::relations::Relation;

use crate::onboard::monitor::params::Params;
use crate::onboard::monitor::stand_in::difference;
use crate::onboard::monitor::{Phase, Symptom};

/// The onset lies at most this many ticks before the alarm, and this many more show what healthy looks like.
const ONSET_TICKS: usize = 300;
const HEALTHY_TICKS: usize = 400;
/// A gyro can stand in for the attitude if, in the quickest view, the two agree within this angle.
const STEADY_GYRO: f32 = 0.013;
/// A shape that explains less than this share is no description of the fault.
const POOR_SHARE: f32 = 0.3;
/// A fault that ends this close to the end of judging lasted to it.
const LAST_MOMENTS_S: f64 = 2.5;

/// A fault as hindsight describes it.
#[derive(Clone, Debug)]
pub struct Episode {
    pub source: Source,
    pub channel: Channel,
    pub kind: Kind,
    pub span: Span,
    pub lasts: bool,
    pub gain: f32,
    pub offset: f32,
    pub drift_per_s: f32,
    pub shape: Option<Shape>,
    /// Whether it seems to begin only after the alarm, which was then about something else.
    pub is_later: bool,
}

pub const SHAPES: &[Kind] = &[Kind::Bias, Kind::Drift, Kind::Gain];

#[derive(Clone, Copy)]
pub struct Hindsight<'a> {
    pub feed: Feed<'a>,
    pub recording: &'a Recording,
    pub params: &'a Params,
    pub predictions: &'a Predictions,
    /// How many ticks after an alarm to look at.
    pub horizon: usize,
    /// The shapes to try, among bias, drift and gain.
    pub kinds: &'static [Kind],
}

/// The part of a recording in which one alarm is examined.
pub struct Window {
    pub source: Source,
    pub ticks: Range<usize>,
    pub alarm: usize,
    /// The first tick at which the fault may have begun.
    pub earliest: usize,
    pub from_take_off: bool,
    pub judged: Span,
}

impl Window {
    /// A jump has only just happened, so its onset is not sought further back.
    pub fn recent(&self) -> Self {
        Self { earliest: self.earliest.max(self.alarm.saturating_sub(8)), ticks: self.ticks.clone(), ..*self }
    }
}

impl Hindsight<'_> {
    /// `not_before` is the tick at which the source's last fault ended.
    pub fn examine(&self, raised: &Raised, not_before: usize) -> Episode {
        let (window, alarm) = (self.window(raised, not_before), raised.alarm);
        let alarm_s = self.recording.closed_s[window.alarm];
        let stream = self.feed.stream(alarm.source).expect("an alarm is raised only on a stream that is fed");
        let episode = |channel: Channel, kind: Kind, span: Span| self.episode(&window, channel, kind, span);
        if alarm.symptom == Symptom::Silent {
            return episode(alarm.channel, Kind::Dropout, silence_at(stream, alarm_s - 1e-6));
        }
        if let Some((channel, span, value)) = self.hold(&window, raised) {
            return Episode { gain: 0.0, offset: value, ..episode(channel, Kind::Stuck, span) };
        }
        if let Some((channel, loud)) = self.noise(&window, raised) {
            let usual = self.params.limits.usual_roughness[usize::from(alarm.source.spare)];
            let within = Span::new(self.recording.time_s[window.earliest], self.recording.time_s[window.ticks.end - 1]);
            let span = noise_around(stream.signal(channel.axis()), channel, loud, within, usual[channel as usize]);
            let lasts = span.end_s > within.end_s - LAST_MOMENTS_S;
            return episode(channel, Kind::Noise, if lasts { Span::new(span.start_s, f64::INFINITY) } else { span });
        }
        match self.shape(&window, raised) {
            Some((channel, shape)) => self.shaped(&window, raised, channel, shape),
            None => episode(
                alarm.channel,
                Kind::Other,
                Span::new(self.recording.time_s[window.alarm], self.recording.time_s[raised.ticks.end - 1]),
            ),
        }
    }

    fn window(&self, raised: &Raised, not_before: usize) -> Window {
        let (frames, alarm) = (&self.recording.frames, raised.ticks.start);
        let is_grounded = |tick: &usize| frames[*tick].phase == Phase::Grounded;
        let far = alarm.saturating_sub(ONSET_TICKS + HEALTHY_TICKS + 1);
        let take_off = (far..alarm).rfind(is_grounded).map_or(far, |tick| tick + 1);
        let reach = frames.len().min(alarm.saturating_add(self.horizon));
        let landing = (alarm..reach).find(is_grounded).unwrap_or(reach);
        let first = take_off.max(not_before.min(alarm));
        let start = first.max(alarm.saturating_sub(ONSET_TICKS + HEALTHY_TICKS));
        let alarm_s = self.recording.closed_s[alarm];
        let judged = self.feed.judged.iter().rfind(|span| span.start_s <= alarm_s).copied();
        Window {
            source: raised.alarm.source,
            ticks: start..landing,
            alarm,
            earliest: first.max(alarm.saturating_sub(ONSET_TICKS)),
            from_take_off: start == take_off,
            judged: judged.unwrap_or(Span::new(alarm_s, alarm_s)),
        }
    }

    fn episode(&self, window: &Window, channel: Channel, kind: Kind, span: Span) -> Episode {
        let lasts = span.end_s > window.judged.end_s - LAST_MOMENTS_S;
        let alarm_s = self.recording.closed_s[window.alarm];
        let (start_s, is_later) = (span.start_s.min(alarm_s), span.start_s > alarm_s + 0.5);
        let span = Span::new(start_s, if lasts { window.judged.end_s } else { span.end_s }.max(start_s));
        Episode {
            source: window.source,
            channel,
            kind,
            span,
            lasts,
            gain: 1.0,
            offset: 0.0,
            drift_per_s: 0.0,
            shape: None,
            is_later,
        }
    }

    pub fn measured(&self, source: Source, channel: Channel, tick: usize) -> f32 {
        self.recording.frames[tick].lanes[channel as usize + if source.spare { SPARE_LANE } else { 0 }]
    }

    /// A spare is predicted by the sensor in use.
    pub fn predicted(&self, source: Source, channel: Channel, tick: usize) -> f32 {
        if source.spare {
            self.recording.frames[tick].value(channel)
        } else {
            self.predictions.of[channel as usize][tick]
        }
    }

    /// The channel that holds still through the alarm while it should be moving.
    fn hold(&self, window: &Window, raised: &Raised) -> Option<(Channel, Span, f32)> {
        const FEWEST_SAMPLES: usize = 8;
        let (source, alarm_s) = (window.source, self.recording.closed_s[window.alarm]);
        let stream = self.feed.stream(source)?;

        let candidates = source.sensor.channels().iter().filter_map(|&channel| {
            let (span, samples, value) = hold_at(stream.signal(channel.axis()), alarm_s)?;
            let ticks = self.recording.ticks(span.overlap(window.judged)?);
            let first = ticks.clone().map(|tick| self.predicted(source, channel, tick)).find(|value| value.is_finite());
            let moves = ticks
                .map(|tick| difference(channel, self.predicted(source, channel, tick), first.unwrap_or(0.0)).abs());
            let moved = quantile(moves, 0.98).unwrap_or(0.0) / self.params.timing.fault_size(channel);
            let is_accused = raised.alarm.symptom == Symptom::Frozen
                && raised.alarm.channel == channel
                && (source.sensor.never_rests() || moved > 0.4);
            let is_plain = samples >= FEWEST_SAMPLES && span.seconds() > 2.0 && moved > 0.6;
            (is_accused || is_plain).then_some((if is_accused { f32::INFINITY } else { moved }, (channel, span, value)))
        });
        candidates.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hold)| hold)
    }

    /// The channel that is noisy in the seconds after the alarm, and those seconds.
    fn noise(&self, window: &Window, raised: &Raised) -> Option<(Channel, Span)> {
        let ticks = window.alarm..(window.alarm + 80).min(window.ticks.end);
        let noises: Vec<_> =
            ticks.clone().map(|tick| noisiest(&self.recording.frames[tick], window.source, self.params)).collect();
        let channels = window.source.sensor.channels();
        let noisy_share =
            |axis: usize| mean(noises.iter().map(|noise| f32::from(u8::from(noise.0 == axis && noise.1 > 0.7))));
        let axis = match raised.alarm.symptom {
            Symptom::Noisy => raised.alarm.channel.axis(),
            _ => (0..channels.len()).find(|&axis| noisy_share(axis) > Some(0.55))?,
        };
        let alarm_s = self.recording.closed_s[window.alarm];
        let loud = if raised.alarm.symptom == Symptom::Noisy {
            Span::new(alarm_s - 0.5, alarm_s + 4.0)
        } else {
            Span::new(alarm_s + 4.0, alarm_s + 8.0)
        };
        Some((channels[axis], loud))
    }

    /// Whether GNSS has gone wrong as a whole. One bad channel shows in two gaps: its own, and its witness's.
    pub fn is_glitch(&self, episode: &Episode) -> bool {
        const LOOK_S: f64 = 10.0;
        let (source, start_s) = (episode.source, episode.span.start_s);
        let ticks = self.recording.ticks(Span::new(start_s, episode.span.end_s.min(start_s + LOOK_S)));
        let strays = |channel: &&Channel| {
            let gaps = self.gaps(source, **channel, ticks.clone(), None);
            let range = quantile(gaps.iter().copied(), 0.9).zip(quantile(gaps.iter().copied(), 0.1));
            range.is_some_and(|(high, low)| high - low > 1.5 * self.params.timing.fault_size(**channel))
        };
        source == Source::in_use(Sensor::Gnss)
            && episode.kind != Kind::Dropout
            && source.sensor.channels().iter().filter(strays).count() > 3
    }

    /// Where a channel counts from: take-off for a position, else zero.
    fn origin(&self, window: &Window, channel: Channel) -> f32 {
        let signal =
            self.feed.flight.channel(channel, self.feed.instance(window.source)).filter(|_| channel.is_position());
        let take_off_s = self.feed.judged.first().map_or(0.0, |span| span.start_s);
        signal.and_then(|signal| signal.held_at(take_off_s).or(Some(signal.samples().next()?.1))).unwrap_or(0.0)
    }

    /// What a healthy channel's gap is from take-off, where a saved vehicle says.
    pub fn known_anchor(&self, source: Source, channel: Channel) -> Option<f32> {
        known_anchor(channel, self.params).filter(|_| !source.spare)
    }

    pub fn fit(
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

    /// A channel's gap through a window. With `unbent_from`, it is from the attitude that the gyro alone would have kept.
    pub fn gaps(&self, source: Source, channel: Channel, ticks: Range<usize>, unbent_from: Option<usize>) -> Vec<f32> {
        let bends = unbent_from.map_or(Vec::new(), |onset| {
            self.predictions.bends(self.recording, self.params, channel, ticks.clone(), onset)
        });
        let (mut last, first) = (0.0, ticks.start);
        let gap = |tick: usize| {
            let mut gap = self.measured(source, channel, tick)
                - self.predicted(source, channel, tick)
                - bends.get(tick - first).unwrap_or(&0.0);
            // An angle's gap may grow past half a turn.
            if channel.sensor() == Sensor::Attitude {
                gap = last + wrap_angle(gap - last);
            }
            last = known_or(gap, last);
            gap
        };
        ticks.map(gap).collect()
    }

    /// In flight, a filter tilts or turns its attitude until a bad accelerometer or compass looks right again.
    fn fit_channel(&self, window: &Window, channel: Channel) -> Option<(Channel, Shape)> {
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
            let shape = self.fit(
                window,
                channel,
                &self.gaps(
                    window.source,
                    channel,
                    window.ticks.clone(),
                    unbent.then_some(window.alarm.saturating_sub(80)),
                ),
                (least_memory_s, f32::INFINITY),
                &kinds,
            )?;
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

    fn shape(&self, window: &Window, raised: &Raised) -> Option<(Channel, Shape)> {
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
                    Some(if self.is_velocitys(position.1, velocity) { velocity } else { position })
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
    fn is_velocitys(&self, position: Shape, (channel, velocity): (Channel, Shape)) -> bool {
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
                    .filter_map(|tick| Some(-self.predictions.mismatches.get(tick)?[2][channel.axis() - 3])),
            );
            return unfelt.map_or(leap, |unfelt| unfelt * 12.0 * TICK_S) / velocity.amount > 0.5;
        }
        if (velocity.share - position.share).abs() > 0.1 {
            velocity.share > position.share
        } else {
            velocity.clearness > position.clearness
        }
    }

    fn shaped(&self, window: &Window, raised: &Raised, channel: Channel, shape: Shape) -> Episode {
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
