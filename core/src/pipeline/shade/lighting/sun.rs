//! A short cut for the usual lighting: one directional light, in the mesh's own axes.
//!
//! It fits the registers, and takes a third of the cycles of the whole equation.

use super::{ToonSteps, highlight_gap};
use crate::Precision;
use crate::asset::{Face, MeshletData};
use crate::math::curves::power;
use crate::math::wide::THUMB1;
use crate::math::{Ints, dot, each, hint};
use crate::pipeline::geometry::{ScreenVertex, Vertices};

/// All amounts are in the units of a varying, and together they stay within its limit.
#[derive(Clone, Copy)]
pub(crate) struct Sun {
    /// The direction to it, with 14 fraction bits.
    pub direction: Ints,
    /// The light on a surface that faces away from it, with 15 fraction bits.
    pub ambient: Ints,
    /// What it adds to a surface that faces it, and at the peak of a highlight.
    pub diffuse: Ints,
    pub specular: Ints,
    /// From this `highlight_gap` on, the highlight is too faint to show.
    pub highlight_limit: u32,
    /// At least the highlight's exponent times the square of its peak, where the peak of white is 1.
    pub sharpness: i32,
}

impl Sun {
    /// The diffuse light for a cosine with 28 fraction bits.
    #[inline(always)]
    pub fn at_cosine(&self, cosine: i32) -> Ints {
        let cosine = (cosine >> 13).clamp(0, 0x7FFF);
        each!(|c| (self.ambient[c] + self.diffuse[c] * cosine) >> 15)
    }

    /// The diffuse light for a normal, in toon steps if there are any.
    #[inline(always)]
    pub fn at(&self, normal: Ints, toon: Option<&ToonSteps>) -> Ints {
        let mut cosine = hint::barrier(dot(normal, hint::reload_each(&self.direction)));
        if let Some(toon) = toon {
            cosine = toon.rounded_up((cosine >> 13).clamp(0, 0x7FFF)) << 13;
        }
        Self { ambient: hint::reload_each(&self.ambient), diffuse: hint::reload_each(&self.diffuse), ..*self }
            .at_cosine(cosine)
    }

    /// The same sun for normals as a mesh stores them, which are to be multiplied by `sign`.
    #[inline(always)]
    pub fn for_stored_normals<P: Precision>(&self, sign: i32) -> Self {
        Self { direction: each!(|i| hint::opaque(self.direction[i] * P::NORMAL_FACTOR * sign)), ..*self }
    }

    /// Sets the first `CHANNELS` varyings of every vertex, which is hardly slower than finding those in use.
    #[inline(never)]
    pub fn light_vertices<P: Precision, const CHANNELS: usize>(
        &self,
        normals: &[[P::Normal; 3]],
        sign: i32,
        vertices: &mut Vertices<P>,
    ) {
        let (sun, ambient) = (self.for_stored_normals::<P>(sign), self.ambient);
        hint::zip_each(
            normals,
            vertices,
            #[inline(always)]
            |normal, vertex| {
                let mut normal: Ints = hint::reload_each(normal).map(Into::into);
                hint::together!(normal[0], normal[1], normal[2]);
                let (mut cosine, mut sun) = (dot(normal, sun.direction), sun);
                if CHANNELS == 3 && !THUMB1 {
                    (cosine, sun.ambient) = (hint::barrier(cosine), hint::reload_each(&ambient));
                    hint::together!(sun.ambient[0], sun.ambient[1], sun.ambient[2]);
                }
                let light = sun.at_cosine(cosine);
                each!(|c| if c < CHANNELS {
                    vertex.varyings[c] = P::varying(light[c]);
                });
            },
        );
    }

    /// The same in three channels, times the vertices' `colors`. Each varying's `bias` is left as it is.
    #[inline(never)]
    pub fn light_colored_vertices<P: Precision>(
        &self,
        (normals, colors): (&[[P::Normal; 3]], &[[u8; 3]]),
        sign: i32,
        bias: &Ints,
        vertices: &mut Vertices<P>,
    ) {
        // The light is multiplied by 257 / 256 here, and each colour then counts in 256ths.
        let raised = |light: i32| (light + (light >> 8)) as u32;
        let direction = self.for_stored_normals::<P>(sign).direction;
        let channels =
            each!(|c| [raised(self.ambient[c] - (bias[c] << 15)), raised(self.diffuse[c]), bias[c] as u32]);
        for ((normal, color), vertex) in normals.iter().zip(colors).zip(vertices) {
            let cosine = (dot(each!(|i| normal[i].into()), direction) >> 13).clamp(0, 0x7FFF) as u32;
            each!(|c| {
                let [ambient, diffuse, bias] = channels[c];
                let light = (ambient + diffuse * cosine) >> 15;
                vertex.varyings[c] = P::varying((((light * u32::from(color[c])) >> 8) + bias) as i32);
            });
        }
    }

    /// Sets the colour of each of `faces` to what `display` makes of the light on its stored normal. They are some of
    /// the meshlet's, in their order.
    #[inline(always)]
    pub fn light_faces<P: Precision, C>(
        &self,
        data: &MeshletData<'_, P>,
        faces: &[Face],
        colors: &mut [C],
        display: impl Fn(Ints) -> C,
    ) {
        let mut later = data.faces.iter();
        hint::zip_each(
            faces,
            colors,
            #[inline(always)]
            |face, color| {
                while later.next().is_some_and(|stored| stored != face) {
                    hint::keep_rolled();
                }
                let number = hint::opaque(data.faces.len() - later.len()).wrapping_sub(1);
                if let Some(normal) = data.face_normals.get(number) {
                    *color = display(self.at(hint::reload_each(normal).map(Into::into), None));
                }
            },
        );
    }

    /// Adds the highlight at a vertex to three of its varyings, from `first` on.
    #[inline(always)]
    pub fn add_highlight<P: Precision>(
        &self,
        normal: Ints,
        halfway: Ints,
        shininess: i32,
        first: usize,
        vertex: &mut ScreenVertex<P>,
    ) {
        let gap = highlight_gap(normal, halfway);
        if gap < hint::reload(&self.highlight_limit)
            && dot(normal, hint::reload_each(&self.direction)) >> 13 > 0
        {
            let highlight = hint::barrier(power(gap, shininess));
            each!(|c| {
                let varying = &mut vertex.varyings[first.min(3) + c];
                *varying =
                    P::varying((*varying).into() + ((hint::reload(&self.specular[c]) * highlight) >> 15));
            });
        }
    }
}
