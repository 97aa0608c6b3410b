//! Binary STL: 80 bytes of free text, the number of facets, and 50 bytes for each.

use super::{Blocks, Coordinate, Error, Facet, Fault, SNIFFED, Single, Source};
use crate::math::scaled::Vector;
use crate::math::{dot, each};
use crate::precision::direction_of;

/// A normal and three corners as floats, and two spare bytes.
type Record = [u8; 50];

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
    spare: Spare,
}

/// For a record that spans blocks. Its floats are aligned as those in a block are.
#[repr(align(2))]
struct Spare(Record);

impl Progress {
    pub fn start<S: Source>(blocks: &mut Blocks<'_, S>) -> Result<Self, Error<S::Error>> {
        blocks.rewind();
        let Some(&[header @ .., a, b, c, d]) = blocks.array(&mut [0; 84])? else {
            return Err(Error::Damaged { offset: blocks.offset(), line: None, fault: Fault::CutHeader });
        };
        Ok(Self {
            header,
            claimed: u32::from_le_bytes([a, b, c, d]),
            read: 0,
            has_ended: false,
            spare: Spare([0; 50]),
        })
    }

    #[inline(always)]
    pub fn facet<N: Coordinate, S: Source>(
        &mut self,
        blocks: &mut Blocks<'_, S>,
    ) -> Result<Option<Facet<N>>, Error<S::Error>> {
        let Self { claimed, read, .. } = *self;
        let Some(record) = blocks.array(&mut self.spare.0)? else {
            let fault = Fault::MissingFacets { claimed, held: read };
            return if read < claimed {
                Err(Error::Damaged { offset: blocks.offset(), line: None, fault })
            } else {
                Ok(None)
            };
        };
        // A writer that streams leaves the count at 0, and one that appends forgets to raise it. Other programs put
        // padding or notes after the last facet.
        if read >= claimed && claimed > 0 && (self.has_ended || !looks_like_facet(record)) {
            self.has_ended = true;
            return Ok(None);
        }
        self.read = read.saturating_add(1);
        if let Some(facet) = decode(record) {
            return Ok(Some(facet));
        }
        let offset = blocks.offset().wrapping_sub(size_of::<Record>() as u64);
        Err(Error::Damaged { offset, line: None, fault: Fault::BadCorner { facet: self.read } })
    }
}

/// `None` if a coordinate is out of range.
#[inline(always)]
fn decode<N: Coordinate>(record: &Record) -> Option<Facet<N>> {
    // A CPU that cannot read unaligned words reads halves twice as fast as bytes.
    let copy: [u16; 25];
    let halves = match bytemuck::try_cast_ref(record) {
        Ok(halves) => halves,
        Err(_) => {
            copy = bytemuck::must_cast(*record);
            &copy
        }
    };
    let float = |number: usize| u32::from(halves[2 * number]) | u32::from(halves[2 * number + 1]) << 16;
    let corners =
        each!(|corner| each!(|axis| N::from_single(Single::from_bits(float(3 + 3 * corner + axis))?)?));
    Some(Facet { corners, attribute: halves[24] })
}

/// Whether its numbers are finite, and its normal is zero, of unit length or perpendicular to its triangle.
#[inline(never)]
fn looks_like_facet(record: &Record) -> bool {
    let is_text = record.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let floats = record.as_chunks().0;
    let vector = |number: usize| {
        let parts = each!(|axis| Single::from_bits(u32::from_le_bytes(*floats.get(3 * number + axis)?))?);
        let exponent = Single::exponent_for(&parts);
        Some(Vector::new(parts.map(|part| part.in_units(exponent)), exponent))
    };
    let (false, [Some(normal), Some(a), Some(b), Some(c)]) = (is_text, [0, 1, 2, 3].map(vector)) else {
        return false;
    };
    const ONE: i32 = 1 << 28;
    let short = normal.in_units(-14);
    let is_unit = short.iter().all(|part| part.abs() < 20_000) && (dot(short, short) - ONE).abs() < ONE / 50;
    let across = b.plus(&a.negated()).cross(&c.plus(&a.negated()));
    let cosine = dot(direction_of(&normal.entries), direction_of(&across.entries));
    normal.entries == [0; 3] || is_unit || cosine.abs() > ONE - ONE / 2000
}
