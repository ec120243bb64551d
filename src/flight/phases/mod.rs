//! When the vehicle was in the air.
//!
//! The autopilot's flag gives the times, unless several sensors agree that it is wrong. Without a flag the sensors
//! vote. Either way one faulty sensor is outvoted.

mod motion;
mod unflagged;
mod votes;

use super::statistics::median;
use super::{Airframe, Context, Flight, Sensor, Signal, Span};
use votes::{Motion, Vote};

/// Anything briefer is a bump.
const SHORTEST_FLIGHT_S: f64 = 2.0;
/// Standing still for this long is a landing. An autopilot takes a few seconds to notice one.
const SETTLED_S: f64 = 6.0;
/// A flag that drops for no longer than this marks no landing.
const FLICKER_S: f64 = 1.0;
/// A rover may wait this long within one drive, and no hover is perfectly still for longer.
const LONGEST_PAUSE_S: f64 = 30.0;
/// A plane can be fast on its wheels for this long.
const GROUND_ROLL_S: f64 = 15.0;
/// A log that says nothing for this long holds two flights.
const SILENCE_S: f64 = 60.0;
/// A multirotor cannot stay up on less than this share of the throttle that it usually flies with.
const LIFTING_SHARE: f32 = 0.7;
/// A motor below this demand has stopped.
const STOPPED: f32 = 0.03;

impl Flight {
    /// From each take-off to its landing, in time order. For a rover, while it drives.
    pub fn airborne(&self) -> Vec<Span> {
        let Some(whole) = self.span() else { return Vec::new() };
        let votes = votes::votes(self, whole);
        let armed = self.context(Context::Armed).map_or(vec![whole], |armed| while_set(armed, whole));
        let moving = self.moving(&votes, &armed);
        let flagged = self.context(Context::Airborne).map(|flag| while_set(flag, whole));
        let mut spans = match flagged.or_else(|| Some(vec![self.since_take_off_mode(whole)?])) {
            Some(flagged) => self.corroborated(&flagged, &moving, &armed, &votes),
            None => unflagged::flights(self, &moving, &armed, &votes),
        };
        spans.retain(|span| span.seconds() >= SHORTEST_FLIGHT_S);
        spans
    }

    /// The stretches spent in flight modes with a word such as "land" in their name.
    pub fn spans_in_mode(&self, word: &str) -> impl Iterator<Item = Span> {
        let named = move |code: f32| {
            let name = self.mode_names.get(&(code as u32));
            name.is_some_and(|name| name.to_lowercase().replace([' ', '_', '-'], "").contains(word))
        };
        let modes = self.context(Context::Mode).into_iter().flat_map(Signal::samples);
        let ends = modes.clone().skip(1).map(|(time_s, _)| time_s).chain([f64::INFINITY]);
        modes
            .zip(ends)
            .filter(move |&((_, code), _)| named(code))
            .map(|((start_s, _), end_s)| Span::new(start_s, end_s))
    }

    /// Airdata's logs have no flag and few sensors, but they name a take-off mode and end as the motors stop.
    fn since_take_off_mode(&self, whole: Span) -> Option<Span> {
        let knows_better = self.stream(Sensor::Accel, 0).is_some() || self.context(Context::Armed).is_some();
        let take_off = self.spans_in_mode("takeoff").next().filter(|_| !knows_better)?;
        Span::new(take_off.start_s, whole.end_s).overlap(whole)
    }

    /// The stretches of motion, with the lulls in them that are no landing.
    fn moving(&self, votes: &[Vote], armed: &[Span]) -> Vec<Span> {
        let mut spans = runs(votes, &|vote| vote.motion == Motion::Moving);
        spans.dedup_by(|next, last| {
            let lull = Span::new(last.end_s, next.start_s);
            let rover = self.airframe_at(lull.start_s) == Some(Airframe::Rover);
            let (heard_s, stood_s) = (seconds(votes, lull, &|_| true), seconds(votes, lull, &Vote::stands));
            // A barometer that has drifted must not keep a parked vehicle in the air.
            let goes_on = stood_s < if rover { LONGEST_PAUSE_S } else { SETTLED_S / 2.0 }
                && seconds(votes, lull, &|vote| vote.motion == Motion::Resting) < LONGEST_PAUSE_S
                && lull.seconds() - heard_s < SILENCE_S
                && armed.iter().any(|armed| armed.contains(lull.start_s) && armed.contains(lull.end_s));
            if goes_on {
                last.end_s = next.end_s;
            }
            goes_on
        });
        spans
    }

    /// The flag's spans, less any end at which the vehicle plainly stood, plus any flight that the flag missed.
    fn corroborated(&self, flagged: &[Span], moving: &[Span], armed: &[Span], votes: &[Vote]) -> Vec<Span> {
        let flown = flagged.iter().flat_map(|&span| during(votes, span)).filter(|vote| vote.motion == Motion::Moving);
        let lifting = median(flown.filter_map(|vote| vote.throttle)).map(|usual| (LIFTING_SHARE * usual).max(STOPPED));
        let lifts = |vote: &Vote| vote.throttle.zip(lifting).is_some_and(|(throttle, lifting)| throttle > lifting);

        let mut spans: Vec<Span> = (flagged.iter())
            .filter_map(|&span| {
                without_rests(span, votes, |vote| {
                    matches!(vote.motion, Motion::Resting | Motion::Parked) && !lifts(vote)
                })
            })
            .collect();
        for missed in moving.iter().flat_map(|&span| outside(span, flagged)) {
            // Motors that stop in the air may disarm the vehicle too.
            let follows_flight = flagged.iter().any(|span| span.end_s == missed.start_s);
            let Some(missed) = (if follows_flight { Some(missed) } else { hull(missed, armed) }) else { continue };
            let rotors_lift =
                |vote: &Vote| lifts(vote) && self.airframe_at(vote.span.start_s) == Some(Airframe::Multirotor);
            let aloft = runs(during(votes, missed), &|vote| vote.aloft + usize::from(rotors_lift(vote)) >= 2);
            let hovers = follows_flight && seconds(votes, missed, &rotors_lift) > SETTLED_S;
            let is_plane = self.airframe_at(missed.start_s) == Some(Airframe::Plane);
            if hovers || aloft.iter().any(|span| span.seconds() >= if is_plane { GROUND_ROLL_S } else { FLICKER_S }) {
                spans.push(missed);
            }
        }
        tiny_sort::stable::sort_by(&mut spans, |a, b| a.start_s.total_cmp(&b.start_s));
        joined(spans, FLICKER_S)
    }
}

impl Vote {
    /// A calm hover can be as still as the ground, but it is higher.
    fn stands(&self) -> bool {
        self.motion == Motion::Parked || (matches!(self.motion, Motion::Resting | Motion::Quiet) && self.aloft == 0)
    }
}

/// The spans in which a state is 1.
fn while_set(state: Signal, whole: Span) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut start = None;
    for (time_s, value) in state.samples().chain([(f64::INFINITY, 0.0)]) {
        if value > 0.5 {
            start.get_or_insert(time_s);
        } else if let Some(start_s) = start.take() {
            spans.extend(Span::new(start_s, time_s).overlap(whole));
        }
    }
    spans
}

/// `span`, less a long rest at either end. Nothing is left of one that is nearly all rest.
fn without_rests(span: Span, votes: &[Vote], rests: impl Fn(&Vote) -> bool) -> Option<Span> {
    let mut stirring = runs(during(votes, span), &|vote| !rests(vote));
    // A knock, or someone picking the vehicle up, stirs it for about as long as a vote looks.
    stirring.retain(|stirred| stirred.seconds() > SETTLED_S / 2.0 || stirred.seconds() > span.seconds() / 2.0);
    let core = hull(span, &stirring)?;
    let kept = |flag_s: f64, core_s: f64| if (flag_s - core_s).abs() < SETTLED_S { flag_s } else { core_s };
    Some(Span::new(kept(span.start_s, core.start_s), kept(span.end_s, core.end_s)))
}

fn during(votes: &[Vote], span: Span) -> &[Vote] {
    let later = &votes[votes.partition_point(|vote| vote.span.end_s <= span.start_s)..];
    &later[..later.partition_point(|vote| vote.span.start_s < span.end_s)]
}

fn seconds(votes: &[Vote], span: Span, counts: &dyn Fn(&Vote) -> bool) -> f64 {
    during(votes, span).iter().filter(|vote| counts(vote)).map(|vote| vote.span.seconds()).sum()
}

/// The unbroken stretches of votes that count.
fn runs(votes: &[Vote], counts: &dyn Fn(&Vote) -> bool) -> Vec<Span> {
    joined(votes.iter().filter(|vote| counts(vote)).map(|vote| vote.span).collect(), 0.0)
}

/// Joins spans that are at most `gap_s` apart. They are in order.
fn joined(mut spans: Vec<Span>, gap_s: f64) -> Vec<Span> {
    spans.dedup_by(|next, last| {
        let touches = next.start_s <= last.end_s + gap_s;
        if touches {
            last.end_s = last.end_s.max(next.end_s);
        }
        touches
    });
    spans
}

/// From the first to the last moment of `span` that any of `parts` covers.
fn hull(span: Span, parts: &[Span]) -> Option<Span> {
    let mut shared = parts.iter().filter_map(|part| part.overlap(span));
    let first = shared.next()?;
    Some(Span::new(first.start_s, shared.next_back().unwrap_or(first).end_s))
}

/// The parts of `span` that none of `holes` covers.
fn outside(span: Span, holes: &[Span]) -> Vec<Span> {
    let starts = [f64::NEG_INFINITY].into_iter().chain(holes.iter().map(|hole| hole.end_s));
    let ends = holes.iter().map(|hole| hole.start_s).chain([f64::INFINITY]);
    starts.zip(ends).filter_map(|(start_s, end_s)| Span::new(start_s, end_s).overlap(span)).collect()
}
