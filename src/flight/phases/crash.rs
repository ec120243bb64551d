//! Which signs make a crash. A faulty sensor can fake or hide one sign, so a crash takes several.

use super::shock::Shock;
use super::upset::Upset;

/// The points that a hint and a clear sign are worth, and that a crash takes.
const HINT: u8 = 1;
const SIGN: u8 = 2;
const CRASH: u8 = 4;

/// In g. A multirotor lands below this, and a plane on its belly below twice as much.
pub const SHOCK: f32 = 5.0;
/// Faster than hands turn a vehicle, and just within the usual range of a gyro.
const BEYOND_HANDS: f32 = 300f32.to_radians();
const JOLT: f32 = 1900f32.to_radians();
/// In m/s. Autopilots land a multirotor below the first, and none lands at the second, downwards or sideways.
pub const SINKING_SPEED: f32 = 3.0;
pub const FALLING_SPEED: f32 = 5.0;
/// Dropping a multirotor from a metre gives this.
const CRASH_SPEED: f32 = 4.5;

#[derive(Clone, Copy, Debug)]
pub struct Crash {
    /// When the vehicle met something, or its log ended.
    pub time_s: f64,
    pub upset: Option<Upset>,
    pub shock: Option<Shock>,
    /// Its fastest descent just before, by the barometer and by GNSS, where that was too fast to land.
    pub descents: [Option<f32>; 2],
    /// How far from upright it lies afterwards, if that is far.
    pub overturned: Option<f32>,
    /// When the autopilot declared a landing or was disarmed, if that was before the descent.
    pub gave_up_s: Option<f64>,
    /// Whether the log ends before the vehicle meets anything.
    pub is_cut_short: bool,
    /// How much the signs count for.
    pub(super) points: u8,
}

impl Crash {
    /// The speed of a fall that at least one sensor saw.
    pub fn fall(&self) -> Option<f32> {
        self.descents.into_iter().flatten().filter(|&rate| rate > FALLING_SPEED).reduce(f32::min)
    }

    pub fn first_sign_s(&self) -> f64 {
        let signs_s =
            [self.upset.map(|upset| upset.span.start_s), self.gave_up_s, self.fall().map(|_| self.time_s - 1.0)];
        signs_s.into_iter().flatten().fold(self.time_s, f64::min)
    }
}

/// What the log shows around one moment. [`Crash`] explains the fields that the two share.
pub struct Signs {
    pub time_s: f64,
    pub upset: Option<Upset>,
    pub shock: Option<Shock>,
    pub descents: [Option<f32>; 2],
    pub overturned: Option<f32>,
    /// By GNSS, just before.
    pub speed: Option<f32>,
    /// About the roll or the pitch axis.
    pub fastest_roll: f32,
    pub gave_up_s: Option<f64>,
    /// When it was disarmed, if it is in free fall from then until the log ends.
    pub dropped_s: Option<f64>,
    /// The autopilot itself reported a crash or a parachute.
    pub is_reported: bool,
    /// Afterwards one motor runs flat out while another idles.
    pub strains: bool,
    /// It comes to rest.
    pub rests: bool,
    pub feels_impacts: bool,
    /// This is the log's last second.
    pub is_last: bool,
    pub is_plane: bool,
}

impl Signs {
    /// The crash that these show, if the vehicle then goes nowhere.
    pub fn crash(&self) -> Option<Crash> {
        let Self { time_s, upset, shock, descents, overturned, dropped_s, .. } = *self;
        let falls = self.descent_points() >= SIGN;
        // A flip or a dive is hard flying until the vehicle meets something, or the log ends with control lost.
        let is_grave = upset.is_some_and(|upset| falls || upset.outlasts_a_flip()) || self.descent_points() == 2 * SIGN;
        let stops_unfelt = is_grave && self.rests && !self.feels_impacts;
        let is_struck = shock.is_some() || self.fastest_roll > JOLT;
        let meets = is_struck || overturned.is_some() || self.is_reported || stops_unfelt;
        let is_out_of_control =
            !self.rests && upset.is_some_and(|upset| upset.against_demand || upset.outlasts_a_flip() || falls);
        let is_cut_short = !meets && self.is_last && (is_out_of_control || dropped_s.is_some());
        if self.points() < CRASH || !(meets || is_cut_short) {
            return None;
        }
        // Hands can turn a vehicle over gently, so only violence counts for enough to show that it had taken off.
        let is_violent = shock.is_some() || falls || self.fastest_roll > BEYOND_HANDS;
        let points = if is_violent { self.points() } else { CRASH };
        let gave_up_s = dropped_s.or(self.gave_up_s.filter(|_| falls));
        Some(Crash { time_s, upset, shock, descents, overturned, gave_up_s, is_cut_short, points })
    }

    fn points(&self) -> u8 {
        let limit_g = if self.is_plane { 2.0 * SHOCK } else { SHOCK };
        let blow = match self.shock {
            Some(shock) if shock.speed_lost > CRASH_SPEED && !self.is_plane => CRASH,
            Some(shock) if shock.peak_g > 2.0 * limit_g => SIGN + HINT,
            Some(shock) if shock.speed_lost > SINKING_SPEED && !self.is_plane => SIGN + HINT,
            Some(shock) if shock.peak_g > limit_g => SIGN,
            _ if self.fastest_roll > JOLT => SIGN,
            _ => 0,
        };
        let flies_into_it =
            self.shock.is_some() && !self.is_plane && self.speed.is_some_and(|speed| speed > FALLING_SPEED);
        let others = [
            (flies_into_it && self.descent_points() == 0, HINT),
            (self.upset.is_some_and(|upset| upset.tilt.is_some()), SIGN),
            (self.upset.is_some_and(|upset| upset.tumbled), SIGN),
            (self.upset.is_some_and(|upset| upset.spin.is_some()), HINT),
            (self.overturned.is_some(), SIGN),
            (self.is_reported, SIGN),
            (self.dropped_s.is_some(), CRASH),
            (self.strains, HINT),
        ];
        blow + self.descent_points() + others.iter().filter(|(seen, _)| *seen).map(|(_, points)| points).sum::<u8>()
    }

    fn descent_points(&self) -> u8 {
        self.descents.iter().flatten().map(|&rate| if rate > FALLING_SPEED { SIGN } else { HINT }).sum()
    }
}
