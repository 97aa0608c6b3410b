//! STL, binary and ASCII, a block at a time. A file of any size takes the same RAM.
//!
//! A [`Model`] frames a file and draws it. A [`Reader`] gives its facets one by one, and the host imports with that.
//! The `stl_io` crate needs a heap, stops after the first of several solids, and gives no positions.

mod ascii;
mod binary;
mod blocks;
mod error;
mod model;
mod single;

use binary::Record;
use blocks::Blocks;
pub use blocks::Source;
pub use error::{Error, Fault};
pub use model::Model;
pub use single::{Coordinate, Single};

/// One triangle of a file. Its normal is left out: that is often zero or wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facet<N> {
    /// Counter-clockwise from outside, in the file's units.
    pub corners: [[N; 3]; 3],
    /// A binary facet's two spare bytes, in which some programs keep a colour. 0 in ASCII.
    pub attribute: u16,
}

/// Reads the facets of a file, in order.
///
/// ```
/// use fixel::math::{Fx, fx};
/// use fixel::parse::stl::Reader;
///
/// let file = b"solid facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2.5 0 0 vertex 0 1e1 0 endloop endfacet endsolid";
/// let mut block = [0; 512];
/// let mut reader = Reader::new(&file[..], &mut block)?;
/// assert_eq!(reader.facet::<Fx>()?.map(|facet| facet.corners[1][0]), Some(fx(2.5)));
/// assert_eq!(reader.facet::<Fx>()?, None);
/// # Ok::<(), fixel::parse::stl::Error<_>>(())
/// ```
pub struct Reader<'a, S> {
    blocks: Blocks<'a, S>,
    format: Format,
}

enum Format {
    Binary(binary::Progress),
    Ascii(ascii::Progress),
}

impl<'a, S: Source> Reader<'a, S> {
    /// Finds the file's format. Each read asks for all of `block`, so a card's sector of 512 bytes, or several, suits it.
    ///
    /// # Errors
    /// A read fails, or `block` is empty.
    pub fn new(source: S, block: &'a mut [u8]) -> Result<Self, Error<S::Error>> {
        let mut blocks = Blocks::new(source, block)?;
        let mut text = ascii::Progress::start(&mut blocks)?;
        // Binary headers may start with `solid` too. But only text has `endfacet`, and every binary file has a zero.
        let format = if !text.finds_end_of_facet(&mut blocks)? && binary::has_zero(&mut blocks)? {
            Format::Binary(binary::Progress::start(&mut blocks)?)
        } else {
            Format::Ascii(ascii::Progress::start(&mut blocks)?)
        };
        Ok(Self { blocks, format })
    }

    /// Goes back to the first facet.
    ///
    /// # Errors
    /// A read fails, or the file has lost its header.
    pub fn rewind(&mut self) -> Result<(), Error<S::Error>> {
        match &mut self.format {
            Format::Binary(progress) => *progress = binary::Progress::start(&mut self.blocks)?,
            Format::Ascii(progress) => *progress = ascii::Progress::start(&mut self.blocks)?,
        }
        Ok(())
    }

    /// The 80 bytes of free text that start a binary file. `None` for ASCII.
    pub fn header(&self) -> Option<&[u8; 80]> {
        if let Format::Binary(progress) = &self.format { Some(&progress.header) } else { None }
    }

    /// The next facet, or `None` after the last. `N` is `f64`, [`Fx`](crate::math::Fx) or [`Single`].
    ///
    /// # Errors
    /// A read fails, or the file is cut or damaged. To go on after that, [`Reader::rewind`].
    pub fn facet<N: Coordinate>(&mut self) -> Result<Option<Facet<N>>, Error<S::Error>> {
        match &mut self.format {
            Format::Binary(progress) => progress.facet(&mut self.blocks),
            Format::Ascii(progress) => progress.facet(&mut self.blocks),
        }
    }

    /// Calls `take` with the next facets: up to `most`, and none after the last. It returns the place of the first that
    /// is not finite, if it looks. On a small CPU this is much quicker than [`Reader::facet`].
    #[inline(always)]
    fn next_run(
        &mut self,
        most: usize,
        take: impl FnOnce(&[Record]) -> Option<usize>,
    ) -> Result<usize, Error<S::Error>> {
        match &mut self.format {
            Format::Binary(progress) => {
                let records = progress.records(&mut self.blocks, most)?;
                let count = records.len();
                take(records).map_or(Ok(count), |bad| Err(progress.bad_corner(count - bad - 1)))
            }
            Format::Ascii(progress) => {
                let record = progress.facet(&mut self.blocks)?.map(Record::of);
                take(record.as_slice());
                Ok(record.as_slice().len())
            }
        }
    }
}

/// How much of a file's start decides its format, in bytes.
const SNIFFED: u64 = 4096;
