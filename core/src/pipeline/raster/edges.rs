//! Walks a triangle's edges, row by row.

use core::ops::Range;

use super::Span;
use crate::Precision;
use crate::asset::Face;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{for_each_mut, keep_branch, opaque_ref, rolled};
use crate::math::wide::NARROW;
use crate::pipeline::geometry::select::doubled_area;
use crate::pipeline::geometry::{Corner, Corners};

/// A triangle's corners from the top down, and from the left among equals. Everything that follows
/// starts from this order, so the mesh's order changes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Triangle<'a, P: Precision> {
    pub corners: [&'a Corner<P>; 3],
}

/// An x and a y, in sub-pixels.
type Point = [i32; 2];

/// The first pixel centre at or after a sub-pixel position.
#[inline(always)]
pub(super) fn ceil<P: Precision>(position: i32) -> i32 {
    (position + (1 << P::SUBPIXEL_BITS) - 1) >> P::SUBPIXEL_BITS
}

impl<'a, P: Precision> Triangle<'a, P> {
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn new(corners: &'a Corners<P>, face: Face) -> Self {
        let [mut a, mut b, mut c] = each!(|i| &corners[face.index(i)]);
        let order = |upper: &mut &'a Corner<P>, lower: &mut &'a Corner<P>| {
            if lower.place <= upper.place {
                keep_branch();
                core::mem::swap(upper, lower);
            }
        };
        order(&mut a, &mut b);
        order(&mut b, &mut c);
        order(&mut a, &mut b);
        Self { corners: [a, b, c] }
    }

    /// Hands the triangle and its corners' places to `then`. Each of the six orders gets its own copy of
    /// that, which spares moving the corners about.
    #[inline(always)]
    pub fn sorting<T>(
        corners: &'a Corners<P>,
        face: Face,
        mut then: impl FnMut(Self, [P::Place; 3]) -> T,
    ) -> T {
        if COMPACT {
            let triangle = Self::new(corners, face);
            return then(triangle, each!(|i| triangle.corners[i].place));
        }
        let indices = face.indices();
        let corners = each!(|i| &corners[indices[i]]);
        let corners = each!(|i| opaque_ref(corners[i]));
        let places @ [a, b, c] = each!(|i| corners[i].place);
        macro_rules! in_order {
            ($($i:literal),*) => { then(Self { corners: [$(corners[$i]),*] }, [$(places[$i]),*]) };
        }
        match (a < b, b < c, a < c) {
            (true, true, _) => in_order!(0, 1, 2),
            (true, false, true) => in_order!(0, 2, 1),
            (true, false, false) => in_order!(2, 0, 1),
            (false, true, true) => in_order!(1, 0, 2),
            (false, true, false) => in_order!(1, 2, 0),
            (false, false, _) => in_order!(2, 1, 0),
        }
    }

    #[inline(always)]
    pub fn points(&self) -> [Point; 3] {
        each!(|i| P::coordinates(self.corners[i].place))
    }

    /// The rows that it crosses, of a band that has `height`.
    #[inline(always)]
    pub fn rows(&self, height: i32) -> Range<i32> {
        let [top, _, bottom] = self.points();
        ceil::<P>(top[1]).max(0)..ceil::<P>(bottom[1]).min(height)
    }

    /// Twice its area in sub-pixels: positive if the middle corner is on the right.
    #[inline(always)]
    pub fn area(&self) -> i64 {
        doubled_area::<P>(self.corners[0].place, self.corners[1].place, self.corners[2].place)
    }

    /// Fills `spans` for the rows from `first` on, which the triangle crosses.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn walk(&self, first: i32, spans: &mut [Span]) {
        let (points, short_side) = (self.points(), usize::from(self.area() > 0));
        // The long edge, then the upper and the lower of the short ones.
        for edge in rolled(3) {
            let (from, to) = (points[edge / 2], points[2 - edge % 2]);
            let rows =
                (ceil::<P>(from[1]) - first).max(0)..(ceil::<P>(to[1]) - first).min(spans.len() as i32);
            if !rows.is_empty()
                && let Some(spans) = spans.get_mut(rows.start as usize..rows.end as usize)
            {
                walk_edge::<P>(from, to, first + rows.start, short_side ^ usize::from(edge == 0), spans);
            }
        }
    }
}

/// Sets one side of `spans` to the first pixel at or right of an edge, in the rows from `row` on. It
/// keeps a quotient and a remainder, as in Bresenham's algorithm, so it is exact at any length.
#[inline(always)]
fn walk_edge<P: Precision>(from: Point, to: Point, row: i32, side: usize, spans: &mut [Span]) {
    let (width, height, unit) = (to[0] - from[0], to[1] - from[1], 1 << P::SUBPIXEL_BITS);
    // ceil(x) times the height, in sub-pixels from the pixel at or before `from`.
    let scaled = P::determinant(row * unit - from[1], width, -(from[0] & (unit - 1)) - unit, height) - 1;
    let (x, rest) = P::divide(scaled >> P::SUBPIXEL_BITS, height);
    let (step, rest_step) = P::divide(width.into(), height);
    let (mut x, mut rest) = (x + (from[0] >> P::SUBPIXEL_BITS) - step, rest - height - rest_step);
    for_each_mut(
        spans,
        #[inline(always)]
        |span| {
            (x, rest) = (x + step, rest + rest_step);
            if rest >= 0 {
                if NARROW {
                    keep_branch();
                }
                (x, rest) = (x + 1, rest - height);
            }
            span[side % 2] = x;
        },
    );
}
