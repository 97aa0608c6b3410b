//! Flat shading with vertex colours or toon steps, and no texture. Most such faces have one colour all over.

use super::{Light, Output, Untextured, draw, draw_colored};
use crate::Precision;
use crate::asset::{Face, Mesh};
use crate::math::each;
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::{Fragment, Rasterizer};
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::HighlightCones;
use crate::pixel::Spread;

/// Draws the faces whose corners have one colour as solid ones, and the others with the light `L`.
pub(crate) fn draw_faceted<'a, P: Precision, L: Light<'a>, O: Output>(
    context: &MeshletContext<'a, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let (light, lighting, data) = (L::new(context), &context.state.lighting, context.data);
    let cones = (lighting.shininess.is_some() && lighting.sun.is_some())
        .then(|| HighlightCones::new::<P>(lighting, data.meshlet.radius::<P>(), &context.center()));
    let (mut colors, mut rest) = ([Spread(0); Mesh::MESHLET_TRIANGLES + 1], faces);
    while !rest.is_empty() {
        let mut count = 0;
        for (&face, color) in rest.iter().zip(&mut colors) {
            if !has_one_color(context, face, vertices) {
                break;
            } else if context.face_shader.is_some()
                && !context.light_corner_by_sun(face, cones.as_ref(), vertices)
            {
                context.shade_face(face, vertices);
            }
            let sums = vertices[face.index(0)].vector(0);
            let varyings = each!(|i in 0, 1, 2, 3, 4, 5| sums[i % 3] as u32);
            *color = light.apply(Spread::WHITE, &Fragment { uv: 0, varyings, threshold: 0, crowded: false });
            count += 1;
        }
        let now = rest.split_off(..count.max(1)).unwrap_or_default();
        if count > 0 {
            draw_colored::<P, O>(context, vertices, now, &colors, rasterizer);
        } else {
            draw_blended::<P, L, O>(context, vertices, now, rasterizer);
        }
    }
}

#[inline(always)]
fn has_one_color<P: Precision>(context: &MeshletContext<'_, P>, face: Face, vertices: &Vertices<P>) -> bool {
    let ([a, b, c], colors) = (face.indices(), context.data.colors);
    if context.face_shader.is_none() {
        // A clipped triangle has been lit already, and its vertices are not the meshlet's.
        return (0..3)
            .all(|i| [b, c].iter().all(|&at| vertices[at].vector(0)[i] == vertices[a].vector(0)[i]));
    }
    let (Some(a), Some(b), Some(c)) = (colors.get(a), colors.get(b), colors.get(c)) else { return true };
    let differences = each!(|i| a[i] ^ b[i] | a[i] ^ c[i]);
    differences[0] | differences[1] | differences[2] == 0
}

#[inline(never)]
fn draw_blended<'a, P: Precision, L: Light<'a>, O: Output>(
    context: &MeshletContext<'a, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    draw::<P, Untextured, L, O>(context, vertices, faces, rasterizer);
}
