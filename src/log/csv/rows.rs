//! Reading a table's rows into the recorder, with a message kind for each stream and context channel.

use std::cell::Cell;
use std::io::{self, Read};

use csv::ByteRecord;

use super::Source;
use super::cell;
use super::mapping::Binding;
use super::table::{self, Head};
use super::target::{Other, Target};
use super::time::Time;
use crate::flight::{Context, EventLevel};
use crate::log::input::{CUT_SHORT, Input, UNREADABLE, report};
use crate::log::record::{Field, KindId, Recorder, Row, Storage, mode_key};
use crate::log::{ReadError, limits};

pub fn read(
    input: &mut Input,
    head: &Head,
    bindings: &[Binding],
    source: Source,
    recorder: &mut Recorder,
) -> Result<(), ReadError> {
    input.advance(head.body_offset);
    let start = input.offset();
    let mut rows = Rows::new(head, bindings, source, recorder)?;
    let (since_row, last_byte, has_ended) = (Cell::new(0), Cell::new(b'\n'), Cell::new(false));
    let mut reader = table::reader(
        Watched { input, since_row: &since_row, last_byte: &last_byte, has_ended: &has_ended },
        head.separator,
    );
    let (mut row, mut damage) = (ByteRecord::new(), Vec::new());
    let too_long =
        |_| ReadError::PastLimit { limit: limits::LINE_BYTES as u64 >> 10, of: "KB in a row, or a quote is left open" };
    while reader.read_byte_record(&mut row).map_err(too_long)? {
        since_row.set(0);
        let (from, to) = (row.position().map_or(0, csv::Position::byte), reader.position().byte());
        let is_cut = row.len() < head.names.len() && has_ended.get() && !matches!(last_byte.get(), b'\n' | b'\r');
        if let Some(reason) = if is_cut { Some(CUT_SHORT) } else { rows.take(&row, recorder)? } {
            report(&mut damage, start + from, to - from, reason);
        }
    }
    input.adopt(damage);
    if let Some((name, text)) = rows.first_unreadable {
        recorder.note(format!("Cells that are not numbers were left out, such as {text:?} in the column {name:?}."));
    }
    Ok(())
}

/// Stops a row that never ends, and remembers how the file ends.
struct Watched<'a, 'b> {
    input: &'a mut Input<'b>,
    since_row: &'a Cell<usize>,
    last_byte: &'a Cell<u8>,
    has_ended: &'a Cell<bool>,
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.has_ended.set(count == 0);
        self.last_byte.set(buffer[..count].last().copied().unwrap_or(self.last_byte.get()));
        let filled = buffer[..count].iter().any(|byte| !matches!(byte, b'\r' | b'\n'));
        self.since_row.set(self.since_row.get() + if filled { count } else { 0 });
        if self.since_row.get() > limits::LINE_BYTES { Err(io::ErrorKind::InvalidData.into()) } else { Ok(count) }
    }
}

/// Columns that are recorded together, on the rows where any of them has a value.
struct Group {
    kind: KindId,
    instance: u8,
    members: Vec<Binding>,
}

struct Rows<'a> {
    head: &'a Head,
    source: Source,
    time: Time,
    groups: Vec<Group>,
    /// The column of mode names, and the names so far.
    modes: Option<(usize, KindId, Vec<Vec<u8>>)>,
    /// The column of messages, and the last one.
    messages: Option<(usize, Vec<u8>)>,
    notes: Option<(usize, KindId)>,
    values: Vec<f64>,
    first_unreadable: Option<(&'a str, String)>,
}

impl<'a> Rows<'a> {
    fn new(head: &'a Head, bindings: &[Binding], source: Source, recorder: &mut Recorder) -> Result<Self, ReadError> {
        let time = bindings.iter().find(|binding| binding.target == Target::TIME).ok_or(ReadError::NoRecords)?;
        let mut rows = Self {
            head,
            source,
            time: Time::new(head, *time),
            groups: Vec::new(),
            modes: None,
            messages: None,
            notes: None,
            values: Vec::new(),
            first_unreadable: None,
        };
        let field = |name: String, storage| Field { name, storage };
        if recorder.is_exploring() {
            for (column, name) in head.names.iter().enumerate() {
                let members = vec![Binding { column, target: Target::TIME, unit: None, reversed: false }];
                let kind = recorder.declare("", vec![field(name.clone(), Storage::Wide)])?;
                rows.groups.push(Group { kind, instance: 0, members });
            }
            return Ok(rows);
        }
        for (index, binding) in bindings.iter().enumerate() {
            let mut alone = |name: String, storage| recorder.declare(&name.clone(), vec![field(name, storage)]);
            match (binding.target, binding.target.stream()) {
                (Target::Other(Other::ModeName), _) => {
                    rows.modes = Some((binding.column, alone(Context::Mode.to_string(), Storage::Narrow)?, Vec::new()));
                }
                (Target::Other(Other::Message), _) => rows.messages = Some((binding.column, Vec::new())),
                (note @ Target::Other(Other::Note), _) => {
                    rows.notes = Some((binding.column, alone(note.to_string(), Storage::Text)?));
                }
                (Target::Context(name), _) => {
                    let kind = alone(name.to_string(), Storage::Narrow)?;
                    rows.groups.push(Group { kind, instance: 0, members: vec![*binding] });
                }
                (_, stream @ Some((sensor, instance)))
                    if bindings[..index].iter().all(|it| it.target.stream() != stream) =>
                {
                    let members: Vec<Binding> =
                        bindings.iter().filter(|it| it.target.stream() == stream).copied().collect();
                    let fields = members.iter().map(|member| match member.target {
                        Target::Channel(channel, _) => field(channel.name().into(), Storage::Narrow),
                        other => field(other.to_string(), Storage::Wide),
                    });
                    rows.groups.push(Group {
                        kind: recorder.declare(sensor.name(), fields.collect())?,
                        instance,
                        members,
                    });
                }
                _ => {}
            }
        }
        Ok(rows)
    }

    /// Takes one row, or says why it is of no use.
    fn take(&mut self, row: &ByteRecord, recorder: &mut Recorder) -> Result<Option<&'static str>, ReadError> {
        let cell = |column: usize| row.get(column).unwrap_or_default().trim_ascii();
        // DJI exporters leave commas unquoted in their last columns.
        let spills = self.source != Source::Dji && (self.head.names.len()..row.len()).any(|at| !cell(at).is_empty());
        if spills || memchr::memchr(0, row.as_slice()).is_some() {
            return Ok(Some(if spills { "rows with more cells than the header has names" } else { UNREADABLE }));
        }
        let Some(time_s) = self.time.read(self.head, cell(self.time.binding.column)) else {
            self.time.follows_header |= *row == self.head.header;
            let is_filler =
                table::filled(row).next().is_none() || *row == self.head.header || cell(0).starts_with(b"#");
            return Ok((!is_filler).then_some("rows without a readable time"));
        };
        if self.time.starts_again(time_s) {
            recorder.start_session()?;
            self.modes.iter_mut().for_each(|(.., names)| names.clear());
        }
        for group in &self.groups {
            self.values.clear();
            let mut has_value = false;
            for member in &group.members {
                let text = cell(member.column);
                let value = if text.is_empty() { None } else { self.head.decimal.value(text) };
                if value.is_none()
                    && self.first_unreadable.is_none()
                    && !cell::is_missing(text)
                    && !recorder.is_exploring()
                {
                    let start = String::from_utf8_lossy(&text[..text.len().min(40)]).into_owned();
                    self.first_unreadable = Some((&self.head.names[member.column], start));
                }
                // Lapwing writes NaN for a row that was logged without a value. Others write it for no row.
                has_value |= value.is_some_and(|value| !value.is_nan() || self.source == Source::Lapwing);
                self.values.push(value.map_or(f64::NAN, |value| member.convert(value)));
            }
            if has_value {
                recorder.push(group.kind, group.instance, time_s, &self.values[..])?;
            }
        }
        self.take_text(time_s, cell, recorder).map(|()| None)
    }

    fn take_text<'r>(
        &mut self,
        time_s: f64,
        cell: impl Fn(usize) -> &'r [u8],
        to: &mut Recorder,
    ) -> Result<(), ReadError> {
        const MOST_MODES: usize = 256;
        if let Some((column, kind, names)) = self.modes.as_mut().filter(|(column, ..)| !cell(*column).is_empty()) {
            let name = cell(*column);
            let mode = names.iter().position(|known| known == name).unwrap_or(names.len());
            if mode == names.len() && mode < MOST_MODES {
                names.push(name.to_vec());
                to.recording().set_info(&mode_key(mode as u32), String::from_utf8_lossy(name).into_owned());
            }
            to.push(*kind, 0, time_s, &[mode as f64][..])?;
        }
        if let Some((column, last)) = self.messages.as_mut().filter(|(column, last)| cell(*column) != *last) {
            cell(*column).clone_into(last);
            to.recording().say(time_s, EventLevel::Info, String::from_utf8_lossy(last).into_owned());
        }
        match self.notes {
            Some((column, kind)) if !cell(column).is_empty() => to.push(kind, 0, time_s, &Text(cell(column))),
            _ => Ok(()),
        }
    }
}

struct Text<'a>(&'a [u8]);

impl Row for Text<'_> {
    fn number(&self, _field: usize) -> f64 {
        f64::NAN
    }

    fn text(&self, _field: usize) -> String {
        String::from_utf8_lossy(self.0).into_owned()
    }
}
