//! Ridge regression from a history's features to each gap's change: a baseline, and what the network corrects.

use rand::SeedableRng;

use super::variation::Variation;
use super::{Direction, Packet, Track};
use crate::learn::kernel::matrix;
use crate::learn::{LearnError, Network, Random, RidgeParams};
use crate::onboard::link::CHANNELS;
use crate::onboard::link::history::{DEPTH, FEATURES, History};
use crate::onboard::link::predictor::LINEAR_PERIODS;

const PHASES: usize = 10;
/// Each run of this many packets is varied in its own way, as the network's sequences are.
const VARIED_PACKETS: usize = 60;

pub(super) fn fit<'a>(tracks: impl IntoIterator<Item = &'a Track>, period_s: u32) -> Result<Network, LearnError> {
    let (mut inputs, mut targets, mut random) = (Vec::new(), Vec::new(), Random::seed_from_u64(0));
    for track in tracks {
        for stream in track.streams(period_s, PHASES) {
            for run in stream.packets.chunks(VARIED_PACKETS) {
                let variation = Variation::at_own_pace(period_s, &mut random);
                let vary = |packet: &Option<Packet>| Some(variation.apply((*packet)?, track.direction, &mut random));
                let packets: Vec<_> = run.iter().map(vary).collect();
                for (index, mut history) in origins(&packets, track.direction) {
                    inputs.extend(history.features());
                    for ahead in 1..=LINEAR_PERIODS {
                        let truth = packets.get(index + ahead).copied().flatten();
                        targets.extend(truth.map_or([f32::NAN; CHANNELS], |truth| history.change(&truth)));
                        history.skip(false);
                    }
                }
            }
        }
    }
    RidgeParams::default().fit(matrix(&inputs, FEATURES), matrix(&targets, LINEAR_PERIODS * CHANNELS))
}

/// Each period that ends a run of packets long enough for every predictor, with its history.
pub(super) fn origins(packets: &[Option<Packet>], direction: Direction) -> Vec<(usize, History)> {
    let mut history = History::new(direction);
    let next = |(index, packet): (usize, &Option<Packet>)| {
        match packet {
            Some(packet) => history.push(packet),
            None => history = History::new(direction),
        }
        (history.seen as usize >= DEPTH).then_some((index, history))
    };
    packets.iter().enumerate().filter_map(next).collect()
}
