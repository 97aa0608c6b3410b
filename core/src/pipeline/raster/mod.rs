//! Which pixels a triangle covers, which of those are nearest, and what its vertices' values are there.
//!
//! A pixel is covered if its centre is inside the triangle, or on a top or left edge. Coverage is exact, so triangles
//! that share an edge draw each pixel along it once.
//!
//! There are two rasterizers, which cover the same pixels and run the same [`PixelShader`]:
//!
//! - `small` has a short set-up and one loop for depth and colour. It takes triangles of up to about 50 pixels a side.
//! - `span` takes any triangle. It tests depth first, and corrects for perspective every few pixels.
//!
//! Which one draws a triangle never depends on the band.

pub(crate) mod line;
pub(crate) mod occlusion;
pub(crate) mod point;
mod shader;
pub(crate) mod small;
pub(crate) mod span;
mod triangle;
mod words;

use bytemuck::Zeroable;
pub(crate) use shader::{DepthWrite, Footprint, Fragment, MipLevel, PixelShader, TexelSource, Tolerance};
pub(crate) use triangle::Triangle;

use super::target::Target;
use crate::Precision;

/// A band's buffers, and the memory that triangles are set up in.
pub(crate) struct Rasterizer<'a, P: Precision> {
    pub target: Target<'a, P>,
    pub buffers: &'a mut RasterBuffers,
}

/// What is kept of one triangle between passes. It is too large to clear on the stack for each.
#[derive(Zeroable)]
pub(crate) struct RasterBuffers {
    small: small::Buffers,
    span: span::Buffers,
}

/// The spans of a triangle's rows from `first` on, as many as `buffers` hold. It must cross all up to `end`.
#[inline(never)]
pub(crate) fn find_spans<'b, P: Precision>(
    triangle: &Triangle<'_, P>,
    [first, end]: [i32; 2],
    buffers: &'b mut RasterBuffers,
) -> &'b [[i32; 2]] {
    let spans = &mut buffers.span.rows.spans;
    let count = ((end - first) as usize).min(spans.len());
    if !buffers.small.walk(triangle, first, &mut spans[..count]) {
        triangle.walk(first, &mut spans[..count]);
    }
    &spans[..count]
}

/// Added to every vertex's depth, so that no rounding takes one down to the background's 0.
#[inline(always)]
pub(crate) fn depth_bias<P: Precision>() -> i32 {
    if P::FINE { 16 } else { 16 << 14 }
}

/// The depth test: whether an interpolated depth shows over a `stored` one. Of two equals, the later shows.
#[inline(always)]
pub(crate) fn passes<P: Precision>(depth: P::Interpolant, stored: P::Depth) -> bool {
    stored <= P::depth(depth)
}
