//! What every command needs of the machine: files to read, standard output and a progress bar.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lapwing::job::model_file::{self, Model};
use lapwing::job::{JobError, Task};
use lapwing::log::{LogFile, ReadSeek, is_unprintable, printable};
use lapwing::progress::OnProgress;

use crate::topics::Topics;

/// The exit status for bad usage or an unreadable file.
pub const UNUSABLE_INPUT: u8 = 2;

pub struct DiskFile {
    path: PathBuf,
    name: String,
    size: u64,
    topics: Option<Topics>,
}

impl DiskFile {
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if let Some(topics) = Topics::at(path) {
            return Ok(Self { path: path.into(), name, size: topics.size(), topics: Some(topics) });
        }
        let metadata = path.metadata().map_err(|error| anyhow!("cannot open {name}: {error}; check the path"))?;
        if !metadata.is_file() {
            bail!("{name} is not a file; give the path of one");
        }
        Ok(Self { path: path.into(), name, size: metadata.len(), topics: None })
    }
}

impl LogFile for DiskFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        match &self.topics {
            Some(topics) => Ok(topics.open()),
            None => Ok(Box::new(File::open(&self.path)?)),
        }
    }
}

/// Runs a task on files, with a progress bar if standard error is a terminal.
pub fn run_task<T: Task>(task: &T, paths: &[PathBuf]) -> Result<T::Output> {
    with_progress(paths, |files, progress| task.run(files, progress))
}

/// The same for work that is no task.
pub fn with_progress<T>(
    paths: &[PathBuf],
    work: impl FnOnce(&[&dyn LogFile], OnProgress) -> Result<T, JobError>,
) -> Result<T> {
    const STEPS: f32 = 1000.0;
    let files = paths.iter().map(|path| DiskFile::new(path)).collect::<Result<Vec<_>>>()?;
    let files: Vec<&dyn LogFile> = files.iter().map(|file| file as _).collect();
    let bar = ProgressBar::new(STEPS as u64).with_style(ProgressStyle::with_template("{bar:30} {msg}")?);
    let output = work(&files, &mut |progress| {
        bar.set_position((progress.done * STEPS) as u64);
        bar.set_message(progress.stage);
    });
    bar.finish_and_clear();
    output.map_err(|error| anyhow!(error))
}

/// A progress bar for so many `things`, if standard error is a terminal. It goes when it is dropped.
pub fn counter(count: usize, things: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} {msg}")?;
    let bar = ProgressBar::new(count as u64).with_style(style).with_message(things);
    bar.tick();
    Ok(bar)
}

pub fn load_model<M: Model>(path: &Path) -> Result<M> {
    let model = model_file::read(&DiskFile::new(path)?).and_then(|bytes| model_file::load(&bytes));
    model.with_context(|| path.display().to_string())
}

/// Prints text for people. What a log or a file's name puts into a line must be [`printable`] already.
pub fn print(text: impl Display) -> Result<()> {
    print_line(&printable_lines(&text.to_string()))
}

/// JSON allows some characters that a terminal obeys, so those are escaped too.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut line = String::new();
    for letter in serde_json::to_string(value)?.chars() {
        if is_unprintable(letter) { line += &format!("\\u{:04x}", u32::from(letter)) } else { line.push(letter) }
    }
    print_line(&line)
}

/// Prints to standard error. If that is closed, there is nobody left to tell.
pub fn remark(text: &str) {
    _ = io::stderr().write_all(printable_lines(text).as_bytes());
}

/// Prints an error or a warning. Only an indented item of a list starts a line, so a file's name can forge no message.
pub fn warn(text: impl Display) {
    let lines: Vec<String> = text.to_string().split("\n  ").map(printable).collect();
    remark(&format!("lapwing: {}\n", lines.join("\n  ")));
}

/// Says why one file of several is left out, on one line that names it once.
pub fn warn_of(path: &Path, error: &anyhow::Error) {
    let (file, error) = (path.display().to_string(), format!("{error:#}"));
    warn(printable(&if error.contains(&file) { error } else { format!("{file}: {error}") }));
}

/// A path, fit to stand in a line of text.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// Prints text as it is. A reader that has gone, such as `head`, is not an error.
pub fn print_line(line: &str) -> Result<()> {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}
