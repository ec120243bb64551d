//! Telling formats apart by their content.

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::input::{Input, is_filler};
use super::record::{Recorder, Recording};
use super::{ReadError, ReadOptions, ardupilot, dataflash, px4, ulog};
use crate::flight::Flight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    Ulog,
    /// ArduPilot's .bin, or the same as a text .log.
    Dataflash,
    Tlog,
    Blackbox,
    Csv,
}

/// What a recording's tables mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Px4,
    Ardupilot,
}

/// How much of a file's start decides its format.
const HEAD_BYTES: usize = 64 << 10;

/// Recognises the format and runs its parser.
pub fn parse(input: &mut Input, _options: &ReadOptions, recorder: &mut Recorder) -> Result<Dialect, ReadError> {
    let head = input.peek(HEAD_BYTES);
    if head.starts_with(ulog::MAGIC) {
        recorder.want(px4::WANTED);
        ulog::parse(input, recorder).map(|()| Dialect::Px4)
    } else if dataflash::is_binary(head) {
        recorder.want(ardupilot::WANTED);
        dataflash::parse_binary(input, recorder).map(|()| Dialect::Ardupilot)
    } else if dataflash::is_text(head) {
        recorder.want(ardupilot::WANTED);
        dataflash::parse_text(input, recorder).map(|()| Dialect::Ardupilot)
    } else if head.iter().all(|&byte| is_filler(byte)) {
        Err(ReadError::Blank)
    } else {
        Err(ReadError::NotALog("some other kind of file"))
    }
}

impl Dialect {
    pub fn format(self) -> Format {
        match self {
            Self::Px4 => Format::Ulog,
            Self::Ardupilot => Format::Dataflash,
        }
    }

    pub fn flight(self, recording: Recording, notes: &mut Vec<String>) -> Flight {
        let mut draft = Draft::default();
        match self {
            Self::Px4 => px4::fill(&mut draft, &recording),
            Self::Ardupilot => ardupilot::fill(&mut draft, &recording),
        }
        draft.finish(recording, notes)
    }
}
