//! A file's bytes, read a block at a time.

use core::convert::Infallible;

use super::Error;
use super::binary::Record;
use crate::error::Buffer;

/// A file that can be read from any place: a slice of bytes, or a closure with the signature of [`Source::read_at`].
pub trait Source {
    /// Why a read failed.
    type Error;

    /// Copies the bytes from `offset` on to the start of `block`, and returns how many. It may copy fewer than fit, and
    /// copies none only at the file's end. `offset` is 0, or where the last read ended.
    ///
    /// # Errors
    /// Any.
    fn read_at(&mut self, offset: u64, block: &mut [u8]) -> Result<usize, Self::Error>;
}

impl Source for &[u8] {
    type Error = Infallible;

    fn read_at(&mut self, offset: u64, block: &mut [u8]) -> Result<usize, Infallible> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default();
        let len = rest.len().min(block.len());
        block[..len].copy_from_slice(&rest[..len]);
        Ok(len)
    }
}

impl<E, F: FnMut(u64, &mut [u8]) -> Result<usize, E>> Source for F {
    type Error = E;

    fn read_at(&mut self, offset: u64, block: &mut [u8]) -> Result<usize, E> {
        self(offset, block)
    }
}

/// A place in a file, and the block that it lies in.
pub(super) struct Blocks<'a, S> {
    source: S,
    block: &'a mut [u8],
    /// Where the block starts in the file, how much of it is filled, and how much of that has been taken.
    start: u64,
    filled: usize,
    taken: usize,
}

impl<'a, S: Source> Blocks<'a, S> {
    pub fn new(source: S, block: &'a mut [u8]) -> Result<Self, Error<S::Error>> {
        if block.is_empty() {
            return Err(crate::Error::TooSmall { buffer: Buffer::Storage, needed: 1 }.into());
        }
        Ok(Self { source, block, start: 0, filled: 0, taken: 0 })
    }

    pub fn rewind(&mut self) {
        (self.start, self.filled, self.taken) = (0, 0, 0);
    }

    /// The place of the next byte.
    pub fn offset(&self) -> u64 {
        self.start.wrapping_add(self.taken as u64)
    }

    /// What is left of the block.
    #[inline(always)]
    fn rest(&self) -> &[u8] {
        self.block.get(self.taken..self.filled).unwrap_or_default()
    }

    /// Reads the next block. False at the file's end.
    #[inline(never)]
    fn refill(&mut self) -> Result<bool, Error<S::Error>> {
        let offset = self.offset();
        (self.start, self.filled, self.taken) = (offset, 0, 0);
        let len = self.source.read_at(offset, self.block).map_err(|error| Error::Read { offset, error })?;
        self.filled = len.min(self.block.len());
        Ok(len > 0)
    }

    /// `None` at the file's end.
    #[inline(always)]
    pub fn byte(&mut self) -> Result<Option<u8>, Error<S::Error>> {
        if self.taken >= self.filled && !self.refill()? {
            return Ok(None);
        }
        self.taken += 1;
        Ok(self.block.get(self.taken - 1).copied())
    }

    /// The next `N` bytes, or `None` if the file has fewer.
    pub fn array<const N: usize>(&mut self) -> Result<Option<[u8; N]>, Error<S::Error>> {
        let mut bytes = [0; N];
        Ok(self.gather(&mut bytes)?.then_some(bytes))
    }

    /// How many records, up to `most`, can be read where they lie in the block.
    #[inline(always)]
    pub fn whole_records(&self, most: usize) -> usize {
        const SIZE: usize = size_of::<Record>();
        let is_aligned = self.rest().as_ptr().addr().is_multiple_of(align_of::<Record>());
        // Up to 40 records, this product divides exactly. Some CPUs have no division.
        let count = (self.rest().len().min(most.min(40) * SIZE) * 0x1_0000usize.div_ceil(SIZE)) >> 16;
        if is_aligned { count } else { 0 }
    }

    /// For a `count` that [`Blocks::whole_records`] gave.
    #[inline(always)]
    pub fn take_records(&mut self, count: usize) -> &[Record] {
        let (start, len) = (self.taken, count % 64 * size_of::<Record>());
        self.taken += len;
        let bytes = self.block.get(start..).and_then(|rest| rest.get(..len));
        bytemuck::try_cast_slice(bytes.unwrap_or_default()).unwrap_or_default()
    }

    /// Fills `wanted` with the next bytes. False if the file has fewer.
    #[inline(never)]
    pub fn gather(&mut self, mut wanted: &mut [u8]) -> Result<bool, Error<S::Error>> {
        while !wanted.is_empty() {
            if self.rest().is_empty() && !self.refill()? {
                return Ok(false);
            }
            let len = self.rest().len().min(wanted.len());
            let part = wanted.split_off_mut(..len).unwrap_or_default();
            part.iter_mut().zip(self.rest()).for_each(|(to, &from)| *to = from);
            self.taken += len;
        }
        Ok(true)
    }
}
