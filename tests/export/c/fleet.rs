//! What the fleet's own vectors leave out: periodic messaging, neighbours out of reach, and packets with changed bytes.

use std::collections::VecDeque;

use glam::Vec3;
use lapwing::export::vectors::{Call, Op, Script};
use lapwing::fleet::{FleetModel, RadioSettings};
use lapwing::job::model_file::load;
use lapwing::onboard::fleet::{Agent, Detector, Messaging, PERIOD_MS, Protocol, Reading, Report, SQUAD, WINDOW};
use lapwing::sim::random::Random;

use super::tools::{Project, player};
use crate::models::FLEET;

const WINDOWS: usize = 60;

/// Slot 0 is the one that the C plays.
struct Squad<'a> {
    agents: [Agent; SQUAD],
    detectors: [Detector<'a>; SQUAD],
    air: VecDeque<(usize, Vec<u8>)>,
    script: Script,
    reports: Vec<Report>,
}

impl Squad<'_> {
    fn call(&mut self, slot: usize, now_ms: u32, call: Call) {
        let answer = call.make(&mut self.agents[slot], now_ms, &mut self.detectors[slot]);
        if slot == 0 {
            self.script.agent_call(now_ms, call, &answer, self.detectors[slot].score);
            self.reports.extend(answer.report);
        }
        self.air.extend(answer.sent.map(|bytes| (slot, bytes)));
    }

    fn talk(&mut self, now_ms: u32, random: &mut Random) {
        while let Some((sender, mut packet)) = self.air.pop_front() {
            let place = random.between(0.0, packet.len().min(30) as f32 - 0.5) as usize;
            if random.chance(0.2) {
                packet[place] = random.between(0.0, 255.9) as u8;
            } else if random.chance(0.1) {
                packet.truncate(place);
            }
            (0..SQUAD).filter(|&slot| slot != sender).for_each(|slot| self.call(slot, now_ms, Call::Receive(&packet)));
        }
        (0..SQUAD).for_each(|slot| self.call(slot, now_ms, Call::Poll));
    }
}

/// The squad speeds up in formation. The faulty slot and its gain change with each window.
fn reading(slot: usize, period: usize) -> Reading {
    let (window, time_s) = (period / WINDOW, 0.1 * (period % WINDOW) as f32);
    let starts = [[70.0, 40.0, -5.0], [50.0, 35.0, -9.0], [85.0, 70.0, -20.0], [60.0, 10.0, -30.0]].map(Vec3::from);
    let (speed, push) = (Vec3::new(2.0, -1.0, 0.0), Vec3::new(0.3, 0.6, 0.0));
    let gain = if window % 3 == slot { 1.0 + 0.0015 * window as f32 } else { 1.0 };
    let in_reach = |other: usize| other != slot && !(window + other).is_multiple_of(7);
    Reading {
        position: (gain * (starts[slot] + (speed + 0.5 * push * time_s) * time_s)).into(),
        velocity: (speed + push * time_s).into(),
        force: (push - 9.80665 * Vec3::Z).into(),
        ranges: std::array::from_fn(|other| if in_reach(other) { starts[slot].distance(starts[other]) } else { 0.0 }),
    }
}

#[test]
fn rust_and_c_agree_over_a_bad_radio_with_either_kind_of_messaging() {
    let model: FleetModel = load(&FLEET).unwrap();
    let (radio, noise) = (RadioSettings::default(), model.noise.levels());
    for (messaging, name) in [(Messaging::Triggered, "TRIGGERED"), (Messaging::Periodic, "PERIODIC")] {
        let protocol = Protocol { messaging, noise, patience_ms: radio.patience_ms(), retries: radio.retries };
        let (mut scratch, mut random) = ([const { Vec::new() }; SQUAD], Random::new(1));
        let mut squad = Squad {
            agents: std::array::from_fn(|slot| Agent::new(slot as u8, protocol)),
            detectors: scratch.each_mut().map(|scratch| model.kinds.uav.detector(scratch)),
            air: VecDeque::new(),
            script: Script::default(),
            reports: Vec::new(),
        };
        squad.script.add(0, Op::StartAgent, 0, &[0.0]);
        for period in 0..WINDOWS * WINDOW {
            let now_ms = period as u32 * PERIOD_MS;
            for slot in 0..SQUAD {
                let mut reading = reading(slot, period);
                if slot == 0 && period == WINDOW + 5 {
                    reading.force[1] = f32::NAN;
                }
                squad.call(slot, now_ms, Call::Sense(&reading));
            }
            squad.talk(now_ms, &mut random);
        }
        let witnesses = |count| {
            squad
                .reports
                .iter()
                .any(|report| matches!(report, Report::Diagnosed { witnesses, .. } if *witnesses == count))
        };
        assert!(witnesses(2) && witnesses(3), "{:?}", squad.reports);
        assert_eq!(squad.reports.iter().filter(|&&report| report == Report::Unsettled).count(), 1);

        let project = Project::new(&FLEET, false);
        project.write("lapwing_model.c", project.read("lapwing_model.c").replace("TRIGGERED", name));
        project.build_sanitised(&player());
        project.play(&[squad.script]);
    }
}
