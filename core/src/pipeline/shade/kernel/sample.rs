//! A kernel's first stage: the texel under a pixel.

use super::level::Level;
use super::output::FULL_ALPHA;
use crate::asset::TexelFormat;
use crate::math::wide::THUMB1;
use crate::pipeline::raster::{Footprint, Fragment};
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

    /// `None` if it cannot read the material's texture.
    fn new(state: &'a DrawState<'a>) -> Option<Self>;

    #[inline(always)]
    fn set_footprint(&mut self, _footprint: &Footprint) {}

    fn sample(&self, uv: u32, weight: u32) -> Texel;

    /// The colour of [`Sample::sample`], as the nearest RGB565.
    #[inline(always)]
    fn rounded(&self, fragment: &Fragment, weight: u32) -> u16 {
        self.sample(fragment.uv, weight).color.dithered(dither::ROUND)
    }

    /// [`Sample::rounded`] for two pixels in one word, if that is quicker than one by one.
    #[inline(always)]
    fn rounded_pair(&mut self, _next_uv: impl FnMut() -> u32, _weight: &u32) -> Option<u32> {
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
    fn rounded_pair(&mut self, next_uv: impl FnMut() -> u32, weight: &u32) -> Option<u32> {
        (!BILINEAR).then(|| self.0.nearest_pair(next_uv, weight))
    }
}
