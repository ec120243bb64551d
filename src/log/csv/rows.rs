//! Reading a table's rows into the recorder, with a message kind for each stream and context channel.

use std::io::{self, Read};

use csv::ByteRecord;

use super::Source;
use super::cell;
use super::mapping::Binding;
use super::table::{self, Head};
use super::target::Target;
use super::time::Time;
use super::words::Words;
use crate::log::input::{CUT_SHORT, Input, UNREADABLE, report};
use crate::log::record::{Field, KindId, Recorder, Storage};
use crate::log::{ReadError, limits};

pub fn read(
    input: &mut Input,
    head: &Head,
    bindings: &[Binding],
    source: Source,
    recorder: &mut Recorder,
    on_row: &mut dyn FnMut(&ByteRecord),
) -> Result<(), ReadError> {
    input.advance(head.body_offset);
    let start = input.offset();
    let mut rows = Rows::new(head, bindings, source, recorder)?;
    let mut reader = table::reader(Watched { input, since_row: 0, last_byte: b'\n', has_ended: false }, head.separator);
    let (mut row, mut damage) = (ByteRecord::new(), Vec::new());
    let too_long =
        |_| ReadError::PastLimit { limit: limits::LINE_BYTES as u64 >> 10, of: "KB in a row, or a quote is left open" };
    while reader.read_byte_record(&mut row).map_err(too_long)? {
        reader.get_mut().since_row = 0;
        on_row(&row);
        let (from, to) = (row.position().map_or(0, csv::Position::byte), reader.position().byte());
        let is_cut = row.len() < head.names.len() && reader.get_ref().ends_inside_line();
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
    /// Bytes read since the last whole row, but for blank lines.
    since_row: usize,
    last_byte: u8,
    has_ended: bool,
}

impl Watched<'_, '_> {
    fn ends_inside_line(&self) -> bool {
        self.has_ended && !is_line_end(self.last_byte)
    }
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.has_ended = count == 0;
        self.last_byte = buffer[..count].last().copied().unwrap_or(self.last_byte);
        if !buffer[..count].iter().copied().all(is_line_end) {
            self.since_row += count;
        }
        if self.since_row > limits::LINE_BYTES { Err(io::ErrorKind::InvalidData.into()) } else { Ok(count) }
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Columns that are recorded together, on the rows where any of them has a value.
struct Group {
    kind: KindId,
    instance: u8,
    members: Vec<Binding>,
}

impl Group {
    fn declare(
        name: &str,
        instance: u8,
        members: Vec<Binding>,
        fields: Vec<Field>,
        recorder: &mut Recorder,
    ) -> Result<Self, ReadError> {
        Ok(Self { kind: recorder.declare(name, fields)?, instance, members })
    }

    /// One for each stream and each context channel.
    fn of_flight(bindings: &[Binding], recorder: &mut Recorder) -> Result<Vec<Self>, ReadError> {
        let field = |member: &Binding| match member.target {
            Target::Channel(channel, _) => Field { name: channel.name().into(), storage: Storage::Narrow },
            Target::Context(name) => Field { name: name.to_string(), storage: Storage::Narrow },
            Target::Other(other) => Field { name: other.to_string(), storage: Storage::Wide },
        };
        let mut groups = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            let shares_stream = |other: &&Binding| other.target.stream() == binding.target.stream();
            let (name, instance, members) = match (binding.target, binding.target.stream()) {
                (Target::Context(name), _) => (name.to_string(), 0, vec![*binding]),
                (_, Some((sensor, instance))) if !bindings[..index].iter().any(|other| shares_stream(&other)) => {
                    (sensor.name().into(), instance, bindings.iter().filter(shares_stream).copied().collect())
                }
                _ => continue,
            };
            let fields = members.iter().map(field).collect();
            groups.push(Self::declare(&name, instance, members, fields, recorder)?);
        }
        Ok(groups)
    }

    /// For the field explorer: each column alone, under its own name and in its own unit.
    fn of_columns(head: &Head, recorder: &mut Recorder) -> Result<Vec<Self>, ReadError> {
        let alone = |(column, name): (usize, &String)| {
            let unchanged = Binding { column, target: Target::TIME, unit: None, reversed: false };
            Self::declare("", 0, vec![unchanged], vec![Field { name: name.clone(), storage: Storage::Wide }], recorder)
        };
        head.names.iter().enumerate().map(alone).collect()
    }
}

struct Rows<'a> {
    head: &'a Head,
    source: Source,
    time: Time,
    groups: Vec<Group>,
    words: Words,
    values: Vec<f64>,
    /// Its column's name, and its text.
    first_unreadable: Option<(&'a str, String)>,
}

impl<'a> Rows<'a> {
    fn new(head: &'a Head, bindings: &[Binding], source: Source, recorder: &mut Recorder) -> Result<Self, ReadError> {
        let time = bindings.iter().find(|binding| binding.target == Target::TIME).ok_or(ReadError::NoRecords)?;
        let (groups, mut words) = if recorder.is_exploring() {
            (Group::of_columns(head, recorder)?, Words::default())
        } else {
            (Group::of_flight(bindings, recorder)?, Words::new(bindings, recorder)?)
        };
        if source == Source::Dji {
            words.dji = super::dji::Said::new(&head.names);
        }
        Ok(Self {
            head,
            source,
            time: Time::new(head, *time),
            groups,
            words,
            values: Vec::new(),
            first_unreadable: None,
        })
    }

    /// Takes one row, or says why it is of no use.
    fn take(&mut self, row: &ByteRecord, recorder: &mut Recorder) -> Result<Option<&'static str>, ReadError> {
        let cell = |column| table::cell_of(row, column);
        // DJI exporters leave commas unquoted in their last columns.
        let spills = self.source != Source::Dji && (self.head.names.len()..row.len()).any(|at| !cell(at).is_empty());
        if spills || memchr::memchr(0, row.as_slice()).is_some() {
            return Ok(Some(if spills { "rows with more cells than the header has names" } else { UNREADABLE }));
        }
        let Some(time_s) = self.time.read(self.head, cell(self.time.binding.column)) else {
            self.time.follows_header |= *row == self.head.header;
            let is_filler = table::filled(row).next().is_none() || *row == self.head.header || is_comment(row);
            return Ok((!is_filler).then_some("rows without a readable time"));
        };
        if self.time.starts_again(time_s) {
            recorder.start_session()?;
            self.words.start_again();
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
                    self.first_unreadable = Some((&self.head.names[member.column], cell::excerpt(text)));
                }
                // Lapwing writes NaN for a row that was logged without a value. Others write it for no row.
                has_value |= value.is_some_and(|value| !value.is_nan() || self.source == Source::Lapwing);
                self.values.push(value.map_or(f64::NAN, |value| member.convert(value)));
            }
            if has_value {
                recorder.push(group.kind, group.instance, time_s, &self.values[..])?;
            }
        }
        self.words.take(row, time_s, recorder).map(|()| None)
    }
}

/// A spreadsheet's error before numbers, such as `#REF!`, `#N/A` or `####`, is no comment.
fn is_comment(row: &ByteRecord) -> bool {
    let Some(text) = table::cell_of(row, 0).strip_prefix(b"#") else { return false };
    let is_error = match text {
        [word @ .., b'!' | b'?'] => !word.contains(&b' '),
        _ => !text.is_empty() && text.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'/' | b'#')),
    };
    !(is_error && table::filled(row).any(table::is_value))
}
