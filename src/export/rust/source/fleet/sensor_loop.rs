//! Calls an agent from a sensor loop. Put your drivers in place of `read`, `listen` and `broadcast`.
//!
//! The quadrotor here circles alone, and its velocity reads 7% too high after 6 s.

use lapwing_fleet::fleet::PERIOD_MS;
use lapwing_fleet::{Agent, DEFAULT_PROTOCOL, Reading, SCRATCH_LEN, UAV};

const SLOT: u8 = 0;
const FAILURE_MS: u32 = 6_000;
const END_MS: u32 = 12_000;

/// In metres and seconds, north-east-down.
fn read(now_ms: u32) -> Reading {
    const RADIUS: f32 = 25.0;
    const SPEED: f32 = 8.0;
    let (now_s, period_s) = (now_ms as f32 / 1000.0, PERIOD_MS as f32 / 1000.0);
    let heading = |time_s: f32| (SPEED / RADIUS * time_s).sin_cos();
    let ((sine, cosine), (last_sine, last_cosine)) = (heading(now_s), heading(now_s - period_s));
    let gain = if now_ms >= FAILURE_MS { 1.07 } else { 1.0 };
    Reading {
        position: [RADIUS * sine, -RADIUS * cosine, -20.0],
        velocity: [gain * SPEED * cosine, gain * SPEED * sine, 0.0],
        force: [SPEED * (cosine - last_cosine) / period_s, SPEED * (sine - last_sine) / period_s, -9.80665],
        // No neighbour is in reach.
        ranges: [0.0; 4],
    }
}

fn listen() -> Option<&'static [u8]> {
    None
}

fn broadcast(packet: &[u8]) {
    println!("broadcast {} bytes", packet.len());
}

fn main() {
    let mut scratch = [0.0; SCRATCH_LEN];
    let mut detector = UAV.detector(&mut scratch);
    let mut agent = Agent::new(SLOT, DEFAULT_PROTOCOL);
    for now_ms in (0..END_MS).step_by(PERIOD_MS as usize) {
        let sensed = agent.sense(&read(now_ms), now_ms, &mut detector, &mut broadcast);
        while let Some(packet) = listen() {
            agent.receive(packet, &mut broadcast);
        }
        let polled = agent.poll(now_ms, &mut detector, &mut broadcast);
        for report in [sensed, polled].into_iter().flatten() {
            println!("{now_ms} ms: {report:?}");
        }
    }
}
