//! What a neighbour's ranges say of a vehicle's position.
//!
//! A range that does not fit two tracks could be either vehicle's fault. So a witness answers twice, as if its own
//! position were sound and as if it were not, and the vehicle keeps the answers that agree with each other and with it.

use core::f32::consts::TAU;

use super::super::math::{exp, ln, sqrt};
use super::evidence::{Estimate, LARGEST_GAIN};
use super::{NoiseLevels, SQUAD, WINDOW, square};

const FEWEST_RANGES: usize = WINDOW / 3;
const NEWTON_STEPS: usize = 2;
/// How likely a witness's position is to be faulty, when its own check is quiet and when it is not.
const QUIET_DOUBT: f32 = 0.05;
const ALARMED_DOUBT: f32 = 0.5;
const ALARM_SIGMAS: f32 = 2.5;
/// How likely a testimony is to be nonsense, and the deviation of such a one.
const NONSENSE: f32 = 0.002;
const NONSENSE_SIGMA: f32 = LARGEST_GAIN;
const ANSWERS: usize = 3;
const COMBINATIONS: usize = ANSWERS.pow(SQUAD as u32 - 1);

/// A vehicle's measured positions over a window, with its own estimate of their gain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Track {
    pub positions: [[f32; 3]; WINDOW],
    pub gain: f32,
    pub sigma: f32,
}

/// The gain of another vehicle's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Testimony {
    /// The gain and its deviation if the witness's position is sound.
    pub if_sound: [f32; 2],
    /// The same if the witness's position has the gain that its own check suggests.
    pub if_faulty: [f32; 2],
    /// The probability of the second case.
    pub doubt: f32,
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// False if the two were out of each other's reach for most of the window.
pub(super) fn has_enough(ranges: &[f32; WINDOW]) -> bool {
    ranges.iter().filter(|&&range| range > 0.0).count() >= FEWEST_RANGES
}

pub(super) fn testify(subject: &Track, witness: &Track, ranges: &[f32; WINDOW], noise: &NoiseLevels) -> Testimony {
    let variance = square(noise.range) + 2.0 * square(noise.position);
    let sound = fit(subject, witness, 0.0, ranges);
    let faulty = fit(subject, witness, witness.gain, ranges);
    Testimony {
        if_sound: [sound.gain, sqrt(variance / sound.information)],
        if_faulty: [faulty.gain, sqrt(variance / faulty.information + square(faulty.leverage * witness.sigma))],
        doubt: if witness.gain.abs() > ALARM_SIGMAS * witness.sigma { ALARMED_DOUBT } else { QUIET_DOUBT },
    }
}

struct RangeFit {
    gain: f32,
    /// The sum of the squared metres by which a unit of gain moves each range.
    information: f32,
    /// How far the gain moves for each unit of error in the witness's.
    leverage: f32,
}

/// The subject's gain that best fits the ranges, given the witness's.
fn fit(subject: &Track, witness: &Track, witness_gain: f32, ranges: &[f32; WINDOW]) -> RangeFit {
    // With the subject's positions shrunk by a share u, a range is missed by a − b·u + c·u², to first order in the miss.
    let mut terms = [[0.0; 4]; WINDOW];
    let undo = 1.0 / (1.0 + witness_gain).max(0.1);
    for k in (0..WINDOW).filter(|&k| ranges[k] > 0.0) {
        let (here, there) = (subject.positions[k], witness.positions[k]);
        let there = [there[0] * undo, there[1] * undo, there[2] * undo];
        let apart = [here[0] - there[0], here[1] - there[1], here[2] - there[2]];
        let per_range = 1.0 / ranges[k];
        terms[k] = [
            0.5 * (dot(apart, apart) - square(ranges[k])) * per_range,
            dot(apart, here) * per_range,
            0.5 * dot(here, here) * per_range,
            dot(apart, there) * per_range,
        ];
    }
    let misfit = |u: f32| terms.iter().map(|[a, b, c, _]| square(a - (b - c * u) * u)).sum::<f32>();
    // Two gains can fit a range, so start from the better of no fault and the subject's own estimate.
    let own = 1.0 - 1.0 / (1.0 + subject.gain).max(0.1);
    let mut shrink = if misfit(own) < misfit(0.0) { own } else { 0.0 };
    let (mut information, mut shared) = (1.0, 0.0);
    for _ in 0..NEWTON_STEPS {
        let mut pull = 0.0;
        (information, shared) = (1.0, 0.0);
        for [a, b, c, witness_slope] in terms {
            let slope = b - 2.0 * c * shrink;
            pull += slope * (a - (b - c * shrink) * shrink);
            information += slope * slope;
            shared += slope * witness_slope;
        }
        shrink = (shrink + pull / information).clamp(-1.0, 0.5);
    }
    RangeFit { gain: 1.0 / (1.0 - shrink) - 1.0, information, leverage: shared / information }
}

/// One Gaussian of a mixture over the gain.
#[derive(Clone, Copy, Default)]
struct Belief {
    log_weight: f32,
    gain: f32,
    variance: f32,
}

impl Belief {
    fn new(weight: f32, [gain, sigma]: [f32; 2]) -> Self {
        Self { log_weight: ln(weight), gain, variance: square(sigma) }
    }

    fn times(self, other: Self) -> Self {
        let (gap, spread) = (other.gain - self.gain, self.variance + other.variance);
        let share = self.variance / spread;
        Self {
            log_weight: self.log_weight + other.log_weight - 0.5 * (square(gap) / spread + ln(TAU * spread)),
            gain: self.gain + share * gap,
            variance: share * other.variance,
        }
    }
}

/// One Gaussian with the weight, mean and variance of a mixture.
fn merge(beliefs: &[Belief]) -> Belief {
    let top = beliefs.iter().fold(beliefs[0], |top, &next| if next.log_weight > top.log_weight { next } else { top });
    let (mut total, mut shift, mut spread) = (0.0, 0.0, 0.0);
    for belief in beliefs {
        let (weight, gap) = (exp((belief.log_weight - top.log_weight).max(-40.0)), belief.gain - top.gain);
        total += weight;
        shift += weight * gap;
        spread += weight * (belief.variance + square(gap));
    }
    let variance = (spread / total - square(shift / total)).max(0.5 * top.variance);
    Belief { log_weight: top.log_weight + ln(total), gain: top.gain + shift / total, variance }
}

/// A vehicle's estimate of its position's gain, revised by whatever testimony reached it.
pub(super) fn weigh(own: Estimate, testimonies: &[Option<Testimony>; SQUAD]) -> Estimate {
    let mut beliefs = [Belief::default(); COMBINATIONS];
    beliefs[0] = Belief::new(1.0, [own.gain, own.sigma]);
    let (mut count, mut if_healthy) = (1, 0.0);
    for testimony in testimonies.iter().flatten().take(SQUAD - 1) {
        let answers = [
            Belief::new(1.0 - testimony.doubt, testimony.if_sound),
            Belief::new(testimony.doubt, testimony.if_faulty),
            Belief::new(NONSENSE, [0.0, NONSENSE_SIGMA]),
        ];
        for i in (0..count * ANSWERS).rev() {
            beliefs[i] = beliefs[i % count].times(answers[i / count]);
        }
        count *= ANSWERS;
        if_healthy += merge(&answers.map(|answer| Belief::default().times(answer))).log_weight;
    }
    let merged = merge(&beliefs[..count]);
    Estimate { gain: merged.gain, sigma: sqrt(merged.variance), support: own.support + merged.log_weight - if_healthy }
}
