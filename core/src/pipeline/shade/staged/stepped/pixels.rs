//! Lights a segment, and stores it.

use super::super::{Job, Stages, lane};
use super::texels::{Dot, HOLE};
use super::{LANES, RAMP_BITS, Ramp};
use crate::math::each;
use crate::math::hint::{keep_branch, pairwise, parked, settled};
use crate::pipeline::Styles;
use crate::pipeline::shade::texels::spread_channels;
use crate::pixel::fold;
use crate::pixel::tone::{self, LIGHT_BITS};

/// Stores the dots' own colours. `thresholds` are the dither's.
#[inline(never)]
pub(super) fn copy(dots: &[Dot], thresholds: u32, colors: &mut [u16]) {
    let mut thresholds = thresholds >> 3 & 0x1F1F_1F1F;
    pairwise(dots, colors, |dot, color| {
        if dot.color != HOLE {
            *color = fold(dot.color.wrapping_add((thresholds & 255) * 0x0020_0801));
        }
        thresholds = thresholds.rotate_right(8);
    });
}

/// How a segment is lit.
pub(super) struct Pen<'a> {
    ramps: &'a [Ramp; LANES],
    thresholds: u32,
    /// From 8-bit levels to the five and the six bits of a channel, times the opacity. With 16 fraction bits.
    gains: [u32; 2],
    /// The share of what lies behind, with 16 fraction bits.
    behind: u32,
    textured: bool,
    aces: bool,
}

impl<'a> Pen<'a> {
    #[inline(always)]
    pub fn new<S: Stages>(job: &Job<'_>, ramps: &'a [Ramp; LANES], thresholds: u32) -> Self {
        let opacity = job.opacity.filter(|_| S::LOOKS.contains(Styles::TRANSLUCENT)).unwrap_or(256);
        Self {
            ramps,
            thresholds,
            gains: each!(|i in 0, 1| (opacity * [31, 63][i] * 257) >> 8),
            behind: (256 - opacity) << 8,
            textured: job.texture.is_some(),
            aces: job.paint.aces,
        }
    }

    /// Lights, tone maps, blends and stores. There are too few registers to keep the pen in.
    #[inline(never)]
    pub fn light(&self, dots: &[Dot], colors: &mut [u16]) {
        let (ramps, mut index) = (self.ramps, u32::MAX);
        pairwise(
            dots,
            colors,
            #[inline(always)]
            |dot, color| {
                index = index.wrapping_add(1);
                let value = |lane: usize| {
                    let (first, step) = (parked(&ramps[lane].first), parked(&ramps[lane].step));
                    (first as u32).wrapping_add((step as u32).wrapping_mul(index)) >> RAMP_BITS
                };
                let mut light = each!(|c| settled(value(lane::FIRST + c) as i32) as u32);
                if parked(&self.textured) {
                    if dot.color == HOLE {
                        return;
                    }
                    each!(|c| {
                        let diffuse = light[c].wrapping_mul(spread_channels(dot.color)[c]) >> LIGHT_BITS;
                        light[c] = settled((diffuse + value(lane::SECOND + c)) as i32) as u32;
                    });
                }
                let levels = if parked(&self.aces) {
                    keep_branch();
                    each!(|c| tone::aces(tone::aces_step(light[c])))
                } else {
                    each!(|c| tone::clamped(light[c]))
                };
                let threshold = (parked(&self.thresholds).rotate_right(8 * index) & 255) << 8;
                let gains = each!(|i in 0, 1| parked(&self.gains[i]));
                let mut sums = each!(|c| levels[c] * gains[c % 2] + threshold);
                let behind = parked(&self.behind);
                if behind != 0 {
                    keep_branch();
                    let old = u32::from(*color);
                    each!(|c| sums[c] += [old >> 11, old >> 5 & 63, old & 31][c] * behind);
                }
                *color = (sums[0] >> 16 << 11 | sums[1] >> 16 << 5 | sums[2] >> 16) as u16;
            },
        );
    }
}
