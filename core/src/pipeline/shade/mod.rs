//! Lights vertices and colours pixels.
//!
//! `fused` has kernels for the common styles on a panel, and `staged` serves every other case.

mod accents;
pub(crate) mod fused;
pub(crate) mod lighting;
pub(crate) mod staged;
mod texels;
pub(crate) mod vertices;

use lighting::Lighting;

use vertices::Patch;

use super::geometry::Corners;
use super::target::Target;
use crate::asset::{Face, Mesh};
use crate::scene::Material;

/// All that shading needs to know about one object.
pub(crate) struct Paint<'a> {
    pub material: &'a Material<'a>,
    pub mesh: &'a Mesh<'a>,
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
