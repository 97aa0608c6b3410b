//! Tells whether a point lies above or below a band, in three multiplications and with no projection.

use super::project::Viewport;
use super::transform::ClipTransform;
use crate::Precision;
use crate::math::{Ints, dot, each};

/// The planes through the eye and a band's top and bottom edges, for points near one centre.
#[derive(Clone, Copy)]
pub(crate) struct RowPlanes {
    /// A point is beyond a plane if its offset times the normal is below the limit.
    normals: [Ints; 2],
    limits: [i32; 2],
}

impl RowPlanes {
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
            (each!(|i| (terms[i] >> dropped) as i32), limit as i32)
        });
        Self { normals: planes.map(|plane| plane.0), limits: planes.map(|plane| plane.1) }
    }

    /// Whether all of these offsets lie above the band, or all below it.
    #[inline(always)]
    pub fn miss<const COUNT: usize>(&self, offsets: &[Ints; COUNT]) -> bool {
        let are_beyond =
            |side: usize| offsets.iter().all(|&offset| dot(offset, self.normals[side]) < self.limits[side]);
        are_beyond(0) || are_beyond(1)
    }
}
