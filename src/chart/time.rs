//! Signals against time.

use plotters::prelude::DrawingBackend;

use super::decimate::Column;
use super::notes::Notes;
use super::{Curve, Figure, Frame, Key, Mark, Point, Range, Shade, Sheet, Stroke};
use crate::flight::Span;

/// With more samples than this in each column of pixels, a curve is drawn as the area that it covers.
const DENSE_SAMPLES: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct TimePlot {
    pub title: String,
    /// The symbol of the unit shown, and what multiplies the curves' values into it.
    pub unit: String,
    pub scale: f32,
    pub curves: Vec<Curve>,
    pub shades: Vec<Shade>,
    /// In time order.
    pub marks: Vec<Mark>,
    /// The time shown; `None` for all of it.
    pub view: Option<Span>,
}

impl TimePlot {
    pub fn new(title: impl Into<String>, unit: impl Into<String>, curves: Vec<Curve>) -> Self {
        let (title, unit) = (title.into(), unit.into());
        Self { title, unit, scale: 1.0, curves, shades: Vec::new(), marks: Vec::new(), view: None }
    }

    /// From the first sample of any curve to the last.
    pub fn span(&self) -> Option<Span> {
        let spans = self.curves.iter().filter_map(Curve::span);
        spans.reduce(|a, b| Span::new(a.start_s.min(b.start_s), a.end_s.max(b.end_s)))
    }

    /// Where the times of `view` land on a sheet of this size.
    pub fn time_frame(size: Point, view: Span) -> Frame {
        let x = Range { low: view.start_s, high: view.end_s };
        Frame::new(size, if x.width() > 0.0 { x } else { x.with_width(1.0) }, Range::around([]))
    }
}

impl Figure for TimePlot {
    fn draw<B: DrawingBackend>(&self, sheet: &Sheet<B>) {
        let frame = Self::time_frame(sheet.size(), self.view.or(self.span()).unwrap_or(Span::new(0.0, 1.0)));
        let (view, columns) = (Span::new(frame.x.low, frame.x.high), frame.right - frame.left);
        let lines: Vec<_> = self.curves.iter().map(|curve| curve.line_runs(view, columns, self.scale)).collect();
        let bands: Vec<_> = self.curves.iter().map(|curve| curve.band_runs(view, columns, self.scale)).collect();
        let notes = Notes { shades: &self.shades, marks: &self.marks };
        let frame = notes.with_room(Frame { y: fitted_range(&lines, &bands), ..frame });
        let is_dense = |curve: &Curve| curve.samples_in(view) as f64 > DENSE_SAMPLES * columns;
        frame.draw_y_axis(sheet);
        frame.draw_time_axis(sheet);
        for (curve, runs) in self.curves.iter().zip(&bands) {
            let place = |point| if is_dense(curve) { on_pixel(frame.place(point)) } else { frame.place(point) };
            for run in runs {
                let outline = run.iter().map(|column| column.high).chain(run.iter().rev().map(|column| column.low));
                sheet.band(outline.map(place), curve.colour);
            }
        }
        notes.draw(sheet, &frame, view);
        // Thick lines go underneath, so that a thin one that agrees with them still shows.
        let mut layers: Vec<_> = self.curves.iter().zip(&lines).collect();
        tiny_sort::stable::sort_by_key(&mut layers, |(curve, _)| curve.stroke != Stroke::Thick);
        for (curve, runs) in layers {
            for run in runs {
                if is_dense(curve) && curve.stroke != Stroke::Dashed {
                    draw_envelope(sheet, &frame, run, curve);
                } else {
                    let points = run.iter().flat_map(|column| column.in_time_order());
                    sheet.line(points.map(|point| frame.place(point)), curve.colour, curve.stroke);
                }
            }
        }
    }

    fn title(&self) -> String {
        if self.unit.is_empty() { self.title.clone() } else { format!("{} ({})", self.title, self.unit) }
    }

    fn legend(&self) -> Vec<Key> {
        let key =
            |curve: &Curve| Key { label: curve.label.clone(), colour: curve.colour, stroke: curve.stroke, dots: false };
        self.curves.iter().map(key).collect()
    }
}

/// Looks like a line through every sample, which a browser would take many times longer to stroke.
fn draw_envelope<B: DrawingBackend>(sheet: &Sheet<B>, frame: &Frame, run: &[Column], curve: &Curve) {
    let half_width = curve.stroke.width() / 2.0;
    let extent = |column: &Column| {
        let (x, bottom) = frame.place(column.low);
        (x.floor(), frame.place(column.high).1, bottom)
    };
    let (mut upper, mut lower) = (Vec::new(), Vec::new());
    for (column, before) in run.iter().zip(run.iter().take(1).chain(run)) {
        let ((x, mut top, mut bottom), (x_before, top_before, bottom_before)) = (extent(column), extent(before));
        // Reaching to its neighbour keeps a step visible.
        if x - x_before <= 1.0 {
            (top, bottom) = (top.min(bottom_before), bottom.max(top_before));
        }
        upper.extend([(x, top - half_width), (x + 1.0, top - half_width)]);
        lower.extend([(x, bottom + half_width), (x + 1.0, bottom + half_width)]);
    }
    sheet.polygon(upper.into_iter().chain(lower.into_iter().rev()).map(on_pixel), curve.colour, 1.0);
}

/// A browser fills a ragged shape twice as fast when its corners lie on whole pixels.
fn on_pixel((x, y): Point) -> Point {
    (x.round(), y.round())
}

/// Holds every line, and the bands where they are of their usual height: one that balloons would flatten the lines.
fn fitted_range(lines: &[Vec<Vec<Column>>], bands: &[Vec<Vec<Column>>]) -> Range {
    let mut bands: Vec<&Column> = bands.iter().flatten().flatten().collect();
    tiny_sort::stable::sort_by(&mut bands, |a, b| (a.high.1 - a.low.1).total_cmp(&(b.high.1 - b.low.1)));
    bands.truncate(bands.len() - bands.len() / 4);
    Range::around(lines.iter().flatten().flatten().chain(bands).flat_map(|column| [column.low.1, column.high.1]))
}
