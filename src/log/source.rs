//! One pass over a file: hash it, report progress, unpack it, and parse each log in it.

use std::cell::Cell;
use std::io::{self, Read, Write};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::format::{self, Dialect};
use super::input::{Input, report};
use super::record::{Recorder, Recording};
use super::ulog::csv::{self as ulog2csv, Gathered};
use super::{Damage, Format, LogFile, Origin, ReadError, ReadOptions, foreign, limits, px4};
use crate::progress::{OnProgress, Progress};

const ZIP: &[u8] = b"PK\x03\x04";
const GZIP: &[u8] = b"\x1F\x8B\x08";
const BROKEN_STREAM: &str = "the compressed data is damaged or cut short; the last values may be wrong";
const TOO_LARGE: ReadError = ReadError::PastLimit { limit: limits::FILE_BYTES >> 30, of: "GB" };

pub struct Scan {
    /// Of the first log, if an archive holds several.
    pub format: Format,
    pub recordings: Vec<(Dialect, Recording)>,
    pub origins: Vec<Origin>,
    /// About the file as a whole.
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
    let mut scanner = Scanner { options, recorder: Recorder::new(chosen), dialects: Vec::new(), origins: Vec::new() };
    let (mut failure, mut left_out) = (None, Vec::new());
    if is_zip {
        left_out = scanner.archive(file, progress)?;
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
    Ok(Scan { format, recordings, origins: scanner.origins, notes: [left_out, notes].concat() })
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
    origins: Vec<Origin>,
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
        let mut damage = Vec::new();
        let dialect = match input.peek(ulog2csv::HEADING.len()) == ulog2csv::HEADING.as_bytes() {
            true => self.joined_topics(&mut input, &mut damage),
            false => format::parse(&mut input, self.options, &mut self.recorder),
        };
        let is_broken = add_damage(input, "", &mut damage);
        let dialect = dialect.map_err(|error| if is_broken { ReadError::Archive("is damaged".into()) } else { error });
        self.close(dialect, damage, unpacked)
    }

    /// Parses the files of `ulog2csv`, which the caller has joined into one.
    fn joined_topics(&mut self, input: &mut Input, damage: &mut Vec<Damage>) -> Result<Dialect, ReadError> {
        for _ in 0..limits::ARCHIVED_FILES {
            let Some((topic, bytes)) = ulog2csv::read_heading(input) else { break };
            self.topic(&topic, &mut input.take(bytes), damage)?;
        }
        if !input.peek(1).is_empty() {
            input.resynchronise(|_| false);
        }
        Ok(Dialect::Px4)
    }

    fn topic(&mut self, topic: &str, source: &mut dyn Read, damage: &mut Vec<Damage>) -> Result<(), ReadError> {
        self.recorder.want(px4::WANTED);
        self.recorder.note(ulog2csv::NOTE.into());
        let mut input = Input::new(source);
        ulog2csv::parse(topic, &mut input, &mut self.recorder)?;
        io::copy(&mut input, &mut io::sink())?;
        add_damage(input, &format!("in {topic}, "), damage);
        Ok(())
    }

    /// Keeps the sessions of the log that was just parsed, or on an error forgets them.
    fn close(
        &mut self,
        dialect: Result<Dialect, ReadError>,
        damage: Vec<Damage>,
        unpacked: &Cell<u64>,
    ) -> Result<(), ReadError> {
        let (flights, notes) = (self.dialects.len()..self.recorder.sessions(), self.recorder.take_notes());
        let dialect = match dialect {
            _ if unpacked.get() > limits::FILE_BYTES => Err(TOO_LARGE),
            Ok(_) if flights.is_empty() => Err(ReadError::NoRecords),
            other => other,
        };
        let dialect = dialect.inspect_err(|_| self.recorder.keep_sessions(flights.start))?;
        self.dialects.resize(flights.end, dialect);
        self.origins.push(Origin { path: String::new(), flights, damage, notes });
        Ok(())
    }

    /// Parses every log in a zip file, in the order of their names, and says which files it left out.
    fn archive(&mut self, file: &dyn LogFile, progress: OnProgress) -> Result<Vec<String>, ReadError> {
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
        let unpacked = Cell::new(0);
        let mut unpack = |place: usize, parse: &mut dyn FnMut(&mut dyn Read) -> Result<(), ReadError>| {
            let mut entry = archive.by_name(&names[place]).map_err(unreadable)?;
            if entry.size().saturating_add(unpacked.get()) > limits::FILE_BYTES {
                return Err(TOO_LARGE);
            }
            parse(&mut Tap(&mut |buffer| {
                progress(reading(unpacked.get(), total));
                counted(&mut entry, buffer, &unpacked)
            }))
        };
        let (mut left_out, mut refusal) = (Vec::new(), None);
        for gathered in ulog2csv::gather(&Vec::from_iter(names.iter().map(String::as_str))) {
            let (path, result) = match gathered {
                Gathered::Alone(place) => (names[place].clone(), unpack(place, &mut |it| self.log(it, &unpacked))),
                Gathered::Topics { pattern, files } => {
                    self.recorder.start_session()?;
                    let mut damage = Vec::new();
                    let read = |(topic, place)| unpack(place, &mut |it| self.topic(topic, it, &mut damage));
                    let dialect = files.into_iter().try_for_each(read).map(|()| Dialect::Px4);
                    (pattern, self.close(dialect, damage, &unpacked))
                }
            };
            match (result, self.origins.last_mut()) {
                (Err(error @ ReadError::PastLimit { .. }), _) => return Err(error),
                (Err(error), _) => {
                    left_out.push(format!("{path} was left out: {error}."));
                    // What is wrong with a log says more than that a photo is none.
                    refusal = refusal.filter(|first| !matches!(first, ReadError::NotALog(_))).or(Some(error));
                }
                (Ok(()), Some(origin)) => origin.path = path,
                (Ok(()), None) => {}
            }
        }
        match &mut self.origins[..] {
            [] => return Err(refusal.unwrap_or(ReadError::NotALog("an empty archive"))),
            [only] => only.path.clear(),
            _ => {}
        }
        left_out.truncate(limits::NOTES);
        Ok(left_out)
    }
}

/// Adds what an input lost to a list, each reason after `place`. Says whether its stream broke off.
fn add_damage(input: Input, place: &str, damage: &mut Vec<Damage>) -> bool {
    let end = input.offset();
    let (lost, failure) = input.finish();
    lost.iter().for_each(|lost| report(damage, lost.offset, lost.bytes, &format!("{place}{}", lost.reason)));
    if failure.is_some() {
        report(damage, end, 0, &format!("{place}{BROKEN_STREAM}"));
    }
    failure.is_some()
}

/// Reads unpacked bytes, and ends early once they are past the limit.
fn counted(source: &mut dyn Read, buffer: &mut [u8], unpacked: &Cell<u64>) -> io::Result<usize> {
    let count = if unpacked.get() > limits::FILE_BYTES { 0 } else { source.read(buffer)? };
    unpacked.set(unpacked.get() + count as u64);
    Ok(count)
}
