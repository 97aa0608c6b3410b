//! Meshes, cut into meshlets.
//!
//! Positions are integers on one grid. A meshlet stores them as offsets from its centre, and the
//! transform is exactly linear in both, so a vertex that two meshlets share lands on one point.

use bytemuck::{Pod, Zeroable};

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
    pub reserved: u8,
    pub exponent: i32,
    pub meshlets: u32,
    pub vertices: u32,
    pub triangles: u32,
}

/// Neighbouring triangles that are culled and transformed together.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Meshlet {
    /// On the grid.
    pub center: Ints,
    /// No vertex is further from the centre.
    pub radius: u32,
    pub uv_base: [i32; 2],
    pub first_vertex: u32,
    pub first_triangle: u32,
    /// The mean face normal, in 128ths.
    pub cone_axis: [i8; 3],
    /// The sine of the widest angle between a face normal and the axis, in 128ths; 255 if past 90°.
    pub cone_sine: u8,
    pub vertices: u8,
    pub triangles: u8,
    /// Stored texture coordinates are shifted left by this.
    pub uv_shift: u8,
    pub reserved: u8,
}

/// A mesh's arrays. Those that it lacks are empty.
pub(crate) struct MeshArrays<'a, P: Precision> {
    pub meshlets: &'a [Meshlet],
    all: MeshletData<'a, P>,
}

/// One meshlet's share of the arrays.
pub(crate) struct MeshletData<'a, P: Precision> {
    pub offsets: &'a [[P::Offset; 3]],
    pub normals: &'a [[P::Normal; 3]],
    pub uvs: &'a [[P::Uv; 2]],
    pub colors: &'a [[u8; 3]],
    /// Counter-clockwise from the front.
    pub triangles: &'a [[u8; 3]],
}

impl Header {
    pub const WORDS: usize = size_of::<Self>() / 4;
    pub const FINE: u8 = 1;
    pub const NORMALS: u8 = 2;
    pub const UVS: u8 = 4;
    pub const COLORS: u8 = 8;

    /// The bytes in each array, in stored order. Each is padded to whole words.
    pub fn sizes<P: Precision>(&self) -> [usize; 6] {
        let per_vertex = |flag: u8, size: usize| {
            if self.flags & flag == flag { (self.vertices as usize).saturating_mul(size) } else { 0 }
        };
        [
            (self.meshlets as usize).saturating_mul(size_of::<Meshlet>()),
            per_vertex(0, size_of::<[P::Offset; 3]>()),
            per_vertex(Self::NORMALS, size_of::<[P::Normal; 3]>()),
            per_vertex(Self::UVS, size_of::<[P::Uv; 2]>()),
            per_vertex(Self::COLORS, 3),
            (self.triangles as usize).saturating_mul(3),
        ]
    }

    pub fn words<P: Precision>(&self) -> usize {
        self.sizes::<P>().iter().fold(Self::WORDS, |words, size| words.saturating_add(size.div_ceil(4)))
    }
}

impl<'a> Mesh<'a> {
    /// The most vertices in a meshlet. With the three that clipping makes, an index has six bits.
    pub const MESHLET_VERTICES: usize = 61;
    /// The most triangles in a meshlet.
    pub const MESHLET_TRIANGLES: usize = 128;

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
    pub fn new(words: &'a [u32]) -> Result<Self, Error> {
        let header: &Header =
            words.first_chunk::<{ Header::WORDS }>().map(bytemuck::must_cast_ref).ok_or(Error::Damaged)?;
        let mesh = Self { header, words, exponent: 0 }.doubled(header.exponent);
        if mesh.is_fine() { mesh.checked::<Fine>() } else { mesh.checked::<Fast>() }.ok_or(Error::Damaged)
    }

    /// Whatever passes cannot make the pipeline overflow.
    fn checked<P: Precision>(self) -> Option<Self> {
        let header = self.header;
        let mesh = Self { words: self.words.get(..header.words::<P>())?, ..self };
        let uv_bits_hold = if P::FINE { (1..=30).contains(&header.uv_bits) } else { header.uv_bits == 16 };
        if header.reach_bits > 29 || !uv_bits_hold {
            return None;
        }
        let (arrays, reach) = (mesh.arrays::<P>(), 1u32 << header.reach_bits);
        let (mut vertices, mut triangles) = (0, 0);
        for meshlet in arrays.meshlets {
            let data = arrays.of(meshlet);
            let limit = mul_wide(meshlet.radius as i32, meshlet.radius as i32);
            let holds = (meshlet.first_vertex, meshlet.first_triangle) == (vertices, triangles)
                && data.offsets.len() == usize::from(meshlet.vertices)
                && data.triangles.len() == usize::from(meshlet.triangles)
                && data.offsets.len() <= Self::MESHLET_VERTICES
                && data.triangles.len() <= Self::MESHLET_TRIANGLES
                && meshlet.radius <= 2 * reach
                && meshlet.uv_shift < 32
                && meshlet.center.iter().all(|center| center.unsigned_abs() <= reach)
                && data.triangles.as_flattened().iter().all(|&index| index < meshlet.vertices)
                && data.offsets.iter().all(|offset| {
                    let mut square = 0;
                    offset.iter().all(|&part| {
                        let (part, most) = (part.into(), reach.min(1 << P::OFFSET_BITS));
                        square += mul_wide(part, part);
                        i32::unsigned_abs(part) <= most && square <= limit
                    })
                });
            holds.then_some(())?;
            vertices += u32::from(meshlet.vertices);
            triangles += u32::from(meshlet.triangles);
        }
        Some(mesh)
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
        self.header.flags & Header::FINE != 0
    }

    /// Whether it has vertex normals. Without them it is lit face by face.
    pub fn has_normals(&self) -> bool {
        self.header.flags & Header::NORMALS != 0
    }

    /// Whether it has vertex colours.
    pub fn has_colors(&self) -> bool {
        self.header.flags & Header::COLORS != 0
    }

    pub(crate) fn reach_bits(&self) -> i32 {
        self.header.reach_bits.into()
    }

    pub(crate) fn uv_bits(&self) -> u32 {
        self.header.uv_bits.into()
    }

    #[inline(never)]
    pub(crate) fn arrays<P: Precision>(&self) -> MeshArrays<'a, P> {
        let mut rest = self.words.get(Header::WORDS..).unwrap_or_default();
        let mut parts: [&[u8]; 6] = [&[]; 6];
        for (part, size) in parts.iter_mut().zip(self.header.sizes::<P>()) {
            *part = bytemuck::must_cast_slice(rest).get(..size).unwrap_or_default();
            rest = rest.get(size.div_ceil(4)..).unwrap_or_default();
        }
        fn cast<T: Pod>(bytes: &[u8]) -> &[T] {
            bytemuck::try_cast_slice(bytes).unwrap_or_default()
        }
        let [meshlets, offsets, normals, uvs, colors, triangles] = parts;
        MeshArrays {
            meshlets: cast(meshlets),
            all: MeshletData {
                offsets: cast(offsets),
                normals: cast(normals),
                uvs: cast(uvs),
                colors: cast(colors),
                triangles: cast(triangles),
            },
        }
    }
}

impl<'a, P: Precision> MeshArrays<'a, P> {
    #[inline(never)]
    pub fn of(&self, meshlet: &Meshlet) -> MeshletData<'a, P> {
        #[inline(always)]
        fn part<T>(all: &[T], first: u32, count: u8) -> &[T] {
            all.get(first as usize..).and_then(|rest| rest.get(..count.into())).unwrap_or_default()
        }
        let (all, first, count) = (&self.all, meshlet.first_vertex, meshlet.vertices);
        MeshletData {
            offsets: part(all.offsets, first, count),
            normals: part(all.normals, first, count),
            uvs: part(all.uvs, first, count),
            colors: part(all.colors, first, count),
            triangles: part(all.triangles, meshlet.first_triangle, meshlet.triangles),
        }
    }
}

impl<P: Precision> MeshletData<'_, P> {
    #[inline(always)]
    pub fn offset(&self, vertex: usize) -> Ints {
        widen(self.offsets, vertex)
    }

    /// With 14 fraction bits.
    #[inline(always)]
    pub fn normal(&self, vertex: usize) -> Ints {
        let stored = widen(self.normals, vertex);
        each(|i| stored[i] * P::NORMAL_FACTOR)
    }
}

#[inline(always)]
fn widen<T: Stored>(vectors: &[[T; 3]], index: usize) -> Ints {
    vectors.get(index).map_or([0; 3], |vector| each(|i| vector[i].into()))
}

/// The normal of the face with these corner offsets, at some length.
#[inline(always)]
pub(crate) fn face_normal<P: Precision>([a, b, c]: [Ints; 3]) -> Ints {
    let (first, second) = (each(|i| b[i] - a[i]), each(|i| c[i] - a[i]));
    if !P::FINE {
        return cross(first, second);
    }
    let minor = |i: usize, j: usize| mul_wide(first[i], second[j]) - mul_wide(first[j], second[i]);
    let wide = [minor(1, 2), minor(2, 0), minor(0, 1)];
    let excess =
        34u32.saturating_sub(wide.iter().fold(0, |all, part| all | part.unsigned_abs()).leading_zeros());
    each(|i| (wide[i] >> excess) as i32)
}
