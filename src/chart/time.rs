//! Signals against time.

use std::sync::Arc;

use plotters::prelude::DrawingBackend;

use super::decimate::{Column, Extremes, runs};
use super::{Align, Colour, Figure, Frame, Key, Point, Range, Sheet, Stroke, Times};
use crate::flight::{Signal, Span};

/// With more samples than this in each column of pixels, a curve is drawn as the area that it covers.
const DENSE_SAMPLES: f64 = 4.0;

/// Cheap to clone: the samples are shared.
#[derive(Clone, Debug)]
pub struct Curve {
    pub label: String,
    pub colour: Colour,
    pub stroke: Stroke,
    times: Times,
    values: Arc<[f32]>,
    /// Half the height of a band around each value.
    band: Option<Arc<[f32]>>,
    line_extremes: Extremes,
    band_extremes: Extremes,
}

/// A stretch of time that stands out, such as a fault.
#[derive(Clone, Debug)]
pub struct Shade {
    pub span: Span,
    pub label: String,
    pub colour: Colour,
}

/// A moment. A grey one begins a state, such as a flight mode, whose label stays in view until the next.
#[derive(Clone, Debug)]
pub struct Mark {
    pub time_s: f64,
    pub label: String,
    pub colour: Colour,
}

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

impl Curve {
    pub fn new(label: impl Into<String>, colour: Colour, times: Times, values: impl Into<Arc<[f32]>>) -> Self {
        Self {
            label: label.into(),
            colour,
            stroke: Stroke::Thin,
            times,
            values: values.into(),
            band: None,
            line_extremes: Extremes::default(),
            band_extremes: Extremes::default(),
        }
    }

    /// A logged signal. A pause of many times its usual interval is left open.
    pub fn of_signal(label: impl Into<String>, colour: Colour, signal: Signal) -> Self {
        const GAP_INTERVALS: f64 = 10.0;
        const SHORTEST_GAP_S: f64 = 0.5;
        let max_gap_s = (GAP_INTERVALS * signal.period_s().unwrap_or(0.0)).max(SHORTEST_GAP_S);
        Self::new(label, colour, Times::Listed { time_s: signal.time_s.into(), max_gap_s }, signal.values)
    }

    pub fn with_stroke(self, stroke: Stroke) -> Self {
        Self { stroke, ..self }
    }

    pub fn with_band(self, half_height: impl Into<Arc<[f32]>>) -> Self {
        Self { band: Some(half_height.into()), band_extremes: Extremes::default(), ..self }
    }

    /// The sample nearest to a time, unless that is in a gap. For a bare band, its half height.
    pub fn reading_at(&self, time_s: f64) -> Option<f32> {
        let values = self.band.as_ref().filter(|_| self.stroke == Stroke::Area).unwrap_or(&self.values);
        let distance = |index: usize| (self.times.at(index) - time_s).abs();
        let near = self.times.around(Span::new(time_s, time_s), values.len());
        let nearest = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        Some(values[nearest]).filter(|value| value.is_finite() && distance(nearest) <= self.times.max_gap_s())
    }

    fn line_runs(&self, view: Span, columns: f64, scale: f32) -> Vec<Vec<Column>> {
        let count = if self.stroke == Stroke::Area { 0 } else { self.values.len() };
        runs(&self.times, count, view, columns, &self.line_extremes, |index| {
            (self.values[index] * scale, self.values[index] * scale)
        })
    }

    fn band_runs(&self, view: Span, columns: f64, scale: f32) -> Vec<Vec<Column>> {
        let band = self.band.as_deref().unwrap_or_default();
        runs(&self.times, band.len().min(self.values.len()), view, columns, &self.band_extremes, |index| {
            ((self.values[index] - band[index]) * scale, (self.values[index] + band[index]) * scale)
        })
    }
}

impl TimePlot {
    pub fn new(title: impl Into<String>, unit: impl Into<String>, curves: Vec<Curve>) -> Self {
        let (title, unit) = (title.into(), unit.into());
        Self { title, unit, scale: 1.0, curves, shades: Vec::new(), marks: Vec::new(), view: None }
    }

    /// From the first sample of any curve to the last.
    pub fn span(&self) -> Option<Span> {
        let ends = self.curves.iter().filter_map(|curve| Some((curve.values.len().checked_sub(1)?, &curve.times)));
        let ends = ends.map(|(last, times)| (times.at(0), times.at(last)));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(start_s, end_s)| Span::new(start_s, end_s))
    }

    /// Where the times of `view` land on a sheet of this size.
    pub fn time_frame(size: Point, view: Span) -> Frame {
        let x = Range { low: view.start_s, high: view.end_s };
        Frame::new(size, if x.width() > 0.0 { x } else { x.with_width(1.0) }, Range::around([]))
    }

    fn draw_notes<B: DrawingBackend>(&self, sheet: &Sheet<B>, frame: &Frame, view: Span) {
        const SHADE_OPACITY: f64 = 0.1;
        const INSET: f64 = 4.0;
        let fits = |label: &str, from: f64, to: f64| from + 2.0 * INSET + sheet.text_width(label) <= to;
        for shade in &self.shades {
            let Some(span) = shade.span.overlap(view) else { continue };
            let (from, to) = (frame.across(span.start_s), frame.across(span.end_s));
            sheet.rectangle((from, frame.top), (to.max(from + 1.0), frame.bottom), shade.colour, SHADE_OPACITY);
            if fits(&shade.label, from, to) {
                sheet.text(&shade.label, (from + INSET, frame.bottom - 8.0), Align::Left, shade.colour);
            }
        }
        for (is_state, row, opacity) in [(true, frame.top + 6.0, 0.35), (false, frame.top + 20.0, 0.7)] {
            let marks: Vec<&Mark> = self.marks.iter().filter(|mark| mark.begins_state() == is_state).collect();
            for (index, mark) in marks.iter().enumerate() {
                let across = frame.across(mark.time_s);
                let next = marks.get(index + 1).map_or(frame.right, |next| frame.across(next.time_s));
                if view.contains(mark.time_s) {
                    sheet.rectangle((across, frame.top), (across + 1.0, frame.bottom), mark.colour, opacity);
                }
                if (is_state || view.contains(mark.time_s)) && fits(&mark.label, across, next) {
                    sheet.text(&mark.label, (across + INSET, row), Align::Left, mark.colour);
                }
            }
        }
    }
}

impl Mark {
    fn begins_state(&self) -> bool {
        self.colour == Colour::Grey
    }
}

impl Figure for TimePlot {
    fn draw<B: DrawingBackend>(&self, sheet: &Sheet<B>) {
        let frame = Self::time_frame(sheet.size(), self.view.or(self.span()).unwrap_or(Span::new(0.0, 1.0)));
        let (view, columns) = (Span::new(frame.x.low, frame.x.high), frame.right - frame.left);
        let lines: Vec<_> = self.curves.iter().map(|curve| curve.line_runs(view, columns, self.scale)).collect();
        let bands: Vec<_> = self.curves.iter().map(|curve| curve.band_runs(view, columns, self.scale)).collect();
        let frame = Frame { y: fitted_range(&lines, &bands), ..frame };
        frame.draw_y_axis(sheet);
        frame.draw_time_axis(sheet);
        for (curve, runs) in self.curves.iter().zip(&bands) {
            for run in runs {
                let outline = run.iter().map(|column| column.high).chain(run.iter().rev().map(|column| column.low));
                sheet.band(outline.map(|point| frame.place(point)), curve.colour);
            }
        }
        self.draw_notes(sheet, &frame, view);
        // Thick lines go underneath, so that a thin one that agrees with them still shows.
        let mut layers: Vec<_> = self.curves.iter().zip(&lines).collect();
        tiny_sort::stable::sort_by_key(&mut layers, |(curve, _)| curve.stroke != Stroke::Thick);
        for (curve, runs) in layers {
            let is_dense = curve.times.around(view, curve.values.len()).len() as f64 > DENSE_SAMPLES * columns;
            for run in runs {
                if is_dense && curve.stroke != Stroke::Dashed {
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
    sheet.polygon(upper.into_iter().chain(lower.into_iter().rev()), curve.colour, 1.0);
}

/// Holds every line, and the bands where they are of their usual height: one that balloons would flatten the lines.
fn fitted_range(lines: &[Vec<Vec<Column>>], bands: &[Vec<Vec<Column>>]) -> Range {
    let mut bands: Vec<&Column> = bands.iter().flatten().flatten().collect();
    tiny_sort::stable::sort_by(&mut bands, |a, b| (a.high.1 - a.low.1).total_cmp(&(b.high.1 - b.low.1)));
    bands.truncate(bands.len() - bands.len() / 4);
    Range::around(lines.iter().flatten().flatten().chain(bands).flat_map(|column| [column.low.1, column.high.1]))
}
