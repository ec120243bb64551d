//! What every JSON result records, so that it can be made again.

use std::io;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::base_name;
use crate::log::LogFile;

/// Flatten it into a result, which then has `version`, `settings` and `logs`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance<S> {
    pub version: String,
    pub settings: S,
    pub logs: Vec<LogHash>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogHash {
    /// Without its folder.
    pub file: String,
    pub sha256: String,
}

impl<S> Provenance<S> {
    pub fn new(settings: S, logs: Vec<LogHash>) -> Self {
        Self { version: crate::VERSION.into(), settings, logs }
    }
}

impl LogHash {
    pub fn new(file: &str, sha256: String) -> Self {
        Self { file: base_name(file).into(), sha256 }
    }

    /// Reads the whole file.
    pub fn of(file: &dyn LogFile) -> io::Result<Self> {
        let mut hasher = digest_io::IoWrapper(Sha256::new());
        io::copy(&mut file.open()?, &mut hasher)?;
        Ok(Self::new(file.name(), hex::encode(hasher.0.finalize())))
    }
}
