//! Collects finished files in one file that has no name.
//!
//! The system removes such a file however the process ends, so a long render that is killed leaves nothing behind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use super::staged::{Staged, destination, folder_of, unwritable};
use crate::{Error, Result};

/// The contents of several files, back to back.
pub(super) struct Spool {
    file: File,
    /// Each file's name, and the offset at which it ends.
    ends: Vec<(PathBuf, u64)>,
}

impl Spool {
    /// An empty spool on the same disk as `path`, since the system's temporary folder may be in RAM.
    pub fn beside(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let destination = destination(path, inputs)?;
        let file = tempfile::tempfile_in(folder_of(&destination, path)?).map_err(|e| unwritable(path, e))?;
        Ok(Self { file, ends: Vec::new() })
    }

    /// A handle that appends to the spool.
    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Makes all that was written since the last call the content of `path`.
    pub fn end_file(&mut self, path: PathBuf) -> io::Result<()> {
        self.ends.push((path, self.file.stream_position()?));
        Ok(())
    }

    /// Copies each file to its own temporary name, unless `interrupted` says to stop.
    pub fn stage(mut self, inputs: &[PathBuf], interrupted: impl Fn() -> bool) -> Result<Vec<Staged>> {
        self.file.rewind().map_err(Error::new)?;
        let mut start = 0;
        let stage = |(path, end): &(PathBuf, u64)| {
            let (staged, mut file) = Staged::create(path, inputs)?;
            io::copy(&mut (&self.file).take(end - start), &mut file).map_err(|e| unwritable(path, e))?;
            start = *end;
            if interrupted() { Err(Error::new("interrupted; no file was changed")) } else { Ok(staged) }
        };
        self.ends.iter().map(stage).collect()
    }
}
