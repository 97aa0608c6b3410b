//! From a surface's colour and its light to an RGB565 pixel.

use core::hint::cold_path;

use super::tone::{self, LIGHT_BITS};
use super::{SPREAD, to_565};
use crate::math::hint::{keep_branch, pinned};
use crate::math::wide::NARROW;
use crate::math::{Ints, each};

/// White, as a spread colour with five fraction bits.
pub(crate) const WHITE: u32 = SPREAD << 5;

/// The bits of each channel of RGB565.
const CHANNEL_BITS: [u32; 3] = [5, 6, 5];
/// The fraction bits of an [`Exposure`].
const BITS: u32 = 5 + LIGHT_BITS;

/// The light that leaves a pixel, in steps of RGB565's channels. That is what a texel times its light gives,
/// so neither needs scaling first. Rounding may take it a little below zero.
#[derive(Clone, Copy)]
pub(crate) struct Exposure(Ints);

impl Exposure {
    pub const NONE: Self = Self([0; 3]);
    /// Light of 64, less a step. Three terms that are no brighter fit.
    const MOST_LIGHT: i32 = (64 << LIGHT_BITS) - 1;

    /// Light, held to what [`Exposure::plus`] can take.
    #[inline(always)]
    pub fn held(light: Ints) -> Ints {
        if NARROW && (light[0] | light[1] | light[2]) as u32 <= Self::MOST_LIGHT as u32 {
            return light;
        }
        keep_branch();
        each!(|c| light[c].clamp(0, Self::MOST_LIGHT))
    }

    /// Adds what `albedo`, a spread colour with five fraction bits, reflects of `light`.
    #[inline(always)]
    pub fn plus(self, albedo: u32, light: Ints) -> Self {
        let channels = [albedo >> 11 & 0x3FF, albedo >> 21, albedo & 0x3FF];
        Self(each!(|c| self.0[c].wrapping_add((channels[c] as i32).wrapping_mul(light[c]))))
    }

    /// The 8-bit levels, through the tone map.
    #[inline(always)]
    fn mapped(self) -> [u32; 3] {
        // For n bits, 1 / (2^n - 1) is nearly (1 + 2^-n) / 2^n.
        let light = each!(|c| (self.0[c] + (self.0[c] >> CHANNEL_BITS[c])) >> (CHANNEL_BITS[c] + 5));
        tone::mapped(light)
    }

    /// `threshold` is the dither's, in 0..256.
    #[inline(always)]
    pub fn pixel(self, aces: bool, threshold: u32) -> u16 {
        if aces {
            keep_branch();
            return to_565(self.mapped(), threshold);
        }
        let mut steps =
            each!(|c| pinned((self.0[c] + (threshold << (BITS - 8)) as i32) as u32) as i32 >> BITS);
        // Cortex-M4 clamps as it shifts, and Cortex-M0 does better to ask first.
        if !NARROW || (steps[0] | steps[1] >> 1 | steps[2]) >> 5 != 0 {
            if NARROW {
                cold_path();
                keep_branch();
            }
            steps = each!(|c| pinned(steps[c].clamp(0, (1 << CHANNEL_BITS[c]) - 1) as u32) as i32);
        }
        (steps[0] << 11 | steps[1] << 5 | steps[2]) as u16
    }

    /// The same, blended over the pixel `behind` with an `opacity` out of 256. It must not be below zero.
    #[inline(always)]
    pub fn over(self, behind: u16, opacity: u32, aces: bool, threshold: u32) -> u16 {
        const TOPS: [u32; 3] = [31, 63, 31];
        let own = if aces {
            keep_branch();
            let levels = self.mapped();
            each!(|c| levels[c] * ((TOPS[c] << BITS) / 255))
        } else {
            each!(|c| (self.0[c] as u32).min(TOPS[c] << BITS))
        };
        let (threshold, rest) = (pinned(threshold << BITS), pinned((256 - opacity) << BITS));
        let [r, g, b] = each!(|c| {
            let old = u32::from(behind) >> [11, 5, 0][c] & TOPS[c];
            pinned((own[c] * opacity + old * rest + threshold) >> (BITS + 8))
        });
        (r << 11 | g << 5 | b) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixel::{dither, spread};

    #[test]
    fn light_of_one_keeps_every_colour_at_any_threshold() {
        for (color, threshold) in (0..=u16::MAX).zip((0..256).cycle()) {
            let exposure = Exposure::NONE.plus(spread(color) << 5, [1 << LIGHT_BITS; 3]);
            assert_eq!(exposure.pixel(false, threshold), color);
        }
    }

    #[test]
    fn the_darkest_is_black_and_the_brightest_white() {
        for aces in [false, true] {
            let [darkest, brightest] = [-256, Exposure::MOST_LIGHT].map(|light| {
                Exposure::NONE.plus(WHITE, [light; 3]).plus(WHITE, [light; 3]).plus(WHITE, [light; 3])
            });
            assert_eq!([darkest, brightest].map(|exposure| exposure.pixel(aces, dither::ROUND)), [0, 0xFFFF]);
        }
    }
}
