//! Fits a bias, a drift or a gain, with its onset and end, to the gap between a channel and its prediction.
//!
//! The gap of a healthy channel is noise on top of a random walk. Subtracting a running mean of the right length
//! leaves white noise, so that plain least squares on what is left is the best estimate.

use std::ops::Range;

use super::Kind;
use crate::flight::statistics::{mean, median};
use crate::onboard::geometry::known_or;
use crate::onboard::monitor::frame::TICK_S;

const BLOCK_TICKS: usize = 3;
const BLOCK_S: f32 = BLOCK_TICKS as f32 * TICK_S;
/// The lengths of running mean to choose from.
const MEMORIES_S: [f32; 6] = [0.5, 1.0, 2.0, 5.0, 12.0, 30.0];
/// The onset is first sought with only this much after the alarm, in case the fault ends.
const FIRST_LOOK_TICKS: usize = 40;
const SECOND_LOOK_TICKS: usize = 400;
/// An end must explain this much more, as a share and in variances.
const END_GAIN: (f32, f32) = (1.25, 25.0);
/// A bias is the commonest fault, so another shape must explain this much more.
const RARER_SHAPE: f32 = 1.03;
const GAINS: Range<f32> = 0.15..3.0;

pub struct Gap<'a> {
    /// Measured less predicted, for each tick.
    pub values: &'a [f32],
    /// The mean of measured and estimated, from the channel's origin: what a gain acts on.
    pub signal: &'a [f32],
    /// What the gap was before the first tick, if that is known.
    pub before: Option<f32>,
    /// The ticks that resampling smears a step over.
    pub smear: f32,
    /// Where the onset may lie; its end is the alarm.
    pub onsets: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: Kind,
    pub onset: usize,
    /// `None` if it lasts.
    pub end: Option<usize>,
    /// The offset, the growth each second, or the gain.
    pub amount: f32,
    /// What it explains, in variances of the healthy gap, and as a share of what there is to explain.
    pub explained: f32,
    pub share: f32,
}

fn blocks(values: &[f32]) -> Vec<f32> {
    values.chunks(BLOCK_TICKS).map(|block| mean(block.iter().copied()).unwrap_or(f32::NAN)).collect()
}

fn whitened(blocks: &[f32], before: Option<f32>, pace: f32) -> Vec<f32> {
    let (mut memory, mut count) = before.map_or((f32::NAN, 0.0), |before| (before, f32::INFINITY));
    let whiten = |&value: &f32| {
        let surprise = value - memory;
        count += f32::from(u8::from(value.is_finite()));
        memory = known_or(memory + surprise * pace.max(1.0 / count), known_or(memory, value));
        surprise
    };
    blocks.iter().map(whiten).collect()
}

struct Fitter<'a> {
    gap: &'a Gap<'a>,
    signal: Vec<f32>,
    white: Vec<f32>,
    /// The share of each surprise that the running mean takes on.
    pace: f32,
    variance: f32,
}

/// The sums of least squares with one regressor.
#[derive(Clone, Copy, Default)]
struct Sums {
    cross: f32,
    square: f32,
}

impl Sums {
    fn slope(self) -> f32 {
        self.cross / self.square
    }

    fn explained(self) -> f32 {
        known_or(self.cross * self.slope(), 0.0)
    }
}

impl<'a> Fitter<'a> {
    fn new(gap: &'a Gap) -> Self {
        let values = blocks(gap.values);
        let healthy = 0..(gap.onsets.end / BLOCK_TICKS).min(values.len());
        let candidates = MEMORIES_S.map(|memory_s| {
            let pace = BLOCK_S / memory_s;
            let white = whitened(&values, gap.before, pace);
            let basis = if healthy.len() >= 15 { &white[healthy.clone()] } else { &white };
            (median(basis.iter().map(|value| value.abs())).unwrap_or(0.0), pace, white)
        });
        // Of memories that whiten equally well, the longest uses the most data.
        let least = candidates.iter().map(|candidate| candidate.0).fold(f32::INFINITY, f32::min);
        let (spread, pace, white) =
            candidates.into_iter().rfind(|candidate| candidate.0 <= 1.15 * least).expect("one is the least");
        Self { gap, signal: blocks(gap.signal), white, pace, variance: (2.2 * spread * spread).max(1e-14) }
    }

    fn regressor(&self, kind: Kind, onset: usize, block: usize) -> f32 {
        let since = |tick: usize| (block * BLOCK_TICKS + tick) as f32 - onset as f32;
        let begun = || {
            (0..BLOCK_TICKS).map(|tick| ((since(tick) + 0.5) / self.gap.smear + 0.5).clamp(0.0, 1.0)).sum::<f32>()
                / BLOCK_TICKS as f32
        };
        match kind {
            Kind::Drift => since(BLOCK_TICKS / 2).max(0.0) * TICK_S,
            Kind::Gain => begun() * self.signal[block],
            _ => begun(),
        }
    }

    /// For each block from the onset to `until`: the sums so far, and the regressor's running mean.
    fn walk(&self, kind: Kind, onset: usize, until: usize) -> impl Iterator<Item = (usize, Sums, f32)> {
        let first = onset.saturating_sub(self.gap.smear as usize) / BLOCK_TICKS;
        let (mut sums, mut memory) = (Sums::default(), 0.0);
        (first..(until / BLOCK_TICKS).min(self.white.len())).map(move |block| {
            let surprise = self.regressor(kind, onset, block) - memory;
            if (surprise + self.white[block]).is_finite() {
                sums.cross += surprise * self.white[block];
                sums.square += surprise * surprise;
                memory += surprise * self.pace;
            }
            (block, sums, memory)
        })
    }

    fn sums(&self, kind: Kind, onset: usize, until: usize) -> Sums {
        self.walk(kind, onset, until).last().map_or(Sums::default(), |(_, sums, _)| sums)
    }

    fn best_onset(&self, kind: Kind, until: usize) -> usize {
        let explained = self.gap.onsets.clone().map(|onset| (self.sums(kind, onset, until).explained(), onset));
        explained.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.gap.onsets.start, |(_, onset)| onset)
    }

    /// After an end, the whitened regressor is its running mean dying away, so all ends are tried in one walk.
    fn best_end(&self, kind: Kind, onset: usize) -> (Option<usize>, Sums) {
        let keep = 1.0 - self.pace;
        let mut echoes = vec![0.0; self.white.len() + 1];
        for block in (0..self.white.len()).rev() {
            echoes[block] = known_or(self.white[block], 0.0) + keep * echoes[block + 1];
        }
        let (mut best, mut lasting) = ((0, Sums::default()), Sums::default());
        for (block, sums, memory) in self.walk(kind, onset, usize::MAX) {
            let ended = Sums {
                cross: sums.cross - memory * echoes[block + 1],
                square: sums.square + memory * memory / (1.0 - keep * keep),
            };
            let end = (block + 1) * BLOCK_TICKS;
            if end > self.gap.onsets.end.saturating_sub(15).max(onset + 5) && ended.explained() > best.1.explained() {
                best = (end, ended);
            }
            lasting = sums;
        }
        let needed = (lasting.explained() * END_GAIN.0).max(lasting.explained() + END_GAIN.1 * self.variance);
        if best.1.explained() > needed { (Some(best.0), best.1) } else { (None, lasting) }
    }

    fn fit(&self, kind: Kind) -> Option<Shape> {
        let alarm = self.gap.onsets.end;
        let (end, _) = self.best_end(kind, self.best_onset(kind, alarm + FIRST_LOOK_TICKS));
        let look = end.unwrap_or(usize::MAX).min(alarm + SECOND_LOOK_TICKS);
        let onset = self.best_onset(kind, look);
        let (end, sums) = self.best_end(kind, onset);
        // The block in which it ends is only partly faulty, so the size comes from those before.
        let slope =
            known_or(self.sums(kind, onset, end.map_or(usize::MAX, |end| end - BLOCK_TICKS)).slope(), sums.slope());
        let amount = if kind == Kind::Gain { (2.0 + slope) / (2.0 - slope) } else { slope };
        let surprises =
            self.white[(onset / BLOCK_TICKS).min(self.white.len())..(look / BLOCK_TICKS).min(self.white.len())].iter();
        let excess: f32 = surprises.map(|surprise| known_or(surprise * surprise - 2.0 * self.variance, 0.0)).sum();
        let early = self.sums(kind, onset, look).explained();
        let shape = Shape {
            kind,
            onset,
            end,
            amount,
            explained: sums.explained() / self.variance,
            share: early / excess.max(early),
        };
        (amount.is_finite() && (kind != Kind::Gain || GAINS.contains(&amount))).then_some(shape)
    }
}

impl Gap<'_> {
    /// The best of some kinds among bias, drift and gain.
    pub fn fit(&self, kinds: &[Kind]) -> Option<Shape> {
        let fitter = Fitter::new(self);
        let merit = |shape: &Shape| shape.explained / if shape.kind == Kind::Bias { 1.0 } else { RARER_SHAPE };
        kinds.iter().filter_map(|&kind| fitter.fit(kind)).max_by(|a, b| merit(a).total_cmp(&merit(b)))
    }
}
