//! The memory that the caller lends to a frame.

use super::{Extent, Workspace};
use crate::Precision;

/// The memory that a frame works in, besides colour and depth.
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

/// All that drawing takes, in one piece. [`include_pack!`](crate::include_pack) works out its sizes.
pub struct Memory<P: Precision, const EXTENTS: usize, const COLOR: usize, const DEPTH: usize> {
    /// For [`Renderer::frame`](super::Renderer::frame).
    pub scratch: Scratch<P, [Extent; EXTENTS]>,
    /// A band's colour: [`Renderer::color_len`](super::Renderer::color_len) entries.
    pub color: [u16; COLOR],
    /// A band's depth: [`Renderer::depth_len`](super::Renderer::depth_len) entries.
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
