//! Builds a mesh from vertices and triangles. The bake uses this same code.

use bytemuck::Pod;

use super::mesh::{Face, Header, Mesh, Meshlet, face_normal};
use crate::error::{Buffer, Value};
use crate::math::wide::dot_wide;
use crate::math::{Fx, Ints, Vec3, dot, each};
use crate::precision::{Stored, direction_of};
use crate::{Error, Fast, Precision};

/// A vertex of a mesh, as [`MeshBuilder`] takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::AnyBitPattern)]
#[repr(C)]
pub struct Vertex {
    /// In model units.
    pub position: Vec3,
    /// Any length. If every normal of a mesh is zero, it is lit face by face.
    pub normal: Vec3,
    /// The texture coordinate, with v = 0 at the image's bottom row.
    pub uv: [Fx; 2],
    /// Multiplies the material's colour.
    pub color: [u8; 3],
}

impl Vertex {
    /// A white vertex with no normal or texture coordinate.
    pub const fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, uv: [Fx::ZERO; 2], color: [255; 3] }
    }
}

/// How large a mesh and its meshlets are, which sets how finely positions are stored. Meshes that
/// are built on one grid meet without cracks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Grid {
    /// The largest coordinate, and the longest side of a meshlet's box, as raw integers.
    reach: u32,
    side: u32,
}

impl Grid {
    /// A grid that suits the meshes of both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { reach: self.reach.max(other.reach), side: self.side.max(other.side) }
    }

    /// The distance between stored positions is 2^this raw steps of the vertices.
    pub fn step_bits<P: Precision>(self) -> i32 {
        (bits_to_hold(self.side) - 1 - P::OFFSET_BITS as i32).max(bits_to_hold(self.reach) - 29)
    }
}

/// The least `n` with `value <= 2^n`.
pub(super) fn bits_to_hold(value: u32) -> i32 {
    32 - value.saturating_sub(1).leading_zeros() as i32
}

/// Builds a [`Mesh`] in storage that the caller lends. It draws nearly as fast as a baked one if
/// neighbouring triangles follow each other.
///
/// ```
/// use fixel::asset::{MeshBuilder, Vertex};
/// use fixel::{Fast, math::Vec3};
///
/// let corners = [Vec3::X, Vec3::Y, Vec3::Z].map(Vertex::at);
/// let mut storage = [0; 32];
/// let mesh = MeshBuilder::new(&corners, &[[0, 1, 2]]).build::<Fast>(&mut storage)?;
/// assert_eq!(mesh.triangle_count(), 1);
/// # Ok::<(), fixel::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MeshBuilder<'a> {
    source: Source<'a>,
    breaks: &'a [u32],
    alphas: &'a [u8],
    grid: Option<Grid>,
    uv_bits: u8,
    face_normals: bool,
    indices: bool,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Lists(&'a [Vertex], &'a [[u32; 3]]),
    Generated(&'a dyn Generator),
}

/// A mesh that is worked out as it is read, and so takes no room before it is built.
pub(super) trait Generator: core::fmt::Debug + Sync {
    /// The places for a triangle. Some may be empty.
    fn slots(&self) -> u32;
    fn triangle(&self, slot: u32) -> Option<[u32; 3]>;
    fn vertex(&self, index: u32) -> Vertex;
}

/// The triangles of one meshlet, with indices into its own list of vertices.
pub(super) struct MeshletDraft {
    vertices: heapless::Vec<Vertex, { Mesh::MESHLET_VERTICES }>,
    /// For each of those, its index in the builder's list and its alpha.
    indices: [u32; Mesh::MESHLET_VERTICES],
    alphas: [u8; Mesh::MESHLET_VERTICES],
    pub triangles: heapless::Vec<[u8; 3], { Mesh::MESHLET_TRIANGLES }>,
}

impl<'a> MeshBuilder<'a> {
    /// Triangles are counter-clockwise from the front.
    pub fn new(vertices: &'a [Vertex], triangles: &'a [[u32; 3]]) -> Self {
        Self {
            source: Source::Lists(vertices, triangles),
            breaks: &[],
            alphas: &[],
            grid: None,
            uv_bits: 16,
            face_normals: false,
            indices: false,
        }
    }

    pub(super) fn generated(generator: &'a dyn Generator) -> Self {
        Self { source: Source::Generated(generator), ..Self::new(&[], &[]) }
    }

    /// Starts a new meshlet at each of these triangles, in rising order, as well as where one is full.
    #[must_use]
    #[doc(hidden)]
    pub fn with_breaks(self, breaks: &'a [u32]) -> Self {
        Self { breaks, ..self }
    }

    /// Gives each vertex an alpha out of 255, for [`Material::soft_alpha`](crate::scene::Material::soft_alpha). Vertices
    /// past the end of the list are opaque.
    #[must_use]
    pub fn with_alphas(self, alphas: &'a [u8]) -> Self {
        Self { alphas, ..self }
    }

    /// Stores positions on a grid that is shared with other meshes.
    #[must_use]
    #[doc(hidden)]
    pub fn on_grid(self, grid: Grid) -> Self {
        Self { grid: Some(grid), ..self }
    }

    /// For [`Fine`](crate::Fine) only: reads the raw texture coordinates with this many fraction bits, 1 to 30,
    /// instead of 16.
    #[must_use]
    #[doc(hidden)]
    pub fn with_uv_bits(self, uv_bits: u8) -> Self {
        Self { uv_bits, ..self }
    }

    /// Stores each face's normal, in 3 bytes. Flat shading without a texture then takes about a tenth less
    /// time in [`Fast`](crate::Fast).
    #[must_use]
    pub fn with_face_normals(self, face_normals: bool) -> Self {
        Self { face_normals, ..self }
    }

    /// Keeps each vertex's index in the list, for a vertex hook's [`Point::index`](crate::shader::Point::index). That takes
    /// about 3 bytes a vertex, and the list may have up to 65,536.
    #[must_use]
    pub fn with_indices(self, indices: bool) -> Self {
        Self { indices, ..self }
    }

    /// The grid that this mesh needs.
    ///
    /// # Errors
    /// A vertex index or texture coordinate is out of range.
    #[doc(hidden)]
    pub fn grid(&self) -> Result<Grid, Error> {
        Ok(self.measure()?.1)
    }

    /// Builds the mesh at the start of `storage`.
    ///
    /// # Errors
    /// A vertex index or texture coordinate is out of range, or `storage` is too small. That error has the length needed.
    pub fn build<'s, P: Precision>(&self, storage: &'s mut [u32]) -> Result<Mesh<'s>, Error> {
        let (mut header, grid) = self.measure()?;
        let step_bits = grid.step_bits::<P>();
        header.flags |= if P::FINE { Header::FINE } else { 0 };
        header.flags |= if self.face_normals && !P::FINE { Header::FACE_NORMALS } else { 0 };
        header.flags |= if self.indices { Header::INDICES } else { 0 };
        if self.indices && self.vertex_list().len() > 1 << u16::BITS {
            return Err(Error::OutOfRange(Value::LiveCount));
        }
        header.uv_bits = if P::FINE { self.uv_bits } else { 16 };
        header.reach_bits = (bits_to_hold(grid.reach) - step_bits) as u8;
        header.exponent = step_bits - 16;
        let needed = header.words();
        let words = storage.get_mut(..needed).ok_or(Error::TooSmall { buffer: Buffer::Storage, needed })?;
        words.fill(0);
        let mut rest = Array(bytemuck::must_cast_slice_mut(&mut *words));
        rest.push(header);
        let mut arrays =
            core::array::from_fn(|section| rest.split_off(header.size(section).next_multiple_of(4)));
        self.for_each_meshlet(&mut |draft| draft.write::<P>(step_bits, &mut arrays))?;
        Mesh::new(words)
    }

    /// Its vertices, unless they are generated.
    pub(super) fn vertex_list(&self) -> &'a [Vertex] {
        if let Source::Lists(vertices, _) = self.source { vertices } else { &[] }
    }

    pub(super) fn measure(&self) -> Result<(Header, Grid), Error> {
        let (mut header, mut grid) =
            (<Header as bytemuck::Zeroable>::zeroed(), self.grid.unwrap_or_default());
        let mut uv_reach = 0;
        self.for_each_meshlet(&mut |draft| {
            header.meshlets += 1;
            header.vertices += draft.vertices.len() as u32;
            header.triangles += draft.triangles.len() as u32;
            for (low, high) in bounds(draft.vertices.iter().map(|vertex| vertex.position.to_bits())) {
                grid = grid.union(Grid {
                    reach: low.unsigned_abs().max(high.unsigned_abs()),
                    side: high.abs_diff(low),
                });
            }
            for vertex in &draft.vertices {
                header.flags |= if vertex.normal == Vec3::ZERO { 0 } else { Header::NORMALS };
                header.flags |= if vertex.color == [255; 3] { 0 } else { Header::COLORS };
                uv_reach |= vertex.uv[0].to_bits().unsigned_abs() | vertex.uv[1].to_bits().unsigned_abs();
            }
        })?;
        header.flags |= if self.alphas.iter().all(|&alpha| alpha == 255) { 0 } else { Header::ALPHAS };
        header.flags |= if uv_reach == 0 { 0 } else { Header::UVS };
        if uv_reach < 1 << 28 { Ok((header, grid)) } else { Err(Error::OutOfRange(Value::TextureCoordinate)) }
    }

    pub(super) fn for_each_meshlet(&self, visit: &mut dyn FnMut(&MeshletDraft)) -> Result<(), Error> {
        let mut draft = MeshletDraft {
            vertices: heapless::Vec::new(),
            indices: [0; _],
            alphas: [0; _],
            triangles: heapless::Vec::new(),
        };
        let mut breaks = self.breaks.iter().peekable();
        let slots = match self.source {
            Source::Lists(_, triangles) => triangles.len(),
            Source::Generated(generator) => generator.slots() as usize,
        };
        for number in 0..slots {
            let triangle = match self.source {
                Source::Lists(_, triangles) => triangles.get(number).copied(),
                Source::Generated(generator) => generator.triangle(number as u32),
            };
            let Some(triangle) = triangle else { continue };
            let find =
                |indices: &[u32], known, index| indices.iter().take(known).rposition(|&other| other == index);
            let mut found = triangle.map(|index| find(&draft.indices, draft.vertices.len(), index));
            let new = found.iter().filter(|place| place.is_none()).count();
            let full = draft.triangles.is_full() || draft.vertices.len() + new > Mesh::MESHLET_VERTICES;
            if (breaks.next_if(|&&at| at as usize <= number).is_some() || full) && !draft.triangles.is_empty()
            {
                visit(&draft);
                draft.vertices.clear();
                draft.triangles.clear();
                found = [None; 3];
            }
            let mut local = [0; 3];
            for ((local, index), found) in local.iter_mut().zip(triangle).zip(found) {
                // A line or a point repeats a vertex that may just have been added.
                let newest = draft.vertices.len().wrapping_sub(1);
                let found = found.or((draft.indices.get(newest) == Some(&index)).then_some(newest));
                *local = found.unwrap_or(draft.vertices.len()) as u8;
                if let (None, Some(slot)) = (found, draft.indices.get_mut(draft.vertices.len())) {
                    *slot = index;
                    let vertex = match self.source {
                        Source::Lists(vertices, _) => {
                            *vertices.get(index as usize).ok_or(Error::OutOfRange(Value::VertexIndex))?
                        }
                        Source::Generated(generator) => generator.vertex(index),
                    };
                    draft.alphas[draft.vertices.len() % Mesh::MESHLET_VERTICES] =
                        self.alphas.get(index as usize).copied().unwrap_or(255);
                    // There is room: `full` was checked above.
                    let _ = draft.vertices.push(vertex);
                }
            }
            let _ = draft.triangles.push(local);
        }
        if !draft.triangles.is_empty() {
            visit(&draft);
        }
        Ok(())
    }
}

/// The unwritten rest of one of a mesh's arrays. An array that the mesh lacks takes nothing.
struct Array<'a>(&'a mut [u8]);

impl Array<'_> {
    fn split_off(&mut self, size: usize) -> Self {
        Self(self.0.split_off_mut(..size).unwrap_or_default())
    }

    fn push<T: Pod>(&mut self, value: T) {
        if let Some(bytes) = self.0.split_off_mut(..size_of::<T>()) {
            bytes.copy_from_slice(bytemuck::bytes_of(&value));
        }
    }
}

/// The lowest and highest value on each axis.
fn bounds<const N: usize>(points: impl Iterator<Item = [i32; N]>) -> [(i32, i32); N] {
    points.fold([(i32::MAX, i32::MIN); N], |bounds, point| {
        core::array::from_fn(|i| (bounds[i].0.min(point[i]), bounds[i].1.max(point[i])))
    })
}

/// `value / 2^bits`, rounded. Negative `bits` multiply.
pub(super) fn round_off(value: i32, bits: i32) -> i32 {
    if bits > 0 { (value >> bits) + (value >> (bits - 1) & 1) } else { value << -bits }
}

/// The base and the least shift with which a [`Meshlet`] holds texture coordinates in these bounds.
fn fit_uvs(bounds: [(i32, i32); 2]) -> ([i32; 2], i32) {
    let base = |shift: i32| {
        bounds
            .map(|(low, high)| round_off((low + high) >> 1, Meshlet::UV_BASE_SHIFT + shift).clamp(-128, 127))
    };
    let fits = |&shift: &i32| {
        let stored = |uv: i32, base: i32| {
            i16::try_from(round_off(uv, shift) - (base << Meshlet::UV_BASE_SHIFT)).is_ok()
        };
        bounds.into_iter().zip(base(shift)).all(|((low, high), base)| stored(low, base) && stored(high, base))
    };
    let shift = (0..15).find(fits).unwrap_or(15);
    (base(shift), shift)
}

/// A component of a unit vector, as a normal stores it.
fn stored<P: Precision>(part: i32) -> i32 {
    (part + P::NORMAL_FACTOR / 2).div_euclid(P::NORMAL_FACTOR)
}

fn narrow<T: Stored>(value: i32) -> T {
    T::try_from(value).unwrap_or_default()
}

impl MeshletDraft {
    pub fn indices(&self) -> &[u32] {
        self.indices.get(..self.vertices.len()).unwrap_or_default()
    }

    /// Appends this meshlet.
    fn write<P: Precision>(&self, step_bits: i32, arrays: &mut [Array<'_>; Header::SECTIONS]) {
        let [meshlets, offsets, normals, uvs, colors, triangles, face_normals, alphas, indices] = arrays;
        let on_grid = |vertex: &Vertex| vertex.position.to_bits().map(|bits| round_off(bits, step_bits));
        let center = bounds(self.vertices.iter().map(on_grid)).map(|(low, high)| (low + high) >> 1);
        let offset_of = |vertex: &Vertex| {
            let position = on_grid(vertex);
            each!(|i| position[i] - center[i])
        };
        let uv_bounds = bounds(self.vertices.iter().map(|vertex| vertex.uv.map(Fx::to_bits)));
        let (uv_base, uv_shift) = if P::FINE { ([0; 2], 0) } else { fit_uvs(uv_bounds) };
        let from_base = |uv: i32, i: usize| uv - (uv_base[i] << Meshlet::UV_BASE_SHIFT << uv_shift);

        let (mut square, mut reach) = (0, [0; 3]);
        for (vertex, alpha) in self.vertices.iter().zip(self.alphas) {
            let offset = offset_of(vertex);
            square = square.max(dot_wide(offset, offset) as u64);
            reach = each!(|axis| offset[axis].unsigned_abs().max(reach[axis]));
            offsets.push::<[P::Offset; 3]>(offset.map(narrow));
            let normal = direction_of(&vertex.normal.to_bits());
            normals.push::<[P::Normal; 3]>(normal.map(stored::<P>).map(narrow));
            uvs.push::<[P::Uv; 2]>(
                [0, 1].map(|i| narrow(round_off(from_base(vertex.uv[i].to_bits(), i), uv_shift))),
            );
            colors.push(vertex.color);
            alphas.push(alpha);
        }
        self.indices().iter().for_each(|&index| indices.push(index as u16));
        self.triangles.iter().for_each(|&triangle| triangles.push(Face::new(triangle.map(usize::from))));

        let corner = |index: u8| self.vertices.get(usize::from(index)).map_or([0; 3], offset_of);
        let mut faces = [[0; 3]; Mesh::MESHLET_TRIANGLES];
        for (face, triangle) in faces.iter_mut().zip(&self.triangles) {
            *face = direction_of(&face_normal::<P>(triangle.map(corner))).map(|part| part as i16);
            face_normals.push(face.map(|part| stored::<Fast>(part.into()) as i8));
        }
        let (cone_axis, cone_sine) =
            cone(faces.iter().filter(|&&face| face != [0; 3]).map(|face| face.map(i32::from)));
        let radius = (square.isqrt() >> Meshlet::radius_shift::<P>()) as u16 + 1;
        let unit = ((u32::from(radius) << Meshlet::radius_shift::<P>()) >> 5) + 1;
        let sides =
            reach.iter().rfold(0, |sides, reach| sides << 5 | (reach.saturating_sub(1) / unit) as u16);
        // Normals have 14 fraction bits, and a 64th of the radius covers their rounding.
        let least = -(i64::from(radius) << Meshlet::radius_shift::<P>()) * (15 << 8);
        let mut planes = faces.iter().zip(&self.triangles);
        let bulges =
            planes.all(|(face, triangle)| dot_wide(face.map(i32::from), corner(triangle[0])) >= least);
        let counts = (self.vertices.len() | self.triangles.len() << 6) as u16 | (uv_shift as u16) << 12;
        meshlets.push(Meshlet {
            center,
            uv_base: uv_base.map(|base| base as i8),
            sides: sides | if bulges { Meshlet::BULGES } else { 0 },
            cone_axis,
            cone_sine,
            radius,
            counts,
        });
    }
}

/// The axis and sine of a cone that holds these unit normals, as a [`Meshlet`] stores them.
fn cone(normals: impl Iterator<Item = Ints> + Clone) -> ([i8; 3], u8) {
    let sum = normals.clone().fold([0; 3], |sum: Ints, normal| each!(|i| sum[i] + normal[i]));
    let mut best @ (_, mut mean) = (i32::MIN, direction_of(&sum));
    // Ever shorter steps towards the furthest normal close in on the narrowest cone.
    for step in 0..16 {
        let furthest = normals.clone().min_by_key(|&normal| dot(normal, mean)).unwrap_or(mean);
        best = best.max((dot(furthest, mean), mean));
        mean = direction_of(&each!(|i| mean[i] * (4 + 2 * step) + furthest[i]));
    }
    let axis = best.1.map(stored::<Fast>);
    let direction = direction_of(&axis);
    // A little is taken off for the rounding of both unit vectors.
    let cosine = normals.map(|normal| (dot(normal, direction) >> 14) - 4).min().unwrap_or(0).min(1 << 14);
    let sine = if cosine > 0 { (((1 << 28) - (cosine * cosine) as u32).isqrt() >> 7) as u8 + 1 } else { 255 };
    (axis.map(|part| part as i8), sine)
}
