//! Where a meshlet's vertices come from.
//!
//! Most meshes are drawn as they are stored. Any other source makes a meshlet's vertices just before they are
//! projected, in a buffer on the stack, so the rest of the pipeline need not know.

mod displace;
mod stream;

pub(crate) use displace::{CoarseGrid, Displaced};
pub(crate) use stream::Feed;
pub use stream::{Stream, StreamStorage};

use super::geometry::pose::Pose;
use super::geometry::project::Viewport;
use super::geometry::transform::ClipTransform;
use crate::Precision;
use crate::asset::live::LiveData;
use crate::asset::{Mesh, Meshlet, MeshletData};
use crate::scene::Object;
use crate::styles::linked;

/// Makes a meshlet's vertices from the stored ones, and hands them to the last argument.
pub(crate) type MoveVertices<P> =
    fn(&Object<'_>, &CoarseGrid, &MeshletData<'_, P>, &mut dyn FnMut(&MeshletData<'_, P>));

/// The source of one object's vertices.
pub(crate) enum VertexSource<'a, P: Precision> {
    Stored,
    /// A function moves them. A coarser grid gives them the range for that.
    Moved(CoarseGrid, MoveVertices<P>),
    /// The program rewrites them. The frame was planned with this revision; `None` if that is gone.
    Live(&'a Mesh<'a>, Option<u32>),
    /// The program hands them over in each band.
    Streamed(Option<&'a dyn Feed<P>>),
}

impl<P: Precision> VertexSource<'_, P> {
    /// Converts the stored mesh's pose to the grid that this source's vertices are on.
    #[inline(always)]
    pub fn adjust(&self, pose: &mut Pose) {
        if let Self::Moved(grid, _) = self {
            grid.adjust(pose);
        }
    }

    /// Bounds for culling, if this source's vertices do not go by the stored bounds.
    #[inline(always)]
    pub fn bounds<const LINKED: u64>(&self, stored: &Meshlet) -> Option<Meshlet> {
        match self {
            Self::Moved(grid, _) if linked!(SHADERS) => Some(grid.bounds::<P>(stored)),
            Self::Live(mesh, _) if linked!(LIVE) => LiveData::of(mesh)?.bounds(stored),
            _ => None,
        }
    }

    /// Whether the meshlet with these [`VertexSource::bounds`] is a part of a point cloud that is not in use.
    #[inline(always)]
    pub fn is_empty(&self, bounds: Option<&Meshlet>) -> bool {
        bounds.is_some_and(|meshlet| meshlet.vertices() == 0)
    }

    /// What `look` finds in a meshlet's vertices, if they are known before a band is drawn.
    #[inline(always)]
    pub fn inspect<const LINKED: u64, T>(
        &self,
        stored: &MeshletData<'_, P>,
        look: impl Fn(&MeshletData<'_, P>) -> T,
    ) -> Option<T> {
        match *self {
            Self::Stored => Some(look(stored)),
            Self::Live(mesh, revision) if linked!(LIVE) => {
                let mut found = None;
                LiveData::of(mesh)?.fetch(stored, revision?, &mut |data| found = Some(look(data)));
                found
            }
            _ => None,
        }
    }

    /// Calls `draw` with the vertices of one of `object`'s meshlets. A stream calls it many times, with those that may
    /// meet the `band`.
    #[inline(always)]
    pub fn fetch<const LINKED: u64>(
        &self,
        object: &Object<'_>,
        band: (&ClipTransform, &Viewport),
        stored: &MeshletData<'_, P>,
        mut draw: impl FnMut(&MeshletData<'_, P>),
    ) {
        match self {
            Self::Moved(grid, move_vertices) if linked!(SHADERS) => {
                move_vertices(object, grid, stored, &mut draw)
            }
            Self::Live(..) | Self::Streamed(_) if linked!(LIVE) => {
                self.fetch_live(object, band, stored, &mut draw)
            }
            _ => draw(stored),
        }
    }

    #[inline(never)]
    fn fetch_live(
        &self,
        object: &Object<'_>,
        band: (&ClipTransform, &Viewport),
        stored: &MeshletData<'_, P>,
        draw: &mut dyn FnMut(&MeshletData<'_, P>),
    ) {
        match *self {
            Self::Live(mesh, Some(revision)) if let Some(live) = LiveData::of(mesh) => {
                live.fetch(stored, revision, draw)
            }
            Self::Streamed(Some(feed)) => feed.feed(object, band, draw),
            _ => {}
        }
    }
}
