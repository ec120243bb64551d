//! The files that callers lend to the engine.

use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// A file that the caller lends to the engine: on disk, dropped on the page, or in memory.
pub trait LogFile {
    fn name(&self) -> &str;
    fn size(&self) -> u64;
    /// Starts reading from the first byte. It may be called again.
    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>>;
}

/// Among many files, failing to read one that is named so is an error. The rest are passed over, like photos.
pub fn is_named_as_log(path: &Path) -> bool {
    ends_in(path, &["ulg", "ulge", "bin", "log", "tlog", "bbl", "bfl", "csv", "txt", "dat"])
}

pub fn is_named_as_archive(path: &Path) -> bool {
    ends_in(path, &["gz", "zip"])
}

fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub struct MemoryFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl LogFile for MemoryFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(Box::new(Cursor::new(&self.bytes)))
    }
}
