//! A kernel's first stage: the texel under a pixel.

use super::level::{Level, packed, uv_offset};
use super::output::FULL_ALPHA;
use crate::asset::{TexelFormat, Texture};
use crate::math::wide::{THUMB1, quick_leading_zeros};
use crate::pipeline::raster::{Footprint, Fragment, MipLevel};
use crate::pipeline::shade::DrawState;
use crate::pixel::{SPREAD, Spread, dither};

/// What a sampler finds.
#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub color: Spread,
    /// Out of [`FULL_ALPHA`].
    pub alpha: u32,
}

/// Every `uv` is that of a [`Fragment`]. Every `weight` is a grey light out of 32,
/// which a filter multiplies in at no cost.
pub(crate) trait Sample<'a>: Copy {
    /// These three are as in [`PixelShader`](crate::pipeline::raster::PixelShader).
    const UV: bool = true;
    const FOOTPRINT: bool = false;
    const CROWDED: bool;
    /// Whether it is quick enough for an unrolled loop to pay.
    const QUICK: bool;
    /// Whether it never blends texels.
    const NEAREST: bool = false;

    /// `None` if it cannot read the material's texture.
    fn new(state: &'a DrawState<'a>) -> Option<Self>;

    #[inline(always)]
    fn set_footprint(&mut self, _footprint: &Footprint) -> MipLevel {
        MipLevel::default()
    }

    fn sample(&self, uv: u32, weight: u32) -> Texel;

    /// The colour of [`Sample::sample`], as the nearest RGB565.
    #[inline(always)]
    fn rounded(&self, fragment: &Fragment, weight: u32) -> u16 {
        self.sample(fragment.uv, weight).color.dithered(dither::ROUND)
    }

    /// Two RGB565 pixels in one word, if that is quicker than one by one. The first of the `weights`, and of the fractions
    /// that are `added`, is for the first pixel's red and blue and the second one's green.
    #[inline(always)]
    fn pair(&mut self, _next_uv: impl FnMut() -> u32, _weights: [u32; 2], _added: [u32; 2]) -> Option<u32> {
        None
    }
}

/// White everywhere.
#[derive(Clone, Copy)]
pub(crate) struct Untextured;

impl Sample<'_> for Untextured {
    const UV: bool = false;
    const CROWDED: bool = false;
    const QUICK: bool = true;

    #[inline(always)]
    fn new(_: &DrawState<'_>) -> Option<Self> {
        Some(Self)
    }

    #[inline(always)]
    fn sample(&self, _uv: u32, weight: u32) -> Texel {
        Texel { color: Spread(SPREAD * weight), alpha: FULL_ALPHA }
    }
}

/// An RGB565 texture that repeats and has no mipmaps. The vertices' coordinates must include
/// [`uv_offset`](super::uv_offset).
#[derive(Clone, Copy)]
pub(crate) struct Repeat<'a, const BILINEAR: bool>(Level<'a>);

impl<'a, const BILINEAR: bool> Sample<'a> for Repeat<'a, BILINEAR> {
    const CROWDED: bool = BILINEAR;
    const NEAREST: bool = !BILINEAR;
    const QUICK: bool = true;

    #[inline(always)]
    fn new(state: &DrawState<'a>) -> Option<Self> {
        let texture =
            state.material.texture.as_ref().filter(|texture| texture.format() == TexelFormat::Rgb565)?;
        Level::base(texture).map(Self)
    }

    #[inline(always)]
    fn sample(&self, uv: u32, weight: u32) -> Texel {
        Texel { color: self.0.direct::<BILINEAR>(uv, weight), alpha: FULL_ALPHA }
    }

    #[inline(always)]
    fn rounded(&self, fragment: &Fragment, weight: u32) -> u16 {
        match fragment.crowded && !BILINEAR && !THUMB1 {
            true => self.0.nearest_from_memory(fragment.uv, weight),
            false => self.0.direct_rounded::<BILINEAR>(fragment.uv, weight),
        }
    }

    #[inline(always)]
    fn pair(&mut self, next_uv: impl FnMut() -> u32, weights: [u32; 2], added: [u32; 2]) -> Option<u32> {
        (!BILINEAR).then(|| self.0.nearest_pair(next_uv, weights, added))
    }
}

/// The same with mipmaps: the nearest texel of the nearest level.
#[derive(Clone, Copy)]
pub(crate) struct NearestMipmap<'a> {
    sampler: Repeat<'a, false>,
    level: MipLevel,
    texture: &'a Texture<'a>,
}

impl NearestMipmap<'_> {
    #[inline(never)]
    fn set_level(&mut self, number: u32) {
        let last = self.texture.level_starts().len().saturating_sub(1) as u32;
        // Only a damaged texture lacks a level.
        let level = Level::mipmap(self.texture, number.min(last)).unwrap_or(self.sampler.0);
        (self.sampler.0, self.level) =
            (level, MipLevel { number, uv_offset: packed(uv_offset(level.size(), false)) });
    }
}

impl<'a> Sample<'a> for NearestMipmap<'a> {
    const FOOTPRINT: bool = true;
    const CROWDED: bool = false;
    const QUICK: bool = true;
    const NEAREST: bool = true;

    #[inline(always)]
    fn new(state: &'a DrawState<'a>) -> Option<Self> {
        let level = MipLevel { number: u32::MAX, uv_offset: 0 };
        Some(Self { sampler: Repeat::new(state)?, level, texture: state.material.texture.as_ref()? })
    }

    #[inline(always)]
    fn set_footprint(&mut self, footprint: &Footprint) -> MipLevel {
        // Times the square root of 2, the logarithm rounds down to the nearest level.
        let number =
            18 - quick_leading_zeros(((texels_per_pixel(footprint, self.texture) >> 8) * 181) | 1 << 13);
        if number != self.level.number {
            self.set_level(number);
        }
        self.level
    }

    #[inline(always)]
    fn sample(&self, uv: u32, weight: u32) -> Texel {
        self.sampler.sample(uv, weight)
    }

    #[inline(always)]
    fn rounded(&self, fragment: &Fragment, weight: u32) -> u16 {
        self.sampler.rounded(fragment, weight)
    }

    #[inline(always)]
    fn pair(&mut self, next_uv: impl FnMut() -> u32, weights: [u32; 2], added: [u32; 2]) -> Option<u32> {
        self.sampler.pair(next_uv, weights, added)
    }
}

/// The most texels of the full-size texture that a pixel spans, with 14 fraction bits.
#[inline(always)]
pub(super) fn texels_per_pixel(footprint: &Footprint, texture: &Texture<'_>) -> u32 {
    let along = |axis: usize| (footprint.steps[axis].min(1 << 22) >> 2) * texture.side(axis);
    along(0).max(along(1))
}
