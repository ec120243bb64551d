//! A surface measured in CSS pixels, whatever the density of the screen.

use plotters::coord::Shift;
use plotters::element::{Circle, DashedPathElement, PathElement, Polygon, Rectangle};
use plotters::prelude::{DrawingArea, DrawingBackend, IntoDrawingArea};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{Color, IntoFont, ShapeStyle};

use super::{Colour, Key, Stroke, Theme};

/// Across and down from the top left corner.
pub type Point = (f64, f64);

const FONT_SIZE: f64 = 11.5;
/// Text is never measured: on a canvas that makes the browser lay the whole page out again.
const CHARACTER_WIDTH: f64 = 6.4;
const BAND_OPACITY: f64 = 0.18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl Stroke {
    /// In CSS pixels.
    pub(super) fn width(self) -> f64 {
        if self == Self::Thick { 2.3 } else { 1.2 }
    }
}

/// Neither a canvas nor a string can fail to be drawn on, so the methods return nothing.
pub struct Sheet<B: DrawingBackend> {
    area: DrawingArea<B, Shift>,
    theme: Theme,
    scale: f64,
    font_scale: f64,
}

impl<B: DrawingBackend> Sheet<B> {
    /// `scale` is the backend's pixels in one CSS pixel.
    pub fn new(backend: B, theme: Theme, scale: f64) -> Self {
        Self { area: backend.into_drawing_area(), theme, scale, font_scale: 1.0 }
    }

    pub(super) fn with_font_scale(self, font_scale: f64) -> Self {
        Self { font_scale, ..self }
    }

    pub fn size(&self) -> Point {
        let (width, height) = self.area.dim_in_pixel();
        (f64::from(width) / self.scale, f64::from(height) / self.scale)
    }

    pub fn line(&self, points: impl IntoIterator<Item = Point>, colour: Colour, stroke: Stroke) {
        let points = self.pixels(points);
        let width = stroke.width();
        let style = self.theme.rgb(colour).stroke_width(self.length(width));
        _ = match (stroke, &points[..]) {
            (Stroke::Area, _) => Ok(()),
            (_, &[alone]) => self.area.draw(&Circle::new(alone, self.length(width), style.filled())),
            (Stroke::Dashed, _) => {
                self.area.draw(&DashedPathElement::new(points, self.length(5.0), self.length(4.0), style))
            }
            _ => self.area.draw(&PathElement::new(points, style)),
        };
    }

    pub fn polygon(&self, points: impl IntoIterator<Item = Point>, colour: Colour, opacity: f64) {
        _ = self.area.draw(&Polygon::new(self.pixels(points), self.fill(colour, opacity)));
    }

    /// A translucent area, such as an uncertainty.
    pub fn band(&self, points: impl IntoIterator<Item = Point>, colour: Colour) {
        self.polygon(points, colour, BAND_OPACITY);
    }

    pub fn rectangle(&self, corner: Point, opposite: Point, colour: Colour, opacity: f64) {
        _ = self.area.draw(&Rectangle::new([self.pixel(corner), self.pixel(opposite)], self.fill(colour, opacity)));
    }

    pub fn dot(&self, centre: Point, radius: f64, colour: Colour) {
        _ = self.area.draw(&Circle::new(self.pixel(centre), self.length(radius), self.fill(colour, 1.0)));
    }

    /// One line of text, centred vertically on `at`.
    pub fn text(&self, text: &str, at: Point, align: Align, colour: Colour) {
        let across = match align {
            Align::Left => HPos::Left,
            Align::Centre => HPos::Center,
            Align::Right => HPos::Right,
        };
        let font = ("Inter, system-ui, sans-serif", FONT_SIZE * self.scale * self.font_scale).into_font();
        let style = font.color(&self.theme.rgb(colour)).pos(Pos::new(across, VPos::Center));
        _ = self.area.draw_text(text, &style, self.pixel(at));
    }

    /// Roughly how wide [`Self::text`] comes out.
    pub fn text_width(&self, text: &str) -> f64 {
        text.chars().count() as f64 * CHARACTER_WIDTH
    }

    /// What is left inside a margin.
    pub fn inset(&self, margin: f64) -> Self {
        let margin = self.length(margin);
        Self { area: self.area.margin(margin, margin, margin, margin), ..*self }
    }

    /// Writes a title and a legend along the top, and returns the rest of the sheet.
    pub fn below_caption(&self, title: &str, legend: &[Key]) -> Self {
        const ROW: f64 = 18.0;
        const SWATCH: f64 = 16.0;
        const GAP: f64 = 14.0;
        self.text(title, (0.0, ROW / 2.0), Align::Left, Colour::Ink);
        let (mut x, mut y) = (self.text_width(title) + GAP, ROW / 2.0);
        for key in legend {
            let width = SWATCH + 4.0 + self.text_width(&key.label);
            if x + width > self.size().0 {
                (x, y) = (0.0, y + ROW);
            }
            if key.dots {
                self.symbol((x + SWATCH / 2.0, y), 3.8, key.colour);
            } else if key.stroke == Stroke::Area {
                self.rectangle((x, y - 4.0), (x + SWATCH, y + 4.0), key.colour, BAND_OPACITY);
            }
            self.line([(x, y), (x + SWATCH, y)], key.colour, key.stroke);
            self.text(&key.label, (x + SWATCH + 4.0, y), Align::Left, Colour::Grey);
            x += width + GAP;
        }
        Self { area: self.area.margin(self.length(y + ROW / 2.0), 0, 0, 0), ..*self }
    }

    fn fill(&self, colour: Colour, opacity: f64) -> ShapeStyle {
        self.theme.rgb(colour).mix(opacity).filled()
    }

    fn length(&self, css: f64) -> u32 {
        (css * self.scale).round().max(1.0) as u32
    }

    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        // Far outside any sheet, and small enough that the backend's sums cannot overflow.
        const FAR: f64 = 1e6;
        let pixel = |css: f64| (css * self.scale).round().clamp(-FAR, FAR) as i32;
        (pixel(x), pixel(y))
    }

    fn pixels(&self, points: impl IntoIterator<Item = Point>) -> Vec<(i32, i32)> {
        let mut pixels: Vec<_> = points.into_iter().map(|point| self.pixel(point)).collect();
        pixels.dedup();
        pixels
    }
}
