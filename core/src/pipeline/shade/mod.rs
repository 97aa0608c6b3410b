//! Lights vertices and colours pixels.
//!
//! `fused` has kernels for the common styles on a panel, and `staged` serves every other case.

mod accents;
pub(crate) mod fused;
pub(crate) mod lighting;
pub(crate) mod staged;
pub(crate) mod sun;
mod texels;
pub(crate) mod vertices;

use lighting::Lighting;

use vertices::Patch;

use super::geometry::Corners;
use super::target::Target;
use crate::asset::{Face, Mesh};
use crate::scene::{Camera, Material};

/// All that shading needs to know about one object.
pub(crate) struct Paint<'a> {
    pub material: &'a Material<'a>,
    pub mesh: &'a Mesh<'a>,
    /// For a fragment shader: the camera, and where it is in lighting space. An orthographic view's
    /// eye lies far behind it.
    pub camera: (&'a Camera, [i32; 3]),
    pub lighting: Lighting<'a>,
    pub aces: bool,
    pub dither: bool,
    /// Whether lanes hold a normal and a position, not light.
    pub per_pixel: bool,
    /// Added to every texture coordinate.
    pub uv_offset: [i32; 2],
}

/// Draws triangles that face the right way and need no clipping.
pub(crate) type DrawFaces<P> = fn(&Patch<'_, P>, &mut Corners<P>, &[Face], &mut Target<'_, P>);
