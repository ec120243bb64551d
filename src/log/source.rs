//! One pass over a file: hash it, report progress, unpack it, and parse each log in it.

use std::cell::Cell;
use std::io::{self, Read, Write};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::format::{self, Dialect};
use super::input::{Input, report};
use super::record::{Recorder, Recording};
use super::{Damage, Format, LogFile, ReadError, ReadOptions, foreign, limits};
use crate::progress::{OnProgress, Progress};

const ZIP: &[u8] = b"PK\x03\x04";
const GZIP: &[u8] = b"\x1F\x8B\x08";
const BROKEN_STREAM: &str = "the compressed data is damaged or cut short; the last values may be wrong";
const TOO_LARGE: ReadError = ReadError::PastLimit { limit: limits::FILE_BYTES >> 30, of: "GB" };

pub struct Scan {
    /// Of the first log, if an archive holds several.
    pub format: Format,
    pub recordings: Vec<(Dialect, Recording)>,
    pub damage: Vec<Damage>,
    pub notes: Vec<String>,
}

/// Keeps the `chosen` fields, or with `None` those that a flight is made of. All the file goes through `hash`.
pub fn scan(
    file: &dyn LogFile,
    options: &ReadOptions,
    chosen: Option<&[String]>,
    mut hash: Option<&mut dyn Write>,
    progress: OnProgress,
) -> Result<Scan, ReadError> {
    if file.size() > limits::FILE_BYTES {
        return Err(TOO_LARGE);
    }
    let mut start = [0; ZIP.len()];
    let is_zip = file.open()?.read_exact(&mut start).is_ok() && start == ZIP;
    let mut scanner = Scanner { options, recorder: Recorder::new(chosen), dialects: Vec::new(), damage: Vec::new() };
    let mut failure = None;
    if is_zip {
        scanner.archive(file, progress)?;
        if let Some(hash) = hash {
            io::copy(&mut file.open()?, hash)?;
        }
    } else {
        let (mut inner, mut read) = (file.open()?, 0);
        let mut source = Tap(&mut |buffer| {
            let count = inner.read(buffer).inspect_err(|error| failure = Some(io::Error::other(error.to_string())))?;
            hash.iter_mut().try_for_each(|hash| hash.write_all(&buffer[..count]))?;
            read += count as u64;
            progress(reading(read, file.size()));
            Ok(count)
        });
        let result = scanner.log(&mut source, &Cell::new(0)).and_then(|()| Ok(io::copy(&mut source, &mut io::sink())?));
        failure.map_or(result.map(drop), |failure| Err(failure.into()))?;
    }
    let (recordings, notes) = scanner.recorder.finish()?;
    let format = scanner.dialects.first().ok_or(ReadError::NoRecords)?.format();
    let recordings = scanner.dialects.into_iter().zip(recordings).collect();
    Ok(Scan { format, recordings, damage: scanner.damage, notes })
}

fn reading(done: u64, total: u64) -> Progress {
    Progress::new("Reading the log", (done as f32 / total as f32).min(1.0))
}

/// A reader made of a closure.
struct Tap<'a>(&'a mut dyn FnMut(&mut [u8]) -> io::Result<usize>);

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}

struct Scanner<'a> {
    options: &'a ReadOptions,
    recorder: Recorder<'a>,
    /// One for each of the recorder's sessions that has rows.
    dialects: Vec<Dialect>,
    damage: Vec<Damage>,
}

impl Scanner<'_> {
    /// Parses one log, gzipped or not. `unpacked` counts what compressed data has grown to.
    fn log(&mut self, source: &mut dyn Read, unpacked: &Cell<u64>) -> Result<(), ReadError> {
        let mut input = Input::new(source);
        if input.peek(GZIP.len()) != GZIP {
            return self.parse(input, unpacked);
        }
        let mut decoder = MultiGzDecoder::new(input);
        self.parse(Input::new(&mut Tap(&mut |buffer| counted(&mut decoder, buffer, unpacked))), unpacked)
    }

    fn parse(&mut self, mut input: Input, unpacked: &Cell<u64>) -> Result<(), ReadError> {
        self.recorder.start_session()?;
        let dialect = format::parse(&mut input, self.options, &mut self.recorder);
        let end = input.offset();
        let (damage, failure) = input.finish();
        let dialect = match dialect {
            _ if unpacked.get() > limits::FILE_BYTES => Err(TOO_LARGE),
            Err(_) if failure.is_some() => Err(ReadError::Archive("is damaged".into())),
            Ok(_) if self.recorder.sessions() == self.dialects.len() => Err(ReadError::NoRecords),
            other => other,
        };
        let dialect = dialect.inspect_err(|_| self.recorder.keep_sessions(self.dialects.len()))?;
        self.dialects.resize(self.recorder.sessions(), dialect);
        damage.iter().for_each(|lost| report(&mut self.damage, lost.offset, lost.bytes, &lost.reason));
        if failure.is_some() {
            report(&mut self.damage, end, 0, BROKEN_STREAM);
        }
        Ok(())
    }

    /// Parses every log in a zip file, in the order of their names.
    fn archive(&mut self, file: &dyn LogFile, progress: OnProgress) -> Result<(), ReadError> {
        let unreadable = |error: zip::result::ZipError| ReadError::Archive(format!("cannot be opened ({error})"));
        let mut archive = ZipArchive::new(file.open()?).map_err(unreadable)?;
        let is_hidden = |name: &str| name.split('/').any(|part| part.starts_with('.') || part == "__MACOSX");
        let mut names: Vec<String> =
            archive.file_names().filter(|it| !it.ends_with('/') && !is_hidden(it)).map(Into::into).collect();
        tiny_sort::stable::sort(&mut names);
        if names.iter().any(|name| name == "[Content_Types].xml" || name == "mimetype") {
            return Err(ReadError::NotALog(foreign::WORKBOOK));
        } else if names.len() > limits::ARCHIVED_FILES {
            return Err(ReadError::PastLimit { limit: limits::ARCHIVED_FILES as u64, of: "files in an archive" });
        }
        let total = archive.decompressed_size().map_or(u64::MAX, |total| total.min(u64::MAX.into()) as u64);
        let (unpacked, mut refusal) = (Cell::new(0), None);
        for name in &names {
            let first = self.dialects.len() + 1;
            let result = archive.by_name(name).map_err(unreadable).and_then(|mut entry| {
                let fits = entry.size().saturating_add(unpacked.get()) <= limits::FILE_BYTES;
                let mut source = Tap(&mut |buffer| {
                    progress(reading(unpacked.get(), total));
                    counted(&mut entry, buffer, &unpacked)
                });
                if fits { self.log(&mut source, &unpacked) } else { Err(TOO_LARGE) }
            });
            match result {
                Ok(()) if names.len() == 1 => {}
                Ok(()) if first == self.dialects.len() => self.recorder.note(format!("Flight {first} is {name}.")),
                Ok(()) => self.recorder.note(format!("Flights {first} to {} are {name}.", self.dialects.len())),
                Err(error @ ReadError::PastLimit { .. }) => return Err(error),
                Err(error) => {
                    self.recorder.note(format!("{name} was left out: {error}."));
                    // What is wrong with a log says more than that a photo is none.
                    refusal = refusal.filter(|first| !matches!(first, ReadError::NotALog(_))).or(Some(error));
                }
            }
        }
        if self.dialects.is_empty() { Err(refusal.unwrap_or(ReadError::NotALog("an empty archive"))) } else { Ok(()) }
    }
}

/// Reads unpacked bytes, and ends early once they are past the limit.
fn counted(source: &mut dyn Read, buffer: &mut [u8], unpacked: &Cell<u64>) -> io::Result<usize> {
    let count = if unpacked.get() > limits::FILE_BYTES { 0 } else { source.read(buffer)? };
    unpacked.set(unpacked.get() + count as u64);
    Ok(count)
}
