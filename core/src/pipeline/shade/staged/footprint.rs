//! How many texels a pixel spans, which picks the mipmap level.
//!
//! With W for nearness, W times the change of a texture coordinate from one pixel to the next is
//! linear in that coordinate. So it is interpolated like any other lane.

use crate::Precision;
use crate::math::hint::rolled;
use crate::math::wide::{mul_wide, quick_leading_zeros};
use crate::math::{Ints, each, magnitude};

/// The fraction bits of a level.
pub(super) const LEVEL_BITS: u32 = 8;

/// W times the texels that u and v move with x and with y, in units of `2^exponent`.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    lanes: [Ints; 4],
    exponent: i32,
}

impl Footprint {
    /// For a triangle with these steps of its weights, along x and y, and these lanes of texture coordinates.
    #[inline(never)]
    pub fn fit(&mut self, steps: &[Ints; 2], uv: &[Ints; 2], size: [u16; 2], uv_bits: u32) {
        let (mut wide, mut all) = ([[0; 3]; 4], 0);
        for index in rolled(4) {
            let lane = &mut wide[index];
            let [first, second, sum] = steps[index / 2];
            let ([_, a, b], side) = (uv[index % 2], i64::from(size[index % 2]));
            *lane =
                [mul_wide(a, first).wrapping_add(mul_wide(b, second)), -mul_wide(a, sum), -mul_wide(b, sum)];
            for value in rolled(3) {
                lane[value] = (lane[value] >> 16) * side;
                all |= lane[value].unsigned_abs();
            }
        }
        let shift = 36u32.saturating_sub(all.leading_zeros());
        for index in rolled(12) {
            self.lanes.as_flattened_mut()[index] = (wide.as_flattened()[index] >> shift) as i32;
        }
        self.exponent = (shift + 16) as i32 - uv_bits as i32;
    }

    /// The base-2 logarithm of the most texels that a pixel spans along either side of the texture.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn level<P: Precision>(&self, shares: [u32; 2], nearness: i32) -> i32 {
        let [a, b, c, d] = each!(|j in 0, 1, 2, 3| {
            let [base, first, second] = self.lanes[j];
            magnitude(base.wrapping_add(P::blend(first, shares[0], second, shares[1])))
        });
        logarithm(a.max(b).max(c).max(d)) - logarithm(nearness as u32) + (self.exponent << LEVEL_BITS)
    }
}

/// Within 1/80, with [`LEVEL_BITS`].
#[inline(always)]
fn logarithm(value: u32) -> i32 {
    let zeros = quick_leading_zeros(value | 1) % 32;
    let fraction = value << zeros >> 19 & 0xFFF;
    let bulge = (fraction * (4096 - fraction) * 89) >> 20;
    ((31 - zeros) << LEVEL_BITS) as i32 + ((fraction + bulge) >> (12 - LEVEL_BITS)) as i32
}
