//! Stretches in which the vehicle turned over without being told to.

use glam::{Vec2, Vec3};

use crate::flight::statistics::median;
use crate::flight::{Airframe, Channel, Context, Flight, Span};
use crate::onboard::math::{atan2, cos, sin};

const STEP_S: f64 = 0.2;
/// No working controller is this far from the tilt that it demands.
const FAR_FROM_DEMAND: f32 = 40f32.to_radians();
/// Where no demand is logged, only aerobatics lean this far.
const FAR_FROM_LEVEL: f32 = 75f32.to_radians();
/// An upset grows by this much within `SUDDEN_STEPS`. A drifting attitude estimate is far slower.
const SUDDEN_GROWTH: f32 = 25f32.to_radians();
const SUDDEN_STEPS: usize = 10;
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
}

#[derive(Clone, Copy)]
struct Lean {
    angle: f32,
    against_demand: bool,
}

pub fn upsets(flight: &Flight, span: Span) -> Vec<Upset> {
    // Steps follow the samples, so that a gap in the log costs nothing.
    let times = |channel| flight.samples(channel, span).map(|(time_s, _)| time_s);
    let mut steps: Vec<i64> =
        times(Channel::Roll).chain(times(Channel::GyroX)).map(|at| (at / STEP_S) as i64).collect();
    steps.dedup();
    steps.sort_unstable();
    steps.dedup();
    let times: Vec<f64> = steps.into_iter().map(|step| (step as f64 + 0.5) * STEP_S).collect();
    let leans: Vec<Option<Lean>> = times.iter().map(|&time_s| lean(flight, time_s)).collect();

    let mut upsets: Vec<Upset> = Vec::new();
    let mut is_over = false;
    for (index, &time_s) in times.iter().enumerate() {
        let recent =
            || (index.saturating_sub(SUDDEN_STEPS)..index).filter_map(|at| Some((times[at], leans[at]?.angle)));
        let mut start_s = time_s;
        is_over = leans[index].is_some_and(|Lean { angle, against_demand }| {
            let far = angle > if against_demand { FAR_FROM_DEMAND } else { FAR_FROM_LEVEL };
            let began = recent().rfind(|&(_, earlier)| angle - earlier > SUDDEN_GROWTH);
            start_s = began.filter(|_| far).map_or(time_s, |(began_s, _)| began_s);
            far && (is_over || began.is_some())
        });
        let following = leans[index].is_some_and(|lean| lean.against_demand && lean.angle < SUDDEN_GROWTH);
        let tumbled = !following && tumbles(flight, Span::new(time_s - 1.0, time_s));
        if !is_over && !tumbled {
            continue;
        } else if upsets.last().is_none_or(|last| time_s - last.span.end_s > RECOVERY_S) {
            let span = Span::new(if is_over { start_s } else { time_s - 0.5 }, time_s);
            upsets.push(Upset { span, tilt: None, against_demand: false, tumbled: false });
        }
        let upset = upsets.last_mut().expect("one was just pushed");
        upset.span.end_s = time_s;
        upset.tumbled |= tumbled;
        if let Some(lean) = leans[index].filter(|lean| is_over && upset.tilt.is_none_or(|tilt| lean.angle > tilt)) {
            (upset.tilt, upset.against_demand) = (Some(lean.angle), lean.against_demand);
        }
    }
    upsets
}

/// How far the attitude is from its demand, or from level. The median keeps noise from counting.
fn lean(flight: &Flight, time_s: f64) -> Option<Lean> {
    const REACH_S: f64 = 0.3;
    const DEMAND_GAP_S: f64 = 1.0;
    let demanded = |name| flight.context(name)?.at(time_s, DEMAND_GAP_S);
    // A plane's demands go on being logged while it is flown by hand.
    let demand = (demanded(Context::CommandRoll).zip(demanded(Context::CommandPitch)))
        .filter(|_| flight.airframe_at(time_s) != Some(Airframe::Plane));
    let wanted = demand.map_or(Vec3::Z, |(roll, pitch)| down_in_body(roll, pitch));
    let angles = downs(flight, Span::new(time_s - REACH_S, time_s + REACH_S)).map(|down| angle_between(down, wanted));
    Some(Lean { angle: median(angles)?, against_demand: demand.is_some() })
}

fn tumbles(flight: &Flight, window: Span) -> bool {
    /// A slower log cannot be integrated.
    const LONGEST_STEP_S: f64 = 0.25;
    let rates = flight.vectors(Channel::GyroX, window);
    let steps = rates.clone().zip(rates.skip(1)).filter(|(a, b)| b.0 - a.0 < LONGEST_STEP_S);
    let turned: Vec2 = steps.map(|(a, b)| a.1.truncate() * (b.0 - a.0) as f32).sum();
    let asked = |name, sign: f32| {
        let stick = flight.context(name).into_iter().flat_map(|stick| stick.within(window).samples());
        stick.into_iter().any(|(_, deflection)| deflection * sign > STICK_DEFLECTED)
    };
    // A stick pushed forward pitches the nose down.
    turned.length() > TUMBLE
        && !if turned.x.abs() > turned.y.abs() {
            asked(Context::CommandStickRoll, turned.x.signum())
        } else {
            asked(Context::CommandStickPitch, -turned.y.signum())
        }
}

/// Which way is down, in the body's axes, by each sample of the attitude.
pub fn downs(flight: &Flight, window: Span) -> impl Iterator<Item = Vec3> {
    let pitch = flight.stream(Channel::Pitch.sensor(), 0).map(|attitude| attitude.signal(Channel::Pitch.axis()));
    let down = move |(time_s, roll)| Some(down_in_body(roll, pitch?.within(window).held_at(time_s)?));
    flight.samples(Channel::Roll, window).filter_map(down)
}

fn down_in_body(roll: f32, pitch: f32) -> Vec3 {
    Vec3::new(-sin(pitch), sin(roll) * cos(pitch), cos(roll) * cos(pitch))
}

pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    atan2(a.cross(b).length(), a.dot(b))
}
