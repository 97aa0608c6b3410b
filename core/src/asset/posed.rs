//! Copies a mesh with other positions and normals, and fits its meshlets' bounds to them.

use bytemuck::Pod;

use super::after;
use super::mesh::{Face, Header, Mesh, Meshlet, widen};
use crate::error::Buffer;
use crate::math::wide::leading_zeros;
use crate::math::{Ints, each, magnitude};
use crate::precision::Arithmetic;
use crate::{Error, Fast, Fine, Precision};

/// Each coordinate of a point whose faces are left out. No other coordinate's magnitude has this bit.
pub(crate) const HIDDEN: i32 = 1 << 30;

/// The points and normals that the meshes of one model choose from.
pub(crate) struct Vertices<'a> {
    /// On the new grid, from `origin`. Each would do as an offset.
    points: &'a [Ints],
    origin: Ints,
    /// Each as a mesh stores it, padded to whole words.
    normals: &'a [u32],
    /// A step of the new grid is 2^this steps of the meshes' own.
    exponent: i32,
    reach_bits: u8,
    any_hidden: bool,
}

impl<'a> Vertices<'a> {
    /// Moves `points` to the finest grid on which one meshlet could span them all. They count from `origin`, in units
    /// of 2^`exponent` steps of the meshes' grid, and both lie within ±2^29.
    #[inline(never)]
    pub fn new(points: &'a mut [Ints], origin: &Ints, exponent: i32, normals: &'a [u32], fine: bool) -> Self {
        let size =
            |all: u32, point: &Ints| all | magnitude(point[0]) | magnitude(point[1]) | magnitude(point[2]);
        let sizes = points.iter().fold(1, size);
        let (any_hidden, sizes) = (sizes & HIDDEN as u32 != 0, sizes & !HIDDEN as u32);
        let bits = |value: u32| 32 - leading_zeros(value) as i32;
        let halvings = if fine {
            bits(sizes + size(0, origin) + 1) - 28
        } else {
            (bits(sizes) - Fast::OFFSET_BITS as i32).max(0)
        };
        let (left, right) = ((-halvings).max(0), halvings.max(0));
        if halvings != 0 {
            let shown = points.iter_mut().filter(|point| point[0] != HIDDEN);
            shown.for_each(|point| *point = each!(|i| point[i] << left >> right));
        }
        // The tighter the reach, the more often the quicker projection will do.
        let origin = each!(|i| origin[i] << left >> right);
        let shown = points.iter().filter(|point| point[0] != HIDDEN);
        let reach = shown.fold(size(1, &origin), |all, point| size(all, &each!(|i| origin[i] + point[i])));
        let reach_bits = bits(reach).max(Fast::OFFSET_BITS as i32) as u8;
        Self { points, origin, normals, exponent: exponent + halvings, reach_bits, any_hidden }
    }
}

/// How a precision lists a vertex's point and normal, and stores the result.
trait Layout: Precision {
    type Index: Pod + Into<u32>;
    /// One entry of [`Vertices::normals`].
    type PaddedNormal: Pod;

    fn offset(value: i32) -> Self::Offset;
    fn normal(padded: Self::PaddedNormal) -> [Self::Normal; 3];
}

impl Layout for Fast {
    type Index = u16;
    type PaddedNormal = u32;

    #[inline(always)]
    fn offset(value: i32) -> i16 {
        value as i16
    }

    #[inline(always)]
    fn normal(padded: u32) -> [i8; 3] {
        each!(|i| padded.to_ne_bytes()[i] as i8)
    }
}

impl Layout for Fine {
    type Index = u32;
    type PaddedNormal = [i16; 4];

    #[inline(always)]
    fn offset(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn normal([x, y, z, _]: [i16; 4]) -> [i16; 3] {
        [x, y, z]
    }
}

/// The numbers of a mesh's arrays; see [`Header::size`].
const MESHLETS: usize = 0;
const OFFSETS: usize = 1;
const NORMALS: usize = 2;
const FACES: usize = 5;
const FACE_NORMALS: usize = 6;

impl<'a> Mesh<'a> {
    /// The header of a posed copy. That has no face normals: working out those that are drawn is less work than all.
    fn posed_header(&self) -> Header {
        Header { flags: self.header().flags & !Header::FACE_NORMALS, ..*self.header() }
    }

    /// The length of a posed copy.
    #[doc(hidden)]
    pub fn posed_words(&self) -> usize {
        self.posed_header().words()
    }

    /// For each corner of each face in turn, the number of its vertex among those of all meshlets.
    #[doc(hidden)]
    pub fn corners(&self) -> impl Iterator<Item = usize> {
        let start = Header::WORDS + self.header().start(FACES);
        let (mut faces, mut first) = (entries::<Face>(after(self.words(), start)), 0);
        self.meshlets().iter().flat_map(move |meshlet| {
            let (own, start) = (faces.split_off(..meshlet.triangles()).unwrap_or_default(), first);
            first += meshlet.vertices();
            own.iter().flat_map(move |face| face.indices().map(|index| start + index))
        })
    }

    /// Writes a copy to the front of `storage`, and takes that off. `indices` give each vertex its point among
    /// `vertices`, and then each its normal.
    #[inline(never)]
    pub(crate) fn posed<'s>(
        &self,
        vertices: &Vertices<'_>,
        indices: &[u32],
        storage: &mut &'s mut [u32],
    ) -> Result<Mesh<'s>, Error> {
        if self.is_live() || self.is_level() {
            return Err(Error::Damaged);
        }
        let mut header = Header { reach_bits: vertices.reach_bits, ..self.posed_header() };
        header.exponent = i32::from(self.exponent) + vertices.exponent;
        let needed = header.words();
        let too_small = Error::TooSmall { buffer: Buffer::Poses, needed };
        let words = storage.split_off_mut(..needed).ok_or(too_small)?;
        let (first, mut rest) = words.split_first_chunk_mut::<{ Header::WORDS }>().ok_or(too_small)?;
        *first = bytemuck::must_cast(header);
        let mut sources = after(self.words(), Header::WORDS);
        let mut arrays: [&mut [u32]; Header::SECTIONS] = Default::default();
        for (section, array) in arrays.iter_mut().enumerate() {
            let source = sources.split_off(..self.header().size(section).div_ceil(4)).unwrap_or_default();
            if section != FACE_NORMALS {
                *array = rest.split_off_mut(..source.len()).unwrap_or_default();
            }
            if !matches!(section, OFFSETS | NORMALS) {
                array.iter_mut().zip(source).for_each(|(copy, word)| *copy = *word);
            }
        }
        let [meshlets, offsets, normals, faces] =
            arrays.get_disjoint_mut([MESHLETS, OFFSETS, NORMALS, FACES]).map_err(|_| Error::Damaged)?;
        let (arrays, count) = ([&mut **meshlets, offsets, normals, faces], header.vertices as usize);
        let filled = match self.is_fine() {
            true => fill::<Fine>(arrays, count, vertices, indices),
            false => fill::<Fast>(arrays, count, vertices, indices),
        };
        filled.ok_or(Error::Damaged)?;
        debug_assert!(Mesh::new(words).is_ok());
        Mesh::checked_before(words).ok_or(Error::Damaged)
    }
}

/// As many whole entries as `words` hold.
#[inline(always)]
fn entries<T: Pod>(words: &[u32]) -> &[T] {
    let bytes: &[u8] = bytemuck::must_cast_slice(words);
    let whole = bytes.get(..bytes.len() / size_of::<T>() * size_of::<T>());
    whole.and_then(|bytes| bytemuck::try_cast_slice(bytes).ok()).unwrap_or_default()
}

#[inline(always)]
fn entries_mut<T: Pod>(words: &mut [u32]) -> &mut [T] {
    let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(words);
    let whole = bytes.get_mut(..bytes.len() / size_of::<T>() * size_of::<T>());
    whole.and_then(|bytes| bytemuck::try_cast_slice_mut(bytes).ok()).unwrap_or_default()
}

/// Writes the offsets and the normals of `count` vertices, refits the meshlets and drops hidden faces. `None` if an
/// index is out of range.
#[inline(never)]
fn fill<P: Layout>(
    [meshlets, offsets, normals, faces]: [&mut [u32]; 4],
    count: usize,
    vertices: &Vertices<'_>,
    indices: &[u32],
) -> Option<()> {
    let (mut indices, normal_indices) = entries::<P::Index>(indices).split_at_checked(count)?;
    let mut offsets = entries_mut::<[P::Offset; 3]>(offsets);
    gather(offsets, indices, vertices.points, |point| point.map(P::offset))?;
    if !normals.is_empty() {
        gather(entries_mut(normals), normal_indices.get(..count)?, entries(vertices.normals), P::normal)?;
    }
    let (faces, mut read, mut written) = (entries_mut::<Face>(faces), 0, 0);
    for meshlet in entries_mut::<Meshlet>(meshlets) {
        let (own, indices) =
            (offsets.split_off_mut(..meshlet.vertices())?, indices.split_off(..meshlet.vertices())?);
        if vertices.any_hidden {
            let (hidden, first) = (hide(own, indices, vertices.points), written);
            for at in read..read + meshlet.triangles() {
                let face = *faces.get(at)?;
                *faces.get_mut(written)? = face;
                written += usize::from(face.mask() & hidden == 0);
            }
            read += meshlet.triangles();
            meshlet.counts = meshlet.counts & !(63 << 6) | ((written - first) as u16) << 6;
        }
        center::<P>(meshlet, own);
        meshlet.center = each!(|i| meshlet.center[i] + vertices.origin[i]);
    }
    Some(())
}

/// Fills `slots` from the entries of `table` that `indices` name.
#[inline(never)]
fn gather<Entry: Copy, Slot>(
    slots: &mut [Slot],
    indices: &[impl Copy + Into<u32>],
    table: &[Entry],
    stored: impl Fn(Entry) -> Slot,
) -> Option<()> {
    for (slot, &index) in slots.iter_mut().zip(indices) {
        *slot = stored(*table.get(index.into() as usize)?);
    }
    Some(())
}

/// Puts a meshlet's hidden vertices where they do not enlarge its box. Returns a bit for each, as in [`Face::mask`].
#[inline(never)]
fn hide<Offset: Pod>(offsets: &mut [[Offset; 3]], indices: &[impl Copy + Into<u32>], points: &[Ints]) -> u32 {
    let is_hidden = |index: u32| points.get(index as usize).is_some_and(|point| point[0] == HIDDEN);
    let shown = offsets.iter().zip(indices).find(|&(_, &index)| !is_hidden(index.into()));
    let (stand_in, mut hidden) = (shown.map_or([Offset::zeroed(); 3], |(offset, _)| *offset), 0);
    for (number, (offset, &index)) in offsets.iter_mut().zip(indices).enumerate() {
        if is_hidden(index.into()) {
            (*offset, hidden) = (stand_in, hidden | 1 << 31 >> (number % 32));
        }
    }
    hidden
}

/// Fits a meshlet to its `offsets`, which then count from its centre.
#[inline(never)]
fn center<P: Layout>(meshlet: &mut Meshlet, offsets: &mut [[P::Offset; 3]]) {
    // One axis at a time fits the registers of a Cortex-M0.
    let ranges = each!(|axis| {
        let values = offsets.iter().map(|offset| widen(offset)[axis]);
        let first = values.clone().next().unwrap_or_default();
        values.fold([first; 2], |[low, high], value| [low.min(value), high.max(value)])
    });
    meshlet.fit_box::<P>(&each!(|end in 0, 1| each!(|axis| ranges[axis][end])));
    for offset in offsets {
        *offset = each!(|i| P::offset(widen(offset)[i] - meshlet.center[i]));
    }
}
