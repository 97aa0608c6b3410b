//! Light and fog for a row of RGB565 pixels, two to a word. The first is in the low half.
//!
//! The dither repeats every second pixel here, so that all words of a row take the same constants.

use super::bulk::map_pairs;
use crate::math::each;
use crate::pixel::SPREAD;

/// The dither's thresholds, in 0..256, for a pixel and the one after it.
pub(crate) type Thresholds = [u32; 2];

/// Multiplies a pair by a grey light. `weight` gives that, out of 32, for a threshold.
#[inline(always)]
pub(crate) fn dimmer(thresholds: Thresholds, weight: impl Fn(u32) -> u32) -> impl Fn(u32) -> u32 + Copy {
    let weights = each!(|i in 0, 1| weight(thresholds[i]));
    let added = each!(|i in 0, 1| (thresholds[i] >> 3) * [0x20_0801, 0x40_0801][i]);
    // The mask picks the first pixel's red and blue, and the second one's green. Those have five spare bits above
    // them, and the other three have five below.
    let mask = SPREAD;
    #[inline(always)]
    move |pair| {
        let picked = pair & mask;
        let lit = each!(|i in 0, 1| [picked, (pair ^ picked) >> 5][i] * weights[i] + added[i]);
        lit[0] >> 5 & mask | lit[1] & !mask
    }
}

/// Multiplies a pair's red, green and blue by `factors` out of 256, and then adds levels of RGB565 with 8 fraction
/// bits. Even white must stay in range.
#[inline(always)]
pub(crate) fn tinter(
    [first, second]: Thresholds,
    factors: [u32; 3],
    added: [u32; 3],
) -> impl Fn(u32) -> u32 + Copy {
    let added = each!(|c| added[c] * 0x1_0001 + (second << 16 | first));
    #[inline(always)]
    move |pair| {
        let channels = each!(|c| {
            let (shift, mask) = ([11, 5, 0][c], [31, 63, 31][c] * 0x1_0001);
            (((pair >> shift & mask) * factors[c] + added[c]) >> 8 & mask) << shift
        });
        channels[0] | channels[1] | channels[2]
    }
}

/// A [`tinter`] for all of `pixels`.
#[inline(never)]
pub(crate) fn tint(pixels: &mut [u16], thresholds: Thresholds, factors: &[u32; 3], added: &[u32; 3]) {
    let first = odd_start(pixels);
    map_pairs(pixels, &tinter([thresholds[first], thresholds[first ^ 1]], *factors, *added));
}

/// 1 if the first of `pixels` is the second of its word, and else 0.
#[inline(always)]
pub(crate) fn odd_start(pixels: &[u16]) -> usize {
    pixels.as_ptr().addr() / 2 % 2
}
