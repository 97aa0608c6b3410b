//! The kernel for lighting per pixel. Its lanes are a normal and, with `PLACED`, an offset.
//!
//! A pixel costs so much that one copy, which picks its sampler as it goes, serves every texture.

use core::hint::cold_path;

use super::Kernel;
use super::samplers::Sampler;
use crate::asset::TexelFormat;
use crate::math::{Ints, each};
use crate::pipeline::Styles;
use crate::pipeline::geometry::Corners;
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::shade::lighting::{Lighting, Sums, pick, tinted};
use crate::pipeline::shade::sun::Sun;
use crate::pipeline::shade::texels::spread_channels;
use crate::pipeline::shade::vertices::{Patch, describe_corners, map_texture};
use crate::pipeline::shade::{DrawFaces, Paint, staged};
use crate::pixel::{to_565, tone};
use crate::precision::Unit;
use crate::scene::Filter;
use crate::{Fast, Precision};

#[derive(Clone, Copy)]
enum Texels<'a> {
    None,
    Nearest(Sampler<'a, false, false>),
    Bilinear(Sampler<'a, true, false>),
    NearestIndexed(Sampler<'a, false, true>),
    BilinearIndexed(Sampler<'a, true, true>),
}

#[derive(Clone, Copy)]
pub(crate) struct Lit<'a, const PLACED: bool, const LINKED: u32> {
    paint: &'a Paint<'a>,
    texels: Texels<'a>,
    /// The meshlet's centre in lighting space.
    base: [i64; 3],
    /// The sun if its diffuse light is all there is, and the light that is added to that.
    sun: Option<&'a Sun>,
    added: Ints,
    /// As [`finish`] takes it.
    tone_map: u32,
}

/// [`describe_corners`]. The kernel steps texture coordinates even without a texture, so they are set.
pub(crate) fn describe_and_map<P: Precision>(
    patch: &Patch<'_, P>,
    selection: &Selection,
    corners: &mut Corners<P>,
) {
    if patch.paint.material.texture.is_none() {
        map_texture(patch.paint, &patch.data, corners);
    }
    describe_corners(patch, selection, corners);
}

impl<'a, const PLACED: bool, const LINKED: u32> Kernel<'a> for Lit<'a, PLACED, LINKED> {
    const TEXTURED: bool = true;
    const COLORS: usize = if PLACED { 6 } else { 3 };
    const DITHERS: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &'a Paint<'a>) -> Option<Self> {
        let texels = match (&paint.material.texture, paint.material.filter == Filter::Bilinear) {
            (None, _) => Texels::None,
            (Some(texture), bilinear) => match (texture.format() == TexelFormat::Rgb565, bilinear) {
                (true, false) => Texels::Nearest(Sampler::new(texture)?),
                (true, true) => Texels::Bilinear(Sampler::new(texture)?),
                (false, false) => Texels::NearestIndexed(Sampler::new(texture)?),
                (false, true) => Texels::BilinearIndexed(Sampler::new(texture)?),
            },
        };
        let (lighting, tone_map) = (&paint.lighting, u32::from(paint.aces) << 8);
        let sun = lighting.sun.filter(|_| lighting.shininess.is_none());
        // Without a texture, the sun's shade has the emission in it.
        let added = if paint.material.texture.is_some() { lighting.emissive } else { [0; 3] };
        Some(Self { paint, texels, base: [0; 3], sun, added, tone_map })
    }

    #[inline(always)]
    fn place(&mut self, base: &[i64; 3]) {
        self.base = *base;
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, lanes: [u32; 6], threshold: u32) -> u16 {
        let (lighting, lanes) =
            (&self.paint.lighting, each!(|i in 0, 1, 2, 3, 4, 5| lanes[i] as i32 - Patch::<Fast>::MIDDLE));
        let choices = threshold | self.tone_map;
        if let Some(sun) = self.sun {
            let diffuse = sun.at_pixel(each!(|i| lanes[i]), lighting.toon.filter(|_| PLACED));
            return finish(&self.texels, &[diffuse, self.added], uv, choices);
        }
        cold_path();
        let sums = if PLACED {
            lighting.at_point::<Fast>(
                &direction(lanes[0], lanes[1], lanes[2]),
                &each!(|i| lanes[3 + i]),
                Some(&self.base),
            )
        } else {
            simply_lit(lighting, lanes[0], lanes[1], lanes[2])
        };
        finish(&self.texels, &[pick(&sums.diffuse, 0), pick(&sums.added, 0)], uv, choices)
    }

    #[inline(always)]
    fn general<P: Precision>(&self) -> Option<DrawFaces<P>> {
        if const { PLACED && Styles::from_bits(LINKED).contains(Styles::LIT_NEARBY) } {
            self.paint.lighting.any_point().then_some(staged::draw::<P, staged::Standard<LINKED>>)
        } else {
            None
        }
    }
}

#[inline(never)]
fn direction(x: i32, y: i32, z: i32) -> Ints {
    Unit::of::<Fast>([x, y, z]).direction
}

/// The diffuse light of directional lamps, for a normal of any length.
#[inline(never)]
fn simply_lit(lighting: &Lighting<'_>, x: i32, y: i32, z: i32) -> Sums<1> {
    let normal = Unit::of::<Fast>([x, y, z]).direction;
    lighting.at::<Fast, 1, 3, false>(&each!(|i| [normal[i]]), &[[0]; 3])
}

/// `choices` has the dither's threshold in its low byte, and a bit above that for the tone map.
#[inline(never)]
fn finish(texels: &Texels<'_>, [diffuse, added]: &[Ints; 2], uv: u32, choices: u32) -> u16 {
    let texel = match texels {
        Texels::None => None,
        Texels::Nearest(sampler) => Some(sampler.sample(uv, 32, 0)),
        Texels::Bilinear(sampler) => Some(sampler.sample(uv, 32, 0)),
        Texels::NearestIndexed(sampler) => Some(sampler.sample(uv, 32, 0)),
        Texels::BilinearIndexed(sampler) => Some(sampler.sample(uv, 32, 0)),
    };
    let reflected = match texel {
        Some(texel) => each!(|c| tinted(diffuse[c], spread_channels(texel)[c])),
        None => *diffuse,
    };
    let light = each!(|c| reflected[c].wrapping_add(added[c]) as u32);
    to_565(tone::levels(choices >> 8 != 0, light), choices & 255)
}
