//! What the end of a flight shows of a crash. One faulty sensor can fake or hide one sign, so a crash takes two.

use glam::Vec3;

use super::upset::{Upset, angle_between, down_by_attitude};
use crate::flight::statistics::{median, quantile};
use crate::flight::{Airframe, Channel, EventLevel, Flight, Span};
use crate::onboard::monitor::motion::GRAVITY;

/// A crashed vehicle can thrash for this long before its autopilot gives up.
const BEFORE_END_S: f64 = 8.0;
pub const AFTER_END_S: f64 = 2.0;
/// In g. A multirotor lands below the first, and a plane on its belly below the second.
const SHOCK: f32 = 5.0;
const PLANE_SHOCK: f32 = 10.0;
/// A shock also stands this far above the flight's own vibration and manoeuvres.
const SHOCK_OVER_USUAL: f32 = 2.0;
/// Just within the usual range of a gyro.
const JOLT: f32 = 1900f32.to_radians();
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
    /// How far from upright it lies afterwards, if that is far.
    pub overturned: Option<f32>,
    /// When the autopilot itself reported a crash.
    pub reported_s: Option<f64>,
    /// Whether the gyro reached the end of its range, as only a blow makes it.
    jolted: bool,
    /// Whether an accelerometer would have recorded an impact.
    feels_impacts: bool,
    is_plane: bool,
    /// The flight that these signs end.
    pub flown: Span,
}

impl Signs {
    /// `limit_s` is the end of the log, or the next take-off.
    pub fn at_end(flight: &Flight, flown: Span, upsets: &[Upset], limit_s: f64) -> Self {
        let (recent_s, last_s) =
            (flown.start_s.max(flown.end_s - BEFORE_END_S), limit_s.min(flown.end_s + AFTER_END_S));
        let afterwards = Span::new(last_s - 1.0, last_s);
        let upset = upsets.iter().copied().rfind(|upset| upset.span.start_s < last_s);
        let overturned = overturned(flight, flown, upset, afterwards);
        let upset = upset.filter(|upset| upset.span.end_s >= recent_s || overturned.is_some());
        let window = Span::new(upset.map_or(recent_s, |upset| recent_s.min(upset.span.start_s - 1.0)), last_s);
        let is_plane = flight.airframe_at(flown.end_s) == Some(Airframe::Plane);
        let shock = shock(flight, flown, window);
        let fall = match (upset, shock) {
            (Some(upset), _) => Span::new(upset.span.start_s, flown.end_s.min(upset.span.end_s + 1.0)),
            (None, Some(shock)) => Span::new(shock.time_s - 1.0, shock.time_s),
            (None, None) => Span::new(flown.end_s - 3.0, flown.end_s),
        };
        Self {
            upset,
            shock,
            falls: falls(flight, fall),
            overturned,
            reported_s: reported_crash(flight, window),
            jolted: flight.vectors(Channel::GyroX, window).any(|(_, rates)| rates.abs().max_element() > JOLT),
            feels_impacts: feels_impacts(flight, window),
            is_plane,
            flown,
        }
    }

    /// The signs at the flight's hardest shock and at the end of each upset, where the vehicle then went nowhere.
    ///
    /// The autopilot, or motors that still turn, can keep a wreck "in the air" for any length of time.
    pub fn at_sudden_stops(flight: &Flight, flown: Span, upsets: &[Upset]) -> impl Iterator<Item = Self> {
        const STOPPED_SPEED: f32 = 1.0;
        const STOPPED_SWAY: f32 = 10f32.to_radians();
        let stops = move |&time_s: &f64| {
            let after = Span::new(time_s + 2.0, time_s + 5.0);
            let speeds = flight.speeds(after).into_iter().chain([flight.rate_of(Channel::BaroHeight, after)]).flatten();
            // A barometer alone cannot tell lying still from level flight.
            let calm = flight.sway_by_gyro(after).map(|sway| sway < STOPPED_SWAY);
            let opinions: Vec<bool> = speeds.map(|speed| speed.abs() < STOPPED_SPEED).chain(calm).collect();
            after.end_s < flown.end_s && 2 * opinions.iter().filter(|&&stopped| stopped).count() > opinions.len()
        };
        let shock_s = shock(flight, flown, flown).map(|shock| shock.time_s);
        let times = shock_s.into_iter().chain(upsets.iter().map(|upset| upset.span.end_s)).filter(stops);
        let signs =
            times.map(move |time_s| Self::at_end(flight, Span::new(flown.start_s, time_s + 1.0), upsets, flown.end_s));
        // A vehicle that recovers from an upset and hovers has stopped too, but it met nothing.
        signs.filter(|signs| {
            signs.shock.is_some() || signs.overturned.is_some() || signs.falls.iter().all(Option::is_some)
        })
    }

    pub fn show_a_crash(&self, ends_in_air: bool) -> bool {
        /// Dropping a multirotor from a metre gives this.
        const CRASH_SPEED: f32 = 4.5;
        /// No flip or roll takes this long.
        const LONG_UPSET_S: f64 = 2.0;
        let turns = self.upset.map_or(0, |upset| usize::from(upset.tilt.is_some()) + usize::from(upset.tumbled));
        let falls = self.falls.iter().flatten().count();
        let on_ground = [self.shock.is_some() || self.jolted, self.overturned.is_some(), self.reported_s.is_some()];
        let on_ground = on_ground.into_iter().filter(|&sign| sign).count();
        match (self.upset, falls, on_ground) {
            (None, 0, 1) => !self.is_plane && self.shock.is_some_and(|shock| shock.speed_lost > CRASH_SPEED),
            // A dive is no crash, unless it ends on the ground and nothing could have felt how.
            (None, _, 0) => falls == 2 && !ends_in_air && !self.feels_impacts,
            // Nor are aerobatics, unless they go on to the very end and are not what the controller wanted.
            (Some(upset), _, 0) => {
                let lasts = upset.span.end_s > self.flown.end_s - if ends_in_air { 1.0 } else { 4.0 };
                let unwanted =
                    upset.against_demand || (falls > 0 && (upset.span.seconds() > LONG_UPSET_S || ends_in_air));
                lasts && unwanted && turns + falls >= 2
            }
            _ => turns + falls + on_ground >= 2,
        }
    }
}

/// Whether the accelerometer is logged often enough to catch a shock, and is not stuck.
fn feels_impacts(flight: &Flight, window: Span) -> bool {
    const LEAST_RATE_HZ: f64 = 15.0;
    let vertical = flight.samples(Channel::AccelZ, window).map(|(_, force)| force);
    vertical.clone().count() as f64 >= LEAST_RATE_HZ * window.seconds()
        && vertical.clone().zip(vertical.skip(1)).any(|(a, b)| a != b)
}

/// The first shock near the strongest, which a bounce can be.
fn shock(flight: &Flight, flown: Span, window: Span) -> Option<Shock> {
    const LASTS_S: f64 = 0.15;
    let loads = |span| flight.vectors(Channel::AccelX, span).map(|(time_s, force)| (time_s, force.length() / GRAVITY));
    let usual = quantile(loads(flown).map(|(_, load)| load), 0.95).unwrap_or(1.0);
    let peak_g = loads(window).map(|(_, load)| load).reduce(f32::max)?;
    let least_g = if flight.airframe_at(flown.end_s) == Some(Airframe::Plane) { PLANE_SHOCK } else { SHOCK };
    let least_g = least_g.max(SHOCK_OVER_USUAL * usual).max(peak_g / 2.0);
    let (time_s, force) =
        flight.vectors(Channel::AccelX, window).find(|(_, force)| force.length() / GRAVITY > least_g)?;
    // An accelerometer that has drifted reads high before the shock too.
    let before = flight.specific_force(Span::new(time_s - 3.0, time_s))?;
    if force.distance(before) / GRAVITY < least_g - 1.0 {
        return None;
    }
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
    let steady = |channel, (time_s, _): (f64, f32)| is_smooth(flight, channel, Span::new(time_s - 4.0, time_s));
    // The receiver's velocity must agree with its own height.
    let sinks = |&(time_s, rate): &(f64, f32)| {
        flight.rate_of(Channel::GnssDown, Span::new(time_s - 1.5, time_s + 0.5)).is_none_or(|sink| sink > rate / 3.0)
    };
    let (baro, gnss) = (fastest[0], fastest[1].filter(sinks));
    [baro.filter(|&fall| steady(Channel::BaroHeight, fall)), gnss.filter(|&fall| steady(Channel::GnssVelDown, fall))]
}

/// Whether a height or a speed changes as a vehicle's can, and is not noise.
fn is_smooth(flight: &Flight, channel: Channel, window: Span) -> bool {
    const ROUGHNESS: f32 = 2.5;
    let values: Vec<f32> = flight.samples(channel, window).map(|(_, value)| value).collect();
    median(values.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()))
        .is_none_or(|bend| bend < ROUGHNESS)
}

/// How far from upright the vehicle lies afterwards, if it has turned over and come to rest.
fn overturned(flight: &Flight, flown: Span, upset: Option<Upset>, afterwards: Span) -> Option<f32> {
    const STILL: f32 = 5f32.to_radians();
    const ALIKE: f32 = 20f32.to_radians();
    let lies = |down: &dyn Fn(Span) -> Option<Vec3>| {
        let lying = down(afterwards)?;
        let from_lying = |start_s, end_s| down(Span::new(start_s, end_s)).map(|down| angle_between(down, lying));
        let turned_s = upset.map_or(flown.end_s - BEFORE_END_S, |upset| upset.span.start_s).max(flown.start_s + 1.0);
        let calm_s = upset.map_or(afterwards.start_s, |upset| afterwards.start_s.min(upset.span.end_s + 1.0));
        // A drifting sensor also ends up far from upright, but it does not get there at once and then stay.
        let turned = from_lying(turned_s - 3.0, turned_s)? > OVERTURNED - ALIKE;
        let stayed = from_lying(calm_s, calm_s + 0.5)? < ALIKE;
        // A tail-sitter stands on end, so the way that it stood before take-off is upright too.
        let stood_so = from_lying(flown.start_s - 2.0, flown.start_s).is_some_and(|angle| angle < ALIKE);
        Some(angle_between(lying, Vec3::Z)).filter(|&angle| angle > OVERTURNED && turned && stayed && !stood_so)
    };
    let half_s = afterwards.end_s - 0.5;
    let halves = [Span::new(afterwards.start_s, half_s), Span::new(half_s, afterwards.end_s)];
    let sway = flight
        .sway_by_gyro(halves[1])
        .or_else(|| Some(angle_between(down_by_attitude(flight, halves[0])?, down_by_attitude(flight, halves[1])?)));
    match flight.specific_force(afterwards) {
        _ if sway.is_some_and(|sway| sway > STILL) => None,
        Some(force) if (force.length() / GRAVITY - 1.0).abs() > 0.4 => None,
        Some(_) => lies(&|window| Some(-flight.specific_force(window)?)),
        None => lies(&|window| down_by_attitude(flight, window)).filter(|_| upset.is_some()),
    }
}

fn reported_crash(flight: &Flight, window: Span) -> Option<f64> {
    let mut events =
        flight.events.iter().filter(|event| window.contains(event.time_s) && event.level > EventLevel::Info);
    let crash = events.find(|event| ["crash", "parachute"].iter().any(|word| event.text.to_lowercase().contains(word)));
    crash.map(|event| event.time_s)
}
