//! Samples: one vehicle's window, played through the squad's real agents and radio.
//!
//! Each window of a mission is played once for each vehicle of the wanted kind. That vehicle, the subject, gets the
//! sample's fault; its neighbours get faults of their own, and answer but do not ask.

use std::ops::Range;

use super::crew::{Crew, draw_noise};
use super::motion::Motion;
use super::{Class, Kind, Mission, RadioSettings, Settings};
use crate::onboard::fleet::{CLASSES, Evidence, HEALTHY, Judge, Messaging, PERIOD_MS, Reading, Report, SQUAD, WINDOW};
use crate::sim::random::Random;

const WINDOWS_PER_MISSION: usize = 5 * CLASSES;
/// Of each kind of vehicle.
const SAMPLES_PER_ROUND: usize = Mission::ROUND.len() * SQUAD / 2 * WINDOWS_PER_MISSION;
const TRAINING_SHARE: f32 = 0.7;
pub(super) const WINDOW_MS: u32 = WINDOW as u32 * PERIOD_MS;

/// The numbers of the missions to train on, and of those to test on.
pub(super) fn split(settings: &Settings) -> (Range<usize>, Range<usize>) {
    let rounds = settings.samples.div_ceil(SAMPLES_PER_ROUND);
    let first_test = (rounds as f32 * TRAINING_SHARE).round() as usize * Mission::ROUND.len();
    (0..first_test, first_test..rounds * Mission::ROUND.len())
}

/// One mission's truth and noise, reading by reading.
pub(super) struct Recording {
    subjects: Vec<usize>,
    readings: Vec<([Reading; SQUAD], [Reading; SQUAD])>,
    /// Where faults and losses are drawn from. Every trial starts it afresh, so that all meet the same faults.
    random: Random,
    number: usize,
}

/// How the samples of a recording are to be played.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub messaging: Messaging,
    pub radio: RadioSettings,
    /// Faults as rare as in everyday service, or else ten equal classes.
    pub everyday: bool,
}

impl Trial {
    /// As the fleet is meant to fly, on ten equal classes.
    pub fn equal_classes(settings: &Settings) -> Self {
        Self { messaging: Messaging::Triggered, radio: settings.radio, everyday: false }
    }
}

/// What happened in one sample.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub truth: Class,
    pub beside_fault: bool,
    /// Missing if the window was unsettled.
    pub own: Option<Evidence>,
    /// Missing unless the diagnoser ran.
    pub joint: Option<Evidence>,
    pub verdict: Class,
    /// All that was sent on the subject's account.
    pub bytes: u64,
}

impl Sample {
    pub fn is_right(&self) -> bool {
        self.verdict == self.truth
    }
}

/// Says yes or no to everything, and blames nothing.
pub(super) struct Fixed(pub bool);

impl Judge for Fixed {
    fn suspects(&mut self, _own: &Evidence) -> bool {
        self.0
    }

    fn diagnose(&mut self, _joint: &Evidence) -> u8 {
        HEALTHY
    }
}

/// Keeps the evidence that passes through a judge.
struct Noting<'a> {
    judge: &'a mut dyn Judge,
    sample: Sample,
}

impl Judge for Noting<'_> {
    fn suspects(&mut self, own: &Evidence) -> bool {
        self.sample.own = Some(*own);
        self.judge.suspects(own)
    }

    fn diagnose(&mut self, joint: &Evidence) -> u8 {
        self.sample.joint = Some(*joint);
        self.sample.verdict = Class(self.judge.diagnose(joint));
        self.sample.verdict.0
    }
}

impl Recording {
    /// `None` if the mission has no vehicle of this kind.
    pub fn new(settings: &Settings, kind: Kind, number: usize) -> Option<Self> {
        let mission = Mission::ROUND[number % Mission::ROUND.len()];
        let subjects: Vec<usize> = (0..SQUAD).filter(|&slot| mission.kinds()[slot] == kind).collect();
        if subjects.is_empty() {
            return None;
        }
        let mut random = Random::numbered(settings.seed, number as u64);
        let mut motion = Motion::new(mission, random.fork());
        let record = |_| {
            motion.step();
            (motion.truth(), draw_noise(settings.noise, &mut random))
        };
        let readings = (0..WINDOWS_PER_MISSION * WINDOW).map(record).collect();
        Some(Self { subjects, readings, random, number })
    }

    /// Appends a sample for each subject and window.
    pub fn play(&self, settings: &Settings, trial: Trial, judge: &mut dyn Judge, samples: &mut Vec<Sample>) {
        let mut random = self.random.clone();
        let mut crew = Crew::new(trial.messaging, settings.noise, trial.radio, random.fork());
        let faulty_neighbours = if trial.everyday { settings.fault_share } else { settings.faulty_neighbours };
        for (index, window) in self.readings.chunks(WINDOW).enumerate() {
            for &subject in &self.subjects {
                // Faults are spaced evenly, so that their share is exact.
                let faults_after = |count: usize| (count as f64 * f64::from(settings.fault_share)) as usize;
                let truth = match trial.everyday {
                    false => Class(((index + self.number + 3 * subject) % CLASSES) as u8),
                    true if faults_after(samples.len() + 1) > faults_after(samples.len()) => {
                        Class::any_fault(&mut random)
                    }
                    true => Class(HEALTHY),
                };
                crew.faults = std::array::from_fn(|slot| {
                    let other = random.chance(faulty_neighbours).then(|| Class::any_fault(&mut random));
                    (if slot == subject { Some(truth) } else { other })?.draw(settings.either_sign, &mut random)
                });
                let beside_fault = (0..SQUAD).any(|slot| slot != subject && crew.faults[slot].is_some());
                let mut noting = Noting { judge, sample: Sample { truth, beside_fault, ..Sample::default() } };
                play_window(&mut crew, window, subject, &mut noting);
                // Under periodic messaging each neighbour's broadcast is on its own account.
                let counts = |sender: usize| sender == subject || trial.messaging == Messaging::Triggered;
                let bytes = crew.radio.sent.drain(..).filter(|sent| counts(sent.sender)).map(|sent| sent.cost).sum();
                samples.push(Sample { bytes, ..noting.sample });
            }
        }
    }
}

fn play_window(
    crew: &mut Crew,
    window: &[([Reading; SQUAD], [Reading; SQUAD])],
    subject: usize,
    judge: &mut dyn Judge,
) {
    let mut quiet = [(); SQUAD].map(|()| Fixed(false));
    let mut judges = quiet.each_mut().map(|quiet| quiet as &mut dyn Judge);
    judges[subject] = judge;
    let ignore = &mut |_, _, _: Report| {};
    // Agents speak only once their window is whole, so the clock can start there.
    window.iter().for_each(|(truth, noise)| crew.sense(0, truth, noise, &mut judges, ignore));
    crew.talk(0, WINDOW_MS, &mut judges, ignore);
}
