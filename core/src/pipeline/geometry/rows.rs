//! Tells whether a point lies above or below a band, in three multiplications and with no projection.

use super::project::Viewport;
use super::transform::ClipTransform;
use crate::Precision;
use crate::math::{Ints, dot, each};

/// The planes through the eye and a band's top and bottom edges, for points near one centre.
#[derive(Clone, Copy)]
pub(crate) struct RowPlanes {
    /// The top and the bottom.
    pub planes: [RowPlane; 2],
}

/// A point is beyond it if its offset times the normal is below the limit.
#[derive(Clone, Copy)]
pub(crate) struct RowPlane {
    normal: Ints,
    limit: i32,
}

impl RowPlanes {
    /// Nothing lies beyond these.
    pub const NONE: Self = Self { planes: [RowPlane { normal: [0; 3], limit: 0 }; 2] };

    /// For offsets from `center` that lie within ±2^14 and count `step` of the grid's steps. The planes stand `margin`
    /// pixels outside the band.
    #[inline(never)]
    pub fn new<P: Precision>(
        to_clip: &ClipTransform,
        viewport: &Viewport,
        (center, step): (&Ints, i32),
        margin: i32,
    ) -> Self {
        // Each is three factors and a constant, with 16 fraction bits.
        let (base, extra_bits) = (to_clip.transform.base::<P>(center), P::MATRIX_BITS - 16);
        let [y, mut w] = each!(|i in 1, 2| {
            let [a, b, c] = to_clip.transform.rows[i].map(|entry| i64::from(entry) * i64::from(step));
            [a, b, c, base[i]].map(|term| term >> extra_bits)
        });
        if to_clip.orthographic.is_some() {
            w = [0, 0, 0, i64::from(to_clip.guard(0)) << 16];
        }
        // In pixels: the guard band's edge, where y is w, and both of the band's edges from the picture's centre.
        let guard = 1 << (viewport.guard_bits - P::SUBPIXEL_BITS);
        let top = (-viewport.center[1] >> P::SUBPIXEL_BITS) - margin;
        let bottom = ((viewport.ends[1] - viewport.center[1]) >> P::SUBPIXEL_BITS) + margin;
        let planes = [(guard, -top), (-guard, bottom)].map(|(of_y, of_w): (i32, i32)| {
            let terms = each!(|i in 0, 1, 2, 3| y[i] * i64::from(of_y) + w[i] * i64::from(of_w));
            let largest = terms[0].unsigned_abs() | terms[1].unsigned_abs() | terms[2].unsigned_abs();
            let dropped = 50u32.saturating_sub(largest.leading_zeros());
            // Each of three factors has lost up to 1.
            let limit = (-(terms[3] >> dropped) - (4 << 14)).clamp(-1 << 30, 1 << 30);
            RowPlane { normal: each!(|i| (terms[i] >> dropped) as i32), limit: limit as i32 }
        });
        Self { planes }
    }

    /// Whether `offset` lies above or below the band.
    #[inline(always)]
    pub fn miss(&self, offset: Ints) -> bool {
        self.planes.iter().any(|plane| !plane.holds(offset))
    }

    /// A bit for each of the first `count` primitives, from the lowest up, that is not wholly above or below the band.
    /// Each has `CORNERS` of the `offsets`.
    #[inline(always)]
    pub fn meeting<const CORNERS: usize>(&self, offsets: &[Ints; 32], count: usize) -> u32 {
        let primitives = offsets.as_chunks::<CORNERS>().0.get(..count).unwrap_or_default();
        match self.planes[0].reached(primitives) {
            0 => 0,
            below_top => below_top & self.planes[1].reached(primitives),
        }
    }
}

impl RowPlane {
    /// Whether `offset` lies on the band's side. Out of range, it gets either answer.
    #[inline(always)]
    pub fn holds(&self, offset: Ints) -> bool {
        dot(offset, self.normal) >= self.limit
    }

    /// A bit for each primitive that has a corner on the band's side.
    #[inline(never)]
    fn reached<const CORNERS: usize>(&self, primitives: &[[Ints; CORNERS]]) -> u32 {
        // A loop that ends by its bit is not unrolled, for which the compiler would divide.
        let (mut bits, mut bit, mut rest) = (0, 1u32, primitives);
        while let (true, [corners, later @ ..]) = (bit != 0, rest) {
            if corners.iter().any(|&offset| self.holds(offset)) {
                bits |= bit;
            }
            (bit, rest) = (bit << 1, later);
        }
        bits
    }
}
