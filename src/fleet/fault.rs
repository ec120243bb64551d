//! The fleet's faults, and the ten classes that they fall in.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::onboard::fleet::{BAND_WIDTH, BANDS, CLASSES, Reading};
use crate::sim::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Quantity {
    Position,
    Velocity,
    Acceleration,
}

impl Quantity {
    pub const ALL: [Self; 3] = [Self::Position, Self::Velocity, Self::Acceleration];
}

/// All three axes read `1 + size` times the truth. A position is measured from the field's centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GainFault {
    pub quantity: Quantity,
    pub size: f32,
}

impl GainFault {
    pub(super) fn apply(self, reading: &mut Reading) {
        let values = match self.quantity {
            Quantity::Position => &mut reading.position,
            Quantity::Velocity => &mut reading.velocity,
            Quantity::Acceleration => &mut reading.force,
        };
        values.iter_mut().for_each(|value| *value *= 1.0 + self.size);
    }
}

impl fmt::Display for GainFault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let way = if self.size < 0.0 { "low" } else { "high" };
        write!(formatter, "{} reads {:.1}% too {way}", self.quantity, 100.0 * self.size.abs())
    }
}

/// Numbered as on board. Displays as "healthy" or "velocity 3–6%".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Class(pub u8);

impl Class {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CLASSES as u8).map(Self)
    }

    pub fn of(fault: Option<GainFault>) -> Self {
        let band = |size: f32| ((size.abs() / BAND_WIDTH) as usize).min(BANDS - 1);
        Self(fault.map_or(0, |fault| 1 + fault.quantity as usize * BANDS + band(fault.size)) as u8)
    }

    pub fn is_fault(self) -> bool {
        self.parts().is_some()
    }

    /// The quantity and the band, from 0.
    pub fn parts(self) -> Option<(Quantity, usize)> {
        let index = usize::from(self.0.checked_sub(1)?);
        Some((*Quantity::ALL.get(index / BANDS)?, index % BANDS))
    }

    /// A fault of this class, with its size drawn evenly from the band.
    pub(super) fn draw(self, either_sign: bool, random: &mut Random) -> Option<GainFault> {
        let (quantity, band) = self.parts()?;
        let size = BAND_WIDTH * (band as f32 + random.between(0.0, 1.0));
        Some(GainFault { quantity, size: if either_sign { size * random.sign() } else { size } })
    }

    pub(super) fn any_fault(random: &mut Random) -> Self {
        Self((random.between(1.0, CLASSES as f32) as u8).min(CLASSES as u8 - 1))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let percent = |band: usize| (band as f32 * BAND_WIDTH * 100.0).round();
        match self.parts() {
            Some((quantity, band)) => write!(formatter, "{quantity} {}–{}%", percent(band), percent(band + 1)),
            None => formatter.write_str("healthy"),
        }
    }
}
