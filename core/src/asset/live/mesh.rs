//! A mesh whose vertices the program rewrites.

use super::storage::{PackedVertex, corners_of};
use super::{Attributes, Kind, LiveData, LiveVertex, Outline};
use crate::asset::mesh_builder::round_off;
use crate::asset::{Mesh, MeshBuilder};
use crate::error::Value;
use crate::math::{Bounds, Ints, Vec3, each};
use crate::precision::{Arithmetic, Unit};
use crate::{Error, Fast, Precision};

/// A mesh whose positions, normals and colours change between frames. Its triangles stay as they were built.
///
/// A scene keeps [`LiveMesh::mesh`] for good, and shows each [`LiveMesh::update`] in its next frame.
///
/// ```
/// use fixel::asset::{MeshBuilder, Vertex};
/// use fixel::live::Attributes;
/// use fixel::math::{Bounds, Vec3, fx};
/// use fixel::scene::{Material, Object};
///
/// let (corners, mut storage) = ([Vec3::X, Vec3::Y, -Vec3::X].map(Vertex::at), [0; 64]);
/// let range = Bounds::around(Vec3::ZERO, Vec3::ONE);
/// let builder = MeshBuilder::new(&corners, &[[0, 1, 2]]);
/// let mut needle = builder.build_live::<fixel::Fast>(range, Attributes::COLORS, &mut storage)?;
/// let object = Object::new(needle.mesh(), Material::default());
///
/// // Before each frame.
/// needle.update(|index, vertex| {
///     if index == 1 {
///         (vertex.position.y, vertex.color) = (fx(0.5), [255, 0, 0]);
///     }
/// });
/// assert_eq!((object.mesh.triangle_count(), needle.vertex_count()), (1, 3));
/// # Ok::<(), fixel::Error>(())
/// ```
pub struct LiveMesh<'a> {
    data: LiveData<'a>,
}

impl MeshBuilder<'_> {
    /// Builds a [`LiveMesh`] at the start of `storage`. Its positions are clamped to `range`, and rounded to at worst
    /// 1/16,384 of that box's longest side. It has no vertex alpha.
    ///
    /// # Errors
    /// As for [`MeshBuilder::build`], or `range` is empty, or there are more than 65,536 vertices.
    pub fn build_live<'s, P: Precision>(
        &self,
        range: Bounds,
        attributes: Attributes,
        storage: &'s mut [u32],
    ) -> Result<LiveMesh<'s>, Error> {
        let (header, _) = self.measure()?;
        let vertices = self.vertex_list();
        let uv_reach =
            vertices.iter().flat_map(|vertex| vertex.uv).map(|part| part.to_bits().unsigned_abs()).max();
        let uv_shift = (0..16).find(|shift| uv_reach.unwrap_or(0) >> shift < i16::MAX as u32);
        let uv_shift = uv_shift.ok_or(Error::OutOfRange(Value::TextureCoordinate))?;
        let outline = Outline {
            kind: Kind::Indexed,
            meshlets: header.meshlets,
            triangles: header.triangles,
            vertices: vertices.len().try_into().unwrap_or(u32::MAX),
            has_uvs: uv_reach > Some(0),
        };
        let mesh = outline.build::<P>(range, attributes, storage, &mut |topology| {
            // `measure` has found every index in range.
            let _ = self.for_each_meshlet(&mut |draft| {
                topology.push(draft.indices(), &draft.triangles, uv_shift);
            });
            for (uv, vertex) in topology.uvs.iter_mut().zip(vertices) {
                *uv = vertex.uv.map(|part| round_off(part.to_bits(), uv_shift.into()) as i16);
            }
        })?;
        let mut live = LiveMesh { data: LiveData::of(&mesh).ok_or(Error::Damaged)? };
        live.update(|index, vertex| {
            if let Some(first) = vertices.get(index) {
                *vertex = LiveVertex { position: first.position, normal: first.normal, color: first.color };
            }
        });
        Ok(live)
    }
}

impl<'a> LiveMesh<'a> {
    /// For an [`Object`](crate::scene::Object). Any number may share it.
    pub fn mesh(&self) -> Mesh<'a> {
        self.data.mesh
    }

    /// The number of vertices: the length of the builder's list.
    pub fn vertex_count(&self) -> usize {
        self.data.vertices.len()
    }

    /// Calls `change` with each vertex's index and its last values, as they were rounded.
    ///
    /// Call it between frames. A frame that was planned before it ends with [`Error::MeshChanged`].
    pub fn update(&mut self, mut change: impl FnMut(usize, &mut LiveVertex)) {
        let LiveData { grid, vertices, .. } = self.data;
        let write = || {
            for (index, slot) in vertices.iter().enumerate() {
                let last = slot.get();
                let normal =
                    Vec3::from_bits(each!(|i| (i32::from(last.normal[i]) * Fast::NORMAL_FACTOR) << 2));
                let position = grid.position(each!(|i| last.steps[i].into()));
                let mut vertex = LiveVertex { position, normal, color: last.color };
                change(index, &mut vertex);
                let steps = grid.steps(vertex.position);
                slot.set(PackedVertex {
                    steps: each!(|i| steps[i] as i16),
                    color: vertex.color,
                    normal: if vertex.normal == normal {
                        last.normal
                    } else {
                        packed_normal(vertex.normal.to_bits())
                    },
                });
            }
        };
        self.data.update(write, |data, number, count| corners_of(data.slots(number, count)));
    }
}

/// The direction of `vector`, in 127ths.
#[inline(never)]
pub(crate) fn packed_normal(vector: Ints) -> [i8; 3] {
    let direction = Unit::of::<Fast>(vector).direction;
    each!(|i| ((direction[i] * 127 + (1 << 13)) >> 14) as i8)
}
