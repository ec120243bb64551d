//! Files are written under hidden names, and take their places only when all are whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use tempfile::TempPath;

/// What an error or a signal must take away again.
static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { files: Vec::new(), folders: Vec::new() });

pub(super) struct Unfinished {
    /// Each with its place.
    files: Vec<(TempPath, PathBuf)>,
    /// Those that were made for them, the outermost first.
    folders: Vec<PathBuf>,
}

impl Unfinished {
    pub fn lock() -> MutexGuard<'static, Self> {
        UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn discard(&mut self) {
        self.files.clear();
        self.folders.drain(..).rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// The right to add to what [`together`] will put in place.
pub struct Drafts(());

/// Keeps all the files and folders that `work` drafts, or none if it fails. Calls must not be nested.
pub fn together<T>(work: impl FnOnce(&Drafts) -> Result<T>) -> Result<T> {
    #[cfg(unix)]
    super::signals::watch();
    let drafts = Drafts(());
    let result = work(&drafts)?;
    let mut unfinished = Unfinished::lock();
    for (draft, place) in unfinished.files.drain(..) {
        draft
            .persist(&place)
            .map_err(|failed| failed.error)
            .with_context(|| format!("cannot write {}", place.display()))?;
    }
    unfinished.folders.clear();
    Ok(result)
}

impl Drafts {
    /// Makes a folder and those above it, where they are missing.
    pub fn folder(&self, folder: &Path) -> Result<()> {
        let mut unfinished = Unfinished::lock();
        let missing: Vec<&Path> = folder.ancestors().take_while(|above| !above.exists()).collect();
        unfinished.folders.extend(missing.into_iter().rev().map(Into::into));
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
    }

    /// An empty file, with the mode of any that it will replace.
    pub(super) fn file(&self, place: PathBuf) -> io::Result<File> {
        let mut unfinished = Unfinished::lock();
        // The crate's own way to make one would ignore the umask.
        let draft = tempfile::Builder::new().make_in(super::folder_of(&place), |path| File::create_new(path))?;
        if let Ok(replaced) = place.metadata() {
            // A memory card's file system has no modes to set.
            _ = draft.as_file().set_permissions(replaced.permissions());
        }
        let (file, path) = draft.into_parts();
        unfinished.files.push((path, place));
        Ok(file)
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        Unfinished::lock().discard();
    }
}
