//! Writing a flight as Lapwing's CSV: a row for each time at which anything has a sample.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::notes;
use crate::flight::{Flight, Signal, with_instance};
use crate::log::printable;

/// A further column, such as `gyro_x_sigma`. Reading a CSV ignores it.
pub struct ExtraColumn<'a> {
    pub name: String,
    pub signal: Signal<'a>,
}

/// Reading the result gives exactly this flight again.
pub fn write_csv(flight: &Flight, output: &mut dyn Write) -> io::Result<()> {
    write(flight, &[], notes::of(flight), output)
}

pub fn write_repaired_csv(flight: &Flight, extra: &[ExtraColumn], output: &mut dyn Write) -> io::Result<()> {
    let mut notes = notes::of(flight);
    notes.insert(1, (f64::NEG_INFINITY, notes::REPAIRED.into()));
    write(flight, extra, notes, output)
}

fn write(flight: &Flight, extra: &[ExtraColumn], notes: Vec<(f64, String)>, output: &mut dyn Write) -> io::Result<()> {
    let mut header = vec!["time_s".to_owned()];
    let mut groups = Vec::new();
    for stream in &flight.streams {
        header.extend(stream.sensor.channels().iter().map(|channel| with_instance(channel.name(), stream.instance)));
        let columns = stream.columns.iter().map(Vec::as_slice).collect();
        groups.push(Group { time_s: &stream.time_s, columns, marks_empty_rows: true });
    }
    let context = flight.context.iter().map(|(name, series)| (name.to_string(), series.signal()));
    for (name, signal) in context.chain(extra.iter().map(|column| (column.name.clone(), column.signal))) {
        header.push(name);
        groups.push(Group { time_s: signal.time_s, columns: vec![signal.values], marks_empty_rows: false });
    }
    header.push(notes::COLUMN.into());

    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(&header)?;
    let mut notes = notes.into_iter().peekable();
    let mut cell = String::new();
    let mut time_s = 0.0;
    loop {
        let next_s = groups.iter().filter_map(|group| group.time_s.first().copied()).reduce(f64::min);
        // Notes that outnumber the rows get rows of their own, at the last time.
        let note = notes.next_if(|(due_s, _)| next_s.is_none_or(|next_s| *due_s <= next_s));
        if next_s.is_none() && note.is_none() {
            return writer.flush();
        }
        time_s = next_s.unwrap_or(time_s);
        write_number(&mut writer, &mut cell, time_s)?;
        for group in &mut groups {
            group.write_row(time_s, &mut writer, &mut cell)?;
        }
        writer.write_record([note.map(|(_, text)| printable(&text)).unwrap_or_default()])?;
    }
}

/// Columns that share their times, less the rows already written.
struct Group<'a> {
    time_s: &'a [f64],
    columns: Vec<&'a [f32]>,
    /// Whether a row with no value is written as NaN, so that "no fix" differs from "not logged".
    marks_empty_rows: bool,
}

impl Group<'_> {
    fn write_row(
        &mut self,
        time_s: f64,
        writer: &mut csv::Writer<&mut dyn Write>,
        cell: &mut String,
    ) -> csv::Result<()> {
        let Some((_, later)) = self.time_s.split_first().filter(|(first, _)| **first <= time_s || first.is_nan())
        else {
            return self.columns.iter().try_for_each(|_| writer.write_field(""));
        };
        self.time_s = later;
        let marked = self.marks_empty_rows && self.columns.iter().all(|column| column[0].is_nan());
        for column in &mut self.columns {
            if column[0].is_nan() && !marked { writer.write_field("") } else { write_number(writer, cell, column[0]) }?;
            *column = &column[1..];
        }
        Ok(())
    }
}

/// The shortest digits that read back as the same number.
fn write_number(
    writer: &mut csv::Writer<&mut dyn Write>,
    cell: &mut String,
    number: impl std::fmt::Display,
) -> csv::Result<()> {
    cell.clear();
    write!(cell, "{number}").map_err(io::Error::other)?;
    writer.write_field(&cell)
}
