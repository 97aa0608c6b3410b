//! Walks a triangle's edges, row by row.

use core::ops::Range;

use super::Span;
use crate::Precision;
use crate::asset::Face;
use crate::math::each;
use crate::math::hint::{keep_rolled, opaque};
use crate::math::wide::small_ratio;
use crate::pipeline::geometry::project::doubled_area;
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
fn ceil<P: Precision>(position: i32) -> i32 {
    (position + (1 << P::SUBPIXEL_BITS) - 1) >> P::SUBPIXEL_BITS
}

impl<'a, P: Precision> Triangle<'a, P> {
    #[inline(always)]
    pub fn new(corners: &'a Corners<P>, face: Face) -> Self {
        let indices = face.indices();
        let [a, b, c] = each!(|i| &corners[indices[i]]);
        let corners = match (a.place < b.place, b.place < c.place, a.place < c.place) {
            (true, true, _) => [a, b, c],
            (true, false, true) => [a, c, b],
            (true, false, false) => [c, a, b],
            (false, true, true) => [b, a, c],
            (false, true, false) => [b, c, a],
            (false, false, _) => [c, b, a],
        };
        Self { corners }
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
        doubled_area::<P>(each!(|i| self.corners[i].place))
    }

    /// Fills `spans` for the rows from `first` on, which the triangle crosses. The first row's
    /// columns get `origin` added, and each next row's `stride` more.
    #[inline(always)]
    pub fn walk<E: Edge>(&self, first: i32, [mut origin, stride]: [i32; 2], spans: &mut [Span]) {
        let ([top, middle, bottom], short_side) = (self.points(), usize::from(self.area() > 0));
        let upper = ((ceil::<P>(middle[1]) - first).max(0) as usize).min(spans.len());
        let (upper_spans, lower_spans) = spans.split_at_mut(upper);
        let reference = E::reference(top, middle, bottom);
        origin += reference;
        let mut long = E::new::<P>(top, bottom, first, reference);
        each!(|half in 0, 1| {
            let (from, to, row, spans) = match half {
                0 => (top, middle, first, &mut *upper_spans),
                _ => (middle, bottom, first + upper as i32, &mut *lower_spans),
            };
            if !spans.is_empty() {
                let mut short = E::new::<P>(from, to, row, reference);
                for span in spans {
                    span[short_side] = origin + short.step();
                    span[1 - short_side] = origin + long.step();
                    origin += stride;
                    keep_rolled();
                }
            }
        });
    }

    /// [`Triangle::walk`], for a triangle of any size.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn walk_long(&self, first: i32, origin_and_stride: [i32; 2], spans: &mut [Span]) {
        self.walk::<LongEdge>(first, origin_and_stride, spans);
    }
}

/// Where an edge crosses one row after another.
pub(crate) trait Edge {
    /// The column that a triangle's edges count from.
    fn reference(a: Point, b: Point, c: Point) -> i32;
    /// At `row`, which the edge crosses.
    fn new<P: Precision>(from: Point, to: Point, row: i32, reference: i32) -> Self;
    /// The first pixel at or right of the crossing; then on to the next row.
    fn step(&mut self) -> i32;
}

/// An edge of any length: a quotient and a remainder, as in Bresenham's algorithm.
struct LongEdge {
    x: i32,
    /// The remainder, less `height`: it carries when it stops being negative.
    rest: i32,
    step: i32,
    rest_step: i32,
    height: i32,
}

impl Edge for LongEdge {
    #[inline(always)]
    fn reference(_: Point, _: Point, _: Point) -> i32 {
        0
    }

    #[inline(always)]
    fn new<P: Precision>(from: Point, to: Point, row: i32, _reference: i32) -> Self {
        let (width, height, unit) = (to[0] - from[0], to[1] - from[1], 1 << P::SUBPIXEL_BITS);
        // ceil(x) times the height, in sub-pixels from the pixel at or before `from`.
        let scaled = P::determinant(row * unit - from[1], width, -(from[0] & (unit - 1)) - unit, height) - 1;
        let (x, rest) = P::divide(scaled >> P::SUBPIXEL_BITS, height);
        let (step, rest_step) = P::divide(width.into(), height);
        Self { x: x + (from[0] >> P::SUBPIXEL_BITS), rest: rest - height, step, rest_step, height }
    }

    #[inline(always)]
    fn step(&mut self) -> i32 {
        let x = self.x;
        self.rest += self.rest_step;
        self.x += self.step;
        if self.rest >= 0 {
            self.rest -= self.height;
            self.x += 1;
        }
        x
    }
}

/// An edge of a [`Fast`](crate::Fast) triangle under 32 pixels a side: one addition a row.
///
/// Positions have 21 bits below the sub-pixel. A true crossing is either on a pixel centre or at
/// least 2^21 / 1,023 of those steps from it, and the slope's error adds up to less than half of
/// that. So it finds the same pixels as [`LongEdge`].
pub(crate) struct ShortEdge {
    x: u32,
    step: u32,
}

impl ShortEdge {
    /// The sides of the triangle's box must be below this many sub-pixels.
    pub const LIMIT: i32 = 1024;
}

impl Edge for ShortEdge {
    #[inline(always)]
    fn reference(a: Point, b: Point, c: Point) -> i32 {
        a[0].min(b[0]).min(c[0]) >> 5
    }

    #[inline(always)]
    fn new<P: Precision>(from: Point, to: Point, row: i32, reference: i32) -> Self {
        let slope = small_ratio(to[0] - from[0], to[1] - from[1]) as u32;
        let start = (((from[0] - (reference << 5) + 32) as u32) << 21).wrapping_sub(1024);
        Self { x: start.wrapping_add(slope.wrapping_mul(((row << 5) - from[1]) as u32)), step: slope << 5 }
    }

    #[inline(always)]
    fn step(&mut self) -> i32 {
        let x = (self.x >> 26) as i32;
        self.x = opaque(self.x.wrapping_add(self.step));
        x
    }
}
