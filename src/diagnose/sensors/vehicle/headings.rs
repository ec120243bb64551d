//! Which ways a vehicle faced. Only turning tells the earth's field from the compass's offset, so what was learned
//! facing one way says nothing of the compass when it faces another.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use crate::flight::{Channel, Flight, Span};

const SECTORS: u32 = 16;
/// A sector counts once it has been faced for this long.
const FACED_S: f64 = 2.0;
/// With this many sectors, the two can be told apart.
const TURNED: u32 = 4;

/// A bit for each sector of the compass rose. It is empty for a vehicle with no compass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Headings(u16);

impl Headings {
    pub fn of(flights: &[(&Flight, &[Span])]) -> Self {
        Self(flights.iter().fold(0, |all, (flight, judged)| all | faced(flight, judged)))
    }

    /// Whether what was learned at these headings holds for a flight.
    pub fn cover(self, flight: &Flight, judged: &[Span]) -> bool {
        let near = self.0 | self.0.rotate_left(1) | self.0.rotate_right(1);
        !(1..TURNED).contains(&self.0.count_ones()) || faced(flight, judged) & !near == 0
    }

    /// How much of a full turn they span, and how much is enough, in degrees.
    pub fn degrees(self) -> [f32; 2] {
        [self.0.count_ones(), TURNED].map(|sectors| (360 * sectors) as f32 / SECTORS as f32)
    }
}

fn faced(flight: &Flight, judged: &[Span]) -> u16 {
    let (Some(yaw), Some(_)) = (flight.channel(Channel::Yaw, 0), flight.channel(Channel::MagX, 0)) else { return 0 };
    let (period_s, mut seconds) = (yaw.period_s().unwrap_or(0.0), [0.0; SECTORS as usize]);
    for (_, angle) in judged.iter().flat_map(|&span| yaw.within(span).samples()) {
        seconds[((angle / TAU * SECTORS as f32).round() as i32).rem_euclid(SECTORS as i32) as usize] += period_s;
    }
    (0..).zip(seconds).fold(0, |sectors, (sector, seconds)| sectors | u16::from(seconds >= FACED_S) << sector)
}
