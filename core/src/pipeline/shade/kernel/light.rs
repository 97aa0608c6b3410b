//! A kernel's middle stage, where light is worked out at the vertices and blended between them.

use super::Sample;
use crate::Precision;
use crate::math::wide::THUMB1;
use crate::math::{Ints, each};
use crate::pipeline::pairs::{self, Thresholds};
use crate::pipeline::raster::Fragment;
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::VaryingScale;
use crate::pixel::radiance::Radiance;
use crate::pixel::tone::LIGHT_BITS;
use crate::pixel::{Spread, dither};

/// Lights a texel. Only `new` and `apply` are needed: the other methods are short cuts. In each, `dithers` says whether
/// the fragment has a threshold.
pub(crate) trait Light<'a>: Copy {
    /// These two are as in [`PixelShader`](crate::pipeline::raster::PixelShader).
    const VARYINGS: usize;
    const COARSE_VARYINGS: bool = false;
    /// Whether dither is added to its varyings, which then cannot be coarse.
    const DITHERS_VARYINGS: bool = false;
    /// Whether it is quick enough for an unrolled loop to pay.
    const QUICK: bool = false;
    /// Whether it has [`Light::for_pairs`].
    const LIGHTS_PAIRS: bool = false;
    /// The scale of the light in its varyings.
    const SCALE: &'static VaryingScale;
    /// What [`Light::uniform`] gives.
    type Uniform: Light<'a>;

    fn new<P: Precision>(context: &MeshletContext<'a, P>) -> Self;

    /// The colour that shows, from a texel that has been multiplied by [`Light::weight`].
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread;

    /// Called before the pixels of a triangle, with its place in the list of faces.
    #[inline(always)]
    fn begin_triangle(&mut self, _number: usize) {}

    /// A grey light, out of 32, for the sampler to multiply in.
    #[inline(always)]
    fn weight(&self, _fragment: &Fragment, _dithers: bool) -> u32 {
        32
    }

    /// An opaque RGB565 pixel, if there is a quicker way to it than through [`Light::apply`].
    #[inline(always)]
    fn opaque(&self, _sampler: &impl Sample<'a>, _fragment: &Fragment, _dithers: bool) -> Option<u16> {
        None
    }

    /// The same for two pixels without dither, the first in the low half.
    #[inline(always)]
    fn opaque_pair(&self, _sampler: &mut impl Sample<'a>, _next_uv: impl FnMut() -> u32) -> Option<u32> {
        None
    }

    /// What lights two RGB565 texels in a word, where every pixel has this fragment's varyings.
    #[inline(always)]
    fn for_pairs(&self, _fragment: &Fragment, _thresholds: Thresholds) -> impl Fn(u32) -> u32 + Copy {
        |pair| pair
    }

    /// Whether [`Light::for_pairs`] would change nothing.
    #[inline(always)]
    fn is_white(&self, _fragment: &Fragment) -> bool {
        false
    }

    /// A cheaper light for a textured triangle that has this fragment's varyings all over.
    #[inline(always)]
    fn uniform(&self, _fragment: &Fragment, _dithers: bool) -> Option<Self::Uniform> {
        None
    }
}

/// Light from 0 to 1 in `steps` of `size`, raised by half a step, so that dropping the fraction rounds it.
const fn rounding(steps: Ints, size: Ints) -> VaryingScale {
    VaryingScale {
        gain: [steps[0] * size[0], steps[1] * size[1], steps[2] * size[2]],
        bias: [size[0] / 2, size[1] / 2, size[2] / 2],
    }
}

/// Dithers a varying whose steps are `2^step_bits`, by less than 3/8 of a step either way. The varying has a bias of
/// half a step, so 1/8 is left for its interpolation error.
#[inline(always)]
fn dithered(varying: u32, step_bits: u32, threshold: u32, dithers: bool) -> u32 {
    let factor = 3 << (step_bits - 10);
    if dithers {
        varying.wrapping_add(threshold * factor).wrapping_sub(dither::ROUND * factor)
    } else {
        varying
    }
}

/// The light in three varyings from `first` on.
#[inline(always)]
fn unbiased(fragment: &Fragment, first: usize, scale: &VaryingScale) -> Ints {
    each!(|c| fragment.varyings[first + c] as i32 - scale.bias[c])
}

/// The same grey light from 0 to 1 all over.
#[derive(Clone, Copy)]
pub(crate) struct Unlit {
    weight: u32,
    /// [`Spread::HALF`], which as a constant would be built afresh for each pixel.
    half: u32,
}

impl<'a> Light<'a> for Unlit {
    const VARYINGS: usize = 0;
    const QUICK: bool = true;
    const SCALE: &'static VaryingScale = &VaryingScale::LIGHT;
    type Uniform = Self;

    fn new<P: Precision>(_: &MeshletContext<'_, P>) -> Self {
        Self { weight: 32, half: Spread::HALF }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, _: &Fragment) -> Spread {
        texel
    }

    #[inline(always)]
    fn weight(&self, _: &Fragment, _dithers: bool) -> u32 {
        self.weight
    }

    #[inline(always)]
    fn opaque(&self, sampler: &impl Sample<'a>, fragment: &Fragment, dithers: bool) -> Option<u16> {
        (!dithers).then(|| sampler.rounded(fragment, self.weight))
    }

    #[inline(always)]
    fn opaque_pair(&self, sampler: &mut impl Sample<'a>, next_uv: impl FnMut() -> u32) -> Option<u32> {
        sampler.pair(next_uv, self.weight, self.half)
    }
}

/// Grey light from 0 to 1, in 32 steps: one multiplication lights all three channels of a texel.
#[derive(Clone, Copy)]
pub(crate) struct Gray;

impl<'a> Light<'a> for Gray {
    const VARYINGS: usize = 1;
    const COARSE_VARYINGS: bool = true;
    const DITHERS_VARYINGS: bool = true;
    const QUICK: bool = true;
    const LIGHTS_PAIRS: bool = true;
    const SCALE: &'static VaryingScale = &rounding([32; 3], [1024; 3]);
    type Uniform = Unlit;

    fn new<P: Precision>(_: &MeshletContext<'_, P>) -> Self {
        Self
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, _: &Fragment) -> Spread {
        texel
    }

    #[inline(always)]
    fn weight(&self, fragment: &Fragment, dithers: bool) -> u32 {
        dithered(fragment.varyings[0], 10, fragment.threshold, dithers) >> 10 & 63
    }

    #[inline(always)]
    fn opaque(&self, sampler: &impl Sample<'a>, fragment: &Fragment, dithers: bool) -> Option<u16> {
        (!dithers).then(|| sampler.rounded(fragment, self.weight(fragment, false)))
    }

    #[inline(always)]
    fn for_pairs(&self, fragment: &Fragment, thresholds: Thresholds) -> impl Fn(u32) -> u32 + Copy {
        pairs::dimmer(thresholds, move |threshold| {
            self.weight(&Fragment { threshold, ..*fragment }, true).min(32)
        })
    }

    #[inline(always)]
    fn is_white(&self, fragment: &Fragment) -> bool {
        self.weight(&Fragment { threshold: 0, ..*fragment }, true) >= 32
    }

    #[inline(always)]
    fn uniform(&self, fragment: &Fragment, dithers: bool) -> Option<Unlit> {
        (!dithers).then(|| Unlit { weight: self.weight(fragment, false), half: Spread::HALF })
    }
}

/// A colour from 0 to 1, for no texture. The top bits of each varying are a channel of RGB565.
#[derive(Clone, Copy)]
pub(crate) struct Smooth;

impl<'a> Light<'a> for Smooth {
    const VARYINGS: usize = 3;
    const COARSE_VARYINGS: bool = true;
    const DITHERS_VARYINGS: bool = true;
    const SCALE: &'static VaryingScale = &rounding([31, 63, 31], [2048, 1024, 2048]);
    type Uniform = Self;

    #[inline(always)]
    fn new<P: Precision>(_: &MeshletContext<'_, P>) -> Self {
        Self
    }

    #[inline(always)]
    fn apply(&self, _texel: Spread, fragment: &Fragment) -> Spread {
        let light = unbiased(fragment, 0, Self::SCALE);
        Spread::from_channels(each!(|c| (light[c] >> [6, 5, 6][c]).clamp(0, Spread::MAX_CHANNELS[c]) as u32))
    }

    #[inline(always)]
    fn opaque(&self, _: &impl Sample<'a>, fragment: &Fragment, dithers: bool) -> Option<u16> {
        // Green and red are the halves of one word, so one addition dithers both. Blue moves as red does.
        let offset = dithered(0, 10, fragment.threshold, dithers).wrapping_mul(0x1_0002);
        let both = (fragment.varyings[1] << 16 | fragment.varyings[0]).wrapping_add(offset);
        let blue = if dithers {
            fragment.varyings[2].wrapping_add(offset) << 16 >> 27
        } else {
            fragment.varyings[2] >> 11
        };
        if THUMB1 && dithers {
            return Some((both >> 11 << 11 | both >> 26 << 5 | blue) as u16);
        }
        let both = both & 0xFC00_F800;
        Some((both | both >> 21 | blue) as u16)
    }
}

/// Coloured light from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Colored;

impl Light<'_> for Colored {
    const VARYINGS: usize = 3;
    const LIGHTS_PAIRS: bool = true;
    /// 15 fraction bits, with room for errors at both ends.
    const SCALE: &'static VaryingScale = &VaryingScale { gain: [0x7F00; 3], bias: [128; 3] };
    type Uniform = Self;

    fn new<P: Precision>(_: &MeshletContext<'_, P>) -> Self {
        Self
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread {
        // The bias stays in. It brightens by at most 1/256, and spares a clamp.
        let texel = texel.channels();
        Spread::from_channels(each!(|c| (texel[c] * fragment.varyings[c]) >> 15))
    }

    #[inline(always)]
    fn for_pairs(&self, fragment: &Fragment, thresholds: Thresholds) -> impl Fn(u32) -> u32 + Copy {
        pairs::tinter(thresholds, each!(|c| ((fragment.varyings[c] + 64) >> 7).min(256)), [0; 3])
    }
}

/// Light of any colour up to nearly 16, clamped or tone mapped at each pixel. With `ADDED`, three more varyings hold
/// highlights and emission.
#[derive(Clone, Copy)]
pub(crate) struct Bright<const ADDED: bool> {
    aces: bool,
}

impl<const ADDED: bool> Light<'_> for Bright<ADDED> {
    const VARYINGS: usize = if ADDED { 6 } else { 3 };
    const SCALE: &'static VaryingScale = &VaryingScale { gain: [1 << LIGHT_BITS; 3], bias: [256; 3] };
    type Uniform = Self;

    #[inline(always)]
    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        Self { aces: context.state.aces }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread {
        let reflected = Radiance::NONE.plus(texel, unbiased(fragment, 0, Self::SCALE));
        if ADDED { reflected.plus(Spread::WHITE, unbiased(fragment, 3, Self::SCALE)) } else { reflected }
            .displayed(self.aces)
    }
}
