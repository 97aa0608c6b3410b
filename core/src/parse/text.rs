//! Words and numbers in the line-based text that OBJ and MTL share.
//!
//! The larger steps are forced inline only on a host, where speed matters more than code size.

use super::number::Decimal;
use super::{Error, ErrorKind, Number};

/// A place in a text of statements, one to a line.
///
/// Lines end in LF, CRLF or CR, and a backslash at the end of one joins it to the next. Bytes
/// need not be UTF-8.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cursor<'a> {
    pub rest: &'a [u8],
    pub line: u32,
    /// Whether a statement was begun, whose remainder comes before the next one.
    begun: bool,
}

/// Control characters count, as exporters end files with NUL or Ctrl-Z.
#[inline(always)]
fn is_blank(byte: u8) -> bool {
    byte <= b' ' && !is_line_end(byte)
}

#[inline(always)]
pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Splits `bytes` before the first one that is `found`, or at the end.
#[inline(always)]
pub(super) fn split_before(bytes: &[u8], found: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    bytes
        .iter()
        .position(|&byte| found(byte))
        .and_then(|at| bytes.split_at_checked(at))
        .unwrap_or((bytes, &[]))
}

/// What follows the line end that `bytes` starts with.
#[inline(always)]
pub(super) fn strip_line_end(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [b'\r', b'\n', rest @ ..] | [b'\r' | b'\n', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// What follows a UTF-8 byte order mark, if there is one.
#[inline(always)]
pub(super) fn strip_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Result<Self, Error> {
        let cursor = Self { rest: text, line: 1, begun: false };
        match text {
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Err(cursor.error(ErrorKind::Utf16)),
            _ => Ok(cursor),
        }
    }

    #[inline(always)]
    pub fn error(&self, kind: ErrorKind) -> Error {
        Error { line: self.line, kind }
    }

    /// Moves to the next line and takes its first word, which is empty on a blank line.
    #[inline(always)]
    pub fn keyword(&mut self) -> Option<&'a [u8]> {
        if self.begun {
            self.rest = strip_line_end(split_before(self.rest, is_line_end).1)?;
            self.line = self.line.saturating_add(1);
        }
        self.begun = true;
        // Files that were joined end to end have a mark at each seam.
        self.rest = strip_bom(self.rest);
        Some(self.word())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn skip_blanks(&mut self) {
        loop {
            match self.rest {
                [byte, rest @ ..] if is_blank(*byte) => self.rest = rest,
                [b'\\', rest @ ..] => match strip_line_end(split_before(rest, |byte| !is_blank(byte)).1) {
                    Some(rest) => (self.rest, self.line) = (rest, self.line.saturating_add(1)),
                    None => return,
                },
                _ => return,
            }
        }
    }

    /// Skips blanks, and tells whether the statement has nothing left but a comment.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn at_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.rest, [] | [b'\n' | b'\r' | b'#', ..])
    }

    /// Whether a number or a corner may stop here.
    #[inline(always)]
    pub fn at_separator(&self) -> bool {
        matches!(self.rest, [] | [..=b' ' | b'#' | b'\\', ..])
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let word;
        (word, self.rest) = split_before(self.rest, |byte| byte <= b' ');
        word
    }

    /// The rest of the line, without the blanks around it.
    ///
    /// Only a `#` that stands alone starts a comment here: 3ds Max has names like `Material #25`.
    pub fn name(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let start = self.rest;
        let mut length = 0;
        while !matches!(self.word(), b"" | b"#") {
            length = start.len() - self.rest.len();
        }
        start.get(..length).unwrap_or_default()
    }

    /// Takes a number. Whatever stands in its place is taken too.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn number<N: Number>(&mut self) -> Result<N, Error> {
        if self.at_end() {
            return Err(self.error(ErrorKind::MissingNumber));
        }
        let kind = match Decimal::scan(self.rest) {
            Ok((decimal, rest)) => {
                self.rest = rest;
                if self.at_separator() {
                    return N::from_decimal(decimal).ok_or(self.error(ErrorKind::NumberTooLarge));
                }
                ErrorKind::BadNumber
            }
            Err(kind) => kind,
        };
        self.rest = split_before(self.rest, |byte| byte <= b' ').1;
        Err(self.error(kind))
    }

    /// Takes a number only if one comes next.
    pub fn optional_number<N: Number>(&mut self) -> Option<N> {
        let mut ahead = *self;
        let number = ahead.number().ok()?;
        *self = ahead;
        Some(number)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn triple<N: Number>(&mut self) -> Result<[N; 3], Error> {
        Ok([self.number()?, self.number()?, self.number()?])
    }
}
