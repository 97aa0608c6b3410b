//! Lights vertices and colours pixels.
//!
//! `vertices` fills in a meshlet's varyings, with the equation in `lighting`. Then one of two shaders draws its faces:
//!
//! - A `kernel` is a sampler, a light and an output stage, compiled together. Kernels draw RGB565 in
//!   [`Fast`](crate::Fast) precision, which is what panels use.
//! - `batch` draws everything else. It shades many pixels at a time, which a desktop vectorises.

pub(crate) mod batch;
pub(crate) mod facets;
mod filter;
pub(crate) mod fog;
pub(crate) mod kernel;
pub(crate) mod lighting;
pub(crate) mod paint;
pub(crate) mod sprite;
pub(crate) mod vertices;

use fog::FogCurve;
use kernel::any_texture::ReadTexture;
use lighting::Lighting;

use super::geometry::Vertices;
use super::raster::Rasterizer;
use crate::Precision;
use crate::asset::{Face, Mesh, MeshletData};
use crate::math::{Ints, each};
use crate::scene::{Camera, Material};

/// All that shading needs to know about one object.
pub(crate) struct DrawState<'a> {
    pub material: &'a Material<'a>,
    pub mesh: &'a Mesh<'a>,
    pub lighting: Lighting<'a>,
    pub aces: bool,
    /// Whether varyings hold a normal and a position, in place of light.
    pub per_pixel: bool,
    /// Whether pixels are blended over what is there. Otherwise those that are not opaque are discarded.
    pub blends: bool,
    /// Added to every texture coordinate.
    pub uv_offset: [i32; 2],
    /// For a kernel that has [`AnyTexture`](kernel::AnyTexture).
    pub read_texture: Option<ReadTexture>,
    /// For blended pixels, which come too late for the fog pass.
    pub fog: Option<&'a FogCurve>,
    /// For a fragment shader: the camera, and where it is in lighting space.
    pub camera: (&'a Camera, Ints),
}

impl DrawState<'_> {
    /// The material's opacity, out of 256.
    pub fn opacity(&self) -> u32 {
        (self.material.opacity.to_bits().clamp(0, 1 << 16) as u32 + 128) >> 8
    }
}

/// One side of one meshlet, as it is being drawn.
pub(crate) struct MeshletContext<'a, P: Precision> {
    pub state: &'a DrawState<'a>,
    pub data: &'a MeshletData<'a, P>,
    /// Where the meshlet's centre lands in lighting space, if lighting needs positions.
    pub base: [i64; 3],
    /// -1 for its back faces, whose normals are reversed. Otherwise 1.
    pub sign: i32,
    /// Set for flat shading.
    pub face_shader: Option<FaceShader<P>>,
    /// If set, it draws the triangles that are not small, in place of the kernel.
    pub draw_large: Option<DrawFaces<P>>,
}

impl<P: Precision> MeshletContext<'_, P> {
    /// The meshlet's centre in lighting space.
    #[inline(always)]
    pub fn center(&self) -> Ints {
        each!(|i| (self.base[i] >> P::MATRIX_BITS) as i32)
    }

    /// With flat shading, sets the varyings of a face's vertices. They hold until the next call.
    #[inline(always)]
    pub fn shade_face(&self, face: Face, vertices: &mut Vertices<P>) {
        if let Some(shade) = self.face_shader {
            shade(self, face, vertices);
        }
    }
}

/// Sets the varyings of one face's vertices.
pub(crate) type FaceShader<P> = fn(&MeshletContext<'_, P>, Face, &mut Vertices<P>);

/// Draws faces that have the right winding and need no clipping.
pub(crate) type DrawFaces<P> = fn(&MeshletContext<'_, P>, &mut Vertices<P>, &[Face], &mut Rasterizer<'_, P>);
