//! Projects single points of a live or a streamed mesh, with 32-bit products.

use super::project::Viewport;
use super::transform::ClipTransform;
use crate::Precision;
use crate::math::wide::leading_zeros;
use crate::math::{Ints, dot, each, magnitude};
use crate::precision::Divisor;

/// A perspective transform whose matrix is rounded to 15 bits. That moves a point by up to a step or two of
/// its grid, which is about what storing it did. It would open cracks between triangles.
pub(crate) struct RoughProjection {
    rows: [Ints; 3],
    /// Where the centre lands, and the fraction bits of a row times an offset.
    base: Ints,
    fraction_bits: u32,
    near: i32,
    /// From the near plane to the far one.
    range: u32,
    viewport: Viewport,
}

impl RoughProjection {
    /// For offsets from `center` within ±2^14, in a precision other than `Fine`.
    #[inline(never)]
    pub fn new<P: Precision>(to_clip: &ClipTransform, viewport: &Viewport, center: &Ints) -> Self {
        let rows = &to_clip.transform.rows;
        let largest = rows.as_flattened().iter().fold(0, |all, &entry| all | magnitude(entry));
        let shift = 17u32.saturating_sub(leading_zeros(largest)).min(16);
        Self {
            rows: rows.map(|row| row.map(|entry| (entry + (1 << shift >> 1)) >> shift)),
            base: to_clip.transform.point::<P>(center),
            fraction_bits: 16 - shift,
            near: to_clip.near,
            range: to_clip.far.abs_diff(to_clip.near),
            viewport: *viewport,
        }
    }

    /// A point's x, y and depth. `None` if it is too near, too far, or well outside the guard band.
    #[inline(always)]
    pub fn project<P: Precision>(&self, offset: Ints) -> Option<Ints> {
        let [x, y, w] =
            each!(|i| self.base[i].wrapping_add(dot(self.rows[i], offset).wrapping_shr(self.fraction_bits)));
        let is_inside =
            w.wrapping_sub(self.near) as u32 <= self.range && (magnitude(x) | magnitude(y)) >> 1 < w as u32;
        is_inside.then(|| self.viewport.divide([x, y], Divisor::<P>::new(w)))
    }
}
