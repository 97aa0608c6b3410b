//! Painted faces: those of a coarse level of detail that have one colour and one normal each.
//!
//! They share all their vertices, which need no light. In their [`MeshletData`], `colors` has two entries for each
//! face: its colour, and its normal in 127ths.

use super::MeshletContext;
use super::kernel::{self, Opaque};
use super::lighting::pick;
use crate::asset::{Face, Mesh, MeshletData};
use crate::math::wide::mul_fraction;
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::Rasterizer;
use crate::pixel::Spread;
use crate::pixel::radiance::Radiance;
use crate::{Fast, Precision};

/// Each face of a meshlet, with its colour and its normal.
#[inline(always)]
fn painted<'a, P: Precision>(
    data: &MeshletData<'a, P>,
) -> impl Iterator<Item = (&'a Face, &'a [[u8; 3]; 2])> {
    data.faces.iter().zip(data.colors.as_chunks().0)
}

#[inline(always)]
fn signed(normal: &[u8; 3]) -> Ints {
    each!(|i| (normal[i] as i8).into())
}

/// A face shader, for any light. With `FULL` off, there are no point lights or highlights.
pub(crate) fn light_face<P: Precision, const FULL: bool>(
    context: &MeshletContext<'_, P>,
    face: Face,
    vertices: &mut Vertices<P>,
) {
    let Some((_, [color, normal])) = painted(context.data).find(|(stored, _)| **stored == face) else {
        return;
    };
    let lighting = &context.state.lighting;
    let normal = lighting.normal::<P>(signed(normal).map(|part| part * 128 * context.sign));
    let (diffuse, added) = if FULL {
        let [a, b, c] = each!(|i| context.data.offset(face.index(i)));
        let position = lighting.position::<P>(&context.base, each!(|i| (a[i] + b[i] + c[i]) / 3));
        let sums = lighting.at_point::<P>(&normal, &position, true);
        (pick(&sums.diffuse, 0), pick(&sums.added, 0))
    } else {
        (lighting.diffuse_at::<P>(&normal), lighting.emissive)
    };
    let light =
        each!(|c| mul_fraction(diffuse[c], u32::from(color[c]) * 257) + added[c] + lighting.scale.bias[c]);
    for index in face.indices() {
        each!(|c| vertices[index % 32].varyings[c] = P::varying(light[c].min(P::VARYING_LIMIT)));
    }
}

/// Draws opaque painted faces on a panel. They are too small to show bands of colour, and so get no dither.
pub(crate) fn draw<P: Precision>(
    context: &MeshletContext<'_, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let mut colors = [Spread(0); Mesh::MESHLET_TRIANGLES + 1];
    if !color_by_sun(context, faces, &mut colors) {
        for (&face, color) in faces.iter().zip(&mut colors) {
            context.shade_face(face, vertices);
            *color =
                Radiance::of_channels(vertices[face.index(0)].vector(0), 7).displayed(context.state.aces);
        }
    }
    kernel::draw_colored::<P, Opaque<false>>(context, vertices, faces, &colors, rasterizer);
}

/// The short cut for the sun's diffuse light alone. False if it does not apply. `faces` are some of the meshlet's, in
/// their order.
#[inline(never)]
fn color_by_sun<P: Precision>(
    context: &MeshletContext<'_, P>,
    faces: &[Face],
    colors: &mut [Spread],
) -> bool {
    let (lighting, aces) = (&context.state.lighting, context.state.aces);
    let is_plain = lighting.shininess.is_none() && lighting.emissive.iter().all(|&channel| channel == 0);
    let Some(sun) = lighting.sun.as_ref().filter(|_| is_plain && context.face_shader.is_some()) else {
        return false;
    };
    let (sun, mut stored) = (sun.for_stored_normals::<Fast>(context.sign), painted(context.data));
    for (face, color) in faces.iter().zip(colors) {
        let Some((_, [albedo, normal])) = stored.find(|(stored, _)| *stored == face) else { break };
        let light = sun.at_cosine(dot(signed(normal), sun.direction));
        let light = each!(|c| (light[c] * i32::from(albedo[c]) + light[c] / 2) >> 8);
        *color = Radiance::of_channels(light, 7).displayed(aces);
    }
    true
}
