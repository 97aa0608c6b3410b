//! Sets the texture coordinates and varyings of a meshlet's vertices.

use super::lighting::{HighlightCones, LightSums, Sun, pick};
use super::{DrawState, MeshletContext};
use crate::Precision;
use crate::asset::{Face, MeshletData, face_normal, widen};
use crate::math::wide::{THUMB1, mul_fraction};
use crate::math::{Ints, each};
use crate::pipeline::geometry::project::expand_uvs;
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::geometry::{ScreenVertex, Vertices};
use crate::precision::Unit;

/// Sets the varyings of at least the vertices that the selected faces use.
pub(crate) type VertexShader<P> = fn(&MeshletContext<'_, P>, &Selection, &mut Vertices<P>);

/// Added to a normal or an offset, as varyings cannot be negative.
pub(crate) const fn signed_bias<P: Precision>() -> i32 {
    1 << (P::OFFSET_BITS + 1) >> P::FINE as u32
}

impl<'a, P: Precision> MeshletContext<'a, P> {
    /// The sun, if it alone decides the light.
    #[inline(always)]
    pub(super) fn sun(&self) -> Option<&'a Sun> {
        self.state.lighting.sun.as_ref().filter(|_| !P::FINE && self.data.colors.is_empty())
    }

    /// The normal of a vertex that is lit per pixel.
    #[inline(always)]
    pub(super) fn normal_of(&self, vertex: &ScreenVertex<P>) -> Ints {
        each!(|i| vertex.vector(0)[i] - signed_bias::<P>())
    }

    /// The position in lighting space of a vertex that is lit per pixel.
    #[inline(always)]
    pub(super) fn position_of(&self, vertex: &ScreenVertex<P>) -> Ints {
        self.state.lighting.position::<P>(&self.base, each!(|i| vertex.vector(1)[i] - signed_bias::<P>()))
    }

    /// A unit normal of the mesh, in lighting space and on the side that is being drawn.
    #[inline(always)]
    pub(super) fn oriented(&self, normal: Ints) -> Ints {
        self.state.lighting.normal::<P>(each!(|i| normal[i] * self.sign))
    }

    /// The unit normal of a face, and the offset of its centre.
    #[inline(always)]
    fn face_plane(&self, face: Face) -> (Ints, Ints) {
        let [a, b, c] = each!(|i| self.data.offset(face.index(i)));
        let (normal, third) = (Unit::of::<P>(face_normal::<P>([a, b, c])), (1u64 << P::FRACTION_BITS) / 3);
        (self.oriented(normal.direction), each!(|i| P::mul_fraction(a[i] + b[i] + c[i], third as u32)))
    }

    /// The light at `offset` from the meshlet's centre. With `FULL` off, it is only the diffuse light of
    /// directional lights, in the first `CHANNELS`.
    #[inline(always)]
    pub(super) fn light<const CHANNELS: usize, const FULL: bool>(
        &self,
        normal: Ints,
        offset: Ints,
        highlights: bool,
    ) -> LightSums<1> {
        let lighting = &self.state.lighting;
        match FULL {
            true => lighting.at_point::<P>(&normal, &lighting.position::<P>(&self.base, offset), highlights),
            false => lighting.at::<P, 1, CHANNELS, false>(&each!(|i| [normal[i]]), &[[0]; 3], false),
        }
    }

    /// The short cut for flat shading without a texture: lights only a face's first vertex. False if the sun is not the
    /// only light, or the face's normal lies in the `cones` of highlights.
    #[inline(never)]
    pub(super) fn light_corner_by_sun(
        &self,
        face: Face,
        cones: Option<&HighlightCones>,
        vertices: &mut Vertices<P>,
    ) -> bool {
        let lighting = &self.state.lighting;
        let Some(sun) = &lighting.sun else { return false };
        let normal = self.face_plane(face).0;
        if cones.is_some_and(|cones| cones.contain(normal)) {
            return false;
        }
        // The sun's light has the emission and the bias in it, which the vertex's colour must not multiply.
        let light = sun.at(normal, lighting.toon.as_ref());
        let diffuse = each!(|c| [light[c] - lighting.emissive[c] - lighting.scale.bias[c]]);
        self.store::<3>(
            &LightSums { diffuse, added: lighting.emissive.map(|added| [added]) },
            face.index(0),
            vertices,
        );
        true
    }

    /// Writes light into a vertex's varyings. With no texture to multiply, one sum holds both kinds.
    #[inline(always)]
    pub(super) fn store<const CHANNELS: usize>(
        &self,
        sums: &LightSums<1>,
        index: usize,
        vertices: &mut Vertices<P>,
    ) {
        let (mut diffuse, added) = (pick(&sums.diffuse, 0), pick(&sums.added, 0));
        let (bias, varyings) = (&self.state.lighting.scale.bias, &mut vertices[index % 32].varyings);
        if CHANNELS == 1 {
            varyings[0] = P::varying(diffuse[0] + bias[0]);
            return;
        }
        if let Some(color) = self.data.colors.get(index) {
            diffuse = each!(|c| mul_fraction(diffuse[c], u32::from(color[c]) * 257));
        }
        if self.state.material.texture.is_some() {
            each!(|c| varyings[3 + c] = P::varying((added[c] + bias[c]).min(P::VARYING_LIMIT)));
        } else {
            each!(|c| diffuse[c] += added[c]);
        }
        each!(|c| varyings[c] = P::varying((diffuse[c] + bias[c]).min(P::VARYING_LIMIT)));
    }
}

/// Sets every vertex's texture coordinates.
#[inline(never)]
pub(crate) fn set_uvs<P: Precision>(
    state: &DrawState<'_>,
    data: &MeshletData<'_, P>,
    vertices: &mut Vertices<P>,
) {
    let (base, shift) = data.meshlet.uv_base_and_shift();
    let base = each!(|i in 0, 1| base[i].wrapping_add(state.uv_offset[i]));
    match data.uvs {
        [] => vertices.iter_mut().for_each(|vertex| vertex.uv = base),
        stored => expand_uvs(stored, base, shift, vertices),
    }
}

/// Sets every vertex's alpha, if the mesh has any.
#[inline(never)]
pub(crate) fn set_alphas<P: Precision>(data: &MeshletData<'_, P>, vertices: &mut Vertices<P>) {
    vertices.iter_mut().zip(data.alphas).for_each(|(vertex, &alpha)| vertex.color[3] = alpha);
}

/// Gouraud shading, and unlit. With `FULL` off, there are no point lights or highlights.
pub(crate) fn light_vertices<P: Precision, const CHANNELS: usize, const FULL: bool>(
    context: &MeshletContext<'_, P>,
    selection: &Selection,
    vertices: &mut Vertices<P>,
) {
    let (lighting, data) = (&context.state.lighting, context.data);
    let Some(sun) = context.sun() else {
        if CHANNELS == 3
            && !P::FINE
            && let Some(sun) = &lighting.sun
            && lighting.shininess.is_none()
            && lighting.emissive == [0; 3]
            && context.state.material.texture.is_none()
        {
            let attributes = (data.normals, data.colors);
            return sun.light_colored_vertices::<P>(attributes, context.sign, &lighting.scale.bias, vertices);
        }
        // Few vertices have a highlight, and the others take the shorter equation.
        let used = selection.used_vertices();
        let shiny = FULL && lighting.shininess.is_some();
        let highlighted =
            if shiny { used & lighting.highlighted(data, &context.center(), context.sign).0 } else { 0 };
        if FULL && lighting.any_point {
            return light_each::<P, CHANNELS, true>(context, [used, highlighted], vertices);
        }
        light_each::<P, CHANNELS, false>(context, [used & !highlighted, 0], vertices);
        if FULL {
            light_each::<P, CHANNELS, true>(context, [highlighted; 2], vertices);
        }
        return;
    };
    sun.light_vertices::<P, CHANNELS>(data.normals, context.sign, vertices);
    if CHANNELS == 3 && context.state.material.texture.is_some() {
        let added = each!(|c| P::varying(lighting.emissive[c] + lighting.scale.bias[c]));
        vertices
            .iter_mut()
            .take(data.offsets.len())
            .for_each(|vertex| vertex.varyings[3..].copy_from_slice(&added));
    }
    if FULL && let Some(shininess) = lighting.shininess {
        add_highlights(context, sun, shininess, selection, vertices);
    }
}

/// Adds highlights to vertices that the sun has lit.
#[inline(never)]
fn add_highlights<P: Precision>(
    context: &MeshletContext<'_, P>,
    sun: &Sun,
    shininess: i32,
    selection: &Selection,
    vertices: &mut Vertices<P>,
) {
    let (lighting, data) = (&context.state.lighting, context.data);
    let (wanted, halfway) = lighting.highlighted(data, &context.center(), context.sign);
    if wanted == 0 {
        return;
    }
    let Some(halfway) = halfway.and_then(|halfway| halfway.linearized(lighting.grid_step, sun.sharpness))
    else {
        return light_each::<P, 3, true>(context, [wanted & selection.used_vertices(); 2], vertices);
    };
    let first = if context.state.material.texture.is_some() { 3 } else { 0 };
    let factor = P::NORMAL_FACTOR * context.sign;
    for_each_bit(
        wanted,
        #[inline(always)]
        |index| {
            let (Some(normal), Some(offset)) = (data.normals.get(index), data.offsets.get(index)) else {
                return;
            };
            let normal = each!(|i| widen(normal)[i] * factor);
            sun.add_highlight(normal, halfway.at(widen(offset)), shininess, first, &mut vertices[index]);
        },
    );
}

/// Lights the vertices in the mask `wanted`, under any lights. Only the `highlighted` ones get highlights.
#[inline(never)]
fn light_each<P: Precision, const CHANNELS: usize, const FULL: bool>(
    context: &MeshletContext<'_, P>,
    [wanted, highlighted]: [u32; 2],
    vertices: &mut Vertices<P>,
) {
    for_each_bit(
        wanted,
        #[inline(always)]
        |index| {
            let (normal, offset) = (context.oriented(context.data.normal(index)), context.data.offset(index));
            context.store::<CHANNELS>(
                &context.light::<CHANNELS, FULL>(normal, offset, highlighted << index >> 31 != 0),
                index,
                vertices,
            );
        },
    );
}

/// Bits count from the highest.
#[inline(always)]
fn for_each_bit(mut mask: u32, mut visit: impl FnMut(usize)) {
    let mut bit = 0;
    while mask != 0 {
        // Thumb-1 cannot count leading zeros.
        if THUMB1 {
            if mask >> 31 != 0 {
                visit(bit % 32);
            }
            (mask, bit) = (mask << 1, bit + 1);
        } else {
            let bit = mask.leading_zeros() % 32;
            mask ^= 1 << 31 >> bit;
            visit(bit as usize);
        }
    }
}

/// Flat shading. With `FULL` off, there are no point lights or highlights.
pub(crate) fn light_face<P: Precision, const FULL: bool>(
    context: &MeshletContext<'_, P>,
    face: Face,
    vertices: &mut Vertices<P>,
) {
    let (normal, center) = context.face_plane(face);
    let sums = context.light::<3, FULL>(normal, center, true);
    for index in face.indices() {
        context.store::<3>(&sums, index, vertices);
    }
}

/// For light per pixel: the varyings get the normal and the offset.
pub(crate) fn pass_normals<P: Precision>(
    context: &MeshletContext<'_, P>,
    selection: &Selection,
    vertices: &mut Vertices<P>,
) {
    let data = context.data;
    for_each_bit(
        selection.used_vertices(),
        #[inline(always)]
        |index| {
            let (vertex, vectors) =
                (&mut vertices[index], [context.oriented(data.normal(index)), data.offset(index)]);
            vertex.varyings =
                each!(|i in 0, 1, 2, 3, 4, 5| P::varying(vectors[i / 3][i % 3] + signed_bias::<P>()));
            vertex.color[..3].copy_from_slice(data.colors.get(index).unwrap_or(&[255; 3]));
        },
    );
}

/// For light per pixel on a mesh that has no normals: the face's own stands in.
pub(crate) fn pass_face_normal<P: Precision>(
    context: &MeshletContext<'_, P>,
    face: Face,
    vertices: &mut Vertices<P>,
) {
    let normal = context.face_plane(face).0;
    for index in face.indices() {
        each!(|i| vertices[index % 32].varyings[i] = P::varying(normal[i] + signed_bias::<P>()));
    }
}
