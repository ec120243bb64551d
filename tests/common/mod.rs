//! What the integration tests share. Include it with `#[path = "../common/mod.rs"] mod common;`.

// Each test binary uses only some of these.
#![allow(dead_code)]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use lapwing::flight::Flight;
use lapwing::log::{self, Log, MemoryFile, ReadError, ReadOptions};

/// A file or folder under `LAPWING_LOGS`. A test that calls this is `#[ignore]`d, and `scripts/test` includes it.
pub fn real_log(relative: &str) -> PathBuf {
    Path::new(&std::env::var_os("LAPWING_LOGS").expect("LAPWING_LOGS names the folder of real logs")).join(relative)
}

/// A file under `LAPWING_FLIGHTS`. A test that calls this is `#[ignore]`d, and has `labelled` in its path.
pub fn labelled_log(relative: &str) -> PathBuf {
    Path::new(&std::env::var_os("LAPWING_FLIGHTS").expect("LAPWING_FLIGHTS names the labelled flights")).join(relative)
}

/// Every real log with its role in the manifest, such as "clean".
pub fn real_logs() -> Vec<(PathBuf, String)> {
    let manifest = real_log("MANIFEST.tsv");
    let text = std::fs::read_to_string(&manifest).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let role = rows.next().unwrap().iter().position(|&name| name == "role").unwrap();
    rows.map(|row| (manifest.with_file_name("").join(row[0]), row[role].to_owned())).collect()
}

pub fn read_bytes(bytes: impl Into<Vec<u8>>) -> Result<Log, ReadError> {
    log::read(&MemoryFile { name: "log".into(), bytes: bytes.into() }, &ReadOptions::default(), &mut |_| {})
}

/// The first flight of a real log.
pub fn real_flight(relative: &str) -> Flight {
    read_bytes(std::fs::read(real_log(relative)).unwrap()).unwrap().flights.swap_remove(0)
}

/// The first flight of a labelled log.
pub fn labelled_flight(relative: &str) -> Flight {
    read_bytes(std::fs::read(labelled_log(relative)).unwrap()).unwrap().flights.swap_remove(0)
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output as one JSON value for each line.
    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

/// Runs the command in a folder.
pub fn lapwing_in(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_lapwing")).current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn lapwing(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    lapwing_in(Path::new("."), arguments)
}
