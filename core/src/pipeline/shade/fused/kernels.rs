//! The kernels, and the scale of the lanes that each reads.

use super::Kernel;
use super::samplers::Sampler;
use crate::math::hint::{opaque, parked, pinned, settled};
use crate::math::wide::NARROW;
use crate::math::{Ints, each};
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::lighting::LaneScale;
use crate::pixel::exposure::{Exposure, WHITE};
use crate::pixel::tone::{self, LIGHT_BITS};
use crate::pixel::{dither, fold};

/// Light from 0 to 1 in steps of `step`, raised by half a step: dropping the fraction rounds it.
const fn rounding(steps: Ints, step: Ints) -> LaneScale {
    let (gain, bias) = (
        [steps[0] * step[0], steps[1] * step[1], steps[2] * step[2]],
        [step[0] / 2, step[1] / 2, step[2] / 2],
    );
    LaneScale { gain, bias }
}

/// For [`Smooth`]: each channel of RGB565 is the top of its lane.
pub(crate) const CHANNEL_LANES: LaneScale = rounding([31, 63, 31], [2048, 1024, 2048]);
/// For [`Solid`]: each channel of RGB565 with 7 fraction bits, and room for 8 times as much.
pub(crate) const SOLID_LANES: LaneScale = rounding([31, 63, 31], [128; 3]);
/// For [`White`]: 32 steps, with 10 fraction bits.
pub(crate) const FACTOR_LANES: LaneScale = rounding([32; 3], [1024; 3]);
/// For [`Colored`]: 15 fraction bits, with room for errors at both ends.
pub(crate) const COLORED_LANES: LaneScale = LaneScale { gain: [0x7F80; 3], bias: [128; 3] };
/// For the kernels that tone map: light from 0 to nearly 16, with room for errors at both ends.
pub(crate) const TONED_LANES: LaneScale = LaneScale { gain: [1 << LIGHT_BITS; 3], bias: [256; 3] };

/// Moves a lane that is raised by half a step, of `2^step_bits`, by less than 3/8 of one. The rest
/// of the half is left for the lane's own errors.
#[inline(always)]
fn dithered<const DITHER: bool>(lane: u32, step_bits: u32, threshold: u32) -> u32 {
    let factor = 3 << (step_bits - 10);
    if DITHER { lane.wrapping_add(threshold * factor).wrapping_sub(dither::ROUND * factor) } else { lane }
}

/// From a spread colour with five fraction bits to RGB565.
#[inline(always)]
fn round_spread(product: u32, threshold: u32) -> u16 {
    fold(product.wrapping_add(pinned((threshold >> 3) * 0x0020_0801)))
}

/// One colour to a triangle.
#[derive(Clone, Copy)]
pub(crate) struct Solid<const DITHER: bool> {
    aces: bool,
    /// Spread, with five fraction bits; without dither, RGB565 in both halves.
    color: u32,
}

impl<const DITHER: bool> Kernel<'_> for Solid<DITHER> {
    const TEXTURED: bool = false;
    const COLORS: usize = 0;
    const DITHERS: bool = DITHER;
    const QUICK: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &Paint<'_>) -> Option<Self> {
        Some(Self { aces: paint.aces, color: 0 })
    }

    #[inline(always)]
    fn start(&mut self, mut lanes: Ints) {
        let LaneScale { gain, bias } = SOLID_LANES;
        if self.aces {
            lanes = toned(lanes[0], lanes[1], lanes[2]);
        }
        if DITHER {
            let [r, g, b] = each!(|c| ((lanes[c] - bias[c]).clamp(0, gain[c]) >> 2) as u32);
            self.color = r << 11 | g << 21 | b;
        } else {
            let [r, g, b] = each!(|c| pinned(if NARROW {
                (lanes[c] >> 7).min(gain[c] >> 7)
            } else {
                (pinned(lanes[c] as u32) as i32 >> 7).clamp(0, gain[c] >> 7)
            } as u32));
            self.color = opaque((r << 11 | g << 5 | b) * 0x1_0001);
        }
    }

    #[inline(always)]
    fn two_pixels(&self, _next_uv: impl FnMut() -> u32) -> Option<u32> {
        (!DITHER).then_some(self.color)
    }

    #[inline(always)]
    fn pixel(&self, _uv: u32, _colors: [u32; 6], threshold: u32) -> u16 {
        if DITHER { round_spread(self.color, threshold) } else { self.color as u16 }
    }
}

/// [`SOLID_LANES`], through the tone map.
#[cold]
#[inline(never)]
fn toned(r: i32, g: i32, b: i32) -> Ints {
    let LaneScale { gain, bias } = SOLID_LANES;
    each!(|c| {
        let light = (([r, g, b][c] - bias[c]).max(0) as u32 * ((1 << 27) / gain[c] as u32)) >> 15;
        ((tone::aces(tone::aces_step(light)) * (gain[c] as u32 * 257) + 0x8000) >> 16) as i32 + bias[c]
    })
}

/// Blended colours from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Smooth<const DITHER: bool> {
    /// The top bits of green and red, which are the halves of one word.
    mask: u32,
}

impl<const DITHER: bool> Kernel<'_> for Smooth<DITHER> {
    const TEXTURED: bool = false;
    const COLORS: usize = 3;
    const DITHERS: bool = DITHER;
    const SHARES_DEPTH: bool = !DITHER;
    const ROOMY_LANES: bool = !DITHER;
    type Even = Self;

    #[inline(always)]
    fn new(_paint: &Paint<'_>) -> Option<Self> {
        Some(Self { mask: pinned(0xFC00_F800) })
    }

    #[inline(always)]
    fn pixel(&self, _uv: u32, [r, g, b, ..]: [u32; 6], threshold: u32) -> u16 {
        let [r, g, b] = each!(|c| dithered::<DITHER>([r, g, b][c], [11, 10, 11][c], threshold));
        if DITHER || NARROW {
            return (r & 0xF800 | g >> 10 << 5 | b >> 11) as u16;
        }
        let both = (g << 16 | r) & self.mask;
        (both | both >> 21 | b >> 11) as u16
    }
}

/// Blended colours of any brightness, clamped or tone mapped at each pixel.
#[derive(Clone, Copy)]
pub(crate) struct SmoothToned {
    aces: bool,
}

#[inline(always)]
fn unbiased(lane: u32, scale: &LaneScale) -> u32 {
    // With both limits, Cortex-M4 has one instruction for it.
    let light = pinned(lane.wrapping_sub(scale.bias[0] as u32)) as i32;
    (if NARROW { light.max(0) } else { light.clamp(0, 0xFFFF) }) as u32
}

/// The light in three [`TONED_LANES`].
#[inline(always)]
fn light(lanes: &[u32; 6], first: usize) -> Ints {
    each!(|c| lanes[first + c] as i32 - TONED_LANES.bias[c])
}

impl Kernel<'_> for SmoothToned {
    const TEXTURED: bool = false;
    const COLORS: usize = 3;
    const DITHERS: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &Paint<'_>) -> Option<Self> {
        Some(Self { aces: paint.aces })
    }

    #[inline(always)]
    fn pixel(&self, _uv: u32, colors: [u32; 6], threshold: u32) -> u16 {
        Exposure::NONE.plus(WHITE, light(&colors, 0)).pixel(self.aces, threshold)
    }
}

/// A texture under white light from 0 to 1: one multiplication for all three channels.
#[derive(Clone, Copy)]
pub(crate) struct White<'a, const BILINEAR: bool, const INDEXED: bool, const DITHER: bool>(
    Sampler<'a, BILINEAR, INDEXED>,
);

impl<'a, const BILINEAR: bool, const INDEXED: bool, const DITHER: bool> Kernel<'a>
    for White<'a, BILINEAR, INDEXED, DITHER>
{
    const TEXTURED: bool = true;
    const COLORS: usize = 1;
    const DITHERS: bool = DITHER;
    const SHARES_DEPTH: bool = !DITHER;
    const QUICK: bool = !INDEXED && !DITHER;
    const CROWDED: bool = BILINEAR || !Self::QUICK;
    type Even = EvenWhite<'a, BILINEAR, INDEXED>;

    #[inline(always)]
    fn new(paint: &Paint<'a>) -> Option<Self> {
        Sampler::new(paint.material.texture.as_ref()?).map(Self)
    }

    #[inline(always)]
    fn lone_pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16 {
        if DITHER {
            self.pixel(uv, colors, threshold)
        } else {
            self.0.rounded_alone(uv, colors[0] >> 10 & 63)
        }
    }

    #[inline(always)]
    fn turn(&mut self) {
        self.0.keep_packed();
    }

    #[inline(always)]
    fn even(&self, light: Ints) -> Option<Self::Even> {
        let [a, b, c] = each!(|i| light[i] as u32 >> 10);
        (!DITHER && a == b && b == c).then_some(EvenWhite { sampler: self.0, light: a % 64 })
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16 {
        let light = dithered::<DITHER>(colors[0], 10, threshold) >> 10 & 63;
        if DITHER {
            round_spread(self.0.sample(uv, light, false), threshold)
        } else {
            self.0.rounded(uv, light)
        }
    }
}

/// [`White`], where the light is the same across the triangle.
#[derive(Clone, Copy)]
pub(crate) struct EvenWhite<'a, const BILINEAR: bool, const INDEXED: bool> {
    sampler: Sampler<'a, BILINEAR, INDEXED>,
    light: u32,
}

impl<'a, const BILINEAR: bool, const INDEXED: bool> Kernel<'a> for EvenWhite<'a, BILINEAR, INDEXED> {
    const TEXTURED: bool = true;
    const COLORS: usize = 0;
    const DITHERS: bool = false;
    const QUICK: bool = !INDEXED;
    type Even = Self;

    fn new(paint: &Paint<'a>) -> Option<Self> {
        Sampler::new(paint.material.texture.as_ref()?).map(|sampler| Self { sampler, light: 32 })
    }

    #[inline(always)]
    fn turn(&mut self) {
        self.sampler.keep_packed();
    }

    /// Two texels in a word need no spreading: the mask picks the red and blue of one and the green
    /// of the other, and the rest once the halves are swapped.
    #[inline(always)]
    fn two_pixels(&self, next_uv: impl FnMut() -> u32) -> Option<u32> {
        let both = settled(self.sampler.two_texels(next_uv)? as i32) as u32;
        let words = [&self.sampler.mask, &self.sampler.half, &self.light];
        let [mask, half, light] = each!(|i| if NARROW { parked(words[i]) } else { *words[i] });
        let lit = each!(|i in 0, 1| ((both.rotate_left(16 * i as u32) & mask).wrapping_mul(light).wrapping_add(half) >> 5) & mask);
        Some(lit[0] | lit[1].rotate_left(16))
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, _colors: [u32; 6], _threshold: u32) -> u16 {
        self.sampler.rounded(uv, if BILINEAR { parked(&self.light) } else { self.light })
    }
}

/// A texture under coloured light from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Colored<'a, const BILINEAR: bool, const INDEXED: bool>(Sampler<'a, BILINEAR, INDEXED>);

impl<'a, const BILINEAR: bool, const INDEXED: bool> Kernel<'a> for Colored<'a, BILINEAR, INDEXED> {
    const TEXTURED: bool = true;
    const COLORS: usize = 3;
    const DITHERS: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &Paint<'a>) -> Option<Self> {
        Sampler::new(paint.material.texture.as_ref()?).map(Self)
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, [r, g, b, ..]: [u32; 6], threshold: u32) -> u16 {
        let texel = self.0.sample(uv, 32, BILINEAR) >> 5 & self.0.mask;
        let channel =
            |texel: u32, lane: u32| (texel * unbiased(lane, &COLORED_LANES) + (threshold << 7)) >> 15;
        (channel(texel >> 11 & 31, r) << 11 | channel(texel >> 21, g) << 5 | channel(texel & 31, b)) as u16
    }
}

/// A texture under light of any colour and brightness, clamped or tone mapped at each pixel. With
/// `GLOSSY`, highlights and emission are added.
#[derive(Clone, Copy)]
pub(crate) struct Toned<'a, const BILINEAR: bool, const INDEXED: bool, const GLOSSY: bool> {
    sampler: Sampler<'a, BILINEAR, INDEXED>,
    aces: bool,
}

impl<'a, const BILINEAR: bool, const INDEXED: bool, const GLOSSY: bool> Kernel<'a>
    for Toned<'a, BILINEAR, INDEXED, GLOSSY>
{
    const TEXTURED: bool = true;
    const COLORS: usize = if GLOSSY { 6 } else { 3 };
    const DITHERS: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &Paint<'a>) -> Option<Self> {
        Sampler::new(paint.material.texture.as_ref()?).map(|sampler| Self { sampler, aces: paint.aces })
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16 {
        let reflected = Exposure::NONE.plus(self.sampler.sample(uv, 32, false), light(&colors, 0));
        if GLOSSY { reflected.plus(WHITE, light(&colors, 3)) } else { reflected }.pixel(self.aces, threshold)
    }
}
