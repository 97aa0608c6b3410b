//! PBM, PGM and PPM images, plain and raw (`P1` to `P6`), with any maxval.
//!
//! ```
//! use fixel::parse::pnm::Reader;
//!
//! let image = Reader::new(b"P2 2 1 15  0 15")?;
//! assert_eq!((image.width(), image.height()), (2, 1));
//! let mut pixels = [[0; 3]; 2];
//! image.read_into(&mut pixels, |rgb| rgb)?;
//! assert_eq!(pixels, [[0, 0, 0], [255, 255, 255]]);
//! # Ok::<(), fixel::parse::Error>(())
//! ```

use super::number::split_integer;
use super::text::{is_line_end, split_before, strip_bom, strip_line_end};
use super::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Samples {
    Bit,
    Grey,
    Rgb,
}

/// An image whose header has been read. It iterates over 8-bit RGB pixels, top row first.
///
/// After an error there are no more pixels.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    line: u32,
    samples: Samples,
    raw: bool,
    width: u16,
    height: u16,
    maxval: u16,
    /// Pixels not yet read.
    remaining: u32,
    /// The next pixel's x in a raw bitmap, whose rows are padded to whole bytes.
    column: u16,
}

impl<'a> Reader<'a> {
    /// Reads the header. A file too short for the size that it claims is refused here, so storage
    /// may be sized from [`width`](Self::width) and [`height`](Self::height).
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        let [b'P', kind @ b'1'..=b'6', rest @ ..] = strip_bom(file) else {
            return Err(Error { line: 1, kind: ErrorKind::NotPnm });
        };
        let samples = match kind {
            b'1' | b'4' => Samples::Bit,
            b'2' | b'5' => Samples::Grey,
            _ => Samples::Rgb,
        };
        let raw = *kind >= b'4';
        let mut reader =
            Self { rest, line: 1, samples, raw, width: 0, height: 0, maxval: 1, remaining: 0, column: 0 };
        let has_crlf = split_before(rest, is_line_end).1.starts_with(b"\r\n");
        reader.header(has_crlf).map_err(|kind| Error { line: reader.line, kind })?;
        Ok(reader)
    }

    /// At least 1.
    pub fn width(&self) -> u16 {
        self.width
    }

    /// At least 1.
    pub fn height(&self) -> u16 {
        self.height
    }

    /// Writes the remaining pixels to the start of `storage`, each through `convert`.
    pub fn read_into<T>(self, storage: &mut [T], convert: impl Fn([u8; 3]) -> T) -> Result<(), Error> {
        let storage = usize::try_from(self.remaining).ok().and_then(|count| storage.get_mut(..count));
        let storage = storage.ok_or(Error { line: self.line, kind: ErrorKind::StorageFull })?;
        if self.raw && self.samples == Samples::Rgb && self.maxval == 255 {
            storage.iter_mut().zip(self.rest.as_chunks().0).for_each(|(to, &rgb)| *to = convert(rgb));
            return Ok(());
        }
        storage.iter_mut().zip(self).try_for_each(|(to, rgb)| rgb.map(|rgb| *to = convert(rgb)))
    }

    fn header(&mut self, has_crlf: bool) -> Result<(), ErrorKind> {
        self.width = self.header_number(ErrorKind::BadImageSize)?;
        self.height = self.header_number(ErrorKind::BadImageSize)?;
        if self.samples != Samples::Bit {
            self.maxval = self.header_number(ErrorKind::BadMaxval)?;
        }
        self.remaining = u32::from(self.width) * u32::from(self.height);
        let least_bytes = self.least_bytes();
        if self.raw {
            if self.rest.starts_with(b"#") {
                self.rest = split_before(self.rest, is_line_end).1;
            }
            // Exactly one byte ends the header, since a pixel may look like white space. The only
            // exception is a header written with CRLF throughout.
            self.rest = match self.rest {
                [b'\r', b'\n', pixels @ ..] if has_crlf && pixels.len() as u64 >= least_bytes => pixels,
                [..=b' ', pixels @ ..] => pixels,
                [] => return Err(ErrorKind::Truncated),
                _ => return Err(ErrorKind::BadNumber),
            };
        }
        if (self.rest.len() as u64) < least_bytes { Err(ErrorKind::Truncated) } else { Ok(()) }
    }

    /// The size of raw pixels, and a lower bound for plain ones.
    fn least_bytes(&self) -> u64 {
        let width = u32::from(self.width);
        let sample_bytes = if self.raw && self.maxval < 256 { 1 } else { 2 };
        let row = match self.samples {
            Samples::Bit if self.raw => width.div_ceil(8),
            Samples::Bit => width,
            Samples::Grey => width * sample_bytes,
            Samples::Rgb => width * sample_bytes * 3,
        };
        u64::from(row) * u64::from(self.height)
    }

    fn header_number(&mut self, out_of_range: ErrorKind) -> Result<u16, ErrorKind> {
        u16::try_from(self.integer()?).ok().filter(|&value| value > 0).ok_or(out_of_range)
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            if let Some(rest) = strip_line_end(self.rest) {
                (self.rest, self.line) = (rest, self.line.saturating_add(1));
                continue;
            }
            self.rest = match self.rest {
                [b'#', rest @ ..] => split_before(rest, is_line_end).1,
                [..=b' ', rest @ ..] => rest,
                _ => return,
            };
        }
    }

    fn integer(&mut self) -> Result<u32, ErrorKind> {
        self.skip_space_and_comments();
        let fault = if self.rest.is_empty() { ErrorKind::Truncated } else { ErrorKind::BadNumber };
        let value;
        (value, self.rest) = split_integer(self.rest).ok_or(fault)?;
        Ok(value)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], ErrorKind> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(ErrorKind::Truncated)?;
        self.rest = rest;
        Ok(*bytes)
    }

    fn is_black(&mut self) -> Result<bool, ErrorKind> {
        if !self.raw {
            self.skip_space_and_comments();
            return match self.bytes()? {
                [digit @ (b'0' | b'1')] => Ok(digit == b'1'),
                _ => Err(ErrorKind::BadNumber),
            };
        }
        let byte = self.rest.first().ok_or(ErrorKind::Truncated)?;
        let black = byte & (0x80 >> (self.column % 8)) != 0;
        self.column = if self.column + 1 == self.width { 0 } else { self.column + 1 };
        if self.column.is_multiple_of(8) {
            self.bytes::<1>()?;
        }
        Ok(black)
    }

    /// The next sample, scaled to the nearest of 0..=255.
    fn sample(&mut self) -> Result<u8, ErrorKind> {
        let maxval = u32::from(self.maxval);
        let value = match (self.raw, maxval) {
            (false, _) => self.integer()?,
            (true, ..256) => u8::from_be_bytes(self.bytes()?).into(),
            (true, _) => u16::from_be_bytes(self.bytes()?).into(),
        };
        if value > maxval {
            return Err(ErrorKind::SampleTooLarge);
        }
        Ok(((value * 255 + maxval / 2) / maxval.max(1)) as u8)
    }

    fn pixel(&mut self) -> Result<[u8; 3], ErrorKind> {
        Ok(match self.samples {
            Samples::Bit => [if self.is_black()? { 0 } else { 255 }; 3],
            Samples::Grey => [self.sample()?; 3],
            Samples::Rgb => [self.sample()?, self.sample()?, self.sample()?],
        })
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<[u8; 3], Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        Some(self.pixel().map_err(|kind| {
            self.remaining = 0;
            Error { line: self.line, kind }
        }))
    }
}
