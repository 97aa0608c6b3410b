//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// A temporary file beside its destination. Dropping it leaves the destination as it was.
#[derive(Debug)]
pub struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

impl Staged {
    /// Starts a file for `path`, unless that is one of `inputs` or cannot be replaced.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<(Self, File)> {
        let destination = destination(path, inputs)?;
        let folder = folder_of(&destination, path)?;
        // Made like any other file, so that it gets the usual permissions and not a temporary file's.
        let made = tempfile::Builder::new().prefix(".fixel-").make_in(folder, |name| File::create_new(name));
        let (file, temporary) = made.map_err(|error| unwritable(path, error))?.into_parts();
        if let Ok(old) = destination.metadata() {
            // Some file systems have no permissions, which is no reason to fail.
            _ = file.set_permissions(old.permissions());
        }
        Ok((Self { temporary, destination }, file))
    }

    /// Stages `bytes` as the whole of `path`.
    pub fn with_bytes(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<Self> {
        let (staged, mut file) = Self::create(path, inputs)?;
        file.write_all(bytes).map_err(|error| unwritable(path, error))?;
        Ok(staged)
    }

    /// Puts the file in place, over any that is there.
    pub fn replace(self) -> Result<()> {
        self.temporary
            .persist(&self.destination)
            .map_err(|failure| unwritable(&self.destination, failure.error))
    }

    /// Puts the file in place, unless there is one already.
    pub fn add(self) -> Result<()> {
        self.temporary.persist_noclobber(&self.destination).map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => {
                Error::in_file(&self.destination, "exists already, and was left as it is")
            }
            _ => unwritable(&self.destination, failure.error),
        })
    }
}

/// The file that writing to `path` would replace: a symbolic link is followed, not overwritten.
pub(super) fn destination(path: &Path, inputs: &[PathBuf]) -> Result<PathBuf> {
    let Ok(real) = fs::canonicalize(path) else { return Ok(path.to_owned()) };
    let old = real.metadata().map_err(|error| unwritable(path, error))?;
    if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == real)) {
        Err(Error::in_file(path, "is an input of this command; choose another name for the output"))
    } else if !old.is_file() {
        Err(Error::in_file(path, "is not an ordinary file, so it cannot be replaced"))
    } else if old.permissions().readonly() {
        Err(Error::in_file(path, "is read-only"))
    } else {
        Ok(if path.is_symlink() { real } else { path.to_owned() })
    }
}

/// The folder that holds `destination`, which the user wrote as `path`.
pub(super) fn folder_of<'a>(destination: &'a Path, path: &Path) -> Result<&'a Path> {
    let folder = destination.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if folder.is_dir() {
        Ok(folder)
    } else {
        Err(Error::in_file(path, format!("there is no folder {folder:?}")))
    }
}

pub(super) fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::in_file(path, format!("cannot write: {error}"))
}
