//! Wavefront OBJ, one statement at a time.
//!
//! ```
//! use fixed::types::I16F16;
//! use fixel::parse::obj::{Reader, Statement};
//!
//! let mut reader = Reader::new(b"v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 -1\n")?;
//! let mut last = 0;
//! while let Some(statement) = reader.statement::<I16F16>()? {
//!     if let Statement::Face(corners) = statement {
//!         for corner in corners {
//!             last = corner?.position;
//!         }
//!     }
//! }
//! assert_eq!(last, 2);
//! # Ok::<(), fixel::parse::Error>(())
//! ```

use super::number::{split_integer, split_sign};
use super::text::Cursor;
use super::{Error, ErrorKind, Number};

/// A line of an OBJ file that affects how the model looks.
#[derive(Debug)]
pub enum Statement<'r, 'a, N> {
    /// `v`. A fourth number is a curve weight, and is left out.
    Vertex {
        /// x, y and z.
        position: [N; 3],
        /// Red, green and blue as written, which may be 0..1 or 0..255.
        color: Option<[N; 3]>,
    },
    /// `v` with a NaN or an infinity, as scanners write for a gap. It takes up an index.
    UndefinedVertex,
    /// `vt`. A missing v is 0, and a NaN or an infinity makes both 0.
    Uv([N; 2]),
    /// `vn`, of any length. A NaN or an infinity makes it zero.
    Normal([N; 3]),
    /// `f`, with any number of corners.
    Face(Corners<'r, 'a>),
    /// `l`, a chain of line segments.
    Line(Corners<'r, 'a>),
    /// `p`, a set of points.
    Points(Corners<'r, 'a>),
    /// `surf`, a free-form surface. Its data is not read.
    Surface,
    /// `s`: the smoothing group of the faces that follow. 0 is off.
    Smoothing(u32),
    /// `usemtl`: the material of the faces that follow. The name may be empty.
    UseMaterial(&'a [u8]),
    /// `o`: the name of the object that the faces which follow belong to.
    Object(&'a [u8]),
    /// `mtllib`: one file name with spaces in it, or several. Only the file system can tell which.
    MaterialLibrary(&'a [u8]),
    /// ZBrush's `#MRGB`: the colours of the next vertices that have none, from the first on.
    Polypaint(Polypaint<'a>),
}

/// A corner of an element, as indices from 0 into the file's `v`, `vt` and `vn` statements.
///
/// An index may point ahead of what was read so far. If a `position` is still out of range at the
/// end of the file, the reader fails there. The others are not checked, because exporters leave
/// indices to attributes that they did not write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corner {
    /// Which `v`.
    pub position: u32,
    /// Which `vt`.
    pub uv: Option<u32>,
    /// Which `vn`.
    pub normal: Option<u32>,
}

/// Reads the statements of an OBJ file in order, skipping those that [`Statement`] lacks.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    cursor: Cursor<'a>,
    positions: u32,
    uvs: u32,
    normals: u32,
    /// The highest forward reference to a position, as a count, and its line.
    promised: (u32, u32),
}

impl<'a> Reader<'a> {
    /// Starts at the top of `text`.
    pub fn new(text: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { cursor: Cursor::new(text)?, positions: 0, uvs: 0, normals: 0, promised: (0, 0) })
    }

    /// The line that was read last, from 1.
    pub fn line(&self) -> u32 {
        self.cursor.line
    }

    /// The next statement, or `None` at the end of the file.
    #[inline]
    pub fn statement<N: Number>(&mut self) -> Result<Option<Statement<'_, 'a, N>>, Error> {
        while let Some(keyword) = self.cursor.keyword() {
            return Ok(Some(match keyword {
                b"v" => self.vertex()?,
                b"vt" => {
                    self.uvs = self.uvs.saturating_add(1);
                    Statement::Uv(finite(self.uv())?.unwrap_or_default())
                }
                b"vn" => {
                    self.normals = self.normals.saturating_add(1);
                    Statement::Normal(finite(self.cursor.triple())?.unwrap_or_default())
                }
                b"f" | b"fo" => Statement::Face(Corners(self)),
                b"l" => Statement::Line(Corners(self)),
                b"p" => Statement::Points(Corners(self)),
                b"surf" => Statement::Surface,
                b"s" => Statement::Smoothing(match self.cursor.word() {
                    b"on" => 1,
                    group => split_integer(group).map_or(0, |(group, _)| group),
                }),
                b"usemtl" => Statement::UseMaterial(self.cursor.name()),
                b"o" => Statement::Object(self.cursor.name()),
                b"mtllib" => Statement::MaterialLibrary(self.cursor.name()),
                b"#MRGB" => Statement::Polypaint(Polypaint(self.cursor.word())),
                _ => continue,
            }));
        }
        match self.promised {
            (count, line) if count > self.positions => Err(Error { line, kind: ErrorKind::NoSuchVertex }),
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn vertex<'r, N: Number>(&mut self) -> Result<Statement<'r, 'a, N>, Error> {
        self.positions = self.positions.saturating_add(1);
        let Some(position) = finite(self.cursor.triple())? else { return Ok(Statement::UndefinedVertex) };
        let color = if self.cursor.at_end() { None } else { self.cursor.triple().ok() };
        Ok(Statement::Vertex { position, color })
    }

    #[inline(always)]
    fn uv<N: Number>(&mut self) -> Result<[N; 2], Error> {
        let u = self.cursor.number()?;
        Ok([u, if self.cursor.at_end() { N::default() } else { self.cursor.number()? }])
    }

    #[inline(always)]
    fn corner(&mut self) -> Result<Corner, Error> {
        let position = self.index(self.positions);
        let uv = self.index_after_slash(self.uvs);
        let normal = self.index_after_slash(self.normals);
        let kind = match position {
            _ if !self.cursor.at_separator() => ErrorKind::BadCorner,
            None => ErrorKind::NoSuchVertex,
            Some(position) => {
                if position >= self.positions.max(self.promised.0) {
                    self.promised = (position.saturating_add(1), self.cursor.line);
                }
                return Ok(Corner { position, uv, normal });
            }
        };
        // Ends the element, so that a caller who keeps reading does not get the same error for ever.
        self.cursor.name();
        Err(self.cursor.error(kind))
    }

    /// Takes an index, which counts up from 1 or, if negative, back from the `count` read so far.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn index(&mut self, count: u32) -> Option<u32> {
        let (backward, unsigned) = split_sign(self.cursor.rest);
        let index;
        (index, self.cursor.rest) = split_integer(unsigned)?;
        let from_zero = index.checked_sub(1)?;
        if backward { count.checked_sub(index) } else { Some(from_zero) }
    }

    #[inline(always)]
    fn index_after_slash(&mut self, count: u32) -> Option<u32> {
        self.cursor.rest = self.cursor.rest.strip_prefix(b"/")?;
        self.index(count)
    }
}

/// Turns the error for a NaN or an infinity into `None`.
#[inline(always)]
fn finite<T>(numbers: Result<T, Error>) -> Result<Option<T>, Error> {
    match numbers {
        Err(Error { kind: ErrorKind::NotFinite, .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// The corners of a face, line or point element. Those left unread are skipped unchecked.
#[derive(Debug)]
pub struct Corners<'r, 'a>(&'r mut Reader<'a>);

impl Iterator for Corners<'_, '_> {
    type Item = Result<Corner, Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.0.cursor.at_end() { None } else { Some(self.0.corner()) }
    }
}

/// The red, green and blue of each `MMRRGGBB` on a `#MRGB` line.
#[derive(Clone, Debug)]
pub struct Polypaint<'a>(&'a [u8]);

impl Iterator for Polypaint<'_> {
    type Item = [u8; 3];

    fn next(&mut self) -> Option<[u8; 3]> {
        let (hex, rest) = self.0.split_first_chunk::<8>()?;
        self.0 = rest;
        let value =
            hex.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?))?;
        let [_mask, rgb @ ..] = u32::to_be_bytes(value);
        Some(rgb)
    }
}
