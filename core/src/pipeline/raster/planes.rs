//! Values that are linear on the screen.

use super::{Triangle, depth_bias};
use crate::Precision;
use crate::math::compact::{afresh, looped};
use crate::math::hint::{keep_branch, opaque};
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Ints, each};
use crate::pipeline::geometry::Corner;

/// `origin + x · dx + y · dy`. The sum wraps, and is right inside its triangle.
#[derive(Clone, Copy)]
pub(crate) struct Plane<P: Precision> {
    pub origin: P::Level,
    pub dx: P::Level,
    pub dy: P::Level,
}

impl<P: Precision> Plane<P> {
    pub fn zero() -> Self {
        Self { origin: P::to_level(0), dx: P::to_level(0), dy: P::to_level(0) }
    }

    /// The value at column 0 of a row.
    #[inline(always)]
    pub fn row(&self, y: i32) -> P::Level {
        P::advance(self.origin, self.dy, y)
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> P::Level {
        P::advance(self.row(y), self.dx, x)
    }
}

/// Turns values at a triangle's corners into a [`Plane`].
///
/// Planes are anchored at the furthest corner. Perspective values are smallest there, so that is
/// where rounding would do the most harm.
pub(crate) struct Gradients<'a, P: Precision> {
    /// The furthest first, then clockwise.
    pub corners: [&'a Corner<P>; 3],
    /// The pixel nearest to the first corner.
    anchor: [i32; 2],
    /// For each of the other two corners: how its weight changes with x and with y, and what it is at the anchor.
    factors: [[P::Level; 3]; 2],
    shift: u32,
}

impl<'a, P: Precision> Gradients<'a, P> {
    /// `area` is the triangle's, and not zero.
    #[inline(always)]
    pub fn new(triangle: &Triangle<'a, P>, area: i64) -> Self {
        let [a, b, c] = triangle.corners;
        let (b, c) = if area > 0 { (b, c) } else { (c, b) };
        let corners = if b.z < a.z && b.z <= c.z {
            keep_branch();
            [b, c, a]
        } else if c.z < a.z {
            keep_branch();
            [c, a, b]
        } else {
            [a, b, c]
        };
        let (zeros, top_bits) = if P::FINE {
            let zeros = (area.unsigned_abs() | 1).leading_zeros();
            (zeros, (area.unsigned_abs() << zeros >> 32) as u32)
        } else {
            let area = (area as i32).unsigned_abs();
            let zeros = leading_zeros(area) % 32;
            (zeros + 32, area << zeros)
        };
        let inverse = P::reciprocal(top_bits) as i32;
        let [a, b, c] = each!(|i| P::coordinates(corners[i].place));
        let anchor = each!(|axis in 0, 1| (a[axis] + (1 << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS);
        let [across, down] = each!(|axis in 0, 1| (anchor[axis] << P::SUBPIXEL_BITS) - a[axis]);
        let (with_x, with_y) = ([c[1] - a[1], a[1] - b[1]], [a[0] - c[0], b[0] - a[0]]);
        let shift = 63 + P::FRACTION_BITS - zeros - P::SUBPIXEL_BITS - P::LEVEL_BITS;
        // A large triangle's factors have bits to spare, and a shift below 32 is quicker.
        let excess = if P::FINE { 0 } else { shift.saturating_sub(31) };
        let factors = looped!(|j in 0, 1| each!(|i| {
            let factor = match i {
                0 => P::determinant(with_x[j], inverse, 0, 0),
                1 => P::determinant(with_y[j], inverse, 0, 0),
                _ => mul_wide(with_x[j] * across + with_y[j] * down, inverse) >> P::SUBPIXEL_BITS,
            };
            P::factor(if P::FINE { factor } else { (factor as i32 >> excess).into() })
        }));
        Self { corners, anchor, factors, shift: shift - excess }
    }

    /// The plane through `values` at [`Gradients::corners`], which differ by less than 2^31.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn plane(&self, values: &Ints) -> Plane<P> {
        let [first, second] = each!(|i in 1, 2| values[i].wrapping_sub(values[0]));
        let [dx, dy, rise] = looped!(|i| {
            let Self { factors, shift, .. } = afresh(self);
            P::level(first, second, [factors[0][i], factors[1][i]], *shift)
        });
        let at_anchor = P::advance(P::to_level(values[0]), rise, 1);
        Plane { origin: P::advance(P::advance(at_anchor, dx, -self.anchor[0]), dy, -self.anchor[1]), dx, dy }
    }

    /// The plane of nearness, whose levels [`Precision::depth`] takes.
    #[inline(always)]
    pub fn depth(&self) -> Plane<P> {
        let plane = self.plane(&each!(|i| self.corners[i].z + depth_bias::<P>()));
        // In `Fast`, depth is the high half of a level.
        let scaled = |level| if P::FINE { level } else { P::advance(P::to_level(0), level, 4) };
        Plane { origin: scaled(plane.origin), dx: scaled(plane.dx), dy: scaled(plane.dy) }
    }

    /// Each corner's 1 / distance, scaled so that the largest has 29 bits.
    #[inline(always)]
    pub fn perspective(&self) -> Ints {
        // With an orthographic camera, all are even and count alike.
        let kept = opaque((self.corners[0].z as u32 & 1).wrapping_neg());
        let nearness = each!(|i| self.corners[i].z as u32 & kept | 1);
        let zeros = leading_zeros(nearness[0] | nearness[1] | nearness[2]) % 32;
        each!(|i| ((nearness[i] << zeros) >> 3) as i32 | 1)
    }

    /// Which corner is nearest. Lanes are measured from it, to be most exact where pixels are largest.
    #[inline(always)]
    pub fn nearest(&self) -> usize {
        if self.corners[1].z >= self.corners[2].z { 1 } else { 2 }
    }
}
