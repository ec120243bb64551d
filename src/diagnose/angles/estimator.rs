//! One step of each way to estimate an angle.

use ndarray::Array2;

use super::stretch::{Stretch, Tick};
use crate::learn::{DbnParams, LearnError, Network};
use crate::onboard::geometry::{Rotation, Vec3};
use crate::onboard::math::{atan2, cos, sin, wrap_angle};
use crate::onboard::monitor::frame::TICK_S;
use crate::progress::OnProgress;

const YAW: usize = 2;
const INPUTS: usize = 8;
/// Turning the signs of two angles and their rates gives a flight that obeys the same kinematics.
const MIRRORS: [Vec3; 4] =
    [Vec3([1.0, 1.0, 1.0]), Vec3([-1.0, 1.0, -1.0]), Vec3([1.0, -1.0, -1.0]), Vec3([-1.0, -1.0, 1.0])];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learns {
    /// As published. For yaw, its sine and cosine.
    Angle,
    /// The angle's change in one tick.
    Change,
    /// What integrating the gyro misses of that change.
    Remainder,
}

#[derive(Clone, Debug)]
pub struct Design {
    pub learns: Learns,
    /// Otherwise it reads the three body rates, roll and pitch, and their products.
    pub published_inputs: bool,
    /// Whether it also learns from the mirror images of the training flights.
    pub mirrored: bool,
    pub network: DbnParams,
}

pub enum Estimator {
    HoldLast,
    /// Integrates the gyro.
    Relations,
    /// A network for each angle.
    Learned(Design, Vec<Network>),
}

/// The angles at the last tick, but with `previous` for the one that is estimated.
fn angles_before(ticks: &[Tick], axis: usize, previous: f32) -> Vec3 {
    let mut angles = ticks[0].angles;
    angles[axis] = previous;
    angles
}

fn integrated(ticks: &[Tick], axis: usize, previous: f32) -> f32 {
    (Rotation::from_angles(angles_before(ticks, axis, previous)) * Rotation::from_turn(ticks[1].rates * TICK_S))
        .angles()[axis]
}

// In each of these, `ticks` starts at the last tick, and its reading of the estimated angle is never used.
impl Design {
    fn inputs(&self, ticks: &[Tick], axis: usize, previous: f32) -> [f32; INPUTS] {
        let Tick { angles: Vec3([roll, pitch, _]), rates: Vec3([p, q, r]), air: [height, climb, wind] } = ticks[1];
        match (self.published_inputs, axis) {
            (true, 0) => [height, climb, wind, p, q, pitch, previous, 0.0],
            (true, 1) => [height, climb, wind, q, r, roll, previous, 0.0],
            (true, _) => [height, climb, wind, q, r, roll, sin(previous), cos(previous)],
            (false, _) => {
                let Vec3([roll, pitch, _]) = angles_before(ticks, axis, previous);
                [p, q, r, roll, pitch, q * roll, r * roll, r * pitch]
            }
        }
    }

    /// What the network's output is added to.
    fn base(&self, ticks: &[Tick], axis: usize, previous: f32) -> f32 {
        match self.learns {
            Learns::Angle => 0.0,
            Learns::Change => previous,
            Learns::Remainder => integrated(ticks, axis, previous),
        }
    }

    fn is_on_circle(&self, axis: usize) -> bool {
        (self.learns, axis) == (Learns::Angle, YAW)
    }

    pub fn fit_angle(&self, training: &[Stretch], axis: usize, progress: OnProgress) -> Result<Network, LearnError> {
        let (mut inputs, mut targets) = (Vec::new(), Vec::new());
        let pairs = training.iter().flat_map(|stretch| stretch.0.windows(2));
        let mirrors = MIRRORS.into_iter().take(if self.mirrored { MIRRORS.len() } else { 1 });
        for (signs, pair) in mirrors.flat_map(|signs| pairs.clone().map(move |pair| (signs, pair))) {
            let mirror =
                |tick: Tick| Tick { angles: tick.angles.scaled(signs), rates: tick.rates.scaled(signs), ..tick };
            let ticks = &[mirror(pair[0]), mirror(pair[1])];
            let (previous, angle) = (ticks[0].angles[axis], ticks[1].angles[axis]);
            inputs.extend(self.inputs(ticks, axis, previous));
            match self.is_on_circle(axis) {
                true => targets.extend([sin(angle), cos(angle)]),
                false => targets.push(wrap_angle(angle - self.base(ticks, axis, previous))),
            }
        }
        let rows = inputs.len() / INPUTS;
        let table = |values: Vec<f32>| {
            Array2::from_shape_vec((rows, values.len() / rows.max(1)), values).expect("all rows are equally long")
        };
        self.network.fit(table(inputs).view(), table(targets).view(), progress)
    }

    pub fn fit(self, training: &[Stretch], progress: OnProgress) -> Result<Estimator, LearnError> {
        let networks = (0..3).map(|axis| self.fit_angle(training, axis, progress)).collect::<Result<_, _>>()?;
        Ok(Estimator::Learned(self, networks))
    }
}

impl Estimator {
    pub(super) fn step(&self, ticks: &[Tick], axis: usize, previous: f32, scratch: &mut Vec<f32>) -> f32 {
        let (design, network) = match self {
            Self::HoldLast => return previous,
            Self::Relations => return integrated(ticks, axis, previous),
            Self::Learned(design, networks) => (design, networks[axis].onboard()),
        };
        let mut outputs = [0.0; 2];
        scratch.resize(network.scratch_len(), 0.0);
        network.predict(&design.inputs(ticks, axis, previous), &mut outputs[..network.outputs()], scratch);
        match design.is_on_circle(axis) {
            true => atan2(outputs[0], outputs[1]),
            false => design.base(ticks, axis, previous) + outputs[0],
        }
    }

    /// Whether it adds up changes, so that a gyro's offset makes it drift.
    pub(super) fn integrates(&self) -> bool {
        !matches!(self, Self::HoldLast | Self::Learned(Design { learns: Learns::Angle, .. }, _))
    }

    pub fn weight_count(&self) -> usize {
        if let Self::Learned(_, networks) = self { networks.iter().map(Network::weight_count).sum() } else { 0 }
    }
}
