//! The one error type of the host library.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, and in which file and line where that is known.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    /// The file at fault.
    pub file: Option<PathBuf>,
    /// Its line, from 1.
    pub line: Option<usize>,
    /// The cause, in words.
    pub cause: String,
}

impl Error {
    /// An error that belongs to no file.
    pub fn new(cause: impl Display) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    /// An error in `file` as a whole.
    pub fn in_file(file: &Path, cause: impl Display) -> Self {
        Self { file: Some(file.to_owned()), ..Self::new(cause) }
    }

    /// An error on a line of `file`, counted from 1.
    pub fn at_line(file: &Path, line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), ..Self::in_file(file, cause) }
    }

    /// Blames `file`, unless another is blamed already.
    #[must_use]
    pub fn or_in_file(self, file: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_owned())), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: {}", file.display(), self.cause),
            (Some(file), None) => write!(f, "{}: {}", file.display(), self.cause),
            (None, _) => f.write_str(&self.cause),
        }
    }
}

impl From<fixel::Error> for Error {
    fn from(error: fixel::Error) -> Self {
        Self::new(error)
    }
}
