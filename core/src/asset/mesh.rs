//! Meshes, cut into meshlets.
//!
//! Positions are integers on one grid. A meshlet stores them as offsets from its centre, and the
//! transform is exactly linear in both, so a vertex that two meshlets share lands on one point.
#![expect(unsafe_code, reason = "checking the arrays again for each band takes four times the flash")]

use bytemuck::{Pod, Zeroable};

use super::level::{self, Level};
use super::{after, check};
use crate::math::wide::mul_wide;
use crate::math::{Ints, cross, each};
use crate::precision::Stored;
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
    /// Not 0 if its vertices are not stored: its `Kind` in `asset::live`.
    pub live: u8,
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
    /// The highest is [`Meshlet::BULGES`].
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
    /// No face's plane passes further behind the centre than a quarter of the radius.
    pub(super) const BULGES: u16 = 1 << 15;

    pub const fn radius_shift<P: Precision>() -> u32 {
        if P::FINE { 14 } else { 0 }
    }

    #[inline(always)]
    pub const fn radius<P: Precision>(&self) -> i32 {
        (self.radius as i32) << Self::radius_shift::<P>()
    }

    /// How far behind the centre a face's plane may pass.
    #[inline(always)]
    pub const fn hollow<P: Precision>(&self) -> i32 {
        self.radius::<P>() >> (2 * (self.sides / Self::BULGES))
    }

    /// Half of its box along `axis`, in 32nds of the radius.
    #[inline(always)]
    pub const fn half_side(&self, axis: usize) -> i32 {
        (self.sides as i32 >> (5 * axis) & 31) + 1
    }

    /// The same in steps of the grid, rounded up.
    #[inline(always)]
    pub const fn half_length(&self, axis: usize, radius: i32) -> i32 {
        ((radius >> 5) + 1) * self.half_side(axis)
    }

    /// The same meshlet inside a larger sphere, with no box or cone of normals to cull it by.
    pub fn with_sphere<P: Precision>(&self, center: Ints, radius: i32) -> Self {
        let radius = ((radius >> Self::radius_shift::<P>()) + 1) as u16;
        Self { center, radius, sides: 0x7FFF, cone_sine: u8::MAX, ..*self }
    }

    #[inline(always)]
    pub const fn vertices(&self) -> usize {
        self.counts as usize % 64
    }

    #[inline(always)]
    pub const fn triangles(&self) -> usize {
        self.counts as usize / 64 % 64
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
        each!(|i| self.index(i))
    }

    #[inline(always)]
    pub fn index(self, corner: usize) -> usize {
        usize::from(self.0) >> (5 * corner) & 31
    }

    /// Whether its three vertices are one.
    #[inline(always)]
    pub fn is_point(self) -> bool {
        usize::from(self.0) == self.index(0) * 0x421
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
    meshlets: &'a [Meshlet],
    offsets: &'a [[P::Offset; 3]],
    normals: &'a [[P::Normal; 3]],
    uvs: &'a [[P::Uv; 2]],
    colors: &'a [[u8; 3]],
    pub faces: &'a [Face],
    face_normals: &'a [[i8; 3]],
    alphas: &'a [u8],
}

/// One meshlet's part of each of a mesh's arrays. Those that the mesh lacks are empty.
#[derive(Clone, Copy)]
pub(crate) struct MeshletData<'a, P: Precision> {
    pub meshlet: &'a Meshlet,
    pub offsets: &'a [[P::Offset; 3]],
    pub normals: &'a [[P::Normal; 3]],
    pub uvs: &'a [[P::Uv; 2]],
    pub colors: &'a [[u8; 3]],
    pub faces: &'a [Face],
    /// In 127ths.
    pub face_normals: &'a [[i8; 3]],
    pub alphas: &'a [u8],
}

/// A meshlet, and where it starts in its mesh's arrays.
#[derive(Clone, Copy)]
pub(crate) struct MeshletRange<'a> {
    pub meshlet: &'a Meshlet,
    pub first_vertex: usize,
    pub first_face: usize,
}

/// The meshlets from some place on, and where the first of them starts in its mesh's arrays.
pub(crate) struct MeshletCursor<'a> {
    rest: &'a [Meshlet],
    first_vertex: usize,
    first_face: usize,
}

impl<'a> MeshletCursor<'a> {
    /// Moves on to the meshlet that has `later` others after it.
    #[inline(never)]
    pub fn advance_to(&mut self, later: usize) -> Option<MeshletRange<'a>> {
        let passed = self.rest.split_off(..self.rest.len().checked_sub(later + 1)?)?;
        for meshlet in passed {
            self.first_vertex += meshlet.vertices();
            self.first_face += meshlet.triangles();
        }
        Some(MeshletRange {
            meshlet: self.rest.first()?,
            first_vertex: self.first_vertex,
            first_face: self.first_face,
        })
    }
}

impl Header {
    pub const WORDS: usize = size_of::<Self>() / 4;
    pub const FINE: u8 = 1;
    pub const NORMALS: u8 = 2;
    pub const UVS: u8 = 4;
    pub const COLORS: u8 = 8;
    pub const FACE_NORMALS: u8 = 16;
    pub const ALPHAS: u8 = 32;
    pub const INDICES: u8 = 64;
    /// It has no arrays, and the tables of a [`Level`] follow.
    pub const LEVEL: u8 = 128;
    /// The number of arrays.
    pub const SECTIONS: usize = 9;
    /// No array has this many entries, so that their sizes cannot overflow.
    const TOO_MANY: u32 = 1 << 27;

    /// The bytes in array number `section`, which is padded to whole words. The arrays hold
    /// meshlets, offsets, normals, texture coordinates, colours, faces, the faces' normals, alphas and vertex indices.
    #[inline(never)]
    pub const fn size(&self, section: usize) -> usize {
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
                1,
                2,
            ]
        }
        let sizes = &const { [sizes::<Fast>(), sizes::<Fine>()] }[(self.flags & Self::FINE) as usize];
        let (count, needs) = match section {
            0 => (self.meshlets, 0),
            2 => (self.vertices, Self::NORMALS),
            3 => (self.vertices, Self::UVS),
            4 => (self.vertices, Self::COLORS),
            5 => (self.triangles, 0),
            6 => (self.triangles, Self::FACE_NORMALS),
            7 => (self.vertices, Self::ALPHAS),
            8 => (self.vertices, Self::INDICES),
            _ => (self.vertices, 0),
        };
        let count = if count < Self::TOO_MANY { count } else { Self::TOO_MANY };
        if section < Self::SECTIONS && self.has(needs) { count as usize * sizes[section] as usize } else { 0 }
    }

    pub const fn has(&self, flags: u8) -> bool {
        self.flags & flags == flags
    }

    /// The words in the arrays before number `section`.
    #[inline(never)]
    pub const fn start(&self, mut section: usize) -> usize {
        let mut words = 0;
        while section > 0 {
            section -= 1;
            words += self.size(section).div_ceil(4);
        }
        words
    }

    pub const fn words(&self) -> usize {
        Self::WORDS + self.start(Self::SECTIONS)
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
            live: 0,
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
    pub const fn new(words: &'a [u32]) -> Result<Self, Error> {
        let Some(header) = words.first_chunk::<{ Header::WORDS }>() else { return Err(Error::Damaged) };
        let header: &Header = bytemuck::must_cast_ref(header);
        let few = header.meshlets | header.vertices | header.triangles < Header::TOO_MANY;
        let len =
            if header.has(Header::LEVEL) { level::checked_len(header, words) } else { Some(header.words()) };
        let Some(len) = len else { return Err(Error::Damaged) };
        match words.split_at_checked(len) {
            Some((words, _)) if few && check::is_sound(header, after(words, Header::WORDS)) => {
                Ok(Self { header, words, exponent: 0 }.doubled(header.exponent))
            }
            _ => Err(Error::Damaged),
        }
    }

    /// One of the meshes in a level, which `new` has checked along with that, or a live or posed mesh that has just been
    /// written. It has all of `words`.
    pub(super) fn checked_before(words: &'a [u32]) -> Option<Self> {
        let header: &Header = bytemuck::must_cast_ref(words.first_chunk::<{ Header::WORDS }>()?);
        Some(Self { header, words, exponent: 0 }.doubled(header.exponent))
    }

    /// The same mesh, read from `words`. `None` unless they start with a copy of it, which is then sound too.
    pub(crate) fn in_copy(&self, words: &'a [u32]) -> Option<Self> {
        let words = words.get(..self.words.len()).filter(|words| words.iter().eq(self.words))?;
        let header = bytemuck::must_cast_ref(words.first_chunk::<{ Header::WORDS }>()?);
        Some(Self { header, words, ..*self })
    }

    /// The same mesh, `times` times doubled in size; a negative number halves it. No bits are lost.
    #[must_use]
    #[doc(hidden)]
    pub const fn doubled(self, times: i32) -> Self {
        let exponent = match times.saturating_add(self.exponent as i32) {
            ..-4096 => -4096,
            4096.. => 4096,
            exponent => exponent as i16,
        };
        Self { exponent, ..self }
    }

    /// The doublings since it was read from its words.
    #[doc(hidden)]
    pub fn doublings(&self) -> i32 {
        i32::from(self.exponent).wrapping_sub(self.header.exponent)
    }

    /// Its stored form.
    pub const fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The number of triangles. In a level, those of all its pieces at full detail.
    pub fn triangle_count(&self) -> usize {
        self.level().map_or(self.header.triangles, |level| level.triangles) as usize
    }

    /// Whether it is a level: pieces that the bake has placed, with their levels of detail.
    pub fn is_level(&self) -> bool {
        self.header.has(Header::LEVEL)
    }

    /// The number of pieces in a level, and 0 for any other mesh.
    pub fn piece_count(&self) -> usize {
        self.level().map_or(0, |level| level.piece_count())
    }

    pub(crate) fn level(&self) -> Option<Level<'a>> {
        self.is_level().then(|| Level::of(self.words))?
    }

    /// Whether it is a level with faces that have a colour of their own.
    pub(crate) fn has_paint(&self) -> bool {
        self.header.has(Header::LEVEL | Header::FACE_NORMALS)
    }

    /// Whether it has nothing to draw.
    pub(crate) fn is_empty(&self) -> bool {
        self.header.meshlets == 0 && !self.is_level()
    }

    pub(super) fn header(&self) -> &'a Header {
        self.header
    }

    pub(super) fn flags(&self) -> u8 {
        self.header.flags
    }

    /// The number of meshlets. A level has none of its own.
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

    /// Whether its vertices have alpha, for [`Material::soft_alpha`](crate::scene::Material::soft_alpha).
    pub fn has_alphas(&self) -> bool {
        self.header.has(Header::ALPHAS)
    }

    /// For each vertex of each meshlet, its index in its builder's list. Empty if it has not kept them.
    pub(crate) fn indices(&self) -> &'a [u16] {
        if !self.header.has(Header::INDICES) {
            return &[];
        }
        let start = Header::WORDS + self.header.start(Header::SECTIONS - 1);
        bytemuck::must_cast_slice(self.words.get(start..).unwrap_or_default())
    }

    pub(crate) fn has_uvs(&self) -> bool {
        self.header.has(Header::UVS)
    }

    /// Whether it is a height field whose cells have one colour and one normal each.
    pub(crate) fn is_faceted(&self) -> bool {
        self.header.live == super::live::Kind::Faceted as u8
    }

    pub(super) fn live_kind(&self) -> u8 {
        self.header.live
    }

    /// Whether it is live or streamed, and so stores no vertices.
    pub(crate) fn is_live(&self) -> bool {
        self.header.live != 0
    }

    pub(crate) const fn reach_bits(&self) -> i32 {
        self.header.reach_bits as i32
    }

    pub(crate) fn uv_bits(&self) -> u32 {
        self.header.uv_bits.into()
    }

    /// [`Mesh::EMPTY`] has no words, but neither has it any entries.
    fn after_header(&self) -> *const u32 {
        self.words.as_ptr().wrapping_add(Header::WORDS)
    }

    pub(crate) fn meshlets(&self) -> &'a [Meshlet] {
        debug_assert!(self.words.is_empty() || self.words.len() >= self.header.words());
        // SAFETY: `new` has found that many.
        unsafe { take(&mut self.after_header(), self.header.meshlets) }
    }

    /// `None` unless it was built for `P`.
    #[inline(always)]
    pub(crate) fn arrays<P: Precision>(&self) -> Option<MeshArrays<'a, P>> {
        let (header, at) = (self.header, &mut self.after_header());
        debug_assert!(self.words.is_empty() || self.words.len() >= header.words());
        let count = |flag: u8, count: u32| count * u32::from(header.has(flag));
        // SAFETY: `new` has found the words for these arrays, whose sizes are those of `Header::size`.
        (self.is_fine() == P::FINE).then(|| unsafe {
            MeshArrays {
                meshlets: take(at, header.meshlets),
                offsets: take(at, header.vertices),
                normals: take(at, count(Header::NORMALS, header.vertices)),
                uvs: take(at, count(Header::UVS, header.vertices)),
                colors: take(at, count(Header::COLORS, header.vertices)),
                faces: take(at, header.triangles),
                face_normals: take(at, count(Header::FACE_NORMALS, header.triangles)),
                alphas: take(at, count(Header::ALPHAS, header.vertices)),
            }
        })
    }
}

/// The array of `count` entries that starts `at` a word. It moves that past the array and its padding.
///
/// # Safety
/// Those words must be borrowed for `'a`.
#[inline(always)]
unsafe fn take<'a, T: Pod>(at: &mut *const u32, count: u32) -> &'a [T] {
    const { assert!(align_of::<T>() <= 4) };
    // SAFETY: the caller guarantees that the words are borrowed, and any bits make a `T`.
    let array = unsafe { core::slice::from_raw_parts(at.cast(), count as usize) };
    *at = at.wrapping_add((size_of_val(array) + 3) >> 2);
    array
}

impl<'a, P: Precision> MeshArrays<'a, P> {
    /// Each meshlet, in order.
    #[inline(always)]
    pub fn ranges(&self) -> impl Iterator<Item = MeshletRange<'a>> + Clone + use<'a, P> {
        self.meshlets.iter().scan((0, 0), |(vertices, faces), meshlet| {
            let range = MeshletRange { meshlet, first_vertex: *vertices, first_face: *faces };
            (*vertices, *faces) = (*vertices + meshlet.vertices(), *faces + meshlet.triangles());
            Some(range)
        })
    }

    /// For a search that passes over most meshlets.
    #[inline(always)]
    pub fn cursor(&self) -> MeshletCursor<'a> {
        MeshletCursor { rest: self.meshlets, first_vertex: 0, first_face: 0 }
    }

    #[inline(always)]
    pub fn slice(
        &self,
        MeshletRange { meshlet, first_vertex, first_face }: MeshletRange<'a>,
    ) -> MeshletData<'a, P> {
        // A live mesh has faces, but no vertices here.
        let within = |len: usize, first: usize, count: usize| {
            if first <= len && count <= len - first { (first, count) } else { (0, 0) }
        };
        let vertices = within(self.offsets.len(), first_vertex, meshlet.vertices());
        let faces = within(self.faces.len(), first_face, meshlet.triangles());
        // SAFETY: each array is empty, or as long as `self.offsets` or `self.faces`, which have these parts.
        unsafe {
            MeshletData {
                meshlet,
                offsets: part(self.offsets, vertices),
                normals: part(self.normals, vertices),
                uvs: part(self.uvs, vertices),
                colors: part(self.colors, vertices),
                faces: part(self.faces, faces),
                face_normals: part(self.face_normals, faces),
                alphas: part(self.alphas, vertices),
            }
        }
    }
}

impl<P: Precision> MeshletData<'_, P> {
    #[inline(always)]
    pub fn offset(&self, vertex: usize) -> Ints {
        self.offsets.get(vertex).map_or([0; 3], widen)
    }

    /// With 14 fraction bits.
    #[inline(always)]
    pub fn normal(&self, vertex: usize) -> Ints {
        self.normals.get(vertex).map_or([0; 3], unit_normal::<P>)
    }
}

/// `count` entries from `first` on, unless `all` is empty.
///
/// # Safety
/// `all` must be empty or have those entries.
#[inline(always)]
unsafe fn part<T>(all: &[T], (first, count): (usize, usize)) -> &[T] {
    if all.is_empty() {
        return all;
    }
    debug_assert!(first + count <= all.len());
    // SAFETY: the caller guarantees them.
    unsafe { all.get_unchecked(first..first + count) }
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

/// The normal of the face with these vertex offsets, at some length.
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
