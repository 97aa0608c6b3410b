//! The sampler for every texture that a kernel can read: any texel format, wrap mode, mipmaps and alpha.
//!
//! It calls a function that is compiled for the texture's format and filter, so that one kernel serves them all.

use super::level::{Level, packed, uv_offset};
use super::output::FULL_ALPHA;
use super::sample::{Sample, Texel, texels_per_pixel};
use crate::asset::Texture;
use crate::math::each;
use crate::math::wide::divide;
use crate::pipeline::raster::{Footprint, MipLevel};
use crate::pipeline::shade::DrawState;
use crate::pipeline::shade::filter::{self, Fraction, LEVEL_BITS, ONE};
use crate::pixel::Spread;
use crate::scene::{Filter, Wrap};

/// The signature of [`read`].
pub(crate) type ReadTexture = fn(&AnyTexture<'_>, u32, u32) -> Texel;

#[derive(Clone, Copy)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct AnyTexture<'a> {
    wrap: [Wrap; 2],
    repeats: bool,
    bilinear: bool,
    cutout: bool,
    read: ReadTexture,
    /// The footprint's coordinates. They give each pixel's whole repeats, which interpolation drops.
    near_uv: [i32; 2],
    /// The mipmap level that is read first, and the share of the next with [`LEVEL_BITS`].
    number: u32,
    next_share: u32,
    texture: &'a Texture<'a>,
    levels: [Placed<'a>; 2],
}

/// A level, and how texture coordinates lie on it.
#[derive(Clone, Copy)]
struct Placed<'a> {
    /// Its [`uv_offset`], as a fragment's coordinates are packed.
    offset: u32,
    /// A little over half a texel. A coordinate that keeps this far from the edges reads nothing beyond them.
    margin: [i32; 2],
    level: Level<'a>,
}

impl<'a> Placed<'a> {
    #[inline(never)]
    fn new(level: Level<'a>, bilinear: bool) -> Self {
        let margin = level.size().map(|side| divide(0x8000, side).0 as i32 + 2);
        Self { offset: packed(uv_offset(level.size(), bilinear)), margin, level }
    }
}

impl<'a> Sample<'a> for AnyTexture<'a> {
    const FOOTPRINT: bool = true;
    const CROWDED: bool = true;
    const QUICK: bool = false;

    #[inline(never)]
    fn new(state: &DrawState<'a>) -> Option<Self> {
        let (material, texture) = (state.material, state.material.texture.as_ref()?);
        let bilinear = material.filter == Filter::Bilinear;
        let mut sampler = Self {
            wrap: material.wraps(),
            repeats: material.repeats(),
            bilinear,
            cutout: material.cutout,
            read: state.read_texture?,
            near_uv: [0; 2],
            number: u32::MAX,
            next_share: 0,
            texture,
            levels: [Placed::new(Level::base(texture)?, bilinear); 2],
        };
        if texture.has_mipmaps() {
            sampler.set_level(0);
        }
        Some(sampler)
    }

    #[inline(always)]
    fn set_footprint(&mut self, footprint: &Footprint) -> MipLevel {
        self.near_uv = footprint.uv;
        if !self.texture.has_mipmaps() {
            return MipLevel::default();
        }
        self.choose_level(footprint);
        MipLevel { number: self.number, uv_offset: 0 }
    }

    #[inline(always)]
    fn sample(&self, uv: u32, weight: u32) -> Texel {
        (self.read)(self, uv, weight)
    }
}

impl AnyTexture<'_> {
    #[inline(never)]
    fn choose_level(&mut self, footprint: &Footprint) {
        let wanted = filter::log2(texels_per_pixel(footprint, self.texture)) - (14 << LEVEL_BITS);
        let number;
        (number, self.next_share) =
            filter::mip_levels(wanted, self.texture.level_starts().len(), self.bilinear);
        if number != self.number {
            self.set_level(number);
        }
    }

    #[inline(never)]
    fn set_level(&mut self, number: u32) {
        self.number = number;
        for (placed, number) in self.levels.iter_mut().zip(number..).take(1 + usize::from(self.bilinear)) {
            // Only a damaged texture lacks a level that is read.
            if let Some(level) = Level::mipmap(self.texture, number).or(Level::base(self.texture)) {
                *placed = Placed::new(level, self.bilinear);
            }
        }
    }

    /// A fragment's coordinates, for a [`Level`].
    #[inline(always)]
    fn wrapped(&self, uv: u32, placed: &Placed<'_>) -> u32 {
        if self.repeats {
            return uv.wrapping_add(placed.offset);
        }
        let [u, v] = each!(|axis in 0, 1| {
            let (near, margin) = (self.near_uv[axis], placed.margin[axis]);
            let whole = near.wrapping_add((((uv >> (16 * axis)) as i32).wrapping_sub(near) as i16).into());
            match self.wrap[axis] {
                Wrap::Repeat => whole,
                Wrap::Clamp => whole.max(margin).min(0x1_0000 - margin),
                Wrap::Mirror => ((whole ^ (whole << 15 >> 31)) & 0xFFFF).max(margin).min(0x1_0000 - margin),
            }
        });
        packed([u, v]).wrapping_add(placed.offset)
    }
}

/// Samples a texture with `BITS` to a texel, as [`Level::texels`] counts them. With `ALPHA` off, it is opaque.
pub(crate) fn read<const BITS: usize, const BILINEAR: bool, const ALPHA: bool>(
    sampler: &AnyTexture<'_>,
    uv: u32,
    weight: u32,
) -> Texel {
    // Most pixels read one level, away from the edge of any hole.
    if BITS != 32 && (!BILINEAR || sampler.next_share == 0) {
        let placed = &sampler.levels[0];
        let uv = sampler.wrapped(uv, placed);
        if !ALPHA {
            let color = filtered::<BITS, BILINEAR, false>(&placed.level, uv, weight, false).color;
            return Texel { color: Spread(color), alpha: FULL_ALPHA };
        }
        let (texels, fractions) = placed.level.texels::<BITS>(uv);
        let read = each!(|i in 0, 1, 2, 3| texels[if BILINEAR { i } else { 0 }]);
        if read[0] != 0 && read[1] != 0 && read[2] != 0 && read[3] != 0 {
            return Texel {
                color: Spread(blended::<BILINEAR>(texels, fractions, weight)),
                alpha: FULL_ALPHA,
            };
        } else if read[0] | read[1] | read[2] | read[3] == 0 {
            return Texel { color: Spread(0), alpha: if sampler.cutout { 0 } else { FULL_ALPHA } };
        }
    }
    read_levels::<BITS, BILINEAR, ALPHA>(sampler, uv, weight)
}

/// [`read`], for any pixel.
#[inline(never)]
fn read_levels<const BITS: usize, const BILINEAR: bool, const ALPHA: bool>(
    sampler: &AnyTexture<'_>,
    uv: u32,
    weight: u32,
) -> Texel {
    let (mut color, mut solid, mut alpha) = (0, 0, 0);
    // A cut-out's colour is rescaled to leave out its holes. That needs the filter's full weights, so light comes last.
    let (cutout, next) = (ALPHA && sampler.cutout, if BILINEAR { sampler.next_share } else { 0 });
    let total = if cutout { 32 } else { weight };
    let mut share =
        ((1 << LEVEL_BITS) - next, total - ((total * next + (1 << (LEVEL_BITS - 1))) >> LEVEL_BITS));
    for placed in &sampler.levels {
        let found =
            filtered::<BITS, BILINEAR, ALPHA>(&placed.level, sampler.wrapped(uv, placed), share.1, cutout);
        (color, solid, alpha) = (color + found.color, solid + found.solid, alpha + found.alpha * share.0);
        if next == 0 {
            break;
        }
        share = (next, total - share.1);
    }
    let (color, alpha) = (Spread(color), alpha >> LEVEL_BITS);
    if !ALPHA {
        Texel { color, alpha: FULL_ALPHA }
    } else if !cutout {
        Texel { color, alpha: (alpha + ONE / FULL_ALPHA / 2) / (ONE / FULL_ALPHA) }
    } else if alpha < ONE / 2 {
        Texel { color, alpha: 0 }
    } else if solid == 32 && weight == 32 {
        Texel { color, alpha: FULL_ALPHA }
    } else {
        let (channels, gain) = (color.channels(), filter::hole_gain(solid * (ONE / 32)) * weight);
        let channels = each!(|c| ((channels[c] * gain) >> 17).min(Spread::MAX_CHANNELS[c] as u32));
        Texel { color: Spread::from_channels(channels), alpha: FULL_ALPHA }
    }
}

/// The filter's sum of spread `texels`, times `weight`.
#[inline(always)]
fn blended<const BILINEAR: bool>(texels: [u32; 4], fractions: [Fraction; 2], weight: u32) -> u32 {
    match BILINEAR {
        true => filter::weighted_sum(filter::weights(fractions, weight), 0, |row, column| {
            texels[2 * row + column]
        }),
        false => texels[0].wrapping_mul(weight),
    }
}

/// What one level adds to a sample.
struct Filtered {
    /// A [`Spread`].
    color: u32,
    /// For a cut-out, the weight of the texels that are not holes.
    solid: u32,
    /// Out of [`ONE`].
    alpha: u32,
}

#[inline(always)]
fn filtered<const BITS: usize, const BILINEAR: bool, const ALPHA: bool>(
    level: &Level<'_>,
    uv: u32,
    weight: u32,
    cutout: bool,
) -> Filtered {
    if BITS == 16 && !ALPHA {
        return Filtered { color: level.direct::<BILINEAR>(uv, weight).0, solid: weight, alpha: ONE };
    }
    let (texels, fractions) = level.texels::<BITS>(uv);
    let mut found = Filtered { color: 0, solid: weight, alpha: ONE };
    if BITS == 32 {
        let rgba =
            if BILINEAR { filter::blend_rgba(texels, fractions) } else { filter::rgba_channels(texels[0]) };
        found.color = Spread::from_channels(each!(|c| (rgba[c]
            * (Spread::MAX_CHANNELS[c] as u32 / 32)
            * weight)
            >> 12))
        .0;
        found.alpha = rgba[3];
    } else {
        found.color = blended::<BILINEAR>(texels, fractions, weight);
    }
    let solid = each!(|i in 0, 1, 2, 3| texels[if BILINEAR { i } else { 0 }] != 0);
    if cutout && solid != [true; 4] {
        found.alpha = if BILINEAR { filter::coverage(solid, fractions) } else { 0 };
        found.solid = (found.alpha * weight + ONE / 2) / ONE;
        if BILINEAR && BITS != 32 {
            found.solid = filter::weighted_sum(filter::weights(fractions, weight), 0, |row, column| {
                solid[2 * row + column].into()
            });
        }
    }
    found
}
