//! Which stretches of motion are flights, in a log whose autopilot does not say.

use super::votes::{Motion, Vote};
use super::{LIFTING_SHARE, SETTLED_S, SHORTEST_FLIGHT_S, STOPPED, during, hull, runs, seconds};
use crate::flight::statistics::{median, quantile};
use crate::flight::{Airframe, Channel, Flight, Span};

const SHORTEST_HOVER_S: f64 = 10.0;
const LONG_HOVER_S: f64 = 60.0;
/// Rotors push along the body's vertical axis. A hand that tilts it puts over this share of the force across it.
const SIDEWAYS_SHARE: f32 = 0.45;
/// Lifting rotors change the accelerometer by more than this from one sample to the next.
const BUZZ: f32 = 0.15;
/// Motors that run this fast while the vehicle sways say so too, where filtering has removed the buzz.
const ABOVE_IDLE: f32 = 0.2;

pub fn flights(flight: &Flight, moving: &[Span], armed: &[Span], votes: &[Vote]) -> Vec<Span> {
    let mut spans: Vec<Span> = moving.iter().filter_map(|&span| while_up(flight, hull(span, armed)?, votes)).collect();
    let travels = |span: Span| {
        seconds(votes, span, &|vote| vote.aloft >= 2) >= SHORTEST_FLIGHT_S
            || seconds(votes, span, &|vote| vote.fast == Some(true)) >= SETTLED_S
            || flight.airframe_at(span.start_s) == Some(Airframe::Rover)
    };
    // A flight that is beyond doubt shows how much this vehicle shakes in the air.
    let known_buzz = median(spans.iter().filter(|&&span| travels(span)).filter_map(|&span| buzz(flight, span)));
    let least_buzz = known_buzz.map_or(BUZZ, |known| BUZZ.max(known / 2.0));
    let may_hover = |span: Span| known_buzz.is_none() || flight.airframe_at(span.start_s) != Some(Airframe::Plane);
    spans.retain(|&span| travels(span) || (may_hover(span) && hovers(flight, span, votes, least_buzz)));
    spans
}

/// Leaves out carrying a plane, and a multirotor's idling.
fn while_up(flight: &Flight, span: Span, votes: &[Vote]) -> Option<Span> {
    let votes = during(votes, span);
    let usual = quantile(votes.iter().filter_map(|vote| vote.throttle), 0.75);
    let lifting = usual.map(|usual| (LIFTING_SHARE * usual).max(STOPPED));
    let is_up = |vote: &Vote| match flight.airframe_at(span.start_s) {
        Some(Airframe::Rover) => true,
        Some(Airframe::Plane) => vote.fast != Some(false),
        _ => vote.aloft >= 2 || vote.throttle.zip(lifting).is_none_or(|(throttle, lifting)| throttle > lifting),
    };
    hull(span, &runs(votes, &is_up))
}

/// Tells a low hover from handling.
fn hovers(flight: &Flight, span: Span, votes: &[Vote], least_buzz: f32) -> bool {
    let forces = during(votes, span).iter().filter_map(|vote| flight.specific_force(vote.span));
    let sideways = quantile(forces.map(|force| force.truncate().length() / force.length()), 0.9);
    let share = |counts: fn(&Vote) -> bool| seconds(votes, span, &counts) / span.seconds();
    let goes_nowhere = share(|vote| vote.sees_travel && vote.aloft == 0) > 0.75;
    let is_powered = share(|vote| vote.throttle.is_some_and(|throttle| throttle > ABOVE_IDLE)) > 0.5;
    // With no accelerometer to listen to, motion that two sensors saw and that goes on this long is a flight.
    if sideways.is_none() && span.seconds() >= LONG_HOVER_S {
        return true;
    }
    span.seconds() >= SHORTEST_HOVER_S
        && share(|vote| vote.motion == Motion::Moving) > 0.5
        && sideways.is_none_or(|share| share < SIDEWAYS_SHARE)
        && (!goes_nowhere || is_powered || buzz(flight, span).is_some_and(|buzz| buzz > least_buzz))
}

fn buzz(flight: &Flight, span: Span) -> Option<f32> {
    let samples = flight.vectors(Channel::AccelX, span);
    median(samples.clone().zip(samples.skip(1)).map(|(a, b)| a.1.distance(b.1)))
}
