//! The memory that the caller lends to a frame.

use bytemuck::Zeroable;

use crate::Precision;
use crate::pipeline::Extent;
use crate::pipeline::geometry::clip::Polygon;
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::geometry::{ScreenVertex, VertexBuffer};
use crate::pipeline::raster::RasterBuffers;
use crate::pipeline::shade::lighting::ObjectLight;

/// What one core needs to draw a band, besides colour and depth: about 4 KB in [`Fast`](crate::Fast). A [`Scratch`]
/// has one, so only a program that draws on several cores names this.
pub struct Workspace<P: Precision> {
    pub(super) object: ObjectBuffers<P>,
    pub(super) raster: RasterBuffers,
}

/// For the object that is being drawn.
pub(super) struct ObjectBuffers<P: Precision> {
    pub meshlet: MeshletBuffers<P>,
    pub lights: P::PerLight<ObjectLight>,
}

/// For the meshlet that is being drawn.
pub(super) struct MeshletBuffers<P: Precision> {
    pub vertices: VertexBuffer<P>,
    pub selection: Selection,
    pub polygon: Polygon,
}

impl<P: Precision> Workspace<P> {
    /// All zeros, so as a `static` it takes no flash.
    pub const fn new() -> Self {
        const fn zero<T: Zeroable>() -> T {
            bytemuck::zeroed()
        }
        let meshlet =
            MeshletBuffers { vertices: [zero::<ScreenVertex<P>>(); _], selection: zero(), polygon: zero() };
        Self { object: ObjectBuffers { meshlet, lights: zero() }, raster: zero() }
    }
}

impl<P: Precision> Default for Workspace<P> {
    fn default() -> Self {
        Self::new()
    }
}

/// The memory that a frame works in, besides colour and depth: a [`Workspace`], and the extents of its plan.
///
/// `Extents` is any list of [`Extent`] with one entry for each object and one for each meshlet.
pub struct Scratch<P: Precision, Extents> {
    pub(super) workspace: Workspace<P>,
    pub(super) extents: Extents,
}

impl<P: Precision, const EXTENTS: usize> Scratch<P, [Extent; EXTENTS]> {
    /// All zeros, so as a `static` it takes no flash.
    #[expect(clippy::new_without_default, reason = "it is large, and belongs in a static")]
    pub const fn new() -> Self {
        Self::with_extents([Extent::EMPTY; EXTENTS])
    }
}

impl<P: Precision, Extents> Scratch<P, Extents> {
    /// With extents whose number is only known at run time.
    pub const fn with_extents(extents: Extents) -> Self {
        Self { workspace: Workspace::new(), extents }
    }
}

/// All the memory that drawing needs: a [`Scratch`] and a band's buffers.
/// [`include_pack!`](crate::include_pack) works out its sizes.
pub struct Memory<P: Precision, const EXTENTS: usize, const COLOR: usize, const DEPTH: usize> {
    /// For [`Renderer::frame`](super::Renderer::frame).
    pub scratch: Scratch<P, [Extent; EXTENTS]>,
    /// A band's colour: [`Renderer::color_len`](super::Renderer::color_len) entries.
    pub color: [u16; COLOR],
    /// A band's depth: [`Renderer::depth_len`](super::Renderer::depth_len) entries. With none, it goes in `color`: see
    /// [`Frame::next_band`](super::Frame::next_band).
    pub depth: [P::Depth; DEPTH],
}

impl<P: Precision, const EXTENTS: usize, const COLOR: usize, const DEPTH: usize>
    Memory<P, EXTENTS, COLOR, DEPTH>
{
    /// All zeros, so as a `static` it takes no flash.
    #[expect(clippy::new_without_default, reason = "it is large, and belongs in a static")]
    pub const fn new() -> Self {
        Self { scratch: Scratch::new(), color: [0; COLOR], depth: bytemuck::zeroed() }
    }
}
