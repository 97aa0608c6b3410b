//! Planes through the values at the vertices of a triangle of any size.

use crate::Precision;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Ints, each};
use crate::pipeline::geometry::ScreenVertex;
use crate::pipeline::raster::{Triangle, depth_bias};

/// `origin + x · dx + y · dy`. The sum wraps, and is right inside its triangle.
#[derive(Clone, Copy)]
pub(crate) struct Plane<P: Precision> {
    pub origin: P::Interpolant,
    pub dx: P::Interpolant,
    pub dy: P::Interpolant,
}

impl<P: Precision> Plane<P> {
    /// The value at column 0 of a row.
    #[inline(always)]
    pub fn row(&self, y: i32) -> P::Interpolant {
        P::advance(self.origin, self.dy, y)
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> P::Interpolant {
        P::advance(self.row(y), self.dx, x)
    }

    /// Writes the whole parts of its values from a pixel on.
    #[inline(always)]
    pub fn fill_row(&self, x: i32, y: i32, values: &mut [i32]) {
        let first = self.at(x, y);
        for (i, value) in values.iter_mut().enumerate() {
            *value = P::whole_part(P::advance(first, self.dx, i as i32));
        }
    }
}

/// Turns values at a triangle's vertices into a [`Plane`].
///
/// Planes are anchored at the furthest vertex. Perspective values are smallest there, so that is
/// where rounding would do the most harm.
pub(crate) struct Gradients<'a, P: Precision> {
    /// The furthest first, then clockwise.
    pub vertices: [&'a ScreenVertex<P>; 3],
    /// The pixel nearest to the first vertex.
    anchor: [i32; 2],
    /// For each of the other two vertices: how its weight changes with x and with y, and what it is at the anchor.
    factors: [[P::Interpolant; 3]; 2],
    shift: u32,
}

impl<'a, P: Precision> Gradients<'a, P> {
    /// The triangle must have some area.
    #[inline(always)]
    pub fn new(triangle: &Triangle<'a, P>) -> Self {
        let ([a, b, c], area) = (triangle.vertices, triangle.doubled_area());
        let (b, c) = if area > 0 { (b, c) } else { (c, b) };
        let vertices = if b.depth < a.depth && b.depth <= c.depth {
            [b, c, a]
        } else if c.depth < a.depth {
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
        let [a, b, c] = each!(|i| P::coordinates(vertices[i].position));
        let anchor = each!(|axis in 0, 1| (a[axis] + (1 << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS);
        let [across, down] = each!(|axis in 0, 1| (anchor[axis] << P::SUBPIXEL_BITS) - a[axis]);
        let (with_x, with_y) = ([c[1] - a[1], a[1] - b[1]], [a[0] - c[0], b[0] - a[0]]);
        let shift = 63 + P::FRACTION_BITS - zeros - P::SUBPIXEL_BITS - P::INTERPOLANT_BITS;
        // A large triangle's factors have bits to spare, and a shift below 32 is quicker.
        let excess = if P::FINE { 0 } else { shift.saturating_sub(31) };
        let factors = each!(|j in 0, 1| each!(|i| {
            let factor = match i {
                0 => P::determinant(with_x[j], inverse, 0, 0),
                1 => P::determinant(with_y[j], inverse, 0, 0),
                _ => mul_wide(with_x[j] * across + with_y[j] * down, inverse) >> P::SUBPIXEL_BITS,
            };
            P::factor(if P::FINE { factor } else { (factor as i32 >> excess).into() })
        }));
        Self { vertices, anchor, factors, shift: shift - excess }
    }

    /// The plane through `values` at [`Gradients::vertices`], which differ by less than 2^31.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn plane(&self, values: &Ints) -> Plane<P> {
        let [first, second] = each!(|i in 1, 2| values[i].wrapping_sub(values[0]));
        let [dx, dy, to_anchor] = each!(|i| {
            let Self { factors, shift, .. } = self;
            P::gradient(first, second, [factors[0][i], factors[1][i]], *shift)
        });
        let at_anchor = P::advance(P::to_interpolant(values[0]), to_anchor, 1);
        Plane { origin: P::advance(P::advance(at_anchor, dx, -self.anchor[0]), dy, -self.anchor[1]), dx, dy }
    }

    /// The plane of depth, for [`Precision::depth`].
    #[inline(always)]
    pub fn depth(&self) -> Plane<P> {
        let Plane { origin, dx, dy } = self.plane(&each!(|i| self.vertices[i].depth + depth_bias::<P>()));
        Plane { origin: P::scale_depth(origin), dx: P::scale_depth(dx), dy: P::scale_depth(dy) }
    }

    /// Each vertex's 1 / w, scaled so that the largest has 29 bits.
    #[inline(always)]
    pub fn inverse_w(&self) -> Ints {
        // With an orthographic camera, depths are even, and w is the same everywhere.
        let kept = (self.vertices[0].depth as u32 & 1).wrapping_neg();
        let depths = each!(|i| self.vertices[i].depth as u32 & kept | 1);
        let zeros = leading_zeros(depths[0] | depths[1] | depths[2]) % 32;
        each!(|i| ((depths[i] << zeros) >> 3) as i32 | 1)
    }

    /// Which vertex is nearest. Attributes are measured from it, to be most exact where pixels are largest.
    #[inline(always)]
    pub fn nearest(&self) -> usize {
        if self.vertices[1].depth >= self.vertices[2].depth { 1 } else { 2 }
    }
}
