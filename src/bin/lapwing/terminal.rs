//! What every command needs of the machine: files, standard output and a progress bar.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lapwing::job::{JobError, Task};
use lapwing::log::{LogFile, ReadSeek};
use lapwing::progress::OnProgress;

/// The exit status for bad usage or an unreadable file.
pub const UNUSABLE_INPUT: u8 = 2;

pub struct DiskFile {
    path: PathBuf,
    name: String,
    size: u64,
}

impl DiskFile {
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let metadata = path.metadata().with_context(|| format!("cannot open {name}; check the path"))?;
        if !metadata.is_file() {
            bail!("{name} is not a file; give the path of a log");
        }
        Ok(Self { path: path.into(), name, size: metadata.len() })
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
        Ok(Box::new(File::open(&self.path)?))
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

/// Writes a whole file or none of it, and never over one of `inputs`.
pub fn write_file(path: &Path, inputs: &[PathBuf], write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
        bail!("{} is an input; choose another name for the output", path.display());
    }
    let attempt = || -> Result<()> {
        // A device or pipe, such as /dev/stdout, must be written to and not replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return write_buffered(&File::create(path)?, write);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        write_buffered(draft.as_file(), write)?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

fn write_buffered(file: &File, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut buffered = BufWriter::new(file);
    write(&mut buffered)?;
    Ok(buffered.flush()?)
}

/// Prints a line. A reader that has gone, such as `head`, is not an error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value)?)
}
