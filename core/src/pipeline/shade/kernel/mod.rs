//! Pixel shaders for panels: RGB565, in [`Fast`](crate::Fast) precision.
//!
//! A kernel is three stages that are compiled into one loop. [`Sample`] reads the texture, [`Light`] lights the texel,
//! and [`Output`] says what is stored. Each stage is written once, and serves small and large triangles alike.
//! `frame/choice.rs` picks the stages for an object.

pub(crate) mod any_texture;
mod faceted;
mod level;
mod light;
mod output;
mod per_pixel;
mod sample;
mod solid;
pub(crate) mod toon;

pub(crate) use any_texture::AnyTexture;
pub(crate) use faceted::draw_faceted;
pub(crate) use level::{MAX_SIDE, uv_offset};
pub(crate) use light::{Bright, Colored, Gray, Light, Smooth, Unlit};
pub(crate) use output::{AlphaTest, Blend, DepthOnly, Opaque, Output};
pub(crate) use per_pixel::PerPixel;
pub(crate) use sample::{NearestMipmap, Repeat, Sample, Untextured};
pub(crate) use solid::{SOLID_SCALE, draw_colored, draw_solid};

use super::{DrawState, MeshletContext};
use crate::Precision;
use crate::asset::Face;
use crate::math::each;
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::span::Runs;
use crate::pipeline::raster::{
    DepthWrite, Footprint, Fragment, MipLevel, PixelShader, Rasterizer, Tolerance, Triangle, small, span,
};
use crate::pipeline::target::Target;
use crate::pixel::Spread;
use crate::scene::Filter;

#[derive(Clone, Copy)]
struct Kernel<S, L, O> {
    sampler: S,
    light: L,
    output: O,
}

impl<'a, S: Sample<'a>, L: Light<'a>, O: Output> PixelShader for Kernel<S, L, O> {
    const UV: bool = S::UV;
    const VARYINGS: usize = L::VARYINGS;
    const DITHERS: bool = O::DITHERS;
    const DEPTH_WRITE: DepthWrite = O::DEPTH_WRITE;
    const FOOTPRINT: bool = S::FOOTPRINT;
    const COARSE_VARYINGS: bool = L::COARSE_VARYINGS && !(O::DITHERS && L::DITHERS_VARYINGS);
    const UNROLL: bool = S::QUICK && L::QUICK && O::OPAQUE && !O::DITHERS;
    const CROWDED: bool = S::CROWDED || S::UV && !Self::UNROLL;

    #[inline(always)]
    fn begin_triangle(&mut self, number: usize) {
        self.light.begin_triangle(number);
    }

    #[inline(always)]
    fn set_footprint(&mut self, footprint: &Footprint) -> MipLevel {
        self.sampler.set_footprint(footprint)
    }

    #[inline(always)]
    fn shade(&self, fragment: Fragment, behind: impl FnOnce() -> u16) -> Option<u16> {
        if O::OPAQUE
            && let Some(color) = self.light.opaque(&self.sampler, &fragment, O::DITHERS)
        {
            return Some(color);
        }
        let texel = self.sampler.sample(fragment.uv, self.light.weight(&fragment, O::DITHERS));
        if !self.output.keeps(texel.alpha) {
            return None;
        }
        Some(self.output.write(
            self.light.apply(texel.color, &fragment),
            texel.alpha,
            fragment.threshold,
            behind,
        ))
    }

    #[inline(always)]
    fn shade_pair(&mut self, next_uv: impl FnMut() -> u32) -> Option<u32> {
        if Self::UNROLL { self.light.opaque_pair(&mut self.sampler, next_uv) } else { None }
    }
}

/// Draws faces with the kernel that has these stages. It is not forced inline, so that the C library's pieces share it.
pub(crate) fn draw<'a, P: Precision, S: Sample<'a>, L: Light<'a>, O: Output>(
    context: &MeshletContext<'a, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let Some(sampler) = S::new(context.state) else { return };
    let kernel = Kernel { sampler, light: L::new(context), output: O::new(context.state) };
    let tolerance = tolerance::<S, L>(context.state);
    // Flat shading keeps a face's light in vertices that other faces share, so it draws one face at a time.
    let at_once = if context.face_shader.is_some() { 1 } else { usize::MAX };
    for faces in faces.chunks(at_once) {
        faces.first().inspect(|face| context.shade_face(**face, vertices));
        kernel.draw(&tolerance, context, vertices, faces, rasterizer);
    }
}

/// Draws a texture under light that has highlights. Most faces have none, and take a cheaper kernel.
pub(crate) fn draw_with_highlights<'a, P: Precision, S: Sample<'a>, O: Output>(
    context: &MeshletContext<'a, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    // Added light of under 1/200 cannot show.
    let least = Bright::<true>::SCALE.bias[0] + Bright::<true>::SCALE.gain[0] / 200;
    let is_bright = |index: usize| (3..6).any(|varying| vertices[index].varyings[varying].into() > least);
    let (mut lists, mut lens) = ([[Face::new([0; 3]); 64]; 2], [0; 2]);
    let bright = (0..vertices.len()).fold(0, |mask, index| mask << 1 | u32::from(is_bright(index)));
    for &face in faces {
        let list = usize::from(face.mask() & bright != 0 || context.face_shader.is_some());
        lists[list][lens[list] % 64] = face;
        lens[list] += 1;
    }
    if lens[0] > 0 {
        draw::<P, S, Bright<false>, O>(context, vertices, &lists[0][..lens[0] % 64], rasterizer);
    }
    if lens[1] > 0 {
        draw::<P, S, Bright<true>, O>(context, vertices, &lists[1][..lens[1] % 64], rasterizer);
    }
}

#[inline(always)]
fn tolerance<'a, S: Sample<'a>, L: Light<'a>>(state: &DrawState<'_>) -> Tolerance {
    let material = state.material;
    Tolerance {
        texture_size: material
            .texture
            .as_ref()
            .map_or([0; 2], |texture| each!(|axis in 0, 1| texture.side(axis))),
        sharp_texels: material.filter == Filter::Nearest,
        needs_repeats: S::FOOTPRINT && !material.repeats(),
        needs_footprints: !material.repeats()
            || material.texture.is_some_and(|texture| texture.has_mipmaps()),
        varying_step: state.lighting.scale.gain[0] as u32 / 32,
        exact_varyings: state.per_pixel,
    }
}

impl<'a, S: Sample<'a>, L: Light<'a>, O: Output> Kernel<S, L, O> {
    #[inline(always)]
    fn draw<P: Precision>(
        &self,
        tolerance: &Tolerance,
        context: &MeshletContext<'_, P>,
        vertices: &mut Vertices<P>,
        faces: &[Face],
        rasterizer: &mut Rasterizer<'_, P>,
    ) {
        let mut next = 0;
        while let Some(number) = small::draw(self, tolerance, vertices, (faces, next), rasterizer)
            && let Some(&face) = faces.get(number)
        {
            match context.draw_large {
                Some(draw) => draw(context, vertices, &[face], rasterizer),
                None => self.draw_large(tolerance, &Triangle::new(vertices, face), number, rasterizer),
            }
            next = number + 1;
        }
    }

    /// Floors and walls often have the same light at every vertex, and then take a cheaper kernel.
    #[inline(never)]
    fn draw_large<P: Precision>(
        &self,
        tolerance: &Tolerance,
        triangle: &Triangle<'_, P>,
        number: usize,
        rasterizer: &mut Rasterizer<'_, P>,
    ) {
        let Self { sampler, mut light, output } = *self;
        light.begin_triangle(number);
        let [a, b, c] = each!(|i| triangle.vertices[i].vector(0));
        if const { matches!(L::VARYINGS, 1..=3) } && (0..L::VARYINGS).all(|i| a[i] == b[i] && a[i] == c[i]) {
            let fragment = Fragment {
                uv: 0,
                varyings: each!(|i in 0, 1, 2, 3, 4, 5| a[i % 3] as u32),
                threshold: 0,
                crowded: false,
            };
            if const { !S::UV } {
                let light = solid::Solid::uniform(light.apply(Spread::WHITE, &fragment));
                return span::draw(
                    Kernel { sampler: Untextured, light, output },
                    tolerance,
                    triangle,
                    rasterizer,
                );
            } else if const { S::NEAREST && L::LIGHTS_PAIRS && O::OPAQUE && O::DITHERS } {
                let Some(texels) = &mut sample::Texels::new(&sampler) else { return };
                let for_pairs = |thresholds| light.for_pairs(&fragment, thresholds);
                let light_runs = |runs: &Runs<'_, P>, target: &mut Target<'_, P>| {
                    span::light_runs(for_pairs, runs, target)
                };
                let light = (!light.is_white(&fragment)).then_some(&light_runs as _);
                return span::draw_texels(texels, light, tolerance, triangle, rasterizer);
            } else if let Some(light) = light.uniform(&fragment, O::DITHERS) {
                return span::draw(Kernel { sampler, light, output }, tolerance, triangle, rasterizer);
            }
        }
        span::draw(Kernel { sampler, light, output }, tolerance, triangle, rasterizer);
    }
}
