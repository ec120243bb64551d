//! Gathers figures: those of one run as it measures them, and those of many runs into means and spreads.

use serde::{Deserialize, Serialize};

use super::{
    Allowed, Cell, Chart, Column, Experiment, Finished, Point, Preset, Role, Row, Series, Setting, Style, Table,
};
use crate::job::operator::provenance::LogHash;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub tables: Vec<Table>,
    pub charts: Vec<Chart>,
    /// What a reader must know of the figures, in sentences.
    pub notes: Vec<String>,
    pub logs: Vec<LogHash>,
}

/// A table's title, and what its rows are.
pub(super) type TableName<'a> = (&'a str, &'a str);
/// A column's label, decimals and role.
pub(super) type ColumnName<'a> = (&'a str, usize, Role);

/// The place of the first item that `is_it`, which is added if there is none.
fn place<T>(items: &mut Vec<T>, is_it: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> usize {
    items.iter().position(is_it).unwrap_or_else(|| {
        items.push(make());
        items.len() - 1
    })
}

impl Report {
    /// Adds one seed's value to a cell. A value that is no number only makes room for itself.
    pub(super) fn put(&mut self, (title, heading): TableName, row: &str, column: ColumnName, value: f64) {
        let (label, decimals, role) = column;
        let new = || Table { title: title.into(), heading: heading.into(), columns: Vec::new(), rows: Vec::new() };
        let table = place(&mut self.tables, |table| table.title == title, new);
        let Table { columns, rows, .. } = &mut self.tables[table];
        let column = place(columns, |column| column.label == label, || Column { label: label.into(), decimals, role });
        let row = place(rows, |known| known.label == row, || Row { label: row.into(), cells: Vec::new() });
        rows.iter_mut().for_each(|row| row.cells.resize(columns.len(), None));
        if value.is_finite() {
            rows[row].cells[column].get_or_insert_default().add(value);
        }
    }

    pub(super) fn chart(&mut self, title: &str, x_label: &str) -> &mut Chart {
        let new = || Chart { title: title.into(), x_label: x_label.into(), log_y: false, series: Vec::new() };
        let index = place(&mut self.charts, |chart| chart.title == title, new);
        &mut self.charts[index]
    }

    pub(super) fn note(&mut self, note: &str) {
        place(&mut self.notes, |known| known == note, || note.into());
    }

    fn absorb(&mut self, run: &Self, swept: Option<Setting>) {
        let label = |label: &str| match swept {
            Some(setting) => format!("{label}, {} = {}", setting.key, setting.default_text()),
            None => label.into(),
        };
        let across = swept.filter(|setting| !matches!(setting.allowed, Allowed::Choice(_)));
        for table in &run.tables {
            for row in &table.rows {
                for (column, cell) in table.columns.iter().zip(&row.cells) {
                    let (name, value) = ((&*column.label, column.decimals, column.role), cell.map(|cell| cell.mean));
                    self.put((&table.title, &table.heading), &label(&row.label), name, value.unwrap_or(f64::NAN));
                    if let (Some(setting), Some(value), Role::Headline) = (across, value, column.role) {
                        let chart = self.chart(&format!("{}: {}", table.title, column.label), setting.label);
                        chart.draw(&row.label, Style::Dotted, &[(setting.default, value)]);
                    }
                }
            }
        }
        for chart in &run.charts {
            let merged = self.chart(&chart.title, &chart.x_label);
            merged.log_y = chart.log_y;
            for series in &chart.series {
                let points: Vec<_> = series.points.iter().map(|point| (point.x, point.y.mean)).collect();
                merged.draw(&label(&series.label), series.style, &points);
            }
        }
        run.notes.iter().for_each(|note| self.note(note));
        self.logs.clone_from(&run.logs);
    }
}

impl Chart {
    /// Adds one seed's points to a series.
    pub(super) fn draw(&mut self, label: &str, style: Style, points: &[(f64, f64)]) {
        let new = || Series { label: label.into(), style, points: Vec::new() };
        let index = place(&mut self.series, |series| series.label == label, new);
        let known = &mut self.series[index].points;
        for &(x, y) in points.iter().filter(|(x, y)| x.is_finite() && y.is_finite()) {
            let at = known.partition_point(|point| point.x < x);
            if style == Style::Scatter || known.get(at).is_none_or(|point| point.x != x) {
                known.insert(at, Point { x, y: Cell::default() });
            }
            known[at].y.add(y);
        }
    }
}

impl Experiment {
    /// Sums up any of this experiment's runs. The order in which they finished changes nothing.
    pub fn report(&self, finished: &[Finished]) -> Report {
        let mut report = Report::default();
        for index in 0..self.run_count().unwrap_or(0) {
            if let Some(run) = finished.iter().find(|run| run.index == index) {
                report.absorb(&run.report, self.place(index).ok().and_then(|place| place.swept));
            }
        }
        if let Ok(preset) = Preset::find(&self.preset) {
            report.notes.insert(0, preset.note.into());
        }
        report
    }
}
