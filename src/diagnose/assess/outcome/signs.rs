//! What the end of a flight shows of a crash. One faulty sensor can fake or hide one sign, so a crash takes two.

use glam::Vec3;

use super::upset::{Upset, angle_between};
use crate::flight::statistics::quantile;
use crate::flight::{Airframe, Channel, EventLevel, Flight, Span};

pub const GRAVITY: f32 = 9.806_65;
/// A crashed vehicle can thrash for this long before its autopilot gives up.
const BEFORE_END_S: f64 = 8.0;
pub const AFTER_END_S: f64 = 2.0;
/// In g. A multirotor lands below the first, and a plane on its belly below the second.
const SHOCK: f32 = 5.0;
const PLANE_SHOCK: f32 = 10.0;
/// A shock also stands this far above the flight's own vibration and manoeuvres.
const SHOCK_OVER_USUAL: f32 = 2.0;
/// Nothing lands at this speed downwards.
const FALLING_SPEED: f32 = 5.0;
const OVERTURNED: f32 = 60f32.to_radians();

#[derive(Clone, Copy, Debug)]
pub struct Shock {
    pub time_s: f64,
    pub peak_g: f32,
    /// The speed that it took away.
    pub speed_lost: f32,
}

#[derive(Debug)]
pub struct Signs {
    /// One that the vehicle did not fly on from.
    pub upset: Option<Upset>,
    pub shock: Option<Shock>,
    /// When and how fast it fell, by the barometer and by GNSS.
    pub falls: [Option<(f64, f32)>; 2],
    /// How far from upright the accelerometer finds it afterwards, if that is far.
    pub overturned: Option<f32>,
    /// When the autopilot itself reported a crash.
    pub reported_s: Option<f64>,
    /// Whether an accelerometer would have recorded an impact.
    feels_impacts: bool,
    pub is_plane: bool,
}

impl Signs {
    pub fn at_end(flight: &Flight, flown: Span, upsets: &[Upset], log_end_s: f64) -> Self {
        let window = Span::new(flown.start_s.max(flown.end_s - BEFORE_END_S), log_end_s.min(flown.end_s + AFTER_END_S));
        let upset = upsets.last().copied().filter(|upset| upset.span.end_s >= window.start_s);
        let window =
            Span::new(upset.map_or(window.start_s, |upset| upset.span.start_s.min(window.start_s)), window.end_s);
        let is_plane = flight.airframe_at(flown.end_s) == Some(Airframe::Plane);
        let shock = shock(flight, flown, window, if is_plane { PLANE_SHOCK } else { SHOCK });
        let fall = match (upset, shock) {
            (Some(upset), _) => Span::new(upset.span.start_s, flown.end_s),
            (None, Some(shock)) => Span::new(shock.time_s - 1.0, shock.time_s),
            (None, None) => Span::new(flown.end_s - 3.0, flown.end_s),
        };
        let last_second = Span::new(window.end_s - 1.0, window.end_s);
        Self {
            upset,
            shock,
            falls: falls(flight, fall),
            overturned: overturned(flight, Span::new(flown.start_s - 2.0, flown.start_s), last_second),
            reported_s: reported_crash(flight, window),
            feels_impacts: flight.vectors(Channel::AccelX, last_second).count() >= 20,
            is_plane,
        }
    }

    pub fn show_a_crash(&self, ends_in_air: bool) -> bool {
        /// Dropping a multirotor from a metre gives this.
        const CRASH_SPEED: f32 = 4.5;
        let leaned = self.upset.is_some_and(|upset| upset.tilt.is_some());
        let tumbled = self.upset.is_some_and(|upset| upset.tumbled);
        let falls = self.falls.iter().flatten().count();
        let on_ground = [self.shock.is_some(), self.overturned.is_some(), self.reported_s.is_some()];
        let on_ground = on_ground.into_iter().filter(|&sign| sign).count();
        match (usize::from(leaned) + usize::from(tumbled), falls, on_ground) {
            (0, 0, 1) => !self.is_plane && self.shock.is_some_and(|shock| shock.speed_lost > CRASH_SPEED),
            // A flip just before landing is no crash, unless the controller wanted something else.
            (2, 0, 0) => self.upset.is_some_and(|upset| upset.against_demand),
            // Nor is a dive, unless it ends on the ground and nothing could have felt how.
            (0, 2, 0) => !ends_in_air && !self.feels_impacts,
            (upset, falls, on_ground) => upset + falls + on_ground >= 2,
        }
    }
}

/// The first shock near the strongest, which a bounce can be.
fn shock(flight: &Flight, flown: Span, window: Span, least_g: f32) -> Option<Shock> {
    const LASTS_S: f64 = 0.15;
    let loads = |span| flight.vectors(Channel::AccelX, span).map(|(time_s, force)| (time_s, force.length() / GRAVITY));
    let usual = quantile(loads(Span::new(flown.start_s, window.start_s)).map(|(_, load)| load), 0.99).unwrap_or(1.0);
    let peak_g = loads(window).map(|(_, load)| load).reduce(f32::max)?;
    let least_g = least_g.max(SHOCK_OVER_USUAL * usual).max(peak_g / 2.0);
    let (time_s, _) = loads(window).find(|&(_, load)| load > least_g)?;
    let forces = flight.vectors(Channel::AccelX, Span::new(time_s - LASTS_S, time_s + LASTS_S));
    // A slow log's one sample of a spike says nothing of how long it lasted.
    let pushes = forces.clone().zip(forces.skip(1)).map(|(a, b)| b.1 * (b.0 - a.0).min(0.02) as f32);
    let speed_lost = pushes.sum::<Vec3>().length() - GRAVITY * (2.0 * LASTS_S) as f32;
    Some(Shock { time_s, peak_g, speed_lost })
}

/// The fastest second of descent that ends within `span`, by each witness, if it is a fall.
fn falls(flight: &Flight, span: Span) -> [Option<(f64, f32)>; 2] {
    const STEP_S: f64 = 0.25;
    const MOST_STEPS: u16 = 400;
    let mut fastest = [None::<(f64, f32)>; 2];
    let ends = (0..MOST_STEPS).map(|step| span.end_s - f64::from(step) * STEP_S);
    for end_s in ends.take_while(|&end_s| end_s >= span.start_s) {
        for (fall, rate) in fastest.iter_mut().zip(flight.descent_rates(Span::new(end_s - 1.0, end_s))) {
            if let Some(rate) = rate.filter(|&rate| rate > fall.map_or(FALLING_SPEED, |(_, fastest)| fastest)) {
                *fall = Some((end_s, rate));
            }
        }
    }
    fastest
}

/// A tail-sitter stands on end, so the way that it stood before take-off counts as upright too.
fn overturned(flight: &Flight, before: Span, after: Span) -> Option<f32> {
    let lying = flight.specific_force(after).filter(|force| (force.length() / GRAVITY - 1.0).abs() < 0.4)?;
    let angle = angle_between(lying, Vec3::NEG_Z);
    let stood_so = flight.specific_force(before).is_some_and(|stood| angle_between(lying, stood) < OVERTURNED / 2.0);
    (angle > OVERTURNED && !stood_so).then_some(angle)
}

fn reported_crash(flight: &Flight, window: Span) -> Option<f64> {
    let mut events =
        flight.events.iter().filter(|event| window.contains(event.time_s) && event.level > EventLevel::Info);
    let crash = events.find(|event| ["crash", "parachute"].iter().any(|word| event.text.to_lowercase().contains(word)));
    crash.map(|event| event.time_s)
}
