//! Light and fog for a row of RGB565 pixels, two to a word. The first is in the low half.
//!
//! The dither repeats every second pixel here, so that all words of a row take the same constants.

use super::SPREAD;
use crate::math::each;

/// The dither's thresholds, in 0..256, for a pixel and the one after it.
pub(crate) type Thresholds = [u32; 2];

/// Multiplies a pair by a grey light. `weight` gives that, out of 32, for a threshold.
#[inline(always)]
pub(crate) fn dimmer(thresholds: Thresholds, weight: impl Fn(u32) -> u32) -> impl Fn(u32) -> u32 {
    let weights = each!(|i in 0, 1| weight(thresholds[i]));
    let added = each!(|i in 0, 1| (thresholds[i] >> 3) * [0x20_0801, 0x40_0801][i]);
    // The mask picks the first pixel's red and blue, and the second one's green. Those have five spare bits above
    // them, and the other three have five below.
    #[inline(always)]
    move |pair| {
        let picked = pair & SPREAD;
        let lit = each!(|i in 0, 1| [picked, (pair ^ picked) >> 5][i] * weights[i] + added[i]);
        lit[0] >> 5 & SPREAD | lit[1] & !SPREAD
    }
}

/// Multiplies a pair's red, green and blue by `factors` out of 256, and then adds levels of RGB565 with 8 fraction
/// bits. Even white must stay in range.
#[inline(always)]
pub(crate) fn tinter([first, second]: Thresholds, factors: [u32; 3], added: [u32; 3]) -> impl Fn(u32) -> u32 {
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
    map(pixels, thresholds, |thresholds| tinter(thresholds, *factors, *added));
}

/// Changes every pair, by the function that `for_thresholds` makes. A pixel's place in memory changes nothing.
#[inline(always)]
pub(crate) fn map<F: Fn(u32) -> u32>(
    pixels: &mut [u16],
    [first, second]: Thresholds,
    for_thresholds: impl FnOnce(Thresholds) -> F,
) {
    let (head, pairs, tail) = bytemuck::pod_align_to_mut::<u16, u32>(pixels);
    let change = for_thresholds(if head.is_empty() { [first, second] } else { [second, first] });
    if let Some(pixel) = head.first_mut() {
        *pixel = (change(u32::from(*pixel) << 16) >> 16) as u16;
    }
    if let Some(pixel) = tail.first_mut() {
        *pixel = change((*pixel).into()) as u16;
    }
    pairs.iter_mut().for_each(|pair| *pair = change(*pair));
}
