//! The states that a vehicle passes through, and the likeliest path through them, by Viterbi's algorithm.
//!
//! A cost is a weight of evidence against a state or a change. One witness costs 1 to 4 for each second.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Standing,
    /// Carried, tilted by hand, or taxiing.
    Handled,
    /// For a rover, driving.
    Flying,
    /// From a crash until the vehicle is still or unpowered.
    Wrecked,
}

use State::{Flying, Handled, Standing, Wrecked};

const STATES: [State; 4] = [Standing, Handled, Flying, Wrecked];

/// A take-off and a landing together cost as much as several witnesses say in three seconds.
const TAKE_OFF: f32 = 10.0;
const LANDING: f32 = 10.0;
/// What is disarmed, or has its motors stopped, seldom takes off, and a knock to it is no crash.
const UNPOWERED_TAKE_OFF: f32 = 40.0;
const PICKED_UP_OR_PUT_DOWN: f32 = 2.0;
/// Each point of a crash counts for this much. Three clear signs thus outweigh the take-off that they imply.
const CRASH_POINT: f32 = 2.0;
const STEPS_OF_A_CRASH: usize = 32;

/// What one step of time says.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// Against each state, in the order of [`State`].
    pub against: [f32; 4],
    /// The points of a crash in this step, if they are enough for one.
    pub crash: Option<u8>,
    pub is_unpowered: bool,
    pub is_still: bool,
}

impl Evidence {
    fn cost_of_change(&self, from: State, to: State, is_crashing: bool) -> f32 {
        match (from, to) {
            _ if from == to => 0.0,
            (Standing, Handled) | (Handled, Standing) => PICKED_UP_OR_PUT_DOWN,
            (Standing | Handled, Flying) if !self.is_unpowered => TAKE_OFF,
            (Standing | Handled, Flying) => UNPOWERED_TAKE_OFF,
            (Flying, Standing | Handled) => LANDING,
            (Flying, Wrecked) => self.crash.map_or(f32::INFINITY, |points| -CRASH_POINT * f32::from(points)),
            (Wrecked, Standing | Handled) if !is_crashing && (self.is_still || self.is_unpowered) => 0.0,
            _ => f32::INFINITY,
        }
    }
}

/// The state at each step.
pub fn likeliest(steps: &[Evidence]) -> Vec<State> {
    // A log may start in the air, but not with a wreck.
    let mut costs = [0.0, PICKED_UP_OR_PUT_DOWN, TAKE_OFF, f32::INFINITY];
    let mut came_from: Vec<[State; 4]> = Vec::with_capacity(steps.len());
    for (index, step) in steps.iter().enumerate() {
        // A wreck stays one while the signs of a crash go on, or one crash would count twice.
        let is_crashing = steps[index..].iter().take(STEPS_OF_A_CRASH).any(|step| step.crash.is_some());
        let arrivals =
            STATES.map(|to| cheapest(|from| costs[from as usize] + step.cost_of_change(from, to, is_crashing)));
        came_from.push(arrivals.map(|(from, _)| from));
        // Only differences matter, and a long log's sums would lose their digits.
        let (_, least) = cheapest(|state| arrivals[state as usize].1);
        costs = STATES.map(|state| arrivals[state as usize].1 - least + step.against[state as usize]);
    }

    let (mut state, _) = cheapest(|state| costs[state as usize]);
    let mut path = vec![state; steps.len()];
    for (index, earlier) in came_from.iter().enumerate().rev() {
        path[index] = state;
        state = earlier[state as usize];
    }
    path
}

fn cheapest(cost: impl Fn(State) -> f32) -> (State, f32) {
    STATES.map(|state| (state, cost(state))).into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are states")
}
