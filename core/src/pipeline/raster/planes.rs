//! Values that are linear on the screen.

use super::Triangle;
use crate::Precision;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Ints, each};
use crate::pipeline::geometry::Corner;

/// `origin + x · dx + y · dy`. The sum wraps, and is right inside its triangle.
#[derive(Clone, Copy)]
pub(crate) struct Plane<P: Precision> {
    origin: P::Level,
    pub dx: P::Level,
    dy: P::Level,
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
pub(crate) struct Gradients<'a, P> {
    /// The furthest first, then clockwise.
    pub corners: [&'a Corner; 3],
    /// The pixel nearest to the first corner.
    anchor: [i32; 2],
    /// How the weights of the other two corners change with x and with y, and what they are at the anchor.
    factors: [[i64; 2]; 3],
    shift: u32,
    precision: core::marker::PhantomData<P>,
}

impl<'a, P: Precision> Gradients<'a, P> {
    /// `area` is the triangle's, and not zero.
    #[inline(always)]
    pub fn new(triangle: &Triangle<'a, P>, area: i64) -> Self {
        let [a, b, c] = triangle.corners;
        let (b, c) = if area > 0 { (b, c) } else { (c, b) };
        let corners @ [a, b, c] = match (b.z < a.z && b.z <= c.z, c.z < a.z) {
            (true, _) => [b, c, a],
            (_, true) => [c, a, b],
            _ => [a, b, c],
        };
        let (zeros, top_bits) = if P::FINE {
            let zeros = (area.unsigned_abs() | 1).leading_zeros().min(63);
            (zeros, (area.unsigned_abs() << zeros >> 32) as u32)
        } else {
            let area = (area as i32).unsigned_abs();
            let zeros = leading_zeros(area) % 32;
            (zeros + 32, area << zeros)
        };
        let inverse = P::reciprocal(top_bits) as i32;
        let anchor = [a.x, a.y].map(|at| (at + (1 << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS);
        let (across, down) = ((anchor[0] << P::SUBPIXEL_BITS) - a.x, (anchor[1] << P::SUBPIXEL_BITS) - a.y);
        let (with_x, with_y) = ([c.y - a.y, a.y - b.y], [a.x - c.x, b.x - a.x]);
        let over_area = |length: i32| P::determinant(length, inverse, 0, 0);
        let at_anchor =
            |i: usize| mul_wide(with_x[i] * across + with_y[i] * down, inverse) >> P::SUBPIXEL_BITS;
        Self {
            corners,
            anchor,
            factors: [with_x.map(over_area), with_y.map(over_area), [at_anchor(0), at_anchor(1)]],
            shift: 63 + P::FRACTION_BITS - zeros - P::SUBPIXEL_BITS - P::LEVEL_BITS,
            precision: core::marker::PhantomData,
        }
    }

    /// The plane through `values` at [`Gradients::corners`], which differ by less than 2^31.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn plane(&self, values: &Ints) -> Plane<P> {
        let (first, second) = (values[1].wrapping_sub(values[0]), values[2].wrapping_sub(values[0]));
        let [dx, dy, rise] = each(|i| P::level(first, second, self.factors[i], self.shift));
        let at_anchor = P::advance(P::to_level(values[0]), rise, 1);
        Plane { origin: P::advance(P::advance(at_anchor, dx, -self.anchor[0]), dy, -self.anchor[1]), dx, dy }
    }

    /// Each corner's 1 / distance, scaled so that the largest has 29 bits.
    #[inline(always)]
    pub fn perspective(&self) -> Ints {
        let nearness = each(|i| self.corners[i].z as u32);
        let zeros = leading_zeros(nearness[0] | nearness[1] | nearness[2]) % 32;
        each(|i| ((nearness[i] << zeros) >> 3) as i32 | 1)
    }

    /// Which corner is nearest. Lanes are measured from it, to be most exact where pixels are largest.
    #[inline(always)]
    pub fn nearest(&self) -> usize {
        if self.corners[1].z >= self.corners[2].z { 1 } else { 2 }
    }
}
