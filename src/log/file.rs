//! The files that callers lend to the engine.

use std::io::{self, Cursor, Read, Seek};

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// A file that the caller lends to the engine: on disk, dropped on the page, or in memory.
pub trait LogFile {
    fn name(&self) -> &str;
    fn size(&self) -> u64;
    /// Starts reading from the first byte. It may be called again.
    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>>;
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
