//! The arithmetic of the bilinear filter, which kernels and batches share.

use crate::math::wide::THUMB1;
use crate::math::{each, hint};

/// Whether a [`Fraction`] is the high half of its word, which suits a chip with a long multiply.
const HIGH: bool = cfg!(target_arch = "arm") && !THUMB1;

/// 1, for a channel or an alpha with 12 fraction bits.
pub(super) const ONE: u32 = 1 << 12;

/// How far a point is from one texel to the next, with 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Fraction(u32);

impl Fraction {
    /// The low half of `position`.
    #[inline(always)]
    pub fn of(position: u32) -> Self {
        Self(if HIGH { hint::opaque(position << 16) } else { position & 0xFFFF })
    }

    /// The high half of `position`, whose low half is zero.
    #[inline(always)]
    pub fn of_high(position: u32) -> Self {
        Self(if HIGH { position } else { position >> 16 })
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        if HIGH { self.0 >> 16 } else { self.0 }
    }

    /// Shares `whole` between the two texels.
    #[inline(always)]
    pub fn split(self, whole: u32) -> [u32; 2] {
        // All three round alike, and those for chips need no constant.
        let share = hint::barrier(if THUMB1 {
            (hint::opaque((self.0 * whole) >> 15) + 1) >> 1
        } else if HIGH {
            let product = u64::from(self.0) * u64::from(whole);
            hint::opaque((product >> 32) as u32) + (product as u32 >> 31)
        } else {
            (self.0 * whole + 0x8000) >> 16
        });
        [hint::barrier(whole - share), share]
    }
}

/// The weights of the lower two texels, then of the upper two. They add up to exactly `total`, which is at most 32.
#[inline(always)]
pub(super) fn weights([across, up]: [Fraction; 2], total: u32) -> [[u32; 2]; 2] {
    let rows = up.split(total);
    each!(|i in 0, 1| across.split(rows[i]))
}

/// `sum` plus four values times their [`weights`]. `texel` takes a row and a column.
#[inline(always)]
pub(super) fn weighted_sum(
    weights: [[u32; 2]; 2],
    mut sum: u32,
    mut texel: impl FnMut(usize, usize) -> u32,
) -> u32 {
    each!(|i in 0, 1| each!(|j in 0, 1| sum = hint::barrier(sum.wrapping_add(texel(i, j).wrapping_mul(weights[i][j])))));
    sum
}

/// How much of a pixel is the `solid` ones of its four texels, out of [`ONE`]. On a magnified texture, the 32 steps
/// of [`weights`] would make the edge of a hole jagged.
#[inline(always)]
pub(super) fn coverage(solid: [bool; 4], fractions: [Fraction; 2]) -> u32 {
    let [across, up] = each!(|axis in 0, 1| (fractions[axis].bits() + 32) >> 6);
    let row = |at: usize| u32::from(solid[at]) * (1024 - across) + u32::from(solid[at + 1]) * across;
    (row(0) * (1024 - up) + row(2) * up) >> 8
}

/// The blend of four RGBA8888 texels, each channel out of [`ONE`].
#[inline(always)]
pub(super) fn blend_rgba(texels: [u32; 4], fractions: [Fraction; 2]) -> [u32; 4] {
    let [across, up] = each!(|axis in 0, 1| (fractions[axis].bits() + 128) >> 8);
    // Two channels at a time, in the halves of a word.
    let row = |at: usize, shift: usize| {
        (texels[at] >> shift & 0x00FF_00FF) * (256 - across)
            + (texels[at + 1] >> shift & 0x00FF_00FF) * across
    };
    each!(|c in 0, 1, 2, 3| {
        let [lower, upper] = each!(|i in 0, 1| row(2 * i, c % 2 * 8) >> (c / 2 * 16) & 0xFFFF);
        let level = lower * (256 - up) + upper * up;
        (level + (level >> 8) + 0x900) >> 12
    })
}

/// The channels of one RGBA8888 texel, out of [`ONE`].
#[inline(always)]
pub(super) fn rgba_channels(texel: u32) -> [u32; 4] {
    each!(|c in 0, 1, 2, 3| ((texel >> (8 * c) & 255) * 4112 + 144) >> 8)
}

/// The gain that keeps a cut-out's black holes from darkening its edge: about 1 over the `solid` share of the
/// filter's weights. Both are out of [`ONE`].
#[inline(always)]
pub(super) fn hole_gain(solid: u32) -> u32 {
    // 1 / (1 - x) is nearly (1 + x) (1 + x²) (1 + x⁴).
    let (gap, mut gain) = (ONE - solid.clamp(ONE / 2 - ONE / 16, ONE), ONE);
    let square = (gap * gap) >> 12;
    each!(|k| gain += (gain * [gap, square, (square * square) >> 12][k]) >> 12);
    gain
}

/// The fraction bits of a mipmap level.
pub(super) const LEVEL_BITS: u32 = 8;

/// The base-2 logarithm, within 1/80, with [`LEVEL_BITS`].
#[inline(always)]
pub(super) fn log2(value: u32) -> i32 {
    let zeros = crate::math::wide::quick_leading_zeros(value | 1) % 32;
    let fraction = value << zeros >> 19 & 0xFFF;
    let bulge = (fraction * (4096 - fraction) * 89) >> 20;
    ((31 - zeros) << LEVEL_BITS) as i32 + ((fraction + bulge) >> (12 - LEVEL_BITS)) as i32
}

/// The mipmap level to read out of `count`, and the share of the next with [`LEVEL_BITS`]. The bilinear filter
/// blends two levels, and the other takes the nearest.
#[inline(always)]
pub(super) fn mip_levels(wanted: i32, count: usize, bilinear: bool) -> (u32, u32) {
    let level = wanted.min((count.saturating_sub(1) << LEVEL_BITS) as i32).max(0) as u32;
    match bilinear {
        true => (level >> LEVEL_BITS, level % (1 << LEVEL_BITS)),
        false => ((level + (1 << (LEVEL_BITS - 1))) >> LEVEL_BITS, 0),
    }
}
