//! Copies a mesh with other positions and normals, and fits its meshlets' bounds to them.

use bytemuck::Pod;

use super::mesh::{Face, Header, Mesh, Meshlet};
use crate::error::Buffer;
use crate::math::wide::leading_zeros;
use crate::math::{Ints, each, magnitude};
use crate::precision::Arithmetic;
use crate::{Error, Fast, Fine, Precision};

/// Each coordinate of a point whose faces are left out.
pub(crate) const HIDDEN: i32 = i32::MIN;

/// The points and normals that the meshes of one model choose from.
pub(crate) struct Vertices<'a> {
    /// On the new grid.
    points: &'a [Ints],
    /// Each as a mesh stores it, padded to whole words.
    normals: &'a [u32],
    /// A step of the new grid is 2^this of the units that the points came in.
    exponent: i32,
    reach_bits: u8,
}

impl<'a> Vertices<'a> {
    /// Moves `points`, which lie within ±2^29, to the finest grid on which one meshlet could span them all.
    #[inline(never)]
    pub fn new(points: &'a mut [Ints], normals: &'a [u32], fine: bool) -> Self {
        let mut bounds = Box::EMPTY;
        points.iter().filter(|point| point[0] != HIDDEN).for_each(|point| bounds.add(point));
        let (mut reach, mut size) = (1, 1);
        for (&low, &high) in bounds.low.iter().zip(&bounds.high).filter(|(low, high)| low <= high) {
            (reach, size) = (reach | magnitude(low) | magnitude(high), size | (high - low) as u32);
        }
        let bits = |value: u32| 32 - leading_zeros(value) as i32;
        let exponent =
            if fine { bits(reach) - 28 } else { (bits(size) - 1 - Fast::OFFSET_BITS as i32).max(0) };
        let (left, right) = ((-exponent).max(0), exponent.max(0));
        for point in points.iter_mut().filter(|point| point[0] != HIDDEN) {
            *point = each!(|i| point[i] << left >> right);
        }
        let reach_bits = (bits(reach) - exponent).max(Fast::OFFSET_BITS as i32) as u8;
        Self { points, normals, exponent, reach_bits }
    }
}

/// The box around some points.
struct Box {
    low: Ints,
    high: Ints,
}

impl Box {
    const EMPTY: Self = Self { low: [i32::MAX; 3], high: [i32::MIN; 3] };

    #[inline(always)]
    fn add(&mut self, point: &Ints) {
        self.low = each!(|i| self.low[i].min(point[i]));
        self.high = each!(|i| self.high[i].max(point[i]));
    }
}

/// How a precision lists a vertex's point and normal, and stores the result.
trait Layout: Precision {
    type Index: Pod + Into<u32>;
    /// One entry of [`Vertices::normals`].
    type PaddedNormal: Pod;

    fn offset(value: i32) -> Self::Offset;
    fn normal(padded: &Self::PaddedNormal) -> [Self::Normal; 3];
}

impl Layout for Fast {
    type Index = u16;
    type PaddedNormal = [i8; 4];

    #[inline(always)]
    fn offset(value: i32) -> i16 {
        value as i16
    }

    #[inline(always)]
    fn normal(&[x, y, z, _]: &[i8; 4]) -> [i8; 3] {
        [x, y, z]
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
    fn normal(&[x, y, z, _]: &[i16; 4]) -> [i16; 3] {
        [x, y, z]
    }
}

/// The numbers of a mesh's arrays; see [`Header::size`].
const MESHLETS: usize = 0;
const OFFSETS: usize = 1;
const NORMALS: usize = 2;
const FACES: usize = 5;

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
        let (mut faces, mut first) = (entries::<Face>(self.array(FACES)), 0);
        self.meshlets().iter().flat_map(move |meshlet| {
            let (own, start) = (faces.split_off(..meshlet.triangles()).unwrap_or_default(), first);
            first += meshlet.vertices();
            own.iter().flat_map(move |face| face.indices().map(|index| start + index))
        })
    }

    /// The words of array number `section`.
    #[inline(never)]
    fn array(&self, section: usize) -> &'a [u32] {
        let [start, end] = [section, section + 1].map(|section| Header::WORDS + self.header().start(section));
        self.words().get(start..end).unwrap_or_default()
    }

    /// Writes a copy to the front of `storage`, and takes that off. `indices` give each vertex its point and normal
    /// among `vertices`, which came in units of 2^`exponent` steps of this mesh's grid.
    #[inline(never)]
    pub(crate) fn posed<'s>(
        &self,
        (vertices, exponent): (&Vertices<'_>, i32),
        indices: &[u32],
        storage: &mut &'s mut [u32],
    ) -> Result<Mesh<'s>, Error> {
        if self.is_live() || self.is_level() {
            return Err(Error::Damaged);
        }
        let mut header = Header { reach_bits: vertices.reach_bits, ..self.posed_header() };
        header.exponent = i32::from(self.exponent) + exponent + vertices.exponent;
        let too_small = Error::TooSmall { buffer: Buffer::Poses, needed: header.words() };
        let words = storage.split_off_mut(..header.words()).ok_or(too_small)?;
        let (first, mut rest) = words.split_first_chunk_mut::<{ Header::WORDS }>().ok_or(too_small)?;
        *first = bytemuck::must_cast(header);
        let mut arrays: [&mut [u32]; Header::SECTIONS] = Default::default();
        for (section, array) in arrays.iter_mut().enumerate() {
            *array = rest.split_off_mut(..header.size(section).div_ceil(4)).unwrap_or_default();
            if !matches!(section, OFFSETS | NORMALS) && !array.is_empty() {
                array.iter_mut().zip(self.array(section)).for_each(|(copy, word)| *copy = *word);
            }
        }
        let [meshlets, offsets, normals, faces] =
            arrays.get_disjoint_mut([MESHLETS, OFFSETS, NORMALS, FACES]).map_err(|_| Error::Damaged)?;
        let arrays = [&mut **meshlets, offsets, normals, faces];
        let filled = match self.is_fine() {
            true => fill::<Fine>(arrays, vertices, indices),
            false => fill::<Fast>(arrays, vertices, indices),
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

/// Writes the offsets and the normals, refits the meshlets and drops hidden faces. `None` if an index is out of range.
#[inline(never)]
fn fill<P: Layout>(
    [meshlets, offsets, normals, faces]: [&mut [u32]; 4],
    vertices: &Vertices<'_>,
    indices: &[u32],
) -> Option<()> {
    let (mut offsets, mut indices) =
        (entries_mut::<[P::Offset; 3]>(offsets), entries::<[P::Index; 2]>(indices));
    let posed_normals = entries::<P::PaddedNormal>(vertices.normals);
    // Padding never holds a whole entry that is used, but may hold one that is not.
    let count = entries_mut::<Meshlet>(meshlets).iter().map(Meshlet::vertices).sum();
    for (normal, [_, index]) in entries_mut(normals).iter_mut().zip(indices.get(..count)?) {
        *normal = P::normal(posed_normals.get((*index).into() as usize)?);
    }
    let (faces, mut read, mut written) = (entries_mut::<Face>(faces), 0, 0);
    for meshlet in entries_mut::<Meshlet>(meshlets) {
        let (count, triangles) = (meshlet.vertices(), meshlet.triangles());
        let hidden = place::<P>(
            meshlet,
            vertices.points,
            indices.split_off(..count)?,
            offsets.split_off_mut(..count)?,
        )?;
        let first = written;
        if hidden == 0 && read == written {
            written += triangles;
        } else {
            for at in read..read + triangles {
                let face = *faces.get(at)?;
                *faces.get_mut(written)? = face;
                written += usize::from(face.mask() & hidden == 0);
            }
        }
        meshlet.counts = meshlet.counts & !(63 << 6) | ((written - first) as u16) << 6;
        read += triangles;
    }
    Some(())
}

/// Fits a meshlet to its points. Returns a bit for each hidden one, as in [`Face::mask`].
#[inline(never)]
fn place<P: Layout>(
    meshlet: &mut Meshlet,
    points: &[Ints],
    indices: &[[P::Index; 2]],
    offsets: &mut [[P::Offset; 3]],
) -> Option<u32> {
    let (mut bounds, mut hidden) = (Box::EMPTY, 0);
    for [index, _] in indices {
        let point = points.get((*index).into() as usize)?;
        if point[0] != HIDDEN {
            bounds.add(point);
        }
    }
    let Box { low, high } =
        if bounds.low[0] > bounds.high[0] { Box { low: [0; 3], high: [0; 3] } } else { bounds };
    let center = each!(|i| (low[i] + high[i]) >> 1);
    for (number, ([index, _], offset)) in indices.iter().zip(offsets).enumerate() {
        let mut point = points.get((*index).into() as usize)?;
        if point[0] == HIDDEN {
            (point, hidden) = (&center, hidden | 1 << 31 >> (number % 32));
        }
        *offset = each!(|i| P::offset(point[i] - center[i]));
    }
    // The sphere holds the whole box. A tighter one would take a further product for each vertex.
    let half = each!(|i| (high[i] - center[i]) as u32);
    let square: u32 = half.iter().map(|half| ((half >> Meshlet::radius_shift::<P>()) + 1).pow(2)).sum();
    let radius = square.isqrt() + 1;
    let unit = ((radius << Meshlet::radius_shift::<P>()) >> 5).saturating_add(1);
    let sides = half.iter().rfold(0, |sides, half| sides << 5 | (half.saturating_sub(1) / unit) as u16);
    *meshlet = Meshlet { center, sides, radius: radius as u16, cone_sine: u8::MAX, ..*meshlet };
    Some(hidden)
}
