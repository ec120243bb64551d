//! One flight, judged by one set of parameters: the alarms, and the faults that they turn out to be.

use std::collections::BTreeMap;
use std::ops::Range;

use super::feed::{Feed, Recording, is_judged};
use super::hindsight::{Episode, Hindsight, SHAPES};
use super::learner::Panel;
use super::rebuild::{Predictions, distrust, known_anchor};
use super::trial::{Raised, Trial};
use super::{Finding, Kind, Level};
use crate::flight::statistics::{median, rms};
use crate::flight::{Channel, Sensor};
use crate::onboard::monitor::frame::{SPARE_LANE, Source, TICK_S};
use crate::onboard::monitor::params::Params;
use crate::onboard::monitor::relations::Relation;
use crate::onboard::monitor::stand_in::{difference, uncertainty};
use crate::onboard::monitor::suspects::BENDS_ATTITUDE;
use crate::onboard::monitor::{Phase, Symptom};

/// A reconstruction lets go of its channel this many ticks early, in case the onset was placed late.
const EARLY_TICKS: usize = 8;
/// An alarm this soon after a fault's end is that fault's return to normal.
const AFTERMATH_S: f64 = 5.0;
/// The monitor clears an alarm within this long of a take-off with a sound sensor.
const RELAPSE_S: f64 = 12.0;

/// An alarm is verified on this many ticks after it.
const VERIFYING_TICKS: usize = 500;

/// A run of the monitor in which hindsight dismisses each alarm that is no fault.
pub struct Hearing {
    pub trial: Trial,
    /// For each tick, the sources that were faulty.
    pub distrusted: Vec<u16>,
    predictions: Predictions,
}

impl Hearing {
    pub fn of(feed: Feed, recording: &Recording, params: &Params, panel: &Panel) -> Self {
        let predictions = Predictions::of(recording, &vec![0; recording.frames.len()], params, panel);
        let hindsight =
            Hindsight { feed, recording, params, predictions: &predictions, horizon: VERIFYING_TICKS, kinds: SHAPES };
        let mut episodes = Vec::new();
        let trial = Trial::run(recording, params, panel, |raised| {
            let mut fault = hindsight.verified(raised, &episodes)?;
            if fault.lasts
                && fault.span.end_s
                    > recording.closed_s[raised.ticks.start] + f64::from(VERIFYING_TICKS as f32 * TICK_S)
            {
                // It may yet end, and the other sensors must then be judged again.
                let whole = Hindsight { horizon: usize::MAX, ..hindsight }.examine(raised, 0);
                if (whole.channel, whole.kind) == (fault.channel, fault.kind) {
                    fault = whole;
                }
            }
            let until = alone(recording, &fault).end;
            episodes.push(fault);
            Some(until)
        });
        let faulty = episodes.iter().zip(&trial.alarms).map(|(episode, raised)| {
            let ticks = alone(recording, episode);
            (episode.source, ticks.start.saturating_sub(EARLY_TICKS)..ticks.end.max(raised.ticks.end))
        });
        let distrusted = distrust(recording.frames.len(), faulty);
        Self { trial, distrusted, predictions }
    }
}

pub struct Examination<'a> {
    pub feed: Feed<'a>,
    pub recording: Recording,
    pub params: Params,
    pub trial: Trial,
    /// Each with the index of the alarm that found it.
    pub episodes: Vec<(usize, Episode)>,
    predictions: Predictions,
}

impl<'a> Examination<'a> {
    pub fn new(feed: Feed<'a>, recording: Recording, params: Params, panel: &Panel) -> Self {
        let Hearing { trial, mut predictions, .. } = Hearing::of(feed, &recording, &params, panel);
        let mut spans: Vec<_> = trial
            .alarms
            .iter()
            .map(|raised| (raised.alarm.source, raised.ticks.start.saturating_sub(EARLY_TICKS)..raised.ticks.end))
            .collect();
        let predict = |spans: &[(Source, Range<usize>)]| {
            Predictions::of(&recording, &distrust(recording.frames.len(), spans.iter().cloned()), &params, panel)
        };
        if !spans.is_empty() {
            predictions = predict(&spans);
        }
        let mut episodes = Vec::new();
        // Until the onset is known, the first predictions have learned from the start of the fault.
        for _ in 0..if spans.is_empty() { 0 } else { 2 } {
            episodes = describe(
                &Hindsight {
                    feed,
                    recording: &recording,
                    params: &params,
                    predictions: &predictions,
                    horizon: usize::MAX,
                    kinds: SHAPES,
                },
                &trial.alarms,
            );
            spans = episodes.iter().map(|(_, episode)| (episode.source, alone(&recording, episode))).collect();
            predictions = predict(&spans);
        }
        Self { feed, recording, params, trial, episodes, predictions }
    }

    /// The faults that take a channel in use away, with the ticks for which they do.
    pub fn losses(&self, channel: Channel) -> impl Iterator<Item = (&Episode, Range<usize>)> {
        let episodes = self.episodes.iter().map(|(_, episode)| episode);
        let takes = move |episode: &&Episode| {
            let is_whole = matches!(episode.kind, Kind::Dropout | Kind::Other);
            episode.source == Source::in_use(channel.sensor()) && (is_whole || episode.channel == channel)
        };
        episodes.filter(takes).map(|episode| (episode, alone(&self.recording, episode)))
    }

    /// What a channel in use should have read at each tick.
    pub fn estimate(&self, channel: Channel) -> Vec<f32> {
        let alone: Vec<_> = self.losses(channel).map(|(_, ticks)| ticks).collect();
        let first_anchor = known_anchor(channel, &self.params).unwrap_or(f32::NAN);
        let mut estimate = self.predictions.estimate(&self.recording, channel, &alone, first_anchor);
        for (_, ticks) in self.losses(channel).filter(|(episode, _)| episode.shape.is_some_and(|shape| shape.unbent)) {
            let bends = self.predictions.bends(&self.recording, &self.params, channel, ticks.clone(), ticks.start);
            estimate[ticks].iter_mut().zip(bends).for_each(|(value, bend)| *value += bend);
        }
        // GNSS position and velocity are rebuilt from each other, which needs one of them to be there and sound.
        let has_velocity = self.feed.flight.channel(Channel::GnssVelNorth, 0).is_some();
        for (episode, ticks) in self.losses(channel).filter(|_| channel.sensor() == Sensor::Gnss) {
            if episode.kind == Kind::Other || !has_velocity && episode.kind != Kind::Dropout {
                estimate[ticks].fill(f32::NAN);
            }
        }
        estimate
    }

    /// How sure the reconstruction of a channel is, this long into a fault.
    pub fn uncertainty(&self, channel: Channel, episode: &Episode, alone_s: f32) -> f32 {
        uncertainty(channel, alone_s, episode.kind == Kind::Dropout, &self.params)
    }

    pub fn findings(&self, spare: bool) -> Vec<Finding> {
        let episodes = self.episodes.iter().filter(|(_, episode)| episode.source.spare == spare);
        let mut estimates = BTreeMap::new();
        let finding = |(alarm, episode): &(usize, Episode)| {
            let channel = episode.channel;
            let estimate = estimates
                .entry(channel)
                .or_insert_with(|| if spare { self.spare_estimate(channel, episode) } else { self.estimate(channel) });
            self.finding(&self.trial.alarms[*alarm], episode, estimate)
        };
        let mut findings: Vec<_> = episodes.map(finding).collect();
        tiny_sort::stable::sort_by(&mut findings, |a, b| a.start_s.total_cmp(&b.start_s));
        findings
    }

    fn finding(&self, raised: &Raised, episode: &Episode, estimate: &[f32]) -> Finding {
        let (source, channel, span) = (episode.source, episode.channel, episode.span);
        let (size, frames) = (self.params.timing.fault_size(channel), &self.recording.frames);

        let lane = source.lanes().start + channel.axis();
        let errors =
            self.recording.ticks(span).map(|tick| difference(channel, frames[tick].lanes[lane], estimate[tick]));
        let unanchored = || {
            let ticks = self.recording.ticks(span);
            let gap = |tick: usize| frames[tick].lanes[lane] - self.predictions.of[channel as usize][tick];
            rms(ticks.clone().map(|tick| difference(channel, gap(tick), gap(ticks.start))))
        };
        let noise = || median(self.recording.ticks(span).map(|tick| frames[tick].roughness[lane]));
        let involved = Relation::members(raised.live)
            .filter(|&relation| (relation, source.sensor) != (Relation::Climb, Sensor::Attitude))
            .map(|relation| relation.sources())
            .filter(|sources| sources & source.bit() != 0);
        let involved = involved.fold(0, |all, sources| all | sources) & !source.bit();
        let is_bent = raised.bent_attitude && source.bit() & BENDS_ATTITUDE != 0;
        let is_witness =
            |sensor: &Sensor| involved & (Source::in_use(*sensor).bit() | Source::spare(*sensor).bit()) != 0;
        // A bent attitude is no witness. The sensors that show it to be bent are.
        let steadies_attitude = |sensor: Sensor| {
            sensor != source.sensor
                && Source::in_use(sensor).bit() & BENDS_ATTITUDE != 0
                && self.params.timing.has(sensor)
        };
        let is_lost = |alone_s: &f64| {
            let tick = self.recording.ticks(span).start + (*alone_s / f64::from(TICK_S)) as usize;
            let has_estimate = estimate.iter().skip(tick).take(30).any(|value| value.is_finite());
            !has_estimate || self.uncertainty(channel, episode, *alone_s as f32) >= size
        };
        Finding {
            sensor: source.sensor,
            instance: self.feed.instance(source),
            channel,
            kind: episode.kind,
            start_s: span.start_s,
            detected_s: self.recording.closed_s[raised.ticks.start],
            end_s: span.end_s,
            lasts_to_end: episode.lasts,
            gain: episode.gain,
            offset: episode.offset,
            drift_per_s: episode.drift_per_s,
            drift_limit_s: (episode.drift_per_s != 0.0).then(|| f64::from(size / episode.drift_per_s.abs())),
            error_rms: if episode.kind == Kind::Noise { noise() } else { rms(errors).or_else(unanchored) }
                .unwrap_or(0.0),
            witnesses: match is_bent {
                true => Sensor::ALL.into_iter().filter(|&sensor| steadies_attitude(sensor)).collect(),
                false => Sensor::ALL.into_iter().filter(is_witness).collect(),
            },
            alternative: raised.alarm.alternative,
            consequences: Vec::from_iter(is_bent.then_some(Sensor::Attitude)),
            trusted_s: (0..(span.seconds() - 1.0).max(1.0) as u32).map(f64::from).find(is_lost),
        }
    }

    /// The sensor in use, moved by how far the spare stood from it before the fault.
    fn spare_estimate(&self, channel: Channel, episode: &Episode) -> Vec<f32> {
        let frames = &self.recording.frames;
        let before = frames[..alone(&self.recording, episode).start].iter().rev().take(100);
        let apart = median(before.map(|frame| frame.lanes[SPARE_LANE + channel as usize] - frame.value(channel)));
        frames.iter().map(|frame| frame.value(channel) + apart.unwrap_or(0.0)).collect()
    }

    /// The offsets of the sensors that have a true zero.
    pub fn levels(&self) -> Vec<Level> {
        let channels =
            [Sensor::Gyro, Sensor::Accel, Sensor::Mag].into_iter().filter(|&sensor| self.params.timing.has(sensor));
        let level = |&channel: &Channel| {
            let ticks = self.recording.frames.iter().zip(&self.predictions.of[channel as usize]);
            let gaps = ticks
                .filter(|(frame, _)| is_judged(frame))
                .map(|(frame, prediction)| frame.value(channel) - prediction);
            let predicted_offset =
                if channel.sensor() == Sensor::Gyro { 0.0 } else { self.params.physics.offset[channel as usize] };
            Some(Level {
                channel,
                offset: median(gaps)? + predicted_offset,
                limit: self.params.timing.fault_size(channel),
            })
        };
        channels.flat_map(Sensor::channels).filter_map(level).collect()
    }
}

/// The ticks during which a fault's channel must not be read.
fn alone(recording: &Recording, episode: &Episode) -> Range<usize> {
    let ticks = recording.ticks(episode.span);
    let is_aloft = |tick: &usize| recording.frames[*tick].phase != Phase::Grounded;
    // A fault that lasts is taken to go on after landing, and one from take-off to have begun before it.
    let end = if episode.lasts {
        (ticks.end..recording.frames.len()).find(is_aloft).unwrap_or(recording.frames.len())
    } else {
        ticks.end + EARLY_TICKS
    };
    let is_from_take_off = ticks.start < recording.frames.len() && !is_aloft(&ticks.start);
    let start = if is_from_take_off {
        (0..ticks.start).rfind(is_aloft).unwrap_or(0)
    } else {
        ticks.start.saturating_sub(EARLY_TICKS)
    };
    start..end.min(recording.frames.len())
}

/// One fault may set off several alarms, as when a gain shows only in manoeuvres. It is described once.
fn describe(hindsight: &Hindsight, alarms: &[Raised]) -> Vec<(usize, Episode)> {
    let mut episodes: Vec<(usize, Episode)> = Vec::new();
    for (index, raised) in alarms.iter().enumerate() {
        let alarm_s = hindsight.recording.closed_s[raised.ticks.start];
        let last =
            episodes.iter_mut().rfind(|(_, episode)| episode.source == raised.alarm.source).map(|(_, episode)| episode);
        if last.as_ref().is_some_and(|last| alarm_s <= last.span.end_s + AFTERMATH_S && last.kind != Kind::Dropout) {
            continue;
        }
        let not_before = last.as_ref().map_or(0, |last| hindsight.recording.ticks(last.span).end);
        let mut episode = hindsight.examine(raised, not_before);
        if hindsight.is_glitch(&episode) {
            episode = Episode { kind: Kind::Other, gain: 1.0, offset: 0.0, drift_per_s: 0.0, ..episode };
        }
        // An alarm that still stands well into a later flight shows that landing did not cure the fault.
        let cleared_s = hindsight.recording.time_s[raised.ticks.end - 1];
        let later = hindsight
            .feed
            .judged
            .iter()
            .rfind(|span| span.start_s > episode.span.end_s && span.start_s + RELAPSE_S < cleared_s);
        if let Some(later) = later.filter(|_| episode.lasts) {
            (episode.span.end_s, episode.lasts) = (later.end_s.min(cleared_s), cleared_s >= later.end_s - AFTERMATH_S);
        }
        match last {
            Some(last)
                if (last.channel, last.kind) == (episode.channel, episode.kind)
                    && matches!(last.kind, Kind::Gain | Kind::Other) =>
            {
                (last.span.end_s, last.lasts) = (episode.span.end_s, episode.lasts);
            }
            _ => episodes.push((index, episode)),
        }
    }
    // An effect can be noticed before its cause is.
    let causes: Vec<Episode> = episodes.iter().map(|(_, episode)| episode.clone()).filter(Episode::is_plain).collect();
    let is_effect = |index: usize, episode: &Episode| {
        let is_creeping = alarms[index].alarm.symptom == Symptom::Disagrees
            && !episode.is_plain()
            && !hindsight.is_step(episode, 0.7);
        is_creeping && causes.iter().any(|cause| cause.may_have_caused(episode))
    };
    episodes.retain(|(index, episode)| !is_effect(*index, episode));
    episodes
}
