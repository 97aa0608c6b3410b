//! The mipmap level at each pixel of a triangle.
//!
//! A texture coordinate's change from one pixel to the next, over w, is linear in that coordinate. So it is
//! interpolated like any other attribute.

use crate::Precision;
use crate::math::wide::mul_wide;
use crate::math::{Ints, each, magnitude};
use crate::pipeline::shade::filter::{LEVEL_BITS, log2};

/// The texels that u and v change with x and with y, over w, in units of `2^exponent`.
#[derive(Clone, Copy)]
pub(super) struct UvDerivatives {
    attributes: [Ints; 4],
    exponent: i32,
}

impl UvDerivatives {
    /// For a triangle with these steps of its weights along x and y, and these attributes for u and v.
    #[inline(never)]
    pub fn new(steps: &[Ints; 2], uv: [&Ints; 2], size: [u16; 2], uv_bits: u32) -> Self {
        let wide: [[i64; 3]; 4] = core::array::from_fn(|index| {
            let ([first, second, sum], &[_, a, b]) = (steps[index / 2], uv[index % 2]);
            [mul_wide(a, first).wrapping_add(mul_wide(b, second)), -mul_wide(a, sum), -mul_wide(b, sum)]
                .map(|value| (value >> 16) * i64::from(size[index % 2]))
        });
        let widest = wide.as_flattened().iter().fold(0, |all, value| all | value.unsigned_abs());
        let shift = 36u32.saturating_sub(widest.leading_zeros());
        let attributes = wide.map(|attribute| attribute.map(|value| (value >> shift) as i32));
        Self { attributes, exponent: (shift + 16) as i32 - uv_bits as i32 }
    }

    /// The base-2 logarithm of the most texels that a pixel spans along either side of the texture.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn level<P: Precision>(&self, shares: [u32; 2], inverse_w: i32) -> i32 {
        let [a, b, c, d] = each!(|j in 0, 1, 2, 3| {
            let [base, first, second] = self.attributes[j];
            magnitude(base.wrapping_add(P::weighted_sum(first, shares[0], second, shares[1])))
        });
        log2(a.max(b).max(c).max(d)) - log2(inverse_w as u32) + (self.exponent << LEVEL_BITS)
    }
}
