//! One pass over a file: hash it, report progress, and parse it.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

use super::format::{self, Dialect};
use super::input::Input;
use super::record::{Recorder, Recording};
use super::{Damage, Format, LogFile, ReadError, ReadOptions, limits};
use crate::progress::{OnProgress, Progress};

pub struct Scan {
    pub format: Format,
    pub recordings: Vec<(Dialect, Recording)>,
    pub damage: Vec<Damage>,
    pub notes: Vec<String>,
    pub sha256: String,
}

/// Keeps the `chosen` fields, or with `None` those that a flight is made of.
pub fn scan(
    file: &dyn LogFile,
    options: &ReadOptions,
    chosen: Option<&[String]>,
    progress: OnProgress,
) -> Result<Scan, ReadError> {
    if file.size() > limits::FILE_BYTES {
        return Err(ReadError::PastLimit { limit: limits::FILE_BYTES >> 30, of: "GB" });
    }
    let mut source = Metered { inner: file.open()?, hash: Sha256::new(), read: 0, size: file.size(), progress };
    let mut recorder = Recorder::new(chosen);
    let mut input = Input::new(&mut source);
    let dialect = format::parse(&mut input, options, &mut recorder);
    let (damage, failure) = input.finish();
    if let Some(error) = failure {
        return Err(error.into());
    }
    let dialect = dialect?;
    let (recordings, notes) = recorder.finish()?;
    let recordings = recordings.into_iter().map(|recording| (dialect, recording)).collect();
    Ok(Scan { format: dialect.format(), recordings, damage, notes, sha256: format!("{:x}", source.hash.finalize()) })
}

struct Metered<'a, R> {
    inner: R,
    hash: Sha256,
    read: u64,
    size: u64,
    progress: OnProgress<'a>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.hash.update(&buffer[..count]);
        self.read += count as u64;
        (self.progress)(Progress::new("Reading the log", (self.read as f32 / self.size as f32).min(1.0)));
        Ok(count)
    }
}
