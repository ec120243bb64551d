//! Where a squad's vehicles really are. Their controllers fly on the truth, so a fault never moves one.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::Kind;
use crate::onboard::fleet::{PERIOD_MS, Reading, SQUAD};
use crate::onboard::math::atan2;
use crate::sim::random::Random;
use crate::sim::vehicle::{Body, Demand, GRAVITY, Quadrotor, Rover, Vehicle, follow};
use crate::sim::wind::Wind;

pub const FIELD_HALF_WIDTH_M: f32 = 120.0;
/// Leaves room for a formation or an orbit.
const ROUTE_HALF_WIDTH_M: f32 = 100.0;
const PERIOD_S: f32 = PERIOD_MS as f32 / 1000.0;
const STEPS_PER_PERIOD: u32 = 5;
/// Vehicles start at rest, and are given this long to take up their places.
const SETTLING_PERIODS: u32 = 80;
const POSITION_GAIN: f32 = 0.4;
const FORMATION: [Vec2; SQUAD] = [Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0), Vec2::new(-1.0, 0.0), Vec2::new(0.0, -1.0)];
const FORMATION_RADIUS_M: f32 = 11.0;
const ORBIT_RADIUS_M: f32 = 26.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mission {
    /// Four of a kind keep a diamond.
    Formation(Kind),
    /// Two of each kind tour the field, each on its own route.
    Patrol,
    /// Two quadrotors circle two rovers.
    Escort,
}

impl Mission {
    /// One round holds as many quadrotors as rovers.
    pub const ROUND: [Self; 4] = [Self::Escort, Self::Formation(Kind::Uav), Self::Formation(Kind::Ugv), Self::Patrol];

    pub fn kinds(self) -> [Kind; SQUAD] {
        match self {
            Self::Formation(kind) => [kind; SQUAD],
            Self::Patrol | Self::Escort => [Kind::Uav, Kind::Uav, Kind::Ugv, Kind::Ugv],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Formation(_) => "formation",
            Self::Patrol => "patrol",
            Self::Escort => "escort",
        }
    }
}

impl Kind {
    fn draw_speed(self, random: &mut Random) -> f32 {
        if self == Self::Uav { random.between(5.0, 12.0) } else { random.between(1.5, 4.0) }
    }

    fn draw_height(self, random: &mut Random) -> f32 {
        if self == Self::Uav { random.between(15.0, 40.0) } else { 0.0 }
    }

    /// In m/s².
    fn cornering(self) -> f32 {
        if self == Self::Uav { 3.0 } else { 1.0 }
    }
}

/// A point that tours random waypoints as a vehicle of its kind could.
struct Route {
    kind: Kind,
    position: Vec2,
    direction: Vec2,
    speed: f32,
    waypoint: Vec2,
    wanted_speed: f32,
    height_m: f32,
}

fn anywhere(random: &mut Random) -> Vec2 {
    Vec2::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0)) * 0.9 * ROUTE_HALF_WIDTH_M
}

impl Route {
    fn new(kind: Kind, random: &mut Random) -> Self {
        let (position, waypoint) = (anywhere(random), anywhere(random));
        let (speed, height_m) = (kind.draw_speed(random), kind.draw_height(random));
        let direction = (waypoint - position).normalize_or(Vec2::X);
        Self { kind, position, direction, speed, waypoint, wanted_speed: speed, height_m }
    }

    fn step(&mut self, random: &mut Random) {
        let turning_radius_m = self.speed * self.speed / self.kind.cornering();
        let ahead = self.waypoint - self.position;
        if ahead.length() < turning_radius_m + 5.0 {
            self.waypoint = anywhere(random);
            (self.wanted_speed, self.height_m) = (self.kind.draw_speed(random), self.kind.draw_height(random));
        }
        let heading_out = (self.position + self.direction * turning_radius_m).abs().max_element() > ROUTE_HALF_WIDTH_M;
        let ahead = if heading_out { -self.position } else { ahead };
        let fastest = self.speed / turning_radius_m;
        let turn_rate = atan2(self.direction.perp_dot(ahead), self.direction.dot(ahead)).clamp(-fastest, fastest);
        self.direction = (self.direction + self.direction.perp() * turn_rate * PERIOD_S).normalize();
        self.speed += (self.wanted_speed - self.speed) * follow(3.0, PERIOD_S);
        self.position += self.direction * self.speed * PERIOD_S;
    }
}

struct Follower {
    vehicle: Box<dyn Vehicle + Send + Sync>,
    wind: Wind,
    route: usize,
    /// Its place, from the route's point. That place circles the point at `orbit_rate`.
    offset: Vec2,
    orbit_rate: f32,
    /// Above the route.
    height_m: f32,
    /// The mean over the last period.
    force: Vec3,
}

pub(super) struct Motion {
    routes: Vec<Route>,
    followers: Vec<Follower>,
    random: Random,
}

impl Motion {
    pub fn new(mission: Mission, mut random: Random) -> Self {
        let leaders = match mission {
            Mission::Formation(kind) => vec![kind],
            Mission::Patrol => mission.kinds().to_vec(),
            Mission::Escort => vec![Kind::Ugv],
        };
        let routes: Vec<Route> = leaders.into_iter().map(|kind| Route::new(kind, &mut random)).collect();
        let mut wind = Wind::new(random.fork());
        let orbit_rate = random.between(7.0, 10.0) / ORBIT_RADIUS_M * random.sign();
        let turned = Vec2::from_angle(random.between(-PI, PI));
        let follower = |(slot, kind): (usize, Kind)| {
            let (route, offset, orbit_rate, height_m) = match (mission, kind) {
                (Mission::Formation(_), _) => (0, FORMATION[slot] * FORMATION_RADIUS_M, 0.0, 0.0),
                (Mission::Patrol, _) => (slot, Vec2::ZERO, 0.0, 0.0),
                (Mission::Escort, Kind::Uav) => {
                    (0, FORMATION[2 * slot] * ORBIT_RADIUS_M, orbit_rate, kind.draw_height(&mut random))
                }
                (Mission::Escort, Kind::Ugv) => (0, FORMATION[2 * slot % SQUAD] * 0.6 * FORMATION_RADIUS_M, 0.0, 0.0),
            };
            let (offset, leader) = (turned.rotate(offset), &routes[route]);
            let position = (leader.position + offset).extend(-leader.height_m - height_m);
            let body = Body { position, ..Body::parked(leader.direction.to_angle()) };
            let vehicle: Box<dyn Vehicle + Send + Sync> = match kind {
                Kind::Uav => Box::new(Quadrotor::new(&mut random, body)),
                Kind::Ugv => Box::new(Rover::new(&mut random, body)),
            };
            Follower { vehicle, wind: wind.nearby(), route, offset, orbit_rate, height_m, force: -GRAVITY }
        };
        let followers = mission.kinds().into_iter().enumerate().map(follower).collect();
        let mut motion = Self { routes, followers, random };
        (0..SETTLING_PERIODS).for_each(|_| motion.step());
        motion
    }

    pub fn body(&self, slot: usize) -> &Body {
        self.followers[slot].vehicle.body()
    }

    /// Moves on by the time between two readings.
    pub fn step(&mut self) {
        self.routes.iter_mut().for_each(|route| route.step(&mut self.random));
        self.followers.iter_mut().for_each(|follower| follower.step(&self.routes[follower.route]));
    }

    /// What flawless sensors would read, with ranging that reaches any distance.
    pub fn truth(&self) -> [Reading; SQUAD] {
        std::array::from_fn(|slot| {
            let body = self.body(slot);
            Reading {
                position: body.position.into(),
                velocity: body.velocity.into(),
                force: self.followers[slot].force.into(),
                ranges: std::array::from_fn(|other| body.position.distance(self.body(other).position)),
            }
        })
    }
}

impl Follower {
    fn step(&mut self, route: &Route) {
        const DT: f32 = PERIOD_S / STEPS_PER_PERIOD as f32;
        let start = *self.vehicle.body();
        let circling = self.offset.perp() * self.orbit_rate;
        self.offset = (self.offset + circling * PERIOD_S).clamp_length_max(self.offset.length());
        let gap = route.position + self.offset - start.position.truncate();
        let catching_up = (POSITION_GAIN * gap).clamp_length_max(0.3 * (route.speed + circling.length()));
        let over_ground = route.direction * route.speed + circling + catching_up;
        let sink = (POSITION_GAIN * (-route.height_m - self.height_m - start.position.z)).clamp(-2.0, 1.5);
        let heading = start.heading().move_towards(over_ground.normalize_or_zero(), 0.3).normalize_or(Vec2::X);

        let wind = self.wind.step(-start.position.z, PERIOD_S);
        for _ in 0..STEPS_PER_PERIOD {
            let body = *self.vehicle.body();
            self.vehicle.control(&body, 0.0, Some(Demand { velocity: over_ground.extend(sink), heading }), DT);
            self.vehicle.step(wind, DT);
        }
        self.force = (self.vehicle.body().velocity - start.velocity) / PERIOD_S - GRAVITY;
    }
}
