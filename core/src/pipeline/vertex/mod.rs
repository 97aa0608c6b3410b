//! Where a meshlet's vertices come from.
//!
//! Most meshes are drawn as they are stored. Any other source makes a meshlet's vertices just before they are
//! projected, in a buffer on the stack, so the rest of the pipeline need not know.

mod displace;
mod live;
mod stream;

pub(crate) use displace::{CoarseGrid, Displaced};
pub(crate) use live::LiveReader;
pub(crate) use stream::{Feed, StreamFrame};
pub use stream::{Stream, StreamStorage};

use super::Rect;
use super::geometry::cull::Extent;
use super::geometry::pose::Pose;
use super::geometry::project::Viewport;
use super::geometry::rows::RowPlanes;
use super::geometry::transform::ClipTransform;
use crate::Precision;
use crate::asset::live::{Kind, LiveData};
use crate::asset::{Mesh, Meshlet, MeshletData};
use crate::scene::Object;
use crate::styles::linked;

/// Makes a meshlet's vertices from the stored ones and their indices, and hands them to the last argument.
pub(crate) type MoveVertices<P> =
    fn(&Object<'_>, &CoarseGrid, (&MeshletData<'_, P>, &[u16]), &mut dyn FnMut(&MeshletData<'_, P>));

/// The source of one object's vertices.
pub(crate) enum VertexSource<'a, P: Precision> {
    Stored,
    /// A function moves them. A coarser grid gives them the range for that. It has the mesh's vertex indices, if any.
    Moved(CoarseGrid, MoveVertices<P>, &'a [u16]),
    /// The program rewrites them. The frame was planned with this revision; `None` if that is gone.
    Live(&'a Mesh<'a>, Option<u32>),
    /// The program hands them over in each band.
    Streamed(Option<&'a dyn Feed<P>>),
}

impl<P: Precision> VertexSource<'_, P> {
    /// Converts the stored mesh's pose to the grid that this source's vertices are on.
    #[inline(always)]
    pub fn adjust(&self, pose: &mut Pose) {
        if let Self::Moved(grid, ..) = self {
            grid.adjust(pose);
        }
    }

    /// Bounds for culling, if this source's vertices do not go by the stored bounds.
    #[inline(always)]
    pub fn bounds<const LINKED: u64>(&self, stored: &Meshlet) -> Option<Meshlet> {
        match self {
            Self::Moved(grid, ..) if linked!(SHADERS) => Some(grid.bounds::<P>(stored)),
            Self::Live(mesh, _) if linked!(LIVE) => LiveData::of(mesh)?.bounds(stored),
            _ => None,
        }
    }

    /// Whether the meshlet with these [`VertexSource::bounds`] is a part of a point cloud that is not in use.
    #[inline(always)]
    pub fn is_empty(&self, bounds: Option<&Meshlet>) -> bool {
        bounds.is_some_and(|meshlet| meshlet.vertices() == 0)
    }

    /// The least that `measure` finds in a meshlet's vertices, if they are known before a band is drawn.
    #[inline(always)]
    pub fn least<const LINKED: u64>(
        &self,
        stored: &MeshletData<'_, P>,
        measure: impl Fn(&MeshletData<'_, P>) -> i32,
    ) -> Option<i32> {
        match *self {
            Self::Stored => Some(measure(stored)),
            Self::Live(mesh, Some(revision)) if linked!(LIVE) => {
                let mut least = i32::MAX;
                read_live(mesh, revision, stored, &mut |data| least = least.min(measure(data)));
                Some(least)
            }
            _ => None,
        }
    }

    /// Calls `draw` with the vertices of one of `object`'s meshlets, unless its mesh is live or streamed.
    #[inline(always)]
    pub fn fetch<const LINKED: u64>(
        &self,
        object: &Object<'_>,
        (stored, first_vertex): (&MeshletData<'_, P>, usize),
        mut draw: impl FnMut(&MeshletData<'_, P>),
    ) {
        match self {
            Self::Moved(grid, move_vertices, indices) if linked!(SHADERS) => move_vertices(
                object,
                grid,
                (stored, indices.get(first_vertex..).unwrap_or_default()),
                &mut draw,
            ),
            _ => draw(stored),
        }
    }

    /// For a live or a streamed mesh: calls `draw` with the vertices that may meet a band, a meshlet's worth at a time.
    #[inline(never)]
    pub fn fetch_live(
        &self,
        (object, extents): (&Object<'_>, &[Extent]),
        (area, to_clip, viewport): (&Rect, &ClipTransform, &Viewport),
        draw: &mut dyn FnMut(&MeshletData<'_, P>, &Extent),
    ) -> Option<()> {
        let live = LiveData::of(&object.mesh)?;
        // Two more pixels cover rounding.
        let margin = object.material.line_pixels() / 2 + 2;
        let planes = || {
            let scale = (&live.grid.on_mesh::<P>([0; 3]), live.grid.lengthened::<P>(1));
            RowPlanes::new::<P>(to_clip, viewport, scale, margin)
        };
        match *self {
            Self::Live(_, Some(revision)) => {
                let mut reader = LiveReader::new(live, revision);
                if live.kind == Kind::Points {
                    reader.planes = planes();
                }
                reader.read_all(extents, area, draw);
            }
            Self::Streamed(Some(feed)) if extents.iter().any(|extent| extent.area.meets(area)) => {
                let (meshlet, extent) = (object.mesh.meshlets().first()?, extents.first()?);
                feed.feed(object, (live.grid, meshlet, extent, planes()), &mut |data| draw(data, extent));
            }
            _ => {}
        }
        Some(())
    }
}

/// Calls `read` with the vertices of one meshlet of a live `mesh`, unless that is no longer at this `revision`.
#[inline(never)]
pub(crate) fn read_live<P: Precision>(
    mesh: &Mesh<'_>,
    revision: u32,
    stored: &MeshletData<'_, P>,
    read: &mut dyn FnMut(&MeshletData<'_, P>),
) {
    if let Some(live) =
        LiveData::of(mesh).filter(|live| live.kind != Kind::Streamed && revision.is_multiple_of(2))
    {
        LiveReader::new(live, revision).read(
            live.number_of(stored.meshlet),
            (stored.meshlet, stored.faces),
            read,
        );
    }
}
