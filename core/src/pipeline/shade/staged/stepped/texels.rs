//! Reads a texture along a segment.

use bytemuck::{Pod, Zeroable};

use super::super::footprint::LEVEL_BITS;
use super::super::sample::Source;
use super::super::{Job, Stages, lane};
use super::{LANES, RAMP_BITS, Ramp};
use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::{for_each_mut, keep_branch, keep_rolled, opaque, parked, rolled};
use crate::pipeline::Styles;
use crate::pipeline::shade::fused::samplers::{self, Sampler};
use crate::pipeline::shade::texels::{blend_spread, share_of, weights};
use crate::pixel::spread;

/// What the weights of a pixel's texels add up to.
const WHOLE: u32 = 32;
/// A [`Dot::gap`] has the weight of the holes in this many bits.
const WEIGHT_BITS: u32 = 6;
/// What each unit of weight adds to the gap of a dot that is all hole.
const ALL_HOLE: u32 = 1 << (20 + WEIGHT_BITS) | 1;
/// Marks a pixel that is cut out. It lies between the channels of a colour.
pub(super) const HOLE: u32 = 1 << 10;

/// One pixel of a segment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dot {
    /// In texels, with 16 fraction bits.
    place: [u32; 2],
    /// A spread colour with five fraction bits, or [`HOLE`].
    pub color: u32,
    /// The weight of the texels that are holes and, above it, the same with 20 fraction bits.
    gap: u32,
}

/// One mipmap level's part in a segment.
struct Level<'a> {
    source: &'a Source<'a>,
    start: usize,
    stride: usize,
    /// Out of [`WHOLE`].
    weight: u32,
    /// All ones to add to what the dots hold, and zero to replace it.
    kept: u32,
    holes: bool,
}

/// A texture that the kernels' sampler can read, in half the cycles.
#[derive(Clone, Copy)]
pub(super) struct Tiled<'a> {
    /// Its sampler would take more stack, and save no cycles.
    texture: &'a Texture<'a>,
    uv_offset: [i32; 2],
}

impl<'a> Tiled<'a> {
    #[inline(always)]
    pub fn of(job: &Job<'a>) -> Option<Self> {
        let (source, texture) = (job.texture.as_ref()?, job.paint.material.texture.as_ref()?);
        let is_plain = source.bilinear && !(source.clamps || source.cutout) && source.level_starts.is_empty();
        Sampler::<true, false>::new(texture).filter(|_| is_plain)?;
        Some(Self { texture, uv_offset: samplers::uv_offset(texture, true) })
    }

    /// Fills the dots.
    #[inline(never)]
    pub fn read(&self, ramps: &[Ramp; LANES], dots: &mut [Dot]) {
        let Some(sampler) = Sampler::<true, false>::new(self.texture) else { return };
        let mut at =
            each!(|i in 0, 1| ramps[lane::UV + i].first.wrapping_add(self.uv_offset[i] << RAMP_BITS) as u32);
        for_each_mut(
            dots,
            #[inline(always)]
            |dot| {
                let uv = at[1] >> RAMP_BITS << 16 | at[0] >> RAMP_BITS & 0xFFFF;
                at = each!(|i in 0, 1| at[i].wrapping_add_signed(parked(&ramps[lane::UV + i].step)));
                dot.color = sampler.sample(uv, WHOLE, false);
            },
        );
    }
}

/// Fills the dots from any texture. The bilinear filter blends the two levels around `wanted`, and the
/// other takes the nearest.
#[inline(never)]
pub(super) fn read<S: Stages>(source: &Source<'_>, ramps: &[Ramp; LANES], wanted: i32, dots: &mut [Dot]) {
    let (mut number, mut weight, mut kept) = (0, WHOLE, 0);
    if S::LOOKS.contains(Styles::MIPMAPS) && wanted > 0 {
        let wanted = (wanted as u32).min((source.level_starts.len().saturating_sub(1) << LEVEL_BITS) as u32);
        let parts = (wanted * WHOLE + (1 << (LEVEL_BITS - 1))) >> LEVEL_BITS;
        (number, weight) = match source.bilinear {
            true => (parts / WHOLE, WHOLE - parts % WHOLE),
            false => ((wanted + (1 << (LEVEL_BITS - 1))) >> LEVEL_BITS, WHOLE),
        };
    }
    loop {
        keep_rolled();
        let size = each!(|axis in 0, 1| Texture::side_at(source.size[axis], number));
        locate(source, ramps, size, dots);
        let level = Level {
            source,
            start: source.level_starts.get(number as usize).map_or(0, |&start| start as usize),
            stride: Texture::stride_for(size[0]) as usize,
            weight,
            kept,
            holes: S::LOOKS.contains(Styles::CUTOUT) && source.cutout,
        };
        match (source.bilinear, source.format == TexelFormat::Rgb565) {
            (false, _) => level.nearest(dots),
            (true, false) => level.indexed(dots),
            (true, true) => level.direct::<S>(dots),
        }
        if weight == WHOLE || kept != 0 {
            return;
        }
        (number, weight, kept) = (number + 1, WHOLE - weight, u32::MAX);
    }
}

/// Sets the dots' places on a level of this size. In `Fast`, a repeat of the texture is 2^16.
#[inline(always)]
fn locate(source: &Source<'_>, ramps: &[Ramp; LANES], size: [u32; 2], dots: &mut [Dot]) {
    let (size, offset) =
        (each!(|i in 0, 1| size[i] as i32), opaque((u32::from(source.bilinear) << 15).wrapping_neg()) as i32);
    let mut at = each!(|i in 0, 1| parked(&ramps[lane::UV + i].first));
    let steps = each!(|i in 0, 1| parked(&ramps[lane::UV + i].step));
    let clamps = parked(&source.clamps);
    macro_rules! each_place {
        (|$i:ident| $place:expr) => {
            for_each_mut(dots, |dot| {
                keep_rolled();
                each!(|$i in 0, 1| (dot.place[$i], at[$i]) = ($place as u32, at[$i].wrapping_add(steps[$i])));
            })
        };
    }
    if clamps {
        each_place!(|i| ((at[i] >> RAMP_BITS).clamp(0, 0xFFFF) * size[i] + offset)
            .min((size[i] - 1) << 16)
            .max(0));
    } else {
        each_place!(|i| {
            let place = (at[i] >> RAMP_BITS & 0xFFFF) * size[i] + offset;
            place + ((size[i] & opaque((place >> 31) as u32) as i32) << 16)
        });
    }
}

impl Level<'_> {
    /// The first of a dot's texels, counted from the level's.
    #[inline(always)]
    fn index(dot: &Dot, stride: usize) -> usize {
        (dot.place[1] >> 16) as usize * stride + (dot.place[0] >> 16) as usize
    }

    #[inline(always)]
    fn colors(&self) -> &[u16] {
        bytemuck::must_cast_slice(self.source.texels).get(self.start..).unwrap_or_default()
    }

    #[inline(never)]
    fn nearest(&self, dots: &mut [Dot]) {
        let (colors, stride) = (self.colors(), self.stride);
        let set = |dot: &mut Dot, texel: u32| {
            (dot.color, dot.gap) = (texel << WHOLE.ilog2(), u32::from(texel == 0) * WHOLE * ALL_HOLE)
        };
        if self.source.format == TexelFormat::Rgb565 {
            for_each_mut(dots, |dot| {
                set(dot, spread(colors.get(Self::index(dot, stride)).copied().unwrap_or(0)))
            });
        } else {
            for_each_mut(dots, |dot| {
                set(dot, self.source.entry(self.start.wrapping_add(Self::index(dot, stride))))
            });
        }
    }

    #[inline(never)]
    fn direct<S: Stages>(&self, dots: &mut [Dot]) {
        let colors = self.colors();
        for_each_mut(
            dots,
            #[inline(always)]
            |dot| {
                // The mask changes nothing, but shows that one bounds check does for all four texels.
                let stride = parked(&self.stride) & 0x7FFF;
                let at = Self::index(dot, stride);
                let Some(block) = colors.get(at..at + stride + 2) else { return };
                let (Some([a, b]), Some([c, d])) = (block.first_chunk(), block.last_chunk()) else { return };
                if S::LOOKS.contains(Styles::CUTOUT) && parked(&self.holes) {
                    let (texels, kept) = ([*a, *b, *c, *d], parked(&self.kept));
                    if texels[0] | texels[1] | texels[2] | texels[3] == 0 {
                        (dot.color, dot.gap) = (
                            dot.color & kept,
                            (dot.gap & kept).wrapping_add(parked(&self.weight) * ALL_HOLE),
                        );
                        return;
                    } else if texels[0] == 0 || texels[1] == 0 || texels[2] == 0 || texels[3] == 0 {
                        return self.blend_any(dot, &each!(|k in 0, 1, 2, 3| spread(texels[k])));
                    }
                    dot.gap &= kept;
                }
                self.blend(dot, |k| spread(parked([a, b, c, d][k])));
            },
        );
    }

    #[inline(never)]
    fn indexed(&self, dots: &mut [Dot]) {
        for_each_mut(dots, |dot| {
            let (at, mut texels) = (self.start.wrapping_add(Self::index(dot, self.stride)), [0; 4]);
            for row in rolled(2) {
                each!(|k in 0, 1| texels[2 * row + k] = self.source.entry(at.wrapping_add(row * self.stride + k)));
            }
            self.blend_any(dot, &texels);
        });
    }

    /// Adds the lower and the upper pair of texels to a dot, and returns their weights.
    #[inline(always)]
    fn blend(&self, dot: &mut Dot, texel: impl Fn(usize) -> u32) -> [[u32; 2]; 2] {
        let weights = weights(dot.place[0] & 0xFFFF, dot.place[1] & 0xFFFF, parked(&self.weight));
        let sum = parked(&dot.color) & parked(&self.kept);
        dot.color = blend_spread(weights, sum, |row, k| texel(2 * row + k));
        weights
    }

    /// The same for spread colours of which some may be holes.
    #[inline(never)]
    fn blend_any(&self, dot: &mut Dot, texels: &[u32; 4]) {
        let weights = self.blend(dot, |k| texels[k]);
        if self.holes {
            keep_branch();
            let holes = each!(|k in 0, 1, 2, 3| texels[k] == 0);
            let exact = share_of(holes, dot.place[0] & 0xFFFF, dot.place[1] & 0xFFFF) * self.weight;
            let gap = (dot.gap & self.kept).wrapping_add(exact << WEIGHT_BITS);
            dot.gap = blend_spread(weights, gap, |row, k| holes[2 * row + k].into());
        }
    }
}

/// Marks the dots that are more than half hole, and returns whether any other is left. Holes are black, so
/// those others are divided by their cover. If they are `opaque`, it stores their depth: a level and its step.
#[inline(never)]
pub(super) fn cut<P: Precision>(
    dots: &mut [Dot],
    [mut level, step]: [P::Level; 2],
    depths: &mut [P::Depth],
    opaque: bool,
) -> bool {
    // On each level, rounding can add 3/2 to the weight of the holes.
    const MOST: usize = WHOLE as usize / 2 + 3;
    static GAINS: [u16; MOST + 1] = {
        let (mut table, mut gap) = ([0; MOST + 1], 0);
        while gap < table.len() {
            table[gap] = ((WHOLE << 12) / (WHOLE - gap as u32)) as u16;
            gap += 1;
        }
        table
    };
    let mut any = false;
    for (dot, depth) in dots.iter_mut().zip(depths) {
        keep_rolled();
        if dot.gap >> WEIGHT_BITS <= WHOLE << 19 {
            any = true;
            if opaque {
                *depth = P::depth(level);
            }
            if dot.gap != 0 {
                let gain = GAINS[(dot.gap as usize % (1 << WEIGHT_BITS)).min(MOST)];
                let scaled =
                    |shift: u32, mask: u32| (((dot.color >> shift & mask) * u32::from(gain)) >> 12) << shift;
                dot.color = scaled(0, 0x3FF) | scaled(11, 0x3FF) | scaled(21, 0x7FF);
            }
        } else {
            dot.color = HOLE;
        }
        level = P::advance(level, step, 1);
    }
    any
}
