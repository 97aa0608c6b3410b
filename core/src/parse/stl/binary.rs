//! Binary STL: 80 bytes of free text, the number of facets, and 50 bytes for each.

use bytemuck::{Pod, Zeroable};

use super::{Blocks, Coordinate, Error, Facet, Fault, SNIFFED, Single, Source};
use crate::math::scaled::Vector;
use crate::math::{dot, each};
use crate::precision::direction_of;

const HEADER_BYTES: usize = 84;

/// A facet as it is stored. A float is two halves, the low one first, as it is not aligned to a whole word. It may be
/// NaN or infinite.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    normal: [[u16; 2]; 3],
    corners: [[[u16; 2]; 3]; 3],
    attribute: u16,
}

impl Record {
    pub fn of(facet: Facet<Single>) -> Self {
        let corners = bytemuck::must_cast(facet.corners.map(|corner| corner.map(Single::to_bits)));
        Self { normal: [[0; 2]; 3], corners, attribute: facet.attribute }
    }

    /// One of its coordinates, whether or not that is finite.
    #[inline(always)]
    pub fn unchecked(&self, corner: usize, axis: usize) -> Single {
        Single(joined(self.corners[corner][axis]))
    }

    /// `None` if a coordinate is out of range.
    pub fn facet<N: Coordinate>(&self) -> Option<Facet<N>> {
        let corners = each!(|corner| each!(|axis| N::from_single(Single::from_bits(joined(
            self.corners[corner][axis]
        ))?)?));
        Some(Facet { corners, attribute: self.attribute })
    }
}

/// Whether the file's start has a zero byte. The count has one below 16 million facets, and spare bytes mostly are.
pub(super) fn has_zero<S: Source>(blocks: &mut Blocks<'_, S>) -> Result<bool, Error<S::Error>> {
    blocks.rewind();
    while blocks.offset() < SNIFFED
        && let Some(byte) = blocks.byte()?
    {
        if byte == 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// How far a file has been read.
pub(super) struct Progress {
    pub header: [u8; 80],
    claimed: u32,
    read: u32,
    has_ended: bool,
    /// For a record that spans blocks, or is not aligned.
    spare: Record,
}

impl Progress {
    pub fn start<S: Source>(blocks: &mut Blocks<'_, S>) -> Result<Self, Error<S::Error>> {
        blocks.rewind();
        let Some([header @ .., a, b, c, d]) = blocks.array::<HEADER_BYTES>()? else {
            return Err(Error::Damaged { offset: blocks.offset(), line: None, fault: Fault::CutHeader });
        };
        Ok(Self {
            header,
            claimed: u32::from_le_bytes([a, b, c, d]),
            read: 0,
            has_ended: false,
            spare: Record::default(),
        })
    }

    /// The next facets: up to `most`, and none after the last.
    #[inline(always)]
    pub fn records<'s, S: Source>(
        &'s mut self,
        blocks: &'s mut Blocks<'_, S>,
        most: usize,
    ) -> Result<&'s [Record], Error<S::Error>> {
        // A writer that streams leaves the count at 0, and one that appends forgets to raise it. Other programs put
        // padding or notes after the last facet. So each record past the count is looked at.
        let due = if self.claimed == 0 { u32::MAX } else { self.claimed.saturating_sub(self.read) };
        if due == 0 && self.has_ended {
            return Ok(&[]);
        }
        let records = match blocks.whole_records(most.min(due.max(1) as usize)) {
            0 if blocks.gather(bytemuck::bytes_of_mut(&mut self.spare))? => {
                core::slice::from_ref(&self.spare)
            }
            0 if self.read < self.claimed => {
                let fault = Fault::MissingFacets { claimed: self.claimed, held: self.read };
                return Err(Error::Damaged { offset: blocks.offset(), line: None, fault });
            }
            count => blocks.take_records(count),
        };
        if due == 0 && !records.iter().all(looks_like_facet) {
            self.has_ended = true;
            return Ok(&[]);
        }
        self.read = self.read.saturating_add(records.len() as u32);
        Ok(records)
    }

    /// The error for a bad coordinate in a facet that has just been read, with `later` others after it.
    #[cold]
    pub fn bad_corner<E>(&self, later: usize) -> Error<E> {
        let facet = self.read.saturating_sub(later as u32);
        let offset = HEADER_BYTES as u64 + u64::from(facet.saturating_sub(1)) * size_of::<Record>() as u64;
        Error::Damaged { offset, line: None, fault: Fault::BadCorner { facet } }
    }

    pub fn facet<N: Coordinate, S: Source>(
        &mut self,
        blocks: &mut Blocks<'_, S>,
    ) -> Result<Option<Facet<N>>, Error<S::Error>> {
        let facet = self.records(blocks, 1)?.first().map(Record::facet);
        facet.map(|facet| facet.ok_or_else(|| self.bad_corner(0))).transpose()
    }
}

/// A float's bits.
#[inline(always)]
fn joined([low, high]: [u16; 2]) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

/// Whether its numbers are finite, and its normal is zero, of unit length or perpendicular to its triangle.
#[inline(never)]
fn looks_like_facet(record: &Record) -> bool {
    let is_text =
        bytemuck::bytes_of(record).iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let vector = |floats: [[u16; 2]; 3]| {
        let parts = each!(|axis| Single::from_bits(joined(floats[axis]))?);
        let exponent = Single::exponent_for(&parts);
        Some(Vector::new(parts.map(|part| part.in_units(exponent)), exponent))
    };
    let (false, Some(normal), [Some(a), Some(b), Some(c)]) =
        (is_text, vector(record.normal), record.corners.map(vector))
    else {
        return false;
    };
    const ONE: i32 = 1 << 28;
    let short = normal.in_units(-14);
    let is_unit = short.iter().all(|part| part.abs() < 20_000) && (dot(short, short) - ONE).abs() < ONE / 50;
    let across = b.plus(&a.negated()).cross(&c.plus(&a.negated()));
    let cosine = dot(direction_of(&normal.entries), direction_of(&across.entries));
    normal.entries == [0; 3] || is_unit || cosine.abs() > ONE - ONE / 2000
}
