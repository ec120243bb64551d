//! The files of a `ulog2csv` log on disk, read as one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::slice;

use lapwing::log::{Gathered, ReadSeek, gather, heading};

/// Each file's heading, path and size.
pub struct Topics(Vec<(String, PathBuf, u64)>);

impl Topics {
    /// The log that a pattern such as `logs/log_81_*.csv` stands for, or the only one in a folder.
    pub fn at(path: &Path) -> Option<Self> {
        let (folder, prefix) = match path.is_dir() {
            true => (path, None),
            false => (path.parent()?, Some(path.file_name()?.to_str()?.strip_suffix("*.csv")?)),
        };
        let entries = Path::new(".").join(folder).read_dir().ok()?;
        let mut names: Vec<String> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        names.retain(|name| !name.starts_with('.') && name.starts_with(prefix.unwrap_or_default()));
        let mut logs =
            gather(&Vec::from_iter(names.iter().map(String::as_str))).into_iter().filter_map(|it| match it {
                Gathered::Topics { pattern, files } if prefix.is_none() || prefix == pattern.strip_suffix("*.csv") => {
                    Some(files)
                }
                _ => None,
            });
        let (Some(files), None) = (logs.next(), logs.next()) else { return None };
        let part = |(topic, place): (&str, usize)| {
            let path = folder.join(&names[place]);
            let size = path.metadata().map_or(0, |metadata| metadata.len());
            (heading(topic, size), path, size)
        };
        Some(Self(files.into_iter().map(part).collect()))
    }

    pub fn size(&self) -> u64 {
        self.0.iter().map(|(heading, _, size)| heading.len() as u64 + size).sum()
    }

    pub fn open(&self) -> Box<dyn ReadSeek + '_> {
        Box::new(Joined { part: Box::new(io::empty()), rest: self.0.iter() })
    }
}

struct Joined<'a> {
    part: Box<dyn Read + 'a>,
    rest: slice::Iter<'a, (String, PathBuf, u64)>,
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.part.read(buffer)?;
        if count == 0
            && !buffer.is_empty()
            && let Some((heading, path, size)) = self.rest.next()
        {
            self.part = Box::new(heading.as_bytes().chain(File::open(path)?.take(*size)));
            return self.part.read(buffer);
        }
        Ok(count)
    }
}

/// Only a zip is read out of order.
impl Seek for Joined<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
