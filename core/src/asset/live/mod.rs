//! Meshes whose vertices are not fixed: rewritten between frames, or streamed into each band.
//!
//! Such a mesh is an ordinary [`Mesh`](super::Mesh) with meshlets but no vertices. Each meshlet's stored box is the whole
//! range that the program stated. `storage` says where the vertices are, and `grid` how they are rounded.

mod batch;
mod grid;
mod height_field;
mod mesh;
mod point_cloud;
mod ramp;
mod storage;

pub(crate) use batch::{Batch, Primitive};
pub(crate) use grid::LiveGrid;
pub use height_field::HeightField;
pub use mesh::LiveMesh;
pub(crate) use mesh::packed_normal;
pub use point_cloud::PointCloud;
pub use ramp::{ColorRamp, ColorScale};
pub(crate) use storage::{GROUP, Kind, LiveData, Outline, PackedVertex, VertexSlot};

use crate::math::Vec3;

/// A vertex of a live or a streamed mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveVertex {
    /// In model units. It is clamped to the mesh's range.
    pub position: Vec3,
    /// Any length. Only a mesh with [`Attributes::normals`] uses it.
    pub normal: Vec3,
    /// Multiplies the material's colour. Only a mesh with [`Attributes::colors`] uses it.
    pub color: [u8; 3],
}

/// A white vertex with no normal.
impl From<Vec3> for LiveVertex {
    #[inline(always)]
    fn from(position: Vec3) -> Self {
        (position, [255; 3]).into()
    }
}

/// A coloured vertex with no normal.
impl From<(Vec3, [u8; 3])> for LiveVertex {
    #[inline(always)]
    fn from((position, color): (Vec3, [u8; 3])) -> Self {
        Self { position, normal: Vec3::ZERO, color }
    }
}

/// What a mesh's vertices have besides a position. Each takes time to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Without normals, the mesh is lit face by face.
    pub normals: bool,
    /// Without colours, it has the material's colour all over.
    pub colors: bool,
}

impl Attributes {
    /// Positions alone.
    pub const NONE: Self = Self { normals: false, colors: false };
    /// Positions and normals.
    pub const NORMALS: Self = Self { normals: true, colors: false };
    /// Positions and colours.
    pub const COLORS: Self = Self { normals: false, colors: true };
    /// Positions, normals and colours.
    pub const ALL: Self = Self { normals: true, colors: true };
}
