//! From meshlets to triangles on the screen.
//!
//! Once per frame, `view` and `pose` make each object's `transform`, and `cull` finds the meshlets that can show. In
//! each band, `project` puts a meshlet's vertices on the viewport, `select` picks its faces, and `clip` cuts the few
//! that cross the near plane, the far plane or the guard band.

pub(crate) mod billboard;
mod bounds;
pub(crate) mod clip;
pub(crate) mod cull;
pub(crate) mod frustum;
pub(crate) mod ground;
pub(crate) mod nearest;
pub(crate) mod oriented_box;
pub(crate) mod orthographic;
pub(crate) mod pose;
pub(crate) mod project;
pub(crate) mod rough;
pub(crate) mod rows;
pub(crate) mod select;
pub(crate) mod transform;
pub(crate) mod view;

use bytemuck::Zeroable;

use crate::Precision;
use crate::asset::{Face, Mesh};
use crate::math::{Ints, each};

/// A transformed vertex. In [`Fast`](crate::Fast) it has 32 bytes, which makes it quick to index.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(crate) struct ScreenVertex<P: Precision> {
    /// In sub-pixels from the centre of the target's first pixel. Valid unless its outcode has `CLIP`.
    pub position: P::Position,
    /// Larger is nearer: at least 1, and below 2^30 with 1/128 to spare. Under perspective it is odd, and
    /// proportional to 1 / w. With an orthographic camera it is even, and linear in distance.
    pub depth: i32,
    pub uv: [i32; 2],
    /// Two vectors: diffuse and added light or, for light per pixel, normal and position.
    pub varyings: [P::Varying; 6],
    /// The vertex colour, for light per pixel, and the vertex alpha.
    pub color: [u8; 4],
}

impl<P: Precision> ScreenVertex<P> {
    /// The first three varyings (0), or the last three (1).
    #[inline(always)]
    pub fn vector(&self, number: usize) -> Ints {
        each!(|axis| self.varyings[3 * number + axis].into())
    }
}

/// All that a [`Face`] can index.
pub(crate) type Vertices<P> = [ScreenVertex<P>; Mesh::MESHLET_VERTICES];

/// For each of those: a bit for each side of the band, and each clip plane, that it lies beyond.
pub(crate) type Outcodes = [u8; Mesh::MESHLET_VERTICES];

/// A meshlet's vertices, then three that clipping makes.
pub(crate) type VertexBuffer<P> = [ScreenVertex<P>; Mesh::MESHLET_VERTICES + 3];

/// The triangle that clipping makes, as a face of the last [`Vertices`] in a [`VertexBuffer`].
pub(crate) const CLIPPED: Face = {
    let first = Mesh::MESHLET_VERTICES - 3;
    Face::new([first, first + 1, first + 2])
};
