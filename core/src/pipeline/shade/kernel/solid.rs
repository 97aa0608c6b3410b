//! Faces that have one colour all over: flat shading, or unlit, with no texture or vertex colours.

use super::{Kernel, Light, Output, Sample, Untextured, tolerance};
use crate::asset::{Face, Mesh, MeshletData, face_normal};
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::{Fragment, Rasterizer};
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::VaryingScale;
use crate::pixel::radiance::Radiance;
use crate::pixel::{Spread, dither};
use crate::precision::Unit;
use crate::{Fast, Precision};

/// Each channel of RGB565 with 7 fraction bits, which leaves room for light up to 8.
pub(crate) const SOLID_SCALE: &VaryingScale =
    &VaryingScale { gain: [31 << 7, 63 << 7, 31 << 7], bias: [0; 3] };

/// A colour for each face of a list.
type FaceColors = [Spread; Mesh::MESHLET_TRIANGLES + 1];

#[derive(Clone, Copy)]
pub(super) struct Solid<'a> {
    colors: &'a FaceColors,
    color: Spread,
    /// The same as two RGB565 pixels.
    pair: u32,
}

impl<'a> Solid<'a> {
    /// For one triangle.
    #[inline(always)]
    pub fn uniform(color: Spread) -> Self {
        Self { colors: &[Spread(0); _], color, pair: u32::from(color.dithered(dither::ROUND)) * 0x1_0001 }
    }
}

impl<'a> Light<'a> for Solid<'a> {
    const VARYINGS: usize = 0;
    const QUICK: bool = true;
    const SCALE: &'static VaryingScale = SOLID_SCALE;
    type Uniform = Self;

    fn new<P: Precision>(_: &MeshletContext<'_, P>) -> Self {
        Self::uniform(Spread::WHITE)
    }

    #[inline(always)]
    fn apply(&self, _texel: Spread, _: &Fragment) -> Spread {
        self.color
    }

    #[inline(always)]
    fn begin_triangle(&mut self, number: usize) {
        *self = Self { colors: self.colors, ..Self::uniform(self.colors[number % self.colors.len()]) };
    }

    #[inline(always)]
    fn opaque(&self, _: &impl Sample<'a>, _: &Fragment, dithers: bool) -> Option<u16> {
        (!dithers).then_some(self.pair as u16)
    }

    #[inline(always)]
    fn opaque_pair(&self, _: &mut impl Sample<'a>, _next_uv: impl FnMut() -> u32) -> Option<u32> {
        Some(self.pair)
    }
}

/// Finds every face's colour, and then draws them all in one loop.
pub(crate) fn draw_solid<P: Precision, O: Output>(
    context: &MeshletContext<'_, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    // Zeros would be written by a slower library call.
    let mut colors = [Spread::WHITE; _];
    if !color_by_sun(context, faces, &mut colors) {
        for (&face, color) in faces.iter().zip(&mut colors) {
            context.shade_face(face, vertices);
            *color = displayed(vertices[face.index(0)].vector(0), context.state.aces);
        }
    }
    draw_colored::<P, O>(context, vertices, faces, &colors, rasterizer);
}

/// Draws each face in its colour.
#[inline(always)]
pub(crate) fn draw_colored<P: Precision, O: Output>(
    context: &MeshletContext<'_, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    colors: &FaceColors,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let light = Solid { colors, ..Solid::new(context) };
    let kernel = Kernel { sampler: Untextured, light, output: O::new(context.state) };
    kernel.draw(&tolerance::<Untextured, Solid<'_>>(context.state), context, vertices, faces, rasterizer);
}

#[inline(always)]
fn displayed(light: Ints, aces: bool) -> Spread {
    Radiance::of_channels(light, 7).displayed(aces)
}

/// The cosine between a face's normal and `direction`, with 28 fraction bits.
#[inline(never)]
fn cosine_to<P: Precision>(direction: &Ints, data: &MeshletData<'_, P>, face: Face) -> i32 {
    dot(Unit::of::<P>(face_normal::<P>(each!(|i| data.offset(face.index(i))))).direction, *direction)
}

/// The short cut for the sun's diffuse light alone. False if it does not apply. `faces` are some of the meshlet's, in
/// their order.
#[inline(never)]
fn color_by_sun<P: Precision>(
    context: &MeshletContext<'_, P>,
    faces: &[Face],
    colors: &mut FaceColors,
) -> bool {
    let (state, data) = (context.state, context.data);
    let Some(sun) = context.sun().filter(|_| {
        context.face_shader.is_some() && state.lighting.shininess.is_none() && state.lighting.toon.is_none()
    }) else {
        return false;
    };
    if data.face_normals.is_empty() {
        let direction = each!(|i| sun.direction[i] * context.sign);
        for (&face, color) in faces.iter().zip(colors) {
            *color = displayed(sun.at_cosine(cosine_to(&direction, data, face)), state.aces);
        }
        return true;
    }
    // Stronger light would show that the stored normals have only 8 bits.
    let is_soft = (0..3).all(|c| sun.diffuse[c] <= SOLID_SCALE.gain[c] * 5 / 4);
    if !is_soft || data.face_normals.len() != data.faces.len() {
        return false;
    }
    let sun = sun.for_stored_normals::<Fast>(context.sign);
    // Most light needs neither a tone map nor clamping.
    let fits = |c: usize| (sun.ambient[c] >> 15) + sun.diffuse[c].max(0) < SOLID_SCALE.gain[c] + 4;
    if !state.aces && fits(0) && fits(1) && fits(2) {
        sun.light_faces(data, faces, colors, |light| Spread::from_channels(each!(|c| light[c] as u32 >> 2)));
    } else {
        sun.light_faces(data, faces, colors, |light| displayed(light, state.aces));
    }
    true
}
