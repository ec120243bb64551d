//! Stretches in which the vehicle turned over or spun without being told to.

use glam::{Vec2, Vec3};

use super::coarse::STEP_S;
use crate::flight::{Airframe, Channel, Context, Flight, Span};
use crate::onboard::math::{atan2, cos, sin};

/// No working controller is this far from the tilt that it demands.
const FAR_FROM_DEMAND: f32 = 40f32.to_radians();
/// Where no demand is logged, only aerobatics lean this far, and a plane's the second.
const FAR_FROM_LEVEL: f32 = 60f32.to_radians();
const STEEP: f32 = 75f32.to_radians();
/// An upset grows by this much within `SUDDEN_STEPS`. A drifting attitude estimate is far slower.
const SUDDEN_GROWTH: f32 = 25f32.to_radians();
const SUDDEN_STEPS: usize = 8;
/// An attitude that stays wrong but calm for this long has come to rest, or has merely drifted.
const SETTLING_S: f64 = 3.0;
/// The roll and pitch, in one second, that count as a tumble.
const TUMBLE: f32 = 70f32.to_radians();
/// A stick beyond this asks for a turn.
const STICK_DEFLECTED: f32 = 0.15;
/// Control is regained after this long without a sign of an upset.
const RECOVERY_S: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Upset {
    pub span: Span,
    /// The attitude's worst distance from its demand or from level, if it saw the upset.
    pub tilt: Option<f32>,
    /// Whether `tilt` is from a demand.
    pub against_demand: bool,
    /// Whether the gyro saw it.
    pub tumbled: bool,
    /// Its fastest yaw, if that was a spin.
    pub spin: Option<f32>,
}

impl Upset {
    /// No autopilot yaws this fast by itself. Where the sticks are not logged, no pilot keeps up twice as much.
    pub const SPIN: f32 = 150f32.to_radians();

    pub(super) fn outlasts_a_flip(self) -> bool {
        const LONGEST_FLIP_S: f64 = 2.0;
        self.span.seconds() > LONGEST_FLIP_S
    }
}

#[derive(Clone, Copy)]
struct Lean {
    angle: f32,
    against_demand: bool,
}

/// `flight` is a coarse one.
pub fn upsets(flight: &Flight, steps: &[Span]) -> Vec<Upset> {
    let times: Vec<f64> = steps.iter().map(|step| step.start_s + STEP_S / 2.0).collect();
    let leans: Vec<Option<Lean>> = times.iter().map(|&time_s| lean(flight, time_s)).collect();

    let mut upsets: Vec<Upset> = Vec::new();
    // While the vehicle leans far after a sudden change, the time of the latest such change.
    let mut jerked_s = None;
    for (index, &time_s) in times.iter().enumerate() {
        let recent = (index.saturating_sub(SUDDEN_STEPS)..index).filter_map(|at| Some((times[at], leans[at]?.angle)));
        let mut start_s = time_s;
        jerked_s = leans[index].and_then(|Lean { angle, against_demand }| {
            let far = match flight.airframe_at(time_s) {
                _ if against_demand => FAR_FROM_DEMAND,
                Some(Airframe::Plane) => STEEP,
                _ => FAR_FROM_LEVEL,
            };
            let mut jerks = recent.filter(|&(_, earlier)| (angle - earlier).abs() > SUDDEN_GROWTH);
            if angle < far {
                None
            } else if let Some(last_s) = jerked_s {
                jerks.next().map_or((time_s - last_s < SETTLING_S).then_some(last_s), |_| Some(time_s))
            } else {
                start_s = jerks.rfind(|&(_, earlier)| earlier < far)?.0;
                Some(time_s)
            }
        });
        let leans_far = jerked_s.is_some();
        let tumbled = tumbles(flight, Span::new(time_s - 1.0 - STEP_S / 2.0, time_s + STEP_S / 2.0));
        let spin = spin(flight, Span::new(time_s - 1.0, time_s + 1.0));
        if !leans_far && !tumbled && spin.is_none() {
            continue;
        } else if upsets.last().is_none_or(|last| time_s - last.span.end_s > RECOVERY_S) {
            let span = Span::new(if leans_far { start_s } else { time_s - 0.5 }, time_s);
            upsets.push(Upset { span, tilt: None, against_demand: false, tumbled: false, spin: None });
        }
        let upset = upsets.last_mut().expect("one was just pushed");
        upset.span.end_s = time_s;
        upset.tumbled |= tumbled;
        upset.spin = upset.spin.into_iter().chain(spin).reduce(f32::max);
        if let Some(lean) = leans[index].filter(|lean| leans_far && upset.tilt.is_none_or(|tilt| lean.angle > tilt)) {
            (upset.tilt, upset.against_demand) = (Some(lean.angle), lean.against_demand);
        }
    }
    upsets
}

/// How far the attitude is from its demand, or from level.
fn lean(flight: &Flight, time_s: f64) -> Option<Lean> {
    let angles = tilts(flight, Span::new(time_s - STEP_S / 2.0, time_s + STEP_S / 2.0)).next()?;
    let demand = recent_demands(flight, time_s);
    let (least, most) = demand.unwrap_or_default();
    let angle = angle_between(down_in_body(angles), down_in_body(angles.clamp(least, most)));
    Some(Lean { angle, against_demand: demand.is_some() })
}

/// The least and most roll and pitch demanded lately. A vehicle lags its demand, so anything between them is in order.
fn recent_demands(flight: &Flight, time_s: f64) -> Option<(Vec2, Vec2)> {
    let window = Span::new(time_s - 1.0, time_s + 0.3);
    let range = |name| {
        let demands = flight.context(name)?.within(window).samples().map(|(_, angle)| (angle, angle));
        // An autopilot that has given up, or that flies a flip, logs its attitude as the demand.
        demands.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).filter(|(low, high)| high.max(-low) < STEEP)
    };
    let (roll, pitch) = (range(Context::CommandRoll)?, range(Context::CommandPitch)?);
    // A plane's demands go on being logged while it is flown by hand.
    (flight.airframe_at(time_s) != Some(Airframe::Plane))
        .then_some((Vec2::new(roll.0, pitch.0), Vec2::new(roll.1, pitch.1)))
}

fn tumbles(flight: &Flight, window: Span) -> bool {
    /// A slower log cannot be integrated.
    const LONGEST_STEP_S: f64 = 0.4;
    /// What the gyro reads for this long is a steady turn, or its own error.
    const USUAL_S: f64 = 10.0;
    let rates = flight.vectors(Channel::GyroX, window);
    let steps = rates.clone().zip(rates.skip(1)).filter(|(a, b)| b.0 - a.0 < LONGEST_STEP_S);
    let turned_less =
        |bias: Vec2| steps.clone().map(|(a, b)| (a.1.truncate() - bias) * (b.0 - a.0) as f32).sum::<Vec2>();
    if turned_less(Vec2::ZERO).length() < TUMBLE {
        return false;
    }
    let usual = |channel| flight.median_of(channel, Span::new(window.start_s - USUAL_S, window.start_s)).unwrap_or(0.0);
    let turned = turned_less(Vec2::new(usual(Channel::GyroX), usual(Channel::GyroY)));
    if turned.length() < TUMBLE {
        return false;
    }
    let along = turned.normalize();
    let demanded =
        recent_demands(flight, window.end_s - 0.3).map_or(0.0, |(least, most)| (most - least).dot(along.abs()));
    // A stick pushed forward pitches the nose down.
    let (stick, sign) = match along.x.abs() > along.y.abs() {
        true => (Context::CommandStickRoll, along.x.signum()),
        false => (Context::CommandStickPitch, -along.y.signum()),
    };
    turned.length() - demanded > FAR_FROM_DEMAND && asks_for(flight, stick, sign, window) != Some(true)
}

/// The rate of a lasting yaw that no stick asked for.
fn spin(flight: &Flight, window: Span) -> Option<f32> {
    let rate = flight.median_of(Channel::GyroZ, window).filter(|rate| rate.abs() > Upset::SPIN)?;
    let is_asked_for = asks_for(flight, Context::CommandStickYaw, rate.signum(), window);
    (!is_asked_for.unwrap_or(rate.abs() < 2.0 * Upset::SPIN)).then_some(rate.abs())
}

/// Whether a stick is pushed one way during a window, if it is logged.
fn asks_for(flight: &Flight, stick: Context, sign: f32, window: Span) -> Option<bool> {
    Some(flight.context(stick)?.within(window).samples().any(|(_, deflection)| deflection * sign > STICK_DEFLECTED))
}

/// Which way is down in the body's axes, by the attitude.
pub fn down_by_attitude(flight: &Flight, window: Span) -> Option<Vec3> {
    tilts(flight, window).map(down_in_body).sum::<Vec3>().try_normalize()
}

/// Roll and pitch.
fn tilts(flight: &Flight, window: Span) -> impl Iterator<Item = Vec2> {
    let pitch = flight.stream(Channel::Pitch.sensor(), 0).map(|it| it.signal(Channel::Pitch.axis()).within(window));
    let both = move |(time_s, roll)| Some(Vec2::new(roll, pitch?.held_at(time_s)?));
    flight.samples(Channel::Roll, window).filter_map(both)
}

fn down_in_body(angles: Vec2) -> Vec3 {
    let [roll, pitch] = angles.to_array();
    Vec3::new(-sin(pitch), sin(roll) * cos(pitch), cos(roll) * cos(pitch))
}

pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    atan2(a.cross(b).length(), a.dot(b))
}
