//! A kernel's first stage: the texel under a pixel.

use super::level::{Level, RowReader, packed, uv_offset};
use super::output::FULL_ALPHA;
use crate::asset::{TexelFormat, Texture};
use crate::math::wide::{THUMB1, quick_leading_zeros};
use crate::pipeline::raster::{Footprint, Fragment, MipLevel, TexelSource};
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
    /// Whether it has a [`Sample::nearest_level`].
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

    /// Two RGB565 pixels in one word, times `weight` and plus the fractions in `half`, if that is quicker than one by one.
    #[inline(always)]
    fn pair(&mut self, _next_uv: impl FnMut() -> u32, _weight: u32, _half: u32) -> Option<u32> {
        None
    }

    /// The RGB565 level whose nearest texels it reads at the last footprint.
    #[inline(always)]
    fn nearest_level(&self) -> Option<&Level<'a>> {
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
    fn pair(&mut self, next_uv: impl FnMut() -> u32, weight: u32, half: u32) -> Option<u32> {
        (!BILINEAR).then(|| self.0.nearest_pair(next_uv, weight, half))
    }

    #[inline(always)]
    fn nearest_level(&self) -> Option<&Level<'a>> {
        (!BILINEAR).then_some(&self.0)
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
    fn nearest_level(&self) -> Option<&Level<'a>> {
        self.sampler.nearest_level()
    }
}

/// A [`Sample::NEAREST`] sampler that reads a row at a time.
pub(super) struct Texels<'a, S> {
    level: MipLevel,
    reader: RowReader<'a>,
    sampler: S,
}

impl<'a, S: Sample<'a>> Texels<'a, S> {
    #[inline(always)]
    pub fn new(sampler: &S) -> Option<Self> {
        let level = MipLevel { number: u32::MAX, uv_offset: 0 };
        Some(Self { level, reader: RowReader::new(sampler.nearest_level()?), sampler: *sampler })
    }

    #[inline(never)]
    fn set_level(&mut self, level: MipLevel) {
        if let Some(texels) = self.sampler.nearest_level() {
            (self.level, self.reader) = (level, RowReader::new(texels));
        }
    }
}

impl<'a, S: Sample<'a>> TexelSource for Texels<'a, S> {
    const MIPMAPS: bool = S::FOOTPRINT;

    #[inline(always)]
    fn choose_level(&mut self, steps: [u32; 2]) {
        let level = self.sampler.set_footprint(&Footprint { uv: [0; 2], steps });
        if level.number != self.level.number {
            self.set_level(level);
        }
    }

    #[inline(always)]
    fn copy(&self, uv: u32, step: u32, pixels: &mut [u16]) {
        self.reader.copy(
            if Self::MIPMAPS { uv.wrapping_add(self.level.uv_offset) } else { uv },
            step,
            pixels,
        );
    }
}

/// The most texels of the full-size texture that a pixel spans, with 14 fraction bits.
#[inline(always)]
pub(super) fn texels_per_pixel(footprint: &Footprint, texture: &Texture<'_>) -> u32 {
    let along = |axis: usize| (footprint.steps[axis].min(1 << 22) >> 2) * texture.side(axis);
    along(0).max(along(1))
}
