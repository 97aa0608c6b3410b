//! Blending of texels, shared by the fused and the staged paths.

use crate::math::each;
use crate::math::hint::{opaque, settled};
use crate::math::wide::NARROW;

/// Whether a [`Fraction`] is the high half of its word, which suits a chip with a long multiply.
const HIGH: bool = cfg!(target_arch = "arm") && !NARROW;

/// How far a place is from one texel to the next, with 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Fraction(u32);

impl Fraction {
    /// The low half of `place`.
    #[inline(always)]
    pub fn of(place: u32) -> Self {
        Self(if HIGH { opaque(place << 16) } else { place & 0xFFFF })
    }

    /// The high half of `place`, whose low half is zero.
    #[inline(always)]
    pub fn of_high(place: u32) -> Self {
        Self(if HIGH { place } else { place >> 16 })
    }

    /// Shares `whole` between the two texels.
    #[inline(always)]
    pub fn split(self, whole: u32) -> [u32; 2] {
        // All round alike, and those for chips need no constant.
        let share = if NARROW {
            (opaque((self.0 * whole) >> 15) + 1) >> 1
        } else if HIGH {
            let product = u64::from(self.0) * u64::from(whole);
            opaque((product >> 32) as u32) + (product as u32 >> 31)
        } else {
            (self.0 * whole + 0x8000) >> 16
        };
        let share = settled(share as i32) as u32;
        [settled((whole - share) as i32) as u32, share]
    }
}

/// The weights of the lower pair of texels, then of the upper, for fractions with 16 bits. Folding in the
/// `light`, which is 32 for 1, spares a multiplication: they add up to it exactly.
#[inline(always)]
pub(super) fn weights(across: u32, up: u32, light: u32) -> [[u32; 2]; 2] {
    let (across, rows) = (Fraction::of(across), Fraction::of(up).split(light));
    each!(|i in 0, 1| across.split(rows[i]))
}

/// `sum` plus four spread colours by their [`weights`], which gives each channel five fraction bits.
/// `texel` takes a row and a column.
#[inline(always)]
pub(super) fn blend_spread(
    weights: [[u32; 2]; 2],
    mut sum: u32,
    mut texel: impl FnMut(usize, usize) -> u32,
) -> u32 {
    each!(|i in 0, 1| each!(|j in 0, 1| {
        sum = settled(sum.wrapping_add(texel(i, j).wrapping_mul(weights[i][j])) as i32) as u32;
    }));
    sum
}

/// How much of a pixel is the `chosen` ones of its four texels, with 20 fraction bits. On a magnified texture,
/// the 32 steps of [`weights`] would give the edge of a hole teeth.
#[inline(always)]
pub(super) fn share_of(chosen: [bool; 4], across: u32, up: u32) -> u32 {
    let (across, up) = ((across + 32) >> 6, (up + 32) >> 6);
    let row = |at: usize| u32::from(chosen[at]) * (1024 - across) + u32::from(chosen[at + 1]) * across;
    row(0) * (1024 - up) + row(2) * up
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
