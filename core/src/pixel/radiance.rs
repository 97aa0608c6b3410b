//! The light that leaves a pixel, on its way to RGB565.

use super::Spread;
use super::tone::{self, LIGHT_BITS};
use crate::math::wide::THUMB1;
use crate::math::{Ints, each};

/// The ACES curve for channels of 5 and of 6 bits, from the top 10 bits of a radiance near 1 to the top 8 of a [`Spread`].
static FIVE_BITS: [u8; 1024] = aces_table(31 << 5, 31 << 3);
static SIX_BITS: [u8; 1024] = aces_table(63 << 4, 63 << 2);

/// `one` is the place of light 1, and `white` the entry for white.
const fn aces_table(one: u32, white: u32) -> [u8; 1024] {
    let (mut table, mut i) = ([0; 1024], 0);
    while i < table.len() {
        table[i] = (tone::aces_curve((i as f64 + 0.5) / one as f64) * white as f64 + 0.5) as u8;
        i += 1;
    }
    table
}

/// A sum of albedos times their light. Each channel is that of a [`Spread`] with [`LIGHT_BITS`] more fraction bits,
/// which is what a texel times its light gives. Rounding may take it a little below zero.
#[derive(Clone, Copy)]
pub(crate) struct Radiance(Ints);

impl Radiance {
    pub const NONE: Self = Self([0; 3]);
    /// Light of 64, less a step. Three terms that are no brighter fit.
    const MAX_LIGHT: i32 = (64 << LIGHT_BITS) - 1;

    /// From RGB565's channels with up to 17 `fraction_bits`. They may pass 1.
    #[inline(always)]
    pub fn of_channels(channels: Ints, fraction_bits: u32) -> Self {
        Self(each!(|c| channels[c] << (LIGHT_BITS + 5 - fraction_bits)))
    }

    /// Light, clamped to what [`Radiance::plus`] can take.
    #[inline(always)]
    pub fn clamp_light(light: Ints) -> Ints {
        if THUMB1 && (light[0] | light[1] | light[2]) as u32 <= Self::MAX_LIGHT as u32 {
            return light;
        }
        each!(|c| light[c].clamp(0, Self::MAX_LIGHT))
    }

    /// Adds what `albedo` reflects of `light`.
    #[inline(always)]
    pub fn plus(self, albedo: Spread, light: Ints) -> Self {
        let albedo = albedo.channels();
        Self(each!(|c| self.0[c].wrapping_add((albedo[c] as i32).wrapping_mul(light[c]))))
    }

    /// Through the ACES tone map, at any brightness.
    #[inline(always)]
    fn mapped(self) -> Spread {
        // For a channel of n bits, 1 / (2^n - 1) is nearly (1 + 2^-n) / 2^n.
        let light = each!(|c| (self.0[c] + (self.0[c] >> [5, 6, 5][c])) >> [10, 11, 10][c]);
        Spread::from_levels(each!(|c| tone::aces(tone::aces_step(light[c].max(0) as u32))))
    }

    /// The colour that shows: through the ACES tone map, or else clamped.
    #[inline(always)]
    pub fn displayed(self, aces: bool) -> Spread {
        if aces {
            // Most pixels have no channel much above 1.
            let [red, green, blue] = self.0.map(|channel| channel as u32);
            if (red | green >> 1 | blue) >> 22 != 0 {
                return self.mapped();
            }
            let level = |table: &[u8; 1024], channel: u32| u32::from(table[channel as usize % 1024]);
            let (red, green, blue) =
                (level(&FIVE_BITS, red >> 12), level(&SIX_BITS, green >> 13), level(&FIVE_BITS, blue >> 12));
            return Spread::from_channels([red << 2, green << 3, blue << 2]);
        }
        Spread::from_channels(each!(|c| (self.0[c] >> LIGHT_BITS).clamp(0, Spread::MAX_CHANNELS[c]) as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixel::{dither, spread};

    #[test]
    fn light_of_one_keeps_every_colour() {
        for color in (0..=u16::MAX).map(|color| Spread(spread(color) << 5)) {
            assert!(Radiance::NONE.plus(color, [1 << LIGHT_BITS; 3]).displayed(false) == color);
        }
    }

    #[test]
    fn the_darkest_is_black_and_the_brightest_white() {
        for aces in [false, true] {
            let pixels = [-256, Radiance::MAX_LIGHT].map(|light| {
                let sum = (0..3).fold(Radiance::NONE, |sum, _| sum.plus(Spread::WHITE, [light; 3]));
                sum.displayed(aces).dithered(dither::ROUND)
            });
            assert_eq!(pixels, [0, 0xFFFF]);
        }
    }
}
