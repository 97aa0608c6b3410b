//! The pixels of a [`Fast`] triangle under 63 pixels a side, with one addition an edge for each row.

use bytemuck::{Pod, Zeroable};

use super::edges::ceil;
use crate::Fast;
use crate::math::hint::{keep_rolled, opaque};
use crate::math::wide::{SMALL_DIVISORS, long_ratio, small_ratio};
use crate::math::{each, magnitude};

/// What a stored x has added to it. Leaving it there spares an instruction at each use.
pub(crate) const X_BIAS: i32 = 1 << 15;

/// The x, with [`X_BIAS`], and the y of a place.
#[inline(always)]
pub(crate) fn point(place: i32) -> [i32; 2] {
    [place & 0xFFFF, place >> 16]
}

/// The pixels that a triangle covers in one row: at least one, and all within the band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Strip {
    /// The first pixel's number.
    pub start: i32,
    pub len: i32,
    pub row: i32,
}

/// One triangle's strips, and the size of the band that they are in.
#[derive(Zeroable)]
pub(crate) struct Strips {
    width: i32,
    height: i32,
    /// At most 64 are used. The rest is for [`Strips::lend`].
    list: [Strip; 72],
}

impl Strips {
    /// The sides of a triangle's box must be below this many sub-pixels.
    pub const LIMIT: u32 = 2016;

    pub fn start_band(&mut self, width: i32, height: i32) {
        (self.width, self.height) = (width, height);
    }

    /// Its memory, for a triangle that is not drawn in strips.
    #[inline(always)]
    pub fn lend<T: Pod>(&mut self) -> &mut T {
        bytemuck::must_cast_mut(&mut self.list)
    }

    /// The strips of the triangle with these places, which are in order and within [`Strips::LIMIT`].
    #[inline(always)]
    pub fn cover(&mut self, top: i32, middle: i32, bottom: i32) -> &[Strip] {
        let [a, b, c] = [point(top), point(middle), point(bottom)];
        let (mut row, end) = (ceil::<Fast>(a[1]).max(0), ceil::<Fast>(c[1]).min(self.height));
        if row >= end {
            return &[];
        }
        // From here on, x counts from the first pixel right of the top corner.
        let reference = (a[0] >> 5) + 1 - X_BIAS / 32;
        let [a, b, c] = each!(|i| [[a, b, c][i][0] - (a[0] & !31), [a, b, c][i][1]]);
        let bends_right = (b[0] - a[0]) * (c[1] - a[1]) > (c[0] - a[0]) * (b[1] - a[1]);
        let (stride, long, bend) = (self.width, Edge::new(a, c, row), ceil::<Fast>(b[1]).min(end));
        let (mut left, mut right, mut row_at, mut count) = (long, long, row * stride + reference, 0);
        each!(|half in 0, 1| {
            let (from, to, stop) = [(a, b, bend), (b, c, end)][half];
            if row < stop {
                *if bends_right { &mut right } else { &mut left } = Edge::new(from, to, row);
                while row != stop {
                    let (start, len) = (left.column(), right.column() - left.column());
                    self.list[count % 64] = Strip { start: row_at + start, len, row };
                    count += (-len) as u32 as usize >> 31;
                    (left, right) = (left.next(), right.next());
                    (row, row_at) = (opaque(row as u32 + 1) as i32, opaque((row_at + stride) as u32) as i32);
                }
            }
        });
        let reach = ((magnitude(b[0]) | magnitude(c[0])) >> 5) as i32 + 2;
        if reference < reach || reference + reach > stride {
            count = self.crop(count);
        }
        self.list.get(..count).unwrap_or_default()
    }

    /// Cuts the first `count` strips to the band's columns, and returns how many are left.
    #[inline(never)]
    fn crop(&mut self, count: usize) -> usize {
        let mut kept = 0;
        for index in 0..count {
            let Strip { start, len, row } = self.list[index % 64];
            let (end, start) = ((start + len).min((row + 1) * self.width), start.max(row * self.width));
            self.list[kept % 64] = Strip { start, len: end - start, row };
            kept += usize::from(start < end);
            keep_rolled();
        }
        kept
    }
}

/// Where an edge crosses a row.
///
/// Positions have 20 bits below the sub-pixel. A true crossing is either on a pixel centre or at
/// least 2^20 / height of those steps from it, and the slope's error adds up to less than half of
/// that. So it finds the same pixels as [`Triangle::walk`](super::Triangle::walk).
#[derive(Clone, Copy)]
struct Edge {
    x: i32,
    step: i32,
}

impl Edge {
    /// At `row`, which the edge crosses.
    #[inline(always)]
    fn new(from: [i32; 2], to: [i32; 2], row: i32) -> Self {
        let (width, height, travel) = (to[0] - from[0], to[1] - from[1], (row << 5) - from[1]);
        match small_ratio(width, height) {
            Some(slope) => Self {
                x: ((from[0] << 20) - SMALL_DIVISORS).wrapping_add(slope.wrapping_mul(travel)),
                step: slope << 5,
            },
            None => Self::long(from[0], width, height, travel),
        }
    }

    /// Over more rows, the step needs the five bits that a slope lacks.
    #[inline(always)]
    fn long(start: i32, width: i32, height: i32, travel: i32) -> Self {
        let step = long_ratio(width, height);
        let start = ((start << 20) - 256).wrapping_add((step >> 5) * (travel & 31));
        Self { x: start.wrapping_add(step.wrapping_mul(travel >> 5)), step }
    }

    /// The first pixel at or right of the crossing.
    #[inline(always)]
    fn column(self) -> i32 {
        self.x >> 25
    }

    #[inline(always)]
    fn next(self) -> Self {
        Self { x: opaque(self.x.wrapping_add(self.step) as u32) as i32, ..self }
    }
}
