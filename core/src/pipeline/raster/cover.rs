//! The pixels of a small [`Fast`](crate::Fast) triangle, as trapezoids whose edges take one
//! addition a row.

use bytemuck::{Pod, Zeroable};

use crate::math::compact::COMPACT;
use crate::math::hint::{keep_rolled, opaque, opaque_slice, park, parked, rolled};
use crate::math::wide::{NARROW, RATIO_EXCESS, SMALL_DIVISORS, long_ratio, small_ratio};
use crate::math::{bounds, each};

/// The place of a triangle's top corner, and the differences of the middle and the bottom one from it.
#[derive(Clone, Copy)]
pub(crate) struct Places(pub [i32; 3]);

impl Places {
    /// What a stored x has added to it, in pixels.
    pub const COLUMN_BIAS: i32 = 1 << 10;

    /// Whether the corners lie at most `reach` sub-pixels to either side of the top one, and less than
    /// 1,024 below it. `reach` is a power of two.
    #[inline(always)]
    pub fn are_within(&self, reach: u32) -> bool {
        let raised = each!(|i in 1, 2| reach.wrapping_add_signed(self.0[i]));
        (raised[0] | raised[1]) & !(1023 << 16 | (2 * reach - 1)) == 0
    }

    /// The top corner, 31 sub-pixels on.
    #[inline(always)]
    fn raised(&self, axis: usize) -> i32 {
        opaque(([self.0[0] & 0xFFFF, self.0[0] >> 16][axis] + 31) as u32) as i32
    }

    /// The first pixel at or past the top corner in both directions: its column in the band plus
    /// [`Places::COLUMN_BIAS`] (0), or its row (1). A triangle's own rows and columns count from there.
    #[inline(always)]
    pub fn anchor(&self, axis: usize) -> i32 {
        self.raised(axis) >> 5
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        let side = |place: i32| [place as i16 as u32, (place as u32).wrapping_add(0x8000) >> 16];
        Shape {
            lead: each!(|axis in 0, 1| opaque(!self.raised(axis) as u32 & 31) as i32),
            sides: each!(|i in 1, 2| each!(|axis in 0, 1| opaque(side(self.0[i])[axis]) as i32)),
        }
    }
}

/// A triangle from the top down, in sub-pixels.
#[derive(Clone, Copy, Zeroable, Pod)]
#[repr(C)]
pub(crate) struct Shape {
    /// From the top corner to the [anchor](Places::anchor): below 32.
    pub lead: [i32; 2],
    /// From the top corner to the middle and the bottom one.
    pub sides: [[i32; 2]; 2],
}

impl Shape {
    /// For a [`Cover`], its box must be below this many sub-pixels a side, or it must be within 1,024.
    pub const LIMIT: u32 = 1984;
    /// Over fewer sub-pixels than this, the rounding of steps needs no closer look.
    pub const SHORT: u32 = 1024;

    /// How far left and right of the top corner it reaches.
    #[inline(always)]
    pub fn extent(&self) -> [i32; 2] {
        let [b, c] = self.sides;
        bounds(0, b[0], c[0]).into()
    }

    /// The first row at or below the middle corner (0), or the bottom one (1).
    #[inline(always)]
    pub fn row_below(&self, which: usize) -> i32 {
        (self.sides[which][1] + (self.lead[1] ^ 31)) >> 5
    }

    /// Positive if the middle corner is on the right.
    #[inline(always)]
    pub fn doubled_area(&self) -> i32 {
        let [b, c] = self.sides;
        b[0] * c[1] - c[0] * b[1]
    }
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
    /// Finds the shape's trapezoids down to row `end`, and returns its doubled area. Unless `tall`, it is below 1,024 high.
    #[inline(always)]
    pub fn fill(&mut self, shape: &Shape, end: i32, tall: bool) -> i32 {
        let (lead, [b, c], bend) = (shape.lead, shape.sides, shape.row_below(0).min(end));
        // A trapezoid is two edges of two words, then its stop. So the lower one starts five words on.
        let words: &mut [i32; 30] = bytemuck::must_cast_mut(&mut self.0);
        let words = opaque_slice(words);
        park(&mut words[4], bend);
        park(&mut words[9], end);
        let put = |words: &mut [i32], half: usize, edge: Edge| {
            park(&mut words[5 * half], edge.x);
            park(&mut words[5 * half + 1], edge.step);
        };
        let area = shape.doubled_area();
        let long_side = opaque(area as u32 >> 30) as usize & 2;
        let start = opaque((((32 - lead[0]) << 20) - RATIO_EXCESS - 1) as u32) as i32;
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
        for Trapezoid { edges, stop } in self.0.get(..opaque(6) as usize).unwrap_or_default() {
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
        }
        true
    }

    /// Cuts the trapezoids to the columns from `left` to before `right`, from `row` on. False if no pixel is left.
    #[inline(never)]
    pub fn crop(&mut self, mut row: i32, left: i32, right: i32) -> bool {
        let (whole, limits) =
            (each!(|half in 0, 1| self.0[half]), [left.clamp(-63, 63), right.clamp(-63, 63)]);
        let (mut last, mut any) = (usize::MAX, false);
        for Trapezoid { edges, stop } in rolled(2).map(|half| &whole[half]) {
            let mut before = usize::MAX;
            while row < *stop {
                let [start, end] = each!(|side in 0, 1| Edge::column(edges[side].parked().after(row).x));
                // A bit for each side that it crosses.
                let beyond = usize::from(start < limits[0]) | usize::from(end > limits[1]) << 1;
                any |= start.max(limits[0]) < end.min(limits[1]);
                if core::mem::replace(&mut before, beyond) != beyond {
                    last = last.wrapping_add(1).min(5);
                    for side in rolled(2) {
                        let border = Edge { x: limits[side] << 25, step: 0 };
                        self.0[last].edges[side] = if beyond >> side & 1 != 0 { border } else { edges[side] };
                    }
                }
                row += 1;
                self.0[last.min(5)].stop = row;
            }
        }
        any
    }
}

/// Where an edge crosses each row.
///
/// Positions have 20 bits below the sub-pixel, and wrap outside the edge's own rows. A true crossing is
/// either on a pixel centre or at least 2^20 / height of those steps from it, and `x` is too low by
/// no more than that. So it finds the same pixels as [`Triangle::walk`](super::Triangle::walk).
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
        #[inline(never)]
        fn shared(start: i32, width: i32, height: i32, down: i32) -> Edge {
            Edge::along(true, start, [width, height], down)
        }
        if tall && (NARROW || COMPACT) {
            shared(start, width, height, down)
        } else {
            Self::along(tall, start, [width, height], down)
        }
    }

    #[inline(always)]
    fn along(tall: bool, start: i32, [width, height]: [i32; 2], down: i32) -> Self {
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
        Self { x: (start + RATIO_EXCESS + 1 - 256).wrapping_add((step >> 5) * (down & 31)), step }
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
