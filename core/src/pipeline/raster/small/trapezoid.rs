//! The pixels of a small triangle, as trapezoids whose edges take one addition a row.

use bytemuck::{Pod, Zeroable};

use crate::math::wide::{RATIO_EXCESS, SMALL_DIVISORS, THUMB1, divide, long_ratio, small_ratio};
use crate::math::{each, hint, min_max};

/// The packed position of a triangle's top vertex, and the differences of the middle and the bottom one from it.
#[derive(Clone, Copy)]
pub(super) struct Positions(pub [i32; 3]);

impl Positions {
    /// What a packed x has added to it, in pixels.
    pub const COLUMN_BIAS: i32 = 1 << 10;

    /// Whether the vertices lie at most `reach` sub-pixels to either side of the top one, and less than
    /// 1,024 below it. `reach` is a power of two.
    #[inline(always)]
    pub fn are_within(&self, reach: u32) -> bool {
        let shifted = each!(|i in 1, 2| reach.wrapping_add_signed(self.0[i]));
        (shifted[0] | shifted[1]) & !(1023 << 16 | (2 * reach - 1)) == 0
    }

    /// Whether the vertices lie between the first and the last pixel centre of a band that is `width` wide.
    #[inline(always)]
    pub fn lie_within_columns(&self, width: i32) -> bool {
        let top = self.0[0].wrapping_sub(Self::COLUMN_BIAS << 5);
        let is_within = |packed: i32| i32::from(packed as u16) < (width - 1) << 5;
        is_within(top) && is_within(top.wrapping_add(self.0[1])) && is_within(top.wrapping_add(self.0[2]))
    }

    /// The top vertex's x (0) or y (1) plus 31 sub-pixels, for rounding up.
    #[inline(always)]
    fn rounding_up(&self, axis: usize) -> i32 {
        hint::opaque([self.0[0] & 0xFFFF, self.0[0] >> 16][axis] + 31)
    }

    /// The first pixel at or past the top vertex in both directions: its column in the band plus
    /// [`Positions::COLUMN_BIAS`] (0), or its row (1). A triangle's own rows and columns count from there.
    #[inline(always)]
    pub fn anchor(&self, axis: usize) -> i32 {
        self.rounding_up(axis) >> 5
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        let side =
            |packed: i32| [(packed as i16).into(), ((packed as u32).wrapping_add(0x8000) >> 16) as i32];
        Shape {
            to_anchor: each!(|axis in 0, 1| hint::opaque(!self.rounding_up(axis) & 31)),
            sides: each!(|i in 1, 2| each!(|axis in 0, 1| hint::opaque(side(self.0[i])[axis]))),
        }
    }
}

/// A triangle from the top down, in sub-pixels.
#[derive(Clone, Copy, Default, Zeroable, Pod)]
#[repr(C)]
pub(super) struct Shape {
    /// From the top vertex to the [anchor](Positions::anchor): below 32.
    pub to_anchor: [i32; 2],
    /// From the top vertex to the middle and the bottom one.
    pub sides: [[i32; 2]; 2],
}

impl Shape {
    /// For [`Trapezoids`], its box must be below this many sub-pixels wide, or it must be within 1,024.
    pub const LIMIT: u32 = 1984;
    /// Its width and its height together must be below this many.
    pub const TALL_LIMIT: u32 = 4096;
    /// Over fewer sub-pixels than this, the rounding of steps is too small to matter.
    pub const SHORT: u32 = 1024;

    /// How far left and right of the top vertex it reaches.
    #[inline(always)]
    pub fn left_and_right(&self) -> [i32; 2] {
        let [b, c] = self.sides;
        min_max(0, b[0], c[0]).into()
    }

    /// The first row at or below the middle vertex (0), or the bottom one (1).
    #[inline(always)]
    pub fn row_below(&self, which: usize) -> i32 {
        (self.sides[which][1] + (self.to_anchor[1] ^ 31)) >> 5
    }

    /// Positive if the middle vertex is on the right.
    #[inline(always)]
    pub fn doubled_area(&self) -> i32 {
        let [b, c] = self.sides;
        b[0] * c[1] - c[0] * b[1]
    }
}

/// Rows that lie between two edges.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Trapezoid {
    /// The left one, then the right.
    pub edges: [Edge; 2],
    /// The row after its last.
    pub stop: i32,
}

/// One triangle's trapezoids, from the top down, until one stops where its rows end. Only the first may
/// have none of its rows. A triangle has two, and each side of a band can add one to each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Trapezoids(pub [Trapezoid; 6]);

impl Trapezoids {
    /// Finds the shape's trapezoids down to row `end`, and returns its doubled area. Unless it is `tall`, it is below
    /// 1,024 sub-pixels high.
    #[inline(always)]
    pub fn set(&mut self, shape: &Shape, end: i32, tall: bool) -> i32 {
        let (to_anchor, [b, c], middle) = (shape.to_anchor, shape.sides, shape.row_below(0).min(end));
        let [upper, lower, ..] = &mut hint::barrier_mut(self).0;
        (upper.stop, lower.stop) = (middle, end);
        let area = shape.doubled_area();
        let long_side = hint::opaque(area as u32 >> 31) as usize % 2;
        let start = hint::opaque(((32 - to_anchor[0]) << 20) - RATIO_EXCESS - 1);
        let long = Edge::new(tall, start, c, to_anchor[1]);
        (upper.edges[long_side], lower.edges[long_side]) = (long, long);
        hint::keep_branch();
        if middle < end {
            let side = [c[0] - b[0], c[1] - b[1]];
            lower.edges[long_side ^ 1] = Edge::new(tall, start + (b[0] << 20), side, to_anchor[1] - b[1]);
        }
        if middle > 0 {
            upper.edges[long_side ^ 1] = Edge::new(tall, start, b, to_anchor[1]);
        }
        area
    }

    /// Whether there is no pixel from `row` to before `end`.
    #[inline(always)]
    pub fn are_empty(&self, [mut row, end]: [i32; 2]) -> bool {
        let mut trapezoids = self.0.iter();
        while let Some(Trapezoid { edges, stop }) = trapezoids.next().filter(|_| row < end) {
            while row < *stop {
                if Edge::column(edges[0].after(row).x) < Edge::column(edges[1].after(row).x) {
                    return false;
                }
                row += 1;
                hint::keep_rolled();
            }
        }
        true
    }

    /// Cuts the trapezoids to the columns from `left` to before `right`, from `row` on. False if no pixel is left.
    #[inline(never)]
    pub fn crop(&mut self, mut row: i32, left: i32, right: i32) -> bool {
        let (whole, limits) = ([self.0[0], self.0[1]], [left.clamp(-63, 63), right.clamp(-63, 63)]);
        let (mut last, mut any) = (usize::MAX, false);
        hint::for_each(&whole, |Trapezoid { edges, stop }| {
            let mut crossed_before = None;
            while row < *stop {
                let [start, end] = each!(|side in 0, 1| Edge::column(edges[side].after(row).x));
                let crossed = [start < limits[0], end > limits[1]];
                any |= start.max(limits[0]) < end.min(limits[1]);
                if crossed_before.replace(crossed) != Some(crossed) {
                    last = last.wrapping_add(1).min(5);
                    let border = |side: usize| Edge { x: limits[side] << 25, step: 0 };
                    self.0[last].edges =
                        each!(|side in 0, 1| if crossed[side] { border(side) } else { edges[side] });
                }
                row += 1;
                self.0[last.min(5)].stop = row;
                hint::keep_rolled();
            }
        });
        any
    }
}

/// Where an edge crosses each row.
///
/// Positions have 20 bits below the sub-pixel, and wrap outside the edge's own rows. A true crossing is
/// either on a pixel centre or at least 2^20 / height of those steps from it, and `x` is too low by
/// no more than that. So it finds the same pixels as [`Triangle::walk`](crate::pipeline::raster::Triangle::walk).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    /// In row 0, from the pixel before the anchor.
    pub x: i32,
    pub step: i32,
}

impl Edge {
    /// The edge that runs along `side` from `start`, which is `down` sub-pixels above row 0.
    #[inline(always)]
    fn new(tall: bool, start: i32, [width, height]: [i32; 2], down: i32) -> Self {
        if !tall && !THUMB1 {
            debug_assert!((1..=SMALL_DIVISORS).contains(&height));
            #[expect(unsafe_code, reason = "checking costs a mesh of tiny triangles a hundredth")]
            // SAFETY: an edge that crosses a row has some height, and `Trapezoids::set` states the most.
            unsafe {
                core::hint::assert_unchecked((1..=SMALL_DIVISORS).contains(&height))
            };
        }
        if let Some(slope) = small_ratio(width, height) {
            return Self { x: start.wrapping_add(slope.wrapping_mul(down)), step: slope << 5 };
        }
        hint::cold_path();
        // Over more rows, the step needs the five bits that a slope lacks.
        let (step, excess) =
            if height < 2048 { (long_ratio(width, height), 255) } else { (exact_step(width, height), 0) };
        Self { x: (start + RATIO_EXCESS - excess).wrapping_add((step >> 5) * (down & 31)), step }
            .after(down >> 5)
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

/// `width · 2^25 / height`, rounded down, for a height from 2,048 to 4,096.
#[inline(never)]
fn exact_step(width: i32, height: i32) -> i32 {
    // A whole pixel more keeps the dividend positive.
    let (whole, rest) = divide(((width + height) << 12) as u32, height as u32);
    ((whole << 13) + divide(rest << 13, height as u32).0) as i32 - (1 << 25)
}
