//! Tables of text: Lapwing's own CSV, DJI exports, and any other with named columns.

mod cell;
mod dji;
mod fill;
mod guess;
mod mapping;
mod names;
mod notes;
mod rows;
mod table;
mod target;
mod time;
mod words;
mod write;

pub use fill::fill;
pub use mapping::{ColumnSample, MappedColumn, Mapping, Proposal, TargetChoice};
pub use notes::VERSION as CSV_VERSION;
use table::Head;
pub use write::{ExtraColumn, write_csv, write_csv_with};

/// For tables that are not logs.
pub mod text {
    pub use super::cell::{Decimal, is_missing};
    pub use super::table::{SEPARATORS, reader};
}

use super::input::Input;
use super::record::Recorder;
use super::{ReadError, limits};

/// Who wrote a CSV.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Lapwing,
    Dji,
    Other,
}

pub fn parse(input: &mut Input, mapping: Option<&Mapping>, recorder: &mut Recorder) -> Result<Source, ReadError> {
    let start = input.peek(limits::LINE_BYTES);
    let is_whole_file = start.len() < limits::LINE_BYTES;
    let head = Head::find(start, is_whole_file)?.ok_or(ReadError::NotALog("a file of another kind"))?;
    if is_whole_file && !head.has_rows() {
        return Err(ReadError::NoRecords);
    }
    let source = if guess::is_written_by_lapwing(&head) { Source::Lapwing } else { Source::Other };
    if let Some(mapping) = mapping {
        return rows::read(input, &head, &mapping.bind(&head)?, source, recorder).map(|()| source);
    }
    if let Some(bindings) = dji::bind(&head) {
        return rows::read(input, &head, &bindings, Source::Dji, recorder).map(|()| Source::Dji);
    }
    let mut guess = guess::by_name(&head);
    if guess.time_doubt.is_none() && (guess.doubts.is_empty() || recorder.is_exploring()) {
        rows::read(input, &head, &guess.bindings, source, recorder)?;
        if recorder.is_exploring() {
            return Ok(source);
        } else if source == Source::Other {
            guess.check_values(recorder.recording());
        }
    }
    let doubts: Vec<String> = guess.time_doubt.into_iter().chain(guess.doubts).collect();
    if !doubts.is_empty() {
        return Err(mapping::ask(&head, &guess.bindings, doubts));
    }
    if !guess.readings.is_empty() {
        recorder.note(format!("Columns were matched by name: {}.", guess.readings.join(", ")));
    }
    Ok(source)
}
