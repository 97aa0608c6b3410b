//! Skies: backgrounds that depend on each pixel's line of sight.
//!
//! The picture is cut into square cells. The line of sight is found at their corners, and what follows from it is
//! interpolated between those. Cells are counted from the picture's corner, so any band gets the same pixels.

pub(crate) mod gradient;
mod magnified;
pub(crate) mod panorama;

use super::Rect;
use super::geometry::view::View;
use crate::Precision;
use crate::math::scaled::Matrix;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Ints, each, magnitude};

/// The line of sight through each pixel, at any length.
struct Rays {
    /// Through the picture's first pixel.
    first: Ints,
    /// What a column adds, and what a row adds.
    steps: [Ints; 2],
}

impl Rays {
    /// In the axes that `to_local` takes the world's to. An orthographic view has those of its stand-in lens.
    #[inline(never)]
    fn new<P: Precision>(view: &View, to_local: Option<&Matrix>) -> Self {
        // The rows are the ways in which clip space's x, y and w grow, times the lens's determinant.
        let mut axes = view.lens.cofactors();
        if let Some(to_local) = to_local {
            axes = axes.times(&to_local.transposed());
        }
        let sign = if view.lens.mirrors() { -1 } else { 1 };
        let [across, down, ahead] = axes.rows.map(|row| row.map(|entry| (entry >> 2) * sign));
        let steps = [across, down].map(|row| row.map(|entry| entry >> (view.guard_bits - P::SUBPIXEL_BITS)));
        let to_center =
            |i: usize| mul_wide(steps[0][i], view.center[0]) + mul_wide(steps[1][i], view.center[1]);
        Self { first: each!(|i| ahead[i] - (to_center(i) >> P::SUBPIXEL_BITS) as i32), steps }
    }

    #[inline(always)]
    fn at(&self, [x, y]: [i32; 2]) -> Ints {
        each!(|i| self.first[i] + self.steps[0][i] * x + self.steps[1][i] * y)
    }

    /// The logarithm of the side of a cell that spans about `2^-share_bits` radians, and is at most 32 pixels.
    fn cell_bits(&self, size: [u16; 2], share_bits: u32) -> u32 {
        let bits =
            |vector: &Ints| 32 - leading_zeros(vector.iter().fold(1, |any, &part| any | magnitude(part)));
        let center = self.at(size.map(|side| i32::from(side / 2)));
        bits(&center).saturating_sub(bits(&self.steps[0]).max(bits(&self.steps[1])) + share_bits).min(5)
    }
}

/// A square of the picture.
struct Cell<T> {
    /// Its first column and row.
    origin: [i32; 2],
    /// The logarithm of its side.
    bits: u32,
    /// The values at its first pixel, and at those of the cells to the right, below, and both.
    corners: [T; 4],
}

impl<T> Cell<T> {
    /// Its columns (0) or rows (1) within `area`.
    #[inline(always)]
    fn within(&self, area: &Rect, axis: usize) -> core::ops::Range<i32> {
        let [start, end] = [[area.left, area.right], [area.top, area.bottom]][axis].map(i32::from);
        self.origin[axis].max(start)..(self.origin[axis] + (1 << self.bits)).min(end)
    }
}

/// Calls `draw` for each cell of side `2^bits` that meets `area`. `value` is asked for the pixels at their corners.
#[inline(always)]
fn for_each_cell<T: Copy>(
    area: &Rect,
    bits: u32,
    value: impl Fn([i32; 2]) -> T,
    mut draw: impl FnMut(&Cell<T>),
) {
    let (side, start) = (1 << bits, |at: u16| i32::from(at) >> bits << bits);
    let mut y = start(area.top);
    while y < i32::from(area.bottom) {
        let mut x = start(area.left);
        let mut left = [value([x, y]), value([x, y + side])];
        while x < i32::from(area.right) {
            let right = [value([x + side, y]), value([x + side, y + side])];
            draw(&Cell { origin: [x, y], bits, corners: [left[0], right[0], left[1], right[1]] });
            (left, x) = (right, x + side);
        }
        y += side;
    }
}
