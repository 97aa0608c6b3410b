//! Blending of texels, shared by the fused and the staged paths.

use crate::math::each;
use crate::math::hint::{pinned, settled};
use crate::math::wide::NARROW;
use crate::pixel::HALF;

/// `fraction · whole`, rounded, for a fraction with 16 bits and a whole below 64.
#[inline(always)]
fn share(fraction: u32, whole: u32) -> u32 {
    // The low half of `HALF` rounds, and where it is in a register already, adding it is free.
    if NARROW {
        (fraction * whole + (HALF & 0xFFFF)) >> 16
    } else {
        (fraction * whole + pinned(HALF)) >> 16 & 63
    }
}

/// The bilinear blend of four spread colours, times `light`, which is 32 for 1. The result has five
/// fraction bits in each channel. `row` gives the lower pair, then the upper; the fractions have 16 bits.
#[inline(always)]
pub(super) fn blend_spread(row: impl Fn(usize) -> [u32; 2], across: u32, up: u32, light: u32) -> u32 {
    // Folding the light into the weights spares a second multiplication. They add up to it exactly.
    let upper = settled(share(up, light) as i32) as u32;
    let mut sum = 0u32;
    each!(|i in 0, 1| {
        let weight = if i == 0 { light - upper } else { upper };
        let (share, [left, right]) = (share(across, weight), row(i));
        sum = sum.wrapping_add(left.wrapping_mul(weight - share)).wrapping_add(right.wrapping_mul(share));
        sum = settled(sum as i32) as u32;
    });
    sum
}

/// The channels of a spread colour with five fraction bits, as fractions with 12.
#[inline(always)]
pub(super) fn spread_channels(product: u32) -> [u32; 3] {
    [((product >> 11 & 0x3FF) * 4229) >> 10, ((product >> 21) * 2081) >> 10, ((product & 0x3FF) * 4229) >> 10]
}

/// The bilinear blend of four RGBA8888 colours, as fractions with 12 bits. The fractions have 16.
#[inline(always)]
pub(super) fn blend_deep(texels: [u32; 4], across: u32, up: u32) -> [u32; 3] {
    let (across, up) = ((across + 128) >> 8, (up + 128) >> 8);
    // Two channels at a time, in the halves of a word.
    let row = |at: usize, shift: u32| {
        (texels[at] >> shift & 0x00FF_00FF) * (256 - across)
            + (texels[at + 1] >> shift & 0x00FF_00FF) * across
    };
    let column = |lower: u32, upper: u32| {
        let level = (lower & 0xFFFF) * (256 - up) + (upper & 0xFFFF) * up;
        (level + (level >> 8) + 0x900) >> 12
    };
    [column(row(0, 0), row(2, 0)), column(row(0, 8), row(2, 8)), column(row(0, 0) >> 16, row(2, 0) >> 16)]
}

/// The channels of one RGBA8888 colour, as fractions with 12 bits.
#[inline(always)]
pub(super) fn deep_channels(texel: u32) -> [u32; 3] {
    each!(|c| ((texel >> (8 * c) & 255) * 4112 + 144) >> 8)
}
