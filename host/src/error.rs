//! The one error type of the host library.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, and in which file and line where that is known. It prints as one line.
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
        let place = match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{}:{line}: ", file.display()),
            (Some(file), None) => format!("{}: ", file.display()),
            (None, _) => String::new(),
        };
        f.write_str(&one_line(place + &self.cause))
    }
}

impl From<fixel::Error> for Error {
    fn from(error: fixel::Error) -> Self {
        Self::new(error)
    }
}

/// `text` with line breaks and other control characters escaped, as in `\n`. A name from a user's file then cannot
/// pass for another message, or steer a terminal.
pub fn one_line(text: impl Display) -> String {
    // Unicode's line and paragraph separators, and its overrides of the text's direction.
    let is_special =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape = |c: char| if is_special(c) { c.escape_default().collect() } else { String::from(c) };
    text.to_string().chars().map(escape).collect()
}
