//! A triangle's vertices in order, and its edges row by row.

use core::ops::Range;

use crate::Precision;
use crate::asset::Face;
use crate::math::{DESKTOP, each, hint};
use crate::pipeline::geometry::select::doubled_area;
use crate::pipeline::geometry::{ScreenVertex, Vertices};

/// A triangle's vertices from the top down, and from the left among equals. Everything that follows
/// starts from this order, so the mesh's order changes nothing.
#[derive(Clone, Copy)]
pub(crate) struct Triangle<'a, P: Precision> {
    pub vertices: [&'a ScreenVertex<P>; 3],
}

/// A triangle's first column in a row, and the one after its last.
pub(crate) type Span = [i32; 2];

/// Cuts `spans` to the picture's columns, and copies of them to the band's. A band that is narrower than the
/// picture tests less of each span than is interpolated.
#[inline(never)]
pub(crate) fn crop(spans: &mut [Span], cropped: &mut [Span], limits: &[Span; 2]) {
    let within = |span: Span, [left, right]: Span| [span[0].max(left), span[1].min(right)];
    for (span, copy) in spans.iter_mut().zip(cropped) {
        *span = within(*span, limits[0]);
        *copy = within(*span, limits[1]);
        hint::keep_rolled();
    }
}

/// An x and a y, in sub-pixels.
type Point = [i32; 2];

/// The first pixel centre at or after a sub-pixel position.
#[inline(always)]
fn ceil<P: Precision>(position: i32) -> i32 {
    (position + (1 << P::SUBPIXEL_BITS) - 1) >> P::SUBPIXEL_BITS
}

impl<'a, P: Precision> Triangle<'a, P> {
    #[inline]
    pub fn new(vertices: &'a Vertices<P>, face: Face) -> Self {
        Self::sorted(vertices, face, |triangle, _| triangle)
    }

    /// Hands the triangle and its vertices' positions to `then`. Each of the six orders gets its own copy of
    /// that, which spares moving the vertices between registers.
    #[inline(always)]
    pub fn sorted<T>(
        vertices: &'a Vertices<P>,
        face: Face,
        mut then: impl FnMut(Self, [P::Position; 3]) -> T,
    ) -> T {
        let vertices = each!(|i| &vertices[face.index(i)]);
        let vertices = each!(|i| hint::barrier_ref(vertices[i]));
        let positions @ [a, b, c] = each!(|i| vertices[i].position);
        macro_rules! in_order {
            ($($i:literal),*) => { then(Self { vertices: [$(vertices[$i]),*] }, [$(positions[$i]),*]) };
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
        each!(|i| P::coordinates(self.vertices[i].position))
    }

    /// The rows that it crosses, of a band that has `height`.
    #[inline(always)]
    pub fn rows(&self, height: i32) -> Range<i32> {
        let [top, _, bottom] = self.points();
        ceil::<P>(top[1]).max(0)..ceil::<P>(bottom[1]).min(height)
    }

    /// Twice its area in sub-pixels: positive if the middle vertex is on the right.
    #[inline(always)]
    pub fn doubled_area(&self) -> i64 {
        doubled_area::<P>(each!(|i| self.vertices[i].position))
    }

    /// Fills `spans` for the rows from `first` on, which the triangle crosses.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn walk(&self, first: i32, spans: &mut [Span]) {
        let (points, short_side) = (self.points(), usize::from(self.doubled_area() > 0));
        // The long edge, then the upper and the lower of the short ones.
        for edge in 0..if DESKTOP { 3 } else { hint::opaque(3) } {
            let (from, to) = (points[edge / 2 % 2], points[2 - edge % 2]);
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
    hint::for_each_mut(
        spans,
        #[inline(always)]
        |span| {
            (x, rest) = (x + step, rest + rest_step);
            if rest >= 0 {
                (x, rest) = (x + 1, rest - height);
            }
            span[side % 2] = x;
        },
    );
}
