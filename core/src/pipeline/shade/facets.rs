//! The cells of a faceted height field, which have one colour and one normal each.
//!
//! A cell keeps both in the vertex that its two faces start with.

use super::MeshletContext;
use super::kernel::{self, Output};
use crate::Precision;
use crate::asset::{Face, Mesh};
use crate::math::{dot, each};
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::Rasterizer;
use crate::pixel::Spread;
use crate::pixel::radiance::Radiance;

/// A face shader, for any light. With `FULL` off, there are no point lights or highlights.
pub(crate) fn light_face<P: Precision, const FULL: bool>(
    context: &MeshletContext<'_, P>,
    face: Face,
    vertices: &mut Vertices<P>,
) {
    let [first, second, third] = face.indices();
    // The middle of the cell's diagonal, which ends at the later of the other two vertices.
    let ends = [first, second.max(third)].map(|index| context.data.offset(index));
    let center = each!(|i| (ends[0][i] + ends[1][i]) >> 1);
    let sums = context.light::<3, FULL>(context.oriented(context.data.normal(first)), center, true);
    context.store::<3>(&sums, first, vertices);
    (vertices[second].varyings, vertices[third].varyings) =
        (vertices[first].varyings, vertices[first].varyings);
}

/// Draws untextured cells on a panel.
pub(crate) fn draw<P: Precision, O: Output>(
    context: &MeshletContext<'_, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    // Zeros would be written by a slower library call.
    let mut colors = [Spread::WHITE; Mesh::MESHLET_TRIANGLES + 1];
    if color_by_sun(context, faces, &mut colors).is_none() {
        for (&face, color) in faces.iter().zip(&mut colors) {
            context.shade_face(face, vertices);
            *color =
                Radiance::of_channels(vertices[face.index(0)].vector(0), 7).displayed(context.state.aces);
        }
    }
    kernel::draw_colored::<P, O>(context, vertices, faces, &colors, rasterizer);
}

/// The short cut for the sun's diffuse light alone, which lights each cell once. `None` if it does not apply.
#[inline(never)]
fn color_by_sun<P: Precision>(
    context: &MeshletContext<'_, P>,
    faces: &[Face],
    colors: &mut [Spread],
) -> Option<()> {
    let (lighting, data) = (&context.state.lighting, context.data);
    let is_plain = lighting.shininess.is_none() && lighting.emissive.iter().all(|&channel| channel == 0);
    let sun = lighting
        .sun
        .as_ref()
        .filter(|_| is_plain && lighting.toon.is_none() && context.face_shader.is_some())?;
    let (sun, mut last) = (sun.for_stored_normals::<P>(context.sign), (usize::MAX, Spread(0)));
    for (face, color) in faces.iter().zip(colors) {
        let cell = face.index(0);
        if cell != last.0 {
            let (normal, albedo) = (data.normals.get(cell)?, data.colors.get(cell)?);
            let light = sun.at_cosine(dot(each!(|i| normal[i].into()), sun.direction));
            let light = each!(|c| (light[c] * (2 * i32::from(albedo[c]) + 1)) >> 9);
            last = (cell, Radiance::of_channels(light, 7).displayed(context.state.aces));
        }
        *color = last.1;
    }
    Some(())
}
