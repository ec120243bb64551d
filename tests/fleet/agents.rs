//! The onboard code alone, as firmware would drive it: readings and packets in, packets out.

use glam::Vec3;
use lapwing::fleet::Profile;
use lapwing::onboard::fleet::{
    Agent, Evidence, Judge, MAX_MESSAGE_BYTES, Messaging, Protocol, Reading, Report, SQUAD, WINDOW,
};
use lapwing::sim::random::Random;

const PATIENCE_MS: u32 = 250;

#[derive(Default)]
struct Listener {
    asks: bool,
    own: Evidence,
    joint: Evidence,
}

impl Judge for Listener {
    fn suspects(&mut self, own: &Evidence) -> bool {
        self.own = *own;
        self.asks
    }

    fn diagnose(&mut self, joint: &Evidence) -> u8 {
        self.joint = *joint;
        1
    }
}

/// Four vehicles that have just finished a window of steady acceleration, in field noise. Only slot 0 asks.
struct Squad {
    agents: Vec<Agent>,
    judge: Listener,
    request: Vec<u8>,
}

/// `gains` has each slot's errors in position, velocity and acceleration.
fn squad(gains: [[f32; 3]; SQUAD], seed: u64) -> Squad {
    let (noise, mut random) = (Profile::Field.levels(), Random::new(seed));
    let protocol = Protocol { messaging: Messaging::Triggered, noise, patience_ms: PATIENCE_MS, retries: 1 };
    let starts = [[70.0, 40.0, 0.0], [50.0, 35.0, 0.0], [85.0, 70.0, -20.0], [60.0, 10.0, -30.0]].map(Vec3::from);
    let (speed, push) = (Vec3::new(2.0, -1.0, 0.0), Vec3::new(0.3, 0.6, 0.0));
    let mut squad = Squad { agents: Vec::new(), judge: Listener::default(), request: Vec::new() };
    for slot in (0..SQUAD).rev() {
        let mut agent = Agent::new(slot as u8, protocol);
        squad.judge.asks = slot == 0;
        for time_s in (0..WINDOW).map(|k| 0.1 * k as f32) {
            let mut read = |truth: Vec3, quantity: usize, sigma: f32| {
                (truth * (1.0 + gains[slot][quantity]) + sigma * random.normal3()).into()
            };
            let reading = Reading {
                position: read(starts[slot] + (speed + 0.5 * push * time_s) * time_s, 0, noise.position),
                velocity: read(speed + push * time_s, 1, noise.velocity),
                force: read(push - 9.80665 * Vec3::Z, 2, noise.acceleration),
                ranges: starts.map(|other| starts[slot].distance(other) + noise.range * random.normal()),
            };
            agent.sense(&reading, 0, &mut squad.judge, &mut |bytes| squad.request = bytes.to_vec());
        }
        squad.agents.insert(0, agent);
    }
    squad
}

impl Squad {
    fn answer(&mut self, slot: usize, request: &[u8]) -> Vec<u8> {
        let mut answer = Vec::new();
        self.agents[slot].receive(request, &mut |bytes| answer = bytes.to_vec());
        self.agents[0].receive(&answer, &mut |_| panic!("an answer needs no answer"));
        answer
    }

    fn poll(&mut self, now_ms: u32) -> (Option<Report>, Vec<u8>) {
        let mut sent = Vec::new();
        (self.agents[0].poll(now_ms, &mut self.judge, &mut |bytes| sent = bytes.to_vec()), sent)
    }

    fn consult(mut self) -> Listener {
        let request = self.request.clone();
        (1..SQUAD).for_each(|slot| _ = self.answer(slot, &request));
        assert_eq!(self.poll(0).0, Some(Report::Diagnosed { class: 1, witnesses: 3 }));
        self.judge
    }
}

fn one_fault(slot: usize, quantity: usize, size: f32) -> [[f32; 3]; SQUAD] {
    let mut gains = [[0.0; 3]; SQUAD];
    gains[slot][quantity] = size;
    gains
}

#[test]
fn each_gain_is_estimated_as_well_as_its_sigma_says() {
    for (quantity, size) in [(0, 0.08), (0, -0.02), (1, 0.08), (1, -0.05), (2, 0.08), (2, -0.01)] {
        let misses = (0..200).map(|seed| {
            let estimate = squad(one_fault(0, quantity, size), seed).consult().joint.0[quantity];
            (estimate.gain - size) / estimate.sigma
        });
        let spread = lapwing::flight::statistics::rms(misses).unwrap();
        assert!((0.75..1.3).contains(&spread), "quantity {quantity}, size {size}: {spread} sigmas");
    }
}

#[test]
fn neighbours_find_a_position_fault_that_is_too_small_to_see_alone() {
    let judge = squad(one_fault(0, 0, 0.004), 1).consult();
    assert!(judge.own.0[0].support < 2.0 && judge.joint.0[0].support > 6.0, "{:?}", judge.joint);
    assert!(judge.joint.0[0].sigma < 0.1 * judge.own.0[0].sigma);
}

#[test]
fn a_faulty_neighbour_is_no_evidence_against_a_healthy_vehicle() {
    for (slot, quantity) in (1..SQUAD).flat_map(|slot| (0..3).map(move |quantity| (slot, quantity))) {
        for (seed, size) in (0..).zip([0.002, 0.005, 0.01, 0.03, 0.09, -0.05]) {
            let position = squad(one_fault(slot, quantity, size), seed).consult().joint.0[0];
            assert!(position.support < 0.0, "slot {slot}, quantity {quantity}, size {size}: {position:?}");
        }
    }
}

#[test]
fn only_the_silent_are_asked_again_and_the_verdict_comes_without_them() {
    let mut squad = squad(one_fault(0, 0, 0.05), 1);
    let request = squad.request.clone();
    squad.answer(1, &request);
    assert_eq!(squad.poll(PATIENCE_MS - 1), (None, Vec::new()));
    let (_, again) = squad.poll(PATIENCE_MS);
    assert!(squad.answer(1, &again).is_empty() && !squad.answer(2, &again).is_empty());

    let (report, verdict) = squad.poll(2 * PATIENCE_MS);
    assert_eq!(report, Some(Report::Diagnosed { class: 1, witnesses: 2 }));
    squad.answer(1, &verdict);
    assert_eq!([squad.agents[1].verdicts()[0], squad.agents[3].verdicts()[0]], [1, 0]);
}

#[test]
fn damaged_packets_never_panic_or_give_a_nan() {
    let mut random = Random::new(1);
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        let place = random.between(0.0, bytes.len().min(30) as f32) as usize;
        bytes[place] = random.between(0.0, 256.0) as u8;
        bytes.truncate(if random.chance(0.1) { place } else { MAX_MESSAGE_BYTES });
        bytes
    };
    for seed in 0..2000 {
        let mut squad = squad(one_fault(0, 0, 0.05), seed);
        let request = squad.request.clone();
        let answer = squad.answer(1, &request);
        squad.agents[0].receive(&damage(&answer), &mut |_| {});
        squad.answer(2, &damage(&request));
        assert!(squad.poll(PATIENCE_MS).0.or_else(|| squad.poll(2 * PATIENCE_MS).0).is_some());
        assert!(squad.judge.joint.features().iter().all(|feature| feature.is_finite()), "{:?}", squad.judge.joint);
    }
}
