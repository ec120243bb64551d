//! Finding the table in a text file: its separator, its header and its decimal mark.

use std::collections::BTreeMap;

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder};

use super::cell::{self, Decimal};
use super::names;
use crate::flight::statistics::quantile;
use crate::log::{ReadError, limits};

pub const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header is among so many first rows.
const TITLE_ROWS: usize = 100;
const SAMPLE_ROWS: usize = 400;

/// The start of a table.
pub struct Head {
    pub separator: u8,
    pub decimal: Decimal,
    /// No two are the same.
    pub names: Vec<String>,
    pub header: ByteRecord,
    /// Where the first row of values starts.
    pub body_offset: usize,
    /// The fewest and the most cells in the first rows, less a few odd ones.
    pub widths: (usize, usize),
    rows: Vec<ByteRecord>,
}

pub fn reader<R: Read>(source: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(source)
}

impl Head {
    /// `None` if these first bytes of a file hold no table of numbers.
    pub fn find(bytes: &[u8], is_whole_file: bool) -> Result<Option<Self>, ReadError> {
        let headers = SEPARATORS.into_iter().filter_map(|separator| header_in(bytes, separator));
        let Some(Candidate { separator, place, known, .. }) = headers.max_by_key(Candidate::merit) else {
            return Ok(None);
        };
        let mut records = reader(bytes, separator).into_byte_records().map_while(Result::ok).skip(place).peekable();
        let Some(header) = records.next() else { return Ok(None) };
        if header.len() > limits::COLUMNS {
            return Err(ReadError::PastLimit { limit: limits::COLUMNS as u64, of: "columns" });
        }
        let mut names: Vec<String> = header.iter().map(|name| String::from_utf8_lossy(name).trim().into()).collect();
        if let Some(units) = records.next_if(|row| holds_units(row, &names)) {
            add_units(&mut names, &units);
        }
        let body_offset = records.peek().and_then(ByteRecord::position).map_or(bytes.len(), |at| at.byte() as usize);
        let mut rows: Vec<ByteRecord> = records.filter(|row| filled(row).next().is_some()).take(SAMPLE_ROWS).collect();
        // The last may be cut short.
        if !is_whole_file && rows.len() > 1 {
            rows.pop();
        }
        let numeric = rows.iter().filter(|row| row.len() == names.len() && filled(row).any(is_value)).count();
        if known < 2 && numeric <= rows.len() / 2 {
            return Ok(None);
        }
        let decimal = Decimal::of(rows.iter().flat_map(filled)).or_else(|cell| match separator {
            // Spreadsheets separate with semicolons just where the comma is the decimal mark.
            b';' => Ok(Decimal::Comma),
            _ => Err(ReadError::DecimalMark(String::from_utf8_lossy(cell).into_owned())),
        })?;
        let width = |share| quantile(rows.iter().map(|row| row.len() as f32), share).unwrap_or(0.0) as usize;
        let widths = (width(0.1), width(0.75));
        Ok(Some(Self { widths, separator, decimal, names: made_distinct(names), header, body_offset, rows }))
    }

    pub fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    /// The first filled cells of a column.
    pub fn cells(&self, column: usize) -> Vec<&[u8]> {
        let cells = self.rows.iter().filter_map(|row| row.get(column)).map(<[u8]>::trim_ascii);
        cells.filter(|cell| !cell.is_empty()).collect()
    }

    pub fn numbers(&self, column: usize) -> Vec<f64> {
        let numbers = self.cells(column).into_iter().filter_map(|cell| self.decimal.number(cell));
        numbers.filter(|number| number.is_finite()).collect()
    }

    /// Whether a column has filled cells, and no number among them.
    pub fn holds_words(&self, column: usize) -> bool {
        self.numbers(column).is_empty() && !self.cells(column).is_empty()
    }
}

/// A row that may be the header.
struct Candidate {
    separator: u8,
    place: usize,
    /// How many of its names are known, and how many it has.
    known: usize,
    width: usize,
}

impl Candidate {
    fn merit(&self) -> (usize, usize) {
        (self.known, self.width)
    }
}

/// The row that is most like a header.
fn header_in(bytes: &[u8], separator: u8) -> Option<Candidate> {
    const CONVINCING: usize = 4;
    let mut best: Option<Candidate> = None;
    for (place, row) in reader(bytes, separator).byte_records().map_while(Result::ok).take(TITLE_ROWS).enumerate() {
        let width = filled(&row).count();
        if width < 2 || filled(&row).filter(|cell| is_value(cell)).count() * 4 > width || row.as_slice().contains(&0) {
            continue;
        }
        let known = filled(&row).take(limits::COLUMNS).filter(|name| names::is_known(&String::from_utf8_lossy(name)));
        let known = known.take(CONVINCING).count();
        if best.as_ref().is_none_or(|best| (known, width) > best.merit()) {
            best = Some(Candidate { separator, place, known, width });
        }
        if known == CONVINCING {
            break;
        }
    }
    best
}

/// Whether a row under the header gives the columns' units. "1" is one.
fn holds_units(row: &ByteRecord, names: &[String]) -> bool {
    let is_unit = |(name, unit): (&String, &[u8])| names::is_unit_of(name, &String::from_utf8_lossy(unit));
    !filled(row).any(|cell| is_value(cell) && cell != b"1") && names.iter().zip(row).any(is_unit)
}

fn add_units(names: &mut [String], units: &ByteRecord) {
    for (name, unit) in names.iter_mut().zip(units) {
        if !cell::is_missing(unit) && !name.ends_with([')', ']']) {
            *name = format!("{name} ({})", String::from_utf8_lossy(unit).trim());
        }
    }
}

pub fn cell_of(row: &ByteRecord, column: usize) -> &[u8] {
    row.get(column).unwrap_or_default().trim_ascii()
}

pub fn filled(row: &ByteRecord) -> impl Iterator<Item = &[u8]> {
    row.iter().map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty())
}

pub fn is_value(cell: &[u8]) -> bool {
    Decimal::Point.number(cell).or_else(|| Decimal::Comma.number(cell)).is_some()
}

fn made_distinct(names: Vec<String>) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let distinct = |name: String| {
        let count = counts.get(&name).map_or(1, |earlier| earlier + 1);
        counts.insert(name.clone(), count);
        if count == 1 { name } else { format!("{name} #{count}") }
    };
    names.into_iter().map(distinct).collect()
}
