//! Meshes, cut into meshlets.
//!
//! Positions are integers on one grid. A meshlet stores them as offsets from its centre, and the
//! transform is exactly linear in both, so a vertex that two meshlets share lands on one point.

use bytemuck::{Pod, Zeroable};

use crate::math::hint::{keep_rolled, rolled};
use crate::math::wide::mul_wide;
use crate::math::{Ints, cross, each};
use crate::precision::{Arithmetic, Stored};
use crate::{Error, Fast, Fine, Precision};

/// Triangles in the form that the renderer reads. It comes from a pack or a [`MeshBuilder`].
///
/// [`MeshBuilder`]: super::MeshBuilder
#[derive(Clone, Copy, Debug, Eq)]
pub struct Mesh<'a> {
    header: &'a Header,
    words: &'a [u32],
    /// A grid step is 2^this model units.
    pub(crate) exponent: i16,
}

impl PartialEq for Mesh<'_> {
    fn eq(&self, other: &Self) -> bool {
        let Self { header: _, words, exponent } = self;
        *exponent == other.exponent && super::same_words(words, other.words)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub flags: u8,
    /// Grid coordinates lie within ±2^this.
    pub reach_bits: u8,
    /// Fraction bits of a texture coordinate.
    pub uv_bits: u8,
    pub reserved: u8,
    pub exponent: i32,
    pub meshlets: u32,
    pub vertices: u32,
    pub triangles: u32,
}

/// Neighbouring triangles that are culled and transformed together. Its vertices and triangles
/// follow those of the meshlet before it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Meshlet {
    /// On the grid.
    pub center: Ints,
    /// What texture coordinates are measured from, in stored steps shifted right by `UV_BASE_SHIFT`.
    pub(super) uv_base: [i8; 2],
    /// From the lowest bit, 5 for each axis: half of its box is at most this plus 1, in 32nds of the radius.
    pub(super) sides: u16,
    /// The mean face normal, in 128ths.
    pub cone_axis: [i8; 3],
    /// The sine of the widest angle between a face normal and the axis, in 128ths; 255 if past 90°.
    pub cone_sine: u8,
    /// No vertex is further from the centre than this, shifted left by `radius_shift`.
    pub(super) radius: u16,
    /// From the lowest bit: 6 for the vertices, 6 for the triangles, and 4 for how far stored
    /// texture coordinates are shifted left.
    pub(super) counts: u16,
}

impl Meshlet {
    pub(super) const UV_BASE_SHIFT: i32 = 13;

    pub(super) const fn radius_shift<P: Precision>() -> u32 {
        if P::FINE { 14 } else { 0 }
    }

    #[inline(always)]
    pub fn radius<P: Precision>(&self) -> i32 {
        i32::from(self.radius) << Self::radius_shift::<P>()
    }

    /// Half of its box along `axis`, in 32nds of the radius.
    #[inline(always)]
    pub fn half_side(&self, axis: usize) -> i32 {
        (i32::from(self.sides) >> (5 * axis) & 31) + 1
    }

    /// The same in steps of the grid, rounded up.
    #[inline(always)]
    pub fn half_length(&self, axis: usize, radius: i32) -> i32 {
        ((radius >> 5) + 1) * self.half_side(axis)
    }

    #[inline(always)]
    pub fn vertices(&self) -> usize {
        usize::from(self.counts) % 64
    }

    #[inline(always)]
    pub fn triangles(&self) -> usize {
        usize::from(self.counts) / 64 % 64
    }

    /// A texture coordinate is `base + (stored << shift)`.
    #[inline(always)]
    pub fn uv_base_and_shift(&self) -> ([i32; 2], u32) {
        let shift = u32::from(self.counts >> 12);
        (each!(|i in 0, 1| i32::from(self.uv_base[i]) << Self::UV_BASE_SHIFT << shift), shift)
    }
}

/// Three 5-bit indices into a meshlet's vertices, counter-clockwise from the front.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Face(u16);

impl Face {
    pub const fn new([a, b, c]: [usize; 3]) -> Self {
        Self((a | b << 5 | c << 10) as u16)
    }

    #[inline(always)]
    pub fn indices(self) -> [usize; 3] {
        each!(|i| usize::from(self.0) >> (5 * i) & 31)
    }

    /// A bit for each of its vertices, from the highest bit down.
    #[inline(always)]
    pub fn mask(self) -> u32 {
        let bits = each!(|i| (1u32 << 31).rotate_right(u32::from(self.0) >> (5 * i)));
        bits[0] | bits[1] | bits[2]
    }
}

/// A mesh's arrays. Those that it lacks are empty.
pub(crate) struct MeshArrays<'a, P: Precision> {
    pub meshlets: &'a [Meshlet],
    pub offsets: &'a [[P::Offset; 3]],
    pub normals: &'a [[P::Normal; 3]],
    pub uvs: &'a [[P::Uv; 2]],
    pub colors: &'a [[u8; 3]],
    pub faces: &'a [Face],
    /// In 127ths.
    pub face_normals: &'a [[i8; 3]],
}

/// One meshlet's share of the arrays.
#[derive(Clone, Copy)]
pub(crate) struct MeshletData<'a, P: Precision> {
    pub arrays: &'a MeshArrays<'a, P>,
    pub meshlet: &'a Meshlet,
    first_vertex: usize,
    first_face: usize,
}

impl Header {
    pub const WORDS: usize = size_of::<Self>() / 4;
    pub const FINE: u8 = 1;
    pub const NORMALS: u8 = 2;
    pub const UVS: u8 = 4;
    pub const COLORS: u8 = 8;
    pub const FACE_NORMALS: u8 = 16;
    /// The number of arrays.
    pub const SECTIONS: usize = 7;

    /// The bytes in array number `section`, which is padded to whole words. The arrays hold
    /// meshlets, offsets, normals, texture coordinates, colours, faces and the faces' normals.
    #[inline(never)]
    pub fn size(&self, section: usize) -> usize {
        const fn sizes<P: Precision>() -> [u8; Header::SECTIONS] {
            let (offset, normal, uv) = (size_of::<P::Offset>(), size_of::<P::Normal>(), size_of::<P::Uv>());
            [
                size_of::<Meshlet>() as u8,
                3 * offset as u8,
                3 * normal as u8,
                2 * uv as u8,
                3,
                size_of::<Face>() as u8,
                3,
            ]
        }
        let sizes = &const { [sizes::<Fast>(), sizes::<Fine>()] }[usize::from(self.flags & Self::FINE)];
        let (count, needs) = match section {
            0 => (self.meshlets, 0),
            2 => (self.vertices, Self::NORMALS),
            3 => (self.vertices, Self::UVS),
            4 => (self.vertices, Self::COLORS),
            5 => (self.triangles, 0),
            6 => (self.triangles, Self::FACE_NORMALS),
            _ => (self.vertices, 0),
        };
        sizes.get(section).filter(|_| self.has(needs)).map_or(0, |&size| held(count) * usize::from(size))
    }

    fn has(&self, flags: u8) -> bool {
        self.flags & flags == flags
    }

    pub fn words(&self) -> usize {
        rolled(Self::SECTIONS).fold(Self::WORDS, |words, section| words + self.size(section).div_ceil(4))
    }
}

impl<'a> Mesh<'a> {
    /// The most vertices in a meshlet.
    pub const MESHLET_VERTICES: usize = 32;
    /// The most triangles in a meshlet.
    pub const MESHLET_TRIANGLES: usize = 63;

    /// A mesh with no triangles, for an object that only carries its children.
    pub const EMPTY: Mesh<'static> = {
        const HEADER: Header = Header {
            flags: 0,
            reach_bits: 0,
            uv_bits: 16,
            reserved: 0,
            exponent: 0,
            meshlets: 0,
            vertices: 0,
            triangles: 0,
        };
        Mesh { header: &HEADER, words: &[], exponent: 0 }
    };

    /// Checks and borrows the mesh at the start of `words`, as [`Mesh::words`] gave them.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    #[inline(never)]
    pub fn new(words: &'a [u32]) -> Result<Self, Error> {
        let header: &Header =
            words.first_chunk::<{ Header::WORDS }>().map(bytemuck::must_cast_ref).ok_or(Error::Damaged)?;
        let words = words.get(..header.words()).ok_or(Error::Damaged)?;
        let mesh = Self { header, words, exponent: 0 };
        mesh.check().map(|()| mesh.doubled(header.exponent)).ok_or(Error::Damaged)
    }

    /// Whatever passes cannot make the pipeline overflow.
    #[inline(never)]
    fn check(&self) -> Option<()> {
        let (header, fine) = (self.header, self.is_fine());
        let uv_bits_hold = if fine { (1..=30).contains(&header.uv_bits) } else { header.uv_bits == 16 };
        (header.reach_bits <= 29 && uv_bits_hold).then_some(())?;
        let mut rest = self.words.get(Header::WORDS..)?;
        let mut last =
            rest.get(rest.len().checked_sub(header.size(5).div_ceil(4) + header.size(6).div_ceil(4))?..)?;
        let (meshlets, mut faces) =
            (take::<Meshlet>(&mut rest, header.meshlets)?, take::<Face>(&mut last, header.triangles)?);
        let mut halves = bytemuck::must_cast_slice::<u32, u16>(rest).get(..header.size(1) / 2)?;
        let reach = 1u32 << header.reach_bits;
        let (most, radius_shift) = match fine {
            true => (1 << Fine::OFFSET_BITS, Meshlet::radius_shift::<Fine>()),
            false => (1 << Fast::OFFSET_BITS, Meshlet::radius_shift::<Fast>()),
        };
        for meshlet in meshlets {
            let (radius, vertices) = (i32::from(meshlet.radius) << radius_shift, meshlet.vertices());
            (vertices <= Self::MESHLET_VERTICES && radius as u32 <= 2 * reach).then_some(())?;
            rolled(3).all(|axis| meshlet.center[axis].unsigned_abs() <= reach).then_some(())?;
            for face in faces.split_off(..meshlet.triangles())? {
                face.indices().iter().all(|&index| index < vertices).then_some(())?;
                keep_rolled();
            }
            for _ in 0..vertices {
                let mut spare = mul_wide(radius, radius);
                for axis in rolled(3) {
                    // A part is one half, or two with the low one first.
                    let stored = halves.split_off(..1 + usize::from(fine))?;
                    let word = u32::from(*stored.last()?) << 16 | u32::from(*stored.first()?);
                    let part = word as i32 >> if fine { 0 } else { 16 };
                    let in_box = meshlet.half_length(axis, radius) as u32;
                    spare -= mul_wide(part, part);
                    (part.unsigned_abs() <= reach.min(most).min(in_box) && spare >= 0).then_some(())?;
                }
            }
        }
        Some(())
    }

    /// The same mesh, `times` times doubled in size; a negative number halves it. No bits are lost.
    #[must_use]
    pub fn doubled(self, times: i32) -> Self {
        Self { exponent: times.saturating_add(self.exponent.into()).clamp(-4096, 4096) as i16, ..self }
    }

    /// The doublings since it was read from its words.
    pub(crate) fn doublings(&self) -> i32 {
        i32::from(self.exponent).wrapping_sub(self.header.exponent)
    }

    /// Its stored form.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.header.triangles as usize
    }

    /// The number of meshlets.
    pub fn meshlet_count(&self) -> usize {
        self.header.meshlets as usize
    }

    /// Whether it was built for [`Fine`].
    pub fn is_fine(&self) -> bool {
        self.header.has(Header::FINE)
    }

    /// Whether it has vertex normals. Without them it is lit face by face.
    pub fn has_normals(&self) -> bool {
        self.header.has(Header::NORMALS)
    }

    /// Whether it has vertex colours.
    pub fn has_colors(&self) -> bool {
        self.header.has(Header::COLORS)
    }

    /// No coordinate is larger than this, in model units.
    #[cfg(feature = "json")]
    pub(crate) fn reach(&self) -> f64 {
        let exponent = (self.reach_bits() + i32::from(self.exponent)).clamp(-1000, 1000);
        f64::from_bits(((exponent + 1023) as u64) << 52)
    }

    pub(crate) fn reach_bits(&self) -> i32 {
        self.header.reach_bits.into()
    }

    pub(crate) fn uv_bits(&self) -> u32 {
        self.header.uv_bits.into()
    }

    /// For a mesh that was built for `P`.
    #[inline(never)]
    pub(crate) fn arrays<P: Precision>(&self) -> MeshArrays<'a, P> {
        let empty = MeshArrays {
            meshlets: &[],
            offsets: &[],
            normals: &[],
            uvs: &[],
            colors: &[],
            faces: &[],
            face_normals: &[],
        };
        self.all_arrays().unwrap_or(empty)
    }

    #[inline(always)]
    fn all_arrays<P: Precision>(&self) -> Option<MeshArrays<'a, P>> {
        let (header, rest) = (self.header, &mut self.words.get(Header::WORDS..)?);
        Some(MeshArrays {
            meshlets: take(rest, header.meshlets)?,
            offsets: take(rest, header.vertices)?,
            normals: if header.has(Header::NORMALS) { take(rest, header.vertices)? } else { &[] },
            uvs: if header.has(Header::UVS) { take(rest, header.vertices)? } else { &[] },
            colors: if header.has(Header::COLORS) { take(rest, header.vertices)? } else { &[] },
            faces: take(rest, header.triangles)?,
            face_normals: if header.has(Header::FACE_NORMALS) { take(rest, header.triangles)? } else { &[] },
        })
    }
}

/// Holds a count far above any real mesh's, so that a damaged one cannot overflow.
fn held(count: u32) -> usize {
    count.min(1 << 27) as usize
}

/// Takes an array of `count` entries, and its padding, from the start of `words`.
#[inline(always)]
fn take<'a, T: Pod>(words: &mut &'a [u32], count: u32) -> Option<&'a [T]> {
    let size = held(count) * size_of::<T>();
    // Cut to its size again, so that the cast needs no division.
    bytemuck::try_cast_slice(take_bytes(words, size).get(..size)?).ok()
}

#[inline(never)]
fn take_bytes<'a>(words: &mut &'a [u32], size: usize) -> &'a [u8] {
    bytemuck::must_cast_slice(words.split_off(..size.div_ceil(4)).unwrap_or_default())
}

impl<'a, P: Precision> MeshArrays<'a, P> {
    /// Each meshlet's share, in order.
    #[inline(always)]
    pub fn shares(&'a self) -> impl Iterator<Item = MeshletData<'a, P>> {
        self.meshlets.iter().scan((0, 0), move |(vertices, faces), meshlet| {
            let data = MeshletData { arrays: self, meshlet, first_vertex: *vertices, first_face: *faces };
            (*vertices, *faces) = (*vertices + meshlet.vertices(), *faces + meshlet.triangles());
            Some(data)
        })
    }
}

impl<'a, P: Precision> MeshletData<'a, P> {
    /// The meshlet's part of one of the mesh's arrays of vertices.
    #[inline(always)]
    pub fn of<T>(&self, all: &'a [T]) -> &'a [T] {
        all.get(self.first_vertex..self.first_vertex.wrapping_add(self.meshlet.vertices()))
            .unwrap_or_default()
    }

    /// The meshlet's part of one of the mesh's arrays of faces.
    #[inline(always)]
    pub fn of_faces<T>(&self, all: &'a [T]) -> &'a [T] {
        all.get(self.first_face..self.first_face.wrapping_add(self.meshlet.triangles())).unwrap_or_default()
    }

    #[inline(always)]
    pub fn faces(&self) -> &'a [Face] {
        self.of_faces(self.arrays.faces)
    }

    #[inline(always)]
    pub fn offset(&self, vertex: usize) -> Ints {
        self.arrays.offsets.get(self.first_vertex.wrapping_add(vertex)).map_or([0; 3], widen)
    }

    /// With 14 fraction bits.
    #[inline(always)]
    pub fn normal(&self, vertex: usize) -> Ints {
        self.arrays.normals.get(self.first_vertex.wrapping_add(vertex)).map_or([0; 3], unit_normal::<P>)
    }
}

#[inline(always)]
pub(crate) fn widen<T: Stored>(vector: &[T; 3]) -> Ints {
    each!(|i| vector[i].into())
}

/// A stored normal with 14 fraction bits.
#[inline(always)]
fn unit_normal<P: Precision>(stored: &[P::Normal; 3]) -> Ints {
    each!(|i| Into::<i32>::into(stored[i]) * P::NORMAL_FACTOR)
}

/// The normal of the face with these corner offsets, at some length.
#[inline(always)]
pub(crate) fn face_normal<P: Precision>([a, b, c]: [Ints; 3]) -> Ints {
    let (first, second) = (each!(|i| b[i] - a[i]), each!(|i| c[i] - a[i]));
    if !P::FINE {
        return cross(first, second);
    }
    let minor = |i: usize, j: usize| mul_wide(first[i], second[j]) - mul_wide(first[j], second[i]);
    let wide = [minor(1, 2), minor(2, 0), minor(0, 1)];
    let excess =
        34u32.saturating_sub(wide.iter().fold(0, |all, part| all | part.unsigned_abs()).leading_zeros());
    each!(|i| (wide[i] >> excess) as i32)
}
