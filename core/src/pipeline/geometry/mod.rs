//! From meshlets to triangles on the screen.

mod bounds;
pub(crate) mod clip;
pub(crate) mod cull;
pub(crate) mod orthographic;
pub(crate) mod project;
pub(crate) mod select;
pub(crate) mod view;

use bytemuck::Zeroable;

use crate::Precision;
use crate::asset::{Face, Mesh};
use crate::math::{Ints, each};

/// A projected vertex. In [`Fast`](crate::Fast) it has 32 bytes, which makes it quick to index.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
#[repr(C)]
pub(crate) struct Corner<P: Precision> {
    /// In sub-pixels from the centre of the target's first pixel. Valid unless `code` has `CLIP`.
    pub place: P::Place,
    /// Nearness: at least 1, and below 2^30 with 1/128 to spare. It is odd and proportional to
    /// 1 / distance or, with an orthographic camera, even and linear in distance.
    pub z: i32,
    pub uv: [i32; 2],
    /// Two vectors: diffuse and added light or, for lighting per pixel, normal and position.
    pub lanes: [P::Lane; 6],
    /// The vertex colour, for lighting per pixel.
    pub color: [u8; 3],
    /// The sides of the band that it lies beyond.
    pub code: u8,
}

impl<P: Precision> Corner<P> {
    #[inline(always)]
    pub fn vectors(&self) -> [Ints; 2] {
        each!(|vector in 0, 1| each!(|axis| self.lanes[3 * vector + axis].into()))
    }
}

/// All that a [`Face`] can index.
pub(crate) type Corners<P> = [Corner<P>; Mesh::MESHLET_VERTICES];

/// A meshlet's corners, then three that clipping makes.
pub(crate) type AllCorners<P> = [Corner<P>; Mesh::MESHLET_VERTICES + 3];

/// The corners that clipping makes, in the [`Corners`] at the end of [`AllCorners`].
pub(crate) const CLIPPED: Face = {
    let first = Mesh::MESHLET_VERTICES - 3;
    Face::new([first, first + 1, first + 2])
};
