//! An experiment's charts as drawings.

use serde::{Deserialize, Serialize};

use super::{Chart, Series, Style};
use crate::chart::{Colour, Dots, Line, LinePlot, Stroke, svg};
use crate::job::{JobError, Task};
use crate::log::LogFile;
use crate::progress::OnProgress;

impl Chart {
    /// No two of the first 24 series look alike, even without their colours.
    pub fn plot(&self) -> LinePlot {
        let line = |(index, series): (usize, &Series)| {
            let points = series.points.iter().map(|point| (point.x, point.y.mean)).collect();
            let stroke = [Stroke::Thick, Stroke::Dashed, Stroke::Thin][index / Colour::SERIES.len() % 3];
            Line {
                stroke: if series.style == Style::Scatter { Stroke::Area } else { stroke },
                dots: if series.style == Style::Line { Dots::Few } else { Dots::All },
                spreads: series.points.iter().map(|point| point.y.spread).collect(),
                ..Line::new(&series.label, Colour::series(index), points)
            }
        };
        let whole_x = self.series.iter().flat_map(|series| &series.points).all(|point| point.x.fract() == 0.0);
        let lines = self.series.iter().enumerate().map(line).collect();
        LinePlot { log_y: self.log_y, whole_x, ..LinePlot::new(&self.title, &self.x_label, lines) }
    }

    /// The width and height of a saved picture, with room for the legend.
    pub fn picture_size(&self) -> (u32, u32) {
        (720, 400 + 9 * self.series.len() as u32)
    }
}

/// Gives a chart as an SVG file. It takes no logs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draw(pub Chart);

impl Task for Draw {
    type Output = String;

    fn run(&self, _files: &[&dyn LogFile], _progress: OnProgress) -> Result<String, JobError> {
        let (width, height) = self.0.picture_size();
        Ok(svg(&self.0.plot(), width, height))
    }
}
