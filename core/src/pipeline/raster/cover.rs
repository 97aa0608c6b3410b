//! The pixels of a small [`Fast`](crate::Fast) triangle, as trapezoids whose edges take one
//! addition a row.

use bytemuck::{Pod, Zeroable};

use crate::math::hint::{keep_rolled, opaque, opaque_slice, park, parked};
use crate::math::wide::{NARROW, SMALL_DIVISORS, long_ratio, small_ratio};
use crate::math::{each, magnitude};

/// A triangle from the top down. Its anchor is the first pixel at or past the top corner in both
/// directions, and its rows and columns count from there.
#[derive(Clone, Copy)]
pub(crate) struct Shape(
    /// The place of the top corner, and the differences of the middle and the bottom one from it.
    pub [i32; 3],
);

impl Shape {
    /// For a [`Cover`], its box must be below this many sub-pixels a side, or it must be within 1,024.
    pub const LIMIT: u32 = 1984;

    /// Whether its corners lie at most `reach` sub-pixels to either side of the top one, and less than
    /// twice that below it. `reach` is a power of two.
    #[inline(always)]
    pub fn is_within(&self, reach: u32) -> bool {
        let raised = each!(|i in 1, 2| reach.wrapping_add_signed(self.0[i]));
        (raised[0] | raised[1]) & !((2 * reach - 1) * 0x1_0001) == 0
    }

    /// From the top corner to the middle one (0) or the bottom one (1), in sub-pixels.
    #[inline(always)]
    pub fn side(&self, which: usize) -> [i32; 2] {
        let place = self.0[1 + which];
        [(place as i16).into(), ((place as u32).wrapping_add(0x8000) >> 16) as i32]
    }

    /// Both, ready in registers.
    #[inline(always)]
    pub fn sides(&self) -> [[i32; 2]; 2] {
        each!(|i in 0, 1| each!(|axis in 0, 1| opaque(self.side(i)[axis] as u32) as i32))
    }

    /// The top corner, 31 sub-pixels on, with the bias that a stored x has.
    #[inline(always)]
    fn raised(&self, axis: usize) -> i32 {
        [self.0[0] & 0xFFFF, self.0[0] >> 16][axis] + 31
    }

    /// The longer side of its box, in sub-pixels.
    #[inline(always)]
    pub fn longer_side(&self) -> u32 {
        let [b, c] = self.sides();
        magnitude(b[0]).max(magnitude(c[0])).max(magnitude(c[0] - b[0])).max(c[1] as u32)
    }

    /// The anchor's column and row in the band.
    #[inline(always)]
    pub fn anchor(&self) -> [i32; 2] {
        [(self.raised(0) >> 5) - (1 << 10), self.raised(1) >> 5]
    }

    /// From the top corner to the anchor, in sub-pixels: below 32.
    #[inline(always)]
    pub fn lead(&self) -> [i32; 2] {
        each!(|axis in 0, 1| !self.raised(axis) & 31)
    }

    /// The first row at or below the middle corner, or the bottom one.
    #[inline(always)]
    fn row_below(&self, side: usize) -> i32 {
        (self.side(side)[1] + (self.raised(1) & 31)) >> 5
    }

    /// The first row that it crosses of a band that has `height`, and the one after the last.
    #[inline(always)]
    pub fn rows(&self, height: i32) -> [i32; 2] {
        let top = self.anchor()[1];
        [(-top).max(0), self.row_below(1).min(height - top)]
    }

    /// Whether it lies between the sides of a band, if it stays within `reach` sub-pixels of its top
    /// corner. `room` is what [`Shape::room`] gave.
    #[inline(always)]
    pub fn clears_sides(&self, reach: u32, room: u32) -> bool {
        (self.anchor()[0] as u32).wrapping_sub(reach / 32 + 2) < room
    }

    /// The columns of a band in which such a shape's anchor may lie.
    #[inline(always)]
    pub fn room(reach: u32, width: i32) -> u32 {
        (width as u32).saturating_sub(reach / 32 * 2 + 3)
    }
}

/// In sub-pixels, from a shape's sides: positive if the middle corner is on the right.
#[inline(always)]
pub(crate) fn doubled_area([b, c]: [[i32; 2]; 2]) -> i32 {
    b[0] * c[1] - c[0] * b[1]
}

/// Rows that lie between two edges.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trapezoid {
    /// The left one, then the right.
    pub edges: [Edge; 2],
    /// The row after its last.
    pub stop: i32,
}

/// One triangle's trapezoids, from the top down, until one stops where its rows end. Only the first may
/// have none of its rows. A triangle has two, and each side of a band can add one to each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cover(pub [Trapezoid; 6]);

impl Cover {
    /// Finds the shape's trapezoids down to row `end`, and returns its [`doubled_area`]. Unless `tall`, it is at most [`SMALL_DIVISORS`] high.
    #[inline(always)]
    pub fn fill(&mut self, shape: &Shape, end: i32, tall: bool) -> i32 {
        let (lead, [b, c], bend) = (shape.lead(), shape.sides(), shape.row_below(0).min(end));
        park(&mut self.0[0].stop, bend);
        park(&mut self.0[1].stop, end);
        // An edge has two words, and the lower trapezoid's are five words on from the upper's.
        let words: &mut [i32; 30] = bytemuck::must_cast_mut(&mut self.0);
        let put = |words: &mut [i32], half: usize, edge: Edge| {
            park(&mut words[5 * half], edge.x);
            park(&mut words[5 * half + 1], edge.step);
        };
        let area = doubled_area([b, c]);
        let long_side = opaque(area as u32 >> 30) as usize & 2;
        let start = opaque((((32 - lead[0]) << 20) - SMALL_DIVISORS) as u32) as i32;
        let (long, side) = (Edge::new(tall, start, c, lead[1]), opaque_slice(&mut words[long_side..][..7]));
        each!(|half in 0, 1| put(side, half, long));
        let side = opaque_slice(&mut words[long_side ^ 2..][..7]);
        if bend < end {
            put(side, 1, Edge::new(tall, start + (b[0] << 20), [c[0] - b[0], c[1] - b[1]], lead[1] - b[1]));
        }
        if bend > 0 {
            put(side, 0, Edge::new(tall, start, b, lead[1]));
        }
        area
    }

    /// Whether it has no pixel in its rows.
    #[inline(always)]
    pub fn is_empty(&self, [mut row, end]: [i32; 2]) -> bool {
        for Trapezoid { edges, stop } in &self.0 {
            while row < *stop {
                if Edge::column(edges[0].after(row).x) < Edge::column(edges[1].after(row).x) {
                    return false;
                }
                row += 1;
                keep_rolled();
            }
            if row == end {
                break;
            }
            keep_rolled();
        }
        true
    }

    /// Cuts the trapezoids to the columns from `left` to before `right`, from `row` on. False if no pixel is left.
    #[inline(never)]
    pub fn crop(&mut self, mut row: i32, left: i32, right: i32) -> bool {
        let (whole, limits) =
            ([self.0[0], self.0[1]], each!(|side in 0, 1| [left, right][side].clamp(-63, 63)));
        let (mut last, mut any) = (usize::MAX, false);
        for trapezoid in &whole {
            let mut before = None;
            while row < trapezoid.stop {
                let [start, end] = each!(|side in 0, 1| Edge::column(trapezoid.edges[side].after(row).x));
                let beyond = [start < limits[0], end > limits[1]];
                any |= start.max(limits[0]) < end.min(limits[1]);
                last = last.wrapping_add((before.replace(beyond) != Some(beyond)).into());
                row += 1;
                let edges = each!(|side in 0, 1| if beyond[side] { Edge { x: limits[side] << 25, step: 0 } } else { trapezoid.edges[side] });
                self.0[last.min(5)] = Trapezoid { edges, stop: row };
                keep_rolled();
            }
        }
        any
    }
}

/// Where an edge crosses each row.
///
/// Positions have 20 bits below the sub-pixel, and wrap outside the edge's own rows. A true crossing is
/// either on a pixel centre or at least 2^20 / height of those steps from it, and the slope's error adds
/// up to less than half of that. So it finds the same pixels as [`Triangle::walk`](super::Triangle::walk).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Edge {
    /// In row 0, from the pixel before the anchor.
    pub x: i32,
    pub step: i32,
}

impl Edge {
    /// The edge that runs along `side` from `start`, which is `down` sub-pixels above row 0.
    #[inline(always)]
    fn new(tall: bool, start: i32, [width, height]: [i32; 2], down: i32) -> Self {
        if !tall && !NARROW {
            #[expect(unsafe_code, reason = "checking costs a mesh of tiny triangles a hundredth")]
            // SAFETY: an edge that crosses a row has some height, and `Cover::fill` states the most.
            unsafe {
                core::hint::assert_unchecked((1..=SMALL_DIVISORS).contains(&height))
            };
        }
        if let Some(slope) = small_ratio(width, height) {
            return Self { x: start.wrapping_add(slope.wrapping_mul(down)), step: slope << 5 };
        }
        core::hint::cold_path();
        // Over more rows, the step needs the five bits that a slope lacks.
        let step = long_ratio(width, height);
        Self { x: (start + SMALL_DIVISORS - 256).wrapping_add((step >> 5) * (down & 31)), step }
            .after(down >> 5)
    }

    #[inline(always)]
    pub fn parked(&self) -> Self {
        Self { x: parked(&self.x), step: parked(&self.step) }
    }

    #[inline(always)]
    pub fn after(self, rows: i32) -> Self {
        Self { x: self.x.wrapping_add(self.step.wrapping_mul(rows)), ..self }
    }

    /// The first pixel at or right of a crossing.
    #[inline(always)]
    pub fn column(x: i32) -> i32 {
        x >> 25
    }
}
