//! Walks a triangle's edges, row by row.

use core::marker::PhantomData;
use core::ops::Range;

use super::{Span, keep_rolled};
use crate::Precision;
use crate::math::wide::small_ratio;
use crate::pipeline::geometry::{Corner, Corners, Face};

/// A triangle's corners from the top down, and from the left among equals. Everything that follows
/// starts from this order, so the mesh's order changes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Triangle<'a, P> {
    pub corners: [&'a Corner; 3],
    precision: PhantomData<P>,
}

/// The first pixel centre at or after a sub-pixel position.
#[inline(always)]
fn ceil<P: Precision>(position: i32) -> i32 {
    (position + (1 << P::SUBPIXEL_BITS) - 1) >> P::SUBPIXEL_BITS
}

impl<'a, P: Precision> Triangle<'a, P> {
    #[inline(always)]
    pub fn new(corners: &'a Corners, face: Face) -> Self {
        let keyed = |index: u8| {
            let corner = corners.at(index);
            let key = if P::FINE {
                (i64::from(corner.y) << 32) + i64::from(corner.x)
            } else {
                ((corner.y << 15) + corner.x).into()
            };
            (key, corner)
        };
        let order = |a: (i64, &'a Corner), b: (i64, &'a Corner)| if b.0 < a.0 { (b, a) } else { (a, b) };
        let (a, b) = order(keyed(face[0]), keyed(face[1]));
        let (b, c) = order(b, keyed(face[2]));
        let (a, b) = order(a, b);
        Self { corners: [a.1, b.1, c.1], precision: PhantomData }
    }

    /// The rows that it crosses, of a band that has `height`.
    #[inline(always)]
    pub fn rows(&self, height: i32) -> Range<i32> {
        ceil::<P>(self.corners[0].y).max(0)..ceil::<P>(self.corners[2].y).min(height)
    }

    /// Twice its area in sub-pixels: positive if the middle corner is on the right.
    #[inline(always)]
    pub fn area(&self) -> i64 {
        let [a, b, c] = self.corners;
        P::determinant(b.x - a.x, c.y - a.y, c.x - a.x, b.y - a.y)
    }

    /// Fills `spans` for the rows from `first` on, which the triangle crosses.
    #[inline(always)]
    pub fn walk<E: Edge>(
        &self,
        edge: impl Fn(&Corner, &Corner, i32) -> E,
        bends_right: bool,
        first: i32,
        spans: &mut [Span],
    ) {
        let [top, middle, bottom] = self.corners;
        let upper = ((ceil::<P>(middle.y) - first).max(0) as usize).min(spans.len());
        let (upper_spans, lower_spans) = spans.split_at_mut(upper);
        let mut long = edge(top, bottom, first);
        let mut half = |from, to, row, spans: &mut [Span]| {
            if spans.is_empty() {
                return;
            }
            let mut short = edge(from, to, row);
            for span in spans {
                span[usize::from(bends_right)] = short.step() as i16;
                span[usize::from(!bends_right)] = long.step() as i16;
                keep_rolled();
            }
        };
        half(top, middle, first, upper_spans);
        half(middle, bottom, first + upper as i32, lower_spans);
    }
}

/// Where an edge crosses one row after another.
pub(crate) trait Edge {
    /// The first pixel at or right of the crossing; then on to the next row.
    fn step(&mut self) -> i32;
}

/// An edge of any length: a quotient and a remainder, as in Bresenham's algorithm.
pub(crate) struct LongEdge {
    x: i32,
    /// The remainder, less `height`: it carries when it stops being negative.
    rest: i32,
    step: i32,
    rest_step: i32,
    height: i32,
}

impl LongEdge {
    /// At `row`, which the edge crosses.
    #[inline(always)]
    pub fn new<P: Precision>(from: &Corner, to: &Corner, row: i32) -> Self {
        let (width, height, unit) = (to.x - from.x, to.y - from.y, 1 << P::SUBPIXEL_BITS);
        // ceil(x) times the height, in sub-pixels from the pixel at or before `from`.
        let scaled = P::determinant(row * unit - from.y, width, -(from.x & (unit - 1)) - unit, height) - 1;
        let (x, rest) = P::divide(scaled >> P::SUBPIXEL_BITS, height);
        let (step, rest_step) = P::divide(width.into(), height);
        Self { x: x + (from.x >> P::SUBPIXEL_BITS), rest: rest - height, step, rest_step, height }
    }
}

impl Edge for LongEdge {
    #[inline(always)]
    fn step(&mut self) -> i32 {
        let x = self.x;
        self.rest += self.rest_step;
        let carry = !(self.rest >> 31);
        self.x += self.step - carry;
        self.rest -= self.height & carry;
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
    origin: i32,
}

impl ShortEdge {
    /// The sides of the triangle's box must be below this many sub-pixels.
    pub const LIMIT: i32 = 1024;

    /// At `row`, which the edge crosses. `origin` is the pixel at or before the triangle's left end.
    #[inline(always)]
    pub fn new(from: &Corner, to: &Corner, row: i32, origin: i32) -> Self {
        let slope = small_ratio(to.x - from.x, to.y - from.y) as u32;
        let start = (((from.x - (origin << 5) + 32) as u32) << 21).wrapping_sub(1025);
        Self {
            x: start.wrapping_add(slope.wrapping_mul(((row << 5) - from.y) as u32)),
            step: slope << 5,
            origin,
        }
    }
}

impl Edge for ShortEdge {
    #[inline(always)]
    fn step(&mut self) -> i32 {
        let x = self.origin + (self.x >> 26) as i32;
        self.x = self.x.wrapping_add(self.step);
        x
    }
}
