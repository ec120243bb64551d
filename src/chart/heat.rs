//! A table of values as shaded cells, such as a confusion matrix or a two-way sweep.

use plotters::prelude::DrawingBackend;

use super::{Align, Colour, Figure, Sheet};

const HEADING_HEIGHT: f64 = 22.0;

#[derive(Clone, Debug)]
pub struct HeatMap {
    pub title: String,
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row by row. NaN leaves a cell empty.
    pub values: Vec<f64>,
    /// The values that get no shade and the full shade.
    pub palest: f64,
    pub darkest: f64,
    /// Writes a value in its cell.
    pub label: fn(f64) -> String,
}

impl Figure for HeatMap {
    fn draw<B: DrawingBackend>(&self, sheet: &Sheet<B>) {
        let left = self.rows.iter().map(|row| sheet.text_width(row)).fold(0.0, f64::max) + 14.0;
        let width = (sheet.size().0 - left) / self.columns.len() as f64;
        let height = (sheet.size().1 - HEADING_HEIGHT) / self.rows.len() as f64;
        for (column, name) in self.columns.iter().enumerate() {
            sheet.text(name, (left + (column as f64 + 0.5) * width, HEADING_HEIGHT / 2.0), Align::Centre, Colour::Grey);
        }
        for (row, (name, values)) in self.rows.iter().zip(self.values.chunks(self.columns.len().max(1))).enumerate() {
            let y = HEADING_HEIGHT + row as f64 * height;
            sheet.text(name, (left - 8.0, y + height / 2.0), Align::Right, Colour::Grey);
            for (column, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
                let x = left + column as f64 * width;
                let share = (value - self.palest) / (self.darkest - self.palest);
                let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
                sheet.rectangle((x, y), (x + width - 2.0, y + height - 2.0), Colour::Blue, 0.06 + 0.94 * share);
                let ink = if share > 0.65 { Colour::Paper } else { Colour::Ink };
                sheet.text(&(self.label)(value), (x + width / 2.0 - 1.0, y + height / 2.0 - 1.0), Align::Centre, ink);
            }
        }
    }

    fn title(&self) -> String {
        self.title.clone()
    }
}
