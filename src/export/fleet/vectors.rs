//! A few windows of a squad that drives or flies in circles, as one of its agents sees them.

use std::collections::VecDeque;

use glam::Vec3;

use crate::export::vectors::{Call, Op, Script, tidy};
use crate::fleet::Kind;
use crate::onboard::fleet::{
    Agent, Detector, Evidence, FEATURES, Judge, NoiseLevels, PERIOD_MS, Protocol, Reading, SQUAD, WINDOW,
};
use crate::onboard::math::{cos, sin};
use crate::sim::random::Random;
use crate::sim::vehicle::GRAVITY;

/// The agent whose inputs and answers are recorded.
const SUBJECT: usize = 1;
const PERIOD_S: f32 = PERIOD_MS as f32 / 1000.0;
const JITTER_MS: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Nothing,
    /// The gains of a slot's position, velocity and acceleration.
    Fault(usize, [f32; 3]),
    /// One reading is NaN.
    Hole,
}

/// What happens in each window, and whether the packets that it causes arrive whole.
const STORY: [(Event, bool); 7] = [
    (Event::Nothing, true),
    (Event::Fault(SUBJECT, [1.075, 1.0, 1.0]), true),
    (Event::Fault(SUBJECT + 1, [1.0, 1.075, 1.0]), true),
    (Event::Fault(SUBJECT, [1.0, 1.045, 1.0]), false),
    (Event::Hole, true),
    (Event::Fault(SUBJECT, [1.0, 1.0, 1.075]), true),
    (Event::Nothing, true),
];
/// The timer wraps while the subject waits in vain for answers.
const WRAP_MS: u32 = (4 * WINDOW as u32 + 1) * PERIOD_MS;

/// Keeps the rows that a detector is shown.
struct Watched<'a> {
    detector: Detector<'a>,
    rows: Vec<[f32; FEATURES]>,
}

impl Judge for Watched<'_> {
    fn suspects(&mut self, own: &Evidence) -> bool {
        self.rows.push(own.features());
        self.detector.suspects(own)
    }

    fn diagnose(&mut self, joint: &Evidence) -> u8 {
        self.rows.push(joint.features());
        self.detector.diagnose(joint)
    }
}

struct Squad<'a> {
    agents: [Agent; SQUAD],
    judge: Watched<'a>,
    /// The trigger's latest output for the subject.
    score: f32,
    /// Each packet with its sender.
    air: VecDeque<(usize, Vec<u8>)>,
    script: &'a mut Script,
}

/// Appends to `script`, and gives the rows of features that the squad's classifiers saw.
pub fn play<'a>(
    kind: Kind,
    protocol: Protocol,
    detector: Detector<'a>,
    script: &'a mut Script,
) -> Vec<[f32; FEATURES]> {
    script.add(0, Op::StartAgent, kind as usize, &[SUBJECT as f32]);
    let agents = std::array::from_fn(|slot| Agent::new(slot as u8, protocol));
    let judge = Watched { detector, rows: Vec::new() };
    let (mut squad, mut random) = (Squad { agents, judge, score: 0.0, air: VecDeque::new(), script }, Random::new(1));
    for period in 0..STORY.len() * WINDOW {
        let jitter_ms = random.between(0.0, JITTER_MS) as u32;
        let now_ms = (period as u32 * PERIOD_MS + jitter_ms).wrapping_sub(WRAP_MS);
        let event = STORY[period / WINDOW].0;
        for slot in 0..SQUAD {
            let gains = match event {
                Event::Fault(faulty, gains) if faulty == slot => gains,
                _ => [1.0; 3],
            };
            let mut reading = read(kind, slot, period as f32 * PERIOD_S, gains, protocol.noise, &mut random);
            if event == Event::Hole && period % WINDOW == WINDOW / 2 {
                reading.velocity[0] = f32::NAN;
            }
            squad.call(slot, now_ms, Call::Sense(&reading));
        }
        let is_whole = STORY[((period + 1) / WINDOW).saturating_sub(1)].1;
        for (sender, packet) in std::mem::take(&mut squad.air) {
            let heard = &packet[..packet.len() - usize::from(!is_whole && sender != SUBJECT)];
            for slot in (0..SQUAD).filter(|&slot| slot != sender) {
                squad.call(slot, now_ms, Call::Receive(heard));
            }
        }
        for slot in 0..SQUAD {
            if squad.agents[slot].deadline_ms().is_some() {
                squad.call(slot, now_ms, Call::Poll);
            }
        }
    }
    squad.judge.rows.retain(|row| row.iter().all(|value| value.is_finite()));
    squad.judge.rows
}

/// A slot's true position and velocity.
fn motion(kind: Kind, slot: usize, time_s: f32) -> [Vec3; 2] {
    const CENTRES: [[f32; 2]; SQUAD] = [[70.0, 20.0], [45.0, 50.0], [15.0, 25.0], [40.0, -10.0]];
    let (speed, height) = if kind == Kind::Uav { (8.0, 20.0 + 4.0 * slot as f32) } else { (3.0, 0.0) };
    let radius = 24.0 + 3.0 * slot as f32;
    let angle = 2.0 * slot as f32 + speed / radius * time_s;
    let (outward, forward) = (Vec3::new(cos(angle), sin(angle), 0.0), Vec3::new(-sin(angle), cos(angle), 0.0));
    [Vec3::new(CENTRES[slot][0], CENTRES[slot][1], -height) + radius * outward, speed * forward]
}

fn read(kind: Kind, slot: usize, time_s: f32, gains: [f32; 3], noise: NoiseLevels, random: &mut Random) -> Reading {
    let [position, velocity] = motion(kind, slot, time_s);
    let force = (velocity - motion(kind, slot, time_s - PERIOD_S)[1]) / PERIOD_S - GRAVITY;
    let mut sense = |truth: Vec3, level: f32| (truth + level * random.normal3()).to_array().map(tidy);
    Reading {
        position: sense(gains[0] * position, noise.position),
        velocity: sense(gains[1] * velocity, noise.velocity),
        force: sense(gains[2] * force, noise.acceleration),
        ranges: std::array::from_fn(|other| {
            let range = position.distance(motion(kind, other, time_s)[0]);
            if other == slot { 0.0 } else { tidy(range + noise.range * random.normal()) }
        }),
    }
}

impl Squad<'_> {
    fn call(&mut self, slot: usize, now_ms: u32, call: Call) {
        // The agents share a detector, whose score must not carry over from one to another.
        self.judge.detector.score = self.score;
        let answer = call.make(&mut self.agents[slot], now_ms, &mut self.judge);
        if slot == SUBJECT {
            self.score = self.judge.detector.score;
            self.script.agent_call(now_ms, call, &answer, self.score);
        }
        self.air.extend(answer.sent.map(|bytes| (slot, bytes)));
    }
}
