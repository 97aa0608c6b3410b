//! Why a file was refused, and where.

use core::fmt;

/// A fault in an OBJ, MTL or PNM file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Error {
    /// The line, from 1. A fault in binary pixels has the header's last line.
    pub line: u32,
    /// What is wrong there.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ErrorKind {
    /// The text is in UTF-16.
    Utf16,
    /// The statement ends before its last number.
    MissingNumber,
    /// Something else stands where a number belongs.
    BadNumber,
    /// A NaN or an infinity.
    NotFinite,
    /// A number that the chosen [`Number`](super::Number) type cannot hold.
    NumberTooLarge,
    /// A corner that is not `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    BadCorner,
    /// A corner names a vertex that the file does not have.
    NoSuchVertex,
    /// The file does not start with `P1` to `P6`.
    NotPnm,
    /// A side of the image is 0 or above 65535.
    BadImageSize,
    /// The maxval is 0 or above 65535.
    BadMaxval,
    /// A sample is above the maxval.
    SampleTooLarge,
    /// The file has fewer pixels than its header claims.
    Truncated,
    /// The storage that the caller lent is too small.
    StorageFull,
    /// A side of the image is above [`Texture::MAX_SIDE`](crate::asset::Texture::MAX_SIDE).
    TextureTooLarge,
    /// A face has over 128 corners, or no corner sees all the others. Only the host splits those.
    ComplexFace,
    /// The model has nothing to draw.
    NoFaces,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Utf16 => "the text is UTF-16; save it as UTF-8",
            Self::MissingNumber => "a number is missing",
            Self::BadNumber => "expected a number",
            Self::NotFinite => "a number is NaN or infinite",
            Self::NumberTooLarge => "a number is too large",
            Self::BadCorner => "expected a corner such as 1, 1/2, 1//3 or 1/2/3",
            Self::NoSuchVertex => "vertex index out of range: the file has no such vertex",
            Self::NotPnm => "not a PNM image: it must start with P1 to P6",
            Self::BadImageSize => "the image's size is zero or too large (above 65535 pixels a side)",
            Self::BadMaxval => "maxval must be 1 to 65535",
            Self::SampleTooLarge => "a sample is above the image's maxval",
            Self::Truncated => "the file is too short for the image size in its header",
            Self::StorageFull => "the storage lent for the result is too small",
            Self::TextureTooLarge => "a texture has at most 16384 texels a side",
            Self::ComplexFace => "a face is too concave or has over 128 corners; export triangles",
            Self::NoFaces => "the model has no faces",
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.kind)
    }
}

impl core::error::Error for Error {}
