//! The screen bounds of a meshlet's box under strong perspective, even if part of it is behind the eye.

use super::transform::Transform;
use crate::asset::Meshlet;
use crate::math::Ints;
use crate::math::wide::{mul_short, mul_wide};
use crate::precision::Divisor;
use crate::{Fast, Precision};

/// Covers the rounding of a box, and that of the points which are projected or clipped inside it.
const MARGIN: i32 = 24;

/// A box's three half edges and then its centre, each as its clip-space x or y, and its w. They are at a
/// quarter of their size, so that sums of them fit.
pub(super) struct ProjectedBox([[i32; 2]; 4]);

impl ProjectedBox {
    /// `center` is the meshlet's in clip space, and `axis` is 0 for x or 1 for y.
    #[inline(always)]
    pub fn new<P: Precision>(meshlet: &Meshlet, transform: &Transform, center: &Ints, axis: usize) -> Self {
        Self(bytemuck::must_cast::<[i32; 8], _>(core::array::from_fn(|at| {
            let (edge, row) = (at / 2, if at % 2 == 0 { axis % 2 } else { 2 });
            let Some(&entry) = transform.rows[row].get(edge) else { return center[row] >> 2 };
            (mul_wide(entry, meshlet.half_length(edge, meshlet.radius::<P>())) >> (P::MATRIX_BITS + 2)) as i32
        })))
    }

    /// A bound on `sign` times x / w or y / w for its points ahead of the eye, with 28 fraction bits. It is
    /// at least `-edge`, and 2 in place of anything past `edge`, which has 14 fraction bits and is below 2.
    ///
    /// It starts with a plane through the eye, and turns it to the corner that lies furthest beyond it, until none does.
    #[inline(never)]
    pub fn limit(&self, sign: i32, edge: i32) -> i32 {
        let mut slope = -edge;
        // The furthest corner changes at most three times.
        for _ in 0..5 {
            let (mut beyond, mut distance) = (MARGIN, 0);
            for number in 0..4 {
                let [aside, w] = self.0[number];
                let rise = sign * aside - 4 * mul_short(w, slope);
                let way = if number < 3 { rise >> 31 | 1 } else { 1 };
                (beyond, distance) = (beyond + way * rise, distance + way * w);
            }
            if beyond <= 0 {
                return (slope + 2) << 14;
            } else if beyond >= 2 * distance {
                break;
            }
            slope += (Divisor::<Fast>::shared(distance).ratio(beyond) >> 14) + 4;
            if slope >= edge {
                break;
            }
        }
        1 << 29
    }
}
