//! Where a meshlet's vertices come from.
//!
//! Most meshes are drawn as they are stored. Any other source makes a meshlet's vertices just before they are
//! projected, in a buffer on the stack, so the rest of the pipeline need not know.

mod displace;

pub(crate) use displace::{CoarseGrid, Displaced};

use super::geometry::pose::Pose;
use crate::Precision;
use crate::asset::{Meshlet, MeshletData};
use crate::scene::Object;

/// Makes a meshlet's vertices from the stored ones, and hands them to the last argument.
pub(crate) type MoveVertices<P> =
    fn(&Object<'_>, &CoarseGrid, &MeshletData<'_, P>, &mut dyn FnMut(&MeshletData<'_, P>));

/// The source of one object's vertices.
pub(crate) enum VertexSource<P: Precision> {
    Stored,
    /// A function moves them. A coarser grid gives them the range for that.
    Moved(CoarseGrid, MoveVertices<P>),
}

impl<P: Precision> VertexSource<P> {
    /// Converts the stored mesh's pose to the grid that this source's vertices are on.
    #[inline(always)]
    pub fn adjust(&self, pose: &mut Pose) {
        if let Self::Moved(grid, _) = self {
            grid.adjust(pose);
        }
    }

    /// Bounds for culling, if this source's vertices may leave the stored bounds.
    #[inline(always)]
    pub fn bounds(&self, stored: &Meshlet) -> Option<Meshlet> {
        match self {
            Self::Stored => None,
            Self::Moved(grid, _) => Some(grid.bounds::<P>(stored)),
        }
    }

    /// Calls `draw` with the vertices of one of `object`'s meshlets.
    #[inline(always)]
    pub fn fetch(
        &self,
        object: &Object<'_>,
        stored: &MeshletData<'_, P>,
        mut draw: impl FnMut(&MeshletData<'_, P>),
    ) {
        match self {
            Self::Stored => draw(stored),
            Self::Moved(grid, move_vertices) => move_vertices(object, grid, stored, &mut draw),
        }
    }
}
