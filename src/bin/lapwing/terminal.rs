//! What every command needs of the machine: files, standard output and a progress bar.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lapwing::job::model_file::{self, Model};
use lapwing::job::{JobError, Task};
use lapwing::log::{LogFile, ReadSeek};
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

/// Refuses, before any work is done, outputs that would replace an input or each other, or that have no folder.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, inputs: &[PathBuf]) -> Result<()> {
    let mut places = Vec::new();
    for path in outputs {
        refuse_input(path, inputs)?;
        let (name, folder) = (path.display(), folder_of(path));
        if path.is_dir() {
            bail!("{name} is a folder; give the output a file's name");
        }
        let Some(found) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else {
            bail!("cannot write {name}; make the folder {} first", folder.display());
        };
        // Many disks ignore letter case.
        let place = (found, path.file_name().map(|name| name.to_string_lossy().to_lowercase()));
        if places.contains(&place) {
            bail!("{name} is given for two outputs; choose another name for one");
        }
        places.push(place);
    }
    Ok(())
}

fn refuse_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    if inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        bail!("{} is an input; choose another name for the output", output.display());
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn write_bytes(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<()> {
    write_file(path, inputs, |file| Ok(file.write_all(bytes)?))
}

/// Writes a whole file or none of it, and never over one of `inputs`.
pub fn write_file(path: &Path, inputs: &[PathBuf], write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    refuse_input(path, inputs)?;
    let attempt = || -> Result<()> {
        // A device or pipe, such as /dev/stdout, must be written to and not replaced.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return write_buffered(&File::create(path)?, write);
        }
        let draft = tempfile::Builder::new().make_in(folder_of(path), |draft| File::create_new(draft))?;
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

pub fn load_model<M: Model>(path: &Path) -> Result<M> {
    let model = model_file::read(&DiskFile::new(path)?).and_then(|bytes| model_file::load(&bytes));
    model.with_context(|| path.display().to_string())
}

pub fn save_model(model: &impl Model, path: &Path, inputs: &[PathBuf]) -> Result<()> {
    write_bytes(path, inputs, &model_file::save(model)?)
}

/// Prints text for people.
pub fn print(text: impl Display) -> Result<()> {
    print_line(&printable(text))
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print_line(&serde_json::to_string(value)?)
}

/// Prints an error or a remark to standard error.
pub fn warn(text: impl Display) {
    eprintln!("lapwing: {}", printable(text));
}

/// Says why one file of several is left out, on one line that names it once.
pub fn warn_of(path: &Path, error: &anyhow::Error) {
    let (file, error) = (path.display().to_string(), format!("{error:#}"));
    warn(if error.contains(&file) { error } else { format!("{file}: {error}") }.replace('\n', " "));
}

/// A log or a file's name must not be able to send commands to the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

/// A reader that has gone, such as `head`, is not an error.
fn print_line(line: &str) -> Result<()> {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}
