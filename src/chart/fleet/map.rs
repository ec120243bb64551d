//! The fleet from above, with its trails, radio links and messages.

use glam::Vec3;
use plotters::prelude::DrawingBackend;

use super::kind_colour;
use crate::chart::{Align, Colour, Frame, Key, Point, Range, Sheet, Stroke};
use crate::fleet::{FIELD_HALF_WIDTH_M, Fleet, Kind, Member};
use crate::onboard::fleet::MessageKind;

/// With more vehicles than this, or on a narrower map, only the chosen and the faulty are named.
const MOST_NAMED: usize = 24;
const NARROWEST_NAMED: f64 = 480.0;
/// The room that a name needs, in CSS pixels.
const NAME_SIZE: Point = (64.0, 13.0);
const MAP_HALF_WIDTH_M: f64 = 1.1 * FIELD_HALF_WIDTH_M as f64;
const SCALE_BAR_M: f64 = 50.0;
/// How near to a vehicle a click must be, in CSS pixels. They move, so this is generous.
const CLICK_REACH: f64 = 28.0;
/// A lost packet is drawn for this share of its way.
const LOST_AFTER: f32 = 0.6;

fn packet_colour(kind: MessageKind) -> Colour {
    match kind {
        MessageKind::Track => Colour::Orange,
        MessageKind::Testimony => Colour::Teal,
        MessageKind::Verdict => Colour::Purple,
    }
}

/// North is up.
pub struct Map<'a> {
    pub fleet: &'a Fleet,
    pub chosen: usize,
    /// The least time on the fleet's clock that a packet is shown in flight for.
    pub hop_s: f64,
}

impl Map<'_> {
    pub fn legend() -> Vec<(&'static str, Key)> {
        let key = |label: &str, colour| Key { label: label.into(), colour, stroke: Stroke::Thick, dots: false };
        vec![
            ("▲", key("UAV", kind_colour(Kind::Uav))),
            ("■", key("UGV", kind_colour(Kind::Ugv))),
            ("◯", key("has a fault", Colour::Red)),
            ("●", key("request", packet_colour(MessageKind::Track))),
            ("●", key("reply", packet_colour(MessageKind::Testimony))),
            ("●", key("verdict", packet_colour(MessageKind::Verdict))),
            ("×", key("lost", Colour::Red)),
        ]
    }

    fn frame((width, height): Point) -> Frame {
        let range = Range { low: -MAP_HALF_WIDTH_M, high: MAP_HALF_WIDTH_M };
        Frame { left: 0.0, right: width.max(1.0), top: 0.0, bottom: height.max(1.0), x: range, y: range }
            .to_same_scale()
    }

    fn place(frame: &Frame, position: Vec3) -> Point {
        frame.place((position.y.into(), position.x.into()))
    }

    /// The vehicle under a click on a map of this size.
    pub fn vehicle_at(fleet: &Fleet, size: Point, (x, y): Point) -> Option<usize> {
        let frame = Self::frame(size);
        let distances = (0..fleet.members.len()).map(|vehicle| {
            let at = Self::place(&frame, fleet.shown_position(vehicle));
            (vehicle, libm::hypot(at.0 - x, at.1 - y))
        });
        let (nearest, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance <= CLICK_REACH).then_some(nearest)
    }

    pub fn draw<B: DrawingBackend>(&self, sheet: &Sheet<B>) {
        let (fleet, frame) = (self.fleet, Self::frame(sheet.size()));
        let place = |position| Self::place(&frame, position);
        let places: Vec<Point> = (0..fleet.members.len()).map(|vehicle| place(fleet.shown_position(vehicle))).collect();
        draw_field(sheet, &frame);
        fleet.links().for_each(|(from, to)| sheet.line([places[from], places[to]], Colour::Grid, Stroke::Thick));
        for (member, &at) in fleet.members.iter().zip(&places) {
            let trail = member.trail.iter().copied().map(place).chain([at]);
            sheet.line(trail, kind_colour(member.kind), Stroke::Thin);
        }
        for (vehicle, (member, &at)) in fleet.members.iter().zip(&places).enumerate() {
            let in_the_way =
                |other: &Point| (1.0..NAME_SIZE.0).contains(&(other.0 - at.0)) && (other.1 - at.1).abs() < NAME_SIZE.1;
            let has_room =
                places.len() <= MOST_NAMED && frame.right >= NARROWEST_NAMED && !places.iter().any(in_the_way);
            draw_vehicle(sheet, member, at, vehicle == self.chosen, has_room);
        }
        for packet in fleet.packets(self.hop_s) {
            let (from, to) = (places[packet.from], places[packet.to]);
            let share = f64::from(if packet.arrives { packet.progress } else { packet.progress.min(LOST_AFTER) });
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            sheet.line([from, at], packet_colour(packet.kind), Stroke::Thin);
            if packet.arrives || packet.progress < LOST_AFTER {
                sheet.dot(at, 4.0, packet_colour(packet.kind));
            } else {
                for way in [-5.0, 5.0] {
                    sheet.line([(at.0 - 5.0, at.1 - way), (at.0 + 5.0, at.1 + way)], Colour::Red, Stroke::Thick);
                }
            }
        }
    }
}

fn draw_vehicle<B: DrawingBackend>(sheet: &Sheet<B>, member: &Member, (x, y): Point, chosen: bool, has_room: bool) {
    let ring = |radius: f64| {
        let angles = (0..=24).map(|step| libm::sincos(f64::from(step) * std::f64::consts::TAU / 24.0));
        angles.map(move |(sine, cosine)| (x + radius * sine, y + radius * cosine))
    };
    if chosen {
        sheet.band(ring(17.0), Colour::Grey);
    }
    if member.fault.is_some() {
        sheet.line(ring(13.0), Colour::Red, Stroke::Thick);
    }
    let heading = (member.position - member.last_position).truncate().normalize_or(glam::Vec2::X).as_dvec2();
    let outline: &[Point] = match member.kind {
        Kind::Uav => &[(9.0, 0.0), (-6.0, 6.5), (-3.0, 0.0), (-6.0, -6.5)],
        Kind::Ugv => &[(6.0, 4.5), (-6.0, 4.5), (-6.0, -4.5), (6.0, -4.5)],
    };
    let corners = outline.iter().map(|&corner| heading.rotate(corner.into())).map(|at| (x + at.y, y - at.x));
    sheet.polygon(corners, kind_colour(member.kind), 1.0);

    let (offset, align) = if x < sheet.size().0 - 150.0 { (17.0, Align::Left) } else { (-17.0, Align::Right) };
    if chosen || member.verdict.is_fault() || has_room {
        sheet.text(&member.name, (x + offset, y), align, if chosen { Colour::Ink } else { Colour::Grey });
    }
    if member.verdict.is_fault() {
        sheet.text(&member.verdict.to_string(), (x + offset, y + 14.0), align, Colour::Red);
    }
}

fn draw_field<B: DrawingBackend>(sheet: &Sheet<B>, frame: &Frame) {
    let edge = f64::from(FIELD_HALF_WIDTH_M);
    sheet.rectangle(frame.place((-edge, edge)), frame.place((edge, -edge)), Colour::Grid, 0.3);
    for (across, up) in [(3.0, 0.0), (0.0, 3.0)] {
        sheet.line([frame.place((-across, -up)), frame.place((across, up))], Colour::Grey, Stroke::Thin);
    }
    let ends = [-edge, SCALE_BAR_M - edge].map(|east| frame.place((east, -1.04 * edge)));
    sheet.line(ends, Colour::Grey, Stroke::Thick);
    sheet.text(&format!("{SCALE_BAR_M} m"), (ends[1].0 + 6.0, ends[1].1), Align::Left, Colour::Grey);
}
