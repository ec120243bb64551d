//! Tables and charts of any experiment.

use serde::{Deserialize, Serialize};

use crate::log::fields::as_text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub title: String,
    /// What the rows are.
    pub heading: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub label: String,
    pub decimals: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Measured,
    /// Measured, and drawn against the swept setting.
    Headline,
    /// The only figures that differ from one run of an experiment to the next.
    Timing,
    /// A paper's figure, on its own data.
    Published,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    /// One for each column.
    pub cells: Vec<Option<Cell>>,
}

/// One figure, over the seeds that have given it so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub mean: f64,
    /// The sample standard deviation; 0 for a single seed.
    pub spread: f64,
    pub seeds: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    /// It names the quantity that goes up, with its unit.
    pub title: String,
    pub x_label: String,
    pub log_y: bool,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub label: String,
    pub style: Style,
    /// From left to right.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Line,
    /// A line with a dot at each point.
    Dotted,
    /// Dots alone.
    Scatter,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: Cell,
}

impl Cell {
    /// Takes in one more seed, by Welford's method.
    pub(super) fn add(&mut self, value: f64) {
        let (before, earlier) = (value - self.mean, f64::from(self.seeds));
        self.seeds += 1;
        self.mean += before / f64::from(self.seeds);
        let squares = self.spread * self.spread * (earlier - 1.0) + before * (value - self.mean);
        self.spread = if earlier > 0.0 { (squares / earlier).sqrt() } else { 0.0 };
    }
}

impl Table {
    /// A row's cell in a column, such as "0.98 ± 0.01", or nothing. A column that no seed changes shows no spread.
    pub fn text(&self, column: usize, row: &Row) -> String {
        let Some(Cell { mean, spread, seeds }) = row.cells[column] else { return String::new() };
        let varies = self.rows.iter().filter_map(|row| row.cells[column]).any(|cell| cell.spread > 0.0);
        let decimals = self.columns[column].decimals;
        if varies && seeds > 1 {
            format!("{mean:.decimals$} ± {spread:.decimals$}")
        } else {
            format!("{mean:.decimals$}")
        }
    }

    /// Every digit, with each measured column's spread in a column of its own.
    pub fn csv(&self) -> String {
        let mut lines = vec![vec![as_text(&self.heading)]];
        lines.extend(self.rows.iter().map(|row| vec![as_text(&row.label)]));
        for (index, column) in self.columns.iter().enumerate() {
            let has_spread = column.role != Role::Published;
            lines[0].push(as_text(&column.label));
            lines[0].extend(has_spread.then(|| as_text(&format!("{}: spread", column.label))));
            for (line, row) in lines[1..].iter_mut().zip(&self.rows) {
                let (cell, text) = (row.cells[index], |value: f64| (value as f32).to_string());
                line.push(cell.map_or_else(String::new, |cell| text(cell.mean)));
                let spread = cell.filter(|cell| cell.seeds > 1).map_or_else(String::new, |cell| text(cell.spread));
                line.extend(has_spread.then_some(spread));
            }
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        lines.iter().for_each(|line| writer.write_record(line).expect("the lines are equally long"));
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }
}

/// A name for a file that holds a table or a chart with this title.
pub fn file_stem(title: &str) -> String {
    let title = title.replace('²', "2").to_ascii_lowercase();
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-")
}
