//! Why an STL file could not be read or drawn, and where.

use core::fmt::{self, Debug, Display};

/// Why an STL file could not be read or drawn. `E` is its [`Source`](super::Source)'s error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Error<E> {
    /// The source failed.
    Read {
        /// The byte from which it was asked to read.
        offset: u64,
        /// What it said.
        error: E,
    },
    /// The file is cut or damaged.
    Damaged {
        /// The byte at which the faulty facet or word starts, or at which a cut file ends.
        offset: u64,
        /// In ASCII, the line, from 1.
        line: Option<u32>,
        /// What is wrong there.
        fault: Fault,
    },
    /// The renderer refused, or the block is empty.
    Draw(crate::Error),
}

/// What is wrong with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Fault {
    /// A binary file ends within its first 84 bytes.
    CutHeader,
    /// A binary file ends before its last facet.
    MissingFacets {
        /// The count in its header.
        claimed: u32,
        /// The whole facets that it has.
        held: u32,
    },
    /// A binary facet has a coordinate that is NaN, infinite, or too large for the type that it is read as.
    BadCorner {
        /// Its number, from 1.
        facet: u32,
    },
    /// `vertex` is not followed by three such numbers.
    BadVertex,
    /// A facet has more or fewer than three vertices.
    NotATriangle,
    /// An ASCII file ends after a facet's first vertex, and before that facet does.
    CutFacet,
    /// An ASCII file ends without `endsolid`. Every facet that it gave is whole.
    NoEndSolid,
    /// There is nothing to draw.
    NoFacets,
}

impl<E> From<crate::Error> for Error<E> {
    fn from(error: crate::Error) -> Self {
        Self::Draw(error)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutHeader => f.write_str("the file ends in the middle of its header"),
            Self::MissingFacets { claimed, held } => {
                write!(f, "the header claims {claimed} triangles, but the file holds {held}")
            }
            Self::BadCorner { facet } => {
                write!(f, "triangle {facet} has a NaN, infinite or too large corner")
            }
            Self::BadVertex => f.write_str("a vertex needs three finite numbers"),
            Self::NotATriangle => f.write_str("a facet needs three vertices"),
            Self::CutFacet => f.write_str("the file ends in the middle of a facet"),
            Self::NoEndSolid => f.write_str("the file ends without `endsolid`"),
            Self::NoFacets => f.write_str("the file has no facets"),
        }
    }
}

impl<E: Debug> Display for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { offset, error } => write!(f, "byte {offset}: reading failed: {error:?}"),
            Self::Damaged { line: Some(line), fault, .. } => write!(f, "line {line}: {fault}"),
            Self::Damaged { offset, fault, .. } => write!(f, "byte {offset}: {fault}"),
            Self::Draw(error) => Display::fmt(error, f),
        }
    }
}

impl<E: Debug> core::error::Error for Error<E> {}
